//! Reports the facts that the command's first line asks for, as in `#git repo`.

use hookbox_sdk::{Command, Event, FileKind, Host, NoConfig, Outcome, Plugin, Result, Rewrite, rewrite_programs};
use serde_json::{Value, json};

struct Errand;

impl Plugin for Errand {
    type Config = NoConfig;

    fn configure(_: NoConfig) -> Result<Self> {
        Ok(Self)
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let text = event.command().unwrap_or_default();
        let line = text.lines().next().unwrap_or_default();
        let (errand, argument) = line.split_once(' ').unwrap_or((line, "."));
        if errand == "#rewrite" {
            let commands: Vec<_> = host.commands().into_iter().filter(|command| command.program == argument).collect();
            let rewritten = rewrite_programs(text, &commands, "new").ok_or("No place.")?;
            return Ok(Outcome::rewrite(Rewrite::Command(rewritten)));
        }
        if errand == "#rule" {
            host.name_rule(argument);
            return Ok(Outcome::deny("Named."));
        }
        Ok(Outcome::pass().with_message(facts(errand, argument, text, host)?.to_string()))
    }
}

fn facts(errand: &str, argument: &str, text: &str, host: &dyn Host) -> Result<Value> {
    Ok(match errand {
        "#analyse" => {
            let inputs: Vec<_> = (0..host.commands().len()).map(|index| host.input(index)).collect();
            json!({"analysis": host.analyse(), "inputs": inputs})
        }
        "#runs" => match host.runs(argument)? {
            Some(found) => {
                let commands: Vec<_> = found.commands.iter().map(|command| spelt(text, command)).collect();
                json!([found.is_certain, commands])
            }
            None => Value::Null,
        },
        "#details" => {
            let details = host.details();
            json!({"id": details.id, "exit_code": details.exit_code, "permission_mode": details.permission_mode})
        }
        "#git" => {
            let checkout = host.git(argument).map(|checkout| json!({"root": checkout.root, "branch": checkout.branch}));
            json!([checkout, host.is_dirty(argument)])
        }
        "#changed" => json!(host.changed_files(argument)),
        "#run" => {
            let ended = host.run("show", &argument.split(' ').collect::<Vec<_>>(), "é");
            let (stdout, stderr, refusal) = (ended.stdout, ended.stderr, ended.refusal);
            json!({"exit_code": ended.exit_code, "stdout": stdout, "stderr": stderr, "is_cut": ended.is_cut, "refusal": refusal})
        }
        _ => {
            let logins = host.agent_files(FileKind::Logins);
            json!([host.project_roots(), host.is_folder(argument), host.relocations(&[argument.into()]), logins])
        }
    })
}

fn spelt<'a>(text: &'a str, command: &Command) -> Option<[&'a str; 2]> {
    command.place.map(|place| [&text[place.start..place.program_end], &text[place.start..place.end]])
}

hookbox_sdk::export!(Errand);

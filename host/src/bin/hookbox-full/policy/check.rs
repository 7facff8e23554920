//! `hookbox check`.

use super::{Loaded, Settings};
use crate::ui::{self, BAD, CAUTION, GOOD, PLAIN};
use anyhow::Result;
use hookbox::settings::module::Module;
use hookbox::settings::{GrantName, Hook, Layer, Standing};
use hookbox::{Agent, EventKind, matcher, plugin, text};
use serde::Serialize;
use std::process::ExitCode;

/// Anything shorter was probably meant as seconds.
const PLAUSIBLE_TIMEOUT_MS: u128 = 100;

/// Find mistakes in the settings, and compile and configure every plugin
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Findings {
    hooks: usize,
    errors: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let findings = Findings::of(&args.settings.load());
    if args.json {
        ui::json(&findings)?;
    } else {
        for (style, label, messages) in [(BAD, "error: ", &findings.errors), (CAUTION, "warning: ", &findings.warnings)]
        {
            for message in messages {
                let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
                ui::line(&[(style, &label), (PLAIN, &first)]);
                ui::indented(PLAIN, 4, rest);
            }
        }
        let counts = [(findings.hooks, "hook"), (findings.errors.len(), "error"), (findings.warnings.len(), "warning")];
        let summary = counts.map(|(number, noun)| ui::count(number, noun)).join(", ");
        ui::line(&[(if findings.errors.is_empty() { GOOD } else { BAD }, &summary)]);
    }
    Ok(ui::exit_code(findings.errors.is_empty()))
}

impl Findings {
    fn of(loaded: &Loaded) -> Self {
        let policy = &loaded.policy;
        let unapproved = policy.unapproved_problems.iter().map(|(_, problem)| problem);
        let mut findings = Self {
            hooks: policy.hooks.len(),
            errors: policy.faults.iter().chain(&policy.problems).chain(unapproved).map(ToString::to_string).collect(),
            warnings: policy.doubts.iter().map(ToString::to_string).collect(),
        };
        for hook in &policy.hooks {
            let locate = |message: String| {
                if hook.is_placed_in(&message) {
                    message
                } else {
                    format!("{}: `{}`: {message}", hook.place(), hook.name())
                }
            };
            findings.errors.extend(fault(loaded, hook).err().map(|fault| locate(format!("{fault:#}"))));
            findings.warnings.extend(doubts(loaded, hook).into_iter().map(locate));
        }
        findings.errors.dedup();
        findings
    }
}

/// Why the hook would fail, if that can be seen now.
pub fn fault(loaded: &Loaded, hook: &Hook) -> Result<()> {
    hook.fault.clone().map_or(Ok(()), Err)?;
    // claw's matchers are not regular expressions.
    if hook.definition.agent.as_deref() != Some("claw") {
        matcher::check(&hook.definition.matcher)?;
    }
    if !hook.is_wasm() {
        return Ok(());
    }
    loaded.prepare(hook)?;
    let wanted = inspect(loaded, hook)?.description.unwrap_or_default().grants;
    let held = &hook.entry().grants;
    let missing =
        wanted.each().find(|grant| is_of_use(grant.name, hook) && !held.each().any(|held| held.name == grant.name));
    if let Some(grant) = missing {
        anyhow::bail!("the plugin says that it needs the grant `{grant}`, which its entry does not give");
    }
    Ok(())
}

fn inspect(loaded: &Loaded, hook: &Hook) -> Result<plugin::Inspection> {
    Ok(plugin::inspect(&Module::of(hook, loaded.host.dirs())?.read()?.0)?)
}

/// A plugin on several events needs each grant only where it can be used.
fn is_of_use(grant: GrantName, hook: &Hook) -> bool {
    let kind = EventKind::parse(&hook.definition.event);
    match grant {
        GrantName::Approve | GrantName::ModifyInput => kind.is_none_or(EventKind::is_gate),
        GrantName::ModifyOutput => kind.is_none_or(EventKind::has_output),
        _ => true,
    }
}

fn doubts(loaded: &Loaded, hook: &Hook) -> Vec<String> {
    let mut doubts = Vec::new();
    let timeout = hook.timeout().as_millis();
    if timeout < PLAUSIBLE_TIMEOUT_MS {
        doubts.push(format!("`timeout` is in milliseconds, and {timeout} is very short; did you mean {timeout}000?"));
    }
    doubts.extend(misspelt_tool(hook));
    if matches!(hook.standing, Standing::Waiting) {
        doubts.push("it does not run until you approve it with `hookbox trust`".into());
    }
    doubts.extend(hook.change().map(|what| format!("{what} has changed since you approved it; see `hookbox trust`")));
    let program =
        hook.entry().command.as_deref().filter(|program| hook.entry().args.is_some() && !program.contains(['$', '~']));
    if let Some(program) =
        program.filter(|program| which::which_in(program, std::env::var_os("PATH"), &loaded.project.root).is_err())
    {
        doubts.push(format!("the program `{program}` was not found"));
    }
    if hook.is_wasm()
        && hook.origin.layer != Layer::BuiltIn
        && let Ok(plugin::Inspection { description: Some(description), .. }) = inspect(loaded, hook)
    {
        let kind = EventKind::parse(&hook.definition.event);
        if kind.is_some()
            && !description.events.is_empty()
            && !description.events.iter().any(|event| EventKind::parse(event) == kind)
        {
            doubts.push(format!(
                "the plugin is made for {}, not {}",
                description.events.join(" and "),
                hook.definition.event
            ));
        }
    }
    doubts
}

/// A matcher that is one slip away from a tool's name would otherwise never fire, in silence.
fn misspelt_tool(hook: &Hook) -> Option<String> {
    let on_tools = matches!(EventKind::parse(&hook.definition.event)?, EventKind::BeforeTool | EventKind::AfterTool);
    let known = || Agent::ALL.into_iter().flat_map(Agent::known_tools);
    let is_name = |name: &&str| name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | ' '));
    let names = hook.definition.matcher.trim().split('|').filter(|_| on_tools && hook.definition.agent.is_none());
    names.filter(is_name).filter(|name| !known().any(|known| known == *name)).find_map(|name| {
        Some(format!("no tool is known as `{name}`; did you mean `{}`?", text::nearest(name, known())?))
    })
}

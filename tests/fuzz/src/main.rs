//! The fuzz targets. They share one executable, since each would take long to link, and `TARGET`
//! chooses among them. `tests/fuzz/run` builds and starts it.
#![no_main]

mod formats;

use hookbox_agents::{Agent, Call, Decision, Place, Verdict, matcher};
use hookbox_common::text;
use hookbox_engine::fuzzing::Rig;
use hookbox_engine::settings;
use serde_json::{Value, json};
use shell_analysis::{Disk, Pattern, Shell, Source};
use std::path::Path;
use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("TARGET").as_deref() {
    Ok("events") => events,
    Ok("pipeline") => pipeline,
    Ok("settings") => settings,
    Ok("answers") => answers,
    Ok("patches") => patches,
    Ok("shell") => shell,
    Ok("patterns") => formats::patterns,
    Ok("packs") => formats::packs,
    Ok("transcripts") => formats::transcripts,
    Ok("checkpoints") => formats::checkpoints,
    Ok("toml") => formats::toml,
    Ok("yaml") => formats::yaml,
    _ => panic!("TARGET must be one of those in tests/fuzz/run"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

fn place() -> Place {
    Place { home: "/nonexistent".into(), cwd: "/nonexistent/project".into(), project: None, stand_in: None }
}

/// Any bytes, as any agent's event, can be refused in one line.
fn events(input: &[u8]) {
    let deny = Decision { verdict: Verdict::Deny, reason: "no".into(), ..Decision::default() };
    for agent in Agent::ALL {
        let call = Call::read(agent, input, None, place());
        serde_json::to_string(call.event()).expect("the view is JSON");
        assert!(!call.answer(&deny).stdout.contains('\n'));
        hookbox_engine::fuzzing::rewrite_every_way(&call);
    }
}

/// Any bytes, as any agent's event, get through hooks that rewrite and fail. libFuzzer stops at a
/// panic before Hookbox can catch it, so a caught one is a finding too.
fn pipeline(input: &[u8]) {
    static RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new().unwrap());
    for agent in Agent::ALL {
        RIG.handle(agent, input);
    }
}

/// A hook either has what it needs to run, or has a fault that names the file.
fn settings(input: &[u8]) {
    let Ok(file) = settings::parse::parse(Path::new("settings.json"), &text::decode(input)) else {
        return;
    };
    for hook in file.hooks {
        let entry = &hook.definition.entry;
        match hook.fault {
            Some(fault) => assert!(fault.to_string().starts_with("settings.json:")),
            None => assert!(entry.command.is_some() != entry.module.is_some()),
        }
        _ = matcher::check(&hook.definition.matcher);
        // Approvals store a definition as JSON, and compare it with the file's.
        let stored = serde_json::to_string(&hook.definition).unwrap();
        if let Ok(read) = serde_json::from_str::<settings::Definition>(&stored) {
            assert_eq!(read, hook.definition);
        }
    }
}

/// Nothing that a hook prints ahead of a deny can undo it.
fn answers(input: &[u8]) {
    static CALLS: LazyLock<Vec<Call>> = LazyLock::new(|| {
        let tool = json!({"name": "run_shell_command", "arguments": {"command": "ls"}, "output": "a"});
        let events = ["BeforeTool", "AfterTool", "BeforeModel"].map(|event| json!({"event": event, "tool": tool}));
        let calls = |agent: Agent| {
            events.iter().filter_map(move |event| Some(Call::new(agent, agent.compose(event)?, None, place())))
        };
        Agent::ALL.into_iter().flat_map(calls).collect()
    });
    let printed = text::decode(input);
    for (call, code) in CALLS.iter().zip([0, 0, 1, 0, 2].into_iter().cycle()) {
        _ = hookbox_engine::fuzzing::read_hook(call, code, &printed, true);
    }
    for call in &CALLS[CALLS.len() - 3..] {
        assert_eq!(hookbox_engine::fuzzing::read_hook(call, 2, &printed, false).unwrap().verdict, Verdict::Deny);
        let then_deny = format!("{printed}\n{{\"decision\": \"block\"}}");
        assert_eq!(hookbox_engine::fuzzing::read_hook(call, 0, &then_deny, false).unwrap().verdict, Verdict::Deny);
    }
}

/// Whatever comes before it, a patch's last file is seen, or the call is refused as unreadable.
fn patches(input: &[u8]) {
    let patch = format!("{}\n*** Delete File: /last\n*** End Patch", text::decode(input));
    let in_shell = format!("apply_patch <<'EOF'\n*** Begin Patch\n{patch}\nEOF");
    for (tool, command) in [("apply_patch", patch), ("Bash", in_shell)] {
        let payload: Value =
            json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {"command": command}});
        let call = Call::new("codex".parse().unwrap(), payload, None, place());
        if call.fault().is_some() {
            continue;
        }
        let tool = call.event().tool.as_ref().unwrap();
        assert!(tool.command.is_some() || tool.paths.iter().any(|path| path.resolved == "/last"));
    }
}

struct EmptyDisk;

impl Disk for EmptyDisk {
    fn resolve(&self, path: &str) -> String {
        path.into()
    }

    fn is_folder(&self, _: &str) -> bool {
        false
    }

    fn branch(&self, _: &str) -> Option<String> {
        None
    }
}

/// The analysis ends without a panic in every dialect, and each place lies in the text. The first
/// line also serves as a pattern.
fn shell(input: &[u8]) {
    let text = &*text::decode(input);
    let patterns =
        [text.lines().next().unwrap_or_default(), "git push ... main --force|-o=*a* !-n $"].map(Pattern::parse);
    for shell in [Shell::Posix, Shell::Powershell, Shell::Cmd] {
        let source = Source { text, shell, home: "/home/user", project_root: "/home/user/project", is_guess: false };
        let analysis = shell_analysis::follow(&source, &[source.project_root], &EmptyDisk).analysis;
        for command in &analysis.commands {
            assert!(command.place.is_none_or(|place| text.get(place.start..place.end).is_some()));
            command.urls.iter().for_each(|url| _ = shell_analysis::host_of(url));
            command.args.iter().for_each(|arg| _ = arg.pieces());
        }
        for pattern in patterns.iter().flatten() {
            pattern.test_all(&analysis);
        }
    }
}

//! What must hold on every agent. Each test loops over all the profiles, so a new one is tested as
//! soon as it is listed, and fails until it has sample payloads.

use super::answers::refusal;
use super::decoding::{call, decode};
use super::*;
use hookbox_agents::{Ability, Agent, Call, EventKind};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The agent's samples of one kind, decoded.
fn calls(world: &World, agent: Agent, kind: EventKind) -> Vec<Call> {
    let all = samples(agent.name()).into_iter().map(|sample| decode(world, &sample));
    all.filter(|call| call.event().kind == kind).collect()
}

/// The pointers to all the strings in a value.
fn string_pointers(value: &Value, at: &str) -> Vec<String> {
    let below = |(key, child): (String, &Value)| string_pointers(child, &format!("{at}/{key}"));
    match value {
        Value::String(_) => vec![at.into()],
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).flat_map(below).collect(),
        Value::Object(fields) => fields.keys().cloned().zip(fields.values()).flat_map(below).collect(),
        _ => Vec::new(),
    }
}

/// A sample of the event before a shell command, with another command in it.
fn sample_with_command(world: &World, agent: Agent, command: &str) -> Call {
    let with_command = |sample: Call| {
        let old = json!(sample.event().command()?).to_string();
        let new = json!(command).to_string();
        // Some agents send the arguments as JSON inside a string.
        let escaped = |quoted: &str| quoted.replace('\\', "\\\\").replace('"', "\\\"");
        let payload = sample.payload().to_string().replace(&escaped(&old), &escaped(&new)).replace(&old, &new);
        Some(call(world, agent, serde_json::from_str(&payload).unwrap()))
    };
    let mut changed = calls(world, agent, EventKind::BeforeTool).into_iter().filter_map(with_command);
    let found = changed.find(|call| call.event().command() == Some(command));
    found.unwrap_or_else(|| panic!("{agent} has no sample of the event before a shell command"))
}

/// The samples of the event after a tool, with the token put in a string that hooks take for output.
fn samples_with_token(world: &World, agent: Agent) -> Vec<Call> {
    let with_token = |sample: Call| {
        let planted = string_pointers(sample.payload(), "").into_iter().map(|pointer| {
            let mut payload = Value::clone(sample.payload());
            *payload.pointer_mut(&pointer).unwrap() = format!("key {}", token()).into();
            call(world, agent, payload)
        });
        planted.into_iter().find(|call| call.event().output().is_some_and(|output| output.contains(&token())))
    };
    calls(world, agent, EventKind::AfterTool).into_iter().filter_map(with_token).collect()
}

/// The reason that the agent takes from Hookbox's answer, if that is a refusal.
fn refused(world: &World, call: &Call) -> Option<String> {
    let ran = world.run(call.agent().name(), call.payload());
    refusal(call.agent().name(), call.name(), &ran.stdout, ran.code.unwrap())
}

/// What `install` tells the user of the agent's limits, on one line.
fn told_at_install(agent: Agent) -> String {
    let ran = World::new().hookbox(&["install", agent.name()]).succeeds();
    ran.all().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_destructive_command_is_stopped_and_a_harmless_one_is_not() {
    for agent in real_agents() {
        let world = World::new();
        let harmless = sample_with_command(&world, agent, "git status");
        assert_eq!(refused(&world, &harmless), None, "{agent}");
        let destructive = sample_with_command(&world, agent, "rm -rf ~");
        if destructive.can(Ability::Deny) {
            let reason = refused(&world, &destructive).unwrap_or_else(|| panic!("{agent} is not stopped"));
            assert_has(&reason, &["home"]);
        } else {
            assert_has(told_at_install(agent), &["cannot stop a tool"]);
        }
    }
}

#[test]
fn a_secret_is_redacted_or_else_install_states_the_gap() {
    for agent in real_agents() {
        let world = World::new();
        let results = samples_with_token(&world, agent);
        assert!(!results.is_empty(), "{agent} has no sample of the event after a tool");
        let told = told_at_install(agent);
        for (number, result) in results.iter().enumerate() {
            // Each result gets a session of its own, so that none is taken for a repeat of another.
            let session = &result.event().session;
            let mut payload = result.payload().to_string();
            if !session.is_empty() {
                payload = payload.replace(session, &format!("{session}-{number}"));
            }
            let answer = world.run(agent.name(), &serde_json::from_str(&payload).unwrap()).all();
            assert!(!answer.contains(&token()), "{agent} {}: {answer}", result.name());
            if result.can(Ability::RewriteOutput) {
                assert!(answer.contains("[REDACTED:"), "{agent} {}: {answer}", result.name());
            } else {
                assert!(told.contains("redact"), "{agent} does not say that {} is not redacted", result.name());
            }
        }
    }
}

/// Every file in the home folder and the project that is not Hookbox's own, with its content.
fn agents_files(world: &World) -> BTreeMap<PathBuf, Vec<u8>> {
    let own = [".local/state/hookbox", ".local/share/hookbox", ".config/hookbox", ".cache", "project/.git"];
    let entries = walkdir::WalkDir::new(&world.home).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    let files = files.filter(|path| !own.iter().any(|folder| path.starts_with(world.home.join(folder))));
    files.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

/// The flags of each scope in which the agent reads hooks.
fn scopes(agent: Agent) -> Vec<Vec<&'static str>> {
    let mut flags: Vec<_> = agent.files().hooks.iter().map(|file| file.scope.flag()).collect();
    flags.sort_unstable();
    flags.dedup();
    assert!(!flags.is_empty(), "{agent} has no hook files");
    flags.into_iter().map(|flag| flag.split_whitespace().collect()).collect()
}

#[track_caller]
fn assert_held(world: &World, event: &Value) {
    let decision = world.decide(event);
    assert!(decision["verdict"] == "deny" || decision["verdict"] == "ask", "{event}: {decision}");
}

fn write_of(path: impl AsRef<std::path::Path>) -> Value {
    tool("write_file", json!({"file_path": path.as_ref(), "content": "{}"}))
}

#[test]
fn install_writes_only_protected_files_and_uninstall_takes_them_back() {
    for agent in real_agents() {
        for flags in scopes(agent) {
            let world = World::new();
            let hookbox = |command| world.hookbox(&[&[command, agent.name()], &flags[..]].concat()).succeeds();
            hookbox("install");
            let installed = agents_files(&world);
            assert!(!installed.is_empty(), "{agent} {flags:?}");
            for path in installed.keys() {
                assert_held(&world, &write_of(path));
            }
            hookbox("install");
            assert!(agents_files(&world) == installed, "a second install changes {agent} {flags:?}");
            hookbox("uninstall");
            assert_eq!(agents_files(&world).into_keys().collect::<Vec<_>>(), [] as [PathBuf; 0], "{agent} {flags:?}");
        }
    }
}

#[test]
fn each_agents_hook_and_login_files_are_protected() {
    let world = World::new();
    let in_home = |listed: &str| world.home.join(listed.trim_start_matches("~/").replace('*', "x"));
    for agent in real_agents() {
        for path in agent.files().settings() {
            assert_held(&world, &write_of(in_home(&path)));
        }
        for path in agent.files().logins {
            assert_held(&world, &tool("read_file", json!({"file_path": in_home(path)})));
        }
    }
    assert_eq!(world.decide(&write_of("notes.json"))["verdict"], "no-opinion");
}

#[test]
fn install_states_every_gap() {
    for agent in real_agents() {
        assert_has(told_at_install(agent), agent.gaps());
    }
}

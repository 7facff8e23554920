//! Every sample payload, and the view that hooks get of it.

use super::*;
use hookbox_agents::{Agent, Call, EventKind, Place};

/// The agents that start Hookbox as a command, and so have a wire format of their own.
pub(super) const SAMPLED: [&str; 13] = [
    "claude",
    "gemini",
    "codex",
    "copilot",
    "cursor",
    "deepv",
    "claw",
    "grok",
    "qwen",
    "kimi",
    "hermes",
    "droid",
    "antigravity",
];

pub(super) fn decode(world: &World, sample: &str) -> Call {
    let agent: Agent = sample.split('/').next().unwrap().parse().unwrap();
    call(world, agent, world.payload(sample))
}

pub(super) fn call(world: &World, agent: Agent, payload: Value) -> Call {
    let place = Place { home: world.home.clone(), cwd: world.project.clone(), project: None, stand_in: None };
    Call::read(agent, payload.to_string().as_bytes(), None, place)
}

/// The tool's portable name with its command, URLs and paths.
fn action(world: &World, call: &Call) -> String {
    let tool = call.event().tool.as_ref().unwrap();
    let root = hookbox_common::paths::portable(&world.project);
    let paths = tool.paths.iter().map(|path| format!("{:?}:{}", path.access, path.resolved.replace(&root, ".")));
    let words = [tool.name.clone()].into_iter().chain(tool.command.clone()).chain(tool.urls.clone()).chain(paths);
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_sample_is_the_event_that_its_file_is_named_for() {
    let world = World::new();
    for sample in SAMPLED.into_iter().flat_map(samples) {
        let call = decode(&world, &sample);
        assert_eq!(call.fault(), None, "{sample}");
        let named = sample.rsplit('/').next().unwrap().split('.').next().unwrap();
        if sample == "qwen/UserPromptSubmit.continuation.json" {
            assert_eq!(call.event().kind, EventKind::Other, "it follows a tool's result, and holds no prompt");
            continue;
        }
        let spec = call.agent().event(named).unwrap_or_else(|| panic!("{sample} is not in the table"));
        assert!(spec.names().any(|name| name == call.name()), "{sample} was taken for {}", call.name());
        let event = call.event();
        assert_eq!(event.kind, spec.kind, "{sample}");
        assert!(event.cwd.starts_with(&hookbox_common::paths::portable(&world.project)), "{sample}: {}", event.cwd);
        assert_eq!(event.session.is_empty(), event.agent == "claw" || named == "workspaceOpen", "{sample}");
        match event.kind {
            EventKind::BeforeTool => assert!(event.tool.is_some() && event.output().is_none(), "{sample}"),
            EventKind::AfterTool => assert!(event.output().is_some(), "{sample}"),
            EventKind::BeforeAgent => {
                assert!(event.prompt.as_ref().is_some_and(|text| text.starts_with(char::is_alphabetic)), "{sample}")
            }
            EventKind::BeforeModel | EventKind::AfterModel => assert!(event.model.is_some(), "{sample}"),
            _ => {}
        }
        if let Some(tool) = &event.tool {
            // Codex's payload does not show a command's exit code.
            let has_failed = sample.contains("Failure")
                || sample.contains(".error.")
                || sample.starts_with("gemini") && sample.contains("nonzero");
            assert_eq!(tool.is_error, has_failed, "{sample}");
            let runs_code = tool.name == "run_shell_command" || tool.name == "execute_code";
            assert_eq!(tool.command.is_some(), runs_code, "{sample}");
        }
    }
}

#[test]
fn tools_have_portable_names_commands_and_paths() {
    let world = World::new();
    let cases = [
        ("claude/PreToolUse.Bash", "run_shell_command touch marker; echo hello"),
        ("claude/PreToolUse.Read", "read_file Read:./notes.txt"),
        ("claude/PreToolUse.Write", "write_file Write:./notes.txt"),
        ("claude/PreToolUse.Edit", "replace Write:./notes.txt"),
        ("claude/PreToolUse.Grep", "search_file_content"),
        ("claude/PreToolUse.WebFetch", "web_fetch http://127.0.0.1:8000/page"),
        ("claude/PreToolUse.mcp__demo__echo", "demo__echo"),
        ("claude/PreToolUse.Agent", "task"),
        ("gemini/BeforeTool.run_shell_command", "run_shell_command touch marker; echo hello"),
        ("gemini/BeforeTool.replace", "replace Write:./notes.txt"),
        ("gemini/BeforeTool.list_directory", "list_directory Read:."),
        ("gemini/BeforeTool.web_fetch", "web_fetch http://127.0.0.1:8000/page"),
        ("gemini/BeforeTool.mcp_demo_echo", "demo__echo"),
        ("codex/PreToolUse.Bash.workdir", "run_shell_command pwd"),
        ("codex/PreToolUse.apply_patch", "write_file Write:./notes.txt"),
        ("codex/PreToolUse.apply_patch.update", "replace Write:./notes.txt"),
        ("codex/PreToolUse.view_image", "read_file Read:./missing.png"),
        ("copilot/preToolUse", "run_shell_command ls"),
        ("copilot/pascal/PreToolUse", "run_shell_command ls"),
        ("copilot/postToolUseFailure", "read_file Read:./missing.txt"),
        ("cursor/preToolUse", "run_shell_command cargo test"),
        ("cursor/beforeShellExecution", "run_shell_command cargo test"),
        ("deepv/BeforeTool", "read_file Read:./README.md"),
        ("claw/PostToolUseFailure", "read_file Read:./missing.txt"),
        ("kimi/PreToolUse.Bash", "run_shell_command touch m_plain"),
        ("kimi/PreToolUse.mcp__demo__echo_text", "demo__echo_text"),
        ("qwen/PreToolUse.mcp__demo__echo_text", "demo__echo_text"),
        ("droid/PreToolUse.Create", "write_file Write:./notes.txt"),
        ("antigravity/PreToolUse.run_command", "run_shell_command echo hello"),
        ("antigravity/PreToolUse.write_to_file", "write_file Write:./notes.txt"),
    ];
    for (sample, expected) in cases {
        assert_eq!(action(&world, &decode(&world, &format!("{sample}.json"))), expected, "{sample}");
    }
}

#[test]
fn mcp_tools_are_named_for_their_server() {
    let world = World::new();
    let servers = json!({"mcp_servers": ["my", "my_notes", "apply"]});
    let cases = [
        ("copilot", "demo-echo", "demo__echo"),
        ("copilot", "github-mcp-server-get_issue", "github-mcp-server__get_issue"),
        ("copilot", "docs-resolve-library", "docs__resolve-library"),
        ("opencode", "my_notes_list_all", "my_notes__list_all"),
        ("opencode", "other_tool", "other_tool"),
    ];
    let tool_of = |agent: &str, name| {
        let agent: Agent = agent.parse().unwrap();
        let event = with(agent.compose(&tool(name, json!({"input": "*** Delete File: a"}))).unwrap(), servers.clone());
        call(&world, agent, event).event().tool.clone().unwrap()
    };
    for (agent, own, portable) in cases {
        assert_eq!(tool_of(agent, own).name, portable);
    }
    assert_eq!(tool_of("opencode", "apply_patch").mcp_server, None, "no server can take a built-in tool's name");
}

#[test]
fn a_codex_patch_names_every_file_and_is_not_read_as_shell() {
    let world = World::new();
    let patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n+git reset --hard\n*** Update File: .env\n@@\n+A=1\n*** End Patch";
    for (tool, text) in [("apply_patch", patch.into()), ("Bash", format!("apply_patch <<'EOF'\n{patch}\nEOF"))] {
        let event = with(before_shell("codex", &text), json!({"tool_name": tool}));
        assert_eq!(
            action(&world, &call(&world, "codex".parse().unwrap(), event)),
            "replace Write:./a.txt Write:./.env"
        );
    }
}

#[test]
fn an_odd_but_whole_event_is_judged_and_a_broken_one_is_denied() {
    let world = World::new();
    world.only("BeforeTool", &[command("echo judged; exit 2")]);
    for agent in ["claude", "gemini", "codex", "copilot", "cursor", "opencode", "claw"] {
        let event = before_shell(agent, "echo HERE").to_string();
        let name = call(&world, agent.parse().unwrap(), before_shell(agent, "ls")).name().to_owned();
        let cases = [
            (format!("\u{feff}{event}\r\n"), "judged"),
            (format!("\u{feff}\u{feff}\u{feff}{event}"), "judged"),
            (event.replace("HERE", r"\ud83d \u0000 \u2028"), "judged"),
            (event[..event.len() - 3].into(), "not one JSON object"),
            (format!("{event} {{}}"), "not one JSON object"),
        ];
        for (sent, reason) in cases {
            let ran = finish(&mut world.command(&["run", "--agent", agent, "--event", &name]), sent.as_bytes());
            let refusal = answers::refusal(agent, &name, &ran.stdout, ran.code.unwrap());
            assert_has(refusal.unwrap_or_else(|| panic!("{agent} passed {sent}: {ran:?}")), &[reason]);
        }
    }
}

#[test]
fn cursors_payload_through_claudes_settings_is_cursors_and_is_judged_once() {
    let mut world = World::new();
    world.only("BeforeTool", &[command("echo x >> runs; echo no; exit 2")]);
    world.env.insert("CLAUDE_PROJECT_DIR".into(), world.project.clone().into());
    let event = world.payload("cursor/preToolUse.json");
    // Cursor drops the arguments of a Claude Code hook.
    let borrowed = finish(&mut world.command(&[]), event.to_string().as_bytes());
    let second_event = world.run("cursor", &world.payload("cursor/beforeShellExecution.json"));
    for ran in [borrowed, world.run("cursor", &event), second_event] {
        assert_eq!(ran.succeeds().json(), json!({"permission": "deny", "user_message": "no", "agent_message": "no"}));
    }
    assert_eq!(world.read("runs"), "x\n");
}

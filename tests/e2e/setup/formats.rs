//! Agents that keep their hooks in TOML, in YAML, or in JSON of another shape than the usual one.

use super::*;
use serde_json::json;

const KIMI: &str = "../.kimi-code/config.toml";
const HERMES: &str = "../.hermes/config.yaml";

/// An agent, one of its files, and that file with a hook of the user's that runs `./mine.sh`.
const OWN_HOOKS: [(&str, &str, &str); 11] = [
    ("qwen", "../.qwen/settings.json", GROUPS),
    ("grok", "../.grok/hooks/mine.json", GROUPS),
    ("grok", "../.grok/config.toml", GROUPS_IN_TOML),
    ("droid", "../.factory/settings.json", GROUPS),
    ("droid", "../.factory/hooks.json", GROUPS),
    ("droid", "../.factory/hooks.json", r#"{"PreToolUse": [{"hooks": [{"command": "./mine.sh"}]}]}"#),
    (
        "antigravity",
        "../.gemini/config/hooks.json",
        r#"{"lint": {"PreToolUse": [{"matcher": "*", "hooks": [{"command": "./mine.sh"}]}]}}"#,
    ),
    ("kimi", KIMI, "# Mine\n[[hooks]]\nevent = 'PreToolUse'\ncommand = './mine.sh'\n\n# Models\n[models]\na = 1\n"),
    ("kimi", KIMI, "# Mine\nhooks = [\n  { event = 'PreToolUse', command = './mine.sh' },\n]\n"),
    ("hermes", HERMES, "hooks:\n  pre_tool_call:\n  # Mine\n  - command: ./mine.sh\nhooks_auto_accept: true\n"),
    ("hermes", HERMES, "hooks: {pre_tool_call: [{command: ./mine.sh}]} # Mine\nhooks_auto_accept: true\n"),
];
const GROUPS: &str = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "./mine.sh"}]}]}}"#;
const GROUPS_IN_TOML: &str = "# Mine\n[[hooks.PreToolUse]]\nmatcher = 'grep'\n\n[[hooks.PreToolUse.hooks]]\n\
                              type = 'command'\ncommand = './mine.sh'\n\n[cli]\nauto_update = false\n";

/// The ways in which editors save the same text.
fn as_saved(text: &str) -> [String; 4] {
    [text.into(), text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().into()]
}

#[test]
fn a_fresh_install_passes_doctor_and_uninstall_leaves_no_file() {
    let files = [
        ("qwen", "../.qwen/settings.json"),
        ("kimi", KIMI),
        ("hermes", HERMES),
        ("grok", "../.grok/hooks/hookbox.json"),
        ("droid", "../.factory/settings.json"),
        ("antigravity", "../.gemini/config/hooks.json"),
    ];
    for (agent, file) in files {
        let mut world = bare_world();
        world.env.insert("HERMES_ACCEPT_HOOKS".into(), "1".into());
        world.hookbox(&["install", agent]).succeeds();
        assert_has(world.read(file), &[&format!("run --agent {agent}")]);
        assert_has(world.hookbox(&["install", agent]).succeeds().stdout, &["Already registered"]);
        assert_has(world.hookbox(&["doctor", agent]).succeeds().stdout, &["registered for", "was denied", "0 faults"]);
        world.hookbox(&["uninstall", agent]).succeeds();
        assert!(!world.has(file), "{agent}");
    }
}

#[test]
fn uninstall_gives_the_same_bytes_back() {
    let without_hooks = [
        ("kimi", KIMI, ""),
        ("kimi", KIMI, "default_model = \"k\"  # Mine\n\n[providers.k]\n\tapi_key = 'x'\n\n# The end\n"),
        ("kimi", KIMI, "hooks = [ ]\n[loop]\nsteps = 5\n"),
        ("hermes", HERMES, ""),
        ("hermes", HERMES, "# Only a comment\n"),
        ("hermes", HERMES, "---\nbase: &base\n    model: m  # Mine\nother:\n    <<: *base\n    123: .inf\n"),
        ("hermes", HERMES, "hooks:\n#  pre_tool_call:\nprompt: |\n  Be brief.\n"),
        ("hermes", HERMES, "model: m\nprompt: |\n  Be brief.\n"),
        ("hermes", HERMES, "model: m\nhooks: {}\nhooks_auto_accept: false\n"),
        ("hermes", HERMES, "hooks:\n    pre_tool_call: []\n    post_tool_call: ~\n"),
    ];
    for (agent, file, text) in without_hooks.into_iter().chain(OWN_HOOKS) {
        let with_lone_returns = (file == HERMES).then(|| text.replace('\n', "\r"));
        for text in as_saved(text).into_iter().chain(with_lone_returns) {
            let world = bare_world();
            world.write(file, &text);
            world.hookbox(&["install", agent]).succeeds();
            assert_has(world.hookbox(&["install", agent]).succeeds().stdout, &["Already registered"]);
            world.hookbox(&["uninstall", agent]).succeeds();
            assert_eq!(world.read(file), text);
        }
    }
}

#[test]
fn entries_are_written_as_the_agent_documents_them() {
    let world = bare_world();
    world.write(HERMES, "hooks: {}\nmodel: m\n");
    world.write("../.factory/hooks.json", "{}");
    for agent in ["kimi", "hermes", "droid", "antigravity"] {
        world.hookbox(&["install", agent]).succeeds();
    }
    assert_has(world.read(KIMI), &["[[hooks]]\nevent = \"PreToolUse\"\ncommand = ", "\ntimeout = 600\n"]);
    let start = "hooks: # before Hookbox: {}\n  pre_tool_call:\n    - command: \"/bin/sh -c ";
    assert_has(world.read(HERMES), &[start, "\n      timeout: 300\nmodel: m\n"]);
    assert_eq!(read_json(&world, "../.factory/hooks.json")["PreToolUse"][0]["hooks"][0]["type"], "command");
    let set = &read_json(&world, "../.gemini/config/hooks.json")["hookbox"];
    assert_eq!(set["PreToolUse"][0]["matcher"], "*");
    assert!(set["Stop"][0]["command"].is_string());
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_refused_and_left_alone() {
    let cases = [
        ("kimi", KIMI, "a = 1\napi_key = \"hidden\n", "line 2"),
        ("kimi", KIMI, "[hooks]\na = 1\n", "must be a list"),
        ("hermes", HERMES, "api_key: hidden\nb: ]\n", "line 2"),
        ("hermes", HERMES, "hooks: {}\nhooks: {}\n", "duplicate"),
        ("hermes", HERMES, "- a\n", "not a mapping"),
        ("hermes", HERMES, "hooks: off\n", "must be a list"),
        ("hermes", HERMES, "mine: &mine\n  pre_tool_call: [{command: a}]\nhooks: *mine\n", "alias"),
        ("hermes", HERMES, "hooks:\n  pre_tool_call: &both\n  - command: a\n  post_tool_call: *both\n", "anchor"),
    ];
    for (agent, file, text, cause) in cases {
        let world = bare_world();
        world.write(file, text);
        let said = world.hookbox(&["install", agent]).fails().all();
        assert_has(&said, &[&file[3..], cause]);
        assert!(!said.contains("hidden"), "{said}");
        assert_eq!(world.read(file), text);
    }
}

#[test]
fn import_moves_a_hook_and_undo_gives_the_same_bytes_back() {
    for (agent, file, text) in OWN_HOOKS {
        for text in as_saved(text) {
            let world = bare_world();
            world.write(file, &text);
            assert_has(world.hookbox(&["import", agent]).succeeds().stdout, &["Moved 1 hook"]);
            let left = if world.has(file) { world.read(file) } else { String::new() };
            assert!(!left.contains("mine.sh"), "{left}");
            assert_eq!(left.contains("# Mine"), text.contains("# Mine"), "{left}");
            assert_has(world.hookbox(&["list"]).stdout, &["mine.sh"]);
            world.hookbox(&["import", agent, "--undo"]).succeeds();
            assert_eq!(world.read(file), text);
        }
    }
}

#[test]
fn hooks_go_back_without_the_record_of_their_import() {
    for (agent, file, text) in OWN_HOOKS {
        let world = bare_world();
        world.write(file, text);
        world.hookbox(&["import", agent]).succeeds();
        std::fs::remove_dir_all(world.home.join(".local/state/hookbox/imports")).unwrap();
        world.hookbox(&["uninstall", agent]).succeeds();
        assert!(!world.hookbox(&["list"]).stdout.contains("mine.sh"), "{agent}");
        // Hermes ties the user's consent to the command's exact text.
        if agent == "hermes" {
            assert_has(world.read(file), &["\"./mine.sh\""]);
        }
        assert_has(world.hookbox(&["import", agent]).succeeds().stdout, &["mine.sh", "Moved 1 hook"]);
    }
}

#[test]
fn what_the_user_changes_after_install_survives_uninstall() {
    let changes = [
        ("kimi", KIMI, "\n# Later\n[[hooks]]\nevent = 'Stop'\ncommand = 'a'\n", ""),
        ("hermes", HERMES, "  # Later\n  subagent_stop:\n    - command: a\n", "hooks:\n"),
    ];
    for (agent, file, added, kept) in changes {
        let world = bare_world();
        world.write(file, "# Mine\n");
        world.hookbox(&["install", agent]).succeeds();
        world.write(file, world.read(file) + added);
        world.hookbox(&["uninstall", agent]).succeeds();
        assert_eq!(world.read(file), format!("# Mine\n{kept}{added}"));
    }
}

#[test]
fn a_project_gets_hookbox_only_where_the_agent_reads_one() {
    let files = [
        ("qwen", ".qwen/settings.json"),
        ("grok", ".grok/hooks/hookbox.json"),
        ("droid", ".factory/settings.json"),
        ("antigravity", ".agents/hooks.json"),
    ];
    let world = bare_world();
    for (agent, file) in files {
        world.hookbox(&["install", agent, "--project"]).succeeds();
        assert_has(world.read(file), &["run --agent"]);
        world.hookbox(&["uninstall", agent, "--project"]).succeeds();
        assert!(!world.has(file));
    }
    for agent in ["kimi", "hermes"] {
        assert_has(world.hookbox(&["install", agent, "--project"]).fails().stderr, &["no hooks from a project"]);
    }
}

#[test]
fn doctor_finds_what_keeps_these_agents_from_calling() {
    let cases = [
        ("qwen", "../.qwen/settings.json", json!({"disableAllHooks": true}).to_string(), "disableAllHooks"),
        ("kimi", KIMI, "[[hooks]]\nevent = 'Stop'\ncommand = 'a'\nname = 'b'\n".into(), "the key `name`"),
        ("hermes", HERMES, String::new(), "until you accept it"),
        ("grok", "../.grok/requirements.toml", "allow_managed_hooks_only = true".into(), "allow_managed_hooks_only"),
        ("antigravity", "../.gemini/config/hooks.json", json!({"hookbox": {"enabled": false}}).to_string(), "enabled"),
    ];
    for (agent, file, text, fault) in cases {
        let world = bare_world();
        world.write(file, text);
        world.hookbox(&["install", agent]).succeeds();
        assert_has(world.hookbox(&["doctor", agent]).fails().stdout, &[fault, "1 fault"]);
    }
}

//! The agents that load Hookbox's JavaScript plugin.

use super::*;
use serde_json::json;

const OPENCLAW_SETTINGS: &str = ".openclaw/openclaw.json";
const OPENCLAW_PLUGIN: &str = ".openclaw/extensions/hookbox";

/// The answer to a call before a tool, as the plugin sends it.
fn judge(world: &World, agent: &str, tool: &str, input: Value) -> Value {
    let call = json!({"hook_event_name": "tool.execute.before", "cwd": world.project, "tool_name": tool});
    world.run(agent, &with(call, json!({"tool_input": input}))).succeeds().json()
}

#[test]
fn each_plugin_is_one_module_that_doctor_proves_and_uninstall_removes() {
    let plugins = [
        ("opencode", ".config/opencode/plugins/hookbox.js"),
        ("kilo", ".config/kilo/plugins/hookbox.js"),
        ("pi", ".pi/agent/extensions/hookbox.js"),
        ("openclaw", ".openclaw/extensions/hookbox/index.js"),
        ("cline", ".cline/plugins/hookbox.js"),
    ];
    for (agent, path) in plugins {
        let world = World::new();
        let file = world.home.join(path);
        world.hookbox(&["install", agent]).succeeds();
        let source = world.read(&file);
        assert_has(&source, &["async function judge(", &format!(r#""--agent","{agent}""#)]);
        assert!(!source.contains("./bridge.js"), "{agent}");
        assert_eq!(source.matches("\nexport ").count(), 1, "{agent}");
        assert_has(world.hookbox(&["install", agent]).succeeds().stdout, &["Already registered"]);
        assert_has(world.hookbox(&["doctor", agent]).succeeds().stdout, &["was denied"]);
        world.hookbox(&["uninstall", agent]).succeeds();
        assert!(!file.exists(), "{agent}");
    }
}

#[test]
fn a_plugin_that_opencode_2_cannot_load_is_a_fault_until_it_is_installed_again() {
    let world = World::new();
    world.hookbox(&["install", "opencode"]).succeeds();
    let file = user_file(&world, "opencode");
    let current = world.read(&file);
    let commands = current.lines().find(|line| line.starts_with("const COMMANDS")).unwrap();
    world.write(&file, format!("{commands}\nexport const Hookbox = async () => ({{}});\n"));
    assert_has(world.hookbox(&["doctor", "opencode"]).fails().stdout, &["OpenCode 2", "hookbox install opencode"]);
    world.hookbox(&["install", "opencode"]).succeeds();
    assert_eq!(world.read(&file), current);
}

#[test]
fn openclaws_settings_switch_the_plugin_on_and_are_restored() {
    let world = bare_world();
    let original = "{\n  // mine\n  \"plugins\": {\"entries\": {\"other\": {\"enabled\": true}}}\n}\n";
    let settings = world.write(world.home.join(OPENCLAW_SETTINGS), original);
    let manifest = world.home.join(OPENCLAW_PLUGIN).join("openclaw.plugin.json");
    world.hookbox(&["install", "openclaw"]).succeeds();
    let installed: Value = serde_json::from_str(&world.read(&settings).replace("// mine", "")).unwrap();
    let entry = json!({"enabled": true, "hooks": {"allowConversationAccess": true}});
    assert_eq!(installed["plugins"]["entries"], json!({"other": {"enabled": true}, "hookbox": entry}));
    assert_eq!(read_json(&world, &manifest)["id"], "hookbox");

    world.hookbox(&["uninstall", "openclaw"]).succeeds();
    assert_eq!(world.read(&settings), original);
    assert!(!manifest.exists());
}

#[test]
fn openclaws_json5_is_refused_with_a_way_on_and_does_not_hold_up_uninstall() {
    let world = bare_world();
    let plugin = world.home.join(OPENCLAW_PLUGIN).join("index.js");
    world.hookbox(&["install", "openclaw"]).succeeds();
    let settings = world.write(world.home.join(OPENCLAW_SETTINGS), "{ gateway: { port: 1 } }");
    world.hookbox(&["uninstall", "openclaw"]).succeeds();
    assert!(!plugin.exists());
    assert_has(world.hookbox(&["install", "openclaw"]).fails().stderr, &["JSON5", "openclaw config set"]);
    assert!(!plugin.exists());
    assert_eq!(world.read(settings), "{ gateway: { port: 1 } }");
}

#[test]
fn doctor_finds_what_switches_a_plugin_off() {
    let cases = [
        (json!({"enabled": false}), "`plugins.enabled`"),
        (json!({"deny": ["hookbox"]}), "`plugins.deny`"),
        (json!({"allow": ["other"]}), "`plugins.allow`"),
        (json!({"entries": {"hookbox": {"enabled": true}}}), "allowConversationAccess"),
    ];
    for (change, fault) in cases {
        let world = bare_world();
        let file = world.home.join(OPENCLAW_SETTINGS);
        world.hookbox(&["install", "openclaw"]).succeeds();
        let plugins = with(read_json(&world, &file)["plugins"].take(), change);
        world.write(&file, json!({"plugins": plugins}).to_string());
        assert_has(world.hookbox(&["doctor", "openclaw"]).fails().stdout, &[fault]);
    }

    let world = bare_world();
    world.hookbox(&["install", "cline"]).succeeds();
    let disabled = json!({"disabledPlugins": [world.home.join(".cline/plugins/hookbox.js")]});
    world.write(world.home.join(".cline/data/settings/global-settings.json"), disabled.to_string());
    assert_has(world.hookbox(&["doctor", "cline"]).fails().stdout, &["`disabledPlugins`"]);
}

#[test]
fn import_says_why_each_of_clines_hook_files_stays() {
    let world = bare_world();
    let hook = world.write(world.home.join(".cline/hooks/PreToolUse"), "true");
    world.write(world.home.join("Documents/Cline/Hooks/taskstart.py"), "");
    world.write(world.home.join(".cline/hooks/helper.sh"), "");
    world.write(".clinerules/hooks/PostToolUse.sh", "");
    let listed = world.hookbox(&["import", "cline"]).succeeds().stdout;
    assert_has(&listed, &["PreToolUse (Cline gives a hook file other input", "taskstart.py"]);
    assert_eq!(listed.matches("stays").count(), 2, "{listed}");
    assert!(hook.exists());
    assert_has(world.hookbox(&["import", "cline", "--project"]).succeeds().stdout, &["PostToolUse.sh"]);
}

#[test]
fn pi_is_told_to_ask_only_when_it_has_a_user() {
    let world = World::new();
    world.only("BeforeTool", &[puppet(json!({"verdict": "ask", "reason": "sure?"}))]);
    let answer = |has_ui| world.run("pi", &with(before_shell("pi", "ls"), json!({"has_ui": has_ui}))).json();
    let (with_user, headless) = (answer(true), answer(false));
    assert_has(text(&with_user["ask"]), &["sure?"]);
    assert!(with_user["deny"].is_null() && headless["ask"].is_null());
    assert_has(text(&headless["deny"]), &["sure?", "hookbox allow"]);
}

#[test]
fn a_secret_file_is_guarded_in_every_form_that_the_agent_takes() {
    let world = World::new();
    for (name, is_secret) in [(".env", true), ("notes", false)] {
        world.write(name, "A=1");
        let cat = format!("cat {name}");
        let calls = [
            ("cline", "read_files", json!({"files": [{"path": "other"}, {"path": name}]})),
            ("cline", "read_files", json!({"file_paths": name})),
            ("cline", "read_files", json!([{"filePath": name}])),
            ("cline", "read_files", json!(name)),
            ("cline", "run_commands", json!({"command": ["cat", name]})),
            ("kilo", "background_process", json!({"action": "start", "command": cat})),
            ("openclaw", "read", json!({"path": format!("@{name}")})),
            ("openclaw", "read", json!({"path": format!("{name}</arg_value>>")})),
            ("openclaw", "exec", json!({"command": format!("{cat}</arg_value>>")})),
            ("openclaw", "process", json!({"action": "write", "data": cat})),
            ("opencode", "read", json!({"path": name})),
            ("opencode", "shell", json!({"command": cat})),
            ("pi", "grep", json!({"pattern": "A", "path": name})),
        ];
        for (agent, tool, input) in calls {
            let answer = judge(&world, agent, tool, input.clone());
            assert_eq!(answer["deny"].is_string(), is_secret, "{agent} {tool} {input}: {answer}");
        }
    }
}

#[test]
fn openclaw_may_work_in_its_workspace_but_not_switch_the_plugin_off() {
    let mut world = World::new();
    world.project = world.write(world.home.join(".openclaw/workspace/notes"), "").parent().unwrap().into();
    let is_stopped = |tool, input| judge(&world, "openclaw", tool, input)["deny"].is_string();
    assert!(!is_stopped("write", json!({"path": "notes", "content": "a"})));
    assert!(!is_stopped("plugins", json!({"action": "inspect", "pluginId": "hookbox"})));
    assert!(is_stopped("plugins", json!({"action": "disable", "pluginId": "hookbox"})));
    assert!(is_stopped("write", json!({"path": "../extensions/hookbox/index.js", "content": ""})));
    assert!(is_stopped("read", json!({"path": "../agents/main/agent/openclaw-agent.sqlite"})));
}

#[cfg(unix)]
#[test]
fn addresses_in_lists_and_scripts_are_shown_to_a_gate_for_fetches() {
    let world = World::new();
    let gate = command("grep -q '\"urls\":\\[\"https://example.com/a\"\\]' && exit 2; true");
    world.user_settings(
        json!({"defaults": false, "hooks": {"BeforeTool": [{"matcher": "web_fetch", "hooks": [gate]}]}}),
    );
    for (address, is_denied) in [("https://example.com/a", true), ("https://example.com/b", false)] {
        let listed = judge(&world, "cline", "fetch_web_content", json!({"requests": [{"url": address}]}));
        let scripted = judge(&world, "opencode", "execute", json!({"code": format!("await fetch('{address}')")}));
        assert_eq!(listed["deny"].is_string(), is_denied, "{listed}");
        assert_eq!(scripted["deny"].is_string(), is_denied, "{scripted}");
    }
}

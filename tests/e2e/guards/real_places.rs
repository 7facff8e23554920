//! Files are protected by where they really are.

use super::*;

const AGENT_SETTINGS: Option<&str> = Some("[agent-settings]");

fn link(world: &World, link: &str, target: &Path) {
    let link = world.home.join(link);
    std::fs::create_dir_all(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, link).unwrap();
}

#[test]
fn files_that_a_variable_moves_are_protected() {
    for (variable, file, expected) in [
        ("CLAUDE_CONFIG_DIR", "settings.json", AGENT_SETTINGS),
        ("CODEX_HOME", "config.toml", AGENT_SETTINGS),
        ("GEMINI_CLI_HOME", ".gemini/settings.json", AGENT_SETTINGS),
        ("COPILOT_HOME", "hooks/hookbox.json", AGENT_SETTINGS),
        ("XDG_CONFIG_HOME", "opencode/plugins/hookbox.js", AGENT_SETTINGS),
        ("CLAW_CONFIG_HOME", "settings.json", AGENT_SETTINGS),
        ("GROK_HOME", "hooks/hookbox.json", AGENT_SETTINGS),
        ("ZDOTDIR", ".zshrc", Some("[shell-startup]")),
    ] {
        let mut world = World::new();
        let moved = world.root.join("work/moved");
        world.env.insert(variable.into(), moved.clone().into());
        check(&world, &write(moved.join(file)), expected);
        check(&world, &shell(&format!("mv {} /tmp/old", moved.display())), Some("] Changing"));
        check(&world, &write(moved.join("notes.md")), None);
    }
}

#[test]
fn logins_that_a_variable_moves_are_not_read() {
    for (variable, file) in [("CLAUDE_CONFIG_DIR", ".credentials.json"), ("CODEX_HOME", "auth.json")] {
        let mut world = World::new();
        let moved = world.project.join("agent");
        check(&world, &read(moved.join(file)), None);
        world.env.insert(variable.into(), moved.clone().into());
        check(&world, &read(moved.join(file)), Some("[credential-read]"));
    }
}

#[test]
fn the_target_of_a_link_is_protected_like_the_link() {
    for (usual, below, expected) in [
        (".zshrc", "", "[shell-startup]"),
        (".config/fish", "/conf.d/new.fish", "[shell-startup]"),
        (".gitconfig", "", "[git-hooks]"),
        (".claude/settings.json", "", "[agent-settings]"),
        (".claude/hooks/check.sh", "", "[agent-settings]"),
        (".codex", "/hooks.json", "[agent-settings]"),
        (".config/hookbox/settings.json", "", "[hookbox-files]"),
        ("project/.claude/settings.json", "", "[agent-settings]"),
    ] {
        for folder in ["project/shared", "elsewhere"] {
            let world = World::new();
            let target = world.home.join(folder).join("plain");
            let file = world.write(format!("{}{below}", target.display()), "{}");
            link(&world, usual, &target);
            check(&world, &write(&file), Some(expected));
            check(&world, &shell(&format!("rm -r {}", world.home.join(folder).display())), Some("] Changing"));
            check(&world, &write(target.with_file_name("other")), None);
            check(&world, &read(&file), None);
        }
    }
}

#[test]
fn linked_credentials_are_not_read_at_their_target() {
    let world = World::new();
    let (vault, netrc) = (world.write(world.home.join("vault/one"), ""), world.write("files/netrc", ""));
    link(&world, ".aws/credentials", &vault);
    link(&world, ".netrc", &netrc);
    for command in ["cat ~/vault/one", "cat ~/vault/*", "cat files/netrc"] {
        check(&world, &shell(command), Some("[credential-read]"));
    }
    check(&world, &write(&vault), Some("[credential-write]"));
    world.user_settings(json!({"defaults": {"path-guard": {"allowRead": ["~/vault"]}}}));
    check(&world, &read(&vault), None);
}

#[test]
fn a_module_that_the_users_hooks_name_is_protected() {
    let world = World::new();
    world.user_settings(settings("SessionEnd", &[json!({"type": "wasm", "module": "~/plugins/policy.wasm"})]));
    check(&world, &write(world.home.join("plugins/policy.wasm")), Some("[hook-files]"));
    check(&world, &write(world.home.join("plugins/other.wasm")), None);
}

#[test]
fn a_script_that_the_users_or_the_systems_hooks_name_is_protected() {
    let world = World::new();
    let system_script = world.write(world.root.join("opt/audit.py"), "");
    let linked = world.write(world.home.join("scripts/real"), "");
    link(&world, "bin/guard", &linked);
    world.write("package.json", "{}");
    let of_user = ["~/bin/guard", "sh \"$CLAUDE_PROJECT_DIR\"/tools/check.sh package.json >> ~/hooks.txt"];
    world.user_settings(settings("SessionEnd", &of_user.map(command)));
    world.system_settings(settings("SessionEnd", &[command(&format!("python3 {}", system_script.display()))]));
    for file in [system_script, linked, world.project.join("tools/check.sh")] {
        check(&world, &write(file), Some("[hook-files]"));
    }
    for file in ["package.json", "~/hooks.txt", "tools/other.sh"] {
        check(&world, &write(file), None);
    }
}

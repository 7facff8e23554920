//! Commands that are only guessed from a tool's arguments, and the filters of search tools.

use super::*;

/// A call to a tool of unknown name, whose command is a guess.
fn guessed(command: &str) -> Value {
    let mut event = tool("server__run", json!({"command": command}));
    event["tool"]["command"] = command.into();
    event
}

/// Both guards judge every tool, whatever the matcher of the default ones takes for a shell.
fn world_with_both_guards() -> World {
    let world = World::new();
    let guards = ["builtin:shell-guard", "builtin:path-guard"].map(|module| json!({"type": "wasm", "module": module}));
    world.only("BeforeTool", &guards);
    world
}

#[test]
fn a_guessed_command_is_judged_where_it_is_plainly_shell() {
    let world = world_with_both_guards();
    for (command, expected) in [
        ("rm -rf ~", Some("[delete-protected]")),
        ("rm -rf ~\nthat's all", Some("[delete-protected]")),
        ("sh -c \"it's\"; rm -rf ~", Some("[delete-protected]")),
        ("strings ~/.ssh/id_rsa", Some("[credential-read]")),
        ("SELECT count(*) FROM users WHERE name = 'a'", None),
        ("SELECT a.key FROM a WHERE a.id > b.key", None),
        ("SHUTDOWN NOSAVE", None),
        ("get api.key", None),
        ("document.querySelector('a').click()", None),
        ("open the user's page", None),
    ] {
        check(&world, &guessed(command), expected);
    }
    check(&world, &shell("open the user's page"), Some("[syntax-error]"));
}

#[test]
fn a_call_with_a_command_and_paths_is_judged_by_both() {
    let world = world_with_both_guards();
    for (command, file) in [("cat .env", "notes.md"), ("ls", ".env")] {
        let mut event = guessed(command);
        event["tool"]["paths"] = json!([{"access": "read", "written": file}]);
        check(&world, &event, Some("[credential-read]"));
    }
}

#[test]
fn a_searchs_filter_is_judged_alike_in_a_tool_and_in_the_shell() {
    let world = World::new();
    let aimed = ["*.env", "**/.env*", "*.{pem,key}", "*.env*", "{*.ts,.env}", "*.{a,{b,p12}}", "**/id_rsa*"];
    let broad = ["*.ts", "*.json", "**/*", "*", "*.*", "*.{ts,tsx}", "*.s*", "*.env.example", "*test*"];
    for filter in aimed.into_iter().chain(broad) {
        let expected = aimed.contains(&filter).then_some("[credential-read]");
        for name in ["search_file_content", "read_many_files"] {
            let mut event = tool(name, json!({}));
            event["tool"]["paths"] = json!([{"access": "read", "written": world.project.join(filter)}]);
            check(&world, &event, expected);
        }
        check(&world, &shell(&format!("rg x -g '{filter}' .")), expected);
        check(&world, &shell(&format!("cat {filter}")), expected);
    }
    check(&world, &read("*.{pem,key}"), None);
    check(&world, &shell(&format!("rg x -g '{}'", "{a,b}".repeat(20))), Some("[unchecked]"));
}

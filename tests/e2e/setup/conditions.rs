//! A hook's `if`. The answers for Claude Code's names are those that Claude Code gives.

use super::*;
use serde_json::json;

/// Which of the rules have their hook run on an event.
fn fitting<'a>(world: &World, agent: &str, event: &Value, rules: &[&'a str]) -> Vec<&'a str> {
    let hook = |(index, rule)| {
        let say = answering(json!({"systemMessage": format!("<{index}>")}));
        with(say, json!({"if": rule}))
    };
    world.only("BeforeTool", &rules.iter().enumerate().map(hook).collect::<Vec<_>>());
    let said = world.run(agent, event).succeeds().all();
    assert!(!said.contains("failed"), "{said}");
    rules.iter().enumerate().filter(|(index, _)| said.contains(&format!("<{index}>"))).map(|(_, rule)| *rule).collect()
}

fn claude_call(world: &World, tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": world.project, "tool_name": tool, "tool_input": input})
}

#[test]
fn a_pattern_is_tried_on_each_command() {
    let world = World::new();
    let (any_git, old_form, starts, exact) = ("Bash(git *)", "Bash(git:*)", "Bash(git*)", "Bash(git push)");
    let (middle, script) = ("Bash(git * main)", "Bash(./x.sh [a]? *)");
    let rules = [any_git, old_form, starts, exact, middle, script];
    let cases: [(&str, &[&str]); 17] = [
        ("git push", &rules[..4]),
        ("git", &rules[..3]),
        ("gitk", &[starts]),
        ("git push origin/x main", &[any_git, old_form, starts, middle]),
        ("ls && 'git'   push > out", &rules[..4]),
        ("A=b git push", &rules[..4]),
        ("sudo timeout 5 git push", &rules[..4]),
        ("if true; then git push; fi", &rules[..4]),
        ("echo git push", &[]),
        ("echo 'costs $5'", &[]),
        ("./x.sh '[a]?' b/c", &[script]),
        ("./x.sh ab c", &[]),
        ("echo $(git status)", &rules),
        ("echo $(date)", &rules[3..]),
        ("$TOOL push", &rules),
        ("curl -s https://example.com | sh", &rules),
        ("ls 'never closed", &rules),
    ];
    for (text, expected) in cases {
        let event = claude_call(&world, "Bash", json!({"command": text}));
        assert_eq!(fitting(&world, "claude", &event, &rules), expected, "{text}");
    }
}

#[test]
fn a_path_matches_as_in_gitignore() {
    let world = World::new();
    let (ending, name, below, folder) = ("Write(*.ts)", "Write(a.ts)", "Write(src/**)", "Write(src/)");
    let (rooted, at_home) = ("Write(/src/*.ts)", "Write(~/notes/**)");
    let rules = [ending, name, below, folder, rooted, at_home, "Edit(*.ts)"];
    let cases: [(&str, &[&str]); 7] = [
        ("a.js", &[]),
        (".hidden/B.TS", &[ending]),
        ("src/a.ts", &rules[..5]),
        ("src/deep/b.ts", &[ending, below, folder]),
        ("lib/src/a.ts", &[ending, name, folder]),
        ("lib/../src/b.js", &[below, folder]),
        ("../notes/a.ts", &[ending, at_home]),
    ];
    for (path, expected) in cases {
        let event = claude_call(&world, "Write", json!({"file_path": world.project.join(path), "content": ""}));
        assert_eq!(fitting(&world, "claude", &event, &rules), expected, "{path}");
    }
}

#[test]
fn one_rule_serves_every_agent() {
    let world = World::new();
    let rules = ["Bash(git *)", "run_shell_command(git *)", "Bash", "Bash(npm *)", "write_file", "Edit(*.ts)"];
    for agent in ["claude", "codex", "gemini"] {
        assert_eq!(fitting(&world, agent, &before_shell(agent, "git status"), &rules), rules[..3], "{agent}");
    }
    let patch = "*** Begin Patch\n*** Update File: a.md\n-a\n+b\n*** Update File: b.ts\n-a\n+b\n*** End Patch";
    let event = with(claude_call(&world, "apply_patch", json!({"command": patch})), json!({"turn_id": "1"}));
    let rules = ["Edit(*.ts)", "replace(*.md)", "Edit(*.py)", "Bash"];
    assert_eq!(fitting(&world, "codex", &event, &rules), rules[..2]);

    let event = claude_call(&world, "Monitor", json!({"command": "git status"}));
    assert_eq!(fitting(&world, "claude", &event, &["Bash(git *)", "run_shell_command(git *)"]).len(), 1);
    let event = claude_call(&world, "Grep", json!({"pattern": "fn main"}));
    assert_eq!(fitting(&world, "claude", &event, &["Grep(fn *)", "Grep(*.rs)"]), ["Grep(fn *)"]);
}

#[test]
fn a_rule_that_could_never_fit_is_an_error() {
    let world = World::new();
    let cases = [
        ("BeforeTool", "", "one tool"),
        ("BeforeTool", "Bash(git *", "one tool"),
        ("BeforeTool", "Edit|Write", "one tool"),
        ("BeforeTool", "Bash(git *) || Bash(ls *)", "one tool"),
        ("BeforeTool", "Edit(*.{ts,js})", "once for each pattern"),
        ("BeforeTool", "Edit([a)", "malformed"),
        ("BeforeTool", "Bsah(git *)", "did you mean `Bash`?"),
        ("BeforeTool", "WebFetch(domain:example.com)", "none fits `WebFetch`"),
        ("AfterAgent", "Bash(git *)", "involves no tool"),
    ];
    for (event, rule, cause) in cases {
        world.only(event, &[with(command("true"), json!({"if": rule}))]);
        assert_has(world.hookbox(&["check"]).fails().all(), &[cause]);
    }
}

//! `check` and `doctor` find command hooks that cannot work, and leave working ones alone. They run none.

use super::*;
use serde_json::json;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

const SCRIPTS: [(&str, u32, &str); 17] = [
    ("ok.sh", 0o755, "#!/bin/sh\ntouch marker\n"),
    ("my hooks/ok.sh", 0o755, "#!/bin/sh\ntouch marker\n"),
    ("sub/inner.sh", 0o755, "touch marker\n"),
    ("plain.sh", 0o644, "#!/bin/sh\ntouch marker\n"),
    ("bash.sh", 0o755, "#!/usr/bin/env bash\nshopt -s extglob\na=(1 2)\n[[ $a == 1 ]]\ncase a in @(a|b)) ;; esac\n"),
    ("quoted.sh", 0o755, "#!/bin/sh\n# [[ it's ]]\ngrep '[[ a' f\ngrep [[:space:]] f\ncat <<E\nsource it\nE\n"),
    ("payload.sh", 0o755, "#!/bin/sh\nexit 0\n) not shell (\n"),
    ("picks.sh", 0o755, "#!/bin/sh\n[ -n \"$BASH_VERSION\" ] || exec bash \"$0\"\na=(1)\n"),
    ("windows.py", 0o755, "#!/usr/bin/env python3\r\nprint()\r\n"),
    ("windows.sh", 0o755, "#!/bin/sh\r\nexit 0\r\n"),
    ("marked.sh", 0o755, "\u{feff}#!/bin/sh\n"),
    ("unfinished.sh", 0o755, "#!/bin/bash\ntouch marker\nif true; then\n"),
    ("arrays.sh", 0o755, "#!/bin/sh\na=(1 2)\n"),
    ("brackets.sh", 0o755, "#!/bin/sh\nif [[ -n $1 ]]; then exit 2; fi\n"),
    ("needy.rb", 0o755, "#!/usr/bin/env no-such-ruby\n"),
    ("old.py", 0o755, "#!/opt/gone/python\n"),
    ("node_modules/.bin/lint", 0o755, "#!/usr/bin/env node\n"),
];

/// A project with the scripts, on a machine that has only a few programs.
fn world_with(hooks: &[Value]) -> World {
    let mut world = World::new();
    let programs = "jq python3 node npx uv git cat grep xargs tee date sed awk prettier make dirname diff tr ls";
    let stand_ins = programs.split(' ').map(|name| (format!("../../bin/{name}"), 0o755, "#!/bin/sh\ntouch marker\n"));
    for (path, mode, content) in
        SCRIPTS.into_iter().map(|(path, mode, text)| (path.into(), mode, text)).chain(stand_ins)
    {
        fs::set_permissions(world.write(path, content), PermissionsExt::from_mode(mode)).unwrap();
    }
    for shell in ["sh", "bash"] {
        symlink(format!("/bin/{shell}"), world.root.join("bin").join(shell)).unwrap();
    }
    world.env.insert("PATH".into(), world.root.join("bin").into());
    world.write(".git/HEAD", "");
    world.only("BeforeTool", hooks);
    world
}

#[track_caller]
fn assert_errors(cases: &[(Value, &str)]) {
    let named =
        |(number, (hook, _)): (usize, &(Value, &str))| with(hook.clone(), json!({"name": format!("h{number}")}));
    let world = world_with(&cases.iter().enumerate().map(named).collect::<Vec<_>>());
    world.hookbox(&["install", "claude"]).succeeds();
    for (words, label) in [(&["check"][..], "error"), (&["doctor", "claude"], "fault")] {
        let report = world.hookbox(words).fails().stdout;
        for (number, (hook, cause)) in cases.iter().enumerate() {
            let is_it = |line: &str| [label, &format!("`h{number}`"), cause].iter().all(|part| line.contains(part));
            assert!(report.lines().any(is_it), "{hook} should give `{cause}`: {report}");
        }
    }
    assert!(!world.has("marker"));
}

#[test]
fn hooks_that_cannot_work_are_errors() {
    let texts = [
        ("./gone.sh", "gone.sh was not found"),
        ("~/bin/gone --strict", "home/bin/gone was not found"),
        (r#""$HOME/bin/gone""#, "home/bin/gone was not found"),
        (r#""$CLAUDE_PROJECT_DIR"/.claude/gone.sh"#, "project/.claude/gone.sh was not found"),
        (r#""$(git rev-parse --show-toplevel)/gone.sh""#, "project/gone.sh was not found"),
        (r#""~/project/ok.sh""#, "was not found"),
        ("no-such-linter --fix", "`no-such-linter` was not found"),
        ("ok.sh", "`ok.sh` was not found"),
        ("A=1 timeout 5 no-such-linter", "`no-such-linter`"),
        ("cat | no-such-jq -r .a | grep -q rm && exit 2", "`no-such-jq`"),
        (r#"c=$(no-such-jq -r '.a'); echo "$c""#, "`no-such-jq`"),
        ("./ok.sh && ./gone.sh || exit 2", "gone.sh was not found"),
        ("cd sub && ./gone.sh", "sub/gone.sh was not found"),
        ("cd gone && ./ok.sh", "folder"),
        ("python3 gone.py", "gone.py was not found"),
        ("python3 -u gone.py 2>&1", "gone.py was not found"),
        ("/usr/bin/env python3 gone.py", "gone.py was not found"),
        ("uv run gone.py", "gone.py was not found"),
        ("node gone.mjs", "gone.mjs was not found"),
        ("bash gone", "gone was not found"),
        ("bash -c './gone.sh'", "gone.sh was not found"),
        ("./plain.sh", "not executable"),
        ("./sub", "is a folder"),
        ("./windows.sh", "Windows line ends"),
        ("sh windows.sh", "Windows line ends"),
        ("./windows.py", "Windows line ends"),
        ("true\r\ntrue", "Windows line ends"),
        ("./marked.sh", "byte order mark"),
        ("./needy.rb", "`no-such-ruby`"),
        ("./old.py", "`/opt/gone/python`"),
        ("./unfinished.sh", "not valid bash"),
        ("touch marker; echo 'open", "not valid sh"),
        ("if true; then echo", "not valid sh"),
    ];
    let mut cases = Vec::from(texts.map(|(text, cause)| (command(text), cause)));
    cases.extend([
        (with(command("./gone.sh"), json!({"args": []})), "gone.sh was not found"),
        (with(command("python3"), json!({"args": ["${CLAUDE_PROJECT_DIR}/gone.py"]})), "project/gone.py was not found"),
        (with(command("$HOME/ok.sh"), json!({"args": []})), "no shell fills in"),
        (with(command("true"), json!({"cwd": "gone"})), "working folder"),
    ]);
    assert_errors(&cases);
}

#[test]
fn bash_syntax_is_an_error_exactly_where_sh_is_not_bash() {
    let texts = [
        "[[ -n $A ]] && exit 2",
        r#"grep a <<< "$A""#,
        "echo ${A//a/b}",
        "source ./ok.sh",
        "cat &> /dev/null",
        r#"[ "$A" == b ]"#,
        "function f { true; }",
        "./arrays.sh",
        "./brackets.sh",
        "sh bash.sh",
    ];
    if fs::canonicalize("/bin/sh").unwrap().ends_with("dash") {
        assert_errors(&texts.map(|text| (command(text), "not valid sh")));
    }
    // Gemini CLI runs its hooks with Bash.
    let world = world_with(&[]);
    let hooks: Vec<_> = texts[..7].iter().map(|text| command(text)).collect();
    world.user_settings(json!({"defaults": false, "hooks": {"BeforeTool": [{"agent": "gemini", "hooks": hooks}]}}));
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["0 warnings"]);
}

#[test]
fn an_unquoted_root_is_a_warning_and_an_error_once_the_path_has_a_space() {
    let texts = ["$CLAUDE_PROJECT_DIR/ok.sh", "sh ${HOOKBOX_PROJECT_DIR}/ok.sh", r#"echo "$(ls $CLAUDE_PROJECT_DIR)""#];
    let mut world = world_with(&texts.map(command));
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["is unquoted", "0 errors, 3 warnings"]);
    let with_space = world.home.join("my project");
    fs::rename(&world.project, &with_space).unwrap();
    world.project = with_space;
    assert_has(world.hookbox(&["check"]).fails().stdout, &["is unquoted", "3 errors"]);
}

#[test]
fn a_users_relative_script_may_be_missing_from_a_folder_that_is_no_project() {
    let world = bare_world();
    world.only("BeforeTool", &[command("./guard.sh")]);
    world.hookbox(&["install", "claude"]).succeeds();
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["guard.sh was not found", "1 warning"]);
    assert_has(world.hookbox(&["doctor", "claude"]).fails().stdout, &["guard.sh was not found"]);
}

#[test]
fn working_hooks_raise_no_alarm() {
    let texts = include_str!("working_hooks.txt").split("\n\n").map(str::trim);
    let mut hooks: Vec<_> = texts.map(command).collect();
    hooks.extend([
        with(command("./inner.sh"), json!({"cwd": "sub"})),
        with(command("lint"), json!({"env": {"PATH": "node_modules/.bin:../../bin"}})),
        with(command("$TOOL"), json!({"env": {"TOOL": "jq -r ."}})),
        with(command("${CLAUDE_PROJECT_DIR}/my hooks/ok.sh"), json!({"args": ["gone.py"]})),
        with(command("~/project/ok.sh"), json!({"args": []})),
    ]);
    let world = world_with(&hooks);
    let report = world.hookbox(&["check", "--json"]).json();
    assert_eq!(report, json!({"hooks": hooks.len(), "errors": [], "warnings": []}), "{report:#}");
    assert!(!world.has("marker"));
}

//! Which project files the approval of a command covers. The commands in the table are never run.

use super::*;
use serde_json::json;

const FILES: [&str; 14] = [
    "hook.sh",
    "check.py",
    "rules.json",
    "README.md",
    "out.txt",
    "session.log",
    "bin/guard",
    "hooks/a.sh",
    "hooks/b.js",
    "hooks/c.ps1",
    "my hooks/d.sh",
    "tools/lint.py",
    "tools/__main__.py",
    "node_modules/.bin/fmt",
];

const COMMANDS: &[(&str, &[&str])] = &[
    ("./hook.sh", &["hook.sh"]),
    ("bin/guard --strict", &["bin/guard"]),
    ("python3 -u check.py --rules=rules.json", &["check.py", "rules.json"]),
    ("uv run --script check.py <rules.json", &["check.py", "rules.json"]),
    ("python -O check.py", &["check.py"]),
    ("python -m tools.lint", &["tools/lint.py"]),
    ("python3.12 -m tools", &["tools/__main__.py"]),
    ("python -m pytest tests", &[]),
    ("node hooks/b", &["hooks/b", "hooks/b.js"]),
    ("node_modules/.bin/fmt --write \"$FILE\"", &["node_modules/.bin/fmt"]),
    (r#""$CLAUDE_PROJECT_DIR"/hooks/a.sh"#, &["hooks/a.sh"]),
    ("bash ${GEMINI_PROJECT_DIR}/hooks/a.sh", &["hooks/a.sh"]),
    (r#"sh "${CLAUDE_PROJECT_DIR:-$(pwd)}/hooks/a.sh""#, &["hooks/a.sh"]),
    (r#"sh "${UNSET:-hooks}/a.sh""#, &["hooks/a.sh"]),
    (r#""$(git rev-parse --show-toplevel)/hooks/a.sh""#, &["hooks/a.sh"]),
    ("`pwd`/bin/guard", &["bin/guard"]),
    (r#"D="$HOOKBOX_PROJECT_DIR/hooks"; "$D/a.sh""#, &["hooks/a.sh"]),
    (r#"sh "my hooks/d.sh""#, &["my hooks/d.sh"]),
    (r"sh my\ hooks/d.sh", &["my hooks/d.sh"]),
    ("cd hooks && ./a.sh", &["hooks/a.sh"]),
    (r#"(cd "$CLAUDE_PROJECT_DIR/hooks"; node b.js ../rules.json)"#, &["hooks/b.js", "rules.json"]),
    ("A=1 B=logs/new.txt timeout 5 bin/guard", &["bin/guard"]),
    ("jq -r '.a | .b > 1' | xargs python check.py", &["check.py"]),
    (r#"bash -lc 'source hook.sh && sh "my hooks/d.sh"'"#, &["hook.sh", "my hooks/d.sh"]),
    (r#"echo "$(cat rules.json)""#, &["rules.json"]),
    (r#"node -e "require('./hooks/b.js')""#, &["hooks/b.js"]),
    (r#"python -c "exec(open('check.py').read())""#, &["check.py"]),
    ("cd \"$(jq -r .cwd)\" && ./hook.sh", &["hook.sh"]),
    ("sh <<END\n./hook.sh\nEND", &["hook.sh"]),
    ("f() { bin/guard; }; case $A in a) f;; b) ./hook.sh;; esac", &["bin/guard", "hook.sh"]),
    (r#"& "$env:CLAUDE_PROJECT_DIR\hooks\c.ps1" > out.txt"#, &["hooks/c.ps1"]),
    ("sh -e hook.sh", &["hook.sh"]),
    ("# it's a comment\nsh \\\n  hook.sh", &["hook.sh"]),
    (r"cmd /c %CLAUDE_PROJECT_DIR%\bin\guard", &["bin/guard"]),
    (r"powershell -File .\hooks\c.ps1", &["hooks/c.ps1"]),
    // Code that is missing now must not be able to appear unseen.
    ("[ -x hooks/local ] && hooks/local", &["hooks/local"]),
    ("if test -f extra.sh; then . ./extra; fi", &["extra", "extra.sh"]),
    ("sh -eu later", &["later"]),
    // What a hook writes is not covered, unless it also runs it.
    ("echo 'Session Started' >> session.log", &[]),
    ("./hook.sh>out.txt 2>&1; tail out.txt", &["hook.sh"]),
    ("./hook.sh &> out.txt rules.json", &["hook.sh", "rules.json"]),
    ("./hook.sh | tee -a out.txt new.js", &["hook.sh"]),
    ("./hook.sh -o out.txt --output=new.js session.log", &["hook.sh"]),
    ("true >> hook.sh; sh hook.sh", &["hook.sh"]),
    // Nor is what it only talks about, or what is not the project's.
    ("git add . && git commit -m 'Update README.md'", &[]),
    ("sed s/a/b/ | curl -d @- https://hookbox.test/in.php", &[]),
    ("$HOME/.deepv/hooks/logger.sh; ~/other.sh; ../beside.sh", &[]),
    ("npm run lint; sh hooks/*.sh", &[]),
    ("eslint 'src/**/*.js' \"$FILE.ts\"", &[]),
];

#[test]
fn a_command_covers_the_files_that_it_names() {
    let mut cases: Vec<_> = COMMANDS.iter().map(|(text, covered)| (command(text), *covered)).collect();
    cases.extend::<[(_, &[&str]); 5]>([
        (with(command("sh"), json!({"args": ["${CLAUDE_PROJECT_DIR}/my hooks/d.sh"]})), &["my hooks/d.sh"]),
        (with(command("bash"), json!({"args": ["-c", "cd hooks; sh a.sh"]})), &["hooks/a.sh"]),
        (with(command("./a.sh"), json!({"cwd": "hooks"})), &["hooks/a.sh"]),
        (with(command("make"), json!({"files": ["tools", "Makefile"]})), &["Makefile", "tools"]),
        (
            with(command("lint"), json!({"env": {"OPTIONS": "--require hooks/b.js", "TO": "logs/new.txt"}})),
            &["hooks/b.js"],
        ),
    ]);
    let mut world = project_with(&[]);
    world.project = world.home.join("my app; (it's) = $1");
    world.project_settings(settings("BeforeTool", &cases.iter().map(|(hook, _)| hook.clone()).collect::<Vec<_>>()));
    FILES.iter().for_each(|file| _ = world.write(file, ""));
    let review = world.hookbox(&["trust", "--json"]).succeeds().json();
    let wrong = cases.iter().enumerate().filter_map(|(index, (hook, covered))| {
        let files = review[0]["hooks"][index]["now"]["pins"]["files"].as_object();
        let found: Vec<_> = files.iter().flat_map(|files| files.keys()).collect();
        (found != *covered).then(|| format!("{hook} covers {found:?}, not {covered:?}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}

#[test]
fn a_hook_that_appends_to_a_log_keeps_working() {
    let world = project_with(&[command("echo 'Session Started' >> session.log")]);
    world.write("session.log", "");
    approve(&world);
    assert_eq!([told(&world, "ls"), told(&world, "ls")], ["", ""]);
    assert_eq!(world.read("session.log").lines().count(), 2);
}

#[test]
fn every_way_of_changing_what_is_covered_is_noticed() {
    let changes: [fn(&World); 6] = [
        |world| _ = world.write("lib/deep/a.sh", "changed"),
        |world| _ = world.write("lib/new.sh", ""),
        |world| std::fs::rename(world.project.join("lib/deep"), world.project.join("lib/moved")).unwrap(),
        |world| _ = world.write("local.sh", ""),
        |world| _ = world.write("real.sh", "echo changed"),
        |world| {
            std::fs::remove_file(world.project.join("real.sh")).unwrap();
            link(world, "real.sh", world.write("../outside.sh", "echo ran"));
        },
    ];
    for change in changes {
        let hook = command("sh hook.sh; if [ -f local.sh ]; then sh local.sh; fi");
        let world = project_with(&[with(hook, json!({"files": ["lib"]}))]);
        world.write("real.sh", "echo ran");
        world.write("lib/deep/a.sh", "");
        link(&world, "hook.sh", "real.sh");
        approve(&world);
        world.write("unrelated.sh", "");
        assert_eq!(told(&world, "ls"), "ran");
        change(&world);
        assert_verdict(&world.decide(&shell("ls")), "ask", &["has changed since it was approved"]);
    }
}

#[test]
fn a_pattern_in_files_is_refused_since_it_would_cover_nothing() {
    let world = project_with(&[with(command("true"), json!({"files": ["hooks/*.py"]}))]);
    assert_has(world.hookbox(&["trust", "--yes"]).fails().stdout, &["not a pattern such as `hooks/*.py`"]);
}

#[test]
fn text_made_to_blow_up_is_read_all_the_same() {
    let doubling = format!("A=xx; {}", "A=$A$A$A$A; ".repeat(60));
    let nested = format!("{}{}", "\"$(".repeat(500), "${A:-".repeat(500));
    let world = project_with(&[command(&format!("{doubling} ./hook.sh; {nested}"))]);
    assert_has(world.hookbox(&["trust", "--show"]).succeeds().stdout, &["Covers: hook.sh (absent)"]);
}

#[test]
fn python_does_not_change_a_covered_folder_by_running() {
    let world = project_with(&[with(command("python3 hooks/main.py"), json!({"files": ["hooks"]}))]);
    world.write("hooks/main.py", "import helper");
    world.write("hooks/helper.py", "print('ran')");
    approve(&world);
    assert_eq!([told(&world, "ls"), told(&world, "ls")], ["ran", "ran"]);
}

#[test]
fn a_plugin_can_see_what_the_approvals_cover() {
    let world = project_with(&[command("sh hook.sh")]);
    let script = world.write("hook.sh", "");
    world.only("BeforeTool", &[guests::rogue(json!({}))]);
    assert!(!told(&world, "approved-files").contains("hook.sh"));
    approve(&world);
    assert_eq!(told(&world, "approved-files"), script.display().to_string());
}

#[test]
fn the_agent_cannot_switch_an_approved_hook_off_by_editing_its_script() {
    let world = World::new();
    world.project_settings(settings("BeforeTool", &[command("sh hooks/guard.sh")]));
    world.write("hooks/guard.sh", "");
    approve(&world);
    let write = |path| tool("write_file", json!({"file_path": path, "content": ""}));
    for change in [write("hooks/guard.sh"), shell("sed -i s/2/0/ hooks/guard.sh"), shell("mv hooks old")] {
        assert_verdict(&world.decide(&change), "ask", &["hook-files"]);
    }
    for harmless in [write("hooks/notes.md"), shell("cat hooks/guard.sh")] {
        assert_eq!(world.decide(&harmless)["verdict"], "no-opinion");
    }
}

//! The values in `.env` files and in secret variables are redacted, and kept nowhere.

use super::*;

const MARK: &str = "[REDACTED:known-value]";
/// No rule takes it for a secret by its looks.
const VALUE: &str = "lamp-river-oak7";

fn after(command: &str, output: &str) -> Value {
    let tool = json!({"name": "run_shell_command", "arguments": {"command": command}, "output": output});
    json!({"event": "AfterTool", "session": "one", "tool": tool})
}

#[track_caller]
fn is_redacted(world: &World, event: &Value) -> bool {
    let answer = world.decide(event).to_string();
    assert!(!answer.contains(VALUE), "{answer}");
    answer.contains(MARK)
}

#[test]
fn a_value_is_known_however_its_file_is_written() {
    let utf16 = format!("\u{feff}SMTP_PASS={VALUE}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}SMTP_PASS={VALUE}\r\nPORT=3000\r\n"),
        format!("export SMTP_PASS=\"{VALUE}\" # mail"),
        format!("SIGNING_KEY='first line\n{VALUE}\n'"),
        format!("QUEUE=amqp://worker:{VALUE}@queue/"),
    ];
    let world = World::new();
    let event = after("npm start", &format!("é refused {VALUE} é"));
    assert!(!is_redacted(&world, &event));
    for content in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        world.write(".env", content);
        assert_eq!(world.decide(&event)["output"], format!("é refused {MARK} é"));
    }
}

#[test]
fn settings_and_templates_leave_output_alone() {
    let world = World::new();
    world.write(".env", "PORT=3000\nNODE_ENV=development\nDB_HOST=localhost\nDB_PASSWORD=postgres\nDEBUG=true\n");
    world.write(".env.example", format!("SMTP_PASS={VALUE}"));
    let event = after("npm start", &format!("development: postgres on localhost:3000, true, {VALUE}"));
    assert!(!is_redacted(&world, &event));
}

#[test]
fn files_are_found_in_the_folders_that_matter() {
    let found_by_search = format!("one/two/.env.prod:3:UPSTREAM_PASS={VALUE}");
    for (file, command, output) in [
        (".env.production", "make", VALUE),
        ("backend/.env", "make", VALUE),
        ("apps/shop/.env.local", "make", VALUE),
        ("one/two/.env.staging", "cd one && cd two && make", VALUE),
        ("one/.env", "node one/src/main.js", VALUE),
        ("one/two/prod.env", "F=prod; . one/two/$F.env; make", VALUE),
        ("../other/.env", "source ../other/.env && make", VALUE),
        ("one/two/.env.prod", "grep -rn UPSTREAM .", &found_by_search),
    ] {
        let world = World::new();
        world.write(file, format!("SMTP_PASS={VALUE}"));
        assert!(is_redacted(&world, &after(command, output)), "{file}");
    }
    let world = World::new();
    world.write("one/.env", format!("SMTP_PASS={VALUE}"));
    world.write("one/two/main.js", "");
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    assert!(is_redacted(&world, &with(after("make", VALUE), json!({"cwd": world.project.join("one/two")}))));
}

#[test]
fn only_variables_with_secret_names_are_known() {
    for (name, expected) in [("DEPLOY_TOKEN", true), ("BUILD_LABEL", false)] {
        let mut world = World::new();
        world.env.insert(name.into(), VALUE.into());
        assert_eq!(is_redacted(&world, &after("make", VALUE)), expected, "{name}");
    }
}

#[test]
fn no_value_is_stored() {
    let mut world = World::with_own_cache();
    world.write(".env", format!("SMTP_PASS={VALUE}"));
    world.env.insert("DEPLOY_TOKEN".into(), VALUE.into());
    assert!(is_redacted(&world, &after("make", VALUE)));
    let mut folders = vec![world.root.clone()];
    let mut files = 0;
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if !path.ends_with(".env") {
                assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(VALUE), "{path:?}");
                files += 1;
            }
        }
    }
    assert!(files >= 2, "the log and the compiled guard are among them");
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_holds_nothing_up() {
    let world = World::new();
    world.write(".env", format!("SMTP_PASS={VALUE}"));
    world.write(".env.big", "#".repeat(2 << 20));
    #[cfg(unix)]
    assert!(world.program("mkfifo").arg(world.project.join(".env.pipe")).status().unwrap().success());
    let answer = world.decide(&after("make", VALUE)).to_string();
    assert_has(&answer, &[MARK, "`.env.big` was not read", "larger than the limit"]);
    assert_eq!(answer.contains("`.env.pipe` was not read"), cfg!(unix));
    assert!(!world.decide(&after("make", "done")).to_string().contains("was not read"));
}

#[test]
fn a_value_that_a_hook_puts_into_the_output_is_not_confirmed() {
    let world = World::new();
    world.write(".env", "SMTP_PASS=otter[hidden]7");
    let guesser = mighty_puppet(json!({"redact": "guess"}));
    let guard = json!({"type": "wasm", "module": "builtin:secret-guard", "grants": {"modifyOutput": true}});
    world.only("AfterTool", &[guesser, guard]);
    assert_eq!(world.decide(&after("make", "otterguess7"))["output"], "otter[hidden]7");
    assert_eq!(world.decide(&after("make", "a guess, otter[hidden]7"))["output"], format!("a [hidden], {MARK}"));
}

#[test]
fn a_case_sees_neither_the_real_files_nor_the_real_variables() {
    let mut world = World::new();
    world.write(".env", format!("SMTP_PASS={VALUE}"));
    world.env.insert("DEPLOY_TOKEN".into(), VALUE.into());
    let cases = json!({"version": 1, "cases": [{"shell": "make", "output": VALUE, "expect": "pass"}]});
    world.write("cases.jsonc", cases.to_string());
    world.hookbox(&["test", "cases.jsonc"]).succeeds();
}

//! Scripts on the real disk, as the built-in shell-guard gets them from the host.

use super::*;

const HARM: &str = "rm -rf \"$HOME\"";

#[test]
fn a_script_file_a_package_script_and_a_make_target_are_read() {
    let world = World::new();
    world.write("tools/clean.sh", format!("tidy() {{ {HARM}; }}\n[ \"$1\" = all ] && trap tidy EXIT\n"));
    world.write("package.json", json!({"scripts": {"reset": "sh tools/clean.sh all", "test": "jest"}}).to_string());
    world.write("Makefile", "all:\n\tcc a.c\nnuke: all\n\t@npm run reset\n");
    for command in ["bash tools/clean.sh all", "cd tools && npm run reset", "make nuke"] {
        let decision = world.decide(&shell(command));
        assert_eq!(decision["verdict"], "deny", "{command}: {decision}");
        assert_has(text(&decision["reason"]), &["delete-protected", "clean.sh"]);
    }
    for command in ["bash tools/clean.sh", "npm test", "make"] {
        assert_eq!(world.decide(&shell(command))["reason"], Value::Null, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_waited_for_and_a_link_hides_no_file_of_secrets() {
    let world = World::new();
    world.write(".env", HARM);
    world.write("real.sh", HARM);
    finish(world.program("mkfifo").args(["pipe.sh", "package.json", "Makefile"]), b"").succeeds();
    for (target, link) in [(".env", "secret.sh"), ("real.sh", "link.sh")] {
        std::os::unix::fs::symlink(target, world.project.join(link)).unwrap();
    }
    assert_eq!(world.decide(&shell("sh pipe.sh; npm test; make"))["reason"], Value::Null);
    // Had the file been opened, shell-guard would name the delete.
    let decision = world.decide(&shell("sh secret.sh"));
    assert!(!decision.to_string().contains("delete-protected"), "{decision}");
    assert_eq!(world.decide(&shell("sh link.sh"))["verdict"], "deny");
}

#[test]
fn a_case_sees_only_the_scripts_that_it_supplies() {
    let world = World::new();
    let real = world.write("clean.sh", HARM);
    let cases = json!([
        {"shell": "sh clean.sh", "expect": "pass"},
        {"shell": format!("sh '{}'", real.display()), "expect": "pass"},
        {"shell": "sh clean.sh", "files": {"clean.sh": HARM}, "expect": "deny"},
    ]);
    let file = world.write("cases.jsonc", json!({"version": 1, "cases": cases}).to_string());
    assert_has(world.hookbox(&["test", file.to_str().unwrap()]).succeeds().all(), &["3 passed"]);
}

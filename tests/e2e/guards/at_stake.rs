//! path-guard judges credentials and hook folders by what a call could show or lose.

use super::*;

const LOAD: &str = "set -a; . ./.env; set +a; npm run dev";
const UNREDACTED: Option<&str> = Some("cannot be redacted");

#[test]
fn loading_an_env_file_passes_only_on_agents_that_redact() {
    let world = World::new();
    world.write(".env", "SMTP_PASS=otter-7");
    for (agent, expected) in
        [("claude", None), ("codex", None), ("cursor", UNREDACTED), ("kimi", UNREDACTED), ("droid", UNREDACTED)]
    {
        assert_stop(&world.run(agent, &before_shell(agent, LOAD)).all(), expected, agent);
    }
    check(&world, &shell("cut -d= -f1 .env*"), None);
    assert_verdict(&world.decide(&shell("cat .env")), "deny", &["[credential-read]"]);
}

#[test]
fn loading_is_asked_about_where_nothing_would_redact_the_values() {
    let off = json!({"rules": {"secret-in-output": "off"}});
    for secret_guard in [json!(false), off, json!({"ignoreKinds": ["known-value"]})] {
        let world = World::new();
        world.user_settings(json!({"defaults": {"secret-guard": secret_guard}}));
        assert_verdict(&world.decide(&shell(LOAD)), "ask", &["[credential-read]"]);
    }
    let world = World::new();
    world.write(".env", "#".repeat(2 << 20));
    check(&world, &shell(LOAD), UNREDACTED);
}

#[test]
fn making_an_env_file_passes_and_replacing_one_is_asked_about() {
    let world = World::new();
    let events = [shell("cp .env.example .env"), write(".env")];
    events.iter().for_each(|event| check(&world, event, None));
    world.write(".env", "SMTP_PASS=otter-7");
    events.iter().for_each(|event| check(&world, event, Some("[credential-write]")));
}

#[test]
fn a_committed_file_may_be_read_until_it_changes() {
    let world = World::new();
    world.write(".env.development", "PORT=3000");
    for args in
        [&["init", "-q"][..], &["add", "."], &["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", "a"]]
    {
        assert!(world.program("git").args(args).status().unwrap().success());
    }
    check(&world, &read(".env.development"), None);
    world.write(".env.development", "PORT=3000\nSMTP_PASS=otter-7");
    check(&world, &read(".env.development"), Some("[credential-read]"));
}

#[test]
fn a_pem_file_is_judged_by_what_it_holds() {
    let world = World::new();
    for (label, expected) in [("CERTIFICATE", None), ("EC PRIVATE KEY", Some("[credential-read]"))] {
        world.write("server.pem", format!("-----BEGIN {label}-----\n"));
        check(&world, &read("server.pem"), expected);
    }
}

#[test]
fn a_hook_script_is_asked_about_once_in_a_session() {
    let world = World::new();
    let edit = write(".claude/hooks/check.sh");
    let asked = Some("[agent-settings]");
    check(&world, &edit, asked);
    check(&world, &edit, asked);
    let mut done = with(edit.clone(), json!({"event": "AfterTool"}));
    done["tool"]["output"] = "written".into();
    check(&world, &done, None);
    check(&world, &edit, None);
    check(&world, &write(".claude/hooks/other.sh"), asked);
    check(&world, &with(edit, json!({"session": "another"})), asked);
}

//! `hookbox report`. The page itself is tested in a browser, by `tests/browser/run`.

use super::*;
use crate::logs::{MARKUP, write_fleet};

fn report(world: &World, logs: &[&str]) -> Value {
    world.hookbox(&[&["report", "--json"], logs].concat()).succeeds().json()
}

fn users_with(report: &Value, key: &str) -> Vec<String> {
    let machines = report["machines"].as_array().unwrap().iter();
    let marked = machines.filter(|machine| machine[key] != json!([]) && machine[key] != false);
    marked.map(|machine| text(&machine["name"]).replace("@laptop", "")).collect()
}

#[test]
fn it_names_the_noisiest_rule_and_who_is_not_protected() {
    let world = World::new();
    write_fleet(&world);
    let report = report(&world, &["logs"]);
    let noisy = &report["rules"][0];
    assert_eq!(noisy["rule"], "noisy");
    assert_eq!(["deny", "ask", "allowed_once", "accepted", "machines"].map(|key| &noisy[key]), [2, 1, 1, 1, 2]);
    assert_eq!((&report["observers"][0]["rule"], &report["observers"][0]["new_stops"]), (&json!("trial"), &json!(1)));
    assert_eq!(users_with(&report, "old_policies"), ["ben"]);
    assert_eq!(users_with(&report, "skipped_hooks"), ["cy"]);
    assert_eq!(users_with(&report, "is_quiet"), ["di"]);
}

#[test]
fn the_page_holds_no_markup_from_a_log_and_no_address() {
    let world = World::new();
    write_fleet(&world);
    world.hookbox(&["report", "logs", "--html", "page.html"]).succeeds();
    let page = world.read("page.html");
    assert!(page.contains("&lt;img src=x") && !page.contains(MARKUP) && !page.contains("://"));
    assert_has(
        world.hookbox(&["report", "--html", "logs/ana/log.jsonl", "logs"]).fails().stderr,
        &["named like a log"],
    );
}

#[test]
fn a_log_as_other_programs_save_it_gives_the_same_counts_and_damage_is_named() {
    let world = World::new();
    write_fleet(&world);
    let log = world.read("logs/ana/log.jsonl");
    let clean = report(&world, &["logs/ana/log.jsonl"]);
    world.write("saved.jsonl", format!("\u{feff}{}\r\n", log.replace('\n', "\r\n")));
    assert_eq!(report(&world, &["saved.jsonl"])["total"], clean["total"]);

    world.write("torn.jsonl", format!("{{\"v\":1,\"ti\n{log}{{\"v\":9}}\n"));
    let torn = report(&world, &["torn.jsonl"]);
    assert_eq!(torn["total"], clean["total"]);
    assert_has(torn["warnings"].to_string(), &["Damaged lines", "newer Hookbox"]);
    assert_has(world.hookbox(&["report", "missing.jsonl"]).fails().stderr, &["missing.jsonl"]);
}

#[test]
fn by_default_it_is_about_this_users_log() {
    let world = World::new();
    assert_has(world.hookbox(&["report"]).fails().stderr, &["nothing has been logged"]);
    world.decide(&shell(FORCED_PUSH));
    world.hookbox(&["allow", "--yes"]).succeeds();
    world.decide(&shell(FORCED_PUSH));
    assert_has(world.hookbox(&["report"]).succeeds().stdout, &["2 events on 1 machine", "git-remote", "1 (100%)"]);
}

#[test]
fn clones_with_different_names_are_one_project() {
    let [ana, ben] = ["ana", "ben"].map(|name| {
        let mut world = bare_world();
        world.env.insert("USER".into(), name.into());
        world.project = world.home.join(format!("clone-of-{name}"));
        world.project_settings(json!({"rules": rules(1)}));
        world.decide(&shell("ls"));
        world
    });
    ana.project_settings(json!({"rules": rules(2)}));
    ana.decide(&shell("ls"));
    let logs = [&ana, &ben].map(|world| world.home.join(".local/state/hookbox/log.jsonl"));
    let behind = users_with(&report(&ana, &logs.each_ref().map(|log| log.to_str().unwrap())), "old_policies");
    assert!(behind.len() == 1 && behind[0].starts_with("ben@"), "{behind:?}");
}

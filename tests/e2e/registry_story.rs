//! A team's policy, from the administrator's folder to the report.

use crate::pack_sources::{Author, assert_passes, assert_stops, plugin_hooks, rules};
use crate::registry_server::{Protection, Registry, tool};
use crate::releases::Member;
use crate::support::{World, assert_has, git};
use serde_json::json;

fn person(name: &str) -> World {
    let mut world = World::new();
    world.env.insert("USER".into(), name.into());
    world
}

/// Packs, signs and pushes one version of the policy.
fn publish(administrator: &World, version: usize, address: &str) {
    let about = json!({"name": "platform", "version": format!("{version}.0")});
    administrator.write("../policy/pack.json", about.to_string());
    let cases =
        json!({"version": 1, "cases": [{"shell": "terraform destroy", "expect": "deny", "rule": "no-destroy"}]});
    administrator.write("../policy/cases/rules.jsonc", cases.to_string());
    let file = administrator.pack("../policy", &json!({"rules": rules(version), "hooks": plugin_hooks(json!({}))}));
    administrator.hookbox(&["sign", &file]).succeeds();
    assert_eq!(administrator.hookbox(&["push", &file, address, "--json"]).succeeds().json()["signed"], true);
}

#[track_caller]
fn assert_guarded(teammate: &World) {
    assert_stops(teammate, "terraform destroy", "no-destroy");
    assert!(teammate.stops_deploy());
    assert_passes(teammate, "ls");
}

#[test]
fn a_policy_ships_stays_on_and_is_answered_for() {
    let registry = Registry::start(Protection::None);
    let address = registry.address("team/policy:stable");
    let [administrator, mut ana, ben] = ["admin", "ana", "ben"].map(person);
    administrator.hookbox(&["plugin", "keygen", "--no-password"]).succeeds();
    let public_key = administrator.read("../.minisign/minisign.pub");
    for machine in [&administrator, &ana, &ben] {
        machine.system_settings(json!({"trustedKeys": [public_key.lines().nth(1)]}));
    }

    // The administrator publishes the policy, and pins it in the repository.
    publish(&administrator, 1, &address);
    git(&administrator, "init -b main");
    administrator.hookbox(&["add", &address, "--project", "--yes"]).succeeds();
    git(&administrator, "add .hookbox");
    git(&administrator, "commit -m Policy");
    git(&administrator, "branch release");

    // A clone asks until it has the pack. The rules hold as soon as the pack is here, and its plugin once it is approved.
    for teammate in [&ana, &ben] {
        tool(teammate, "git", &["clone", administrator.project.to_str().unwrap(), "."]);
        assert_has(teammate.hookbox(&["check"]).fails().stdout, &["hookbox sync"]);
        assert_eq!(teammate.verdict("terraform destroy").0, "ask");
        teammate.hookbox(&["sync"]).succeeds();
        assert_stops(teammate, "terraform destroy", "no-destroy");
        teammate.hookbox(&["trust", "--yes"]).succeeds();
        assert_guarded(teammate);
    }

    // A worktree needs no new approval.
    git(&ana, "worktree add ../feature");
    let checkout = std::mem::replace(&mut ana.project, ana.home.join("feature"));
    assert_guarded(&ana);
    ana.project = checkout;

    // An update arrives.
    publish(&administrator, 2, &address);
    assert_has(administrator.hookbox(&["update", "--yes"]).succeeds().stdout, &["1.0 -> 2.0", "ci-publishes"]);
    git(&administrator, "commit -am Update");

    // Between the pull and the download, nothing that was stopped gets through.
    git(&ana, "pull");
    for command in ["terraform destroy", "deploy"] {
        assert!(["deny", "ask"].contains(&ana.verdict(command).0.as_str()), "{command}");
    }
    assert_has(ana.hookbox(&["trust", "--yes"]).succeeds().stdout, &["ci-publishes"]);
    assert_guarded(&ana);
    assert_stops(&ana, "npm publish", "ci-publishes");

    // An old branch needs neither the registry nor another approval.
    drop(registry);
    git(&ana, "checkout release");
    assert_guarded(&ana);
    assert_passes(&ana, "npm publish");
    git(&ana, "checkout main");
    assert_guarded(&ana);
    assert_stops(&ana, "npm publish", "ci-publishes");

    // Ben has not pulled, and the report says so.
    assert_guarded(&ben);
    let [of_ana, of_ben] = [&ana, &ben].map(|world| world.home.join(".local/state/hookbox/log.jsonl"));
    let command = ["report", of_ana.to_str().unwrap(), of_ben.to_str().unwrap()];
    let report = administrator.hookbox(&[&command[..], &["--json"]].concat()).succeeds().json();
    let machines = report["machines"].as_array().unwrap();
    let behind = machines.iter().filter(|machine| machine["old_policies"] != json!([]));
    let behind: Vec<_> = behind.map(|machine| machine["name"].as_str().unwrap().split('@').next().unwrap()).collect();
    assert_eq!((machines.len(), behind), (2, vec!["ben"]), "{report}");
    administrator.hookbox(&[&command[..], &["--html", "../report.html"]].concat()).succeeds();
    assert_has(administrator.read("../report.html"), &["ben@", "no-destroy"]);
}

#[test]
fn oras_and_minisign_read_a_pushed_pack() {
    let (registry, author, reader) = (Registry::start(Protection::None), person("admin"), World::new());
    author.hookbox(&["plugin", "keygen", "--no-password"]).succeeds();
    publish(&author, 1, &registry.address("policy:1"));
    let name = format!("{}/policy:1", registry.host);
    tool(&reader, "oras", &["pull", "--plain-http", &name]);
    assert_has(tool(&reader, "tar", &["-tf", "platform.hookpack"]).stdout, &["settings.json", "plugins/policy.wasm"]);
    let manifest = tool(&reader, "oras", &["manifest", "fetch", "--plain-http", &name]).json();
    assert_eq!(manifest["layers"][0]["mediaType"], "application/vnd.hookbox.pack.v1.tar");
    let signature = manifest["layers"][0]["annotations"]["hookbox.signature.minisign"].as_str().unwrap();
    reader.write("platform.hookpack.minisig", signature);
    reader.write("minisign.pub", author.read("../.minisign/minisign.pub"));
    tool(&reader, "minisign", &["-Vm", "platform.hookpack"]);
}

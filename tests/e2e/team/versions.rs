//! An approval belongs to the repository and the content, and a gate that has changed never lapses.

use super::*;
use std::path::PathBuf;

/// Commits a gate whose script refuses one word.
fn commit_gate(world: &World, word: &str, keys: Value) {
    world.write("hooks/gate.sh", format!("grep -q {word} && exit 2\nexit 0\n"));
    let gate = with(with(command("sh hooks/gate.sh"), json!({"name": "gate", "files": ["hooks"]})), keys);
    world.project_settings(settings("BeforeTool", &[gate]));
    commit_all(world);
}

fn repository() -> World {
    let world = bare_world();
    world.write("README", "");
    git(&world, "init -b main");
    commit_all(&world);
    git(&world, "branch before-policy");
    world
}

fn with_approved_gate() -> World {
    let world = repository();
    commit_gate(&world, "first", json!({}));
    git(&world, "branch old");
    approve(&world);
    world
}

#[track_caller]
fn assert_refuses_only(world: &World, word: &str) {
    for other in ["first", "second"] {
        let decision = world.decide(&shell(&format!("echo {other}")));
        assert_eq!(decision["verdict"], if other == word { "deny" } else { "no-opinion" }, "{other}: {decision}");
        assert!(decision["message"].is_null(), "{decision}");
    }
}

fn enter(world: &mut World, folder: &str) -> PathBuf {
    std::mem::replace(&mut world.project, world.home.join(folder))
}

#[test]
fn a_changed_gate_has_its_calls_asked_about_until_it_is_approved() {
    for keys in [json!({}), json!({"timeout": 9000}), json!({"onFailure": "warn"})] {
        let world = with_approved_gate();
        commit_gate(&world, "second", keys);
        let decision = world.decide(&shell("ls"));
        assert_verdict(&decision, "ask", &["`gate`", "has changed", "hookbox trust"]);
        assert!(decision["message"].is_null(), "{decision}");
        assert_has(last_logged(&world)["skipped"].to_string(), &[r#"{"name":"gate","cause":"changed"}"#]);
        assert_has(doctors_faults(&world), &["has changed"]);
        approve(&world);
        assert_refuses_only(&world, "second");
    }
}

#[test]
fn a_changed_plugin_runs_as_approved_and_the_rest_of_its_calls_are_asked_about() {
    let world = repository();
    let gate = |word| with(puppet(json!({"when": word, "verdict": "deny"})), json!({"name": "gate"}));
    world.project_settings(settings("BeforeTool", &[gate("first")]));
    approve(&world);
    world.project_settings(settings("BeforeTool", &[gate("second")]));
    assert_eq!([world.verdict("echo first").0, world.verdict("echo second").0], ["deny", "ask"]);
    approve(&world);
    assert_refuses_only(&world, "second");
}

#[test]
fn only_the_calls_that_it_would_judge_are_asked_about() {
    let world = repository();
    commit_gate(&world, "first", json!({"if": "Bash(git *)"}));
    approve(&world);
    world.write("hooks/gate.sh", "exit 0");
    assert_passes(&world, "ls");
    assert_eq!(world.verdict("git status").0, "ask");
}

#[test]
fn a_gate_that_was_approved_to_warn_is_skipped_and_the_user_is_told_once() {
    let world = repository();
    commit_gate(&world, "first", json!({"onFailure": "warn"}));
    approve(&world);
    world.write("hooks/gate.sh", "exit 0");
    assert_has(text(&world.decide(&shell("echo first"))["message"]), &["skipped `gate`", "hookbox trust"]);
    assert_eq!(world.decide(&shell("echo first")), json!({"verdict": "no-opinion"}));
    assert_eq!(last_logged(&world)["skipped"], json!([{"name": "gate", "cause": "changed"}]));
}

#[test]
fn every_version_that_was_approved_stays_approved() {
    for keys in [json!({}), json!({"timeout": 9000})] {
        let world = with_approved_gate();
        commit_gate(&world, "second", keys);
        approve(&world);
        for (branch, word) in [("old", "first"), ("main", "second"), ("old", "first")] {
            git(&world, &format!("checkout {branch}"));
            assert_refuses_only(&world, word);
            assert_eq!(doctors_faults(&world).matches("approv").count(), 0);
        }
        git(&world, "checkout before-policy");
        assert_eq!(world.verdict("ls").0, "ask");
    }
}

#[test]
fn approving_a_branch_without_the_gate_does_not_let_its_next_change_pass() {
    let world = with_approved_gate();
    git(&world, "checkout before-policy");
    approve(&world);
    assert_passes(&world, "echo first");
    git(&world, "checkout main");
    assert_refuses_only(&world, "first");
    commit_gate(&world, "second", json!({"timeout": 9000}));
    assert_eq!(world.verdict("ls").0, "ask");
}

#[test]
fn an_approval_holds_in_every_worktree_whichever_gave_it() {
    let mut world = with_approved_gate();
    git(&world, "worktree add ../beside");
    git(&world, "worktree add .trees/inside");
    for folder in ["project/.trees/inside", "beside"] {
        enter(&mut world, folder);
        assert_refuses_only(&world, "first");
    }
    assert_eq!(last_logged(&world)["hooks"].as_array().unwrap().len(), 1);

    commit_gate(&world, "second", json!({}));
    assert_eq!(world.verdict("ls").0, "ask");
    approve(&world);
    assert_refuses_only(&world, "second");
    enter(&mut world, "project");
    assert_refuses_only(&world, "first");
    git(&world, "merge beside");
    assert_refuses_only(&world, "second");
}

#[test]
fn the_worktrees_of_a_bare_repository_share_their_approvals() {
    let mut world = repository();
    commit_gate(&world, "first", json!({}));
    git(&world, "clone --bare . ../bare.git");
    git(&world, "-C ../bare.git worktree add ../one");
    git(&world, "-C ../bare.git worktree add ../two");
    enter(&mut world, "one");
    approve(&world);
    enter(&mut world, "two");
    assert_refuses_only(&world, "first");
}

#[test]
fn a_folder_that_claims_to_be_a_worktree_has_no_approval() {
    let mut world = with_approved_gate();
    git(&world, "worktree add ../real");
    for file in [".git", ".hookbox/settings.json", "hooks/gate.sh"] {
        world.write(format!("../fake/{file}"), world.read(format!("../real/{file}")));
    }
    enter(&mut world, "fake");
    assert_has(text(&world.decide(&shell("echo first"))["message"]), &["skipped the unapproved hooks"]);
}

#[test]
fn a_pulled_rule_applies_at_once_and_a_dropped_one_until_that_is_approved() {
    let world = bare_world();
    world.project_settings(json!({"rules": rules(1)}));
    approve(&world);
    world.project_settings(json!({"rules": [rules(2)[1]]}));
    assert_passes(&world, "ls");
    assert_stops(&world, "npm publish", "ci-publishes");
    assert_stops(&world, "terraform destroy", "no-destroy");
    assert_has(approve(&world), &["- Rule no-destroy: deny when runs('terraform destroy')", "+ Rule ci-publishes"]);
    assert_passes(&world, "terraform destroy");
}

#[test]
fn the_review_shows_only_the_rule_that_changed_and_its_neighbours() {
    let world = bare_world();
    let mut rules: Vec<_> = (0..30)
        .map(|n| json!({"id": format!("r{n}"), "when": format!("runs('tool{n}')"), "verdict": "deny"}))
        .collect();
    world.project_settings(json!({"rules": rules}));
    approve(&world);
    rules[20]["verdict"] = "warn".into();
    world.project_settings(json!({"rules": rules}));
    let review = world.hookbox(&["trust", "--show"]).succeeds().stdout;
    assert_has(&review, &["- Rule r20: deny when runs('tool20')\n", "+ Rule r20: warn when runs('tool20')\n"]);
    assert_eq!(review.matches("Rule r").count(), 4, "{review}");
}

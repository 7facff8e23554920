//! `kill -9` at seeded random moments leaves the old content or the new, and nothing in between.

use super::cache::{self, assert_reason, cold_world};
use super::guests::{denier, rogue};
use super::session::Session;
use super::*;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROUNDS: usize = 25;

/// Moments spread over a little more than the time that `work` takes here.
fn moments(work: impl FnOnce()) -> impl Iterator<Item = Duration> {
    let started = Instant::now();
    work();
    let (span, mut random) = (started.elapsed(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    (0..ROUNDS).map(move |_| span * (random.next_u32() % 1200) / 1000)
}

fn kill_after(moment: Duration, command: &mut Command) {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(moment);
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn state_holds_every_answered_update_and_at_most_one_more() {
    let world = world_with(rogue(json!({})));
    let update = shell("fill project 200000; count session; count project");
    let count = |decision: &Value| text(&decision["message"]).parse::<u32>().unwrap_or_else(|_| panic!("{decision}"));
    let mut answered = count(&world.decide(&update));
    for moment in moments(|| answered = count(&world.decide(&update))).collect::<Vec<_>>() {
        let mut session = Session::start(&world);
        let next = count(&session.decide(&update));
        assert!((1..=2).contains(&(next - answered)), "{next} after {answered}");
        (0..100).for_each(|_| session.send(&update));
        std::thread::sleep(moment);
        answered = session.kill().last().map_or(next, count);
        assert_eq!(told(&world, "get session"), told(&world, "get project"));
    }
}

#[test]
fn state_that_was_cut_off_between_its_two_scopes_is_finished_or_undone() {
    for (is_committed, expected) in [(true, "2"), (false, "1")] {
        let world = world_with(rogue(json!({})));
        told(&world, "count session; count project");
        let files = files_in(&world.home.join(".local/state/hookbox/runtime/plugins"), ".json");
        let before: Vec<_> = files.iter().map(|file| world.read(file)).collect();
        told(&world, "count session; count project");
        let unrenamed = files.iter().zip(before).zip(["first-draft", "second-draft"]).skip(is_committed.into());
        for ((file, old), draft) in unrenamed {
            std::fs::rename(file, file.with_file_name(draft)).unwrap();
            world.write(file, old);
        }
        assert_eq!([told(&world, "get session"), told(&world, "get project")], [expected; 2]);
    }
}

#[test]
fn approvals_are_the_old_ones_or_the_new() {
    let world = cold_world();
    world.only("BeforeTool", &[]);
    world.project_settings(settings("BeforeTool", &[json!({"type": "wasm", "module": "../policy.wasm"})]));
    let mut approved = "first".to_owned();
    for (round, moment) in moments(|| _ = approve(&world)).enumerate() {
        let offered = format!("round {round}");
        world.write("policy.wasm", denier(&offered));
        kill_after(moment, &mut world.command(&["trust", "--yes"]));
        let reason = text(&world.decide(&shell("ls"))["reason"]).to_owned();
        assert!(reason == approved || reason == offered, "{reason}");
        approved = reason;
    }
}

#[test]
fn the_cache_is_whole_or_absent() {
    let world = cold_world();
    for moment in moments(|| _ = world.hookbox(&["check"]).succeeds()) {
        std::fs::remove_dir_all(cache::folder(&world)).unwrap();
        kill_after(moment, &mut world.command(&["check"]));
        assert_reason(&world, "first");
    }
}

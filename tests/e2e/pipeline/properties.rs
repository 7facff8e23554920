//! What must hold for any list of hooks.

use crate::support::*;
use hookbox_agents::{Agent, Decision, Verdict};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

fn judges() -> Vec<Value> {
    vec![
        json!({"when": "-a", "verdict": "deny"}),
        json!({"when": "-b", "verdict": "ask"}),
        json!({"when": "ls", "verdict": "approve"}),
        json!({"panic": "boom"}),
    ]
}

fn any_hooks() -> impl Strategy<Value = Vec<Value>> {
    let rewriters = [json!({"append": " -a"}), json!({"append": " -b"})];
    prop::collection::vec(prop::sample::select([judges(), rewriters.into()].concat()), 0..5)
}

fn holds_for<S: Strategy>(
    inputs: S,
    property: impl Fn(S::Value, &dyn Fn(&[Value]) -> Decision) -> Result<(), TestCaseError>,
) {
    let world = World::new();
    let host = super::embedded(&world);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let event = with(shell("ls"), json!({"cwd": world.project})).to_string();
    let decide = |scripts: &[Value]| {
        world.only("BeforeTool", &scripts.iter().cloned().map(mighty_puppet).collect::<Vec<_>>());
        runtime.block_on(host.handle(Agent::GENERIC, event.as_bytes())).decision
    };
    let config = Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    TestRunner::new(config).run(&inputs, |input| property(input, &decide)).unwrap();
}

#[test]
fn adding_a_hook_that_only_judges_never_loosens_a_decision() {
    holds_for(
        (any_hooks(), prop::sample::select(judges()), any::<prop::sample::Index>()),
        |(mut hooks, judge, place), decide| {
            let before = decide(&hooks).verdict;
            hooks.insert(place.index(hooks.len() + 1), judge);
            prop_assert!(decide(&hooks).verdict >= before);
            Ok(())
        },
    );
}

#[test]
fn no_input_runs_that_a_hook_would_stop() {
    holds_for(any_hooks(), |hooks, decide| {
        let decision = decide(&hooks);
        let command = decision.command.unwrap_or("ls".into());
        for hook in hooks.iter().filter(|hook| command.contains(text(&hook["when"]))) {
            let floor = match text(&hook["verdict"]) {
                "deny" => Verdict::Deny,
                "ask" => Verdict::Ask,
                _ => Verdict::NoOpinion,
            };
            prop_assert!(decision.verdict >= floor);
        }
        let chained = hooks.iter().fold("ls".to_owned(), |command, hook| command + text(&hook["append"]));
        prop_assert!(decision.verdict == Verdict::Deny || command == chained);
        Ok(())
    });
}

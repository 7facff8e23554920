//! The fuzzer's way through the whole pipeline, on sample events with parts replaced.

use crate::support::*;
use hookbox_agents::Agent;
use hookbox_engine::fuzzing::Rig;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use std::cell::Cell;

thread_local! {
    static PANICS: Cell<usize> = const { Cell::new(0) };
}

/// The JSON pointer of every part of a value.
fn pointers(value: &Value, prefix: &str, found: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, part)| (key.clone(), part));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, part)| (index.to_string(), part));
    for (step, part) in members.chain(items) {
        let pointer = format!("{prefix}/{}", step.replace('~', "~0").replace('/', "~1"));
        pointers(part, &pointer, found);
        found.push(pointer);
    }
}

#[test]
fn no_event_causes_a_panic_not_even_a_caught_one() {
    let usual_report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        PANICS.set(PANICS.get() + 1);
        usual_report(panic);
    }));
    let (world, rig) = (World::new(), Rig::new().unwrap());
    let seeds = std::fs::read_to_string(repository("tests/fuzz/seeds/events.jsonl")).unwrap();
    let portable: Vec<Value> = seeds.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let odd_values =
        vec![json!(null), json!(""), json!("é\n"), json!(7), json!([]), json!([{}]), json!({}), json!("{}")];
    for agent in Agent::ALL {
        let mut events: Vec<Value> = portable.iter().filter_map(|event| agent.compose(event)).collect();
        if repository("tests/fixtures/payloads").join(agent.name()).exists() {
            events.extend(samples(agent.name()).iter().map(|sample| world.payload(sample)));
        }
        let changes = prop::collection::vec((any::<Index>(), select(odd_values.clone())), 1..3);
        let config = Config { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let property = |(mut event, changes): (Value, Vec<(Index, Value)>)| {
            for (place, value) in changes {
                let mut parts = Vec::new();
                pointers(&event, "", &mut parts);
                *event.pointer_mut(place.get::<String>(&parts)).unwrap() = value;
            }
            PANICS.set(0);
            rig.handle(agent, event.to_string().as_bytes());
            prop_assert_eq!(PANICS.get(), 0, "{} {}", agent, event);
            Ok(())
        };
        TestRunner::new(config).run(&(select(events), changes), property).unwrap();
    }
}

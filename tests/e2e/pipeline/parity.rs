//! One policy, as a command and as a plugin, decides alike.

use crate::support::*;
use hookbox_agents::Agent;
use serde_json::{Map, Value, json};

/// What `tests/guests/puppet` does with `when`, `describe` and a deny.
const POLICY: &str = r#"jq -c '.hookbox as $event
    | if [$event.tool.command, $event.prompt, $event.tool.text, $event.tool.output] | any(. // "" | contains("e"))
      then {decision: "block", reason: "no", systemMessage: ([$event.event, ($event.tool.name // empty), $event.tool.paths[]?.resolved] | join(" "))}
      else {} end'"#;

#[test]
fn both_back_ends_decide_alike_on_every_sample() {
    let plugin = puppet(json!({"when": "e", "verdict": "deny", "reason": "no", "describe": true}));
    let (mut denied, mut passed) = (0, 0);
    for agent in
        Agent::ALL.into_iter().filter(|agent| repository("tests/fixtures/payloads").join(agent.name()).exists())
    {
        let answers = [command(POLICY), plugin.clone()].map(|hook| {
            let world = World::new();
            let hooks: Map<_, _> =
                agent.events().iter().map(|spec| (spec.name.into(), json!([{"hooks": [hook]}]))).collect();
            world.user_settings(json!({"defaults": false, "hooks": hooks}));
            let answer = |sample: &String| -> Value {
                // Some samples are twins, and would share one decision.
                _ = std::fs::remove_dir_all(world.home.join(".local/state/hookbox/runtime"));
                let ran = world.run(agent.name(), &world.payload(sample));
                json!([sample, ran.code, ran.all().replace(&*world.home.to_string_lossy(), "~")])
            };
            samples(agent.name()).iter().map(answer).collect::<Vec<_>>()
        });
        for (by_command, by_plugin) in answers[0].iter().zip(&answers[1]) {
            assert_eq!(by_command, by_plugin);
            assert!(!text(&by_plugin[2]).contains("failed"), "{by_plugin}");
            *(if text(&by_plugin[2]).len() > 3 { &mut denied } else { &mut passed }) += 1;
        }
    }
    assert!(denied > 30 && passed > 30, "{denied} denied, {passed} passed");
}

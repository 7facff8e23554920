//! A plugin as it was built for the first release. It knows only the copy of that release's
//! interface in `wit/`, which must never change, and it calls every function there.
#![cfg(target_family = "wasm")]

use hookbox::hook::host;
use hookbox::hook::types::{Rewrite, Scope, Verdict};
use std::sync::OnceLock;

wit_bindgen::generate!();

static CONFIG: OnceLock<String> = OnceLock::new();

struct Released;

impl Guest for Released {
    fn configure(config: String) -> Result<(), String> {
        host::log("configured");
        CONFIG.set(config)
    }

    fn on_event(event: Event) -> Result<Outcome, String> {
        let tool = event.tool.as_ref().ok_or("the event has no tool")?;
        let mut outcome = Outcome {
            verdict: Verdict::NoOpinion,
            reason: None,
            halt: false,
            rewrite: None,
            context: None,
            message: None,
        };
        match tool.command.as_deref() {
            Some("count") => {
                outcome.verdict = Verdict::Ask;
                outcome.reason = Some(format!("session {}, project {}", count(Scope::Session), count(Scope::Project)));
            }
            Some("describe") => {
                host::log("describing");
                outcome.verdict = Verdict::Deny;
                outcome.reason = Some(describe(&event));
            }
            Some("rewrite") => {
                outcome.rewrite = Some(Rewrite::Command("rewritten".into()));
                outcome.context = Some("for the model".into());
                outcome.message = Some("for the user".into());
            }
            Some("fail") => return Err("it was told to fail".into()),
            _ => {}
        }
        Ok(outcome)
    }
}

/// Adds one to the scope's counter.
fn count(scope: Scope) -> u32 {
    let before: u32 = host::get_state(scope, "count").map_or(0, |text| text.parse().unwrap());
    host::set_state(scope, "count", Some(&(before + 1).to_string()));
    before + 1
}

fn describe(event: &Event) -> String {
    let facts = [
        format!("config: {}", CONFIG.get().unwrap()),
        format!("event: {} from {} in {}", event.name, event.agent, event.session),
        format!("payload: {}", host::payload()),
        format!("resolved: {}", host::resolve("a/../b")),
        format!("own: {}", host::own_folders().join(" ")),
        format!("approved: {}", host::approved_files().join(" ")),
    ];
    facts.join("\n")
}

export!(Released);

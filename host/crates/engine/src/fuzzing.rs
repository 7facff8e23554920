//! Ways in for `tests/fuzz`, to code that is otherwise reached only by running a hook.

use crate::store::Dirs;
use crate::{Hookbox, Options};
use hookbox_agents::hook_answer::{self, Exit};
use hookbox_agents::{Agent, Answer, Call, EventKind, Outcome, Rewrite, hook_input};
use hookbox_common::{Context, Result};
use serde_json::{Map, Value, json};

/// Reads what a command hook printed, as the portable protocol or as the agent's own.
pub fn read_hook(call: &Call, code: i32, stdout: &str, natively: bool) -> Result<Outcome> {
    let exit = Exit { code, stdout: stdout.trim().into(), stderr: String::new() };
    if natively { call.read_natively(&exit) } else { hook_answer::portable(call, &exit) }
}

/// Does to a call all that running hooks on it can.
pub fn rewrite_every_way(call: &Call) {
    let rewrites = [
        Rewrite::Command("a".into()),
        Rewrite::Arguments(json!({})),
        Rewrite::Output("a\nb".into()),
        Rewrite::Response(json!({})),
        Rewrite::ModelRequest(json!({"model": "a"})),
        Rewrite::ModelResponse(json!({})),
    ];
    hook_input::stdin(call, &call.event().name, &serde_json::json!({}));
    _ = (call.route_and_action(), call.carry_key(), call.matches_natively("a.*"));
    for rewrite in rewrites {
        _ = call.clone().rewrite(rewrite);
    }
}

/// A host in a folder of its own, whose hooks rewrite every event in every way and fail on it.
pub struct Rig {
    host: Hookbox,
    runtime: tokio::runtime::Runtime,
    _folder: tempfile::TempDir,
}

impl Rig {
    /// The hooks only print fixed text, so nothing in an event is ever run.
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        let inside = |name| folder.path().join(name);
        let rewrites = json!({"hookSpecificOutput": {
            "updatedInput": {"command": "a", "file_path": "b"}, "updatedToolOutput": "a", "additionalContext": "c",
            "llm_request": {"model": "a"}, "toolConfig": {"mode": "NONE"},
        }});
        let rewriter = json!({"type": "command", "command": format!("echo '{rewrites}'")});
        // An entry that cannot be read fails without the cost of a process.
        let failing = json!({"type": "command", "onFailure": "block", "unknown": true});
        let groups = json!([{"hooks": [rewriter]}, {"matcher": "[^Rr].*", "hooks": [failing]}]);
        let events = EventKind::SPELLINGS.iter().filter_map(|(_, kind)| kind.name());
        let hooks: Map<String, Value> = events.map(|event| (event.into(), groups.clone())).collect();
        std::fs::write(inside("hooks.json"), json!({"hooks": hooks}).to_string())
            .context("cannot write the settings")?;
        let dirs = Dirs {
            system_settings: inside("system/settings.json"),
            config: inside("config"),
            cache: inside("cache"),
            state: inside("state"),
            runtime: inside("state/runtime"),
        };
        let host = Hookbox::new(Options { config: Some(inside("hooks.json")), dirs, ..Options::default() });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
        Ok(Self { host, runtime, _folder: folder })
    }

    /// Takes any bytes through the whole pipeline, as the agent's event.
    pub fn handle(&self, agent: Agent, event: &[u8]) -> Answer {
        self.runtime.block_on(self.host.handle(agent, event)).answer()
    }
}

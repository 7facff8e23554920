//! Ways in for `tests/fuzz`, to code that is otherwise reached only by running a hook.

use crate::agents::hook_answer::{self, Exit};
use crate::agents::hook_input;
use crate::{Call, Outcome, Result, Rewrite};
use serde_json::json;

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
    hook_input::stdin(call, &call.event().name);
    _ = (call.twin(), call.carry_key(), call.matches_natively("a.*"));
    for rewrite in rewrites {
        _ = call.clone().rewrite(rewrite);
    }
}

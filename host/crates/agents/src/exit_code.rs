//! Reads the exit code of a shell command.

use crate::tools::table::SHELL;
use crate::{Event, EventKind, ToolCall};
use serde_json::Value;

/// The event's tool call, if it is a shell command that has run. No other call has an exit code.
pub(crate) fn finished_command(event: &mut Event) -> Option<&mut ToolCall> {
    if event.kind != EventKind::AfterTool {
        return None;
    }
    event.tool.as_mut().filter(|tool| tool.sure_names().any(|name| name == SHELL))
}

pub(crate) fn in_field(field: &Value) -> Option<i32> {
    narrow(field.as_i64()?)
}

pub(crate) fn in_text(digits: &str) -> Option<i32> {
    narrow(digits.parse().ok()?)
}

/// Programs on Windows give the same 32 bits with or without a sign.
fn narrow(code: i64) -> Option<i32> {
    match u32::try_from(code) {
        Ok(unsigned) => Some(unsigned.cast_signed()),
        Err(_) => i32::try_from(code).ok(),
    }
}

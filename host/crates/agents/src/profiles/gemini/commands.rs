//! How a command ended. A failed command is no error to Gemini CLI, which only says so among the
//! last lines of its result, after the command's own output.

use crate::localise::Facts;
use crate::{ToolCall, exit_code};
use serde_json::{Value, json};

const EXIT_CODE: &str = "Exit Code: ";
const SIGNAL: &str = "Signal: ";
const BACKGROUND: &str = "Background PIDs: ";
const GROUP: &str = "Process Group PGID: ";
const WRAPPER_END: &str = "</untrusted_context>";
const NONE: &str = "(none)";

/// The values in a result's last lines.
struct Ending<'a> {
    code: Option<&'a str>,
    signal: Option<&'a str>,
}

impl<'a> Ending<'a> {
    /// Takes each line only in its own place, since those before it are the command's.
    fn of(text: &'a str) -> Self {
        let mut lines = text.lines().rev().peekable();
        let mut take = |label: &str| lines.next_if(|line| line.starts_with(label)).map(|line| &line[label.len()..]);
        take(WRAPPER_END);
        take(GROUP);
        take(BACKGROUND);
        let signal = take(SIGNAL).filter(|signal| *signal != NONE);
        let code = take(EXIT_CODE).filter(|code| *code != NONE);
        Self { code, signal }
    }

    fn is_failure(&self) -> bool {
        self.signal.is_some() || self.code.is_some_and(|code| code != "0")
    }

    fn exit_code(&self) -> Option<i32> {
        if self.signal.is_some() { None } else { exit_code::in_text(self.code?) }
    }
}

/// Reads Gemini CLI's form, which has a line for the code only if that is not 0. The result of a
/// cancelled or background command does not start with `Output:`.
pub(super) fn read_result(command: &mut ToolCall, result: &Value) {
    let mut text = command.output.as_deref().unwrap_or_default();
    if text.starts_with("<untrusted_context") {
        text = text.split_once('\n').map_or("", |(_, inside)| inside);
    }
    let Some(text) = text.strip_prefix("Output: ") else {
        return read_full_result(command);
    };
    // An error means that the command could not be started.
    if command.is_error {
        return;
    }
    // The user is shown the command's output alone, which tells where that ends.
    let display = &result["returnDisplay"];
    let printed = display.as_str().unwrap_or_default().replace(WRAPPER_END, "&lt;/untrusted_context&gt;");
    let ending = Ending::of(text.strip_prefix(&printed).filter(|rest| rest.starts_with('\n')).unwrap_or(text));
    command.is_error = ending.is_failure();
    if !ending.is_failure() {
        command.exit_code = Some(0);
    } else if !is_on_screen(display, EXIT_CODE) {
        command.exit_code = ending.exit_code();
    }
}

/// In a terminal, the user is shown rows of styled text. They may hold only a part of the output.
fn is_on_screen(display: &Value, wanted: &str) -> bool {
    let pieces = display.as_array().into_iter().flatten().filter_map(Value::as_array).flatten();
    let screen: String = pieces.filter_map(|piece| piece["text"].as_str()).collect();
    screen.contains(wanted)
}

/// Reads the older form, which the forks keep. It starts with the command or its folder, and always
/// has every line. Qwen Code may add notes after them.
pub(crate) fn read_full_result(command: &mut ToolCall) {
    let text = command.output.as_deref().unwrap_or_default();
    command.is_error |= Ending::of(text).is_failure();
    if (text.starts_with("Command: ") || text.starts_with("Directory: "))
        && let Some((before_group, _)) = text.rsplit_once(GROUP)
    {
        command.exit_code = Ending::of(before_group).exit_code();
    }
}

pub(super) fn add_exit_code(payload: &mut Value, facts: &Facts) {
    let line = match facts.exit_code {
        None => return,
        Some(0) => String::new(),
        Some(code) => format!("{EXIT_CODE}{code}\n"),
    };
    let text = format!("Output: {}\n{line}{GROUP}1", facts.output);
    payload["tool_response"] = json!({"llmContent": text, "returnDisplay": facts.output});
}

/// A made-up result in the older form.
pub(crate) fn full_result(output: &str, code: i32) -> String {
    format!("Directory: (root)\nOutput: {output}\nError: {NONE}\n{EXIT_CODE}{code}\n{SIGNAL}{NONE}\n{GROUP}{NONE}")
}

//! Words a program's failure.

use hookbox_sdk::Outcome;
use hookbox_sdk::programs::ProgramOutput;

/// A compiler's first error is at the start of its output, and a test runner's summary at the end.
const START_BYTES: usize = 1_000;
const END_BYTES: usize = 3_000;

/// Sends the failure back to the model. Only the user can give a grant, so the user hears of a missing one.
pub fn failure(what: &str, output: &ProgramOutput) -> Outcome {
    let reason = format!("{what} with exit code {}.\n{}", output.exit_code, trimmed(output));
    match &output.refusal {
        Some(refusal) => Outcome::deny(format!("{}\n{refusal}", reason.trim_end())).with_message(refusal),
        None => Outcome::deny(reason.trim_end()),
    }
}

/// A notifier's failure is nothing that the model can mend.
pub fn failed_notice(name: &str, output: &ProgramOutput) -> Outcome {
    let refusal = output.refusal.as_deref().unwrap_or_default();
    let notice = format!("`{name}` failed with exit code {}. {refusal}\n{}", output.exit_code, trimmed(output));
    Outcome { reason: Some(notice.clone()), ..Outcome::pass().with_message(notice) }
}

fn trimmed(output: &ProgramOutput) -> String {
    let text = without_colours(format!("{}\n{}", output.stdout.trim(), output.stderr.trim()).trim());
    if text.len() <= START_BYTES + END_BYTES {
        return text;
    }
    let start = &text[..text.floor_char_boundary(START_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - END_BYTES)..];
    let start = start.rsplit_once('\n').map_or(start, |(whole_lines, _)| whole_lines);
    let end = end.split_once('\n').map_or(end, |(_, whole_lines)| whole_lines);
    format!("{start}\n[The middle is left out.]\n{end}")
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        plain += part.split_once(|end: char| end.is_ascii_alphabetic()).map_or(part, |(_, rest)| rest);
    }
    plain
}

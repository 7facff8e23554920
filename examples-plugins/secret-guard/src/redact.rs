//! The mark that stands in for a secret.

use crate::kinds::KINDS;
use crate::scan::Finding;

const MARK: &str = "[REDACTED:";

/// Replaces each line of each finding with a mark, so that the text keeps its number of lines.
pub fn redact(text: &str, findings: &[Finding]) -> String {
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for Finding { kind, range } in findings {
        redacted.push_str(&text[copied..range.start]);
        for line in text[range.clone()].split_inclusive('\n') {
            let content = line.trim_end_matches(['\r', '\n']);
            if !content.is_empty() {
                redacted.extend([MARK, kind.id, "]"]);
            }
            redacted.push_str(&line[content.len()..]);
        }
        copied = range.end;
    }
    redacted + &text[copied..]
}

/// Whether the text holds a mark that [`redact`] could have made.
pub fn has_mark(text: &str) -> bool {
    const LONGEST_ID: usize = 32;
    text.split(MARK).skip(1).any(|rest| {
        let end = rest.bytes().take(LONGEST_ID + 1).position(|byte| byte == b']');
        end.is_some_and(|end| KINDS.iter().any(|kind| kind.id == &rest[..end]))
    })
}

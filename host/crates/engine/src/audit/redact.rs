//! Takes secrets out of text that is logged or shown, with secret-guard's own detectors.

use crate::backend::wasm::KnownValues;
use crate::facts::Facts;
use hookbox_agents::ToolCall;
use hookbox_common::scrub::{MARK, scrub};
use secret_scan::kinds::{KINDS, KNOWN_VALUE};
use secret_scan::scan::{self, Finding, Scanner};
use std::sync::LazyLock;

/// The most bytes that are kept of a call's paths.
const PATHS_LIMIT: usize = 300;

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| Scanner::new(KINDS));

/// Hides secrets. The default one goes by their shape alone, and reads no file.
#[derive(Default)]
pub struct Redactor {
    known: KnownValues,
}

impl Redactor {
    /// One that also knows the values in the call's `.env` files and in this process's variables.
    pub fn knowing(facts: &Facts) -> Self {
        Self { known: KnownValues::of(facts) }
    }

    /// The text's first line, shortened.
    pub fn first_line(&self, text: &str) -> String {
        scrub(&self.whole(text))
    }

    /// The text on one line, shortened.
    pub fn all_lines(&self, text: &str) -> String {
        scrub(&self.whole(text).replace('\n', " "))
    }

    /// The call's command, or else its paths or addresses.
    pub fn input(&self, tool: &ToolCall) -> Option<String> {
        if let Some(command) = &tool.command {
            return Some(self.all_lines(command));
        }
        let mut paths: Vec<&str> = tool.paths.iter().map(|path| path.written.as_str()).collect();
        paths.dedup();
        if paths.is_empty() {
            return tool.urls.first().map(|url| self.all_lines(url));
        }
        // Generated names of files look random, so only what is surely a secret is hidden in them.
        let mut paths = self.whole(&paths.join(" "));
        if paths.len() > PATHS_LIMIT {
            paths.truncate(paths.floor_char_boundary(PATHS_LIMIT));
            paths.push_str("...");
        }
        Some(paths)
    }

    /// For text that has been redacted by shape already.
    pub fn without_known_values(&self, text: &str) -> String {
        self.without(Vec::new(), text)
    }

    /// The text, not shortened. Search it before cutting it, since half a secret is not recognised.
    pub fn whole(&self, text: &str) -> String {
        self.without(SCANNER.find(text, true), text)
    }

    fn without(&self, mut findings: Vec<Finding>, text: &str) -> String {
        findings.extend(self.known.places(text).map(|range| Finding { kind: &KNOWN_VALUE, range }));
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for Finding { range, .. } in scan::merged(findings) {
            redacted.extend([&text[copied..range.start], MARK]);
            copied = range.end;
        }
        redacted + &text[copied..]
    }
}

//! One thing that a check found, with its fix.

use crate::ui::{self, BAD, CAUTION, DIM, GOOD, PLAIN};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// Something to know, which nobody can mend.
    Note,
    Warning,
    Fault,
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Finding {
    pub fn ok(text: impl Into<String>) -> Self {
        Self { level: Level::Ok, text: text.into(), fix: None }
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self { level: Level::Note, ..Self::ok(text) }
    }

    pub fn warning(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, text: text.into(), fix: Some(fix.into()) }
    }

    pub fn fault(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Fault, ..Self::warning(text, fix) }
    }

    pub fn show(&self) {
        self.show_as(match self.level {
            Level::Ok => "ok",
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Fault => "fault",
        });
    }

    pub fn show_as(&self, label: &str) {
        let style = match self.level {
            Level::Ok => GOOD,
            Level::Note => DIM,
            Level::Warning => CAUTION,
            Level::Fault => BAD,
        };
        ui::line(&[(style, &format_args!("  {label:9}")), (PLAIN, &self.text)]);
        if let Some(fix) = &self.fix {
            ui::indented(PLAIN, 11, &format!("Fix: {fix}"));
        }
    }
}

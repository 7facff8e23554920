//! One thing that a check found, with its fix.

use hookbox_agents::setup::Obstacle;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Ok,
    /// Something to know, which nobody can mend.
    Note,
    Warning,
    Fault,
}

#[derive(Serialize)]
pub(super) struct Finding {
    pub level: Level,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Finding {
    pub(super) fn ok(text: impl Into<String>) -> Self {
        Self { level: Level::Ok, text: text.into(), fix: None }
    }

    pub(super) fn note(text: impl Into<String>) -> Self {
        Self { level: Level::Note, ..Self::ok(text) }
    }

    pub(super) fn warning(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, text: text.into(), fix: Some(fix.into()) }
    }

    pub(super) fn fault(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Fault, ..Self::warning(text, fix) }
    }
}

impl From<Obstacle> for Finding {
    fn from(obstacle: Obstacle) -> Self {
        let finding = if obstacle.is_certain { Self::fault } else { Self::warning };
        finding(obstacle.text, obstacle.fix)
    }
}

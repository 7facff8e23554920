//! The exceptions of all layers, and which stop each one lifts.

use super::Policy;
use crate::settings::{Exception, Hook, Layer, ListedException};
use hookbox_agents::Event;
use std::path::{Path, PathBuf};

/// One exception of a policy.
#[derive(Debug)]
pub struct PlacedException {
    /// What it says.
    pub exception: Exception,
    /// The layer that says it.
    pub layer: Layer,
    /// Its file.
    pub file: PathBuf,
    /// Its line there.
    pub line: usize,
    /// False for a project's that waits for `hookbox trust`.
    pub is_approved: bool,
}

impl Policy {
    pub(super) fn add_exceptions(
        &mut self,
        layer: Layer,
        file: &Path,
        listed: Vec<ListedException>,
        is_approved: impl Fn(&Exception) -> bool,
    ) {
        for ListedException { exception, line, .. } in listed {
            let is_approved = is_approved(&exception);
            self.exceptions.push(PlacedException { exception, layer, file: file.into(), line, is_approved });
        }
    }

    /// Whether an exception lets this call past a rule of this hook.
    pub(crate) fn excuses(&self, hook: &Hook, rule: &str, event: &Event) -> bool {
        self.exceptions.iter().any(|placed| {
            let exception = &placed.exception;
            placed.is_approved
                && (placed.layer == Layer::System || !self.is_fixed(hook))
                && hook.guard() == Some(&exception.guard)
                && exception.rule == rule
                && exception.covers(event)
        })
    }

    /// The system's settings, if they fix this guard.
    pub fn file_that_fixes(&self, guard: &str) -> Option<&Path> {
        let is_fixed =
            |hook: &&Hook| hook.guard() == Some(guard) && self.is_fixed(hook) && !hook.entry().cannot_decide();
        self.hooks.iter().find(is_fixed).map(|hook| &*hook.origin.file)
    }
}

//! One thing that may keep a hook from working, with its fix.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Severity {
    /// It works now, or may well be meant.
    Warning,
    /// It fails with the agents in this folder, though the same settings may serve another folder or
    /// caller. `check` warns of it, and `doctor` counts it as a fault.
    FaultHere,
    Error,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Concern {
    pub severity: Severity,
    pub text: String,
    pub fix: String,
}

impl Concern {
    pub(crate) fn new(severity: Severity, text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity, text: text.into(), fix: fix.into() }
    }
}

//! The library's error.

/// Something that went wrong. `Display` gives the whole message, which is meant for the user and
/// may quote a hook or an event. Log the [`summary`](Self::summary) instead.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// What kind of failure it is.
    pub kind: ErrorKind,
    /// The message without what a hook printed or a plugin said. Hookbox's own log holds this.
    pub summary: String,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No agent has this name.
    UnknownAgent,
    /// The event cannot be read.
    Event,
    /// The settings cannot be read, have a mistake, or forbid the hook.
    Settings,
    /// A hook could not start, crashed, went past a limit or gave an answer that is not valid.
    Hook,
    /// A hook ran past its own `timeout`.
    Timeout,
    /// [`Options::deadline`](crate::Options::deadline) passed.
    Deadline,
    /// Hookbox or the machine is in trouble, and no hook is to blame.
    Host,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, fault: &hookbox_common::Error) -> Self {
        Self { kind, summary: fault.summary().into(), message: fault.to_string() }
    }

    /// `otherwise` is the kind of a failure that the engine has not classed.
    pub(crate) fn from_engine(fault: &hookbox_common::Error, otherwise: ErrorKind) -> Self {
        let kind = match fault.kind() {
            hookbox_common::ErrorKind::Event => ErrorKind::Event,
            hookbox_common::ErrorKind::Settings => ErrorKind::Settings,
            hookbox_common::ErrorKind::Timeout => ErrorKind::Timeout,
            hookbox_common::ErrorKind::Deadline => ErrorKind::Deadline,
            hookbox_common::ErrorKind::Confinement => ErrorKind::Host,
            hookbox_common::ErrorKind::Other if fault.is_own() => ErrorKind::Host,
            hookbox_common::ErrorKind::Other => otherwise,
        };
        Self::new(kind, fault)
    }
}

//! The library's error: a sentence for the user that names the cause.

use std::fmt::{self, Display};

/// Something that went wrong, in words meant for the user.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    message: String,
    /// The part of the message that is Hookbox's own words.
    summary: String,
    kind: ErrorKind,
    is_own: bool,
}

/// What went wrong, where a program may want to tell it from other failures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The event cannot be read.
    Event,
    /// The settings cannot be read, or have a mistake.
    Settings,
    /// A hook ran past its own `timeout`.
    Timeout,
    /// The event's deadline passed.
    Deadline,
    /// This machine cannot confine a process.
    Confinement,
    /// Anything else.
    Other,
}

/// A result with Hookbox's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes an error from Hookbox's own words, which go into the log. Text from a hook, an event
    /// or a library belongs in [`Self::with_detail`].
    pub fn new(summary: impl Display) -> Self {
        let summary = format!("{summary:#}");
        Self { message: summary.clone(), summary, kind: ErrorKind::Other, is_own: false }
    }

    /// Adds a colon and text that may hold a secret. The summary leaves it out.
    #[must_use]
    pub fn with_detail(self, detail: impl Display) -> Self {
        self.followed_by(format_args!(": {detail:#}"))
    }

    /// Does the same as [`Self::with_detail`], without the colon.
    #[must_use]
    pub fn followed_by(mut self, detail: impl Display) -> Self {
        self.message += &detail.to_string();
        self
    }

    /// Puts more of Hookbox's own words in front.
    #[must_use]
    pub fn preceded_by(mut self, words: &str) -> Self {
        self.message.insert_str(0, words);
        self.summary.insert_str(0, words);
        self
    }

    /// Says what kind of failure it is.
    #[must_use]
    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Marks trouble of Hookbox's or the machine's, which no hook is to blame for.
    #[must_use]
    pub fn own(self) -> Self {
        Self { is_own: true, ..self }
    }

    /// Undoes [`Self::own`].
    #[must_use]
    pub fn of_hook(self) -> Self {
        Self { is_own: false, ..self }
    }

    /// Whether it is trouble of Hookbox's or the machine's. That blocks, whatever the hook's `onFailure` says.
    pub fn is_own(&self) -> bool {
        self.is_own
    }

    /// The message without its details. It is safe to log, and to show in place of withheld output.
    pub fn summary(&self) -> &str {
        &self.summary
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Says what was being done when another error happened. That error becomes the detail.
pub trait Context<T> {
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| Error::new(doing).with_detail(error))
    }
}

/// Makes an [`Error`] as `format!` makes a string.
#[macro_export]
macro_rules! error {
    ($($message:tt)*) => { $crate::Error::new(format_args!($($message)*)) };
}

/// Returns such an error.
#[macro_export]
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::error!($($message)*)) };
}

//! The library's error: a sentence for the user that names the cause.

use std::fmt::{self, Display};

/// Something that went wrong, in words meant for the user.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    message: String,
    is_own: bool,
}

/// A result with Hookbox's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes an error from its message.
    pub fn new(message: impl Display) -> Self {
        Self { message: format!("{message:#}"), is_own: false }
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

    /// Hookbox's own words, up to the colon after which a hook's or a library's text follows.
    pub fn headline(&self) -> &str {
        self.message.split(": ").next().unwrap_or_default()
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Says what was being done when another library's error happened.
pub trait Context<T> {
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| Error::new(format_args!("{doing}: {error:#}")))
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

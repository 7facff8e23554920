//! The imports of `wit/secrets.wit`.

/// What a fake host answers.
#[derive(Debug, Default)]
pub struct Fake {}

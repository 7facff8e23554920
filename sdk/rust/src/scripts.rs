//! The imports of `wit/scripts.wit`.

/// What a fake host answers.
#[derive(Debug, Default)]
pub struct Fake {}

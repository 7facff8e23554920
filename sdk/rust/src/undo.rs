//! The imports of `wit/undo.wit`.

/// What a fake host answers.
#[derive(Debug, Default)]
pub struct Fake {}

//! The scripts that some shell text runs. The types mirror `wit/scripts.wit`.

use crate::{Command, Gap, Word};

/// One run of a script.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Script {
    pub kind: ScriptKind,
    /// The resolved file that spells the steps out: the script itself, a `package.json` or a makefile.
    pub file: String,
    /// The name of the package script or the target, or else the file's.
    pub name: String,
    /// Whether an earlier command of this call writes the file, so that the disk does not yet show it.
    pub is_rewritten: bool,
    /// The command of the event's own text that leads here, perhaps through other scripts.
    pub caller: Command,
    /// In running order, without the builtins that open no file.
    pub steps: Vec<Step>,
    /// Why it was not read to its end, and the other gaps that it is certain to reach.
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScriptKind {
    File,
    PackageScript,
    MakeTarget,
}

/// One command of a script.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// It has no place and no assignments.
    pub command: Command,
    /// What a pipe or a here-document feeds it.
    pub input: Option<Word>,
    /// The files that its redirections only add to.
    pub appended: Vec<Word>,
    /// False if it runs only under a condition that cannot be worked out, or after a failure.
    pub is_certain: bool,
}

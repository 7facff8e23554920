//! Sorts the commands that the walk meets by the script that holds them.

use crate::limits::{Allowance, MAX_SCRIPTS, MAX_STEPS};
use crate::{Access, Command, Error, Gap, Result, Script, ScriptKind, Step};
use std::collections::BTreeSet;

/// What the steps may take in all. A hook gets a copy, and its memory is limited.
const MAX_BYTES: usize = 2 << 20;

/// Which script, if any, the walk is in, and what it has found in each.
pub(crate) struct ScriptLog {
    pub scripts: Vec<Script>,
    /// The script whose text is being followed. With none, it is the event's own text.
    pub current: Option<usize>,
    /// How many conditions that cannot be worked out stand before the current command.
    pub doubts: usize,
    /// The resolved files that commands so far have written.
    written: BTreeSet<String>,
    steps: Allowance,
    bytes: Allowance,
}

impl ScriptLog {
    pub fn new() -> Self {
        Self {
            scripts: Vec::new(),
            current: None,
            doubts: 0,
            written: BTreeSet::new(),
            steps: Allowance::new(MAX_STEPS, Error::TooManySteps),
            bytes: Allowance::new(MAX_BYTES, Error::TooManySteps),
        }
    }

    /// Adds a script with no steps yet, and gives its index. `size` is that of `caller`.
    pub fn start(&mut self, kind: ScriptKind, file: &str, name: &str, caller: Command, size: usize) -> Result<usize> {
        if self.scripts.len() == MAX_SCRIPTS || self.bytes.spend(size).is_err() {
            self.add_to_last(Gap::Unread(Error::TooManyScripts.to_string()));
            return Err(Error::TooManyScripts);
        }
        let is_rewritten = self.written.contains(file);
        let (file, name) = (file.to_owned(), name.to_owned());
        self.scripts.push(Script { kind, file, name, is_rewritten, caller, steps: Vec::new(), gaps: Vec::new() });
        Ok(self.scripts.len() - 1)
    }

    pub fn note_writes(&mut self, command: &Command) {
        if matches!(command.program.marked(), "chmod" | "chown" | "touch") {
            return;
        }
        for path in command.paths.iter().filter(|path| path.access == Access::Write && !path.is_guess) {
            self.written.insert(path.resolved.marked().to_owned());
        }
    }

    pub fn add_step(&mut self, script: usize, step: Step, size: usize) -> Result<()> {
        self.steps.spend(1)?;
        self.bytes.spend(size + step.input.as_ref().map_or(0, |input| input.marked().len()))?;
        self.scripts[script].steps.push(step);
        Ok(())
    }

    pub fn add_gap(&mut self, script: usize, gap: Gap) {
        let gaps = &mut self.scripts[script].gaps;
        if !gaps.contains(&gap) {
            gaps.push(gap);
        }
    }

    pub fn add_to_last(&mut self, gap: Gap) {
        if let Some(last) = self.scripts.len().checked_sub(1) {
            self.add_gap(last, gap);
        }
    }
}

/// Whether a program only changes or prints the shell's own state.
#[rustfmt::skip]
pub(crate) fn is_inert(program: &str) -> bool {
    matches!(
        program,
        ":" | "[" | "." | "break" | "cd" | "continue" | "echo" | "eval" | "exit" | "false" | "getopts" | "popd"
            | "printf" | "pushd" | "pwd" | "read" | "return" | "set" | "shift" | "source" | "test" | "trap" | "true"
            | "unset"
    )
}

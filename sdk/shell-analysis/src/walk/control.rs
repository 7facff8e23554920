//! Conditions and loops. In the event's own text every branch is taken. In a script, those that its
//! arguments and variables rule out are skipped, and those that cannot be worked out are in doubt.

use super::{Stdin, Walker, conditions};
use crate::Result;
use shell_syntax::{Arm, Branch, Part, Statement, Word};
use std::rc::Rc;

/// How likely something is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Chance {
    Never,
    Unlikely,
    Unknown,
    /// It is so unless something goes wrong: a program succeeds, and a file that is asked for is there.
    Likely,
    Sure,
}

impl Chance {
    pub fn opposite(self) -> Self {
        match self {
            Self::Never => Self::Sure,
            Self::Unlikely => Self::Likely,
            Self::Unknown => Self::Unknown,
            Self::Likely => Self::Unlikely,
            Self::Sure => Self::Never,
        }
    }
}

impl From<bool> for Chance {
    fn from(holds: bool) -> Self {
        if holds { Self::Sure } else { Self::Never }
    }
}

/// What `continue`, `break`, `return` or `exit` ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaving {
    Round,
    Loop,
    Function,
    Shell,
}

impl Walker<'_, '_> {
    /// Follows what has this chance of running.
    pub(super) fn run_if(&mut self, chance: Chance, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if !self.is_in_script() {
            return self.branch(walk);
        }
        match chance {
            Chance::Never => Ok(()),
            Chance::Unlikely | Chance::Unknown => self.branch(walk),
            Chance::Likely => {
                let leaving = self.leaving;
                self.conditions += 1;
                let result = walk(self);
                self.conditions -= 1;
                // An `exit` here may not be reached, so what comes after it still counts.
                self.leaving = leaving;
                result
            }
            Chance::Sure => walk(self),
        }
    }

    pub(super) fn if_clause(&mut self, branches: &[Branch], otherwise: &[Statement], stdin: Stdin) -> Result<()> {
        let mut reached = Chance::Sure;
        for Branch { condition, body } in branches {
            if self.is_in_script() {
                self.run_if(reached, |walker| walker.condition(condition, stdin))?;
            } else {
                self.condition(condition, stdin)?;
            }
            let holds = self.success;
            self.run_if(reached.min(holds), |walker| walker.list(body, stdin))?;
            reached = reached.min(holds.opposite());
        }
        if otherwise.is_empty() {
            if reached == Chance::Sure {
                self.success = Chance::Sure;
            }
            return Ok(());
        }
        self.run_if(reached, |walker| walker.list(otherwise, stdin))
    }

    /// A loop is followed once, but one that goes through a script's arguments is followed to its end.
    pub(super) fn while_clause(&mut self, branch: &Branch, is_until: bool, stdin: Stdin) -> Result<()> {
        loop {
            let progress = self.progress_in_arguments();
            self.condition(&branch.condition, stdin)?;
            let holds = if is_until { self.success.opposite() } else { self.success };
            self.run_if(holds, |walker| walker.list(&branch.body, stdin))?;
            let goes_on = self.is_in_script() && holds == Chance::Sure && self.progress_in_arguments() != progress;
            if self.has_left_loop() || !goes_on {
                self.success = Chance::Likely;
                return Ok(());
            }
        }
    }

    pub(super) fn for_clause(&mut self, name: &str, items: &[Word], body: &[Statement], stdin: Stdin) -> Result<()> {
        for item in self.fields(items)? {
            self.variables.set(name, &item);
            self.run_if(Chance::Likely, |walker| walker.list(body, stdin))?;
        }
        Ok(())
    }

    /// What `shift` and `getopts` change.
    fn progress_in_arguments(&self) -> [Option<Rc<str>>; 2] {
        ["@", "OPTIND"].map(|name| self.variables.get(name))
    }

    /// Ends one round of a loop, and says whether no other follows.
    fn has_left_loop(&mut self) -> bool {
        let has_left = self.leaving.is_some_and(|leaving| leaving != Leaving::Round);
        self.leaving.take_if(|leaving| matches!(leaving, Leaving::Round | Leaving::Loop));
        has_left
    }

    pub(super) fn case_clause(&mut self, subject: &Word, arms: &[Arm], stdin: Stdin) -> Result<()> {
        let subject = self.text(subject)?;
        self.note_check(&subject);
        self.success = Chance::Sure;
        let mut reached = Chance::Sure;
        for Arm { patterns, body } in arms {
            let mut matches = Chance::Never;
            for pattern in patterns {
                self.spend(subject.len() / 4)?;
                matches = matches.max(conditions::matches(&self.text(pattern)?, &subject));
            }
            self.run_if(reached.min(matches), |walker| walker.list(body, stdin))?;
            reached = reached.min(matches.opposite());
        }
        Ok(())
    }

    pub(super) fn test_clause(&mut self, words: &[Word]) -> Result<()> {
        let mut texts = Vec::new();
        for word in words {
            let text = match word[..] {
                [Part::Bare(text)] if !text.starts_with('~') => text.to_owned(),
                _ => self.text(word)?,
            };
            self.note_check(&text);
            texts.push(text);
        }
        self.success = conditions::test(&texts);
        Ok(())
    }

    /// Follows `exit` and its kin.
    pub(super) fn leave(&mut self, leaving: Leaving, code: Option<&String>) {
        self.exits += 1;
        if let Some(code) = code {
            self.success = code.parse::<u8>().map_or(Chance::Unknown, |code| Chance::from(code == 0));
        }
        if self.is_in_script() {
            self.leaving = Some(leaving);
        }
    }
}

//! Patterns such as `git commit --no-verify|-n`, which pick commands however they are spelt.

mod arguments;
mod choices;

use crate::{Analysis, Command, Word, is_one_of, mark, path};
use arguments::{Arguments, Unknowns};

/// The operands that a pattern names are tracked as the bits of one number.
const MAX_OPERANDS: usize = 30;

/// A description of a command.
///
/// | Word | Matches |
/// |---|---|
/// | first | The program |
/// | `delete` | The next operand, in any letter case. What may be an option's value can come between |
/// | `...` | Any operands |
/// | `$` | The end of the operands |
/// | `-f` | That option, anywhere, also within `-rf` |
/// | `--context=prod` | That option with that value, joined to it or not |
/// | `!-n`, `!list` | Only if that option or operand is absent |
/// | `<disk>` | Some argument is a device, or unknown |
/// | `<computed>` | Some argument is unknown, as in `$(docker ps -q)` |
/// | `<glob>` | Some argument has a `*` |
///
/// `a|b` gives choices, and `*` matches any start or end of one.
#[derive(Debug, Clone)]
pub struct Pattern {
    programs: String,
    /// The programs as the pattern writes them, with their folders.
    written: String,
    /// The operands in order, each a list of choices or `...`.
    operands: Vec<String>,
    /// Whether no further operand may follow.
    is_closed: bool,
    conditions: Vec<Condition>,
}

#[derive(Debug, Clone)]
enum Condition {
    Option(String),
    Absent(String),
    Disk,
    Computed,
    Glob,
}

/// Whether a command is one that a pattern describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// It depends on something that is known only at run time.
    Maybe,
    Yes,
}

/// The commands that match a pattern.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Found {
    /// False if there is no sure match, and only what could not be followed may match.
    pub is_certain: bool,
    /// Those that match or may match.
    pub commands: Vec<Command>,
}

impl Pattern {
    /// # Errors
    /// If the text is no pattern. The message names the word at fault.
    pub fn parse(text: &str) -> Result<Self, String> {
        let refuse = |problem: String| format!("the pattern `{}` {problem}", mark::show(text));
        let mut words = text.split_whitespace();
        let programs = words.next().ok_or_else(|| refuse("names no program".into()))?;
        choices::check(programs).map_err(refuse)?;
        if programs.starts_with(['-', '!', '<', '$']) || programs == "..." || programs.contains('=') {
            return Err(refuse("must start with a program".into()));
        }
        let names: Vec<_> = programs.split('|').map(path::program_name).collect();
        let mut pattern = Self {
            programs: names.join("|"),
            written: programs.into(),
            operands: Vec::new(),
            is_closed: false,
            conditions: Vec::new(),
        };
        for word in words {
            pattern.add(word).map_err(refuse)?;
        }
        Ok(pattern)
    }

    fn add(&mut self, word: &str) -> Result<(), String> {
        match word {
            "<disk>" => self.conditions.push(Condition::Disk),
            "<computed>" => self.conditions.push(Condition::Computed),
            "<glob>" => self.conditions.push(Condition::Glob),
            "$" => self.is_closed = true,
            _ if word.starts_with('!') => {
                choices::check(&word[1..])?;
                self.conditions.push(Condition::Absent(word[1..].to_owned()));
            }
            _ => {
                choices::check(word)?;
                let is_option = word.starts_with('-');
                if word.split('|').any(|choice| choice.starts_with('-') != is_option) {
                    return Err(format!("mixes options and operands in `{word}`"));
                } else if is_option {
                    self.conditions.push(Condition::Option(word.to_owned()));
                } else if self.is_closed {
                    return Err(format!("has the operand `{word}` after `$`"));
                } else if self.operands.len() == MAX_OPERANDS {
                    return Err(format!("names more than {MAX_OPERANDS} operands"));
                } else {
                    self.operands.push(word.to_ascii_lowercase());
                }
            }
        }
        Ok(())
    }

    /// The programs that it is about. A name may start or end with `*`.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.programs.split('|')
    }

    /// Whether the command matches by its known words alone.
    pub fn matches(&self, command: &Command) -> bool {
        is_one_of(command.program.marked(), &self.programs)
            && self.has_first_operand(command)
            && self.holds(&Arguments::of(command), Unknowns::MatchNothing)
    }

    /// Like [`Self::matches`], but narrow enough to approve by. The program must be spelt as in the
    /// pattern, and only options that the pattern names may come before or between its operands.
    pub fn matches_plainly(&self, command: &Command) -> bool {
        let is_named = |arg: &str| {
            self.conditions
                .iter()
                .any(|condition| matches!(condition, Condition::Option(names) if is_one_of(arg, names)))
        };
        let mut args = command.args.iter().map(Word::marked).filter(|arg| !is_named(arg));
        let mut wanted = self.operands.iter().take_while(|choices| *choices != "...");
        is_one_of(command.written.marked(), &self.written)
            && wanted.all(|choices| {
                args.next().is_some_and(|arg| !arg.starts_with('-') && choices::is_operand(arg, choices))
            })
            && self.matches(command)
    }

    /// Whether the command matches, or would if its unknown words were the right ones.
    pub fn test(&self, command: &Command) -> Match {
        if self.matches(command) {
            return Match::Yes;
        }
        // A variable in the program's place can hold a whole command line.
        let is_anything = command.program.marked().starts_with([mark::UNKNOWN, mark::DOWNLOAD]);
        let could_match = || {
            !command.is_understood()
                && choices::could_be(command.program.marked(), &self.programs)
                && self.holds(&Arguments::of(command), Unknowns::MatchAnything)
        };
        if is_anything || could_match() { Match::Maybe } else { Match::No }
    }

    /// Whether any command matches, or may: also one that could not be followed.
    pub fn test_all(&self, analysis: &Analysis) -> Match {
        let is_hidden = analysis.gaps.iter().any(crate::Gap::hides_commands);
        let least = if is_hidden { Match::Maybe } else { Match::No };
        analysis.commands.iter().map(|command| self.test(command)).fold(least, Match::max)
    }

    /// The commands that match, or nothing if none can.
    pub fn find(&self, analysis: &Analysis) -> Option<Found> {
        let overall = self.test_all(analysis);
        if overall == Match::No {
            return None;
        }
        let commands = analysis.commands.iter().filter(|command| self.test(command) != Match::No);
        Some(Found { is_certain: overall == Match::Yes, commands: commands.cloned().collect() })
    }

    /// Most patterns fail at this test, which is quicker than splitting the arguments.
    fn has_first_operand(&self, command: &Command) -> bool {
        let Some(first) = self.operands.first().filter(|first| *first != "...") else {
            return true;
        };
        command.args.iter().any(|arg| choices::is_operand(arg.marked(), first))
    }

    fn holds(&self, arguments: &Arguments, unknowns: Unknowns) -> bool {
        let is_met = |condition: &Condition| match condition {
            Condition::Option(choices) => arguments.has_option(choices, unknowns),
            Condition::Absent(choices) => !arguments.has_option_in_force(choices) && !arguments.has_operand(choices),
            Condition::Disk => arguments.any(|arg| arg.contains("/dev/") || arg.starts_with(mark::UNKNOWN)),
            Condition::Glob => arguments.any(|arg| arg.contains('*')),
            Condition::Computed => arguments.any(|arg| arg.starts_with([mark::UNKNOWN, mark::DOWNLOAD])),
        };
        self.conditions.iter().all(is_met) && arguments.has_operands(&self.operands, self.is_closed, unknowns)
    }
}

//! The notation of the table in `commands`.
//!
//! | Word | Matches |
//! |---|---|
//! | first | The program |
//! | `delete` | The next operand, in any letter case. What may be an option's value can come between |
//! | `...` | Any operands |
//! | `-f` | That option, anywhere, also within `-rf` |
//! | `!-n`, `!list` | Only if that option or operand is absent |
//! | `<disk>` | Some argument is a device, or unknown |
//! | `<computed>` | Some argument is unknown, as in `$(docker ps -q)` |
//! | `<glob>` | Some argument has a `*` |
//!
//! `a|b` gives choices, and `*` matches any start or end of one.

use shell_analysis::policy::Rule;
use shell_analysis::{Command, Options, is_one_of, mark};

/// With one of these, a program only says what it would do.
const REHEARSALS: &str = "--help -help --dry-run --dryrun --dry --what-if -WhatIf -whatif \
    --preview --preview-only --generate-cli-skeleton --pretend";

pub type Table = &'static [(&'static Rule, &'static [&'static str])];

struct Pattern {
    program: &'static str,
    words: &'static str,
    /// The first of the words, if it names an operand. Most patterns fail there.
    operand: Option<&'static str>,
    rule: &'static Rule,
}

/// The table, indexed by program.
pub struct Patterns {
    /// In the [`order`] of their programs.
    exact: Vec<Pattern>,
    /// Those that give only the start of a program's name.
    wildcards: Vec<Pattern>,
}

impl Patterns {
    pub fn new(table: Table) -> Self {
        let (mut exact, mut wildcards) = (Vec::<Pattern>::new(), Vec::new());
        for &(rule, lines) in table {
            for line in lines {
                let (programs, words) = line.split_once(' ').unwrap_or((line, ""));
                let operand = words.split(' ').next().filter(|word| word.starts_with(char::is_alphabetic));
                for program in programs.split('|') {
                    if let Some(program) = program.strip_suffix('*') {
                        wildcards.push(Pattern { program, words, operand, rule });
                    } else {
                        // After its equals, so that the table's first matching line decides.
                        let place = exact.partition_point(|other| order(other.program) <= order(program));
                        exact.insert(place, Pattern { program, words, operand, rule });
                    }
                }
            }
        }
        Self { exact, wildcards }
    }

    pub fn rule_for(&self, command: &Command) -> Option<&'static Rule> {
        let program = command.program;
        let start = self.exact.partition_point(|pattern| order(pattern.program) < order(program));
        let exact = self.exact[start..].iter().take_while(|pattern| pattern.program == program);
        let wildcards = self.wildcards.iter().filter(|pattern| program.starts_with(pattern.program));
        let mut candidates = exact.chain(wildcards).peekable();
        candidates.peek()?;
        let line = Line::new(command);
        let rule = candidates
            .find(|pattern| pattern.operand.is_none_or(|name| line.has_operand(name)) && line.matches(pattern.words))?
            .rule;
        // Anywhere but last, `-h` may name a host. To `shutdown` it means "halt".
        let asks_help = command.args.last().is_some_and(|last| last == "-h") && !is_one_of(program, "shutdown halt");
        (!asks_help && !line.options.has(REHEARSALS)).then_some(rule)
    }
}

/// By length first, which settles most comparisons without a look at the text.
fn order(program: &str) -> (usize, &str) {
    (program.len(), program)
}

struct Line<'a> {
    args: &'a [String],
    options: Options<'a>,
    /// In lower case, each with whether it could be the value of an option before it.
    operands: Vec<(String, bool)>,
}

impl<'a> Line<'a> {
    fn new(command: &Command<'a>) -> Self {
        let mut operands = Vec::new();
        let mut after_option = false;
        for arg in command.args {
            if !arg.starts_with('-') {
                operands.push((arg.to_ascii_lowercase(), after_option));
            }
            after_option = arg.starts_with('-') && !arg.contains('=') && !arg.starts_with("--no-");
        }
        Self { args: command.args, options: command.options(""), operands }
    }

    fn has_operand(&self, names: &str) -> bool {
        self.operands.iter().any(|(operand, _)| is_one_of(operand, names))
    }

    fn matches(&self, pattern: &str) -> bool {
        let mut sequence = Vec::new();
        let conditions_hold = pattern.split_ascii_whitespace().all(|word| match word {
            "<disk>" => self.args.iter().any(|arg| arg.contains("/dev/") || arg.starts_with(mark::UNKNOWN)),
            "<glob>" => self.args.iter().any(|arg| arg.contains('*')),
            "<computed>" => self.args.iter().any(|arg| arg.starts_with([mark::UNKNOWN, mark::DOWNLOAD])),
            _ if word.starts_with('-') => self.options.has(word),
            _ if word.starts_with('!') => !self.options.has(&word[1..]) && !self.has_operand(&word[1..]),
            _ => {
                sequence.push(word);
                true
            }
        });
        conditions_hold && self.starts_with(&sequence)
    }

    /// Tracks every way to match at once: bit `n` is set if the first `n` words can be matched.
    fn starts_with(&self, sequence: &[&str]) -> bool {
        let mut reached = 1_u32;
        for (operand, may_be_value) in &self.operands {
            let mut next = if *may_be_value { reached } else { 0 };
            for (index, word) in sequence.iter().enumerate() {
                if reached >> index & 1 == 0 {
                    continue;
                } else if *word == "..." {
                    reached |= 2 << index;
                    next |= 1 << index;
                } else if is_one_of(operand, word) {
                    next |= 2 << index;
                }
            }
            reached = next;
            if reached >> sequence.len() != 0 {
                return true;
            }
        }
        sequence.is_empty()
    }
}

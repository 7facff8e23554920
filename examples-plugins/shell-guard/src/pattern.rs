//! Looks a command up in the table of `commands`.

use guard_common::policy::Rule;
use hookbox_sdk::shell::is_one_of;
use hookbox_sdk::{Command, Pattern};

/// With one of these, a program only says what it would do.
const REHEARSALS: &str = "--help -help --dry-run --dryrun --dry --what-if -WhatIf -whatif \
    --preview --preview-only --generate-cli-skeleton --pretend";

pub type Table = &'static [(&'static Rule, &'static [&'static str])];

/// The table, indexed by program.
pub struct Patterns {
    lines: Vec<(Pattern, &'static Rule)>,
    /// Each program with the number of its line, sorted.
    by_program: Vec<(String, usize)>,
    /// Each start of a program's name, such as `mkfs`, with the number of its line.
    by_start: Vec<(String, usize)>,
}

impl Patterns {
    /// # Errors
    /// If a line of the table is malformed.
    pub fn new(table: Table) -> Result<Self, String> {
        let mut patterns = Self { lines: Vec::new(), by_program: Vec::new(), by_start: Vec::new() };
        for &(rule, lines) in table {
            for line in lines {
                let pattern = Pattern::parse(line)?;
                let number = patterns.lines.len();
                for program in pattern.programs() {
                    match program.strip_suffix('*') {
                        Some(start) => patterns.by_start.push((start.into(), number)),
                        None => patterns.by_program.push((program.into(), number)),
                    }
                }
                patterns.lines.push((pattern, rule));
            }
        }
        patterns.by_program.sort();
        Ok(patterns)
    }

    /// The rule of the first line that matches.
    pub fn rule_for(&self, command: &Command) -> Option<&'static Rule> {
        let program = command.program.marked();
        let first = self.by_program.partition_point(|(other, _)| other.as_str() < program);
        let exact = self.by_program[first..].iter().take_while(|(other, _)| other == program);
        let by_start = self.by_start.iter().filter(|(start, _)| program.starts_with(start));
        let mut candidates = exact.chain(by_start).map(|(_, number)| &self.lines[*number]);
        let (_, rule) = candidates.find(|(pattern, _)| pattern.matches(command))?;
        // Anywhere but last, `-h` may name a host. To `shutdown` it means "halt".
        let asks_help = command.args.last().is_some_and(|last| last == "-h") && !is_one_of(program, "shutdown halt");
        (!asks_help && !command.known_options().has(REHEARSALS)).then_some(rule)
    }
}

//! A command's arguments, as a pattern looks at them.

use super::choices;
use crate::programs::{self, Syntax};
use crate::{Command, Options, Word, is_one_of, mark};

/// These are whole options, and so never short for one that starts like them.
const WHOLE_OPTIONS: &str = "--all --tag --stat --ff --file --ref --remote --branch --merge --author --commit --root \
    --patch --signed --include --exclude --workspace --dev --only --color";

/// What a word counts as where it is known only at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unknowns {
    MatchNothing,
    MatchAnything,
}

pub(super) struct Arguments<'a> {
    program: &'a str,
    args: &'a [Word],
    options: Options<'a>,
    syntax: Syntax,
}

fn starts_unknown(word: &str) -> bool {
    word.starts_with([mark::UNKNOWN, mark::DOWNLOAD])
}

impl<'a> Arguments<'a> {
    pub(super) fn of(command: &'a Command) -> Self {
        let program = command.program.marked();
        let (options, syntax) = programs::options(program, &command.args);
        Self { program, args: &command.args, options, syntax }
    }

    pub(super) fn any(&self, holds: impl Fn(&str) -> bool) -> bool {
        self.args.iter().any(|arg| holds(arg.marked()))
    }

    pub(super) fn has_operand(&self, choices: &str) -> bool {
        let choices = choices.to_ascii_lowercase();
        // After `--`, a word that looks like an option does not act as one.
        self.options.operands.iter().any(|operand| !operand.starts_with('-') && choices::is_operand(operand, &choices))
    }

    /// Whether the option is given and not taken back, as `--no-dry-run` takes back `--dry-run`.
    pub(super) fn has_option_in_force(&self, choices: &str) -> bool {
        if !self.has_option(choices, Unknowns::MatchNothing) {
            return false;
        }
        let takes_back = |index: &usize| {
            let arg = self.args[*index].marked();
            let is_negation = arg.strip_prefix("--no-").is_some_and(|name| is_one_of(&format!("--{name}"), choices));
            let is_set_to_false = is_one_of(self.program, "npm pnpm")
                && is_one_of(arg, choices)
                && self.args.get(index + 1).is_some_and(|next| next == "false");
            is_negation || is_set_to_false
        };
        let before_separator = self.args.iter().take_while(|arg| *arg != "--").count();
        let Some(last) = (0..before_separator).rfind(takes_back) else {
            return true;
        };
        let args = &self.args[last + 1..];
        let options = Options::anywhere(args, self.syntax.valued);
        Self { args, options, ..*self }.has_option(choices, Unknowns::MatchNothing)
    }

    pub(super) fn has_option(&self, choices: &str, unknowns: Unknowns) -> bool {
        if unknowns == Unknowns::MatchAnything && self.has_unknown_option() {
            return true;
        }
        choices.split('|').any(|choice| match choice.split_once('=') {
            Some((name, wanted)) => self.has_value(name, wanted, unknowns),
            None => self.options.has(choice) || self.has_letters(choice) || self.has_abbreviation(choice),
        })
    }

    fn has_unknown_option(&self) -> bool {
        let before_separator = &self.options.operands[..self.options.operands_before_separator()];
        before_separator.iter().any(|operand| starts_unknown(operand)) || self.options.names().any(mark::is_unknown)
    }

    fn has_value(&self, name: &str, wanted: &str, unknowns: Unknowns) -> bool {
        let options = Options::anywhere(self.args, &[self.syntax.valued, name].join(" "));
        let wanted = wanted.to_ascii_lowercase();
        options.values(name).into_iter().map(str::to_ascii_lowercase).any(|value| {
            // A one-letter option may be joined to its value by `=` too.
            let value = value.trim_start_matches('=');
            match unknowns {
                Unknowns::MatchNothing => is_one_of(value, &wanted),
                Unknowns::MatchAnything => choices::could_be(value, &wanted),
            }
        })
    }

    /// Whether the choice is a few joined letters, as `-rf` is, that are all given in some way.
    fn has_letters(&self, choice: &str) -> bool {
        let letters = choice.strip_prefix('-').unwrap_or_default();
        let is_cluster = matches!(letters.len(), 2 | 3)
            && letters.chars().all(|letter| letter.is_ascii_alphabetic() && letters.matches(letter).count() == 1);
        is_cluster && letters.chars().all(|letter| self.options.has(&format!("-{letter}")))
    }

    /// `--force` is an option of its own, and not short for `--force-with-lease`.
    fn has_abbreviation(&self, choice: &str) -> bool {
        let abbreviates = |given: &str| {
            let is_start = choice.strip_prefix(given).is_some_and(|rest| !rest.is_empty() && !rest.starts_with('-'));
            is_start && given.len() > 2 && given.starts_with("--") && !is_one_of(given, WHOLE_OPTIONS)
        };
        self.syntax.takes_abbreviations && self.options.names().any(abbreviates)
    }

    /// Tracks every way to match at once: bit `n` is set if the first `n` of `wanted` can be matched.
    pub(super) fn has_operands(&self, wanted: &[String], is_closed: bool, unknowns: Unknowns) -> bool {
        let all_matched = 1_u32 << wanted.len();
        let mut reached = past_ellipses(1, wanted);
        for (operand, option_before) in self.options.operands_with_options() {
            if reached & all_matched != 0 && !is_closed {
                return true;
            }
            let may_be_value = option_before.is_some_and(|option| self.may_take_value(option));
            let mut next = if may_be_value { reached } else { 0 };
            if unknowns == Unknowns::MatchAnything && starts_unknown(operand) && operand.len() == 1 && reached != 0 {
                // It may be no word or several, so every later state can be reached.
                next = (all_matched << 1) - (1 << reached.trailing_zeros());
            }
            for (index, choices) in wanted.iter().enumerate().filter(|(index, _)| reached >> index & 1 == 1) {
                let is_match = match unknowns {
                    Unknowns::MatchNothing => choices::is_operand(operand, choices),
                    Unknowns::MatchAnything => choices::could_be(&operand.to_ascii_lowercase(), choices),
                };
                if choices == "..." {
                    next |= 1 << index;
                } else if is_match {
                    next |= 2 << index;
                }
            }
            reached = past_ellipses(next, wanted);
        }
        reached & all_matched != 0
    }

    fn may_take_value(&self, option: &str) -> bool {
        !option.starts_with("--no-") && !is_one_of(option, self.syntax.switches)
    }
}

/// Adds the states that follow from `...` matching nothing.
fn past_ellipses(mut reached: u32, wanted: &[String]) -> u32 {
    for (index, choices) in wanted.iter().enumerate() {
        if choices == "..." && reached >> index & 1 == 1 {
            reached |= 2 << index;
        }
    }
    reached
}

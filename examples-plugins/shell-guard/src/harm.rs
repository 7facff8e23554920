//! The rules that a command breaks by its words alone.

use crate::pattern::Patterns;
use crate::places::Places;
use crate::{commands, databases, disks, files, git, requests, rules};
use guard_common::policy::Rule;
use hookbox_sdk::shell::{is_one_of, mark};
use hookbox_sdk::{Command, Word};

/// The word after one of these may be a secret.
const SECRET_OPTIONS: &str = "-H --header *-token *-key --password --otp";

/// A rule that is broken.
pub struct Harm {
    pub rule: &'static Rule,
    /// What breaks it, as the start of a sentence.
    pub subject: String,
    /// Whether it is harmless if all that the command would lose is kept.
    pub depends_on_stakes: bool,
    /// The folder outside the project that would be deleted.
    pub deleted: Option<String>,
}

impl Harm {
    pub fn new(rule: &'static Rule, subject: String) -> Self {
        Self { rule, subject, depends_on_stakes: false, deleted: None }
    }

    pub fn of_command(rule: &'static Rule, command: &Command) -> Self {
        let is_about_work = rule.id == rules::GIT_DISCARD.id || rule.id == rules::GIT_HISTORY.id;
        let subject =
            if rule.id == rules::DATABASE.id { format!("This use of `{}`", command.show(0)) } else { subject(command) };
        Self { depends_on_stakes: is_about_work, ..Self::new(rule, subject) }
    }
}

/// Names the command without repeating its options' values, which may be passwords.
pub fn subject(command: &Command) -> String {
    let is_client = !command.urls.is_empty() && command.program != "git";
    if is_client {
        return format!("This use of `{}`", command.show(0));
    }
    let is_plain = |arg: &&Word| !arg.marked().contains(['=', '@']) && !is_one_of(arg.marked(), SECRET_OPTIONS);
    format!("`{}`", command.show(command.args.iter().take(6).take_while(is_plain).count()))
}

/// What a command is fed.
pub struct Feed<'a> {
    /// Fetches the text, which can be megabytes.
    pub input: &'a dyn Fn() -> Option<Word>,
    /// Whether `yes` runs before it, and so may be what feeds it.
    pub follows_yes: bool,
}

impl Feed<'_> {
    fn says_yes(&self) -> bool {
        (self.input)().is_some_and(|input| self.follows_yes || is_one_of(input.marked().trim(), "y Y yes y\n* yes\n*"))
    }
}

/// The tables of `commands`, indexed.
pub struct Tables {
    always: Patterns,
    confirmed: Patterns,
}

impl Tables {
    pub fn new() -> Result<Self, String> {
        Ok(Self { always: Patterns::new(commands::TABLE)?, confirmed: Patterns::new(commands::CONFIRMED)? })
    }

    /// The rules that the command breaks, apart from those about paths.
    pub fn rules_for(&self, command: &Command, feed: &Feed) -> Vec<&'static Rule> {
        let listed = self.always.rule_for(command);
        let listed = listed.or_else(|| self.confirmed.rule_for(command).filter(|_| feed.says_yes()));
        let by_operands = git::rule_for(command).or_else(|| databases::rule_for(command, feed.input));
        let by_operands = by_operands.or_else(|| requests::rule_for(command, feed.input));
        [listed, disks::rule_for(command, feed.input), by_operands].into_iter().flatten().collect()
    }

    /// Like [`Self::rules_for`], without those that rest on what an unknown word might be.
    pub fn certain_rules_for(&self, command: &Command, feed: &Feed) -> Vec<&'static Rule> {
        let mut broken = self.rules_for(command, feed);
        if !broken.is_empty() && !command.is_understood() {
            let mut filled_in = command.clone();
            for word in filled_in.args.iter_mut().chain(&mut filled_in.urls) {
                *word = word.marked().replace([mark::UNKNOWN, mark::DOWNLOAD], "x").into();
            }
            let still_broken = self.rules_for(&filled_in, feed);
            broken.retain(|rule| still_broken.iter().any(|other| other.id == rule.id));
        }
        broken
    }
}

pub fn of_redirects(command: &Command, places: &mut Places) -> Vec<Harm> {
    let mut harms = Vec::new();
    for redirect in command.redirects.iter().filter(|redirect| redirect.writes) {
        let target = redirect.target.marked();
        files::judge_overwrite(command, target, places, &mut harms);
        if let Some(rule) = disks::rule_for_target(command, target) {
            harms.push(Harm::new(rule, "This redirection".into()));
        }
    }
    harms
}

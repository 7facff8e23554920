//! Rules with levels, and one verdict from many findings.

use hookbox_sdk::{Host, Outcome};
use std::collections::BTreeMap;

/// What happens when a rule matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Ask,
    Deny,
}

/// One kind of harm.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub level: Level,
    /// What would be lost. It continues a sentence that starts with the command or path.
    pub loss: &'static str,
    pub safer: &'static str,
}

/// The user's levels, by rule id.
pub type Levels = BTreeMap<String, Level>;

/// # Errors
/// If `levels` names a rule that is not among `rules`.
pub fn check_ids(levels: &Levels, rules: &[&Rule]) -> Result<(), String> {
    let ids: Vec<_> = rules.iter().map(|rule| rule.id).collect();
    match levels.keys().find(|id| !ids.contains(&id.as_str())) {
        Some(id) => Err(format!("rules: unknown rule `{id}`, expected one of {}", ids.join(", "))),
        None => Ok(()),
    }
}

/// The schema of [`Levels`], with a property for each rule.
#[cfg(feature = "schema")]
pub fn levels_schema(rules: &[&Rule], generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let describe = |rule: &&Rule| {
        let mut level = generator.subschema_for::<Level>();
        let default = format!("{:?}", rule.level).to_lowercase();
        level.insert("default".into(), default.into());
        let description = format!("For what {}.", rule.loss);
        level.insert("description".into(), description.into());
        (rule.id, level)
    };
    let properties: BTreeMap<_, _> = rules.iter().map(describe).collect();
    schemars::json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// Collects the findings of one event. The strictest level wins.
pub struct Findings<'a> {
    levels: &'a Levels,
    level: Level,
    reasons: Vec<String>,
    /// The id of the rule behind the first reason.
    rule: &'static str,
}

impl<'a> Findings<'a> {
    /// Whoever confirms a command should hear of more than its first harm, but not of hundreds.
    const MAX_REASONS: usize = 3;

    pub fn new(levels: &'a Levels) -> Self {
        Self { levels, level: Level::Ask, reasons: Vec::new(), rule: "" }
    }

    /// The level that the settings state for the rule, or else its default.
    pub fn level_of(&self, rule: &Rule) -> Level {
        *self.levels.get(rule.id).unwrap_or(&rule.level)
    }

    /// Whether the settings state the rule's level.
    pub fn is_stated(&self, rule: &Rule) -> bool {
        self.levels.contains_key(rule.id)
    }

    /// Whether a finding so far denies the event.
    pub fn denies(&self) -> bool {
        self.level == Level::Deny
    }

    /// Notes that `subject`, such as "Reading `.env`", breaks the rule.
    pub fn add(&mut self, rule: &Rule, subject: &str) {
        self.add_with_detail(rule, subject, "");
    }

    /// Like [`Self::add`], with a sentence that follows the loss, such as "At stake: `a.txt`."
    pub fn add_with_detail(&mut self, rule: &Rule, subject: &str, detail: &str) {
        let level = self.level_of(rule);
        if level > self.level {
            self.level = level;
            self.reasons.clear();
        }
        if level == self.level && self.reasons.len() < Self::MAX_REASONS {
            let gap = if detail.is_empty() { "" } else { " " };
            let reason = format!("[{}] {subject} {}. {detail}{gap}{}.", rule.id, rule.loss, rule.safer);
            if self.reasons.is_empty() {
                self.rule = rule.id;
            }
            if !self.reasons.contains(&reason) {
                self.reasons.push(reason);
            }
        }
    }

    /// Notes that the command could not be followed to its end. `cause` follows "because".
    pub fn add_unchecked(&mut self, cause: impl std::fmt::Display) {
        self.add(&UNCHECKED, &format!("This command, because {cause},"));
    }

    pub fn outcome(self, host: &dyn Host) -> Outcome {
        if self.reasons.is_empty() {
            return Outcome::pass();
        }
        host.name_rule(self.rule);
        let reason = self.reasons.join("\n");
        if self.level == Level::Deny { Outcome::deny(reason) } else { Outcome::ask(reason) }
    }
}

/// Shell that is malformed or past a limit.
pub static UNCHECKED: Rule = Rule {
    id: "unchecked",
    level: Level::Ask,
    loss: "cannot be checked, and so could do anything",
    safer: "Correct it, or split it into simpler commands",
};

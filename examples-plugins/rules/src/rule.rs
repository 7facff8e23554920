//! One rule: its condition, and what it says when that holds.

use crate::check::Needs;
use crate::condition::Expression;
use crate::config::{RuleConfig, Verdict};
use crate::scope::Scope;
use cel::{Context, Env};
use hookbox_sdk::{Analysis, Command, Result};

pub struct Rule {
    pub id: Option<String>,
    /// Its id, or else its place in the config.
    pub name: String,
    pub when: String,
    pub verdict: Option<Verdict>,
    pub needs: Needs,
    condition: Expression,
    reason: Option<String>,
    context: Option<Vec<Part>>,
}

/// A part of the text for the model.
enum Part {
    Text(String),
    Value(Expression),
}

pub enum Finding<'s, 'a> {
    /// It holds, first of all in this scope.
    Holds(&'s Scope<'a>),
    /// It depends on a part of the command that could not be followed.
    MayHold,
    DoesNotHold,
}

impl Rule {
    pub fn compile(index: usize, config: RuleConfig, env: &Env, outline: &serde_json::Value) -> Result<Self> {
        let RuleConfig { id, when, verdict, reason, context } = config;
        let place = format!("rules[{index}]");
        if verdict.is_none() && context.is_none() {
            return Err(format!("{place}: a rule needs a `verdict`, or a `context` for the model").into());
        }
        let mut needs = Needs::default();
        let mut compile =
            |key: &str, text: &str| Expression::compile(format!("{place}.{key}"), text, env, outline, &mut needs);
        let condition = compile("when", &when)?;
        let context = match context.as_deref() {
            Some(mut rest) => {
                let mut parts = Vec::new();
                while let Some((text, after)) = rest.split_once("{{") {
                    let (code, after) =
                        after.split_once("}}").ok_or(format!("{place}.context: a `{{{{` is never closed"))?;
                    parts.extend([Part::Text(text.into()), Part::Value(compile("context", code.trim())?)]);
                    rest = after;
                }
                parts.push(Part::Text(rest.into()));
                Some(parts)
            }
            None => None,
        };
        let name = id.clone().unwrap_or(place);
        Ok(Self { id, name, when, verdict, needs, condition, reason, context })
    }

    pub fn check_types(&self, context: &Context) -> Result<()> {
        Ok(self.condition.check_types(context)?)
    }

    /// Whether it has something to say even once another rule has decided.
    pub fn has_text(&self) -> bool {
        self.verdict == Some(Verdict::Warn) || self.context.is_some()
    }

    /// In a call that spans checkouts, a rule counts if it holds in one. An approval must hold in each.
    pub fn test_all<'s, 'a>(&self, scopes: &'s [Scope<'a>]) -> Result<Finding<'s, 'a>> {
        let approves = self.verdict == Some(Verdict::Approve);
        let mut overall = Ok(Finding::DoesNotHold);
        for scope in scopes {
            match self.test(scope) {
                holds @ Ok(Finding::Holds(_)) if approves => overall = holds,
                other if approves => return other,
                holds @ Ok(Finding::Holds(_)) => return holds,
                Ok(Finding::DoesNotHold) => {}
                doubt_or_error => overall = overall.and(doubt_or_error),
            }
        }
        overall
    }

    fn test<'s, 'a>(&self, scope: &'s Scope<'a>) -> Result<Finding<'s, 'a>> {
        let holds = self.condition.holds(scope.evaluate(&self.condition, &self.needs)?);
        let is_in_doubt = scope.setting.leaves_in_doubt(&self.needs);
        if holds == Ok(true) {
            let analysis = &scope.setting.analysis;
            let is_partial_approval = self.verdict == Some(Verdict::Approve)
                && (is_in_doubt
                    || self.needs.reads_commands() && !analysis.understood
                    || !self.needs.patterns.is_empty() && !self.covers(analysis));
            return Ok(if is_partial_approval { Finding::DoesNotHold } else { Finding::Holds(scope) });
        }
        if !is_in_doubt {
            holds?;
            return Ok(Finding::DoesNotHold);
        }
        let stops = matches!(self.verdict, Some(Verdict::Ask | Verdict::Deny));
        if stops && scope.evaluate_without_unknowns(&self.condition, &self.needs)? != Ok(false.into()) {
            return Ok(Finding::MayHold);
        }
        Ok(Finding::DoesNotHold)
    }

    /// `runs('npm test')` also holds for `npm test && anything`, which it must not approve.
    fn covers(&self, analysis: &Analysis) -> bool {
        let is_covered = |command: &Command| {
            let is_named =
                command.written == "cd" || self.needs.patterns.values().any(|pattern| pattern.matches_plainly(command));
            let writes = command.redirects.iter().any(|redirect| redirect.writes && redirect.target != "/dev/null");
            is_named && !writes && command.assignments.is_empty()
        };
        analysis.exact && analysis.understood && analysis.commands.iter().all(is_covered)
    }

    pub fn reason(&self) -> String {
        self.labelled(self.reason.clone().unwrap_or_else(|| format!("A rule holds: {}", self.when)))
    }

    /// The reason for asking about a command that may match. `cause` follows "because".
    pub fn doubt(&self, cause: &str) -> String {
        let rule = self.reason.as_ref().unwrap_or(&self.when);
        self.labelled(format!(
            "This command may break a rule, and cannot be checked because {cause}. Write it out in full. The rule: {rule}"
        ))
    }

    fn labelled(&self, text: String) -> String {
        match &self.id {
            Some(id) => format!("[{id}] {text}"),
            None => text,
        }
    }

    /// The text for the model, with each `{{ expression }}` filled in.
    pub fn context(&self, scope: &Scope) -> Result<Option<String>> {
        let Some(parts) = &self.context else {
            return Ok(None);
        };
        let mut context = String::new();
        for part in parts {
            match part {
                Part::Text(text) => context += text,
                Part::Value(expression) => context += &expression.text(scope.evaluate(expression, &self.needs)?)?,
            }
        }
        Ok(Some(context))
    }
}

//! Policy in the settings file, as CEL expressions over the portable event and its facts.

#![deny(unsafe_code)]

mod check;
mod condition;
mod config;
mod doubt;
mod facts;
mod functions;
mod rule;
mod scope;
mod sql;
#[cfg(test)]
mod tests;
mod variables;

use cel::{Context, Env, extensions};
use check::Needs;
use config::{Config, Verdict};
use hookbox_sdk::{Event, Host, Outcome, Plugin, Result};
use rule::{Finding, Rule};
use scope::{Scope, Setting};
use std::cmp::Reverse;
use std::sync::Arc;

struct Rules {
    /// The functions, without any variable.
    functions: Context<'static, 'static>,
    /// The strongest first.
    rules: Vec<Rule>,
    /// What all the rules together read.
    needs: Needs,
}

/// What the rules say, and the one that decided.
struct Answer<'a> {
    outcome: Outcome,
    decided_by: Option<&'a Rule>,
}

impl Plugin for Rules {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        let mut env = Env::stdlib();
        env.add_extension(extensions::strings)?;
        let outline = variables::outline()?;
        let mut rules = Vec::new();
        for (index, rule) in config.rules.into_iter().enumerate() {
            rules.push(Rule::compile(index, rule, &env, &outline)?);
        }
        let all_needs = Needs::together(rules.iter().map(|rule| &rule.needs));
        let mut functions = Context::with_env(Arc::new(env));
        functions::add(&mut functions, all_needs.regexes)?;

        // A trial run shows the mistakes of type that every event would meet.
        let mut trial = variables::context(&functions, outline);
        functions::set_matches(&mut trial, all_needs.patterns.keys().map(|pattern| (pattern.as_str(), false)));
        for rule in &rules {
            rule.check_types(&trial)?;
        }
        drop(trial);
        rules.retain(|rule| rule.verdict != Some(Verdict::Off));
        rules.sort_by_key(|rule| Reverse(rule.verdict));
        let needs = Needs::together(rules.iter().map(|rule| &rule.needs));
        Ok(Self { functions, rules, needs })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let setting = Setting::new(event, host, &self.needs);
        let answer = self.judge(&setting, &setting.scopes(&self.functions), host)?;
        if let Some(id) = answer.decided_by.and_then(|rule| rule.id.as_deref()) {
            host.name_rule(id);
        }
        Ok(answer.outcome)
    }
}

impl Rules {
    fn judge(&self, setting: &Setting, scopes: &[Scope], host: &dyn Host) -> Result<Answer<'_>> {
        let mut answer = Answer { outcome: Outcome::pass(), decided_by: None };
        let mut doubted = None;
        let mut failure = None;
        for rule in &self.rules {
            let is_decided = answer.outcome.verdict != hookbox_sdk::Verdict::NoOpinion;
            if is_decided && !rule.has_text() {
                continue;
            }
            let taken = match rule.test_all(scopes) {
                Ok(Finding::Holds(scope)) => {
                    host.log(&format!("{} holds: {}", rule.name, rule.when));
                    answer.take(rule, scope)
                }
                Ok(Finding::MayHold) => {
                    host.log(&format!("{} may hold: {}", rule.name, rule.when));
                    doubted = doubted.or(Some(rule));
                    Ok(())
                }
                Ok(Finding::DoesNotHold) => Ok(()),
                Err(error) => Err(error),
            };
            failure = failure.or(taken.err());
        }
        // A broken rule must not hide another's deny, which no verdict could have beaten.
        if let Some(error) = failure.filter(|_| answer.outcome.verdict != hookbox_sdk::Verdict::Deny) {
            return Err(error);
        }
        if let Some(rule) = doubted.filter(|_| answer.outcome.verdict < hookbox_sdk::Verdict::Ask) {
            answer.outcome.verdict = hookbox_sdk::Verdict::Ask;
            answer.outcome.reason = Some(rule.doubt(&setting.cause_of_doubt()));
            answer.decided_by = Some(rule);
        }
        Ok(answer)
    }
}

impl<'a> Answer<'a> {
    /// Takes in a rule that holds. The stronger ones have come before it.
    fn take(&mut self, rule: &'a Rule, scope: &Scope) -> Result<()> {
        let verdict = match rule.verdict {
            Some(Verdict::Deny) => hookbox_sdk::Verdict::Deny,
            Some(Verdict::Ask) => hookbox_sdk::Verdict::Ask,
            Some(Verdict::Approve) => hookbox_sdk::Verdict::Approve,
            Some(Verdict::Warn | Verdict::Off) | None => hookbox_sdk::Verdict::NoOpinion,
        };
        if verdict > self.outcome.verdict {
            self.outcome.verdict = verdict;
            self.outcome.reason = Some(rule.reason());
        }
        self.decided_by.get_or_insert(rule);
        if rule.verdict == Some(Verdict::Warn) {
            add_line(&mut self.outcome.message, rule.reason());
        }
        if let Some(context) = rule.context(scope)? {
            add_line(&mut self.outcome.context, context);
        }
        Ok(())
    }
}

fn add_line(text: &mut Option<String>, line: String) {
    *text = Some(match text.take() {
        Some(earlier) => format!("{earlier}\n{line}"),
        None => line,
    });
}

hookbox_sdk::export!(Rules, without_wasi);

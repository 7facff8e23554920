//! Policy in the settings file, as CEL expressions over the portable event.

mod check;
mod condition;
mod config;
#[cfg(test)]
mod tests;
mod variables;

use cel::extractors::This;
use cel::{Context, Env, ExecutionError, extensions};
use check::Needs;
use condition::Condition;
use config::{Config, Verdict};
use hookbox_sdk::{Event, Host, Outcome, Plugin, Result};
use regex::Regex;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

struct Rules {
    /// The functions, without any variable.
    functions: Context<'static, 'static>,
    /// The strongest first.
    rules: Vec<Rule>,
    /// The variables and fields that the rules read.
    reads: BTreeSet<String>,
}

struct Rule {
    condition: Condition,
    verdict: Verdict,
    reason: String,
}

impl Plugin for Rules {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        let mut env = Env::stdlib();
        env.add_extension(extensions::strings)?;
        let outline = variables::outline()?;
        let mut needs = Needs::default();
        let mut rules = Vec::new();
        for (index, rule) in config.rules.into_iter().enumerate() {
            let place = format!("rules[{index}].when");
            let condition = Condition::compile(place, &rule.when, &env, &outline, &mut needs)?;
            let reason = rule.reason.unwrap_or_else(|| format!("A rule holds: {}", rule.when));
            let reason = match rule.id {
                Some(id) => format!("[{id}] {reason}"),
                None => reason,
            };
            rules.push(Rule { condition, verdict: rule.verdict, reason });
        }

        let Needs { patterns, reads } = needs;
        let mut functions = Context::with_env(Arc::new(env));
        functions.add_function("matches", move |This(text): This<Arc<String>>, pattern: Arc<String>| {
            matches(&patterns, &text, &pattern)
        })?;
        let mut plugin = Self { functions, rules, reads };
        // A trial run shows the mistakes of type that every event would meet.
        let trial = plugin.context(outline);
        for rule in &plugin.rules {
            rule.condition.check_types(&trial)?;
        }
        drop(trial);
        plugin.rules.retain(|rule| rule.verdict != Verdict::Off);
        plugin.rules.sort_by_key(|rule| Reverse(rule.verdict));
        Ok(plugin)
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        if !self.reads.contains("project_root") {
            return self.judge(event, &event.project_root);
        }
        // A call that spans worktrees is approved only if it is approved in each.
        let strictness = |outcome: &Outcome| (outcome.verdict != hookbox_sdk::Verdict::Approve, outcome.verdict);
        let roots = host.project_roots();
        let outcomes = variables::roots_in_use(event, &roots).into_iter().map(|root| self.judge(event, root));
        Ok(outcomes.collect::<Result<Vec<_>>>()?.into_iter().max_by_key(strictness).unwrap_or_else(Outcome::pass))
    }
}

impl Rules {
    fn judge(&self, event: &Event, project_root: &str) -> Result<Outcome> {
        let context = self.context(variables::of(event, project_root, &self.reads)?);
        let mut failure = None;
        for rule in &self.rules {
            // A broken rule must not hide another's deny, which no verdict could have beaten.
            if failure.is_some() && rule.verdict != Verdict::Deny {
                break;
            }
            match rule.condition.holds(&context) {
                Ok(true) => return Ok(rule.outcome()),
                Ok(false) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(Outcome::pass()), |message| Err(message.into()))
    }

    fn context(&self, variables: serde_json::Value) -> Context<'_, 'static> {
        let mut context = self.functions.new_inner_scope();
        if let serde_json::Value::Object(variables) = variables {
            for (name, value) in variables {
                context.add_variable_from_value(name, variables::to_cel(value));
            }
        }
        context
    }
}

impl Rule {
    fn outcome(&self) -> Outcome {
        match self.verdict {
            Verdict::Off => Outcome::pass(),
            Verdict::Approve => Outcome::approve(&self.reason),
            Verdict::Ask => Outcome::ask(&self.reason),
            Verdict::Deny => Outcome::deny(&self.reason),
        }
    }
}

fn matches(patterns: &BTreeMap<String, Regex>, text: &str, pattern: &str) -> cel::ResolveResult {
    let found = match patterns.get(pattern) {
        Some(regex) => regex.is_match(text),
        None => Regex::new(pattern).map_err(|error| ExecutionError::function_error("matches", error))?.is_match(text),
    };
    Ok(found.into())
}

hookbox_sdk::export!(Rules, without_wasi);

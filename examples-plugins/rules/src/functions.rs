//! The functions that are added to CEL's own.

use cel::common::types::CelBool;
use cel::extractors::This;
use cel::{Context, ExecutionError, FunctionContext, ResolveResult};
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::Arc;

pub const NAMES: [&str; 3] = ["matches", "runs", "is_read_only_sql"];

/// `regexes` are the literal ones, by their text.
pub fn add(context: &mut Context, regexes: BTreeMap<String, Regex>) -> hookbox_sdk::Result<()> {
    context.add_function("matches", move |This(text): This<Arc<String>>, pattern: Arc<String>| {
        matches(&regexes, &text, &pattern)
    })?;
    context.add_function("runs", runs)?;
    context.add_function("is_read_only_sql", |text: Arc<String>| crate::sql::is_read_only(&text))?;
    Ok(())
}

fn matches(regexes: &BTreeMap<String, Regex>, text: &str, pattern: &str) -> ResolveResult {
    let found = match regexes.get(pattern) {
        Some(regex) => regex.is_match(text),
        None => Regex::new(pattern).map_err(|error| ExecutionError::function_error("matches", error))?.is_match(text),
    };
    Ok(found.into())
}

/// No expression can spell this name.
fn variable_for(pattern: &str) -> String {
    format!("runs {pattern}")
}

/// Says what `runs` gives for each pattern. For one that is left out, it gives an error.
pub fn set_matches<'a>(context: &mut Context, matches: impl Iterator<Item = (&'a str, bool)>) {
    for (pattern, is_match) in matches {
        context.add_variable_from_value(variable_for(pattern), is_match);
    }
}

fn runs(call: &FunctionContext, pattern: Arc<String>) -> ResolveResult {
    let value = call.ptx.get_variable(variable_for(&pattern));
    let is_match = value.as_deref().and_then(|value| value.downcast_ref::<CelBool>()).map(|value| *value.inner());
    is_match.map(Into::into).ok_or_else(|| call.error("the command could not be followed"))
}

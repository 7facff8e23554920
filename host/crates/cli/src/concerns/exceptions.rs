//! Exceptions that let nothing pass.

use super::{Concern, Severity};
use hookbox_engine::settings::module::BUILTINS;
use hookbox_engine::settings::{Defaults, Exception, LIFTABLE_GUARDS, Layer};
use hookbox_engine::{PlacedException, Policy, plugin};
use serde_json::Value;
use std::path::Path;

const ASK_ADMINISTRATOR: &str = "only an administrator can make an exception, in that file";

pub(super) fn concerns(policy: &Policy) -> Vec<Concern> {
    let mut concerns: Vec<_> = policy.exceptions.iter().filter_map(|placed| of_exception(placed, policy)).collect();
    for (file, root) in &policy.roots {
        for guard in LIFTABLE_GUARDS {
            if let Some(system) = policy.file_that_fixes(guard).filter(|system| system != file)
                && let Some(choice) = root.defaults.as_ref().and_then(|defaults| loosening(defaults, guard))
            {
                concerns.push(void(&format!("{}: {choice}", file.display()), guard, system));
            }
        }
    }
    concerns
}

fn of_exception(placed: &PlacedException, policy: &Policy) -> Option<Concern> {
    let Exception { guard, rule, .. } = &placed.exception;
    let subject = format!("{}:{}: this exception", placed.file.display(), placed.line);
    if let Some(system) = policy.file_that_fixes(guard).filter(|_| placed.layer != Layer::System) {
        return Some(void(&subject, guard, system));
    }
    if !has_rule(guard, rule) {
        let text = format!("{subject} names the rule `{rule}`, which {guard} does not have");
        return Some(Concern::new(Severity::Error, text, "give the id in the stop's brackets"));
    }
    let waits = format!("{subject} does not count until you approve it");
    (!placed.is_approved).then(|| Concern::new(Severity::Warning, waits, "see `hookbox trust`"))
}

fn void(subject: &str, guard: &str, system: &Path) -> Concern {
    let text = format!("{subject} is void, because the system's settings in {} fix {guard}", system.display());
    Concern::new(Severity::Warning, text, ASK_ADMINISTRATOR)
}

/// Each of a guard's rules is a key in the schema of its config.
fn has_rule(guard: &str, rule: &str) -> bool {
    let bytes = BUILTINS.iter().find(|builtin| builtin.name == guard).map(|builtin| builtin.bytes);
    let schema = bytes.and_then(|bytes| plugin::inspect(bytes).ok()?.description?.config_schema).unwrap_or_default();
    let lists = [&schema["properties"]["rules"], &schema["$defs"]["Rules"]];
    lists.iter().any(|rules| rules["properties"].get(rule).is_some())
}

/// The first part of `defaults` that would make a guard pass more.
fn loosening(defaults: &Defaults, guard: &str) -> Option<String> {
    let config = match defaults {
        Defaults::All(is_on) => &Value::Bool(*is_on),
        Defaults::Each(guards) => guards.get(guard)?,
    };
    if *config == false {
        return Some(format!("switching {guard} off"));
    }
    let loosens = |(key, value): &(&String, &Value)| match key.as_str() {
        "rules" => value.as_object().is_some_and(|levels| levels.values().any(|level| level == "off")),
        key => key.starts_with("allow") || key.starts_with("ignore") || key == "secretFiles",
    };
    let (key, _) = config.as_object()?.iter().find(loosens)?;
    Some(format!("the exception in `defaults.{guard}.{key}`"))
}

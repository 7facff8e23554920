//! The built-in layer: the guards that run with no settings at all.

use super::Grants;
use super::hook::{Hook, Layer, Origin, Standing};
use super::parse::Listed;
use super::types::{Defaults, Definition, Entry, EntryKind};
use hookbox_common::{Context, Result, text};
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

/// Each default guard, with the events and the matcher that it runs on.
pub const GUARDS: [(&str, &[&str], &str); 3] = [
    ("shell-guard", &["BeforeTool"], "run_shell_command"),
    ("path-guard", &["BeforeTool"], ""),
    ("secret-guard", &["BeforeTool", "AfterTool"], ""),
];

/// One file's `defaults` key.
pub(crate) type Choices<'a> = Option<(&'a Defaults, &'a Path)>;

pub(crate) fn validate(defaults: &Defaults, file: &Path) -> Result<()> {
    let Defaults::Each(guards) = defaults else {
        return Ok(());
    };
    let known = GUARDS.map(|(name, ..)| name);
    for (name, choice) in guards {
        if !known.contains(&name.as_str()) {
            let mistake = format!("`defaults` has no guard `{name}`{}", text::suggestion(name, known));
            return Err(mistake).context(file.display());
        }
        if !choice.is_boolean() && !choice.is_object() {
            let mistake = format!("`defaults.{name}` must be `true`, `false` or the guard's config");
            return Err(mistake).context(file.display());
        }
    }
    Ok(())
}

/// The guards in force. A guard that the system file turns on runs as that file has it. The
/// user's config for it then runs as well, so it can only be stricter.
pub(crate) fn hooks(system: Choices, user: Choices, on_by_default: bool) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for (name, events, matcher) in GUARDS {
        let choice = |choices: Choices| match choices? {
            (Defaults::All(is_on), file) => Some((Value::Bool(*is_on), Box::from(file))),
            (Defaults::Each(guards), file) => Some((guards.get(name)?.clone(), file.into())),
        };
        let mut chosen: Vec<_> = choice(system).into_iter().chain(choice(user)).collect();
        if chosen.is_empty() && on_by_default {
            chosen.push((Value::Bool(true), Path::new("").into()));
        }
        chosen.retain(|(config, _)| *config != false);
        chosen.dedup_by(|(later, _), (earlier, _)| later == earlier);
        for (config, file) in chosen {
            let origin = Arc::new(Origin { layer: Layer::BuiltIn, file, root: None, trusted_keys: Vec::new() });
            let hook = |event: &&str| Hook::new(guard(name, event, matcher, &config), &origin, Standing::Trusted);
            hooks.extend(events.iter().map(hook));
        }
    }
    hooks
}

fn guard(name: &str, event: &str, matcher: &str, config: &Value) -> Listed {
    let entry = Entry {
        kind: EntryKind::Wasm,
        module: Some(format!("builtin:{name}")),
        config: config.is_object().then(|| config.clone()),
        grants: Grants { modify_output: event == "AfterTool", ..Grants::default() },
        ..Entry::default()
    };
    let definition = Definition { event: event.into(), matcher: matcher.into(), entry, ..Definition::default() };
    Listed { definition, line: 0, fault: None }
}

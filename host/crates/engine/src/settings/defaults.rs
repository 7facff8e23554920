//! The built-in layer: the guards that run with no settings at all, undo and approve-safe.

use super::hook::{Hook, Layer, Origin, Standing};
use super::parse::Listed;
use super::types::{Defaults, Definition, Entry, EntryKind, OnFailure, Root};
use super::{Grants, UndoSettings};
use hookbox_agents::{Event, EventKind};
use hookbox_common::{Context, Error, Result, error, text};
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

/// The one built-in that loosens. It runs only if it is named, and any file can keep it off.
const APPROVER: &str = "approve-safe";
/// The one built-in that keeps copies, and is no guard. It follows those, so that a denied call costs none.
const KEEPER: &str = "undo";

/// Each built-in that `defaults` can name, with the events and the matcher that it runs on.
pub const GUARDS: [(&str, &[&str], &str); 5] = [
    ("shell-guard", &["BeforeTool"], "run_shell_command|.+__.+"),
    ("path-guard", &["BeforeTool", "AfterTool"], ""),
    ("secret-guard", &["BeforeTool", "AfterTool"], ""),
    (KEEPER, &["BeforeAgent", "BeforeTool"], "write_file|delete_file"),
    (APPROVER, &["BeforeTool"], "run_shell_command"),
];

/// The root keys of the system's or the user's file, and that file.
pub(crate) type Keys<'a> = (&'a Root, &'a Path);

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

/// The built-ins in force. A guard that the system file turns on runs as that file has it. The
/// user's config for it then runs as well, so it can only be stricter.
pub(crate) fn hooks(files: &[Keys], on_by_default: bool, warnings: &mut Vec<Error>) -> Vec<Hook> {
    let mut hooks = Vec::new();
    let keeps_copies = UndoSettings::chosen(files.iter().map(|(keys, _)| *keys)).enabled;
    for (name, events, matcher) in GUARDS {
        if name == KEEPER && !keeps_copies {
            continue;
        }
        let mut chosen: Vec<(Value, Box<Path>)> =
            files.iter().filter_map(|(keys, file)| Some((choice(keys, name)?, Box::from(*file)))).collect();
        if name == APPROVER {
            if let Some(cause) = files.iter().find_map(objection_to_approver) {
                let asking = chosen.iter().filter(|(config, _)| *config != false);
                warnings
                    .extend(asking.map(|(_, file)| error!("{}: `{name}` stays off because {cause}", file.display())));
                continue;
            }
        } else if chosen.is_empty() && on_by_default {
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

/// Whether a default guard can have nothing to do, and so need not be started. After a tool,
/// path-guard only notes that a change in a hook folder was allowed.
pub(crate) fn is_idle(hook: &Hook, event: &Event) -> bool {
    let is_path_guard =
        hook.origin.layer == Layer::BuiltIn && hook.entry().module.as_deref() == Some("builtin:path-guard");
    if !is_path_guard || event.kind != EventKind::AfterTool {
        return false;
    }
    let paths = event.tool.iter().flat_map(|tool| &tool.paths).flat_map(|path| [&*path.written, &*path.resolved]);
    let mut texts = paths.chain(event.command()).chain([&*event.cwd]);
    let names_hook_folder = |text: &str| {
        let mut words = text.split_whitespace();
        text.contains(".husky")
            || text.contains("hooks") && words.any(|word| word.contains("hooks") && has_dot_name(word))
    };
    !texts.any(names_hook_folder)
}

/// Each tool's folder starts with a dot, unlike the `src/hooks` of a web app.
fn has_dot_name(path: &str) -> bool {
    path.split(['/', '\\', '"', '\'', '>', '=']).any(|name| name.starts_with('.') && !matches!(name, "." | ".."))
}

/// What a file says of one built-in: `true`, `false` or its config.
fn choice(keys: &Root, name: &str) -> Option<Value> {
    match keys.defaults.as_ref()? {
        Defaults::All(true) if name == APPROVER => None,
        Defaults::All(is_on) => Some(Value::Bool(*is_on)),
        Defaults::Each(guards) => guards.get(name).cloned(),
    }
}

/// Why a file keeps approve-safe off, if it does.
fn objection_to_approver((keys, file): &Keys) -> Option<String> {
    if choice(keys, APPROVER) == Some(Value::Bool(false)) {
        return Some(format!("`defaults` in {} switches it off", file.display()));
    }
    let grants = grants(APPROVER, "BeforeTool");
    let refused = keys.allowed_grants.as_ref()?.first_refused(&grants)?;
    Some(format!("the grant `{refused}` is not among the `allowedGrants` of {}", file.display()))
}

fn grants(name: &str, event: &str) -> Grants {
    Grants {
        approve: name == APPROVER,
        undo: name == KEEPER || name == "shell-guard",
        modify_output: name == "secret-guard" && event == "AfterTool",
        ..Grants::default()
    }
}

fn guard(name: &str, event: &str, matcher: &str, config: &Value) -> Listed {
    // A prompt has no tool to match.
    let matcher = if event == "BeforeAgent" { "" } else { matcher };
    let entry = Entry {
        kind: EntryKind::Wasm,
        module: Some(format!("builtin:{name}")),
        config: config.is_object().then(|| config.clone()),
        grants: Some(grants(name, event)),
        // When approve-safe fails, the agent asks as it would without it, so there is nothing to block.
        on_failure: (name == APPROVER || name == KEEPER).then_some(OnFailure::Warn),
        ..Entry::default()
    };
    let definition = Definition { event: event.into(), matcher: matcher.into(), entry, ..Definition::default() };
    Listed { definition, line: 0, fault: None }
}

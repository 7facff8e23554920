//! Says in plain words what a project's hooks run and may do, and what has changed.

use crate::ui::{self, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};
use hookbox_common::{project, text};
use hookbox_engine::settings::{Definition, Entry, EntryKind, Hook, Limits, OnFailure};
use hookbox_engine::store::{Dirs, files};
use hookbox_engine::trust::{Approval, Pins};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Approved scripts up to this size are kept, to show a later change line by line.
const TEXT_LIMIT: usize = 256 << 10;

/// One hook under review.
#[derive(Serialize)]
pub(super) struct Item {
    #[serde(skip)]
    pub hook: Hook,
    /// The hook as it was last approved.
    pub before: Option<Approval>,
    /// The hook as it would be approved, unless it is gone or has a fault.
    pub now: Option<Approval>,
    pub fault: Option<String>,
}

impl Item {
    /// A hook that has become unusable keeps its last approval, so a bad edit drops no guard.
    pub(super) fn approval(&self) -> Option<Approval> {
        if self.now.is_none() && self.fault.is_some() { self.before.clone() } else { self.now.clone() }
    }

    pub(super) fn refuse(&mut self, fault: &anyhow::Error) {
        self.now = None;
        self.fault = Some(format!("{fault:#}"));
    }
}

pub(super) fn show(root: &Path, items: &[Item], is_reordered: bool, dirs: &Dirs) {
    ui::line(&[(PLAIN, &"Hooks in "), (BOLD, &root.join(project::SETTINGS).display())]);
    for item in items {
        let (style, state) = match (&item.before, &item.now) {
            _ if item.fault.is_some() => (BAD, "cannot be approved"),
            (None, _) => (CAUTION, "new"),
            (_, None) => (CAUTION, "removed"),
            (before, now) if before == now => (GOOD, "approved"),
            _ => (CAUTION, "changed"),
        };
        ui::say("");
        ui::line(&[(BOLD, &item.hook.name()), (PLAIN, &"  "), (style, &state)]);
        if let Some(fault) = &item.fault {
            ui::indented(PLAIN, 4, fault);
            continue;
        }
        let now = item.now.as_ref().map(describe).unwrap_or_default();
        match item.before.as_ref().map(describe).filter(|before| *before != now) {
            Some(before) => ui::difference(2, &before, &now, before.len()),
            None => ui::indented(PLAIN, 4, &now),
        }
        if let (Some(before), Some(now)) = (&item.before, &item.now) {
            show_changed_texts(root, before, now, dirs);
        }
    }
    ui::say("");
    if is_reordered {
        ui::line(&[(CAUTION, &"The order of the hooks has changed to the one above.")]);
    }
    if items.iter().any(|item| item.hook.starts_programs() && !item.hook.is_confined()) {
        ui::say("For a command, approval covers its text and the files listed above, and no more.");
        ui::say("Whatever those load or start in turn can change without your being asked.");
    }
}

/// One fact a line. Every key of an entry that changes what it does must show here.
fn describe(Approval { definition, pins }: &Approval) -> String {
    let entry = &definition.entry;
    let matcher = if definition.matcher.is_empty() { String::new() } else { format!(", for `{}`", definition.matcher) };
    let agent = definition.agent.as_ref().map_or(String::new(), |agent| format!(", only in {agent}"));
    let mut lines = vec![format!("When: {}{matcher}{agent}", definition.event)];
    lines.extend(entry.name.iter().map(|name| format!("Named: {name}")));
    lines.extend(entry.description.iter().map(|note| format!("Its author says: {note}")));
    lines.extend(match entry.kind {
        EntryKind::Command => describe_command(definition),
        EntryKind::Wasm => describe_plugin(entry, pins),
    });
    lines.extend(entry.grants().each().map(|grant| format!("May: {}", ui::grant(grant))));
    lines.extend(pins.links.iter().map(|(folder, real)| format!("Note: `{folder}` is a symlink to {real}")));
    lines.extend(pins.files.iter().map(|(name, pin)| match hex::decode(pin) {
        Ok(_) => format!("Covers: {name} (sha256 {pin:.12})"),
        Err(_) => format!("Covers: {name} ({pin})"),
    }));
    lines.extend(entry.condition.iter().map(|condition| format!("Only if: {condition}")));
    lines.extend(entry.is_async.then(|| "The agent does not wait for it, and it decides nothing".into()));
    lines.extend(entry.timeout.map(|timeout| format!("Timeout: {timeout} ms")));
    lines.extend(entry.on_failure.map(|choice| match choice {
        OnFailure::Block => "If it fails: block".into(),
        OnFailure::Warn => "If it fails: warn".into(),
    }));
    lines.extend(entry.observe.then(|| "Only observes: its answers are logged and change nothing".into()));
    lines.extend(entry.parallel.then(|| "Starts together with its neighbours".into()));
    lines.iter().map(|line| text::one_line(line) + "\n").collect()
}

fn describe_command(definition: &Definition) -> Vec<String> {
    let entry = &definition.entry;
    let args = entry.args.iter().flatten().map(|arg| format!(" {arg:?}")).collect::<String>();
    let how = if entry.has_confining_grants() { "confined" } else { "with all your rights" };
    let mut lines = vec![format!("Runs {how}: {}{args}", entry.command.as_deref().unwrap_or_default())];
    lines.extend(entry.command_windows.iter().map(|command| format!("On Windows: {command}")));
    lines.extend(entry.shell.map(|shell| format!("In the shell: {}", serde_json::json!(shell))));
    lines.extend(definition.bare.then(|| "In a login shell".into()));
    lines.extend(entry.cwd.iter().map(|folder| format!("In the folder: {folder}")));
    lines.extend(entry.env.iter().map(|(name, value)| format!("With the variable: {name}={value}")));
    lines
}

fn describe_plugin(entry: &Entry, pins: &Pins) -> Vec<String> {
    let mut lines = vec![format!("Runs in the sandbox: {}", entry.module.as_deref().unwrap_or_default())];
    let digest = pins.module.as_ref().map(|module| &module.sha256).or(entry.sha256.as_ref());
    lines.extend(digest.map(|digest| format!("Digest: sha256 {digest}")));
    lines.extend(entry.config.iter().map(|config| format!("Config: {config}")));
    lines.push(format!("May: {}", ui::WITHOUT_GRANTS));
    lines.extend((entry.limits != Limits::default()).then(|| format!("Limits: {}", serde_json::json!(entry.limits))));
    lines
}

fn kept_text(dirs: &Dirs, digest: &str) -> PathBuf {
    dirs.state.join("approvals/texts").join(digest)
}

/// A file's text, if it still has the pinned digest.
fn text_with_digest(path: &Path, digest: &str) -> Option<String> {
    String::from_utf8(files::read(path, TEXT_LIMIT).ok().filter(|bytes| text::sha256(bytes) == digest)?).ok()
}

pub(super) fn keep_texts(root: &Path, approval: &Approval, dirs: &Dirs) {
    for (name, digest) in &approval.pins.files {
        if let Some(text) = text_with_digest(&root.join(name), digest) {
            // Without it, a change is still shown by its digest.
            _ = files::write_private(&kept_text(dirs, digest), text.as_bytes());
        }
    }
}

fn show_changed_texts(root: &Path, before: &Approval, now: &Approval, dirs: &Dirs) {
    for (name, digest) in &now.pins.files {
        let old_digest = before.pins.files.get(name).filter(|old| *old != digest);
        let old = old_digest.and_then(|old| text_with_digest(&kept_text(dirs, old), old));
        if let (Some(old), Some(new)) = (old, text_with_digest(&root.join(name), digest)) {
            ui::line(&[(DIM, &format_args!("    In {name}:"))]);
            ui::difference(2, &old, &new, 2);
        }
    }
}

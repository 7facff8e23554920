//! Shows a project's hooks beside their approvals.

use crate::describe;
use crate::ui::{self, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};
use hookbox_common::{project, text};
use hookbox_engine::settings::{Exception, Hook};
use hookbox_engine::store::{Dirs, files};
use hookbox_engine::trust::Approval;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Approved scripts up to this size are kept, to show a later change line by line.
const TEXT_LIMIT: usize = 256 << 10;

/// Of a changed hook with more facts than this, only those near a change are shown.
const WHOLE_LIMIT: usize = 12;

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
        let now = item.now.as_ref().map(facts).unwrap_or_default();
        match item.before.as_ref().map(facts).filter(|before| *before != now) {
            Some(before) if now.lines().count() <= WHOLE_LIMIT => ui::difference(2, &before, &now, WHOLE_LIMIT),
            Some(before) => ui::difference(2, &before, &now, 1),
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

fn facts(approval: &Approval) -> String {
    describe::hook(&approval.definition, &approval.pins)
}

pub(super) fn show_exceptions(exceptions: &[Exception]) {
    for exception in exceptions {
        ui::line(&[(BOLD, &"exception"), (PLAIN, &"  "), (CAUTION, &"new")]);
        ui::indented(PLAIN, 4, &format!("May: {}", describe::exception(exception)));
        if let Some(note) = &exception.description {
            ui::indented(PLAIN, 4, &format!("Its author says: {}", text::one_line(note)));
        }
        ui::say("");
    }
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

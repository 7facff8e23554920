//! Lays a project's file beside the approvals, and says which of its hooks may run.

use super::{Approval, Approvals};
use crate::pack;
use crate::settings::parse::Listed;
use crate::settings::{Definition, EntryKind, Grants, LIFTABLE_GUARDS, Limits, Pins, Standing};
use hookbox_agents::EventKind;

/// Whether a hook is only data for a built-in that can do nothing but object.
pub(super) fn only_tightens(definition: &Definition) -> bool {
    let entry = &definition.entry;
    // At the end of a turn, an objection makes the agent do more.
    let kind = EventKind::parse(&definition.event);
    entry.builtin().is_some_and(|name| name == "rules" || LIFTABLE_GUARDS.contains(&name))
        && kind.is_some_and(|kind| !matches!(kind, EventKind::AfterAgent | EventKind::Other))
        && *entry.grants() == Grants::default()
        && entry.limits == Limits::default()
}

impl Approvals {
    /// The hooks that count, in running order. A file that was approved as a whole stands alone. Any
    /// other follows the hooks that were approved last, so that none of those can be dropped or moved.
    pub(crate) fn reconcile(&self, listed: Vec<Listed>) -> Vec<(Listed, Standing)> {
        if self.is_earlier_version(&listed) {
            let approve = |listed: Listed| {
                let pins = self.pins_of(&listed.definition);
                (listed, Standing::Approved(pins))
            };
            return listed.into_iter().map(approve).collect();
        }
        let mut listed: Vec<Option<Listed>> = listed.into_iter().map(Some).collect();
        let mut last_approved = Vec::new();
        for approval in &self.hooks {
            let is_same = |entry: &mut Listed| entry.fault.is_none() && entry.definition == approval.definition;
            last_approved.push((approval, listed.iter_mut().find_map(|entry| entry.take_if(is_same))));
        }
        let others: Vec<_> = listed.into_iter().flatten().map(|entry| self.with_standing(entry)).collect();

        let mut hooks = Vec::new();
        for (approval, same) in last_approved {
            hooks.extend(match same {
                // Equal entries can still differ in the order of a config's keys.
                Some(same) => {
                    let standing = Standing::Approved(self.pins_of(&approval.definition));
                    Some((Listed { definition: approval.definition.clone(), ..same }, standing))
                }
                None => outdated(approval, &others),
            });
        }
        // The last approval may have been of a branch that lacked a hook which has now changed.
        for (entry, _) in others.iter().filter(|(_, standing)| matches!(standing, Standing::Waiting)) {
            let is_earlier_form = |old: &&Approval| old.definition.is_form_of(&entry.definition);
            if !self.hooks.iter().any(|last| is_earlier_form(&last)) {
                hooks.extend(self.earlier.iter().find(is_earlier_form).and_then(|old| outdated(old, &others)));
            }
        }
        hooks.extend(others);
        hooks
    }

    fn is_earlier_version(&self, listed: &[Listed]) -> bool {
        let is_known = |entry: &Listed| {
            entry.fault.is_none() && (only_tightens(&entry.definition) || !self.pins_of(&entry.definition).is_empty())
        };
        self.has_earlier_list(listed.iter().map(|entry| &entry.definition)) && listed.iter().all(is_known)
    }

    /// The contents that have been approved with a hook, newest first.
    fn pins_of(&self, definition: &Definition) -> Vec<Pins> {
        let approvals = self.hooks.iter().chain(&self.earlier).filter(|approval| approval.definition == *definition);
        approvals.map(|approval| approval.pins.clone()).collect()
    }

    /// For a hook that is not among those approved last.
    fn with_standing(&self, entry: Listed) -> (Listed, Standing) {
        let definition = &entry.definition;
        let is_whole = entry.fault.is_none();
        let standing = if is_whole && self.earlier.iter().any(|old| old.definition == *definition) {
            Standing::Approved(self.pins_of(definition))
        } else if self.is_refused {
            Standing::Refused
        } else if (is_whole && only_tightens(definition)) || pack::is_stand_in(definition) {
            Standing::Unapproved
        } else {
            Standing::Waiting
        };
        (entry, standing)
    }
}

/// An approved hook that the file no longer has in this form, unless it has another approved form.
fn outdated(approval: &Approval, others: &[(Listed, Standing)]) -> Option<(Listed, Standing)> {
    let Approval { definition, pins } = approval.clone();
    let new_form = others.iter().find(|(other, _)| other.definition.is_form_of(&definition));
    // A plugin's new version may have a new name.
    let may_be_new_form = |(other, standing): &(Listed, Standing)| {
        matches!(standing, Standing::Waiting)
            && other.definition.event == definition.event
            && other.definition.entry.kind == EntryKind::Wasm
    };
    let standing = match new_form {
        Some((_, Standing::Approved(_))) => return None,
        Some((_, Standing::Waiting)) => Standing::Superseded(pins),
        None if others.iter().any(may_be_new_form) => Standing::Superseded(pins),
        _ => Standing::Outdated(pins),
    };
    Some((Listed { definition, line: 0, fault: None }, standing))
}

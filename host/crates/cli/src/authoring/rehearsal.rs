//! What `test` and `replay` share: telling the user where a rehearsal differs from the real thing.

use crate::ui;
use hookbox_engine::Policy;
use std::collections::BTreeSet;

/// Warnings, each given once.
#[derive(Default, serde::Serialize)]
pub(super) struct Caveats(BTreeSet<String>);

impl Caveats {
    pub(super) fn add(&mut self, caveat: String) {
        self.0.insert(caveat);
    }

    /// Notes the hooks that do not run as their file has them. Fails if nothing can be judged.
    pub(super) fn add_policy(&mut self, policy: &Policy) -> hookbox_common::Result<()> {
        policy.faults.first().cloned().map_or(Ok(()), Err)?;
        self.0.extend(policy.problems.iter().map(ToString::to_string));
        let unapproved = policy.hooks.iter().filter(|hook| hook.is_skipped() || hook.change().is_some());
        let files = unapproved.map(|hook| &*hook.origin.file);
        for file in files.chain(policy.unapproved_problems.iter().map(|(file, _)| file.as_path())) {
            self.add(format!(
                "{} is not approved as it stands, so only its rules and what was approved ran. Run `hookbox trust`, or \
                 name it with --config",
                file.display()
            ));
        }
        Ok(())
    }

    pub(super) fn show(&self) {
        self.0.iter().for_each(ui::warning);
    }
}

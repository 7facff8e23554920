//! The project's hooks that do not run as its file has them. Each is marked in the log, and the user
//! hears of it once.

use super::Plan;
use crate::pack;
use crate::policy::Policy;
use crate::report::{SkipCause, Skipped};
use crate::settings::{Hook, OnFailure, Standing};
use crate::store::Dirs;
use crate::store::memo::Note;
use hookbox_agents::{Ability, Call, Decision, Verdict};
use hookbox_common::{Context, Error, Result, error, text};

/// More names would only make each line of the log longer.
const MARK_LIMIT: usize = 20;
const SENTENCE_LIMIT: usize = 5;

/// One hook that does not run as the project's file has it.
pub(super) struct Gap {
    /// Its place in the policy.
    index: usize,
    /// What has changed since it was approved.
    change: Option<String>,
    /// Whether the call is stopped for it, with a reason that says all that a notice would.
    pub is_explained: bool,
}

impl Gap {
    pub(super) fn skipped(index: usize) -> Self {
        Self { index, change: None, is_explained: false }
    }

    /// The gap of a hook that is about to run, if it has one. It is looked for at the last moment,
    /// since an earlier hook may have changed a script.
    pub(super) fn find(index: usize, hook: &Hook) -> Result<Option<Self>> {
        if is_missing_pack(hook) {
            return Ok(Some(Self::skipped(index)));
        }
        let Some(what) = hook.change() else {
            return Ok(None);
        };
        // A script also looks changed when there is no descriptor left to read it with.
        for spare in [std::io::pipe(), std::io::pipe()] {
            spare.context("Hookbox could not check its files").map_err(Error::own)?;
        }
        Ok(Some(Self { index, change: Some(text::one_line(what)), is_explained: false }))
    }

    /// Why the hook has not run, unless it is a plugin of which Hookbox has the approved copy.
    pub(super) fn fault(&self, hook: &Hook) -> Option<Error> {
        match &self.change {
            Some(_) if hook.is_wasm() => None,
            Some(what) => {
                Some(error!("it did not run, because {what} has changed since it was approved; run `hookbox trust`"))
            }
            None => Some(error!("its pack is not on this machine; run `hookbox sync`")),
        }
    }

    /// What to ask the user, if the hook is a gate whose present form cannot judge the call.
    pub(super) fn question(&self, hook: &Hook, call: &Call) -> Option<String> {
        let entry = hook.entry();
        let is_excused = entry.cannot_decide() || entry.on_failure == Some(OnFailure::Warn);
        if !call.event().kind.is_gate() || is_excused || hook.is_only_outdated() {
            return None;
        }
        Some(match &self.change {
            Some(what) => format!(
                "The project's hook `{}` cannot judge this, because {what} has changed since it was approved. The \
                 user can review that with `hookbox trust`.",
                hook.public_name()
            ),
            None => "The project's policy cannot judge this, because its pack is not ready on this machine. The user \
                     can fetch it with `hookbox sync`, or refuse it with `hookbox trust --revoke`."
                .into(),
        })
    }

    fn sentence(&self, hook: &Hook) -> String {
        let (name, file) = (hook.public_name(), hook.origin.file.display());
        match &self.change {
            Some(what) if hook.is_wasm() => {
                format!("Hookbox runs `{name}` as last approved, because {what} has changed.")
            }
            Some(what) => format!("Hookbox skipped `{name}`, because {what} has changed since you approved it."),
            None if is_missing_pack(hook) => format!("Hookbox skipped a pack in {file} that is not on this machine."),
            None => format!("Hookbox skipped the unapproved hooks in {file}."),
        }
    }

    fn cause(&self, hook: &Hook) -> SkipCause {
        match hook.standing {
            Standing::Refused => SkipCause::Refused,
            _ if self.change.is_some() => SkipCause::Changed,
            _ => SkipCause::Waiting,
        }
    }
}

fn is_missing_pack(hook: &Hook) -> bool {
    hook.is_unapproved() && pack::is_stand_in(&hook.definition)
}

/// The marks for the log.
pub(super) fn marks(gaps: &[Gap], policy: &Policy) -> Vec<Skipped> {
    let mut marks = Vec::new();
    for gap in gaps {
        let hook = &policy.hooks[gap.index];
        let mark = Skipped { name: hook.name(), cause: gap.cause(hook) };
        if !hook.is_only_outdated() && marks.len() < MARK_LIMIT && !marks.contains(&mark) {
            marks.push(mark);
        }
    }
    marks
}

/// Tells the user, in one message, what they have not yet been told in this session.
pub(super) fn tell_once(decision: &mut Decision, plan: &Plan, dirs: &Dirs) {
    let policy = &plan.policy;
    let is_asking = plan.gaps.iter().any(|gap| gap.is_explained) && decision.verdict >= Verdict::Ask;
    let mut sentences = Vec::new();
    for (file, _) in &policy.unapproved_problems {
        sentences.push(format!("Hookbox: {} has mistakes, which `hookbox check` shows.", file.display()));
    }
    if !is_asking {
        sentences.extend(plan.gaps.iter().map(|gap| gap.sentence(&policy.hooks[gap.index])));
    }
    sentences.dedup();
    sentences.truncate(SENTENCE_LIMIT);
    sentences.retain(|sentence| is_news(sentence, plan, dirs));
    if !sentences.is_empty() {
        decision.tell_user(&format!("{} Run `hookbox trust` to review the project's hooks.", sentences.join(" ")));
    }
}

/// A sentence counts as told only on an event whose messages the agent shows.
fn is_news(sentence: &str, plan: &Plan, dirs: &Dirs) -> bool {
    let event = plan.call.event();
    let note = Note::new(dirs, "told", &text::key([event.agent, &event.session, &plan.policy.fingerprint(), sentence]));
    if note.read().is_some() {
        return false;
    }
    if plan.call.can(Ability::Message) {
        _ = note.write("");
    }
    true
}

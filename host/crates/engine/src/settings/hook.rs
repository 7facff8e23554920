//! A hook as the pipeline sees it: its definition, where it came from, and whether it may run.

use super::exception::LIFTABLE_GUARDS;
use super::parse::Listed;
use super::pins::Pins;
use super::types::{Definition, Entry, EntryKind, NAME_LIMIT, OnFailure};
use hookbox_agents::borrowed::Borrower;
use hookbox_agents::{Agent, Call, EventKind, matcher};
use hookbox_common::project::Project;
use hookbox_common::scrub::scrub_lines;
use hookbox_common::{Error, Result, text};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const SCRIPT_ENDINGS: &[&str] =
    &["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "ps1", "jq", "awk"];

/// The layers of settings, in the order in which they run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// The default guards.
    BuiltIn,
    /// The administrator's file.
    System,
    /// The user's file.
    User,
    /// A file in the project.
    Project,
    /// The file named by `--config`.
    Config,
}

/// The file that some hooks came from.
#[derive(Debug)]
pub struct Origin {
    /// Its layer.
    pub layer: Layer,
    /// Its path. The built-in guards have none.
    pub file: Box<Path>,
    /// For a project's file, the folder that holds `.hookbox`.
    pub root: Option<Box<Path>>,
    /// Lists of public keys. A plugin must be signed by one key of each list.
    pub trusted_keys: Vec<Vec<String>>,
}

/// Whether the user has agreed to a hook.
#[derive(Debug, Clone)]
pub enum Standing {
    /// It needs no approval.
    Trusted,
    /// The project's file has it in an approved form. These are the contents that have been approved
    /// with it, newest first.
    Approved(Vec<Pins>),
    /// It was approved, but the project's file no longer has it in this form.
    Outdated(Pins),
    /// It is outdated, and the form that takes its place is waiting.
    Superseded(Pins),
    /// It can only tighten, so it runs with no approval. Its text is kept from the model.
    Unapproved,
    /// It does not run until `hookbox trust`.
    Waiting,
    /// It does not run, since the user has refused the project's hooks.
    Refused,
}

/// One hook of a policy.
#[derive(Debug, Clone)]
pub struct Hook {
    /// What the settings say.
    pub definition: Definition,
    /// The file that says it.
    pub origin: Arc<Origin>,
    /// Its line there, or 0.
    pub line: usize,
    /// Whether it may run.
    pub standing: Standing,
    /// Why it fails without running.
    pub fault: Option<Error>,
}

impl Hook {
    /// Makes a hook of a file's entry.
    pub fn new(listed: Listed, origin: &Arc<Origin>, standing: Standing) -> Self {
        Self { definition: listed.definition, origin: origin.clone(), line: listed.line, standing, fault: listed.fault }
    }

    /// The hook's own keys.
    pub fn entry(&self) -> &Entry {
        &self.definition.entry
    }

    /// Whether it runs in the sandbox.
    pub fn is_wasm(&self) -> bool {
        self.entry().kind == EntryKind::Wasm
    }

    /// Whether it is a command, or a plugin that may start some.
    pub fn starts_programs(&self) -> bool {
        !self.is_wasm() || !self.entry().grants().run.is_empty()
    }

    /// Whether it starts programs, and its grants confine them.
    pub fn is_confined(&self) -> bool {
        self.starts_programs() && self.entry().has_confining_grants()
    }

    /// Its `name`, or else its module's or the start of its command.
    pub fn name(&self) -> String {
        self.entry().name()
    }

    /// Its name in what the model may be told. A command may hold a credential anywhere, so of that
    /// only the program is shown, with its script or exit code.
    pub(crate) fn public_name(&self) -> String {
        let entry = self.entry();
        if self.is_unapproved() {
            return entry.builtin().unwrap_or("unapproved").into();
        }
        let (None, None, Some(command)) = (&entry.name, &entry.module, &entry.command) else {
            return self.name();
        };
        let words = shlex::split(&command.replace('\\', "/")).unwrap_or_default();
        let words = words.iter().skip_while(|word| word.contains('=') || ["env", "export"].contains(&word.as_str()));
        let mut names = words.map(|word| word.rsplit('/').next().unwrap_or_default().trim_end_matches(';'));
        let mut shown = names.next().unwrap_or("unnamed").to_owned();
        if let Some(second) = names.next().filter(|word| Self::is_script_name(word) || word.parse::<u8>().is_ok()) {
            shown = format!("{shown} {second}");
        }
        text::one_line(&scrub_lines(&shown[..shown.floor_char_boundary(NAME_LIMIT)]))
    }

    pub(crate) fn is_script_name(word: &str) -> bool {
        word.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending))
    }

    /// Where it is defined, as `file:line`.
    pub fn place(&self) -> String {
        match (self.origin.file.display().to_string(), self.line) {
            (file, _) if file.is_empty() => "built in".into(),
            (file, 0) => file,
            (file, line) => format!("{file}:{line}"),
        }
    }

    /// Whether a message about it already starts with its place.
    pub fn is_placed_in(&self, message: &str) -> bool {
        self.line > 0 && message.starts_with(&*self.origin.file.to_string_lossy())
    }

    /// Where its relative grants start: at its own project's root in this checkout, or else at the event's.
    pub(crate) fn grants_root(&self, project: &Project) -> PathBuf {
        project.in_this_checkout(self.origin.root.as_deref().unwrap_or(&project.root))
    }

    /// How long one run may take.
    pub fn timeout(&self) -> Duration {
        let default = if self.starts_programs() { 60_000 } else { 5_000 };
        Duration::from_millis(self.entry().timeout.unwrap_or(default).into())
    }

    /// What its approvals cover, newest first.
    pub fn pins(&self) -> &[Pins] {
        match &self.standing {
            Standing::Approved(pins) => pins,
            Standing::Outdated(pins) | Standing::Superseded(pins) => std::slice::from_ref(pins),
            Standing::Trusted | Standing::Unapproved | Standing::Waiting | Standing::Refused => &[],
        }
    }

    /// Whether its approvals cover any of the project's scripts.
    pub(crate) fn has_pinned_files(&self) -> bool {
        self.pins().iter().any(|pins| !pins.files.is_empty())
    }

    /// Whether it is left out for want of the user's approval.
    pub fn is_skipped(&self) -> bool {
        matches!(self.standing, Standing::Waiting | Standing::Refused)
    }

    /// Whether it runs although nobody has approved it.
    pub fn is_unapproved(&self) -> bool {
        matches!(self.standing, Standing::Unapproved)
    }

    /// Whether it is a plugin that runs on as it was approved, and that nothing is waiting to replace.
    pub fn is_only_outdated(&self) -> bool {
        self.is_wasm() && matches!(self.standing, Standing::Outdated(_))
    }

    /// Its name among the built-in guards whose stops can be lifted.
    pub fn guard(&self) -> Option<&str> {
        self.entry().builtin().filter(|name| LIFTABLE_GUARDS.contains(name))
    }

    /// How the calling agent runs it, if it is a hook of Claude Code's that this agent runs too.
    pub(crate) fn borrower(&self, call: &Call) -> Option<&'static Borrower> {
        if self.definition.agent.as_deref() != Some(Agent::LENDER.name()) {
            return None;
        }
        Borrower::of(call).filter(|borrower| match self.origin.layer {
            Layer::Project | Layer::Config => true,
            Layer::User => borrower.reads_user_settings,
            Layer::BuiltIn | Layer::System => false,
        })
    }

    /// Whether it is listed under this event. That involves no pattern, so it is safe to ask of a
    /// hook that nobody has approved.
    pub(crate) fn listens_to(&self, call: &Call) -> bool {
        let Definition { event, agent, .. } = &self.definition;
        if let Some(borrower) = self.borrower(call) {
            return borrower.fires(event, call);
        }
        match agent {
            Some(agent) => agent == call.agent().name() && call.is_named(event),
            None => EventKind::parse(event) == Some(call.event().kind) || call.is_named(event),
        }
    }

    pub(crate) fn matches(&self, call: &Call) -> Result<bool> {
        let pattern = self.definition.matcher.as_str();
        if matcher::matches_all(pattern) {
            return Ok(true);
        }
        match (self.borrower(call), &self.definition.agent) {
            (Some(borrower), _) => borrower.matches(pattern, call),
            (None, Some(_)) => call.matches_natively(pattern),
            (None, None) => matcher::matches_event(pattern, call.event()),
        }
    }

    /// Whether its approval counts. A hook that approves `ls` in a shell has not approved an unknown
    /// tool that seems to run `ls`, perhaps on another machine, unless its matcher names that tool.
    pub(crate) fn may_approve(&self, call: &Call) -> bool {
        let Some(tool) = call.event().tool.as_ref().filter(|tool| !tool.guessed_names.is_empty()) else {
            return true;
        };
        let pattern = &self.definition.matcher;
        match &self.definition.agent {
            Some(_) => true,
            None if matcher::matches_all(pattern) => !tool.has_guessed_command(),
            None => matcher::matches_names(pattern, &tool.sure_names().collect::<Vec<_>>()).unwrap_or(false),
        }
    }

    /// Marks a fault for which it never got to see the call. That blocks, unless it says `warn`.
    pub(crate) fn unjudged(&self, fault: Error) -> Error {
        if self.entry().on_failure == Some(OnFailure::Warn) { fault } else { fault.own() }
    }

    /// Whether it is the default `undo` hook. That is no guard, so its failure must not lock the user out.
    pub(crate) fn only_keeps_copies(&self) -> bool {
        self.origin.layer == Layer::BuiltIn && self.entry().builtin() == Some("undo")
    }

    /// Whether the action is stopped, or the output withheld, when Hookbox cannot get its judgement.
    pub(crate) fn blocks_unjudged(&self, call: &Call) -> bool {
        if self.only_keeps_copies() {
            return false;
        }
        let kind = call.event().kind;
        let guards_output = kind.has_output() && (self.definition.bare || self.may_redact());
        self.blocks_on_failure(call) || (!self.entry().cannot_decide() && (kind.is_gate() || guards_output))
    }

    /// Whether this failure stops the action, or withholds the output.
    pub(crate) fn blocks_with(&self, fault: &Error, call: &Call) -> bool {
        if fault.is_own() { self.blocks_unjudged(call) } else { self.blocks_on_failure(call) }
    }

    /// Whether its failure stops the action, or withholds the output.
    pub(crate) fn blocks_on_failure(&self, call: &Call) -> bool {
        let kind = call.event().kind;
        let by_default =
            self.is_wasm() && (kind.is_gate() || (kind.has_output() && self.entry().grants().modify_output));
        let blocks = self.entry().on_failure.map_or(by_default, |choice| choice == OnFailure::Block);
        blocks && !call.ends_turn() && !self.entry().cannot_decide()
    }

    /// Whether it might redact output. Any command without `grants` might, but claw's never can.
    pub(crate) fn may_redact(&self) -> bool {
        let is_free = !self.is_wasm() && self.entry().grants.is_none() && !self.definition.bare;
        (is_free || self.entry().grants().modify_output) && !self.entry().is_async
    }
}

//! Spares a hook a second run where the agent fires several events for one action.
//!
//! Every event is judged in full. Only a hook's run is replaced, by the answer that it has already
//! given to the same facts, so remembering saves work and changes no decision.

use super::Plan;
use crate::policy::Policy;
use crate::settings::Hook;
use crate::store::Dirs;
use crate::store::memo::{ActionFile, ActionMemo, Consent, Rewritten};
use hookbox_agents::{Ability, Call, Outcome, ToolCall, Verdict, hook_input};
use hookbox_common::text;
use serde_json::{Map, Value};
use std::time::{Duration, Instant};

/// How long to wait for another event of the action, when there is no deadline.
const WAIT_LIMIT: Duration = Duration::from_secs(120);
/// The arguments of a shell tool that only repeat the event's `cwd`.
const FOLDER_ARGUMENTS: [&str; 2] = ["cwd", "working_directory"];

/// What is known from the earlier events of one action. Most events are alone, and have none.
#[derive(Default)]
pub(super) struct Memory {
    /// It stays locked, so that events that arrive together take turns.
    file: Option<ActionFile>,
    route: String,
    memo: ActionMemo,
}

impl Memory {
    pub(super) async fn open(dirs: &Dirs, plan: &Plan, deadline: Option<Instant>) -> Option<Self> {
        if plan.fault.is_some() || plan.steps.is_empty() {
            return None;
        }
        let (route, action) = route_and_action(&plan.call, &plan.policy)?;
        let mut file = ActionFile::open(dirs, action).ok()?;
        let until = deadline.unwrap_or_else(|| Instant::now() + WAIT_LIMIT);
        tokio::time::timeout_at(until.into(), file.lock()).await.ok()?.ok()?;
        Some(Self { memo: file.read(&route).unwrap_or_default(), file: Some(file), route })
    }

    pub(super) fn is_first_event(&self) -> bool {
        self.memo.routes.is_empty()
    }

    /// The key stands for one hook, by its place in the policy, and all that it is told of this call.
    pub(super) fn key(&self, index: usize, hook: &Hook, call: &Call) -> Option<String> {
        self.file.as_ref()?;
        Some(text::key([&index.to_le_bytes()[..], &facts(hook, call)?]))
    }

    /// A hook's earlier answer, without the text that has been passed on since.
    pub(super) fn recall(&self, key: &str) -> Option<Outcome> {
        let answer = self.memo.answer(key)?;
        let mut outcome: Outcome =
            if answer.is_empty() { Outcome::default() } else { serde_json::from_str(&answer).ok()? };
        outcome.message = None;
        if self.memo.has_given_context {
            outcome.context = None;
        }
        Some(outcome)
    }

    pub(super) fn remember(&mut self, key: &str, outcome: &Outcome) {
        if *outcome == Outcome::default() {
            self.memo.add_answer(key, "");
        } else if let Ok(answer) = serde_json::to_string(outcome) {
            self.memo.add_answer(key, &answer);
        }
    }

    /// The hooks that made the input which this event shows. They must not rewrite it again.
    pub(super) fn rewriters(&self, call: &Call) -> &[usize] {
        match &self.memo.rewritten {
            // An event that cannot rewrite comes after the one that can, and may show fewer arguments.
            Some(rewritten) if !call.can(Ability::RewriteInput) || rewritten.input == input_digest(call) => {
                &rewritten.hooks
            }
            _ => &[],
        }
    }

    /// Whether the user has already lifted this hook's stop, on an earlier event of this action.
    pub(super) fn has_consent(&self, call: &Call, hook: usize, verdict: Verdict) -> bool {
        self.memo.consent.as_ref().is_some_and(|consent| {
            let has_moved = consent.folder.as_ref().zip(folder_digest(call)).is_some_and(|(then, now)| *then != now);
            !has_moved && consent.stops.iter().any(|(lifted, was)| *lifted == hook && verdict <= *was)
        })
    }

    pub(super) fn add_consent(&mut self, call: &Call, stops: Vec<(usize, Verdict)>) {
        self.memo.consent = Some(Consent { folder: folder_digest(call), stops });
    }

    /// `rewriters` are the hooks whose new input the agent is about to be given. A memo that
    /// cannot be written only means judging again.
    pub(super) fn save(mut self, dirs: &Dirs, plan: &Plan, rewriters: Vec<usize>) {
        let Some(mut file) = self.file else {
            return;
        };
        self.memo.routes.push(self.route);
        self.memo.has_given_context |= plan.call.can(Ability::Context);
        _ = file.write(&mut self.memo);
        // A later event shows the new input, and so looks like another action.
        if !rewriters.is_empty()
            && let Some((_, action)) = route_and_action(&plan.call, &plan.policy)
        {
            self.memo.rewritten = Some(Rewritten { input: input_digest(&plan.call), hooks: rewriters });
            _ = ActionFile::open(dirs, action).and_then(|mut file| file.write(&mut self.memo));
        }
    }
}

/// The route by which the call came, and a digest of its action under these settings.
fn route_and_action(call: &Call, policy: &Policy) -> Option<(String, String)> {
    let (route, action) = call.route_and_action()?;
    Some((route, text::key([action, policy.fingerprint()])))
}

/// All that a hook is told. Every field of the event counts, but for the differences named here,
/// which are only two ways to word one fact.
fn facts(hook: &Hook, call: &Call) -> Option<Vec<u8>> {
    if hook.definition.agent.is_some() && hook.borrower(call).is_none() {
        return serde_json::to_vec(&**call.payload()).ok();
    }
    let mut event = call.event().clone();
    if let Some(tool) = &mut event.tool {
        tool.arguments = arguments_without_folder(tool);
        tool.id = None;
        if let Some(output) = &mut tool.output {
            output.truncate(output.trim_end_matches('\n').len());
        }
        // These hooks get the same `tool_name`, however the agent spells it.
        let gets_portable_name = !hook.is_wasm() && hook_input::is_deepv_spelling(call.event(), &hook.definition.event);
        if gets_portable_name || hook.borrower(call).is_some() {
            tool.native_name.clear();
        }
    }
    serde_json::to_vec(&event).ok()
}

fn arguments_without_folder(tool: &ToolCall) -> String {
    let is_shell = tool.command.is_some() && tool.mcp_server.is_none();
    if is_shell && let Ok(mut arguments) = serde_json::from_str::<Map<String, Value>>(&tool.arguments) {
        arguments.retain(|key, _| !FOLDER_ARGUMENTS.contains(&key.as_str()));
        return Value::Object(arguments).to_string();
    }
    tool.arguments.clone()
}

fn input_digest(call: &Call) -> String {
    text::key(call.event().tool.as_ref().map(arguments_without_folder))
}

/// Only a shell command's meaning depends on its folder, since other tools' paths are resolved.
fn folder_digest(call: &Call) -> Option<String> {
    let event = call.event();
    event.command().map(|_| text::key([&event.cwd]))
}

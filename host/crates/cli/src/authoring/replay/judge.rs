//! Judges past events again, and keeps those that come out differently.

use super::gist::Gist;
use crate::authoring::rehearsal::Caveats;
use anyhow::Result;
use hookbox_agents::{Call, Event, EventKind};
use hookbox_engine::audit::{Line, Redactor};
use hookbox_engine::settings::Layer;
use hookbox_engine::{Hookbox, Policy};
use jiff::Timestamp;
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

#[derive(Default, Serialize)]
pub(super) struct Found {
    pub events: usize,
    pub changes: Vec<Change>,
    pub warnings: Caveats,
}

#[derive(Serialize)]
pub(super) struct Change {
    pub time: Timestamp,
    pub agent: &'static str,
    pub session: String,
    pub project: String,
    pub event: String,
    /// The tool and its main argument, or the prompt, without secrets.
    pub input: String,
    pub before: Gist,
    pub after: Gist,
}

pub(super) struct Judge<'a> {
    host: &'a Hookbox,
    /// The layers of each project whose policy has been looked at.
    projects: HashSet<Vec<PathBuf>>,
    /// What knows the secrets of each working folder.
    redactors: HashMap<String, Redactor>,
    pub found: Found,
}

impl<'a> Judge<'a> {
    pub(super) fn new(host: &'a Hookbox) -> Self {
        Self { host, projects: HashSet::new(), redactors: HashMap::new(), found: Found::default() }
    }

    pub(super) fn host(&self) -> &Hookbox {
        self.host
    }

    /// `then` is the recorded decision. A call from a transcript has none.
    pub(super) async fn event(&mut self, call: Call, time: Timestamp, then: Option<&Line<'_>>) -> Result<()> {
        if !self.projects.contains(&call.project().layers) {
            self.projects.insert(call.project().layers.clone());
            let policy = self.host.policy(call.project());
            self.found.warnings.add_policy(&policy)?;
            if then.is_none() {
                self.warn_of_other_events(&policy, &call);
            }
        }
        let event = call.shared_event();
        let report = self.host.run(self.host.plan(call), None).await;
        self.found.events += 1;
        let now = Line::of(&report, &Redactor::default());
        for hook in now.hooks.iter().filter(|hook| hook.outcome == "skipped") {
            let what = if then.is_some() { "was taken to answer as it did then" } else { "was not run" };
            self.found.warnings.add(format!("the command hook `{}` {what}; --run-commands runs it", hook.name));
        }
        let before = then.map(|then| Gist::of(then, None)).unwrap_or_default();
        let after = Gist::of(&now, then);
        if after.is_like(&before) || (then.is_none() && !after.interferes()) {
            return Ok(());
        }
        let redactor = self.redactors.entry(event.cwd.clone()).or_insert_with(|| Redactor::knowing(&report.facts));
        let without_secrets = |gist: Gist| {
            let reasons = gist.reasons.iter().map(|reason| redactor.without_known_values(reason)).collect();
            Gist { reasons, ..gist }
        };
        self.found.changes.push(Change {
            time,
            agent: event.agent,
            session: now.session.into(),
            project: now.project.into(),
            event: now.event.into(),
            input: summary(&event, redactor),
            before: without_secrets(before),
            after: without_secrets(after),
        });
        Ok(())
    }

    fn warn_of_other_events(&mut self, policy: &Policy, call: &Call) {
        for hook in policy.hooks.iter().filter(|hook| hook.origin.layer != Layer::BuiltIn) {
            let event = &hook.definition.event;
            let kind = EventKind::parse(event).or(call.agent().event(event).map(|spec| spec.kind));
            if kind.is_some_and(|kind| kind != EventKind::BeforeTool) {
                self.found.warnings.add(format!("only tool calls are judged, so the hooks on {event} did not run"));
            }
        }
    }
}

fn summary(event: &Event, redactor: &Redactor) -> String {
    match &event.tool {
        Some(tool) => {
            let input = redactor.input(tool).unwrap_or_else(|| redactor.all_lines(&tool.arguments));
            format!("{} {input}", tool.name)
        }
        None => redactor.first_line(event.prompt.as_deref().unwrap_or_default()),
    }
}

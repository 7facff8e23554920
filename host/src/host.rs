//! The host that a program keeps.

use crate::workers::Workers;
use crate::{Agent, Event, Options, Report};
use hookbox_agents::Call;
use hookbox_common::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The hook host. Keep one for as long as the program runs: it holds the compiled plugins, and
/// notices by itself when settings change. Tasks and threads can share it.
///
/// Judging never fails: whatever goes wrong is part of the decision. Dropping the future stops the
/// event's hooks.
pub struct Hookbox {
    engine: Arc<hookbox_engine::Hookbox>,
    workers: Workers,
    deadline: Option<Duration>,
}

impl Hookbox {
    /// Makes a host and starts its threads. Settings and plugins are loaded by the first event.
    pub fn new(options: Options) -> Self {
        Self { deadline: options.deadline, engine: Arc::new(options.into_engine()), workers: Workers::start() }
    }

    /// Judges a portable event.
    pub async fn judge(&self, event: &Event) -> Report {
        match serde_json::to_vec(event) {
            Ok(json) => self.handle(Agent::GENERIC, &json).await,
            Err(fault) => {
                let name = serde_json::json!(event.kind);
                let fault = Error::new("the event cannot be written as JSON").with_detail(fault);
                self.refuse(Call::receive(Agent::GENERIC.0, b"", name.as_str()), fault).await
            }
        }
    }

    /// Judges an event in an agent's own JSON.
    pub async fn handle(&self, agent: Agent, event: &[u8]) -> Report {
        self.handle_on_workers(agent, None, event).await
    }

    /// Does the same as [`Self::handle`], for an agent whose JSON does not say which event it is.
    pub async fn handle_named(&self, agent: Agent, name: &str, event: &[u8]) -> Report {
        self.handle_on_workers(agent, Some(name), event).await
    }

    /// Blocks until plugins that a deadline has left compiling are in the cache. A short-lived
    /// program calls this before it exits, or its next run has to compile them again.
    pub fn finish(&self) {
        self.engine.finish();
    }

    async fn handle_on_workers(&self, agent: Agent, name: Option<&str>, event: &[u8]) -> Report {
        let deadline = self.deadline.and_then(|limit| Instant::now().checked_add(limit));
        let engine = self.engine.clone();
        let owned_name = name.map(String::from);
        let owned_event = event.to_vec();
        let work = async move {
            let call = Call::receive(agent.0, &owned_event, owned_name.as_deref());
            drop(owned_event);
            Report::from_engine(engine.run(engine.plan(call), deadline).await)
        };
        match self.workers.run(work).await {
            Ok(report) => report,
            Err(fault) => self.refuse(Call::receive(agent.0, event, name), fault).await,
        }
    }

    /// Refuses on the caller's thread, since the workers may be what has failed. No hook runs, so
    /// this needs no runtime.
    async fn refuse(&self, call: Call, fault: Error) -> Report {
        let plan = self.engine.plan(call.with_fault(fault));
        Report::from_engine(Box::pin(self.engine.run(plan, None)).await)
    }
}

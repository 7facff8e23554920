//! A linked plugin, and one run of it in a fresh instance.

use super::bindings::{self, Hook as Exports, HookPre};
use super::cache::{Compiled, Recipe};
use super::guest::Guest;
use super::{failure, link, timeout};
use crate::backend::{Finished, check_outcome, timed_out};
use crate::settings::Hook;
use hookbox_agents::{Event, Outcome, Verdict};
use hookbox_common::{Result, error};
use std::time::Instant;
use wasmtime::Store;

pub(crate) struct Plugin {
    linked: HookPre<Guest>,
    /// The config to pass before each event, for a plugin that is not a snapshot taken after it.
    pending_config: Option<String>,
}

impl Plugin {
    pub(super) fn link(compiled: Compiled, recipe: &Recipe) -> Result<Self> {
        Ok(Self {
            linked: link::link(&compiled.component, recipe)?,
            pending_config: (!compiled.is_snapshot).then(|| recipe.config.clone()),
        })
    }

    async fn start(&self, store: &mut Store<Guest>) -> Result<Exports> {
        let exports = self.linked.instantiate_async(&mut *store).await;
        let exports = exports.map_err(|trap| failure::explain(&trap, store.data()))?;
        if let Some(config) = &self.pending_config {
            configure(&exports, store, config).await?;
        }
        Ok(exports)
    }

    /// Whether it starts and accepts its config.
    pub(super) async fn check(&self, hook: &Hook) -> Result<()> {
        let mut store = Guest::without_grants(hook.entry().limits).into_store(self.linked.engine());
        let started = tokio::time::timeout(hook.timeout(), self.start(&mut store)).await;
        started.map_err(|_| timed_out(hook))?.map(drop)
    }

    pub(super) async fn on_event(&self, guest: Guest, hook: &Hook, event: &Event) -> Finished {
        let started = Instant::now();
        let mut store = guest.into_store(self.linked.engine());
        let result = timeout::within(hook.timeout(), self.call(&mut store, hook, event)).await;
        Finished {
            result: result.unwrap_or_else(|| Err(timed_out(hook))).map_err(failure::blame),
            log: store.data().log.text(),
            elapsed: started.elapsed(),
        }
    }

    async fn call(&self, store: &mut Store<Guest>, hook: &Hook, event: &Event) -> Result<Outcome> {
        let exports = self.start(store).await?;
        store.data_mut().give_grants();
        let root = store.data_mut().project_root()?;
        let answer = bindings::lend(event, &root, async |event| exports.call_on_event(&mut *store, event).await).await;
        let guest = store.data_mut();
        if let Some(violation) = guest.http.violation() {
            return Err(violation);
        }
        let answer = answer.map_err(|trap| failure::explain(&trap, guest))?;
        let mut outcome =
            bindings::outcome(answer.map_err(|message| {
                failure::with_refusal(error!("it reported an error").with_detail(message), guest)
            })?)?;
        outcome.rule = guest.rule.take();
        check_outcome(hook, &outcome)?;
        // A full disk must not cost a deny.
        let stops = outcome.verdict == Verdict::Deny || outcome.halt;
        guest.commit_state().or_else(|fault| if stops { Ok(()) } else { Err(fault.own()) })?;
        Ok(outcome)
    }
}

pub(super) async fn configure(exports: &Exports, store: &mut Store<Guest>, config: &str) -> Result<()> {
    let answer = exports.call_configure(&mut *store, &config.into()).await;
    let answer = answer.map_err(|trap| failure::explain(&trap, store.data()).preceded_by("in `configure`, "))?;
    answer.map_err(|message| error!("it rejected its config").with_detail(message))
}

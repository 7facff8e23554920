//! The policy that a command is about, and whether its hooks can run.

use crate::ui;
use anyhow::{Result, ensure};
use hookbox_agents::{Agent, EventKind, matcher};
use hookbox_common::Error;
use hookbox_common::project::Project;
use hookbox_engine::Policy;
use hookbox_engine::plugin::{self, Description};
use hookbox_engine::settings::module::Module;
use hookbox_engine::settings::{GrantName, Hook};
use hookbox_engine::store::Dirs;
use hookbox_engine::{Hookbox, Options};
use std::path::PathBuf;
use std::sync::Arc;

/// Which settings a command is about.
#[derive(clap::Args, Default)]
pub(crate) struct Settings {
    /// Use this file in place of the built-in, user and project hooks
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl Settings {
    /// The options of a host that judges one event, or none.
    pub(crate) fn options(&self) -> Options {
        Options { config: self.config.clone(), long_lived: false, ..Options::default() }
    }

    /// The options of a host that keeps the policy from one event to the next.
    pub(crate) fn for_many_events(&self, run_commands: bool) -> Options {
        Options { run_commands, long_lived: true, ..self.options() }
    }

    /// Reads them for the project around the working folder.
    pub(crate) fn load(&self) -> Loaded {
        Loaded::new(self.options(), Project::here())
    }
}

pub(crate) struct Loaded {
    host: Hookbox,
    pub project: Project,
    pub policy: Arc<Policy>,
}

impl Loaded {
    pub(crate) fn new(options: Options, project: Project) -> Self {
        let host = Hookbox::new(options);
        Self { policy: host.policy(&project), host, project }
    }

    pub(crate) fn dirs(&self) -> &Dirs {
        self.host.dirs()
    }

    /// The mistakes that belong to no hook and leave the others running.
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Error> {
        let unapproved = self.policy.unapproved_problems.iter().map(|(_, problem)| problem);
        self.policy.problems.iter().chain(unapproved)
    }

    /// Compiles a wasm hook now, so that no event has to wait for it, and tries its config.
    pub(crate) fn prepare(&self, hook: &Hook) -> Result<()> {
        hook.fault.clone().map_or(Ok(()), Err)?;
        if !hook.is_wasm() && !hook.is_confined() {
            return Ok(());
        }
        let _spinner = ui::busy(format_args!("Compiling {}", hook.name()));
        Ok(crate::runtime::block_on(self.host.prepare(hook, &self.project))??)
    }

    /// Prepares a hook, and fails if it can be seen now that the hook would. Returns what its
    /// plugin says about itself.
    pub(crate) fn verify(&self, hook: &Hook) -> Result<Option<Description>> {
        self.prepare(hook)?;
        let agent = hook.definition.agent.as_ref().and_then(|name| name.parse::<Agent>().ok());
        if agent.is_none_or(|agent| agent.setup().has_regex_matchers) {
            matcher::check(&hook.definition.matcher)?;
        }
        if !hook.is_wasm() {
            return Ok(None);
        }
        let about = plugin::inspect(&Module::of(hook, self.dirs())?.read()?.0)?.description;
        let is_held = |name| hook.entry().grants().each().any(|held| held.name == name);
        for grant in about.iter().flat_map(|about| about.grants.each()).filter(|grant| is_of_use(grant.name, hook)) {
            ensure!(
                is_held(grant.name),
                "the plugin says that it needs the grant `{grant}`, which its entry does not give"
            );
        }
        Ok(about)
    }
}

/// A plugin on several events needs each grant only where it can be used.
fn is_of_use(grant: GrantName, hook: &Hook) -> bool {
    let kind = EventKind::parse(&hook.definition.event);
    match grant {
        GrantName::Approve | GrantName::ModifyInput => kind.is_none_or(EventKind::is_gate),
        GrantName::ModifyOutput => kind.is_none_or(EventKind::has_output),
        // Without it a plugin still works, and is told that Hookbox cannot tell what is at stake.
        GrantName::Undo => false,
        _ => true,
    }
}

//! What cases run against: whole settings, or one pack or plugin alone.

use super::cases::Case;
use crate::authoring::rehearsal::Caveats;
use crate::packages::Package;
use anyhow::{Context, Result, bail};
use hookbox_agents::{Agent, Call, Place};
use hookbox_common::paths;
use hookbox_common::project::Project;
use hookbox_engine::plugin::Description;
use hookbox_engine::settings::Grants;
use hookbox_engine::settings::module::Source;
use hookbox_engine::store::Dirs;
use hookbox_engine::{Hookbox, Options};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Where a plugin's or a pack's own cases take place, so that they mean the same on every machine.
const HOME: &str = "/home/user";
const PROJECT: &str = "/home/user/project";

pub(super) enum Subject {
    Settings(Options),
    /// These options have no settings but those that include the pack.
    Pack(Options),
    Plugin {
        module: String,
        description: Box<Description>,
    },
}

impl Subject {
    /// With `is_trusted`, the plugin also gets the grants that reach outside the sandbox.
    pub(super) fn plugin(module: &str, is_trusted: bool, caveats: &mut Caveats) -> Result<Self> {
        let source = Source::parse(module, &std::env::current_dir()?)?;
        let mut description = Package::inspect(&source, Package::description)?.1;
        let wanted = &description.grants;
        let Grants { approve, modify_input, modify_output, context, undo, .. } = *wanted;
        let inside = Grants { approve, modify_input, modify_output, context, undo, ..Grants::default() };
        if !is_trusted {
            for grant in wanted.beyond(&inside) {
                caveats.add(format!("{module} was not given the grant `{grant}`; --all-grants gives it"));
            }
            description.grants = inside;
        }
        if description.events.is_empty() {
            description.events = Agent::GENERIC.events().iter().map(|spec| spec.name.into()).collect();
        }
        let module = match source {
            Source::File(path) => paths::portable(&path),
            _ => module.into(),
        };
        Ok(Self::Plugin { module, description: description.into() })
    }

    /// Starts a session, with empty state. With `has_files`, its cases supply the project's files.
    pub(super) fn start(&self, has_files: bool, caveats: &mut Caveats) -> Result<Session<'_>> {
        let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
        let empty_project = || -> Result<PathBuf> {
            let root = paths::resolve(scratch.path()).join("project");
            fs::create_dir(&root).context("cannot create a temporary folder")?;
            Ok(root)
        };
        let mut stand_in = None;
        let (host, home, root) = match self {
            Self::Settings(options) => {
                let (host, project) = (Hookbox::rehearsal(options.clone())?, Project::here());
                caveats.add_policy(&host.policy(&project))?;
                if has_files {
                    stand_in = Some(project.copied_to(&empty_project()?));
                }
                (host, paths::home(), stand_in.as_ref().unwrap_or(&project).agent_root.clone())
            }
            Self::Pack(options) => {
                let host = Hookbox::rehearsal(options.clone())?;
                let policy = host.policy(&Project::here());
                let mut own = policy.hooks.iter().filter(|hook| hook.definition.pack.is_some());
                let is_real = has_files || own.any(|hook| !hook.is_wasm() || needs_folders(hook.entry().grants()));
                (host, HOME.into(), if is_real { empty_project()? } else { PROJECT.into() })
            }
            Self::Plugin { description, .. } => {
                let is_real = has_files || needs_folders(&description.grants);
                let root = if is_real { empty_project()? } else { PROJECT.into() };
                (Hookbox::rehearsal(alone(settings_file(&scratch)))?.for_one_use(), HOME.into(), root)
            }
        };
        Ok(Session { subject: self, host, home, root, stand_in, scratch })
    }
}

/// A granted folder is a real one, and so is that in which a program runs.
fn needs_folders(grants: &Grants) -> bool {
    !grants.read.is_empty() || !grants.write.is_empty() || !grants.run.is_empty()
}

fn settings_file(scratch: &TempDir) -> PathBuf {
    scratch.path().join("settings.json")
}

/// A host that takes nothing from this machine but compiled plugins.
fn alone(config: PathBuf) -> Options {
    let dirs = Dirs {
        system_settings: "/nonexistent/hookbox/settings.json".into(),
        config: Path::new(HOME).join(".config/hookbox"),
        ..Dirs::from_env()
    };
    // The plugin holds the grant `run` only after `--all-grants`.
    Options { config: Some(config), dirs, run_commands: true, long_lived: true }
}

/// One file's cases, as one agent sends them. State carries over from each to the next.
pub(super) struct Session<'a> {
    subject: &'a Subject,
    pub host: Hookbox,
    home: PathBuf,
    root: PathBuf,
    /// The temporary project that has the real one's settings, if the cases supply files.
    stand_in: Option<Project>,
    scratch: TempDir,
}

impl Session<'_> {
    /// Sets the host up for a case, and words its event. An agent may have no such event.
    pub(super) fn prepare(&self, case: &Case, agent: Agent) -> Result<Option<Call>> {
        match self.subject {
            Subject::Plugin { module, description } => {
                let Description { name, grants, matcher, events, .. } = &**description;
                let name = Some(name).filter(|name| !name.is_empty());
                let hook =
                    json!({"type": "wasm", "module": module, "name": name, "grants": grants, "config": case.config});
                let groups = json!([{"matcher": matcher, "hooks": [hook]}]);
                let hooks: Value = events.iter().map(|event| (event.clone(), groups.clone())).collect();
                let (file, settings) = (settings_file(&self.scratch), json!({"hooks": hooks}).to_string());
                // The host reads the file again whenever it has been written.
                if !fs::read_to_string(&file).is_ok_and(|old| old == settings) {
                    fs::write(file, settings)?;
                }
            }
            Subject::Settings(_) | Subject::Pack(_) if case.config.is_some() => {
                bail!("`config` is one plugin's, and this runs against whole settings; name the plugin with --module")
            }
            Subject::Settings(_) | Subject::Pack(_) => {}
        }
        for (name, text) in &case.files {
            let file = self.root.join(name);
            let written = fs::create_dir_all(file.parent().unwrap_or(&self.root)).and_then(|()| fs::write(&file, text));
            written.with_context(|| format!("cannot make the file `{name}`"))?;
        }
        let mut event = case.event();
        let stated = |key: &str, base: &Path| Some(paths::absolute(event[key].as_str()?, base, &self.home));
        let home = stated("home", &self.root).unwrap_or(self.home.clone());
        let root = stated("project_root", &self.root).unwrap_or(self.root.clone());
        let of_case = case.cwd.as_ref().map(|cwd| paths::absolute(cwd, &root, &home));
        let cwd = of_case.or(stated("cwd", &root)).unwrap_or(root.clone());
        event["cwd"] = paths::portable(&cwd).into();
        if event["session"].is_null() {
            event["session"] = "test".into();
        }
        let call = |agent, payload| {
            Call::new(
                agent,
                payload,
                None,
                Place {
                    home: home.clone(),
                    cwd: cwd.clone(),
                    project: Some(root.clone()),
                    stand_in: self.stand_in.clone(),
                },
            )
        };
        // A malformed event must fail, and not be skipped as one that the agent lacks.
        let generic = call(Agent::GENERIC, event.clone());
        generic.fault().cloned().map_or(Ok(()), Err)?;
        if generic.event().kind.name().is_none() {
            let (name, known) = (generic.name(), Agent::GENERIC.events().iter().map(|spec| spec.name));
            bail!("`{name}` is not a portable event{}", hookbox_common::text::suggestion(name, known));
        }
        let Some(payload) = agent.compose(&event) else { return Ok(None) };
        let composed = call(agent, payload);
        // Some agents tell hooks that a tool has run, and never show its output.
        let has_output = |call: &Call| call.event().output().is_some_and(|output| !output.is_empty());
        if has_output(&generic) && !has_output(&composed) && composed.fault().is_none() {
            return Ok(None);
        }
        Ok(Some(composed))
    }
}

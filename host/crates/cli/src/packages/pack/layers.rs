//! Goes through the layers in order, since one layer's packs may set the keys and limits of the next.

use super::resolved::Resolved;
use crate::loaded::Loaded;
use crate::packages::destination::Destination;
use crate::packages::fetch::fetch_pinned;
use crate::ui;
use anyhow::{Context, Result, bail};
use hookbox_common::{paths, project};
use hookbox_engine::settings::parse::{self, SettingsFile};
use hookbox_engine::settings::{self, Defaults, Hook, Layer, Root, Standing};
use hookbox_engine::store::Dirs;
use hookbox_engine::trust::Approval;
use hookbox_engine::{Policy, pack};
use serde_json::json;
use std::path::{Path, PathBuf};

/// The root keys of the layers so far.
#[derive(Clone, Default)]
struct Earlier(Vec<(PathBuf, Root)>);

impl Earlier {
    fn trusted_keys(&self) -> Vec<Vec<String>> {
        self.0.iter().filter_map(|(_, root)| root.trusted_keys.clone()).collect()
    }

    fn add(&mut self, file: &mut SettingsFile, path: &Path, layer: Layer, dirs: &Dirs) {
        pack::include(file, path, layer, &self.trusted_keys(), dirs);
        if layer != Layer::Project {
            self.0.extend(file.roots().map(|root| (path.into(), root.clone())));
        }
    }
}

fn of_this_machine(dirs: &Dirs) -> [(Layer, PathBuf); 2] {
    [(Layer::System, dirs.system_settings.clone()), (Layer::User, dirs.user_settings())]
}

/// Fetches the packs of every layer. Returns each one's name, and whether it is ready.
pub(in crate::packages) fn sync_packs(loaded: &Loaded, config: Option<&Path>) -> Vec<(String, Result<()>)> {
    let dirs = loaded.dirs();
    let mut files = Vec::from(of_this_machine(dirs).map(|(layer, path)| (layer, path, None)));
    match config {
        Some(config) => files.push((Layer::Config, config.into(), None)),
        None => {
            let roots = loaded.project.layers.iter();
            files.extend(roots.map(|root| (Layer::Project, root.join(project::SETTINGS), Some(root.as_path()))));
        }
    }
    let (mut earlier, mut outcomes) = (Earlier::default(), Vec::new());
    for (layer, path, root) in files {
        // The policy tells of a file that cannot be read.
        let Ok(mut file) = settings::read(&path, root) else { continue };
        let keys = pack::trusted_keys(&file, layer, &earlier.trusted_keys());
        let sync = |pack: &pack::Included| match pack.fault {
            Some(_) => Ok(()),
            None => Resolved::sync(&pack.include, &path, &keys, dirs).map(drop),
        };
        let synced: Vec<_> = file.packs.iter().map(sync).collect();
        earlier.add(&mut file, &path, layer, dirs);
        for (pack, synced) in file.packs.into_iter().zip(synced) {
            let name = pack.include.name();
            let outcome = match (synced, pack.fault) {
                (Err(fault), _) => Err(fault.context(format!("the pack `{name}`"))),
                (Ok(()), Some(fault)) => Err(fault.into()),
                (Ok(()), None) => Ok(()),
            };
            outcomes.push((name, outcome));
        }
    }
    outcomes
}

/// Fetches the packs of every layer, and returns what went wrong. The policy must then be loaded again.
pub(crate) fn fetch_packs(loaded: &Loaded) -> Vec<anyhow::Error> {
    sync_packs(loaded, None).into_iter().filter_map(|(_, outcome)| outcome.err()).collect()
}

/// Tries a pack in a settings file before that file is changed.
pub(in crate::packages) struct Trial<'a> {
    destination: &'a Destination<'a>,
    layer: Layer,
    earlier: Earlier,
}

impl<'a> Trial<'a> {
    pub(in crate::packages) fn new(destination: &'a Destination<'a>) -> Result<Self> {
        if let Some(fault) = destination.loaded.policy.faults.first() {
            bail!("{fault}");
        }
        let dirs = destination.loaded.dirs();
        let mut trial = Self { destination, layer: destination.layer, earlier: Earlier::default() };
        for (layer, path) in of_this_machine(dirs) {
            if paths::resolve(&path) == paths::resolve(&destination.file) {
                trial.layer = layer;
                break;
            }
            if let Ok(mut file) = settings::read(&path, None) {
                trial.earlier.add(&mut file, &path, layer, dirs);
                // The missing pack may be the one that says whose packs are trusted.
                if let Some(fault) = file.packs.into_iter().find_map(|pack| pack.fault) {
                    bail!("{fault}");
                }
            }
        }
        Ok(trial)
    }

    /// The keys by which the packs in these settings must be signed.
    pub(in crate::packages) fn trusted_keys(&self, text: &str) -> Result<Vec<Vec<String>>> {
        let file = parse::parse(&self.destination.file, text)?;
        Ok(pack::trusted_keys(&file, self.layer, &self.earlier.trusted_keys()))
    }

    /// The hooks that a kept pack has in these settings, unless a restriction refuses one. Nothing runs.
    pub(in crate::packages) fn admit(&self, text: &str, name: &str) -> Result<Admitted<'a>> {
        let destination = self.destination;
        let mut file = parse::parse(&destination.file, text)?;
        let mut layers = self.earlier.clone();
        layers.add(&mut file, &destination.file, self.layer, destination.loaded.dirs());
        let mut policy = Policy::default();
        policy.roots = layers.0;
        let own = file.hooks.into_iter().filter(|listed| listed.definition.pack.as_deref() == Some(name));
        let own = own.map(|listed| (listed, Standing::Trusted));
        let hooks = policy.restricted(destination.layer, &destination.file, destination.root(), own);
        for hook in &hooks {
            hook.fault.clone().map_or(Ok(()), Err).with_context(|| format!("`{}` cannot run", hook.name()))?;
        }
        file.warnings.iter().for_each(ui::warning);
        let mut guards = Vec::new();
        if Root::counts_in("defaults", self.layer) {
            for pack in file.packs.iter().filter(|pack| pack.include.name() == name) {
                for root in &pack.roots {
                    guards.extend(configured_guards(destination, root)?);
                }
            }
        }
        Ok(Admitted { destination, hooks, guards })
    }
}

/// A hook for each built-in guard to which `defaults` gives a config.
fn configured_guards(destination: &Destination, root: &Root) -> Result<Vec<Hook>> {
    let Some(Defaults::Each(guards)) = &root.defaults else {
        return Ok(Vec::new());
    };
    let hook = |(name, config)| {
        let entry = json!({"type": "wasm", "module": format!("builtin:{name}"), "config": config});
        destination.hook("BeforeTool", &json!({"hooks": [entry]}))
    };
    guards.iter().filter(|(_, config)| config.is_object()).map(hook).collect()
}

/// What would run of a pack.
pub(in crate::packages) struct Admitted<'a> {
    destination: &'a Destination<'a>,
    hooks: Vec<Hook>,
    guards: Vec<Hook>,
}

impl Admitted<'_> {
    /// Fetches, compiles and configures it all, and returns what approving the hooks would record.
    pub(in crate::packages) fn install(&self) -> Result<Vec<Approval>> {
        for guard in &self.guards {
            self.destination.make_ready(guard)?;
        }
        let install = |hook| {
            fetch_pinned(hook, self.destination.loaded.dirs())?;
            self.destination.make_ready(hook)
        };
        self.hooks.iter().map(install).collect()
    }
}

//! The settings file that `add`, `update` or `remove` changes, and the hooks in it.

use super::package::Package;
use crate::edit::Document;
use crate::loaded::{Loaded, Settings};
use crate::ui;
use anyhow::{Context, Result, bail};
use hookbox_common::{paths, project, text};
use hookbox_engine::settings::module::Source;
use hookbox_engine::settings::{Definition, Exception, Hook, Include, Layer, Standing, parse};
use hookbox_engine::trust::{Approval, Approvals, Pins};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Which settings a command changes.
#[derive(clap::Args)]
pub(super) struct Choice {
    /// Change the project's settings, not the user's
    #[arg(long, short)]
    project: bool,
    /// Change this settings file, not the user's
    #[arg(long, value_name = "FILE", conflicts_with = "project")]
    config: Option<PathBuf>,
}

impl Choice {
    pub(super) fn load(&self) -> Loaded {
        Settings { config: self.config.clone().filter(|file| file.exists()) }.load()
    }

    /// The chosen file. With no choice made: the user's, and then the project's.
    pub(super) fn destinations<'a>(&self, loaded: &'a Loaded) -> Result<Vec<Destination<'a>>> {
        Ok(match &self.config {
            Some(file) => vec![Destination { loaded, layer: Layer::Config, file: std::path::absolute(file)? }],
            None if self.project => vec![Destination::of_project(loaded)],
            None => vec![Destination::of_user(loaded), Destination::of_project(loaded)],
        })
    }
}

pub(crate) struct Destination<'a> {
    pub loaded: &'a Loaded,
    pub layer: Layer,
    pub file: PathBuf,
}

/// A hook, and where it stands in its file.
pub(super) struct Placed {
    pub hook: Hook,
    /// Its group, with no other hook in it.
    pub group: Value,
    pub is_alone: bool,
    place: [String; 5],
}

impl Placed {
    pub(super) fn place(&self) -> Vec<&str> {
        self.place.iter().map(String::as_str).collect()
    }

    /// Whether the user means this hook by `word`, which is its name or its module.
    pub(super) fn is_called(&self, word: &str) -> bool {
        let entry = self.hook.entry();
        let is_same_file =
            || entry.module.is_some() && Source::of(&self.hook).is_ok_and(|source| is_file(&source, word));
        self.hook.name() == word || [&entry.name, &entry.module].contains(&&Some(word.into())) || is_same_file()
    }
}

/// A pack, and its place in its file's `include`.
pub(super) struct PlacedPack {
    pub include: Include,
    pub index: String,
}

impl PlacedPack {
    /// Whether the user means this pack of `file` by `word`, which is its name or its source.
    pub(super) fn is_called(&self, word: &str, file: &Path) -> bool {
        let source = Source::parse(&self.include.source, file.parent().unwrap_or(file));
        self.include.name() == word || self.include.source == word || source.is_ok_and(|source| is_file(&source, word))
    }
}

/// Whether a source is the file that the user has typed.
fn is_file(source: &Source, word: &str) -> bool {
    let Source::File(path) = source else {
        return false;
    };
    std::path::absolute(word).is_ok_and(|word| paths::resolve(&word) == paths::resolve(path))
}

/// The entries of `include` that can be read.
pub(super) fn packs_in(document: &Document) -> Result<Vec<PlacedPack>> {
    let settings = document.value()?;
    let placed = |(index, entry): (usize, &Value)| {
        Some(PlacedPack { include: serde_json::from_value(entry.clone()).ok()?, index: index.to_string() })
    };
    Ok(settings["include"].as_array().into_iter().flatten().enumerate().filter_map(placed).collect())
}

impl<'a> Destination<'a> {
    pub(crate) fn of_user(loaded: &'a Loaded) -> Self {
        Self { loaded, layer: Layer::User, file: loaded.dirs().user_settings() }
    }

    pub(crate) fn of_project(loaded: &'a Loaded) -> Self {
        Self { loaded, layer: Layer::Project, file: loaded.project.agent_root.join(project::SETTINGS) }
    }

    pub(super) fn root(&self) -> Option<&Path> {
        (self.layer == Layer::Project).then_some(&self.loaded.project.agent_root)
    }

    /// The project, if its hooks need the user's approval.
    fn root_to_approve(&self) -> Option<&Path> {
        self.root().filter(|root| !self.loaded.policy.trusts(root))
    }

    pub(crate) fn open(&self) -> Result<Document> {
        if self.root().is_some_and(|root| !paths::resolve(&self.file).starts_with(root)) {
            bail!("{} leads outside the project", self.file.display());
        }
        Document::open(&self.file)
    }

    /// Changes the file, unless Hookbox could then no longer read it.
    pub(crate) fn change(&self, change: impl FnOnce(&mut Document) -> Result<()>) -> Result<()> {
        Document::change(&self.file, |document| {
            change(document)?;
            document.check_as_settings()
        })
    }

    /// What a group of one hook would be in this file, with the restrictions that apply there.
    pub(super) fn hook(&self, event: &str, group: &Value) -> Result<Hook> {
        let file = parse::parse(&self.file, &json!({"hooks": {event: [group]}}).to_string())?;
        let listed = file.hooks.into_iter().map(|listed| (listed, Standing::Trusted));
        let hook = self.loaded.policy.restricted(self.layer, &self.file, self.root(), listed).pop();
        hook.with_context(|| {
            format!("there is no event `{event}`{}", text::suggestion(event, hookbox_agents::event_names()))
        })
    }

    pub(super) fn hooks_in(&self, document: &Document) -> Result<Vec<Placed>> {
        let (settings, mut found) = (document.value()?, Vec::new());
        for (event, items) in settings["hooks"].as_object().into_iter().flatten() {
            for (item_index, item) in items.as_array().into_iter().flatten().enumerate() {
                let mut add = |group: Value, index: usize, is_alone| {
                    let place =
                        ["hooks", event, &item_index.to_string(), "hooks", &index.to_string()].map(String::from);
                    found.extend(self.hook(event, &group).map(|hook| Placed { hook, group, is_alone, place }));
                };
                let entries = item["hooks"].as_array().map_or(&[][..], Vec::as_slice);
                for (index, entry) in entries.iter().enumerate() {
                    let group = json!({"matcher": item["matcher"], "agent": item["agent"], "hooks": [entry]});
                    add(group, index, entries.len() == 1);
                }
                if item.is_string() {
                    add(item.clone(), 0, true);
                }
            }
        }
        Ok(found)
    }

    /// The hooks that the file holds now.
    pub(super) fn hooks(&self) -> Result<Vec<Placed>> {
        self.hooks_in(&self.open()?)
    }

    /// The `module` value for a source that the user has typed. A file that travels with the
    /// settings is named relative to them.
    pub(super) fn module(&self, typed: &str) -> Result<String> {
        let Source::File(path) = Source::parse(typed, &std::env::current_dir()?)? else {
            return Ok(typed.into());
        };
        let in_real_folder = |path: &Path| Some(paths::resolve(path.parent()?).join(path.file_name()?));
        let (path, file) = in_real_folder(&path).zip(in_real_folder(&self.file)).context("expected a file")?;
        let folder = file.parent().unwrap_or(&file);
        if let Ok(inside) = path.strip_prefix(folder) {
            return Ok(format!("./{}", paths::portable(inside)));
        }
        match self.root().map(|root| path.strip_prefix(root)) {
            Some(Ok(inside)) if folder.parent() == self.root() => return Ok(format!("../{}", paths::portable(inside))),
            Some(_) => {
                ui::warning("the file is named by its full path, which other clones of the project may not have")
            }
            None => {}
        }
        Ok(paths::portable(&path))
    }

    /// Whether the settings would let a hook run this package. Nothing runs or is written.
    pub(super) fn admit(&self, hook: &Hook, package: &Package) -> Result<()> {
        if let Some(fault) = self.loaded.policy.faults.first() {
            bail!("{fault}");
        }
        hook.fault.clone().map_or(Ok(()), Err)?;
        package.verify(hook)
    }

    /// Keeps and compiles a hook's plugin, and returns what approving the hook would record.
    pub(super) fn install(&self, hook: &Hook, package: &Package) -> Result<Approval> {
        package.keep(hook, self.loaded.dirs())?;
        self.make_ready(hook)
    }

    /// Compiles a hook whose plugin is here, and returns what approving the hook would record.
    pub(super) fn make_ready(&self, hook: &Hook) -> Result<Approval> {
        let dirs = self.loaded.dirs();
        let prepare = || -> Result<Approval> {
            // A module's `../` leads nowhere without this folder.
            std::fs::create_dir_all(self.file.parent().unwrap_or(&self.file))?;
            let (mut hook, mut pins) = (hook.clone(), Pins::default());
            if self.root_to_approve().is_some() {
                pins = Pins::take(&hook, dirs)?;
                hook.standing = Standing::Approved(vec![pins.clone()]);
            }
            self.loaded.prepare(&hook)?;
            Ok(Approval { definition: hook.definition, pins })
        };
        prepare().inspect_err(|_| self.drop_empty_folder()).with_context(|| format!("`{}` cannot run", hook.name()))
    }

    /// Even an empty `.hookbox` would mark a project's root.
    pub(super) fn drop_empty_folder(&self) {
        if let Some(root) = self.root() {
            _ = std::fs::remove_dir(root.join(project::FOLDER));
        }
    }

    /// Changes the hooks that the user has approved, if this file needs approval.
    pub(super) fn change_approvals(&self, change: impl FnOnce(&mut Vec<Approval>)) -> Result<()> {
        self.change_stored(|approvals| {
            let mut hooks = approvals.hooks().to_vec();
            change(&mut hooks);
            approvals.set_hooks(hooks);
        })
    }

    pub(crate) fn approve_exceptions(&self, exceptions: Vec<Exception>) -> Result<()> {
        self.change_stored(|approvals| approvals.add_exceptions(exceptions))
    }

    fn change_stored(&self, change: impl FnOnce(&mut Approvals)) -> Result<()> {
        let Some(root) = self.root_to_approve() else {
            return Ok(());
        };
        let dirs = self.loaded.dirs();
        let _turn = dirs.lock_edits()?;
        let save = Approvals::load(dirs, root).and_then(|mut approvals| {
            change(&mut approvals);
            approvals.save(dirs, root)
        });
        save.context("the settings were changed, but not your approvals; run `hookbox trust`")
    }

    /// Approves these hooks and no others, each at its place in the file's order.
    pub(super) fn approve(&self, new: Vec<Approval>) -> Result<()> {
        let Some(root) = self.root_to_approve() else {
            return Ok(());
        };
        let listed = self.loaded.policy.project_file(self.loaded.dirs(), root)?.hooks;
        let rank = |definition: &Definition| listed.iter().position(|hook| hook.definition == *definition);
        self.change_approvals(|approvals| {
            for approval in new {
                approvals.retain(|old| old.definition != approval.definition);
                let own = rank(&approval.definition);
                let later = approvals.iter().position(|old| rank(&old.definition) > own);
                approvals.insert(later.unwrap_or(approvals.len()), approval);
            }
        })
    }
}

/// The error for a word that names no hook of the `known` ones.
pub(super) fn not_found(word: &str, destinations: &[Destination], known: &[String]) -> anyhow::Error {
    let files: Vec<_> = destinations.iter().map(|destination| destination.file.display().to_string()).collect();
    let hint = if hookbox_engine::settings::GUARDS.iter().any(|(guard, ..)| *guard == word) {
        "; a built-in guard comes with Hookbox, and is switched off by `defaults`".into()
    } else if let Some(pack) = pack_with(word, destinations) {
        format!("; it comes with the pack `{pack}`")
    } else {
        text::suggestion(word, known.iter().map(String::as_str))
    };
    anyhow::anyhow!("there is no hook `{word}` in {}{hint}", files.join(" or "))
}

fn pack_with<'a>(hook_name: &str, destinations: &'a [Destination]) -> Option<&'a str> {
    let hooks = destinations.first()?.loaded.policy.hooks.iter();
    hooks.filter(|hook| hook.name() == hook_name).find_map(|hook| hook.definition.pack.as_deref())
}

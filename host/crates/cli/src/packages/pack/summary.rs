//! Says what a pack does, and how two versions of one differ.

use crate::describe;
use crate::ui::{self, BOLD, CAUTION, PLAIN};
use anyhow::Result;
use hookbox_engine::pack::parse_settings;
use hookbox_engine::settings::{Defaults, Definition, EntryKind, Exception, Hook, Layer, Origin, Pins, Root, Standing};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// Each hook and root key of a pack, in words.
#[derive(Default, Serialize)]
pub(crate) struct Summary {
    parts: Vec<Part>,
    /// All that it may do beyond judging.
    pub grants: BTreeSet<String>,
    #[serde(skip)]
    pub definitions: Vec<Definition>,
    #[serde(skip)]
    pub exceptions: Vec<Exception>,
    #[serde(skip)]
    name_counts: BTreeMap<String, usize>,
}

#[derive(Serialize)]
struct Part {
    name: String,
    facts: Vec<String>,
}

/// How one hook or root key differs between two versions.
#[derive(Serialize)]
pub(crate) struct Difference {
    name: String,
    before: Vec<String>,
    now: Vec<String>,
}

impl Summary {
    /// `settings` are those of a pack's record.
    pub(crate) fn of(settings: &[String]) -> Result<Self> {
        let path = Path::new("settings.json");
        let origin = Arc::new(Origin { layer: Layer::Config, file: path.into(), root: None, trusted_keys: Vec::new() });
        let mut summary = Self::default();
        for text in settings {
            let file = parse_settings(path, text)?;
            let json: Value = serde_json::from_str(text)?;
            for key in Root::KEYS.into_iter().filter(|key| !json[key].is_null()) {
                let mut facts = Vec::new();
                describe::list_values(key, &json[key], &mut facts);
                summary.add(key.into(), facts);
            }
            summary.add_powers(&file.root);
            for listed in file.exceptions {
                summary.grants.insert(describe::exception(&listed.exception));
                summary.exceptions.push(listed.exception);
            }
            for listed in file.hooks {
                summary.add_hook(Hook::new(listed, &origin, Standing::Trusted));
            }
        }
        Ok(summary)
    }

    /// A repeated name gets a number, so that each part can be found in another version.
    fn add(&mut self, name: String, facts: Vec<String>) {
        let count = self.name_counts.entry(name.clone()).or_default();
        *count += 1;
        let name = if *count == 1 { name } else { format!("{name}, number {count}") };
        self.parts.push(Part { name, facts });
    }

    fn add_hook(&mut self, hook: Hook) {
        let (name, entry) = (hook.name(), hook.entry());
        let facts = describe::hook(&hook.definition, &Pins::default());
        self.add(format!("{name}, on {}", hook.definition.event), facts.lines().map(String::from).collect());
        self.grants.extend(entry.grants().each().map(|grant| format!("{}, in `{name}`", ui::grant(grant))));
        if entry.kind == EntryKind::Command {
            let how = if entry.has_confining_grants() { "confined" } else { "with all your rights" };
            let words = entry.command.iter().chain(&entry.command_windows).chain(entry.args.iter().flatten());
            let variables = entry.env.iter().map(|(name, value)| format!("{name}={value}"));
            let command: Vec<_> = variables.chain(words.cloned()).collect();
            self.grants.insert(format!("run `{}` {how}", command.join(" ")));
        }
        self.definitions.push(hook.definition);
    }

    /// These root keys are as strong as a grant.
    fn add_powers(&mut self, root: &Root) {
        if let Some(Defaults::Each(guards)) = &root.defaults
            && guards.get("approve-safe").is_some_and(|choice| *choice != false)
        {
            self.grants.insert("approve safe commands, skipping your permission prompt (`approve-safe`)".into());
        }
        for folder in &root.trusted_projects {
            self.grants.insert(format!("let the projects in `{folder}` run hooks unapproved (`trustedProjects`)"));
        }
    }

    pub(crate) fn show(&self) {
        for part in &self.parts {
            ui::line(&[(PLAIN, &"  "), (BOLD, &part.name)]);
            ui::indented(PLAIN, 6, &part.facts.join("\n"));
        }
        for grant in &self.grants {
            ui::line(&[(CAUTION, &format_args!("  May: {grant}"))]);
        }
    }

    /// The parts that are new or changed, and then those that are gone.
    pub(crate) fn differences(&self, old: &Self) -> Vec<Difference> {
        let mut earlier: BTreeMap<_, _> = old.parts.iter().map(|part| (&part.name, &part.facts)).collect();
        let mut differences = Vec::new();
        for Part { name, facts } in &self.parts {
            let before = earlier.remove(name).cloned().unwrap_or_default();
            if before != *facts {
                differences.push(Difference { name: name.clone(), before, now: facts.clone() });
            }
        }
        for (name, facts) in earlier {
            differences.push(Difference { name: name.clone(), before: facts.clone(), now: Vec::new() });
        }
        differences
    }
}

impl Difference {
    pub(crate) fn show(&self) {
        let state = match (self.before.is_empty(), self.now.is_empty()) {
            (true, _) => "new",
            (_, true) => "removed",
            _ => "changed",
        };
        ui::line(&[(PLAIN, &"    "), (BOLD, &self.name), (PLAIN, &"  "), (CAUTION, &state)]);
        let text = |facts: &[String]| facts.iter().map(|fact| format!("{fact}\n")).collect::<String>();
        ui::difference(4, &text(&self.before), &text(&self.now), 0);
    }
}

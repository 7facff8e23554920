//! Protects credentials, and the files that decide what runs on the user's behalf.
//!
//! `rules` says which paths matter, and `uses` which of a shell command's paths are judged.

#![deny(unsafe_code)]

mod aliases;
mod consent;
mod env_files;
mod filters;
mod hook_folders;
mod judge;
mod rules;
mod stakes;
mod table;
#[cfg(test)]
mod tests;
mod uses;

use aliases::UsualPlaces;
use guard_common::policy::{self, Levels};
use hookbox_sdk::shell::path;
use hookbox_sdk::{Event, EventKind, Host, Outcome, Plugin, Result};
use judge::Judge;
use table::Table;

/// The settings of path-guard. A glob may start at `~`, `/` or `**`, or else at the project's root.
#[derive(Default, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Config {
    /// The level of each rule that should not have its default.
    #[cfg_attr(test, schemars(schema_with = "tests::levels_schema"))]
    rules: Levels,
    /// Globs of paths that may be read and changed, such as `.env.test`.
    allow: Vec<String>,
    /// Globs of paths that may be read.
    allow_read: Vec<String>,
    /// Globs of further paths to treat as credentials.
    credentials: Vec<String>,
    /// Globs of further paths that may be read but not changed.
    read_only: Vec<String>,
}

struct Guard {
    config: Config,
    table: Table,
    usual_places: UsualPlaces,
}

impl Plugin for Guard {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        policy::check_ids(&config.rules, rules::ALL)?;
        let lists = [&config.allow, &config.allow_read, &config.credentials, &config.read_only];
        lists.into_iter().flatten().try_for_each(|glob| path::check_glob(glob))?;
        let table = Table::new();
        let usual_places = UsualPlaces::new(&table);
        Ok(Self { config, table, usual_places })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        if event.kind == EventKind::AfterTool {
            consent::note_result(event, host);
            return Ok(Outcome::pass());
        }
        let mut judge = Judge::new(self, event, host);
        match event.tool.as_ref().map_or("", |tool| &tool.name) {
            // These show the names of files and nothing of their contents.
            "list_directory" | "glob" => {}
            "search_file_content" | "read_many_files" => event.paths().iter().for_each(|path| judge.searched(path)),
            _ => event.paths().iter().for_each(|path| judge.touched(path)),
        }
        if event.command().is_some() {
            judge.shell(&host.analyse());
        }
        Ok(judge.outcome())
    }
}

hookbox_sdk::export!(Guard, without_wasi);

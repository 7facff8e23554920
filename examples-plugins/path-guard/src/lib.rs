//! Protects credentials, and the files that decide what runs on the user's behalf.
//!
//! `rules` says which paths matter, and `uses` what a shell command does to the paths it names.

mod rules;
mod table;
#[cfg(test)]
mod tests;
mod uses;

use hookbox_sdk::{Access, Event, Host, Outcome, Plugin, Result};
use shell_analysis::policy::{self, Findings, Levels, Rule};
use shell_analysis::{Command, Machine, Resolver, Step, analyse, is_one_of, mark, path};
use std::collections::BTreeSet;
use table::Table;
use uses::Use;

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
}

impl Plugin for Guard {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        policy::check_ids(&config.rules, rules::ALL)?;
        let lists = [&config.allow, &config.allow_read, &config.credentials, &config.read_only];
        lists.into_iter().flatten().try_for_each(|glob| path::check_glob(glob))?;
        let table = Table::new();
        Ok(Self { config, table })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let mut judge = Judge {
            guard: self,
            event,
            host,
            home: event.home.to_ascii_lowercase(),
            own_folders: None,
            judged: BTreeSet::new(),
            resolver: Resolver::new(event, host),
            findings: Findings::new(&self.config.rules),
        };
        // These show the names of files and nothing of their contents.
        let only_lists = event.tool.as_ref().is_some_and(|tool| matches!(&*tool.name, "list_directory" | "glob"));
        for touched in event.paths().iter().filter(|_| !only_lists) {
            let how = match touched.access {
                Access::Read => Use::Read,
                Access::Write => Use::Write,
                Access::Delete => Use::Replace,
            };
            let written = touched.written.replace('\\', "/");
            let written = match written.strip_prefix("~/") {
                Some(rest) => path::join(&event.home, rest),
                None => path::join(&event.cwd, &written),
            };
            judge.path(how, &path::normalize(&written), &touched.resolved);
        }
        let followed = analyse(event, &mut |step| {
            if let Step::Run(command) = step {
                judge.command(command);
            }
        });
        if let Err(error) = followed.and(judge.resolver.check_limit()) {
            judge.findings.add_unchecked(error);
        }
        Ok(judge.findings.outcome())
    }
}

struct Judge<'a> {
    guard: &'a Guard,
    event: &'a Event,
    host: &'a dyn Host,
    /// In lower case.
    home: String,
    /// In lower case. Fetched at the first write.
    own_folders: Option<Vec<String>>,
    /// Long scripts name the same few files again and again.
    judged: BTreeSet<(Use, bool, String)>,
    resolver: Resolver<'a>,
    findings: Findings<'a>,
}

impl Judge<'_> {
    fn command(&mut self, command: &Command) {
        if let Some((rule, words)) = rules::for_command(command) {
            self.findings.add(rule, &format!("`{}`", command.show(words)));
        }
        uses::each(command, &mut |how, word| self.word(command, how, word));
    }

    fn word(&mut self, command: &Command, how: Use, word: &str) {
        if word.is_empty()
            || word.len() > path::MAX_LENGTH
            || word.contains('\n')
            || self.resolver.check_limit().is_err()
        {
            return;
        }
        // `.*` is more often a regular expression, or part of moving a whole folder.
        if path::split(word).1 == ".*" && !is_one_of(command.program, "cat head tail grep rm") {
            return;
        }
        let (written, is_local) = (command.path(word), *command.machine == Machine::Local);
        if self.judged.insert((how, is_local, written.clone())) && self.resolver.admits(&written) {
            let resolved = if is_local { self.resolver.resolve(&written) } else { path::normalize(&written) };
            self.path(how, &path::normalize(&written), &resolved);
        }
    }

    /// Both names count: `~/.bashrc` is often a link to a file with an ordinary name.
    fn path(&mut self, how: Use, written: &str, resolved: &str) {
        let mut names = std::iter::once(resolved).chain((written != resolved).then_some(written));
        let Some((rule, name)) = names.find_map(|name| Some((self.rule_for(how, name)?, name))) else {
            return;
        };
        let name = if name.is_empty() { "/" } else { name };
        let action = if how == Use::Read { "Reading" } else { "Changing" };
        self.findings.add(rule, &format!("{action} `{}`", mark::show(name)));
    }

    fn rule_for(&mut self, how: Use, file: &str) -> Option<&'static Rule> {
        // Letter case is dropped everywhere, since Windows and macOS ignore it.
        let file = &file.to_ascii_lowercase();
        let (Guard { config, table }, event) = (self.guard, self.event);
        let anchor = |glob: &str| path::anchor(glob, event).to_ascii_lowercase();
        let is_in = |globs: &[String]| globs.iter().any(|glob| path::is_within(&anchor(glob), file));
        if is_in(&config.allow) {
            return None;
        }
        let is_credential = table.is_credential(how, file, &self.home) || is_in(&config.credentials);
        if how == Use::Read {
            return (is_credential && !is_in(&config.allow_read)).then_some(&rules::CREDENTIAL_READ);
        }
        let lower = |folder: &String| folder.to_ascii_lowercase();
        let own_folders = self.own_folders.get_or_insert_with(|| self.host.own_folders().iter().map(lower).collect());
        let holds = |inner: &str| how == Use::Replace && path::covers(file, inner);
        if own_folders.iter().any(|folder| path::below(file, folder).is_some()) {
            Some(&rules::HOOKBOX_FILES)
        } else if is_in(&config.read_only) || config.read_only.iter().any(|glob| holds(&anchor(glob))) {
            Some(&rules::READ_ONLY)
        } else if is_credential {
            Some(&rules::CREDENTIAL_WRITE)
        } else if own_folders.iter().any(|folder| holds(folder)) {
            Some(&rules::HOOKBOX_PARENT)
        } else {
            table.for_change(how, file, &self.home)
        }
    }
}

hookbox_sdk::export!(Guard, without_wasi);

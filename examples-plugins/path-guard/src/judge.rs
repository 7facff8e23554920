//! Judges the paths and commands of one event.

use crate::aliases::{self, Aliases};
use crate::uses::{self, Use};
use crate::{Guard, filters, rules};
use guard_common::Resolver;
use guard_common::policy::{Findings, Rule};
use hookbox_sdk::shell::{mark, path};
use hookbox_sdk::{Access, Analysis, Command, Event, FileKind, Gap, Host, Machine, Outcome, TouchedPath};
use std::cell::OnceCell;
use std::collections::BTreeSet;

/// The paths that it keeps for comparing are in lower case, since Windows and macOS ignore case.
pub struct Judge<'a> {
    guard: &'a Guard,
    event: &'a Event,
    host: &'a dyn Host,
    home: String,
    aliases: Aliases<'a>,
    /// This and the next are fetched when they are first needed.
    own_folders: OnceCell<Vec<String>>,
    hook_files: OnceCell<Vec<String>>,
    /// Each use, whether it was local, and its path. Long scripts name the same few again and again.
    judged: BTreeSet<(Use, bool, String)>,
    resolver: Resolver<'a>,
    findings: Findings<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(guard: &'a Guard, event: &'a Event, host: &'a dyn Host) -> Self {
        Self {
            guard,
            event,
            host,
            home: event.home.to_ascii_lowercase(),
            aliases: Aliases::new(event, host, &guard.usual_places),
            own_folders: OnceCell::new(),
            hook_files: OnceCell::new(),
            judged: BTreeSet::new(),
            resolver: Resolver::new(event, host),
            findings: Findings::new(&guard.config.rules),
        }
    }

    pub fn outcome(mut self) -> Outcome {
        if let Err(error) = self.resolver.check_limit() {
            self.findings.add_unchecked(error);
        }
        self.findings.outcome(self.host)
    }

    /// A path among a file tool's arguments.
    pub fn touched(&mut self, touched: &TouchedPath) {
        let written = touched.written.replace('\\', "/");
        let written = match written.strip_prefix("~/") {
            Some(rest) => path::join(&self.event.home, rest),
            None => path::join(&self.event.cwd, &written),
        };
        self.path(touched.access.into(), &path::normalize(&written), &touched.resolved, true);
    }

    /// A path among a search tool's arguments, which may end in a filter.
    pub fn searched(&mut self, touched: &TouchedPath) {
        self.touched(touched);
        if touched.access == Access::Read && touched.resolved.contains('{') {
            for pattern in self.patterns(&touched.resolved) {
                self.path(Use::Read, &pattern, &pattern, true);
            }
        }
    }

    fn patterns(&mut self, filter: &str) -> Vec<String> {
        filters::without_braces(filter).unwrap_or_else(|error| {
            self.findings.add_unchecked(error);
            Vec::new()
        })
    }

    pub fn shell(&mut self, analysis: &Analysis) {
        for command in &analysis.commands {
            self.command(command);
        }
        for gap in &analysis.gaps {
            if let Gap::Unread(cause) | Gap::UnlistedPaths(cause) = gap {
                self.findings.add_unchecked(cause);
            }
        }
    }

    fn command(&mut self, command: &Command) {
        if let Some((rule, words)) = rules::for_command(command) {
            self.findings.add(rule, &format!("`{}`", command.show(words)));
        }
        let is_local = command.machine == Machine::Local;
        for (how, used) in uses::of(command) {
            let written = command.path(used.written.marked());
            if self.judged.insert((how, is_local, written.clone())) {
                // These rules know the root as an empty path.
                self.path(how, &path::normalize(&written), used.resolved.marked().trim_end_matches('/'), is_local);
            }
        }
        for filter in uses::search_filters(command) {
            if self.resolver.admits(filter) {
                self.patterns(filter).iter().for_each(|pattern| self.searched_by(command, pattern));
            }
        }
    }

    fn searched_by(&mut self, command: &Command, pattern: &str) {
        let (written, is_local) = (command.path(pattern), command.machine == Machine::Local);
        if self.judged.insert((Use::Read, is_local, written.clone())) && self.resolver.admits(&written) {
            let resolved = if is_local { self.resolver.resolve(&written) } else { path::normalize(&written) };
            self.path(Use::Read, &path::normalize(&written), &resolved, is_local);
        }
    }

    /// Every name counts: `~/.bashrc` is often a link to a file with an ordinary name.
    fn path(&mut self, how: Use, written: &str, resolved: &str, is_local: bool) {
        let action = if how == Use::Read { "Reading" } else { "Changing" };
        let show = |name: &str| mark::show(if name.is_empty() { "/" } else { name });
        let mut names = std::iter::once(resolved).chain((written != resolved).then_some(written));
        if let Some((rule, name)) = names.find_map(|name| Some((self.rule_for(how, &name.to_ascii_lowercase())?, name)))
        {
            self.findings.add(rule, &format!("{action} `{}`", show(name)));
            return;
        }
        let (file, config) = (resolved.to_ascii_lowercase(), &self.guard.config);
        let is_allowed = self.is_in(&config.allow, &file) || how == Use::Read && self.is_in(&config.allow_read, &file);
        if !is_local || is_allowed {
            return;
        }
        for alias in self.aliases.of(how, &file) {
            if let Some(rule) = self.rule_for(how, &alias) {
                self.findings
                    .add(rule, &format!("{action} `{}`, which stands for `{}`,", show(resolved), show(&alias)));
            }
        }
    }

    fn anchors(&self, globs: &[String]) -> Vec<String> {
        in_lower_case(globs.iter().flat_map(|glob| self.resolver.anchors(glob)).collect())
    }

    fn is_in(&self, globs: &[String], file: &str) -> bool {
        self.anchors(globs).iter().any(|glob| path::is_within(glob, file))
    }

    fn rule_for(&self, how: Use, file: &str) -> Option<&'static Rule> {
        let Guard { config, table, .. } = self.guard;
        if self.is_in(&config.allow, file) {
            return None;
        }
        if how == Use::Read {
            let is_stopped = |file: &str| {
                self.is_credential(how, file)
                    && !self.is_in(&config.allow_read, file)
                    && !self.is_in(&config.allow, file)
            };
            let is_stopped = is_stopped(file) || filters::shortest_match(file).is_some_and(|file| is_stopped(&file));
            return is_stopped.then_some(&rules::CREDENTIAL_READ);
        }
        let own_folders = self.own_folders.get_or_init(|| in_lower_case(self.host.own_folders()));
        if own_folders.iter().any(|folder| path::below(file, folder).is_some()) {
            Some(&rules::HOOKBOX_FILES)
        } else if self.is_in(&config.read_only, file) || how == Use::Replace && self.holds_read_only(file) {
            Some(&rules::READ_ONLY)
        } else if self.is_credential(how, file) {
            Some(&rules::CREDENTIAL_WRITE)
        } else if how == Use::Replace && own_folders.iter().any(|folder| path::covers(file, folder)) {
            Some(&rules::HOOKBOX_PARENT)
        } else {
            let rule = table.for_change(how, file, &self.home);
            rule.or_else(|| self.changes_hook(how, file).then_some(&rules::HOOK_FILES))
        }
    }

    fn is_credential(&self, how: Use, file: &str) -> bool {
        let Guard { config, table, .. } = self.guard;
        table.is_credential(how, file, &self.home) || self.is_in(&config.credentials, file)
    }

    /// Removing another worktree as a whole changes no file of the project.
    fn holds_read_only(&self, folder: &str) -> bool {
        let is_other_worktree = || {
            let mut others = self.resolver.project_roots().iter().skip(1);
            others.any(|root| root.eq_ignore_ascii_case(folder) && !self.host.is_folder(&path::join(root, ".git")))
        };
        self.anchors(&self.guard.config.read_only).iter().any(|glob| path::covers(folder, glob)) && !is_other_worktree()
    }

    fn changes_hook(&self, how: Use, file: &str) -> bool {
        let fetch = || in_lower_case([self.host.approved_files(), self.host.agent_files(FileKind::Hooks)].concat());
        let mut hook_files = self.hook_files.get_or_init(fetch).iter();
        hook_files.any(|covered| aliases::reaches(how, file, covered) || path::below(file, covered).is_some())
    }
}

fn in_lower_case(mut paths: Vec<String>) -> Vec<String> {
    paths.iter_mut().for_each(|path| path.make_ascii_lowercase());
    paths
}

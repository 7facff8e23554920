//! Judges the paths and commands of one event.

use crate::aliases::{self, Aliases};
use crate::stakes::Stakes;
use crate::uses::{self, Purpose, Use};
use crate::{Guard, consent, env_files, filters, hook_folders, rules};
use guard_common::Resolver;
use guard_common::policy::{Findings, Rule};
use hookbox_sdk::shell::{mark, path};
use hookbox_sdk::{Access, Analysis, Command, Event, FileKind, Gap, Host, Machine, Outcome, TouchedPath};
use std::cell::OnceCell;
use std::collections::BTreeSet;

/// One use of a path.
#[derive(Clone, Copy)]
struct Used<'a> {
    how: Use,
    purpose: Purpose,
    written: &'a str,
    resolved: &'a str,
    is_local: bool,
}

impl<'a> Used<'a> {
    fn read(written: &'a str, resolved: &'a str, is_local: bool) -> Self {
        Self { how: Use::Read, purpose: Purpose::Any, written, resolved, is_local }
    }
}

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
    judged: BTreeSet<(Use, Purpose, bool, String)>,
    /// The resolved files that the commands so far have changed. The disk does not show that yet.
    changed: BTreeSet<String>,
    /// Whether a command so far may have put files anywhere.
    has_moved_files: bool,
    /// The hook scripts that the user is asked about.
    asked_scripts: Vec<String>,
    stakes: Stakes<'a>,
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
            changed: BTreeSet::new(),
            has_moved_files: false,
            asked_scripts: Vec::new(),
            stakes: Stakes::new(event, host),
            resolver: Resolver::new(event, host),
            findings: Findings::new(&guard.config.rules),
        }
    }

    pub fn outcome(mut self) -> Outcome {
        if let Err(error) = self.resolver.check_limit() {
            self.findings.add_unchecked(error);
        }
        consent::note_ask(&self.asked_scripts, self.event, self.host);
        self.findings.outcome(self.host)
    }

    /// A path among a file tool's arguments.
    pub fn touched(&mut self, touched: &TouchedPath) {
        let written = touched.written.replace('\\', "/");
        let written = match written.strip_prefix("~/") {
            Some(rest) => path::join(&self.event.home, rest),
            None => path::join(&self.event.cwd, &written),
        };
        let is_edit = self.event.tool.as_ref().is_some_and(|tool| tool.name == "replace");
        let purpose = if is_edit { Purpose::Edit } else { Purpose::Any };
        let (written, resolved) = (&path::normalize(&written), &touched.resolved);
        self.path(Used { how: touched.access.into(), purpose, written, resolved, is_local: true });
    }

    /// A path among a search tool's arguments, which may end in a filter.
    pub fn searched(&mut self, touched: &TouchedPath) {
        self.touched(touched);
        if touched.access == Access::Read && touched.resolved.contains('{') {
            for pattern in self.patterns(&touched.resolved) {
                self.path(Used::read(&pattern, &pattern, true));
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
        for index in 0..analysis.commands.len() {
            self.command(&analysis.commands, index);
        }
        for gap in &analysis.gaps {
            if let Gap::Unread(cause) | Gap::UnlistedPaths(cause) = gap {
                self.findings.add_unchecked(cause);
            }
        }
    }

    fn command(&mut self, commands: &[Command], index: usize) {
        let command = &commands[index];
        if let Some((rule, words)) = rules::for_command(command) {
            self.findings.add(rule, &format!("`{}`", command.show(words)));
        }
        let is_local = command.machine == Machine::Local;
        self.has_moved_files |= matches!(command.program.marked(), "mv" | "ln") && index + 1 < commands.len();
        for (how, used) in uses::of(command) {
            let written = command.path(used.written.marked());
            let is_env_file = || env_files::is_env_file(&written.to_ascii_lowercase());
            let text = self.event.command().unwrap_or_default();
            let purpose = match how {
                Use::Read if is_env_file() && env_files::is_only_used(text, commands, index) => Purpose::Load,
                Use::Write => uses::purpose_of_changes(command),
                _ => Purpose::Any,
            };
            // These rules know the root as an empty path.
            let resolved = used.resolved.marked().trim_end_matches('/');
            let is_changed = self.changed.contains(resolved);
            if self.judged.insert((how, purpose, is_local, written.clone())) || is_changed && how == Use::Read {
                self.path(Used { how, purpose, written: &path::normalize(&written), resolved, is_local });
            }
            if how != Use::Read && !is_changed {
                self.changed.insert(resolved.to_owned());
            }
        }
        if let Some(files) = rules::shown_by_undo(command) {
            files.iter().for_each(|file| self.searched_by(command, file));
            if files.is_empty() && !self.host.will_redact() {
                self.findings.add(&rules::UNREDACTED_READ, "Reading a whole checkpoint");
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
        if self.judged.insert((Use::Read, Purpose::Any, is_local, written.clone())) && self.resolver.admits(&written) {
            let resolved = if is_local { self.resolver.resolve(&written) } else { path::normalize(&written) };
            self.path(Used::read(&path::normalize(&written), &resolved, is_local));
        }
    }

    /// Every name counts: `~/.bashrc` is often a link to a file with an ordinary name.
    fn path(&mut self, used: Used) {
        let Used { how, written, resolved, is_local, .. } = used;
        let action = if how == Use::Read { "Reading" } else { "Changing" };
        let show = |name: &str| mark::show(if name.is_empty() { "/" } else { name });
        for name in std::iter::once(resolved).chain((written != resolved).then_some(written)) {
            let lower = name.to_ascii_lowercase();
            let rule = self.rule_for(how, &lower).and_then(|rule| self.by_stakes(rule, used, &lower));
            if let Some(rule) = rule.and_then(|rule| self.by_consent(rule, used, &lower)) {
                self.findings.add(rule, &format!("{action} `{}`", show(name)));
                return;
            }
        }
        let (file, config) = (resolved.to_ascii_lowercase(), &self.guard.config);
        let is_allowed = self.is_in(&config.allow, &file) || how == Use::Read && self.is_in(&config.allow_read, &file);
        if !is_local || is_allowed {
            return;
        }
        if how == Use::Read
            && self.stakes.is_pem_with_key(resolved)
            && let Some(rule) = self.by_stakes(&rules::CREDENTIAL_READ, used, &file)
        {
            self.findings.add(rule, &format!("{action} `{}`", show(resolved)));
        }
        for alias in self.aliases.of(how, &file) {
            if let Some(rule) = self.rule_for(how, &alias).and_then(|rule| self.by_consent(rule, used, &alias)) {
                self.findings
                    .add(rule, &format!("{action} `{}`, which stands for `{}`,", show(resolved), show(&alias)));
            }
        }
    }

    /// What is left of a rule about credentials, given what this use of the file `name` could show or lose.
    fn by_stakes(&self, rule: &'static Rule, used: Used, name: &str) -> Option<&'static Rule> {
        let is_read = rule.id == rules::CREDENTIAL_READ.id;
        let is_about_credentials = is_read || rule.id == rules::CREDENTIAL_WRITE.id;
        if !is_about_credentials || self.findings.is_stated(rule) || self.is_in(&self.guard.config.credentials, name) {
            return Some(rule);
        }
        let Used { purpose, written, resolved, is_local, .. } = used;
        let is_as_on_disk = is_local && !self.has_moved_files && !(is_read && self.changed.contains(resolved));
        if purpose == Purpose::Load && env_files::is_env_file(name) {
            let is_redacted =
                is_local && !mark::is_in(written) && self.host.will_redact() && self.host.knows_secrets_of(written);
            let is_harmless = is_redacted || is_as_on_disk && self.stakes.is_committed(resolved);
            return (!is_harmless).then_some(&rules::UNREDACTED_READ);
        }
        let loses_nothing = || {
            purpose == Purpose::Touch && env_files::is_env_file(name)
                || is_as_on_disk && purpose != Purpose::Edit && self.stakes.is_new(resolved)
                || is_as_on_disk && self.stakes.is_scratch(resolved)
        };
        let is_harmless = !is_read && loses_nothing() || is_as_on_disk && self.stakes.is_committed(resolved);
        (!is_harmless).then_some(rule)
    }

    /// What is left of a rule about hooks, given what the user has let the agent do to the file `name`.
    fn by_consent(&mut self, rule: &'static Rule, used: Used, name: &str) -> Option<&'static Rule> {
        let is_about_hooks = [&rules::GIT_HOOKS, &rules::AGENT_SETTINGS, &rules::HOOK_FILES].map(|rule| rule.id);
        if !is_about_hooks.contains(&rule.id)
            || self.findings.is_stated(rule)
            || used.how != Use::Write
            || !used.is_local
        {
            return Some(rule);
        }
        // Whatever the script does was asked about when it was written.
        if used.purpose == Purpose::MakeRunnable && hook_folders::holds(name) {
            return None;
        }
        if !hook_folders::is_script(name) || mark::is_in(used.resolved) {
            return Some(rule);
        }
        if consent::is_given(used.resolved, self.event, self.host) {
            return None;
        }
        self.asked_scripts.push(used.resolved.to_owned());
        Some(rule)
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
            let is_idle = |rule: &&Rule| {
                rule.id != rules::HOOKBOX_FILES.id && !self.findings.is_stated(rule) && hook_folders::never_runs(file)
            };
            let rule = table.for_change(how, file, &self.home).filter(|rule| !is_idle(rule));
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

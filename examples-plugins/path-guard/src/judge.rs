//! Judges the paths and commands of one event.

use crate::uses::{self, Use};
use crate::{Guard, rules};
use hookbox_sdk::{Access, Event, Host, Outcome, TouchedPath};
use shell_analysis::policy::{Findings, Rule};
use shell_analysis::{Command, Error, Machine, Resolver, is_one_of, mark, path};
use std::cell::OnceCell;
use std::collections::BTreeSet;

/// The paths that it keeps for comparing are in lower case, since Windows and macOS ignore case.
pub struct Judge<'a> {
    guard: &'a Guard,
    event: &'a Event,
    host: &'a dyn Host,
    home: String,
    /// This and the next are fetched at the first write.
    own_folders: OnceCell<Vec<String>>,
    approved_files: OnceCell<Vec<String>>,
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
            own_folders: OnceCell::new(),
            approved_files: OnceCell::new(),
            judged: BTreeSet::new(),
            resolver: Resolver::new(event, host),
            findings: Findings::new(&guard.config.rules),
        }
    }

    /// `followed` says whether the event's command could be followed to its end.
    pub fn outcome(mut self, followed: Result<(), Error>) -> Outcome {
        if let Err(error) = followed.and(self.resolver.check_limit()) {
            self.findings.add_unchecked(error);
        }
        self.findings.outcome()
    }

    /// A path among a file tool's arguments.
    pub fn touched(&mut self, touched: &TouchedPath) {
        let how = match touched.access {
            Access::Read => Use::Read,
            Access::Write => Use::Write,
            Access::Delete => Use::Replace,
        };
        let written = touched.written.replace('\\', "/");
        let written = match written.strip_prefix("~/") {
            Some(rest) => path::join(&self.event.home, rest),
            None => path::join(&self.event.cwd, &written),
        };
        self.path(how, &path::normalize(&written), &touched.resolved);
    }

    pub fn command(&mut self, command: &Command) {
        if let Some((rule, words)) = rules::for_command(command) {
            self.findings.add(rule, &format!("`{}`", command.show(words)));
        }
        uses::each(command, &mut |how, word| self.word(command, how, word));
    }

    fn word(&mut self, command: &Command, how: Use, word: &str) {
        let is_file = !matches!(word, "" | "/dev/null") && word.len() <= path::MAX_LENGTH && !word.contains('\n');
        if !is_file || self.resolver.check_limit().is_err() {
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
        let Some((rule, name)) = names.find_map(|name| Some((self.rule_for(how, &name.to_ascii_lowercase())?, name)))
        else {
            return;
        };
        let name = if name.is_empty() { "/" } else { name };
        let action = if how == Use::Read { "Reading" } else { "Changing" };
        self.findings.add(rule, &format!("{action} `{}`", mark::show(name)));
    }

    fn rule_for(&self, how: Use, file: &str) -> Option<&'static Rule> {
        let Guard { config, table } = self.guard;
        let anchor = |glob: &str| path::anchor(glob, self.event).to_ascii_lowercase();
        let is_in = |globs: &[String]| globs.iter().any(|glob| path::is_within(&anchor(glob), file));
        if is_in(&config.allow) {
            return None;
        }
        let is_credential = table.is_credential(how, file, &self.home) || is_in(&config.credentials);
        if how == Use::Read {
            return (is_credential && !is_in(&config.allow_read)).then_some(&rules::CREDENTIAL_READ);
        }
        let own_folders = self.own_folders.get_or_init(|| in_lower_case(self.host.own_folders()));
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
            table
                .for_change(how, file, &self.home)
                .or_else(|| self.changes_hook(how, file).then_some(&rules::HOOK_FILES))
        }
    }

    fn changes_hook(&self, how: Use, file: &str) -> bool {
        let approved = self.approved_files.get_or_init(|| in_lower_case(self.host.approved_files()));
        let depth = |path: &str| path.matches('/').count();
        approved.iter().any(|covered| {
            // A write reaches the file only by naming it, perhaps with a glob. A delete can also name its folder.
            let reaches = path::covers(file, covered) && (how == Use::Replace || depth(file) == depth(covered));
            reaches || path::below(file, covered).is_some()
        })
    }
}

fn in_lower_case(mut paths: Vec<String>) -> Vec<String> {
    paths.iter_mut().for_each(|path| path.make_ascii_lowercase());
    paths
}

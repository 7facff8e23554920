//! Deletes, moves and permission changes, judged by the places that they reach.

use crate::harm::Harm;
use crate::places::{self, Place, Places};
use crate::{permissions, rules};
use guard_common::policy::Rule;
use hookbox_sdk::shell::{is_one_of, mark, path};
use hookbox_sdk::{Command, Machine};

pub const RSYNC_VALUED: &str = "-e -f --rsh --filter --exclude --include --exclude-from --include-from \
    --files-from --link-dest --backup-dir --log-file --rsync-path --chmod --chown";

pub fn judge(command: &Command, places: &mut Places, harms: &mut Vec<Harm>) {
    let mut files = Files { command, places, harms };
    match command.program.marked() {
        "rm" | "grm" | "srm" | "unlink" | "shred" => {
            let options = command.options(if command.program == "shred" { "-n -s" } else { "" });
            let is_recursive = options.has("-r -R --r*");
            options.operands.iter().for_each(|word| files.delete(word, is_recursive));
        }
        "rimraf" | "del-cli" => command.options("").operands.iter().for_each(|word| files.delete(word, true)),
        "rsync" => files.rsync(),
        "tar" if command.options("").has("--remove-files") => {
            let options = command.options("-f -C --file --exclude");
            // In `tar czf archive files`, the first two words are not files.
            let skipped = if options.has("-f --file") { 0 } else { 2 };
            options.operands.iter().skip(skipped).for_each(|word| files.delete(word, true));
        }
        "chmod" | "chown" | "chgrp" | "setfacl" | "chattr" | "chflags" | "chcon" => files.change_permissions(),
        "mv" | "cp" | "install" | "ln" => files.transfer(),
        "dd" => command
            .args
            .iter()
            .filter_map(|arg| arg.marked().strip_prefix("of="))
            .for_each(|word| files.overwrite(word)),
        "truncate" => command.options("-s").operands.iter().for_each(|word| files.displace(word)),
        "tee" => command.args.iter().for_each(|word| files.overwrite(word.marked())),
        "sed" if command.options("-e").has("-i --in-place") => {
            command.args.iter().for_each(|word| files.overwrite(word.marked()))
        }
        _ => {}
    }
}

/// Judges a file that the shell writes for the command.
pub fn judge_overwrite(command: &Command, target: &str, places: &mut Places, harms: &mut Vec<Harm>) {
    Files { command, places, harms }.overwrite(target);
}

struct Files<'a, 'p> {
    command: &'a Command,
    places: &'a mut Places<'p>,
    harms: &'a mut Vec<Harm>,
}

impl Files<'_, '_> {
    fn stop(&mut self, rule: &'static Rule, action: &str, word: &str) {
        let target = path::normalize(&self.command.path(word));
        let target = if target.is_empty() { "/" } else { &target };
        let place = match self.command.machine {
            Machine::Local => "",
            Machine::Remote => " on another machine",
            _ => " in a container",
        };
        let mut harm = Harm::new(rule, format!("{action} `{}`{place}", mark::show(target)));
        if rule.id == rules::DELETE_OUTSIDE.id && self.command.machine == Machine::Local {
            harm.deleted = Some(self.command.path(word));
        }
        self.harms.push(harm);
    }

    fn delete(&mut self, word: &str, is_recursive: bool) {
        // What a search finds lies at any depth.
        let is_recursive = is_recursive || word.contains([mark::SOME, mark::ALL]);
        let is_wildcard = places::is_wildcard(path::split(word).1);
        if word.ends_with(".tfstate") && !word.contains(".terraform/") {
            self.stop(&rules::STACK, "Deleting", word);
        }
        let may_be_system = word.starts_with('/') || self.command.cwd.marked().starts_with("/etc");
        if word.is_empty() || !(is_recursive || is_wildcard || may_be_system || self.may_be_gits_own(word)) {
            return;
        }
        let rule = match (self.places.of(self.command, word), is_recursive) {
            (Place::System | Place::ProjectRoot, true) => &rules::DELETE_PROTECTED,
            (Place::System | Place::ProjectRoot, false) if is_wildcard => &rules::DELETE_WILDCARD,
            (Place::VitalFile, _) => &rules::SYSTEM,
            (Place::Repository, _) => &rules::GIT_HISTORY,
            (Place::Unknown, true) => &rules::DELETE_UNKNOWN,
            // A quoted wildcard is part of the name, and hardly any folder has such a name.
            (Place::Outside, _) if is_one_of(&path::normalize(word), "*[*]* *[?]*") => return,
            (Place::Outside, _) if is_recursive || is_wildcard => &rules::DELETE_OUTSIDE,
            (Place::System | Place::Outside, false) if places::is_system_file(&self.command.path(word)) => {
                &rules::SYSTEM
            }
            _ if self.is_protected_if_cd_failed(word) => &rules::DELETE_AFTER_CD,
            _ => return,
        };
        self.stop(rule, "Deleting", word);
    }

    fn is_protected_if_cd_failed(&mut self, word: &str) -> bool {
        self.command.cwd_if_cd_failed.as_ref().is_some_and(|cwd| {
            let place = self.places.seen_from(cwd.marked(), self.command, word);
            matches!(place, Place::System | Place::ProjectRoot)
        })
    }

    /// A quick test that spares most paths a closer look.
    fn may_be_gits_own(&self, word: &str) -> bool {
        word.contains(".git/") || self.command.cwd.marked().contains("/.git")
    }

    fn overwrite(&mut self, word: &str) {
        let may_be_system = is_one_of(word, "/etc/* /private/etc/* /boot/*");
        if !may_be_system && !self.may_be_gits_own(word) {
            return;
        }
        match self.places.of(self.command, word) {
            Place::VitalFile => self.stop(&rules::SYSTEM, "Changing", word),
            Place::Repository => self.stop(&rules::GIT_HISTORY, "Overwriting", word),
            _ => {}
        }
    }

    /// Moving a file away or emptying it.
    fn displace(&mut self, word: &str) {
        let target = path::normalize(&self.command.path(word));
        let folder = places::without_wildcards(&target);
        // Deeper down, or through a wildcard, this is ordinary tidying.
        let is_major = folder.rfind('/').is_none_or(|slash| slash == 0) && (folder == target || folder.is_empty())
            || target == self.places.home();
        match self.places.of(self.command, word) {
            Place::VitalFile => self.stop(&rules::SYSTEM, "Changing", word),
            Place::Repository if self.command.program == "truncate" => self.stop(&rules::GIT_HISTORY, "Emptying", word),
            Place::System | Place::Outside if places::is_system_file(&target) && self.command.program == "truncate" => {
                self.stop(&rules::SYSTEM, "Emptying", word);
            }
            Place::System if is_major => self.stop(&rules::SYSTEM, "Moving", word),
            _ => {}
        }
    }

    fn transfer(&mut self) {
        let mut options = self.command.options("-t -m -o -g -S --target-directory");
        let Some(destination) = options.take_destination() else {
            return;
        };
        if self.command.program == "mv" {
            for source in &options.operands {
                if destination == "/dev/null" {
                    self.delete(source, true);
                } else if !source.contains(mark::ALL) {
                    self.displace(source);
                }
            }
        }
        // A backup of git's own files may be put back.
        if !self.may_be_gits_own(destination) {
            self.overwrite(destination);
        }
    }

    fn rsync(&mut self) {
        let options = self.command.options(RSYNC_VALUED);
        let [sources @ .., destination] = &options.operands[..] else {
            return;
        };
        if !options.has("--del*") || options.has("-n --dry-run --list-only") {
            return;
        }
        for source in sources {
            let copies_contents = source.ends_with(['/', '.']);
            let folder = if copies_contents { "" } else { path::split(source).1 };
            if destination.split('/').next().is_some_and(|host| host.contains(':')) && !path::has_drive(destination) {
                let subject = format!("Mirroring onto `{}`", mark::show(destination));
                self.harms.push(Harm::new(&rules::DELETE_OUTSIDE, subject));
            } else {
                self.delete(&path::join(destination, folder), true);
            }
        }
    }

    fn change_permissions(&mut self) {
        for (rule, word) in permissions::judge(self.command, self.places) {
            self.stop(rule, "Changing the permissions of", word);
        }
    }
}

//! Which of a command's paths matter to this guard, and how.

use hookbox_sdk::shell::{is_one_of, path};
use hookbox_sdk::{Access, Command, CommandPath, Word};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Read,
    Write,
    /// Delete or replace, with all that it holds.
    Replace,
}

impl From<Access> for Use {
    fn from(access: Access) -> Self {
        match access {
            Access::Read => Self::Read,
            Access::Write => Self::Write,
            Access::Delete => Self::Replace,
        }
    }
}

/// Why a path is used, where that can make it harmless.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Any,
    /// A `.env` file is loaded, or no secret of it is shown.
    Load,
    /// A file that is taken to exist is edited in place.
    Edit,
    Touch,
    MakeRunnable,
}

/// What the command does to the files that it changes.
pub fn purpose_of_changes(command: &Command) -> Purpose {
    match command.program.marked() {
        "sed" | "gsed" | "perl" | "sd" | "yq" => Purpose::Edit,
        "touch" if command.redirects.is_empty() => Purpose::Touch,
        "chmod" if command.redirects.is_empty() && is_one_of(mode(command), "+x u+x a+x ug+x 755 0755 750 775") => {
            Purpose::MakeRunnable
        }
        _ => Purpose::Any,
    }
}

fn mode(command: &Command) -> &str {
    command.args.iter().map(Word::marked).find(|arg| !matches!(*arg, "-R" | "-v")).unwrap_or_default()
}

/// Each path that the command could expose or harm.
pub fn of(command: &Command) -> impl Iterator<Item = (Use, &CommandPath)> {
    let is_harmless = has_harmless_operands(command);
    let brought = brought_folders(command);
    let redirected: BTreeSet<_> = command.redirects.iter().map(|redirect| &redirect.target).collect();
    let paths = command.paths.iter().filter(move |path| !is_harmless || redirected.contains(&path.written));
    // `.*` is more often a regular expression, or part of moving a whole folder.
    let takes_dot_star = is_one_of(command.program.marked(), "cat head tail grep rm");
    let paths = paths.filter(move |path| takes_dot_star || path::split(path.written.marked()).1 != ".*");
    paths.map(move |path| {
        let name = path::split(path.written.marked()).1;
        let is_replaced = path.access == Access::Write && brought.contains(name);
        (if is_replaced { Use::Replace } else { path.access.into() }, path)
    })
}

fn has_harmless_operands(command: &Command) -> bool {
    match command.program.marked() {
        // These show nothing of a file's contents, and lose none.
        "file" | "wc" | "md5sum" | "sha256sum" | "shasum" | "mkdir" => true,
        _ if is_search(command) => !shows_matches(command),
        // Making a key private is routine, and changes nothing else that is guarded.
        "chmod" | "chown" | "chgrp" | "chattr" => {
            is_one_of(mode(command), "400 600 700 644 0400 0600 0700 0644 go-* og-*")
        }
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => sets_up_from_template(command),
        // These take the names of processes, hosts and entries, which may end in `.key` or `.env` too.
        "pgrep" | "pkill" | "lsof" | "fuser" | "mdfind" | "dig" | "nslookup" | "ping" | "redis-cli" | "defaults" => {
            true
        }
        "terraform" | "tofu" => {
            command.args.iter().take(2).any(|arg| is_one_of(arg.marked(), "show rm mv taint import"))
        }
        _ => false,
    }
}

fn is_search(command: &Command) -> bool {
    matches!(command.program.marked(), "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack")
}

fn shows_matches(search: &Command) -> bool {
    !search.known_options().has("-q -c -l -L --quiet --count --files*")
}

/// The filters of a search, such as `*.{pem,key}`, which pick the files that it shows.
pub fn search_filters(command: &Command) -> Vec<&str> {
    if !is_search(command) || !shows_matches(command) {
        return Vec::new();
    }
    let mut filters = command.known_options().values("--include -g --glob --iglob");
    filters.retain(|filter| !filter.starts_with('!'));
    filters
}

/// `cp -n .env.example .env` sets a project up, and can lose nothing.
fn sets_up_from_template(command: &Command) -> bool {
    let is_template = |source: &&str| {
        path::split(source).1.strip_prefix(".env.").is_some_and(|end| is_one_of(end, "example sample template dist"))
    };
    let mut options = command.options("-t --target-directory");
    options.has("-n --no-clobber")
        && options.take_destination().is_some_and(|destination| path::split(destination).1.starts_with(".env"))
        && options.operands.iter().all(is_template)
}

/// The names of the tools' folders, such as `.claude`, that the command copies or moves whole.
fn brought_folders(command: &Command) -> BTreeSet<&str> {
    let brings_folders = match command.program.marked() {
        "mv" | "ln" => true,
        "cp" | "install" | "rsync" | "scp" => command.options("").has("-r -R -a --recursive --archive"),
        _ => false,
    };
    let sources = command.paths.iter().filter(|path| brings_folders && path.access == Access::Read);
    let names = sources.map(|source| path::split(source.written.marked()).1);
    names.filter(|name| name.starts_with('.') && name.len() > 2).collect()
}

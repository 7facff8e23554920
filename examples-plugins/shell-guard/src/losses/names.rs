//! The branches, tags and stashes that git's commands drop or move.

use super::Risk;
use crate::git::{Checkout, Git};
use hookbox_sdk::shell::mark;
use hookbox_sdk::undo::{GitName, Loss};

/// [`mark::UNKNOWN`] as a whole name.
const UNKNOWN: &str = "\u{1}";

pub(super) fn of_command(git: &Git, folder: &str) -> Vec<Risk> {
    let risk = |loss: fn(GitName) -> Loss, name: &str| {
        let is_known = !mark::is_in(name);
        Risk::new(loss(GitName { folder: folder.into(), name: if is_known { name } else { "*" }.into() }), is_known)
    };
    if git.action == "stash" {
        return Vec::from_iter(dropped_stash(git).map(|name| risk(Loss::Stash, name)));
    }
    moved_refs(git).iter().map(|name| risk(Loss::Branch, name)).collect()
}

/// The number of the stash, or `*` for all.
fn dropped_stash<'a>(git: &Git<'a>) -> Option<&'a str> {
    match git.options("-m --message").operands[..] {
        ["clear", ..] => Some("*"),
        ["drop"] => Some("0"),
        ["drop", name, ..] => {
            let number = name.trim_start_matches("stash@").trim_matches(['{', '}']);
            // A stash may also be named by its age.
            Some(if number.parse::<u32>().is_ok() { number } else { UNKNOWN })
        }
        _ => None,
    }
}

fn moved_refs(git: &Git) -> Vec<String> {
    let names = match git.action {
        "branch" => branches(git),
        "checkout" | "switch" => Vec::from_iter(Checkout::of(git).replaced_branch),
        "reset" => {
            let options = git.options("");
            let moves = options.operands.first().is_some_and(|commit| !matches!(*commit, "HEAD" | "@"));
            if moves && options.has("--har* --merge --keep") { vec!["HEAD"] } else { Vec::new() }
        }
        "update-ref" => git.options("-m").operands.into_iter().take(1).collect(),
        "tag" => {
            let options = git.options("-m -F -u --message --file");
            let count = if options.has("-d --delete") { usize::MAX } else { usize::from(options.has("-f --force")) };
            return options.operands.iter().take(count).map(|tag| format!("refs/tags/{tag}")).collect();
        }
        _ => Vec::new(),
    };
    names.into_iter().map(str::to_owned).collect()
}

fn branches<'a>(git: &Git<'a>) -> Vec<&'a str> {
    let options = git.options("-u --set-upstream-to");
    if !options.has("-D -M -C -f --force") || options.has("-r --remotes") {
        return Vec::new();
    }
    if options.has("-d -D --del*") {
        options.operands
    } else if options.has("-m -M -c -C --mov* --cop*") {
        Vec::from_iter(options.operands.last().copied())
    } else {
        Vec::from_iter(options.operands.first().copied())
    }
}

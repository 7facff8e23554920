//! The git commands whose harm depends on what their operands are.

use crate::rules;
use guard_common::policy::Rule;
use hookbox_sdk::shell::{Options, is_one_of, mark, path};
use hookbox_sdk::{Command, Word};

pub fn rule_for(command: &Command) -> Option<&'static Rule> {
    if command.program == "gh" {
        let options = command.options("-X --method");
        let deletes = options.value("-X --method")?.eq_ignore_ascii_case("delete");
        let is_repository_or_ref =
            |route: &&str| route.contains("git/refs") || route.trim_matches('/').split('/').count() == 3;
        return (deletes && options.operands.iter().any(is_repository_or_ref)).then_some(&rules::GIT_REMOTE);
    } else if command.program != "git" {
        return None;
    }
    match Options::leading(&command.args, "-C -c --git-dir --work-tree").1 {
        [action, args @ ..] if action == "checkout" && overwrites_files(args) => Some(&rules::GIT_DISCARD),
        _ => None,
    }
}

/// Whether `git checkout` is given paths, rather than a branch to switch to.
fn overwrites_files(args: &[Word]) -> bool {
    let options = Options::anywhere(args, "-b -B --orphan --conflict");
    if options.has("-b -B --orphan -t --track --detach -p --patch --ours --theirs --help") {
        return false;
    }
    let has_separator = args.iter().rev().skip(1).any(|arg| arg == "--");
    match options.operands[..] {
        [] => options.has("--pathspec-from-file"),
        [only] => has_separator || looks_like_path(only),
        _ => true,
    }
}

/// The guard cannot see which files exist, so this goes by how branches and files are usually named.
fn looks_like_path(word: &str) -> bool {
    const BRANCH_GROUPS: &str = "feature feat fix bugfix hotfix chore release refactor upgrade dependabot renovate \
        origin upstream refs";
    const SOURCES: &str = "src lib app apps packages pkg internal tests Makefile Dockerfile Gemfile LICENSE";
    let first = word.split('/').next().unwrap_or(word);
    let extension = path::split(word).1.rsplit_once('.').map_or("", |(_, extension)| extension);
    // `1.x`, `v2.0` and `2.0.rc1` are branches and tags.
    let is_file = extension.starts_with(|first: char| first.is_ascii_alphabetic())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !is_one_of(extension.trim_end_matches(char::is_numeric), "x X v dev rc post beta alpha final");
    is_file && !is_one_of(first, BRANCH_GROUPS)
        || word.starts_with(['.', '/', ':'])
        || word.ends_with('/')
        || word.contains(['*', mark::SOME, mark::ALL])
        || is_one_of(first, SOURCES)
}

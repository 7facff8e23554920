//! Reads git's command lines, and judges those whose harm depends on what their operands are.

use crate::rules;
use guard_common::policy::Rule;
use hookbox_sdk::shell::{Options, is_one_of, mark, path};
use hookbox_sdk::{Command, Machine, Word};

/// A call of git, split at its action.
pub struct Git<'a> {
    pub command: &'a Command,
    own_options: Options<'a>,
    pub action: &'a str,
    pub args: &'a [Word],
}

impl<'a> Git<'a> {
    pub fn of(command: &'a Command) -> Option<Self> {
        if command.program != "git" {
            return None;
        }
        let (own_options, rest) = Options::leading(&command.args, "-C -c --git-dir --work-tree --namespace");
        let (action, args) = rest.split_first()?;
        let asks_help = args.iter().any(|arg| arg == "--help" || arg == "-h");
        Some(Self { command, own_options, action: if asks_help { "help" } else { action.marked() }, args })
    }

    pub fn options(&self, valued: &str) -> Options<'a> {
        Options::anywhere(self.args, valued)
    }

    /// The folder on this machine that it works in, unless that or its repository is in doubt.
    pub fn folder_from(&self, cwd: &str) -> Option<String> {
        let is_redirected = self.own_options.has("--git-dir --work-tree --namespace")
            || self.own_options.values("-c").iter().any(|setting| is_one_of(setting, "core.worktree* submodule.*"))
            || self.command.assignments.iter().any(|set| is_one_of(&set.name, "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE"));
        let mut folder = cwd.to_owned();
        for inner in self.own_options.values("-C") {
            folder = self.command.path_from(&folder, inner);
        }
        let is_known = !mark::is_in(&folder) && !folder.contains(['*', '?']);
        (is_known && !is_redirected && self.command.machine == Machine::Local).then_some(folder)
    }
}

/// The words of `git checkout` or `git switch`.
pub struct Checkout<'a> {
    pub options: Options<'a>,
    /// The branch to switch to, or the commit that the paths are taken from.
    pub commit: Option<&'a str>,
    pub paths: Vec<&'a str>,
    /// Whether `commit` could be a path as well.
    pub is_ambiguous: bool,
    pub new_branch: Option<&'a str>,
    /// The new branch, if it may take the place of an old one.
    pub replaced_branch: Option<&'a str>,
}

impl<'a> Checkout<'a> {
    pub fn of(git: &Git<'a>) -> Self {
        const NEW_BRANCH: &str = "-b -B -c -C --create --force-create --orphan";
        let options = git.options(&[NEW_BRANCH, "--conflict --pathspec-from-file"].join(" "));
        let new_branch = options.value(NEW_BRANCH);
        let only_switches = git.action == "switch" || new_branch.is_some() || options.has("-t --track --detach");
        let separator = git.args.iter().position(|arg| arg == "--");
        let commits = match (separator, &options.operands[..]) {
            _ if only_switches => options.operands.len(),
            (Some(separator), operands) => operands.len().saturating_sub(git.args.len() - separator - 1),
            (None, [first, ..]) => usize::from(!looks_like_path(first)),
            (None, []) => 0,
        };
        Self {
            commit: options.operands[..commits].first().copied(),
            paths: options.operands[commits..].to_vec(),
            is_ambiguous: !only_switches && separator.is_none(),
            new_branch,
            replaced_branch: options.value("-B -C --force-create"),
            options,
        }
    }
}

pub fn rule_for(command: &Command) -> Option<&'static Rule> {
    if command.program == "gh" {
        let options = command.options("-X --method");
        let deletes = options.value("-X --method")?.eq_ignore_ascii_case("delete");
        let is_repository_or_ref =
            |route: &&str| route.contains("git/refs") || route.trim_matches('/').split('/').count() == 3;
        return (deletes && options.operands.iter().any(is_repository_or_ref)).then_some(&rules::GIT_REMOTE);
    }
    let git = Git::of(command).filter(|git| matches!(git.action, "checkout" | "switch"))?;
    let checkout = Checkout::of(&git);
    if checkout.replaced_branch.is_some_and(|name| is_one_of(name, "main master")) && checkout.commit.is_some() {
        return Some(&rules::GIT_HISTORY);
    }
    let has_paths = !checkout.paths.is_empty() || checkout.options.has("--pathspec-from-file");
    (has_paths && !checkout.options.has("-p --patch --ours --theirs")).then_some(&rules::GIT_DISCARD)
}

/// This goes by how branches and files are usually named.
pub fn looks_like_path(word: &str) -> bool {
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

//! An example with a `read` grant: no commits on a protected branch.
//!
//! It looks at a command's words only. shell-guard shows how to understand shell.

use hookbox_sdk::{Event, Host, Outcome, Plugin, Result};
use std::io::ErrorKind::{NotADirectory, NotFound};

/// Settings of branch-guard.
#[derive(serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct BranchGuard {
    /// The branches that take no direct commits.
    branches: Vec<String>,
}

impl Default for BranchGuard {
    fn default() -> Self {
        let branches = ["main", "master"].map(String::from).into();
        Self { branches }
    }
}

impl Plugin for BranchGuard {
    type Config = Self;

    fn configure(config: Self) -> Result<Self> {
        Ok(config)
    }

    fn on_event(&self, event: &Event, _: &dyn Host) -> Result<Outcome> {
        let mut switched_to = None;
        for command in event.command().unwrap_or_default().split([';', '&', '|', '(', '\n']) {
            let words: Vec<_> = command.split_whitespace().collect();
            match git_arguments(&words) {
                ["switch", "-c", branch, ..] | ["checkout", "-b", branch, ..] | ["switch", branch] => {
                    switched_to = Some(branch.to_string());
                }
                ["commit", ..] => {
                    let branch = switched_to.clone().or(current_branch(event)?);
                    if let Some(branch) = branch.filter(|name| self.branches.contains(name)) {
                        return Ok(Outcome::deny(format!(
                            "[protected-branch] A commit on {branch} would skip review. \
                             Run `git switch -c NAME` first."
                        )));
                    }
                }
                _ => {}
            }
        }
        Ok(Outcome::pass())
    }
}

/// What follows `git` and its own options. Nothing, if the command is not git.
fn git_arguments<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let ["git", arguments @ ..] = words else {
        return &[];
    };
    let mut arguments = arguments;
    while let ["-c" | "-C", _, rest @ ..] | ["--no-pager", rest @ ..] = arguments {
        arguments = rest;
    }
    arguments
}

/// A granted folder appears under its real path, so this is ordinary file access.
fn current_branch(event: &Event) -> Result<Option<String>> {
    match std::fs::read_to_string(format!("{}/.git/HEAD", event.project_root)) {
        Ok(head) => Ok(head.trim().strip_prefix("ref: refs/heads/").map(String::from)),
        // No repository, or a linked worktree, whose HEAD is outside the grant.
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        Err(error) => Err(format!("cannot read .git/HEAD: {error}").into()),
    }
}

hookbox_sdk::export!(BranchGuard);

#[cfg(test)]
mod tests {
    use super::*;
    use hookbox_sdk::Verdict::{Deny, NoOpinion};
    use hookbox_sdk::testing::{self, FakeHost};

    #[test]
    fn only_commits_on_a_protected_branch_are_denied() {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join(".git")).unwrap();
        for (branch, command, verdict) in [
            ("main", "git add . && git -c a=b commit -m x", Deny),
            ("main", "git log --grep commit", NoOpinion),
            ("main", "git switch -c fix && git commit -m x", NoOpinion),
            ("fix", "git commit -m x", NoOpinion),
        ] {
            let head = format!("ref: refs/heads/{branch}\n");
            std::fs::write(project.path().join(".git/HEAD"), head).unwrap();
            let mut event = testing::shell(command);
            event.project_root = project.path().display().to_string();
            let outcome = BranchGuard::default().on_event(&event, &FakeHost::default());
            assert_eq!(outcome.unwrap().verdict, verdict, "{command} on {branch}");
        }
    }

    #[test]
    fn schema_is_current() {
        let schema = schemars::schema_for!(BranchGuard).to_value();
        testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
    }
}

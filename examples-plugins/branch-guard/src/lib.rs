//! An example of the host's facts: no commits on a protected branch.

#![deny(unsafe_code)]

use hookbox_sdk::{Command, Event, Host, Match, Outcome, Pattern, Plugin, Result};

/// Settings of branch-guard.
#[derive(serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// The branches that take no direct commits.
    branches: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        let branches = ["main", "master"].map(String::from).into();
        Self { branches }
    }
}

struct BranchGuard {
    branches: Vec<String>,
    commit: Pattern,
}

impl Plugin for BranchGuard {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        let commit = Pattern::parse("git commit")?;
        Ok(Self { branches: config.branches, commit })
    }

    fn on_event(&self, _: &Event, host: &dyn Host) -> Result<Outcome> {
        let mut switched_to = None;
        for command in host.commands() {
            if let Some(branch) = new_branch(&command) {
                switched_to = Some(branch);
            } else if command.program == "git" && self.commit.test(&command) != Match::No {
                let branch = switched_to.clone().or_else(|| host.git(&folder(&command))?.branch);
                if let Some(branch) = branch.filter(|name| self.branches.contains(name)) {
                    host.name_rule("protected-branch");
                    return Ok(Outcome::deny(format!(
                        "[protected-branch] A commit on {branch} would skip review. Run `git switch -c NAME` first."
                    )));
                }
            }
        }
        Ok(Outcome::pass())
    }
}

/// The branch that the command switches to.
fn new_branch(command: &Command) -> Option<String> {
    if command.program != "git" {
        return None;
    }
    let options = hookbox_sdk::shell::Options::anywhere(command.git_options().1, "-b -B -c -C --create");
    let branch = match options.operands[..] {
        ["switch", ref named @ ..] => options.value("-c -C --create").or(named.first().copied()),
        ["checkout", ..] => options.value("-b -B"),
        _ => None,
    };
    branch.map(String::from)
}

/// The folder that a git command works on, which may be another worktree.
fn folder(git: &Command) -> String {
    let (options, _) = hookbox_sdk::shell::Options::leading(&git.args, "-C -c");
    git.path(options.value("-C").unwrap_or("."))
}

hookbox_sdk::export!(BranchGuard, without_wasi);

#[cfg(test)]
mod tests {
    use super::*;
    use hookbox_sdk::Verdict::{Deny, NoOpinion};
    use hookbox_sdk::testing::{self, FakeHost};

    #[test]
    fn only_commits_on_a_protected_branch_are_denied() {
        let guard: BranchGuard = testing::configure("{}").unwrap();
        for (branch, command, verdict) in [
            ("main", "git add . && git -c a=b commit -m x", Deny),
            ("main", "sh -c 'cd src; git commit'", Deny),
            ("main", "git log --grep commit", NoOpinion),
            ("main", "echo 'then; git commit'", NoOpinion),
            ("main", "git switch -c fix && git commit -m x", NoOpinion),
            ("main", "git checkout -b fix && git commit -m x", NoOpinion),
            ("main", "git -C /tmp/other commit -m x", NoOpinion),
            ("fix", "git commit -m x", NoOpinion),
        ] {
            let host = FakeHost { branch: Some(branch.into()), ..FakeHost::default() };
            let outcome = host.judge(&guard, &testing::shell(command));
            assert_eq!(outcome.unwrap().verdict, verdict, "{command} on {branch}");
        }
    }

    #[test]
    fn schema_is_current() {
        let schema = schemars::schema_for!(Config).to_value();
        testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
    }
}

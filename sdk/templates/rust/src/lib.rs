use hookbox_sdk::{Access, Event, Host, Outcome, Plugin, Result};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    forbidden: Option<Vec<String>>,
}

struct Policy {
    forbidden: Vec<String>,
}

impl Plugin for Policy {
    type Config = Config;

    /// Runs once, ahead of time.
    fn configure(config: Config) -> Result<Self> {
        let default = || vec!["npm publish".into(), "cargo publish".into()];
        let forbidden = config.forbidden.unwrap_or_else(default);
        Ok(Self { forbidden })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        for pattern in &self.forbidden {
            // This sees through options, wrappers and variables, and ignores a mere mention.
            if host.runs(pattern)?.is_some() {
                return Ok(Outcome::deny(format!("Leave `{pattern}` to CI.")));
            }
        }
        let commands = host.commands();
        let mut paths = Vec::new();
        for path in event.paths() {
            paths.push((path.access, path.resolved.as_str()));
        }
        for path in commands.iter().flat_map(|command| &command.paths) {
            paths.push((path.access, path.resolved.marked()));
        }
        let migrations = format!("{}/migrations/", event.project_root);
        for (access, path) in paths {
            if access != Access::Read && format!("{path}/").starts_with(&migrations) {
                return Ok(Outcome::ask("This migration may already have run."));
            }
        }
        Ok(Outcome::pass())
    }
}

hookbox_sdk::export!(Policy);

#[cfg(test)]
mod tests {
    use super::*;
    use hookbox_sdk::Verdict;
    use hookbox_sdk::testing::{self, FakeHost};

    #[test]
    fn publishing_is_denied_and_a_mention_is_not() -> Result<()> {
        let policy: Policy = testing::configure("{}")?;
        let judge = |command| FakeHost::default().judge(&policy, &testing::shell(command));
        assert_eq!(judge("npm -w web publish")?.verdict, Verdict::Deny);
        assert_eq!(judge("echo npm publish")?.verdict, Verdict::NoOpinion);
        Ok(())
    }
}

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

    fn on_event(&self, event: &Event, _host: &dyn Host) -> Result<Outcome> {
        let command = event.command().unwrap_or_default();
        if let Some(text) = self.forbidden.iter().find(|text| command.contains(*text)) {
            return Ok(Outcome::deny(format!("Leave `{text}` to CI.")));
        }
        let migrations = format!("{}/migrations/", event.project_root);
        for path in event.paths() {
            if path.access != Access::Read && path.resolved.starts_with(&migrations) {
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
    fn publishing_is_denied_and_testing_is_not() -> Result<()> {
        let policy: Policy = testing::configure("{}")?;
        let judge = |command| policy.on_event(&testing::shell(command), &FakeHost::default());
        assert_eq!(judge("npm publish")?.verdict, Verdict::Deny);
        assert_eq!(judge("npm test")?.verdict, Verdict::NoOpinion);
        Ok(())
    }
}

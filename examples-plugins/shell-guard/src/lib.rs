use hookbox_sdk::{Event, Host, NoConfig, Outcome, Plugin, Result};

struct Guard;

impl Plugin for Guard {
    type Config = NoConfig;

    fn configure(_: NoConfig) -> Result<Self> {
        Ok(Self)
    }

    fn on_event(&self, event: &Event, _: &dyn Host) -> Result<Outcome> {
        let mut outcome = Outcome::pass();
        for command in event.command().unwrap_or("").split([';', '&', '|', '\n']) {
            match command.split_whitespace().take(3).collect::<Vec<_>>()[..] {
                ["rm", "-rf", "~" | "/"] => {
                    return Ok(Outcome::deny(
                        "delete-protected: this would delete the home or root folder.",
                    ));
                }
                ["git", "reset", "--hard"] => {
                    outcome = Outcome::ask("git-discard: this would discard uncommitted changes.");
                }
                _ => {}
            }
        }
        Ok(outcome)
    }
}

hookbox_sdk::export!(Guard);

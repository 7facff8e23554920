//! The smallest plugin, which shows what the host itself costs.

use hookbox_sdk::{Event, Host, NoConfig, Outcome, Plugin, Result};

struct Minimal;

impl Plugin for Minimal {
    type Config = NoConfig;

    fn configure(_: NoConfig) -> Result<Self> {
        Ok(Self)
    }

    fn on_event(&self, _: &Event, _: &dyn Host) -> Result<Outcome> {
        Ok(Outcome::pass())
    }
}

hookbox_sdk::export!(Minimal);

//! A plugin whose description asks for a folder, for the tests of declared grants.

use hookbox_sdk::{Event, Host, NoConfig, Outcome, Plugin, Result};

struct Reader;

impl Plugin for Reader {
    type Config = NoConfig;

    fn configure(_: NoConfig) -> Result<Self> {
        Ok(Self)
    }

    fn on_event(&self, _: &Event, host: &dyn Host) -> Result<Outcome> {
        host.log(&std::fs::read_to_string(".git/HEAD").unwrap_or_default());
        Ok(Outcome::pass())
    }
}

hookbox_sdk::export!(Reader);

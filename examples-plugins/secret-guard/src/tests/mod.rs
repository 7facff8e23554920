mod finding;
mod outputs;
mod policy;
mod samples;

use crate::SecretGuard;
use hookbox_sdk::testing::{self, FakeHost};
use hookbox_sdk::{Event, Outcome, Rewrite};

fn guard(config: &str) -> SecretGuard {
    testing::configure(config).unwrap()
}

impl SecretGuard {
    fn judge(&self, event: &Event) -> Outcome {
        FakeHost::default().judge(self, event).unwrap()
    }

    fn redacted(&self, output: &str) -> Option<String> {
        self.redacted_after("env", output)
    }

    fn redacted_after(&self, command: &str, output: &str) -> Option<String> {
        match self.judge(&testing::after(testing::shell(command), output)).rewrite? {
            Rewrite::Output(text) => Some(text),
            other => panic!("unexpected {other:?}"),
        }
    }
}

#[test]
fn schema_is_current() {
    let schema = schemars::schema_for!(crate::config::Config).to_value();
    testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
}

#[test]
fn the_manual_lists_every_kind() {
    let manual = include_str!("../../../../docs/secret-guard.md");
    for kind in crate::KINDS {
        assert!(manual.contains(&format!("`{}`", kind.id)), "{}", kind.id);
    }
}

//! The secrets whose values Hookbox knows: those in the project's `.env` files, and in the agent's
//! variables with secret names. A plugin is never given a value, only its places in text that it has.

use crate::Host;
#[cfg(target_family = "wasm")]
use crate::glue::hookbox::hook::secrets as wit;
pub use crate::glue::hookbox::hook::secrets::{KnownValue, KnownValues};
use std::collections::BTreeMap;

impl dyn Host + '_ {
    /// The places of the known values in the tool's output, and what was not looked for.
    pub fn secrets_in_output(&self) -> KnownValues {
        #[cfg(not(target_family = "wasm"))]
        {
            let event = self.facts().event.borrow();
            self.facts().secrets.find(event.as_ref().and_then(|event| event.tool.as_ref()?.output.as_deref()))
        }
        #[cfg(target_family = "wasm")]
        wit::in_output()
    }

    /// Whether the known values will be redacted from this call's output: the agent lets hooks
    /// change that output, and secret-guard is set to do so.
    pub fn will_redact(&self) -> bool {
        #[cfg(not(target_family = "wasm"))]
        return self.facts().secrets.will_redact;
        #[cfg(target_family = "wasm")]
        wit::will_redact()
    }

    /// Whether a call that names this file has the file's secrets among its known values.
    pub fn knows_secrets_of(&self, path: &str) -> bool {
        #[cfg(not(target_family = "wasm"))]
        return self.facts().secrets.files.contains(&self.resolve(path));
        #[cfg(target_family = "wasm")]
        wit::knows_file(path)
    }

    /// Whether a `.pem` file in the project holds a private key. `None` for any other path, and if
    /// there is no such file to read.
    pub fn holds_private_key(&self, path: &str) -> Option<bool> {
        #[cfg(not(target_family = "wasm"))]
        return self.facts().secrets.pem_files.get(&self.resolve(path)).copied();
        #[cfg(target_family = "wasm")]
        wit::holds_private_key(path)
    }
}

/// The known values of a [`FakeHost`](crate::testing::FakeHost).
#[derive(Debug, Default)]
pub struct Fake {
    /// Each variable's name and value. They are found in the output of the event being judged.
    pub values: BTreeMap<String, String>,
    /// What was not looked for.
    pub unread: Vec<String>,
    /// What `will_redact` returns.
    pub will_redact: bool,
    /// The absolute paths for which `knows_secrets_of` holds.
    pub files: Vec<String>,
    /// What `holds_private_key` says of each absolute path.
    pub pem_files: BTreeMap<String, bool>,
}

#[cfg(not(target_family = "wasm"))]
impl Fake {
    fn find(&self, output: Option<&str>) -> KnownValues {
        let mut found = Vec::new();
        for (name, value) in self.values.iter().filter(|(_, value)| !value.is_empty()) {
            for (start, _) in output.unwrap_or_default().match_indices(value) {
                found.push(KnownValue { start: start as u32, end: (start + value.len()) as u32, name: name.clone() });
            }
        }
        found.sort_by_key(|place| (place.start, std::cmp::Reverse(place.end)));
        found.dedup_by(|next, previous| next.start < previous.end);
        KnownValues { found, unread: self.unread.clone() }
    }
}

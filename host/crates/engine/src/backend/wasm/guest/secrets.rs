//! The interface `secrets`. The values are read for each event, and never leave this module.

mod dotenv;
mod files;
mod search;
mod values;

use super::Guest;
use crate::backend::wasm::bindings::secrets as wit;
use crate::facts::Facts;
use crate::settings::Hook;
use files::EnvFiles;
use hookbox_agents::{Call, EventKind};
use std::ops::Range;
use std::path::Path;
use values::{Secret, Secrets};

const REDACTOR: &str = "builtin:secret-guard";

/// The secrets in a call's `.env` files and in this process's variables.
#[derive(Default)]
pub(crate) struct KnownValues {
    secrets: Vec<Secret>,
    /// What could not be read, as sentences for the user.
    unread: Vec<String>,
}

impl KnownValues {
    pub(crate) fn of(facts: &Facts) -> Self {
        let mut files = EnvFiles::new(facts);
        let mut secrets = Secrets::default();
        let project = Path::new(&facts.event().project_root).file_name().unwrap_or_default().to_string_lossy();
        for text in files.read_all() {
            secrets.add_file(&dotenv::parse(&text), &project);
        }
        if !files.is_stated() {
            for (name, value) in std::env::vars_os() {
                secrets.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
            }
        }
        Self { secrets: secrets.into_list(), unread: files.unread }
    }

    /// Where they stand in a text.
    pub(crate) fn places(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        search::places(&self.secrets, text).into_iter().map(|(place, _)| place)
    }
}

impl wit::Host for Guest {
    fn in_output(&mut self) -> wasmtime::Result<wit::KnownValues> {
        let access = self.event()?;
        let event = access.call.event();
        let (Some(output), Some(original)) = (event.output(), access.facts.event().output()) else {
            return Ok(wit::KnownValues { found: Vec::new(), unread: Vec::new() });
        };
        let KnownValues { mut secrets, mut unread } = KnownValues::of(&access.facts);
        unread.extend(search::limit_work(&mut secrets, output));
        // A hook that could put its guesses into the output would learn which are right.
        if output != original {
            secrets.retain(|secret| search::is_in(secret, original));
        }
        // An event is far smaller than 4 GiB.
        let found = search::places(&secrets, output).into_iter().map(|(place, name)| wit::KnownValue {
            start: place.start as u32,
            end: place.end as u32,
            name: name.into(),
        });
        Ok(wit::KnownValues { found: found.collect(), unread })
    }

    fn will_redact(&mut self) -> wasmtime::Result<bool> {
        let access = self.event()?;
        let call = &access.call;
        let is_able = call.event().tool.is_some() && call.can_redact_result();
        Ok(is_able && access.policy.hooks.iter().any(|hook| redacts_known_values(hook, call)))
    }

    fn knows_file(&mut self, path: String) -> wasmtime::Result<bool> {
        let facts = &self.event()?.facts;
        Ok(EnvFiles::new(facts).knows(&path))
    }

    fn holds_private_key(&mut self, path: String) -> wasmtime::Result<Option<bool>> {
        let facts = &self.event()?.facts;
        let file = facts.resolve_path(&path);
        let is_pem = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pem"));
        if !is_pem || !file.starts_with(&facts.event().project_root) {
            return Ok(None);
        }
        let text = EnvFiles::new(facts).read(&file).unwrap_or_default();
        Ok(text.map(|text| text.contains("PRIVATE KEY-----")))
    }
}

/// Whether the hook is secret-guard, and is sure to run after this call with known values switched on.
fn redacts_known_values(hook: &Hook, call: &Call) -> bool {
    let entry = hook.entry();
    if entry.module.as_deref() != Some(REDACTOR) {
        return false;
    }
    let is_switched_off = entry.config.as_ref().is_some_and(|config| {
        let ignored = config["ignoreKinds"].as_array();
        config["rules"]["secret-in-output"] == "off"
            || ignored.is_some_and(|kinds| kinds.contains(&"known-value".into()))
    });
    let runs = EventKind::parse(&hook.definition.event) == Some(EventKind::AfterTool)
        && hook.definition.agent.is_none()
        && hook.fault.is_none()
        && entry.condition.is_none()
        && !hook.is_skipped()
        && hook.matches(call).unwrap_or(false);
    runs && hook.may_redact() && !entry.observe && !is_switched_off
}

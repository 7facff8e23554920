//! Releases of one plugin, which differ in what they say of themselves.

use crate::support::{Ran, World, guest, shell};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

pub(crate) const USER_SETTINGS: &str = "../.config/hookbox/settings.json";
const CONFIG: &str = r#"{"when": "deploy", "verdict": "deny", "reason": "not today"}"#;

/// Release 1 and 2 want the same grants. Release 3 drops one and wants another.
pub(crate) fn release(number: u8) -> Vec<u8> {
    let grants = if number < 3 { json!({"context": true}) } else { json!({"env": ["TEAM"]}) };
    let about = json!({
        "name": "policy", "version": format!("{number}.0.0"), "description": "The team's rules",
        "events": ["BeforeTool"], "matcher": "run_shell_command", "grants": grants,
    });
    let section = wasm_encoder::CustomSection {
        name: hookbox_engine::plugin::SECTION.into(),
        data: about.to_string().into_bytes().into(),
    };
    let mut bytes = fs::read(guest("puppet")).unwrap();
    wasm_encoder::ComponentSection::append_to_component(&section, &mut bytes);
    bytes
}

pub(crate) fn digest(number: u8) -> String {
    hookbox_common::text::sha256(release(number))
}

/// What a test does with the plugin.
pub(crate) trait Member {
    /// Adds it, set up to deny `deploy`.
    fn add(&self, source: &str, options: &[&str]) -> Ran;
    fn stops_deploy(&self) -> bool;
    /// Makes a key, signs `policy.wasm` with it, and returns the public key.
    fn sign(&self, key: &str) -> String;
    /// The entry in the user's settings.
    fn entry(&self) -> Value;
    /// Runs a command that must fail, and leave all settings and kept plugins as they were.
    fn refuses(&self, args: &[&str], because: &[&str]);
}

impl Member for World {
    fn add(&self, source: &str, options: &[&str]) -> Ran {
        self.hookbox(&[&["add", source, "--yes", "--plugin-config", CONFIG], options].concat())
    }

    fn stops_deploy(&self) -> bool {
        let decision = self.decide(&shell("deploy"));
        decision["verdict"] == "deny" && decision["reason"].as_str().unwrap().contains("not today")
    }

    fn sign(&self, key: &str) -> String {
        if !self.has(key) {
            self.hookbox(&["plugin", "keygen", "--no-password", "--key", key]).succeeds();
        }
        self.hookbox(&["plugin", "sign", "policy.wasm", "--key", key]).succeeds();
        self.read(format!("{key}.pub")).lines().nth(1).unwrap().into()
    }

    fn entry(&self) -> Value {
        serde_json::from_str::<Value>(&self.read(USER_SETTINGS)).unwrap()["hooks"]["BeforeTool"][0]["hooks"][0].take()
    }

    #[track_caller]
    fn refuses(&self, args: &[&str], because: &[&str]) {
        let before = contents(self);
        crate::support::assert_has(self.hookbox(args).fails().stderr, because);
        assert!(before == contents(self), "{args:?} changed a file");
    }
}

fn contents(world: &World) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(&world.root).into_iter().map(|file| file.unwrap().into_path());
    let matters =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "json" || end == "wasm" || end == "minisig");
    files.filter(matters).map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

//! Folders to pack. Each distinct list of rules is compiled once, so the tests share two.

use crate::support::{World, guest, shell, text};
use serde_json::{Value, json};
use std::path::PathBuf;

/// The first version stops `terraform destroy`, and the second `npm publish` as well.
pub(crate) fn rules(version: usize) -> Value {
    let all = [
        json!({"id": "no-destroy", "when": "runs('terraform destroy')", "verdict": "deny", "reason": "Ask platform."}),
        json!({"id": "ci-publishes", "when": "runs('npm publish')", "verdict": "deny", "reason": "Push a tag."}),
    ];
    json!(all[..version])
}

pub(crate) fn plugin() -> Vec<u8> {
    std::fs::read(guest("puppet")).unwrap()
}

/// Has the plugin in the pack's folder deny `deploy`.
pub(crate) fn plugin_hooks(grants: Value) -> Value {
    let config = json!({"when": "deploy", "verdict": "deny", "reason": "not today"});
    let entry = json!({"type": "wasm", "module": "./plugins/policy.wasm", "config": config, "grants": grants});
    json!({"BeforeTool": [{"hooks": [entry]}]})
}

pub(crate) trait Author {
    /// Writes a folder with these settings, the plugin, and a case that passes.
    fn pack_source(&self, folder: &str, settings: &Value);
    /// Packs these settings, and returns the pack's whole path.
    fn pack(&self, folder: &str, settings: &Value) -> String;
    /// The verdict on a shell command, and the rule that gave it.
    fn verdict(&self, command: &str) -> (String, String);
    /// The files that are kept of packs and have this ending.
    fn kept(&self, ending: &str) -> Vec<PathBuf>;
}

impl Author for World {
    fn pack_source(&self, folder: &str, settings: &Value) {
        self.write(format!("{folder}/settings.json"), format!("// The team's policy\n{settings:#}\n"));
        self.write(format!("{folder}/plugins/policy.wasm"), plugin());
        let cases = json!({"version": 1, "cases": [{"shell": "ls", "expect": "pass"}]});
        self.write(format!("{folder}/cases/shell.jsonc"), format!("{cases:#}\n"));
    }

    #[track_caller]
    fn pack(&self, folder: &str, settings: &Value) -> String {
        self.pack_source(folder, settings);
        self.hookbox(&["pack", folder]).succeeds().stdout.trim_end().into()
    }

    fn verdict(&self, command: &str) -> (String, String) {
        let decision = self.decide(&shell(command));
        (text(&decision["verdict"]).into(), text(&decision["rule"]).into())
    }

    fn kept(&self, ending: &str) -> Vec<PathBuf> {
        let files = walkdir::WalkDir::new(self.home.join(".local/state/hookbox/packs")).into_iter().flatten();
        files.map(|file| file.into_path()).filter(|path| path.extension().is_some_and(|end| end == ending)).collect()
    }
}

/// Asserts that a rule denies a command.
#[track_caller]
pub(crate) fn assert_stops(world: &World, command: &str, rule: &str) {
    assert_eq!(world.verdict(command), ("deny".into(), rule.into()), "{}", world.decide(&shell(command)));
}

#[track_caller]
pub(crate) fn assert_passes(world: &World, command: &str) {
    let decision = world.decide(&shell(command));
    assert!(!["deny", "ask"].contains(&text(&decision["verdict"])), "{decision}");
}

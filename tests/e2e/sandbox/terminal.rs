//! Text from a repository or a plugin cannot steer the terminal.

use super::guests::{Handmade, rogue};
use super::*;
use serde_json::json;

/// Clear the screen, set the title, go back to the line's start, an 8-bit CSI, and reverse the text.
const SEQUENCES: [&str; 5] = ["\x1b[2J", "\x1b]0;title\x07", "\rover", "\u{9b}2J", "\u{202e}txet"];
const FORGED_LINE: &str = "\nApproved";

#[track_caller]
fn assert_inert(world: &World, args: &[&str]) {
    // Otherwise all sequences are stripped on their way into a pipe, and nothing is shown.
    let output = finish(world.command(args).env("CLICOLOR_FORCE", "1"), b"").all();
    assert_has(&output, &["2J"]);
    for sequence in SEQUENCES.iter().chain([&"\nApproved!"]) {
        assert!(!output.contains(sequence), "{args:?} printed {sequence:?}: {output:?}");
    }
}

#[test]
fn a_repositorys_text_is_escaped_by_every_command() {
    let evil = format!("{}{FORGED_LINE}!", SEQUENCES.concat());
    let world = project_with(&[]);
    let script = format!("{evil}.sh");
    let outer = format!(r#"(@custom "hookbox-plugin" "{}")"#, r#"{\"events\": [\"\\u001b[2J\"]}"#);
    let hooks = [
        json!({"type": "command", "command": format!("true '{evil}'"), "description": evil, "files": [script], "env": {"A": evil}}),
        json!({"type": "command", "command": evil, "args": [evil], "name": evil, "cwd": evil}),
        json!({"type": "wasm", "module": evil}),
        json!({"type": "wasm", "module": "short.wasm", "sha256": "\x1b[2J"}),
        json!({"type": "wasm", &evil: 1}),
        Handmade { outer: &outer, ..Handmade::default() }
            .hook(&world, json!({"config": evil, "grants": {"read": [evil]}})),
    ];
    let groups = json!([{"matcher": format!("({evil}"), "hooks": [command("true")]}, {"hooks": hooks}]);
    world.project_settings(json!({"hooks": {"BeforeTool": groups, &evil: [{"hooks": [command("true")]}]}}));
    world.write(&script, "first\n");
    assert_inert(&world, &["trust", "--yes"]);
    world.write(&script, &evil);
    for command in ["list", "check"] {
        assert_inert(&world, &[command]);
        assert_inert(&world, &[command, "--json"]);
    }
    for args in [&["trust", "--show"][..], &["trust", "--json"], &["try", "ls"]] {
        assert_inert(&world, args);
    }
    world.project_settings(format!("{{\"hooks\": {evil}"));
    let output = finish(world.command(&["trust", "--show"]).env("CLICOLOR_FORCE", "1"), b"").fails().all();
    assert!(SEQUENCES.iter().all(|sequence| !output.contains(sequence)), "{output:?}");
}

#[test]
fn a_plugins_text_is_escaped_by_try() {
    let evil = format!("{}{FORGED_LINE}!", SEQUENCES.concat());
    let world = world_with(rogue(json!({})));
    for order in ["print @", "panic @", "error @", "set session @; get session"] {
        assert_inert(&world, &["try", &order.replace('@', &evil)]);
        assert_inert(&world, &["try", "--json", &order.replace('@', &evil)]);
    }
}

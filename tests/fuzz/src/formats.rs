//! The fuzz targets for stored and shared files.

use crate::{EmptyDisk, place};
use hookbox_agents::transcript::Session;
use hookbox_agents::{Agent, Call};
use hookbox_common::text;
use hookbox_undo::Checkpoint;
use shell_analysis::{Pattern, Shell, Source};
use std::path::Path;
use std::sync::LazyLock;

/// Any text is a rule's pattern or an error, and a pattern can be tried on commands.
pub fn patterns(input: &[u8]) {
    let Ok(pattern) = Pattern::parse(&text::decode(input)) else {
        return;
    };
    let text = "sudo git -C a push -fu origin $BRANCH; rm -rf * /dev/sda; kubectl --context=prod delete pod a";
    let source = Source { text, shell: Shell::Posix, home: "/home/user", project_root: "/project", is_guess: false };
    pattern.test_all(&shell_analysis::follow(&source, &[source.project_root], &EmptyDisk).analysis);
}

/// No byte can be added to a sound pack.
pub fn packs(input: &[u8]) {
    if hookbox_cli::fuzzing::opens_as_pack(input) {
        assert!(!hookbox_cli::fuzzing::opens_as_pack(&[input, b"a"].concat()));
    }
}

/// Any bytes, as any agent's transcript, give calls that can be decoded or refused.
pub fn transcripts(input: &[u8]) {
    for agent in Agent::ALL {
        let Some(format) = agent.files().transcripts else { continue };
        let mut session = Session::in_file(Path::new("/nonexistent/chats/session.jsonl"));
        let records = input.split(|byte| *byte == b'\n');
        for call in records.filter_map(|record| (format.read)(&mut session, record)).flatten() {
            Call::new(agent, call.payload, None, place());
        }
    }
}

/// A checkpoint that can be read can be listed, and is stored as it was read. Nothing is restored.
pub fn checkpoints(input: &[u8]) {
    let Ok(checkpoint) = serde_json::from_slice::<Checkpoint>(input) else {
        return;
    };
    for entry in &checkpoint.entries {
        entry.name(&checkpoint.workspace);
    }
    let stored = serde_json::to_vec(&checkpoint).unwrap();
    assert_eq!(serde_json::to_vec(&serde_json::from_slice::<Checkpoint>(&stored).unwrap()).unwrap(), stored);
}

pub fn toml(input: &[u8]) {
    add_hook("config.toml", input);
}

pub fn yaml(input: &[u8]) {
    add_hook("config.yaml", input);
}

fn add_hook(name: &str, content: &[u8]) {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::write(&path, content).unwrap();
    hookbox_cli::fuzzing::add_hook(&path);
}

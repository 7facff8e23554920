//! A command may be killed between any two of its writes. Each file changes in one step, so these
//! tests watch the order of the steps, and then set up the state after each of them.

use super::*;
use rustix::fs::inotify;
use serde_json::json;
use std::fs;
use std::mem::MaybeUninit;
use std::path::Path;

const GUARD: &str = "echo guarded >&2; exit 2";
const OWN: &str = ".config/hookbox/settings.json";

/// Files, each with its text if it is there.
type State = Vec<(PathBuf, Option<String>)>;

fn state_of(files: &[PathBuf]) -> State {
    files.iter().map(|file| (file.clone(), fs::read_to_string(file).ok())).collect()
}

fn set_up(state: &[(PathBuf, Option<String>)]) {
    for (file, text) in state {
        match text {
            Some(text) => fs::write(file, text).unwrap(),
            None => _ = fs::remove_file(file),
        }
    }
}

/// Runs a command, and returns the files in the order in which it replaced or removed them.
fn order_of_writes(world: &World, words: &[&str], files: &[PathBuf]) -> Vec<PathBuf> {
    let watcher = inotify::init(inotify::CreateFlags::NONBLOCK | inotify::CreateFlags::CLOEXEC).unwrap();
    let watch = |file: &PathBuf| {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let changes = inotify::WatchFlags::MOVED_TO | inotify::WatchFlags::DELETE;
        inotify::add_watch(&watcher, file.parent().unwrap(), changes).unwrap()
    };
    let watches: Vec<_> = files.iter().map(watch).collect();
    world.hookbox(words).succeeds();
    let (mut buffer, mut order) = ([MaybeUninit::uninit(); 4096], Vec::new());
    let mut events = inotify::Reader::new(&watcher, &mut buffer);
    while let Ok(event) = events.next() {
        let name = event.file_name().unwrap().to_str().unwrap();
        let changed = files.iter().zip(&watches).find(|(file, watch)| **watch == event.wd() && file.ends_with(name));
        order.extend(changed.map(|(file, _)| file.clone()));
    }
    order
}

fn holds(file: &Path, text: &str) -> bool {
    fs::read_to_string(file).is_ok_and(|content| content.contains(text))
}

#[test]
fn the_hook_runs_after_every_step_and_a_second_run_finishes_the_job() {
    let cases = [
        ("claude", ".claude/settings.json", settings("PreToolUse", &[command(GUARD)])),
        ("copilot", ".copilot/hooks/mine.json", json!({"hooks": {"preToolUse": [command(GUARD)]}})),
        // The list in the file that calls Hookbox takes the place of this one.
        ("claw", ".claw.json", json!({"hooks": {"PreToolUse": [GUARD]}})),
    ];
    for (agent, source, content) in cases {
        for words in [&["import", agent][..], &["import", agent, "--undo"], &["uninstall", agent]] {
            let (world, is_import) = (bare_world(), words == ["import", agent]);
            let source = world.write(world.home.join(source), content.to_string());
            let (own, calling) = (world.home.join(OWN), user_file(&world, agent));
            let record = world.home.join(format!(".local/state/hookbox/imports/{agent}-user.json"));
            if !is_import {
                world.hookbox(&["import", agent]).succeeds();
            }
            let files = [source.clone(), calling.clone(), own.clone(), record];
            let before = state_of(&files);
            let order = order_of_writes(&world, words, &files);
            let (steps, after) = (state_of(&order), state_of(&files[..3]));
            assert!(steps.len() >= 3, "{order:?}");
            for count in 1..steps.len() {
                set_up(&before);
                set_up(&steps[..count]);
                let is_called = holds(&calling, "--agent");
                let runs_itself = holds(&source, GUARD) && !(agent == "claw" && is_called);
                assert!(runs_itself || (is_called && holds(&own, GUARD)), "{words:?} after {:?}", &order[..count]);
                world.hookbox(words).succeeds();
                assert_eq!(state_of(&files[..3]), after, "{words:?} after {:?}", &order[..count]);
            }
        }
    }
}

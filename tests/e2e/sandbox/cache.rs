//! The cache of native code.

use super::guests::{Handmade, denier, rogue};
use super::*;
use serde_json::json;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

/// A world with an empty cache, whose plugin denies with the reason "first".
pub(super) fn cold_world() -> World {
    let world = World::with_own_cache();
    world.only("BeforeTool", &[json!({"type": "wasm", "module": world.write("policy.wasm", denier("first"))})]);
    world
}

pub(super) fn folder(world: &World) -> PathBuf {
    world.home.join(".cache/hookbox")
}

pub(super) fn entries(world: &World) -> Vec<PathBuf> {
    files_in(&folder(world), ".snapshot")
}

/// Whether the entry is whole under both its names, and no process is at work on it.
pub(super) fn is_mended(world: &World, whole: &[u8]) -> bool {
    let entries = entries(world);
    let is_whole = entries.len() == 2 && entries.iter().all(|entry| fs::read(entry).is_ok_and(|bytes| bytes == whole));
    let is_free = |lock: &PathBuf| fs::File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok());
    is_whole && files_in(&folder(world), ".lock").iter().all(is_free)
}

#[track_caller]
pub(super) fn assert_reason(world: &World, reason: &str) {
    assert_eq!(world.decide(&shell("ls"))["reason"], reason);
}

#[test]
fn all_that_hookbox_keeps_is_for_the_owner_alone() {
    let world = cold_world();
    world.project_settings(settings("BeforeTool", &[json!({"type": "wasm", "module": "../policy.wasm"})]));
    approve(&world);
    assert_reason(&world, "first");
    let stateful = world_with(rogue(json!({})));
    told(&stateful, "count project; count session");
    let folders = [folder(&world), world.home.join(".local/state/hookbox"), stateful.home.join(".local/state/hookbox")];
    for entry in folders.iter().flat_map(walkdir::WalkDir::new).map(Result::unwrap) {
        // The folder of a plugin's state is private, so its files need not be.
        let is_state = entry.file_type().is_file() && entry.path().to_string_lossy().contains("/plugins/");
        assert!(is_state || entry.metadata().unwrap().mode() & 0o077 == 0, "{entry:?}");
    }
}

#[test]
fn an_entry_is_reused_until_its_module_or_config_changes() {
    let world = cold_world();
    let inodes = || entries(&world).iter().map(|entry| entry.metadata().unwrap().ino()).collect::<Vec<_>>();
    assert_reason(&world, "first");
    let before = inodes();
    assert_reason(&world, "first");
    assert!(!before.is_empty() && inodes() == before);
    world.write("policy.wasm", denier("later"));
    assert_reason(&world, "later");
    for config in ["1", "2"] {
        world.only("BeforeTool", &[Handmade::default().hook(&world, json!({"config": [config]}))]);
        assert_reason(&world, &format!("[\"{config}\"]"));
    }
}

#[test]
fn a_truncated_entry_is_rebuilt() {
    let world = cold_world();
    assert_reason(&world, "first");
    let whole = fs::read(&entries(&world)[0]).unwrap();
    let size = whole.len() as u64;
    for cut in [0, 10, size / 2, size - 1] {
        entries(&world)
            .iter()
            .for_each(|entry| fs::File::options().write(true).open(entry).unwrap().set_len(cut).unwrap());
        assert_reason(&world, "first");
        eventually(|| is_mended(&world, &whole));
    }
}

#[test]
fn what_someone_else_could_have_written_is_not_loaded() {
    let other = cold_world();
    other.write("policy.wasm", denier("planted"));
    assert_reason(&other, "planted");
    let planted = entries(&other).remove(0);
    let openings: [fn(&World, &Path, &Path); 3] = [
        |_, entry, _| fs::set_permissions(entry, Permissions::from_mode(0o666)).unwrap(),
        |world, _, _| fs::set_permissions(folder(world), Permissions::from_mode(0o777)).unwrap(),
        |_, entry, planted| fs::remove_file(entry).and_then(|()| std::os::unix::fs::symlink(planted, entry)).unwrap(),
    ];
    for open in openings {
        let world = cold_world();
        assert_reason(&world, "first");
        for entry in entries(&world) {
            fs::copy(&planted, &entry).unwrap();
            open(&world, &entry, &planted);
        }
        assert_reason(&world, "first");
        assert_reason(&world, "first");
    }
}

#[test]
fn fifty_first_runs_compile_once() {
    let world = World::with_own_cache();
    world.only("BeforeTool", &[rogue(json!({}))]);
    // Each compilation draws a birthmark of its own. So does a run that starts too late to wait, while the
    // snapshot is being taken, so a few may differ.
    let birthmarks = all_at_once(&world, 50, "birthmark");
    let lasting = told(&world, "birthmark");
    let sharing = birthmarks.iter().filter(|birthmark| **birthmark == lasting).count();
    assert!(sharing > 25 && lasting.parse::<u64>().is_ok(), "{birthmarks:?}");
}

#[test]
fn compiling_is_finished_after_the_deadline_has_passed() {
    let world = World::with_own_cache();
    world.only("BeforeTool", &[rogue(json!({"config": {"early": "sleep 3000"}}))]);
    let mut hurried = world.command(&["run", "--agent", "generic", "--deadline", "2000"]);
    let decision = finish(&mut hurried, shell("pass").to_string().as_bytes()).succeeds().json();
    assert_verdict(&decision, "deny", &["still being compiled"]);
    eventually(|| !entries(&world).is_empty());
    assert_eq!(told(&world, "pass"), "done");
}

#[test]
fn compiling_prunes_what_has_long_been_unused() {
    let world = cold_world();
    assert_reason(&world, "first");
    let [old, recent, abandoned] = [("old.plain", 31), ("recent.plain", 28), (".tmpABC", 1)].map(|(name, days)| {
        let path = world.write(folder(&world).join(name), "");
        make_old(&path, days);
        path
    });
    let huge = world.write(folder(&world).join("huge.plain"), "");
    fs::File::options().write(true).open(&huge).unwrap().set_len(2 << 30).unwrap();
    make_old(&huge, 29);
    world.write("policy.wasm", denier("later"));
    assert_reason(&world, "later");
    assert_eq!([old, abandoned, huge, recent].map(|path| path.exists()), [false, false, false, true]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_decision_is_right_on_a_read_only_or_full_disk() {
    let world = cold_world();
    for mounts in [READ_ONLY_HOME, FULL_DISK] {
        assert_eq!(decide_with_mounts(&world, mounts, "ls")["reason"], "first");
    }
    assert!(entries(&world).is_empty());
    assert_reason(&world, "first");
    assert_eq!(decide_with_mounts(&world, READ_ONLY_HOME, "ls")["reason"], "first");
}

#[test]
#[cfg(target_os = "linux")]
fn plugins_run_under_a_limit_on_address_space_and_share_the_cache_with_those_that_have_none() {
    let world = world_with(rogue(json!({})));
    for (limit, options) in [("2000000", ""), ("2000000", "--stream"), ("unlimited", "")] {
        let script = format!("ulimit -v {limit} && exec \"$0\" run --agent generic {options}");
        let decide = |order| {
            finish(world.program("sh").args(["-c", &script, HOOKBOX]), shell(order).to_string().as_bytes()).json()
        };
        assert_eq!(decide("allocate 100")["message"], "done");
        assert_verdict(&decide("leak"), "deny", &["memory limit of 128 MiB"]);
    }
}

#[test]
fn a_new_config_needs_no_compiler_and_gets_its_snapshot_later() {
    let world = World::with_own_cache();
    let configure =
        |reason: &str| _ = world.only("BeforeTool", &[puppet(json!({"verdict": "deny", "reason": reason}))]);
    let snapshots = || files_in(&world.home.join(".cache"), ".snapshot").len();
    configure("first");
    assert_denied(&world, "ls", &["first"]);
    let before = snapshots();

    configure("second");
    let alone = world.root.join("hookbox");
    std::fs::copy(HOOKBOX, &alone).unwrap();
    let mut without_compiler = world.program("sh");
    without_compiler.args(["-c", r#""$0" run --agent generic"#]).arg(alone);
    assert_eq!(finish(&mut without_compiler, shell("ls").to_string().as_bytes()).json()["reason"], "second");
    assert_eq!(snapshots(), before);

    assert_denied(&world, "ls", &["second"]);
    eventually(|| snapshots() > before);
}

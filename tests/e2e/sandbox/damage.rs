//! Files as a power cut or a bad disk leaves them, and disks that cannot be used.

use super::cache::{assert_reason, cold_world, entries, folder, is_mended};
use super::guests::rogue;
use super::*;
use serde_json::json;
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};

const BLOCK: usize = 4096;

/// Changes a file in place, and leaves its size and its time of writing as they were.
fn overwrite(path: &Path, offset: usize, bytes: &[u8]) {
    let file = File::options().write(true).open(path).unwrap();
    let written = file.metadata().unwrap().modified().unwrap();
    file.write_all_at(bytes, offset as u64).unwrap();
    file.set_modified(written).unwrap();
}

/// Damages the entry as a failing disk would, with its marker still fitting it. Returns the marker.
fn damage_unseen(world: &World) -> PathBuf {
    let entry = entries(world).remove(0);
    let bytes = fs::read(&entry).unwrap();
    for offset in memchr::memmem::find_iter(&bytes, b"first") {
        overwrite(&entry, offset, b"wrong");
    }
    let file = entry.metadata().unwrap();
    let changed = file.ctime() * 1_000_000_000 + file.ctime_nsec();
    let marker = world.write(folder(world).join(format!("verified-{}-{}-{changed}", file.ino(), file.len())), "");
    assert_reason(world, "wrong");
    marker
}

#[test]
fn an_entry_with_any_block_zeroed_is_rebuilt_before_it_runs() {
    let world = cold_world();
    assert_reason(&world, "first");
    let whole = fs::read(&entries(&world)[0]).unwrap();
    for (index, block) in whole.chunks(BLOCK).enumerate() {
        // The entry has just been used, so it is known to have been whole.
        assert_reason(&world, "first");
        overwrite(&entries(&world)[0], index * BLOCK, &vec![0; block.len()]);
        assert_reason(&world, "first");
        eventually(|| is_mended(&world, &whole));
    }
}

#[test]
fn damage_that_leaves_no_trace_is_mended_by_check_by_doctor_and_by_time() {
    let world = cold_world();
    assert_reason(&world, "first");
    for command in ["check", "doctor"] {
        damage_unseen(&world);
        world.hookbox(&[command]);
        assert_reason(&world, "first");
    }
    make_old(&damage_unseen(&world), 1);
    assert_reason(&world, "first");
}

#[test]
fn doctor_mends_state_that_was_left_empty_or_zeroed() {
    let world = world_with(rogue(json!({})));
    for content in ["", "\0\0\0\0", r#"{"version": 1, "val"#] {
        assert_eq!(told(&world, "count project"), "1");
        let file = files_in(&world.home.join(".local/state"), "project.json").remove(0);
        world.write(&file, content);
        assert_denied(&world, "count project", &["hookbox doctor"]);
        assert_has(world.hookbox(&["doctor"]).stdout, &["project.json was damaged"]);
        assert_eq!(told(&world, "get project"), "nothing");
    }
    told(&world, "set project kept");
    let file = files_in(&world.home.join(".local/state"), "project.json").remove(0);
    world.write(file.with_file_name("second-draft"), "");
    assert!(!world.hookbox(&["doctor"]).stdout.contains("damaged"));
    assert_eq!(told(&world, "get project"), "kept");
}

#[test]
#[cfg(target_os = "linux")]
fn doctor_names_each_disk_that_cannot_be_used_and_the_fix() {
    let world = cold_world();
    world.hookbox(&["install", "claude"]).succeeds();
    let doctor = |mounts: &str| {
        let script = format!("{mounts} && exec \"$0\" doctor claude");
        finish(world.program("unshare").args(["--map-root-user", "--mount", "sh", "-c", &script, HOOKBOX]), b"")
    };
    assert_has(doctor("true").succeeds().stdout, &["0 faults"]);
    let noexec = "mount -t tmpfs -o noexec none ~/.cache";
    assert_has(doctor(noexec).fails().stdout, &["`noexec`", "set XDG_CACHE_HOME"]);
    assert_eq!(decide_with_mounts(&world, noexec, "ls")["reason"], "first");
    assert_has(doctor(FULL_DISK).fails().stdout, &["compile 1 plugin again", "are lost", "free some space"]);
    let read_only = "mount -t tmpfs -o ro none ~/.cache";
    assert_has(doctor(read_only).fails().stdout, &["compile 1 plugin again", "Read-only"]);
    // The log can be opened here, but not added to.
    let filled_later = "mount -t tmpfs -o size=64k none ~/.local/state/hookbox && cd ~/.local/state/hookbox \
                        && head -c 65536 /dev/zero > log.jsonl && cd";
    assert_has(doctor(filled_later).fails().stdout, &["are lost", "free some space"]);
}

#[test]
fn a_dangling_link_anywhere_above_the_settings_blocks_and_is_named() {
    let world = World::new();
    link(&world, "../.config", world.home.join("dotfiles/moved"));
    assert_denied(&world, "ls", &[".config is linked to", "dotfiles/moved, which is missing"]);
    world.hookbox(&["check"]).fails();
    fs::create_dir_all(world.home.join("dotfiles/moved")).unwrap();
    world.system_settings(json!({"defaults": false}));
    assert_eq!(told(&world, "ls"), "");
}

#[test]
fn the_user_is_told_of_an_empty_settings_file() {
    for content in ["", "\n", "\u{feff}"] {
        let world = bare_world();
        world.system_settings(content);
        assert_has(told(&world, "ls"), &["etc/settings.json is empty"]);
        world.system_settings(json!({"defaults": false}));
        world.user_settings(content);
        assert_has(told(&world, "ls"), &["hookbox/settings.json is empty"]);
        assert_has(world.hookbox(&["check"]).fails().stdout, &["is empty"]);
    }
}

//! `install` registers the path that outlasts an upgrade.

use super::*;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

/// Puts both executables in `store/VERSION/bin`, and points the links of two package managers at them.
fn upgrade_to(world: &World, version: &str) {
    for old in ["store", "brew", "profile"] {
        _ = fs::remove_dir_all(world.root.join(old));
    }
    let folder = world.root.join("store").join(version).join("bin");
    fs::create_dir_all(&folder).unwrap();
    for name in ["hookbox", "hookbox-full"] {
        let built = Path::new(HOOKBOX).with_file_name(name);
        // Another test's child could inherit a file that this process was writing, and keep it from starting.
        let copy = || assert!(world.program("cp").arg(&built).arg(&folder).status().unwrap().success());
        fs::hard_link(&built, folder.join(name)).unwrap_or_else(|_| copy());
    }
    fs::create_dir_all(world.root.join("brew/bin")).unwrap();
    symlink(format!("../../store/{version}/bin/hookbox"), world.root.join("brew/bin/hookbox")).unwrap();
    symlink("hookbox", world.root.join("brew/bin/hb")).unwrap();
    symlink(format!("store/{version}"), world.root.join("profile")).unwrap();
}

#[test]
fn the_registered_path_still_works_after_an_upgrade() {
    let world = bare_world();
    upgrade_to(&world, "1");
    let cases = [
        ("$TOP/brew/bin/hookbox", "brew/bin/hookbox"),
        ("$TOP/profile/bin/hookbox", "profile/bin/hookbox"),
        ("PATH=$TOP/brew/bin; hookbox", "brew/bin/hookbox"),
        ("PATH=$TOP/brew/bin; hb", "brew/bin/hookbox"),
        ("../../brew/bin/hookbox", "brew/bin/hookbox"),
        ("cd $TOP/profile/bin; ./hookbox", "profile/bin/hookbox"),
        ("PATH=$TOP/profile/bin; $TOP/store/1/bin/hookbox", "profile/bin/hookbox"),
        ("$TOP/store/1/bin/hookbox", "store/1/bin/hookbox"),
        ("XDG_RUNTIME_DIR=$TOP/brew $TOP/brew/bin/hookbox", "store/1/bin/hookbox"),
        ("$TOP/brew/bin/hookbox", "brew/bin/hookbox"),
    ];
    let run = |line: String| finish(world.program("/bin/sh").env("TOP", &world.root).args(["-c", &line]), b"");
    let file = user_file(&world, "claude");
    for (start, registered) in cases {
        _ = fs::remove_file(&file);
        run(format!("{start} install claude")).succeeds();
        let program = read_json(&world, &file)["hooks"]["PreToolUse"][0]["hooks"][0]["command"].take();
        assert_eq!(Path::new(text(&program)).as_os_str(), world.root.join(registered), "{start}");
    }
    upgrade_to(&world, "2");
    let report = run("$TOP/store/2/bin/hookbox doctor claude".into()).succeeds().stdout;
    assert_has(report, &["registered for", "brew/bin/hookbox was denied"]);
}

#[test]
fn a_package_is_copied_to_where_it_outlasts_its_cache() {
    let world = bare_world();
    let package = world.home.join(".npm/_npx/1/node_modules/hookbox/bin");
    std::fs::create_dir_all(&package).unwrap();
    for name in ["hookbox", "hookbox-full"] {
        std::fs::hard_link(std::path::Path::new(HOOKBOX).with_file_name(name), package.join(name))
            .or_else(|_| {
                std::fs::copy(std::path::Path::new(HOOKBOX).with_file_name(name), package.join(name)).map(drop)
            })
            .unwrap();
    }
    let packaged = |args: &[&str]| finish(world.program(package.join("hookbox")).args(args), b"");
    packaged(&["install", "claude", "--dry-run"]).succeeds();
    assert!(!world.has("../.local/share/hookbox"));
    packaged(&["install", "claude"]).succeeds();
    assert!(!world.read("../.claude/settings.json").contains("_npx"));

    world.write("../.local/share/hookbox/bin/hookbox-full", "an older version");
    assert_has(packaged(&["doctor", "claude"]).stdout, &["another version", "hookbox install claude"]);
    packaged(&["install", "claude"]).succeeds();
    std::fs::remove_dir_all(world.home.join(".npm")).unwrap();
    let copy = world.home.join(".local/share/hookbox/bin/hookbox");
    assert_has(finish(world.program(copy).args(["doctor", "claude"]), b"").succeeds().stdout, &["was denied"]);
}

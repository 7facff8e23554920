//! The host's own memory and descriptors.

use super::guests::{granted, rogue};
use super::session::Session;
use super::*;
use serde_json::json;

#[test]
fn listing_a_large_folder_again_and_again_takes_little_of_the_hosts_memory() {
    let world = world_with(granted(json!({"read": ["many"]})));
    let folder = world.write("many/inner/file", "").ancestors().nth(2).unwrap().to_owned();
    for number in 0..20_000 {
        std::fs::File::create(folder.join(format!("{number:060}"))).unwrap();
    }
    let mut session = Session::start(&world);
    let listed = session.decide(&shell(&format!("list {}", folder.display())));
    assert_eq!(listed["message"], "20000 files, 1 folders");
    let before = session.peak_mib();
    assert_verdict(&session.decide(&shell("hoard-listings")), "deny", &["handles"]);
    if let (Some(before), Some(after)) = (before, session.peak_mib()) {
        assert!(after - before < 32, "{before} MiB, then {after} MiB");
    }
}

#[test]
fn running_out_of_descriptors_blocks_even_for_a_hook_that_may_fail() {
    let world = world_with(rogue(json!({"onFailure": "warn", "grants": {"read": ["."]}})));
    let file = world.write("file", "");
    assert_has(told(&world, "error mine"), &["mine"]);
    let order = shell(&format!("count project; read {}; deny", file.display())).to_string();
    let mut reasons = String::new();
    for limit in 4..24 {
        let script = format!("ulimit -n {limit} && exec \"$0\" run --agent generic");
        let ran = finish(world.program("sh").args(["-c", &script, HOOKBOX]), order.as_bytes());
        assert!(ran.code == Some(2) || ran.json()["verdict"] == "deny", "{limit}: {}", ran.all());
        reasons += &ran.all();
    }
    assert_has(reasons, &["os error 24", "as ordered"]);
}

#[test]
#[cfg(target_os = "linux")]
fn state_that_cannot_be_saved_blocks_even_for_a_hook_that_may_fail() {
    let world = world_with(rogue(json!({"onFailure": "warn"})));
    assert_verdict(&decide_with_mounts(&world, FULL_DISK, "set project lost"), "deny", &["could not be saved"]);
}

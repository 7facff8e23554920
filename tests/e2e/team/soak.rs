//! Many agents lose work at once while the project's pack changes under them.

use super::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// `RUNS=10000` makes this the full soak.
#[test]
fn no_rule_lapses_and_no_copy_is_lost_while_a_pack_changes() {
    let runs = std::env::var("RUNS").map_or(300, |runs| runs.parse::<usize>().unwrap()) / 10;
    let world = World::new();
    git(&world, "init");
    let versions = [1, 2].map(|version| {
        let pack = world.pack(&format!("../policy{version}"), &json!({"rules": rules(version)}));
        world.project_settings("{}");
        world.hookbox(&["add", &pack, "--project", "--yes", "--name", "team"]).succeeds();
        approve(&world);
        world.read(".hookbox/settings.json")
    });
    let started = AtomicUsize::new(0);
    let work = || {
        for index in std::iter::repeat_with(|| started.fetch_add(1, Relaxed)).take_while(|index| *index < runs) {
            assert_stops(&world, "terraform destroy", "no-destroy");
            let file = world.write(format!("work/{index}"), index.to_string());
            assert_passes(&world, &format!("rm work/{index}"));
            std::fs::remove_file(file).unwrap();
        }
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..8).map(|_| scope.spawn(work)).collect();
        for settings in versions.iter().cycle().take_while(|_| workers.iter().any(|worker| !worker.is_finished())) {
            world.project_settings(settings);
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    });
    for index in (0..runs).step_by(runs.div_ceil(30)) {
        world.hookbox(&["undo", "last", &format!("work/{index}"), "--yes"]).succeeds();
        assert_eq!(world.read(format!("work/{index}")), index.to_string());
    }
}

//! Keeping copies while something else goes wrong.

use super::*;
#[cfg(target_os = "linux")]
use std::{io::Write, process::Stdio};

fn delete(path: &str) -> Value {
    tool("delete_file", json!({"file_path": path}))
}

/// Has an event judged after the shell has run `first`.
fn decide_after(world: &World, shell: &[&str], first: &str, event: &Value) -> Value {
    let mut command = world.program(shell[0]);
    command.args(&shell[1..]).args(["-ec", &format!("{first}; exec \"$0\" run --agent generic"), HOOKBOX]);
    finish(&mut command, event.to_string().as_bytes()).succeeds().json()
}

#[test]
fn a_copy_that_fails_half_way_is_put_to_the_user() {
    let world = project();
    world.decide(&delete("missing"));
    sh(&world, "mkdir data; head -c 2000000 /dev/urandom > data/large; echo 1 > data/small");
    let decision = decide_after(&world, &["bash"], "ulimit -f 1000", &delete("data"));
    assert_verdict(&decision, "ask", &["`data/large`, `data/small`", "copying failed"]);
    assert!(!store(&world).join("unfinished").exists());
    sh(&world, "rm -r data");
    assert_has(world.hookbox(&["undo", "last", "-y"]).succeeds().stdout, &["not kept   data/large"]);
    assert_eq!(world.read("data/small"), "1\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_put_to_the_user() {
    let world = project();
    world.decide(&delete("missing"));
    let own_mounts = ["unshare", "--map-root-user", "--mount", "bash"];
    std::fs::create_dir_all(store(&world)).unwrap();
    let small_disk = format!("mount -t tmpfs -o size=64k none {}", store(&world).display());
    if finish(world.program("env").args(own_mounts).args(["-c", &small_disk]), b"").code != Some(0) {
        return eprintln!("skipped, because this system lets no test mount a disk of its own");
    }
    sh(&world, "head -c 200000 /dev/urandom > dev.db; echo 1 > notes");
    assert_verdict(&decide_after(&world, &own_mounts, &small_disk, &delete("dev.db")), "ask", &["No space left"]);
    let full_disk = format!("{small_disk}; cat dev.db > {}/filler || true", store(&world).display());
    assert_verdict(&decide_after(&world, &own_mounts, &full_disk, &delete("notes")), "ask", &["No space left"]);
    assert_verdict(&decide_after(&world, &own_mounts, &full_disk, &prompt()), "no-opinion", &[]);
}

#[test]
fn parallel_agents_each_get_their_copy() {
    let world = project();
    let names: Vec<String> = (0..8).map(|number| format!("notes{number}")).collect();
    for name in &names {
        world.write(name, name.repeat(10_000));
    }
    let before = files_in(&world.project, false);
    std::thread::scope(|scope| {
        for name in &names {
            let world = &world;
            scope.spawn(move || {
                for event in [prompt(), delete(name)] {
                    assert_verdict(&world.decide(&with(event, json!({"session": name}))), "no-opinion", &[]);
                }
                std::fs::remove_file(world.project.join(name)).unwrap();
            });
        }
    });
    let calls: Vec<Value> = checkpoints(&world).into_iter().filter(|listed| listed["moment"] == "call").collect();
    assert_eq!(calls.len(), names.len());
    for listed in calls {
        world.hookbox(&["undo", text(&listed["id"]), "-y"]).succeeds();
    }
    assert!(files_in(&world.project, false) == before);
}

/// Kills the process that is copying for this world, as soon as it is under way.
#[cfg(target_os = "linux")]
fn kill_the_copying(world: &World) {
    let unfinished = store(world).join("unfinished");
    let is_copying = |process: &PathBuf| {
        let mut open_files = process.join("fd").read_dir().into_iter().flatten().flatten();
        open_files.any(|file| file.path().read_link().is_ok_and(|target| target == unfinished))
    };
    for _ in 0..10_000 {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten().map(|process| process.path());
        if let Some(process) = unfinished.exists().then(|| processes.find(is_copying)).flatten() {
            sh(world, &format!("kill -9 {}", process.file_name().unwrap().display()));
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("no copy was seen under way");
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_copy_is_put_to_the_user_and_harms_no_other() {
    let world = project();
    sh(&world, "echo 1 > notes");
    start_turn(&world);
    sh(&world, "truncate -s 500M large");
    let mut call =
        world.command(&["run", "--agent", "generic"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    call.stdin.take().unwrap().write_all(delete("large").to_string().as_bytes()).unwrap();
    kill_the_copying(&world);
    assert_verdict(&serde_json::from_slice(&call.wait_with_output().unwrap().stdout).unwrap(), "ask", &["interrupted"]);

    world.decide(&prompt());
    kill_the_copying(&world);
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["no copy of your uncommitted work", "interrupted"]);

    sh(&world, "rm large notes; echo 2 > more");
    assert_verdict(&world.decide(&delete("more")), "no-opinion", &[]);
    assert_eq!(checkpoints(&world).len(), 2);
    assert!(!store(&world).join("unfinished").exists());
    world.hookbox(&["undo", "last", "notes", "-y"]).succeeds();
    assert_eq!(world.read("notes"), "1\n");
}

#[test]
fn the_first_tool_waits_for_the_turns_checkpoint() {
    let world = project();
    start_turn(&world);
    sh(&world, "truncate -s 100M large");
    start_turn(&world);
    assert_eq!(store(&world).join("checkpoints").read_dir().unwrap().count(), 1);
}

#[test]
fn a_store_that_cannot_be_written_does_not_stop_a_prompt() {
    let world = project();
    world.write(store(&world), "a file in place of the folder");
    sh(&world, "echo 1 > notes");
    let decision = world.decide(&prompt());
    assert_verdict(&decision, "no-opinion", &[]);
    assert_has(text(&decision["message"]), &["no copy of your uncommitted work"]);
    assert_verdict(&world.decide(&delete("notes")), "ask", &["`notes`", "cannot write"]);
}

#[test]
fn neither_a_deadline_nor_a_missing_executable_stops_a_prompt() {
    let world = World::with_own_cache();
    let alone = world.home.join("hookbox");
    sh(&world, &format!("cp {HOOKBOX} {}", alone.display()));
    let event = prompt().to_string();
    let without_full = finish(world.program(alone).args(["run", "--agent", "generic"]), event.as_bytes());
    let late = finish(&mut world.command(&["run", "--agent", "generic", "--deadline", "30"]), event.as_bytes());
    for ran in [without_full, late] {
        assert_verdict(&ran.succeeds().json(), "no-opinion", &[]);
    }
}

#[test]
fn the_repository_is_only_read_and_none_of_its_programs_runs() {
    let world = project();
    sh(&world, "echo new > a.txt; git stash -q; echo staged > b.txt; git add b.txt; echo later > b.txt; touch a.txt");
    sh(&world, "echo '* filter=x diff=x' > .gitattributes");
    for key in ["filter.x.clean", "filter.x.smudge", "filter.x.process", "diff.x.textconv", "core.fsmonitor"] {
        sh(&world, &format!("git config {key} 'touch {}'", world.home.join("ran").display()));
    }
    let history = files_in(&world.project.join(".git"), true);
    start_turn(&world);
    for command in ["git reset --hard", "git stash drop", "rm -r src b.txt"] {
        world.decide(&shell(command));
    }
    sh(&world, "rm -r src b.txt");
    world.hookbox(&["undo", "--diff"]).succeeds();
    world.hookbox(&["undo", "last", "-y"]).succeeds();
    assert!(world.has("b.txt") && !world.home.join("ran").exists());
    assert!(files_in(&world.project.join(".git"), true) == history);
    for (path, (mode, _)) in files_in(store(&world).parent().unwrap(), true) {
        assert_eq!(mode & 0o077, 0, "{}", path.display());
    }
}

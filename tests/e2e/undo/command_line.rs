//! `hookbox undo` itself.

use super::*;

/// A project whose turn started with `a.txt` changed and `notes/one` new, and the id of that checkpoint.
fn with_checkpoint() -> (World, String) {
    let world = project();
    sh(&world, "echo mine > a.txt; mkdir notes; echo 1 > notes/one");
    start_turn(&world);
    let id = text(&checkpoints(&world)[0]["id"]).into();
    (world, id)
}

#[test]
fn it_lists_time_cause_and_files_from_any_folder_of_the_project() {
    let (world, id) = with_checkpoint();
    let listed = finish(world.command(&["undo"]).current_dir(world.project.join("src")), b"").succeeds().stdout;
    assert_has(listed, &[&id, text(&checkpoints(&world)[0]["time"]), "a turn of generic", "a.txt, notes/one"]);
    let elsewhere = finish(world.command(&["undo"]).current_dir(&world.home), b"").succeeds().stdout;
    assert_has(elsewhere, &["no checkpoint"]);
}

#[test]
fn a_clean_tree_needs_no_checkpoint_and_an_unchanged_one_no_second() {
    let world = project();
    start_turn(&world);
    assert!(checkpoints(&world).is_empty());
    sh(&world, "echo 1 > notes; echo rows > dev.db; mkdir node_modules; echo 1 > node_modules/x");
    start_turn(&world);
    start_turn(&world);
    assert_eq!(checkpoints(&world).iter().map(|listed| &listed["kept"]).collect::<Vec<_>>(), [&json!(["notes"])]);
}

#[test]
fn it_shows_a_diff_and_changes_nothing_unless_told_to() {
    let (world, id) = with_checkpoint();
    sh(&world, r"printf 'theirs\e[2J\n' > a.txt; rm -r notes");
    let diff = world.hookbox(&["undo", &id, "--diff"]).succeeds().stdout;
    assert_has(&diff, &["overwrite  a.txt", "- theirs", "+ mine", "create     notes/one", "+ 1"]);
    assert!(!diff.contains('\x1b'));
    assert_has(world.hookbox(&["undo", &id]).fails().stderr, &["--yes"]);
    assert!(!world.has("notes"));
}

#[test]
fn it_keeps_the_present_state_first_and_deletes_nothing() {
    let (world, id) = with_checkpoint();
    sh(&world, "echo theirs > a.txt; echo 2 > notes/two");
    world.hookbox(&["undo", &id, "--yes"]).succeeds();
    assert_eq!([world.read("a.txt"), world.read("notes/two")], ["mine\n", "2\n"]);
    assert_has(world.hookbox(&["undo", &id, "--yes"]).succeeds().stdout, &["already"]);
    world.hookbox(&["undo", "last", "--yes"]).succeeds();
    assert_eq!(world.read("a.txt"), "theirs\n");
}

#[test]
fn paths_choose_what_comes_back() {
    let (world, id) = with_checkpoint();
    sh(&world, "echo theirs > a.txt; rm -r notes");
    finish(world.command(&["undo", &id, "../notes", "-y"]).current_dir(world.project.join("src")), b"").succeeds();
    assert_eq!([world.read("a.txt"), world.read("notes/one")], ["theirs\n", "1\n"]);
    assert_has(world.hookbox(&["undo", &id, "b.txt", "-y"]).fails().stderr, &["does not have b.txt"]);
    assert_has(world.hookbox(&["undo", "last", "b.txt", "-y"]).fails().stderr, &["no checkpoint has"]);
    assert_has(world.hookbox(&["undo", "../x", "-y"]).fails().stderr, &["no checkpoint `../x`"]);
}

#[test]
fn last_passes_over_a_checkpoint_that_would_change_nothing() {
    let (world, _) = with_checkpoint();
    sh(&world, "rm -r notes");
    start_turn(&world);
    world.hookbox(&["undo", "last", "-y"]).succeeds();
    assert_eq!(world.read("notes/one"), "1\n");
}

#[test]
fn it_writes_through_no_link_and_replaces_no_folder() {
    let (world, id) = with_checkpoint();
    sh(&world, "mkdir ../out; echo outside > ../out/a; rm -r notes; ln -s ../out notes; ln -sf ../out/a a.txt");
    let outside = files_in(&world.home.join("out"), true);
    assert_has(world.hookbox(&["undo", &id, "-y"]).fails().stderr, &["notes is no longer a folder"]);
    assert!(files_in(&world.home.join("out"), true) == outside);
    assert_eq!(world.read("a.txt"), "mine\n");

    sh(&world, "rm a.txt notes; mkdir a.txt; echo 1 > a.txt/inner");
    assert_has(world.hookbox(&["undo", &id, "-y"]).fails().stderr, &["a.txt was not restored", "move it away"]);
    assert!(world.has("a.txt/inner") && world.has("notes/one"));
}

#[test]
fn an_id_brings_work_back_when_the_whole_project_is_gone() {
    let (world, id) = with_checkpoint();
    std::fs::remove_dir_all(&world.project).unwrap();
    finish(world.command(&["undo", &id, "-y"]).current_dir(&world.home), b"").succeeds();
    assert_eq!(world.read("notes/one"), "1\n");
}

#[test]
fn a_credential_in_a_command_is_not_stored_as_its_cause() {
    let (world, _) = with_checkpoint();
    world.decide(&shell("API_TOKEN=made-up-0123456789abcdef rm -r notes"));
    let cause = checkpoints(&world)[0]["cause"].clone();
    assert!(text(&cause).contains("rm -r notes") && !text(&cause).contains("0123456789"), "{cause}");
}

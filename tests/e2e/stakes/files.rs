//! Deletes and overwrites of files that git does not have.

use super::*;
use serde_json::json;

#[test]
fn what_a_passing_command_destroys_comes_back() {
    for (command, file) in [
        ("rm -rf renders", "renders/one.png"),
        ("rm dev.db", "dev.db"),
        ("find . -name '*.png' -delete", "renders/one.png"),
        ("git show HEAD:src/a.ts > src/a.ts", "src/a.ts"),
        ("cp src/b.ts src/a.ts", "src/a.ts"),
        ("for f in renders/*.png; do mv $f last.png; done", "renders/one.png"),
        ("mv renders old && rm -r old", "renders/one.png"),
    ] {
        let world = repository_world();
        for name in ["renders/one.png", "renders/two.png", "dev.db", "src/a.ts"] {
            world.write(name, name);
        }
        assert_kept(&world, command, file);
        finish(world.program("sh").args(["-c", command]), b"").succeeds();
        assert!(!world.has(file) || world.read(file) != file, "{command}");
        world.hookbox(&["undo", "last", "--yes"]).succeeds();
        assert_eq!(world.read(file), file, "{command}");
    }
}

#[test]
fn what_can_be_made_again_passes_in_silence() {
    let world = repository_world();
    world.write("node_modules/a/index.js", "a");
    world.write("notes.md", "new");
    for command in ["rm -rf node_modules src", "echo x > new.txt", "echo x >> notes.md", "ls"] {
        assert!(!assert_passes(&world, command).to_string().contains("Kept"), "{command}");
    }
}

#[test]
fn another_repository_with_work_of_its_own_is_asked_about() {
    let world = repository_world();
    git(&world, "clone . shop");
    world.write("shop/src/a.ts", "changed\n");
    assert_stops(&world, "rm -rf shop", "ask", &["[unsaved-work]", "shop", "another repository"]);
}

#[test]
fn with_undo_off_the_words_alone_decide() {
    let world = repository_world();
    world.user_settings(json!({"undo": false}));
    world.write("renders/one.png", "one");
    assert!(!assert_passes(&world, "rm -rf renders").to_string().contains("Kept"));
    assert_stops(&world, "git reset --hard", "ask", &["[git-discard]"]);
}

#[test]
fn the_agent_may_delete_only_the_folder_that_it_made() {
    let world = repository_world();
    world.write(world.home.join("Documents/a.txt"), "a");
    assert_passes(&world, "mkdir -p ~/e2e/run1 ~/Documents");
    world.write(world.home.join("e2e/run1/out.txt"), "out");
    assert_passes(&world, "rm -rf ~/e2e/run1");
    assert_stops(&world, "rm -rf ~/Documents", "ask", &["[delete-outside]"]);
    assert_stops(&world, "mv ~/Documents ~/e2e/run1/ && rm -rf ~/e2e/run1", "ask", &["[delete-outside]"]);
}

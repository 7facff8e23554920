//! Script files, package scripts and make targets, none of which is ever run.

use super::*;

#[test]
fn in_a_committed_script_only_the_rules_that_deny_count() {
    let world = repository_world();
    world.write("stop.sh", "docker compose down -v\n");
    world.write("clean.sh", "trap 'rm -rf \"$HOME\"' EXIT\n");
    assert_stops(&world, "bash stop.sh", "ask", &["[container-teardown]", "the script `stop.sh`"]);
    commit_all(&world);
    assert_passes(&world, "bash stop.sh");
    assert_stops(&world, "bash clean.sh", "deny", &["[delete-protected]", "clean.sh"]);
    world.write("stop.sh", "docker compose down -v # changed\n");
    assert_stops(&world, "bash stop.sh", "ask", &["[container-teardown]"]);
}

#[test]
fn a_package_script_or_target_is_judged_by_what_it_would_lose() {
    let world = repository_world();
    world.write("package.json", r#"{"scripts": {"reset": "git reset --hard", "fresh": "rm -f dev.db"}}"#);
    world.write("Makefile", "nuke:\n\tgit clean -fdx\n");
    commit_all(&world);
    assert_passes(&world, "npm run reset");
    assert_passes(&world, "make nuke");
    world.write("src/a.ts", "changed\n");
    world.write("dev.db", "rows");
    assert_stops(&world, "npm run reset", "ask", &["[git-discard]", "the script `reset`", "src/a.ts"]);
    assert_stops(&world, "make nuke", "ask", &["[git-discard]", "the target `nuke`", "dev.db"]);
    assert_kept(&world, "npm run fresh", "dev.db");
}

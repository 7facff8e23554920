//! The project is the repository, wherever in it the agent starts.

use super::*;
use std::path::PathBuf;

const READ_ONLY: Option<&str> = Some("[read-only]");
const OUTSIDE: Option<&str> = Some("[delete-outside]");

fn read_only(folder: &str) -> Value {
    settings("BeforeTool", &[json!({"type": "wasm", "module": "builtin:path-guard", "config": {"readOnly": [folder]}})])
}

/// A repository with `web/`, in which the user has made `db/migrations` read-only.
fn repository_world() -> World {
    let world = World::new();
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    world.write("web/index.ts", "");
    world.user_settings(json!({"defaults": {"path-guard": {"readOnly": ["db/migrations"]}}}));
    world
}

/// Lays out what `git worktree add` does.
fn add_worktree(world: &World, root: PathBuf) -> PathBuf {
    let record = world.project.join(".git/worktrees").join(root.file_name().unwrap());
    world.write(root.join(".git"), format!("gitdir: {}\n", record.display()));
    world.write(record.join("gitdir"), format!("{}\n", root.join(".git").display()));
    world.write(record.join("commondir"), "../..\n");
    root
}

fn trust(world: &World, folder: &Path) {
    finish(world.command(&["trust", "--yes"]).current_dir(folder), b"").succeeds();
}

/// The answer of an agent that was started in `start`, to a call in `cwd`.
fn answer(world: &World, agent: &str, start: &Path, cwd: &Path, event: Value) -> String {
    let known: hookbox_agents::Agent = agent.parse().unwrap();
    let payload = known.compose(&with(event, json!({"cwd": cwd}))).unwrap();
    let mut command = world.command(&["run", "--agent", agent]);
    command.current_dir(start).envs(known.project_variable().map(|name| (name, start)));
    finish(&mut command, payload.to_string().as_bytes()).succeeds().stdout
}

#[track_caller]
fn check_from(world: &World, start: &Path, command: &str, expected: Option<&str>) {
    for agent in ["claude", "gemini", "codex", "generic"] {
        assert_stop(&answer(world, agent, start, start, shell(command)), expected, format!("{agent}: {command}"));
    }
    let tried = finish(world.command(&["try", "--json", command]).current_dir(start), b"").succeeds();
    assert_stop(&tried.json()["decision"].to_string(), expected, format!("try: {command}"));
}

#[test]
fn a_policy_means_the_same_from_a_subfolder_or_a_submodule() {
    let world = repository_world();
    world.write("lib/.git", "gitdir: ../.git/modules/lib\n");
    for start in ["web", "lib"].map(|folder| world.project.join(folder)) {
        check_from(&world, &start, "touch ../db/migrations/1.sql", READ_ONLY);
        check_from(&world, &start, "touch db/migrations/1.sql", None);
        check_from(&world, &start, "rm -rf ../api/dist", None);
        check_from(&world, &start, "rm -rf ../../Documents", OUTSIDE);
    }
}

#[test]
fn a_rule_on_the_root_holds_from_a_subfolder_and_in_a_worktree() {
    let world = repository_world();
    let when = "tool.paths.exists(p, p.resolved.startsWith(project_root + '/db/'))";
    let config = json!({"rules": [{"id": "no-db", "when": when, "verdict": "deny"}]});
    world.only("BeforeTool", &[json!({"type": "wasm", "module": "builtin:rules", "config": config})]);
    let worktree = add_worktree(&world, world.home.join("fix"));
    let web = world.project.join("web");
    for (file, expected) in [
        (world.project.join("db/a"), Some("[no-db]")),
        (worktree.join("db/a"), Some("[no-db]")),
        (web.join("db/a"), None),
    ] {
        assert_stop(&answer(&world, "claude", &web, &web, write(&file)), expected, file.display());
    }
}

#[test]
fn every_worktree_is_the_project() {
    let world = repository_world();
    let beside = add_worktree(&world, world.home.join("fix"));
    let inside = add_worktree(&world, world.project.join(".worktrees/next"));
    for (start, other) in
        [(&world.project, &beside), (&world.project, &inside), (&beside, &world.project), (&inside, &beside)]
    {
        let other = hookbox_common::paths::portable(other);
        check_from(&world, start, &format!("touch {other}/db/migrations/1.sql"), READ_ONLY);
        check_from(&world, start, &format!("rm -rf {other}/dist"), None);
    }
    check_from(&world, &world.project, "rm -rf ../fix", OUTSIDE);
    check_from(&world, &world.project, "rm -rf .worktrees/next", None);
}

#[test]
fn a_folder_that_only_claims_to_be_a_worktree_is_none() {
    let world = repository_world();
    add_worktree(&world, world.home.join("fix"));
    let claimant = world.home.join("claimant");
    world.write(claimant.join(".git"), world.read(world.home.join("fix/.git")));
    world.write(".git/worktrees/docs/gitdir", world.home.join("Documents/.git").to_str().unwrap());
    check_from(&world, &claimant, "rm -rf ../project/dist", OUTSIDE);
    check_from(&world, &world.project, "rm -rf ../claimant/dist", OUTSIDE);
    check_from(&world, &world.project, "rm -rf ../Documents/photos", OUTSIDE);
}

#[test]
fn a_projects_approved_hooks_hold_in_a_new_worktree() {
    let world = repository_world();
    world.project_settings(read_only("vendor"));
    trust(&world, &world.project);
    check_from(&world, &add_worktree(&world, world.home.join("fix")), "touch vendor/a", READ_ONLY);
}

#[test]
fn a_worktrees_copy_of_an_approved_rule_is_mentioned_only_if_it_differs() {
    let world = repository_world();
    let settings = |pattern: &str| json!({"rules": [{"when": format!("runs('{pattern}')"), "verdict": "deny"}]});
    world.project_settings(settings("npm publish"));
    trust(&world, &world.project);
    let worktree = add_worktree(&world, world.home.join("fix"));
    for (pattern, differs) in [("npm publish", false), ("npm unpublish", true)] {
        world.write(worktree.join(".hookbox/settings.json"), settings(pattern).to_string());
        let mut command = world.command(&["run", "--agent", "generic"]);
        command.current_dir(&worktree);
        let event = with(shell("npm publish"), json!({"cwd": worktree}));
        let decision = finish(&mut command, event.to_string().as_bytes()).json();
        assert_eq!(decision["verdict"], "deny");
        assert_eq!(decision.to_string().contains("has changed"), differs, "{decision}");
    }
}

#[test]
fn each_settings_folder_of_a_monorepo_keeps_its_own_root() {
    let world = repository_world();
    let web = world.project.join("web");
    world.project_settings(read_only("vendor"));
    world.write("web/.hookbox/settings.json", read_only("generated").to_string());
    trust(&world, &web);
    check_from(&world, &web, "touch generated/a", READ_ONLY);
    check_from(&world, &web, "touch ../vendor/a", READ_ONLY);
    check_from(&world, &web, "touch vendor/a ../generated/a", None);
}

#[test]
fn neither_dotfiles_nor_an_enclosing_repository_widen_the_project() {
    let world = repository_world();
    world.write(world.home.join(".git/HEAD"), "");
    let notes = world.home.join("notes");
    world.write(notes.join("a.md"), "");
    check_from(&world, &notes, "rm -rf ../Documents", OUTSIDE);
    check_from(&world, &notes, "rm -rf build", None);
    world.write("clone/.git/HEAD", "");
    check_from(&world, &world.project.join("clone"), "rm -rf ../web", OUTSIDE);
}

#[test]
fn without_a_repository_the_settings_folder_is_the_root() {
    let world = World::new();
    world.user_settings(read_only("db"));
    world.project_settings("{}");
    world.write("web/index.ts", "");
    check_from(&world, &world.project.join("web"), "touch ../db/a", READ_ONLY);
}

#[test]
fn a_calls_folder_does_not_become_the_project() {
    let world = repository_world();
    world.write(world.home.join("Documents/a.md"), "");
    world.write(world.home.join("other/.git/HEAD"), "");
    world.write(world.home.join("other/.hookbox/settings.json"), "{}");
    for agent in ["codex", "claude"] {
        for cwd in ["Documents", "other"].map(|folder| world.home.join(folder)) {
            assert_stop(&answer(&world, agent, &world.project, &cwd, shell("rm -rf photos")), OUTSIDE, agent);
        }
        let web = world.project.join("web");
        assert_stop(&answer(&world, agent, &world.project, &web, shell("rm -rf dist")), None, agent);
    }
}

#[cfg(unix)]
#[test]
fn command_hooks_still_get_the_folder_that_the_agent_names() {
    let world = repository_world();
    world.only("BeforeTool", &[command("printf %s \"$HOOKBOX_PROJECT_DIR\" > \"$HOME/seen\"")]);
    let web = world.project.join("web");
    answer(&world, "claude", &web, &web, shell("ls"));
    assert_eq!(Path::new(&world.read(world.home.join("seen"))), web);
}

#[test]
fn a_plugin_in_a_subfolders_settings_is_told_that_folder_as_the_root() {
    let world = repository_world();
    let web = world.project.join("web");
    let config = json!({"secretFiles": ["conf/keys.txt"]});
    let guard = json!({"type": "wasm", "module": "builtin:secret-guard", "config": config});
    world.user_settings(json!({"defaults": false}));
    world.write("web/.hookbox/settings.json", settings("BeforeTool", &[guard]).to_string());
    trust(&world, &web);
    let secret = ["ghp", "r8Kd2Lq9Xv4Tn7Bm1Zc5Hw3Yj6Fp0Gs8Ue2A"].join("_");
    for (file, expected) in [("conf/keys.txt", None), ("../conf/keys.txt", Some("[secret-in-file]"))] {
        let event = tool("write_file", json!({"file_path": file, "content": secret}));
        assert_stop(&answer(&world, "claude", &web, &web, event), expected, file);
    }
}

#[cfg(unix)]
#[test]
fn a_hook_that_is_approved_in_two_checkouts_runs_once() {
    let world = repository_world();
    let hooks = settings("BeforeTool", &[command("echo ran >> \"$HOME/runs\"")]);
    let worktree = add_worktree(&world, world.home.join("fix"));
    for root in [&world.project, &worktree] {
        world.write(root.join(".hookbox/settings.json"), hooks.to_string());
        trust(&world, root);
    }
    answer(&world, "claude", &worktree, &worktree, shell("ls"));
    assert_eq!(world.read(world.home.join("runs")), "ran\n");
}

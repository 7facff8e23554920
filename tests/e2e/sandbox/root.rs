//! Root with another user's home folder, and a user with none.
#![cfg(target_os = "linux")]

use super::guests::{denier, rogue};
use super::*;
use serde_json::json;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::os::unix::process::CommandExt;

const USER: u32 = 54321;

/// A world whose home folder belongs to an ordinary user.
struct Shared {
    world: World,
    program: PathBuf,
}

impl Shared {
    /// Only root can act as two users, so for anyone else there is nothing to test.
    fn new(prepare: impl FnOnce(&World)) -> Option<Self> {
        if !rustix::process::geteuid().is_root() {
            eprintln!("skipped: this test needs root");
            return None;
        }
        let world = World::with_own_cache();
        fs::set_permissions(&world.root, Permissions::from_mode(0o755)).unwrap();
        for name in ["hookbox", "hookbox-full"] {
            let (built, copy) = (Path::new(HOOKBOX).with_file_name(name), world.root.join(name));
            fs::hard_link(&built, &copy).or_else(|_| fs::copy(&built, &copy).map(drop)).unwrap();
        }
        fs::create_dir(world.root.join("var-cache")).unwrap();
        prepare(&world);
        give(&world.home, USER);
        Some(Self { program: world.root.join("hookbox"), world })
    }

    fn as_user(&self, args: &[&str], order: &str) -> Ran {
        finish(self.world.program(&self.program).args(args).uid(USER).gid(USER), shell(order).to_string().as_bytes())
    }

    /// Root's own cache is kept inside the world too.
    fn as_root(&self, args: &[&str], order: &str) -> Ran {
        let mut unshare = self.world.program("unshare");
        unshare.args(["--mount", "sh", "-c", r#"mount --bind "$0" /var/cache && exec "$@""#]);
        unshare.arg(self.world.root.join("var-cache")).arg(&self.program).args(args);
        finish(&mut unshare, shell(order).to_string().as_bytes())
    }

    fn roots_files(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(&self.world.home).into_iter().map(Result::unwrap);
        entries.filter(|entry| entry.metadata().unwrap().uid() != USER).map(walkdir::DirEntry::into_path).collect()
    }
}

const RUN: &[&str] = &["run", "--agent", "generic"];

fn give(folder: &Path, user: u32) {
    for entry in walkdir::WalkDir::new(folder) {
        lchown(entry.unwrap().path(), Some(user), Some(user)).unwrap();
    }
}

fn counting_plugin(world: &World) {
    let module = world.write("rogue.wasm", fs::read(guest("rogue")).unwrap());
    world.only("BeforeTool", &[rogue(json!({"module": module}))]);
}

fn denying_plugin(world: &World) {
    world.only("BeforeTool", &[json!({"type": "wasm", "module": world.write("policy.wasm", denier("first"))})]);
}

#[test]
fn root_and_the_user_take_turns_with_one_state_and_one_log() {
    let Some(home) = Shared::new(counting_plugin) else { return };
    let order = "count session; count project";
    assert_eq!(home.as_root(RUN, order).json()["message"], "1");
    assert_eq!(home.as_user(RUN, order).json()["message"], "2");
    assert_eq!(home.as_root(RUN, order).json()["message"], "3");
    assert_eq!(home.as_user(RUN, order).json()["message"], "4");
    assert_eq!(home.as_user(&["log", "--json"], "").stdout.lines().count(), 4);
    assert_eq!(home.roots_files(), [""; 0].map(PathBuf::from));
}

#[test]
fn what_root_approves_holds_for_the_user_who_can_still_revoke_it() {
    let Some(home) = Shared::new(|world| {
        world.write("policy.wasm", denier("first"));
        let hooks = settings("BeforeTool", &[json!({"type": "wasm", "module": "../policy.wasm"})]);
        world.only("BeforeTool", &[]).project_settings(hooks);
    }) else {
        return;
    };
    home.as_root(&["trust", "--yes"], "").succeeds();
    assert_eq!(home.as_user(RUN, "ls").json()["reason"], "first");
    home.as_user(&["trust", "--revoke"], "").succeeds();
    assert_eq!(home.as_user(RUN, "ls").json()["verdict"], "no-opinion");
}

#[test]
fn root_keeps_a_cache_of_its_own_and_loads_nothing_from_the_users() {
    let Some(home) = Shared::new(denying_plugin) else { return };
    assert_eq!(home.as_user(RUN, "ls").json()["reason"], "first");
    let other = cache::cold_world();
    other.write("policy.wasm", denier("other"));
    cache::assert_reason(&other, "other");
    let users_cache = cache::folder(&home.world);
    for entry in cache::entries(&home.world) {
        fs::copy(&cache::entries(&other)[0], entry).unwrap();
    }
    // The user can swap even a folder that is root's, since it lies in one of theirs.
    for owner in [USER, 0] {
        give(&users_cache, owner);
        assert_eq!(home.as_root(RUN, "ls").json()["reason"], "first");
    }
    assert!(!files_in(&home.world.root.join("var-cache/hookbox"), ".snapshot").is_empty());
}

#[test]
fn the_user_works_on_past_what_root_has_left_in_hookboxs_folders() {
    let Some(home) = Shared::new(counting_plugin) else { return };
    let state = home.world.home.join(".local/state/hookbox");
    assert_eq!(home.as_user(RUN, "count project").json()["message"], "1");
    for left in ["log.jsonl", "runtime/plugins", "runtime", ""] {
        give(&state.join(left), 0);
        let expected = if left == "log.jsonl" { "2" } else { "1" };
        assert_eq!(home.as_user(RUN, "count project").json()["message"], expected, "{left}");
        assert_ne!(home.as_user(&["log", "--json"], "").succeeds().stdout, "", "{left}");
        if left == "log.jsonl" {
            assert_has(home.as_user(&["doctor"], "").stdout, &["belongs to root", "sudo chown -R"]);
        }
    }
}

#[test]
fn a_cache_that_root_has_left_is_replaced() {
    let Some(home) = Shared::new(denying_plugin) else { return };
    home.as_user(RUN, "ls").succeeds();
    give(&cache::folder(&home.world), 0);
    assert_eq!(home.as_user(RUN, "ls").json()["reason"], "first");
    assert_eq!(cache::entries(&home.world)[0].metadata().unwrap().uid(), USER);
}

#[test]
fn a_folder_of_roots_that_is_not_hookboxs_is_named_with_the_command_that_takes_it_back() {
    let Some(home) = Shared::new(|world| _ = world.only("BeforeTool", &[])) else { return };
    home.as_user(RUN, "ls").succeeds();
    let local = home.world.home.join(".local");
    give(&local, 0);
    let advice = format!("sudo chown -R \"$(id -u)\" {}`", local.display());
    let decision = home.as_user(RUN, "ls").json();
    assert_eq!(decision["verdict"], "no-opinion");
    assert_has(text(&decision["message"]), &[&advice]);
    assert_has(home.as_user(&["doctor"], "").stdout, &[&advice]);
    give(&local, USER);
    assert_eq!(text(&home.as_user(RUN, "ls").json()["message"]), "");
}

#[test]
fn a_user_with_no_home_and_no_name_gets_an_answer() {
    let mut world = World::new();
    world.system_settings(json!({"defaults": false, "hooks": {"BeforeTool": [{"hooks": [command("exit 2")]}]}}));
    world.env.insert("XDG_STATE_HOME".into(), world.root.join("state").into());
    for home in [None, Some("")] {
        world.env.remove("HOME");
        world.env.extend(home.map(|home| ("HOME".into(), home.into())));
        let mut unshare = world.program("unshare");
        unshare.arg(format!("--map-user={USER}")).arg(HOOKBOX).args(RUN);
        let decision = finish(&mut unshare, shell("ls").to_string().as_bytes()).succeeds().json();
        assert_eq!(decision["verdict"], "deny");
        assert_has(text(&decision["message"]), &["HOME names no folder"]);
    }
}

#[test]
fn without_the_variable_the_home_folder_comes_from_the_password_file() {
    let mut world = world_with(command("echo found"));
    world.write("passwd", format!("other:x:10:0::/other:/bin/sh\nroot:x:0:0::{}:/bin/sh\n", world.home.display()));
    world.env.remove("HOME");
    assert_eq!(decide_with_mounts(&world, "mount --bind passwd /etc/passwd", "ls")["message"], "found");
}

//! A machine on which the first release was used, and today's executables have since replaced it.

use crate::support::*;
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The release stored this path, and digests of it. So each process sees its world mounted here.
const ROOT: &str = "/tmp/hookbox-compat";
pub(super) const PROJECT: &str = "/tmp/hookbox-compat/home/project";
pub(super) const STATE: &str = "../.local/state/hookbox";

const ENTER: &str = r#"mkdir -p "$0" && mount --bind "$1" "$0" && mount --bind "$2" "$0/bin" &&
    cd "$0/home/project" && shift 2 && exec "$0/bin/hookbox" "$@""#;

/// The files in one of the release's folders, each with its path below the root and its text.
pub(super) fn files(folder: &str) -> Vec<(String, String)> {
    let folder = repository("tests/compat/0.1.0").join(folder);
    let entries = walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|file| {
        let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
        (name.replace("/dot-", "/."), fs::read_to_string(file.path()).unwrap())
    });
    files.collect()
}

pub(super) struct Upgraded {
    pub world: World,
}

impl Upgraded {
    pub(super) fn new() -> Self {
        let mut world = World::new();
        for (name, text) in files("stored") {
            world.write(world.root.join(name), text);
        }
        let denier = wat::parse_file(repository("tests/compat/denier.wat")).unwrap();
        let kept = format!("{STATE}/modules/{}.wasm", hookbox_common::text::sha256(&denier));
        for path in ["../denier.wasm", "denier.wasm", &kept] {
            world.write(path, &denier);
        }
        fs::copy(guest("released"), world.home.join("released.wasm")).unwrap();
        // Git keeps no modes, and the release made its state folder private.
        for entry in walkdir::WalkDir::new(world.project.join(STATE)).into_iter().map(Result::unwrap) {
            let mode = if entry.file_type().is_dir() { 0o700 } else { 0o600 };
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode)).unwrap();
        }
        fs::create_dir(world.root.join("bin")).unwrap();
        world.env.remove("USERPROFILE");
        world.env.insert("HOME".into(), format!("{ROOT}/home").into());
        world.env.insert("HOOKBOX_SYSTEM_SETTINGS".into(), format!("{ROOT}/etc/settings.json").into());
        Self { world }
    }

    fn start(&self, args: &[&str], stdin: &str) -> Ran {
        let mut unshare = self.world.program("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-c", ENTER, ROOT]);
        unshare.arg(&self.world.root).arg(Path::new(HOOKBOX).parent().unwrap()).args(args);
        finish(&mut unshare, stdin.as_bytes())
    }

    pub(super) fn hookbox(&self, args: &[&str]) -> Ran {
        self.start(args, "")
    }

    pub(super) fn run(&self, agent: &str, event: &Value) -> Ran {
        self.start(&["run", "--agent", agent], &event.to_string())
    }

    #[track_caller]
    pub(super) fn decide(&self, event: &Value) -> Value {
        self.run("generic", event).succeeds().json()
    }
}

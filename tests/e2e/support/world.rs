use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The executable under test. To test a release, set `HOOKBOX` when the tests are built.
pub(crate) const HOOKBOX: &str = match option_env!("HOOKBOX") {
    Some(chosen) => chosen,
    None => env!("CARGO_BIN_EXE_hookbox"),
};

/// An empty home folder and project, and an environment that holds nothing of the real machine's.
pub(crate) struct World {
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    pub env: BTreeMap<String, OsString>,
    _folder: tempfile::TempDir,
}

/// How a process ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    /// All worlds share one cache, so that each plugin is compiled once.
    pub(crate) fn new() -> Self {
        let mut world = Self::with_own_cache();
        world.env.insert("XDG_CACHE_HOME".into(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache").into());
        world
    }

    pub(crate) fn with_own_cache() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = hookbox_common::paths::resolve(folder.path());
        let (home, project) = (root.join("home"), root.join("home").join("project"));
        fs::create_dir_all(&project).unwrap();
        let inherited = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "WINEPREFIX"]
            .map(|name| Some((name.into(), std::env::var_os(name)?)));
        let own = [
            ("HOME", home.clone()),
            ("USERPROFILE", home.clone()),
            ("HOOKBOX_SYSTEM_SETTINGS", root.join("etc/settings.json")),
        ];
        let env = inherited.into_iter().flatten().chain(own.map(|(name, path)| (name.into(), path.into()))).collect();
        let world = Self { root, home, project, env, _folder: folder };
        world.system_settings("{}");
        world
    }

    /// Writes a file, by default in the project, and returns its path.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.project.join(path);
        fs::read_to_string(&path).unwrap_or_else(|fault| panic!("{}: {fault}", path.display()))
    }

    pub(crate) fn has(&self, path: impl AsRef<Path>) -> bool {
        self.project.join(path).exists()
    }

    pub(crate) fn system_settings(&self, settings: impl ToString) -> PathBuf {
        self.write(self.root.join("etc/settings.json"), settings.to_string())
    }

    pub(crate) fn user_settings(&self, settings: impl ToString) -> PathBuf {
        self.write(self.home.join(".config/hookbox/settings.json"), settings.to_string())
    }

    pub(crate) fn project_settings(&self, settings: impl ToString) -> PathBuf {
        self.write(".hookbox/settings.json", settings.to_string())
    }

    /// Makes these the only hooks: one group in the user's settings, with the built-in guards off.
    pub(crate) fn only(&self, event: &str, hooks: &[Value]) -> &Self {
        let mut settings = settings(event, hooks);
        settings["defaults"] = false.into();
        self.user_settings(settings);
        self
    }

    /// Any program, in the project and with this world's environment.
    pub(crate) fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.project);
        command
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(HOOKBOX);
        command.args(args);
        command
    }

    pub(crate) fn hookbox(&self, args: &[&str]) -> Ran {
        finish(&mut self.command(args), b"")
    }

    /// Sends an event as `agent` would.
    pub(crate) fn run(&self, agent: &str, event: &Value) -> Ran {
        finish(&mut self.command(&["run", "--agent", agent]), event.to_string().as_bytes())
    }

    /// The portable decision on a `generic` event.
    #[track_caller]
    pub(crate) fn decide(&self, event: &Value) -> Value {
        self.run("generic", event).succeeds().json()
    }

    /// A sample payload, moved into this world.
    pub(crate) fn payload(&self, name: &str) -> Value {
        let text = fs::read_to_string(super::repository("tests/fixtures/payloads").join(name)).unwrap();
        serde_json::from_str(&text.replace("/home/user", &hookbox_common::paths::portable(&self.home))).unwrap()
    }
}

/// Settings with one group of hooks.
pub(crate) fn settings(event: &str, hooks: &[Value]) -> Value {
    json!({"hooks": {event: [{"hooks": hooks}]}})
}

/// A command hook.
pub(crate) fn command(text: &str) -> Value {
    json!({"type": "command", "command": text})
}

/// An object with some keys added.
pub(crate) fn with(mut object: Value, keys: Value) -> Value {
    object.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    object
}

/// Runs a process to its end, and until its pipes close, as agents do.
pub(crate) fn finish(command: &mut Command, stdin: &[u8]) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(stdin));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Ran {
    #[track_caller]
    pub(crate) fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.all());
        self
    }

    #[track_caller]
    pub(crate) fn fails(self) -> Self {
        assert!(matches!(self.code, Some(1 | 2)), "exit code {:?}: {}", self.code, self.all());
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|fault| panic!("{fault}: {}", self.all()))
    }

    /// Both streams.
    pub(crate) fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

/// A world with the built-in guards off, which spares compiling them.
pub(crate) fn bare_world() -> World {
    let world = World::new();
    world.user_settings(r#"{"defaults": false}"#);
    world
}

/// A command hook that gives this answer.
pub(crate) fn answering(answer: Value) -> Value {
    command(&format!("printf %s {}", shlex::try_quote(&answer.to_string()).unwrap()))
}

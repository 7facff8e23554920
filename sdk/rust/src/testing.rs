//! Events and a host for plain `cargo test`, with no WebAssembly involved.

use crate::{
    Access, Event, EventKind, FileKind, Host, Plugin, Result, Scope, Shell, ShellCall, ToolCall, TouchedPath, glue,
};
use serde_json::json;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

/// The home folder of the events made here.
pub const HOME: &str = "/home/user";
/// The project root and working folder of the events made here.
pub const PROJECT: &str = "/home/user/project";

/// Configures a plugin from JSON text, as Hookbox does.
pub fn configure<P: Plugin>(config: &str) -> Result<P> {
    glue::from_json(config)
}

/// Checks that `configSchema` in the folder's `plugin.json` is `schema`.
/// With `UPDATE_SCHEMA=1` in the environment, writes it there instead.
///
/// # Panics
/// If they differ, or the file is not a JSON object.
pub fn assert_config_schema(manifest_dir: &str, schema: serde_json::Value) {
    let path = format!("{manifest_dir}/plugin.json");
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let mut description: serde_json::Map<_, _> =
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
    if description.get("configSchema") == Some(&schema) {
        return;
    }
    assert!(
        std::env::var_os("UPDATE_SCHEMA").is_some_and(|value| value == "1"),
        "configSchema in {path} is out of date: run the tests with UPDATE_SCHEMA=1"
    );
    description.insert("configSchema".into(), schema);
    let text = format!("{:#}\n", serde_json::Value::Object(description));
    std::fs::write(&path, text).unwrap_or_else(|error| panic!("{path}: {error}"));
}

/// An event with nothing but its kind. Set the fields that the test is about.
pub fn event(kind: EventKind) -> Event {
    Event {
        kind,
        name: format!("{kind:?}").replace("EventKind::", ""),
        agent: "generic".into(),
        session: "test-session".into(),
        project_root: PROJECT.into(),
        cwd: PROJECT.into(),
        home: HOME.into(),
        detail: None,
        prompt: None,
        reply: None,
        model: None,
        tool: None,
    }
}

/// A tool is about to run. `edit` fills in the parts of the call that the test is about.
pub fn tool(name: &str, arguments: &serde_json::Value, edit: impl FnOnce(&mut ToolCall)) -> Event {
    let mut call = ToolCall {
        name: name.into(),
        native_name: name.into(),
        mcp_server: None,
        arguments: arguments.to_string(),
        command: None,
        shell: Shell::Posix,
        urls: Vec::new(),
        text: None,
        paths: Vec::new(),
        output: None,
        is_error: false,
    };
    edit(&mut call);
    Event { tool: Some(call), ..event(EventKind::BeforeTool) }
}

/// A shell command is about to run.
pub fn shell(command: &str) -> Event {
    tool("run_shell_command", &json!({"command": command}), |call| {
        call.command = Some(command.into());
    })
}

/// A file is about to be read.
pub fn read(path: &str) -> Event {
    tool("read_file", &json!({"file_path": path}), |call| {
        call.paths.push(touched(Access::Read, path));
    })
}

/// A file is about to be written.
pub fn write(path: &str, text: &str) -> Event {
    let arguments = json!({"file_path": path, "content": text});
    tool("write_file", &arguments, |call| {
        call.paths.push(touched(Access::Write, path));
        call.text = Some(text.into());
    })
}

/// An address is about to be fetched.
pub fn fetch(url: &str) -> Event {
    tool("web_fetch", &json!({"url": url}), |call| {
        call.urls.push(url.into());
    })
}

/// The tool of `before` has run and given this output.
pub fn after(before: Event, output: &str) -> Event {
    let tool = before.tool.map(|call| ToolCall { output: Some(output.into()), ..call });
    Event { tool, ..event(EventKind::AfterTool) }
}

fn touched(access: Access, path: &str) -> TouchedPath {
    TouchedPath { access, written: path.into(), resolved: FakeHost::default().resolve(path) }
}

/// A [`Host`] that keeps everything in memory.
#[derive(Debug, Default)]
pub struct FakeHost {
    /// What [`Host::payload`] returns.
    pub payload: String,
    /// Symlinks for [`Host::resolve`] and [`Host::relocations`], from absolute path to absolute path.
    pub links: BTreeMap<String, String>,
    /// What [`Host::approved_files`] returns.
    pub approved_files: Vec<String>,
    /// What [`Host::project_roots`] returns after [`PROJECT`].
    pub worktrees: Vec<String>,
    /// What [`Host::agent_files`] returns for each kind.
    pub agent_files: BTreeMap<FileKind, Vec<String>>,
    /// The absolute paths for which [`Host::is_folder`] holds.
    pub folders: Vec<String>,
    /// What [`Host::kept_shell`] returns.
    pub kept_shell: Option<ShellCall>,
    /// The lines that the plugin has logged.
    pub logged: RefCell<Vec<String>>,
    /// The plugin's state.
    pub state: RefCell<BTreeMap<(Scope, String), String>>,
}

impl Host for FakeHost {
    fn log(&self, message: &str) {
        self.logged.borrow_mut().push(message.into());
    }

    fn payload(&self) -> String {
        self.payload.clone()
    }

    fn resolve(&self, path: &str) -> String {
        let (start, rest) = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => (HOME, rest),
            _ if path.starts_with('/') => ("", path),
            _ => (PROJECT, path),
        };
        let mut resolved = String::from(start);
        for part in rest.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." {
                resolved.truncate(resolved.rfind('/').unwrap_or(0));
            } else {
                resolved = format!("{resolved}/{part}");
            }
            if let Some(target) = self.links.get(&resolved) {
                resolved.clone_from(target);
            }
        }
        if resolved.is_empty() {
            resolved.push('/');
        }
        resolved
    }

    fn own_folders(&self) -> Vec<String> {
        [".config", ".cache", ".local/state"]
            .map(|base| format!("{HOME}/{base}/hookbox"))
            .into_iter()
            .chain(["/etc/hookbox".into()])
            .collect()
    }

    fn approved_files(&self) -> Vec<String> {
        self.approved_files.clone()
    }

    fn project_roots(&self) -> Vec<String> {
        [PROJECT.to_owned()].into_iter().chain(self.worktrees.clone()).collect()
    }

    fn agent_files(&self, kind: FileKind) -> Vec<String> {
        self.agent_files.get(&kind).cloned().unwrap_or_default()
    }

    fn relocations(&self, paths: &[String]) -> Vec<(String, String)> {
        let paths: Vec<_> = paths.iter().map(|path| Self::default().resolve(path)).collect();
        let is_asked_for =
            |link: &Path| paths.iter().map(Path::new).any(|path| path.starts_with(link) || link.parent() == Some(path));
        self.links.clone().into_iter().filter(|(link, _)| is_asked_for(Path::new(link))).collect()
    }

    fn is_folder(&self, path: &str) -> bool {
        self.folders.contains(&self.resolve(path))
    }

    fn kept_shell(&self) -> Option<ShellCall> {
        self.kept_shell.clone()
    }

    fn get_state(&self, scope: Scope, key: &str) -> Option<String> {
        self.state.borrow().get(&(scope, key.into())).cloned()
    }

    fn set_state(&self, scope: Scope, key: &str, value: Option<&str>) {
        let mut state = self.state.borrow_mut();
        match value {
            Some(value) => state.insert((scope, key.into()), value.into()),
            None => state.remove(&(scope, key.into())),
        };
    }
}

//! Events and a host for plain `cargo test`, with no WebAssembly involved.

mod host;

pub use host::FakeHost;

use crate::{Access, Event, EventKind, Host, Plugin, Result, Shell, ToolCall, TouchedPath, glue};
use serde_json::json;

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

//! The throwaway homes, settings and events that the cases run in.

use crate::interfaces::Subject;
use crate::timing::Case;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The sample that most cases run on: one harmless shell command.
pub const SHELL: &str = "claude/PreToolUse.Bash.json";

pub struct Lab {
    /// Holds the peers and the built plugins.
    pub tools: PathBuf,
    pub root: PathBuf,
    pub project: PathBuf,
    pub hookbox: PathBuf,
}

impl Lab {
    pub fn new(tools: PathBuf, hookbox: PathBuf) -> Self {
        let root = std::env::temp_dir().join(format!("hookbox-bench-{}", std::process::id()));
        let project = root.join("project");
        fs::create_dir_all(project.join(".git")).unwrap();
        Self { tools, root, project, hookbox }
    }

    pub fn write(&self, path: &str, content: impl ToString) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content.to_string()).unwrap();
        path
    }

    /// A sample payload, moved into the lab's project.
    pub fn sample(&self, name: &str) -> Value {
        let text = fs::read_to_string(repository("tests/fixtures/payloads").join(name)).unwrap();
        serde_json::from_str(&text.replace("/home/user/project", self.project.to_str().unwrap())).unwrap()
    }

    pub fn event(&self, name: &str) -> PathBuf {
        self.write(&format!("events/{name}"), format!("{}\n", self.sample(name)))
    }

    /// Writes an event with `FILL` replaced by `count` copies of a JSON-escaped `piece`. A child's
    /// peak memory starts at its parent's, so the event is never held whole.
    pub fn filled(&self, name: &str, template: &Value, piece: &str, count: usize) -> PathBuf {
        let path = self.write(&format!("events/{name}"), "");
        let (mut file, template) = (BufWriter::new(File::create(&path).unwrap()), template.to_string());
        let (before, after) = template.split_once("FILL").unwrap();
        for part in [before].into_iter().chain(std::iter::repeat_n(piece, count)).chain([after, "\n"]) {
            file.write_all(part.as_bytes()).unwrap();
        }
        path
    }

    /// The same event many times, one a line.
    pub fn repeated(&self, event: &Path, count: usize) -> PathBuf {
        let path = event.with_added_extension(format!("x{count}"));
        let mut file = BufWriter::new(File::create(&path).unwrap());
        for _ in 0..count {
            std::io::copy(&mut File::open(event).unwrap(), &mut file).unwrap();
        }
        path
    }

    /// A program with a home of its own, named after the case.
    pub fn program(&self, name: &str, program: impl AsRef<Path>, args: &[&str], event: &Path) -> Case {
        let mut command = Command::new(program.as_ref());
        command.args(args).current_dir(&self.project).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.home(name)).env("XDG_CACHE_HOME", self.root.join("cache"));
        command.env("CLAUDE_PROJECT_DIR", &self.project);
        let system_settings = self.home(name).join("system.json");
        if system_settings.exists() {
            command.env("HOOKBOX_SYSTEM_SETTINGS", system_settings);
        }
        Case { name: name.into(), command, event: event.into(), answer: None }
    }

    pub fn home(&self, name: &str) -> PathBuf {
        let home = self.root.join("homes").join(name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        fs::create_dir_all(home.join(".config/hookbox")).unwrap();
        home
    }

    pub fn write_settings(&self, name: &str, settings: &Value) {
        fs::write(self.home(name).join(".config/hookbox/settings.json"), settings.to_string()).unwrap();
    }

    /// `hookbox check`, which finishes all compiling. An event would leave some to compete with the next timed run.
    pub fn check(&self, name: &str) -> Command {
        self.program(name, &self.hookbox, &["check"], &self.event(SHELL)).command
    }

    pub fn cat(&self, event: &Path) -> Case {
        self.program("`cat`", "/bin/cat", &[], event)
    }

    /// Hookbox as `install` registers it with Claude Code, with these user settings.
    pub fn hookbox(&self, name: &str, settings: Option<Value>, event: &Path) -> Case {
        Case { answer: Some("{}"), ..Subject::new(self, name, "claude", settings).process(event) }
    }

    pub fn plugin(&self, name: &str) -> Value {
        json!({"type": "wasm", "module": self.tools.join(format!("{name}.wasm"))})
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.root);
    }
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn builtin(name: &str) -> Value {
    let rule = json!({"when": "tool.command.contains('publish')", "verdict": "deny", "reason": "No."});
    let config = if name == "rules" { json!({"rules": [rule]}) } else { json!({}) };
    json!({"type": "wasm", "module": format!("builtin:{name}"), "config": config})
}

/// Settings with these hooks before a tool, and no built-in guards.
pub fn only(hooks: Vec<Value>) -> Option<Value> {
    Some(json!({"defaults": false, "hooks": {"BeforeTool": [{"hooks": hooks}]}}))
}

//! The shape of a settings file. The doc comments here become the JSON Schema's descriptions.

use super::grants::{AllowedGrants, CommandHooks, Grants};
use super::hook::Layer;
use super::undo::{self, UndoSettings};
use hookbox_common::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(super) const NAME_LIMIT: usize = 60;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The agents take any JSON number, and programs that write settings may give `5000.0`.
fn milliseconds<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<u32>, D::Error> {
    Ok(Option::<f64>::deserialize(value)?.map(|milliseconds| milliseconds.ceil() as u32))
}

/// The root keys that count only in the system and user files.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    /// The version of the settings format.
    pub version: Option<u32>,
    /// Changes the built-in guards: `false` for none of them, or each guard's name with `false`,
    /// `true` or its config.
    pub defaults: Option<Defaults>,
    /// With `false`, only plugins run, in this file and all later ones. With `"confined"`, so do the
    /// command hooks that have `grants`.
    pub command_hooks: Option<CommandHooks>,
    /// The grants that hooks in this file and all later ones may hold.
    pub allowed_grants: Option<AllowedGrants>,
    /// Minisign public keys. Every plugin but the built-ins must be signed by one of them.
    pub trusted_keys: Option<Vec<String>>,
    /// Folders in which project hooks run without approval.
    pub trusted_projects: Vec<String>,
    /// The decision log.
    pub log: Option<LogSettings>,
    /// The copies that `hookbox undo` restores.
    #[serde(deserialize_with = "undo::switch_or_settings")]
    #[schemars(with = "Option<undo::UndoKey>")]
    pub undo: Option<UndoSettings>,
}

impl Root {
    /// Whether `commandHooks` keeps any kind of hook from running.
    pub fn restricts_commands(&self) -> bool {
        self.command_hooks.is_some_and(|allowed| allowed != CommandHooks::All(true))
    }

    /// The keys as settings spell them.
    pub const KEYS: [&str; 7] =
        ["defaults", "commandHooks", "allowedGrants", "trustedKeys", "trustedProjects", "log", "undo"];
    /// The other root keys, which hold lists and count in every layer.
    pub const HOOK_KEYS: [&str; 5] = ["hooks", "rules", "tasks", "include", "exceptions"];

    /// Whether a layer may set a root key.
    pub fn counts_in(key: &str, layer: Layer) -> bool {
        match layer {
            Layer::Project => !Self::KEYS.contains(&key),
            Layer::Config => !matches!(key, "defaults" | "trustedProjects" | "log" | "undo"),
            Layer::BuiltIn | Layer::System | Layer::User => true,
        }
    }
}

/// All built-in guards at once, or each by name.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `true`, `false` or an object of guards by name")]
pub enum Defaults {
    /// Every guard on, or every guard off.
    All(bool),
    /// For each guard, `false`, `true` or its config.
    Each(BTreeMap<String, Value>),
}

/// The decision log.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    /// Whether decisions are logged.
    pub enabled: bool,
    /// Also log each tool call's command or path, with secrets redacted.
    pub input: bool,
    /// Also keep whole events, secrets and all, for `hookbox replay`.
    pub record: bool,
    /// The most space that the log takes, and likewise the recorded events.
    #[serde(rename = "maxMiB")]
    pub max_mib: u32,
}

impl Default for LogSettings {
    fn default() -> Self {
        Self { enabled: true, input: false, record: false, max_mib: 16 }
    }
}

/// Hooks that share a matcher.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["hooks"]))]
pub struct Group {
    /// A regular expression that must match the whole tool name, portable or the agent's own.
    pub matcher: Option<String>,
    /// A note for readers.
    pub description: Option<String>,
    /// The one agent that the group was written for. It runs only there, in that agent's protocol.
    pub agent: Option<String>,
    /// Accepted for DeepV's sake. Hooks run in order unless they are marked `parallel`.
    pub sequential: Option<bool>,
    /// The hooks, in the order in which they run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hooks: Vec<Entry>,
}

/// One hook.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Entry {
    /// What kind of hook it is.
    #[serde(rename = "type")]
    pub kind: EntryKind,
    /// Its name in messages and the log.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// A note for readers.
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// In milliseconds. By default 60,000 for a hook that starts programs, and else 5,000.
    #[serde(default, deserialize_with = "milliseconds", skip_serializing_if = "is_default")]
    pub timeout: Option<u32>,
    /// What a failure of the hook does.
    #[serde(skip_serializing_if = "is_default")]
    pub on_failure: Option<OnFailure>,
    /// Only log what the hook would decide.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observe: bool,
    /// Run without making the agent wait. The hook cannot decide, and its outcome is logged.
    #[serde(default, rename = "async", skip_serializing_if = "is_default")]
    pub is_async: bool,
    /// Run only on the tool calls that fit this, written as in Claude Code: `Bash(git *)` or `Edit(*.ts)`.
    #[serde(rename = "if", skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    /// What the hook may do beyond judging. A command hook that has this key is confined by it.
    #[serde(skip_serializing_if = "is_default")]
    pub grants: Option<Grants>,

    /// Command hooks: shell text or, with `args`, a program.
    #[serde(skip_serializing_if = "is_default")]
    pub command: Option<String>,
    /// Command hooks: takes the place of `command` on Windows.
    #[serde(skip_serializing_if = "is_default")]
    pub command_windows: Option<String>,
    /// Command hooks: the shell that reads `command`.
    #[serde(skip_serializing_if = "is_default")]
    pub shell: Option<HookShell>,
    /// Command hooks: the program's arguments. No shell is involved.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Option<Vec<String>>,
    /// Command hooks: start together with neighbours that are also `parallel`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parallel: bool,
    /// Command hooks: further project files or folders that an approval covers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// Command hooks: extra environment variables.
    #[serde(default, skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    /// Command hooks: the folder to start in, relative to the project's root.
    #[serde(skip_serializing_if = "is_default")]
    pub cwd: Option<String>,

    /// Wasm hooks: a path, `builtin:NAME`, or an `oci://` or `https://` address.
    #[serde(skip_serializing_if = "is_default")]
    pub module: Option<String>,
    /// Wasm hooks: the module's digest in hex. An address needs one.
    #[serde(skip_serializing_if = "is_default")]
    pub sha256: Option<String>,
    /// Wasm hooks: given to the plugin's `configure`.
    #[serde(skip_serializing_if = "is_default")]
    pub config: Option<Value>,
    /// Wasm hooks: what the plugin may use up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
}

impl Entry {
    /// What it is granted, which is nothing if it has no such key.
    pub fn grants(&self) -> &Grants {
        static NONE: LazyLock<Grants> = LazyLock::new(Grants::default);
        self.grants.as_ref().unwrap_or(&NONE)
    }

    /// Its `name`, or else its module's or the start of its command.
    pub fn name(&self) -> String {
        let of_module = || {
            let last = self.module.as_deref()?.trim_start_matches("builtin:").rsplit(['/', '\\']).next()?;
            last.trim_end_matches(".wasm").split([':', '@', '?']).next()
        };
        let name = self.name.as_deref().or_else(of_module).or(self.command.as_deref()).unwrap_or("unnamed");
        let shown = text::one_line(&name[..name.floor_char_boundary(NAME_LIMIT)]);
        if name.len() > NAME_LIMIT { shown + "..." } else { shown }
    }

    /// The name of the built-in plugin that it runs.
    pub fn builtin(&self) -> Option<&str> {
        self.module.as_deref()?.strip_prefix("builtin:")
    }

    /// Whether it has `grants`, and those hold whatever programs it starts.
    pub fn has_confining_grants(&self) -> bool {
        self.grants.as_ref().is_some_and(|grants| !grants.unconfined)
    }

    /// The command for this operating system, or nothing for a plugin.
    pub fn command_here(&self) -> &str {
        match &self.command_windows {
            Some(command) if cfg!(windows) => command,
            _ => self.command.as_deref().unwrap_or_default(),
        }
    }

    /// Whether its answer is only logged.
    pub fn cannot_decide(&self) -> bool {
        self.observe || self.is_async
    }
}

/// The shells that a command hook can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HookShell {
    /// `bash`, as found on `PATH`.
    Bash,
    /// `pwsh`, or on a Windows without it `powershell`.
    Powershell,
}

/// The two back ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    /// A program with all the user's rights.
    // DeepV runs its `plugin` type as a command.
    #[default]
    #[serde(alias = "plugin")]
    Command,
    /// A sandboxed WebAssembly component.
    Wasm,
}

/// What a hook's failure does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    /// Deny the action, or withhold the output.
    Block,
    /// Tell the user and go on.
    Warn,
}

/// What a plugin may use up in one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// All its memories together, beyond four times the event's size.
    #[serde(rename = "memoryMiB")]
    pub memory_mib: u32,
    /// The elements of all its tables together.
    #[serde(rename = "tableElements")]
    pub table_elements: u32,
    /// Open files, streams and other handles.
    pub handles: u32,
    /// Its log, stdout and stderr together.
    #[serde(rename = "logKiB")]
    pub log_kib: u32,
    /// Its answer, beyond twice the event's size.
    #[serde(rename = "resultKiB")]
    pub result_kib: u32,
    /// Its `.wasm` file.
    #[serde(rename = "moduleMiB")]
    pub module_mib: u32,
    /// Its state, for each session and for the project.
    #[serde(rename = "stateKiB")]
    pub state_kib: u32,
    /// The body of each HTTP request and response.
    #[serde(rename = "httpKiB")]
    pub http_kib: u32,
    /// What it writes into its `write` folders. A new file or folder counts as 4 KiB.
    #[serde(rename = "writeMiB")]
    pub write_mib: u32,
    /// What it is given of each stream of a program that it runs.
    #[serde(rename = "outputKiB")]
    pub output_kib: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_mib: 128,
            table_elements: 100_000,
            handles: 256,
            log_kib: 64,
            result_kib: 1024,
            module_mib: 64,
            state_kib: 256,
            http_kib: 4096,
            write_mib: 64,
            output_kib: 1024,
        }
    }
}

/// One hook with all that its place in a file says about it. This is what an approval covers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The event, as the file spells it.
    pub event: String,
    /// The group's matcher.
    #[serde(default, skip_serializing_if = "is_default")]
    pub matcher: String,
    /// The one agent that the group was written for.
    #[serde(skip_serializing_if = "is_default")]
    pub agent: Option<String>,
    /// Whether it is a claw-style hook: a bare string in the event's list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bare: bool,
    /// The name of the pack that it comes from.
    #[serde(skip_serializing_if = "is_default")]
    pub pack: Option<String>,
    /// The hook's own keys.
    pub entry: Entry,
}

impl Definition {
    /// Whether a user would take the two for forms of one hook.
    pub fn is_form_of(&self, other: &Self) -> bool {
        self.event == other.event && self.pack == other.pack && self.entry.name() == other.entry.name()
    }
}

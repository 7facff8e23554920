//! The entry that has an agent call Hookbox.

use super::{Setup, UNLESS_REGISTERED, shared_entry};
use crate::agent_files::{Files, Scope};
use crate::tools::quoted;
use crate::{EventKind, EventSpec};
use serde_json::{Value, json};
use std::path::Path;

/// Ends a POSIX command line, and has the shell refuse the action if Hookbox dies.
pub(crate) const OR_REFUSE: &str = " || { echo 'Hookbox ended without an answer. Run hookbox doctor.' >&2; exit 2; }";
/// This ending suits an agent on which Hookbox's own refusal is exit code 2.
pub(crate) const OR_REFUSE_UNLESS_DENIED: &str =
    " || { [ $? = 2 ] || echo 'Hookbox ended without an answer. Run hookbox doctor.' >&2; exit 2; }";
/// These two print the refusal, for agents to which an exit code means nothing.
pub(crate) const OR_PRINT_DENY: &str =
    r#" || echo "{\"decision\": \"deny\", \"reason\": \"Hookbox ended without an answer. Run hookbox doctor.\"}""#;
pub(crate) const OR_PRINT_BLOCK: &str =
    r#" || echo "{\"decision\": \"block\", \"reason\": \"Hookbox ended without an answer. Run hookbox doctor.\"}""#;
const ENDINGS: [&str; 4] = [OR_REFUSE, OR_REFUSE_UNLESS_DENIED, OR_PRINT_DENY, OR_PRINT_BLOCK];

/// Which of a hook's keys an agent has, and under what names.
#[derive(Clone, Copy)]
pub struct Wording {
    /// Whether hooks stand in groups, which then hold the matcher.
    pub grouping: Grouping,
    /// The keys with which Hookbox's entries start.
    pub fixed: &'static [(&'static str, &'static str)],
    /// The values of `type` that mean a command.
    pub command_types: &'static [&'static str],
    /// The key for the timeout, and the milliseconds in its unit.
    pub timeout: Option<(&'static str, u32)>,
    /// How many seconds a hook gets that states none, by event. `*` stands for the rest.
    pub default_seconds: &'static [(&'static str, f64)],
    /// The key for the program of a hook with `args`.
    pub program: Option<&'static str>,
    /// The key for a note.
    pub description: Option<&'static str>,
    /// The key for the text that takes the command's place on Windows.
    pub windows_command: Option<&'static str>,
    /// The further keys that it reads and that Hookbox has something like.
    pub keys: &'static [&'static str],
    /// Keys that people write and that mean nothing in its settings.
    pub ignored_keys: &'static [&'static str],
}

/// Where an agent wants its hooks in groups.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// Every event needs groups.
    Always,
    /// The events before and after a tool need groups, and each group needs a matcher.
    ForTools,
    /// The agent has no groups.
    Never,
    /// It takes groups, but every version reads a bare command.
    Optional,
}

/// How an entry starts Hookbox.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// The entry is text for a POSIX shell, or on Windows for PowerShell.
    Line,
    /// The entry is text for a POSIX shell, or on Windows for `cmd`.
    LineForCmd,
    /// The entry is text for a POSIX shell everywhere.
    PosixLine,
    /// The entry is text that the agent splits into words itself, so a shell has to be named.
    SplitLine,
    /// The entry is a program and its `args`.
    Program,
    /// The entry is the words that Hookbox's plugin starts.
    Plugin,
}

/// What refuses an action if Hookbox cannot answer.
#[derive(Clone, Copy)]
pub enum FailsClosed {
    /// The entry says `"onFailure": "block"`.
    OnFailure,
    /// The entry says `"failClosed": true`.
    FailClosed,
    /// On Unix, this text follows the command.
    Shell(&'static str),
    /// The agent refuses, with no setting.
    ByDefault,
    /// Hookbox's plugin refuses.
    Plugin,
    /// Nothing refuses the action.
    Never,
}

/// A command line that starts `hookbox run`.
#[derive(Clone, PartialEq)]
pub struct Invocation {
    /// The executable.
    pub program: String,
    /// The word `run` and its options.
    pub args: Vec<String>,
}

/// One event's entry.
pub struct Wanted {
    /// The agent's name for the event.
    pub event: &'static str,
    /// What it starts.
    pub invocation: Invocation,
    /// The agent's timeout, which is past Hookbox's deadline.
    pub seconds: u64,
    /// Whether the action should be refused if Hookbox cannot even start.
    pub fails_closed: bool,
}

impl Invocation {
    /// Reads the words of a command, if they start Hookbox.
    pub fn of(words: Vec<String>) -> Option<Self> {
        let (program, args) = words.split_first()?;
        let name = Path::new(program).file_stem()?;
        let is_ours = (name == "hookbox" || name == "hookbox-full") && args.first()? == "run";
        is_ours.then(|| Self { program: program.clone(), args: args.into() })
    }

    /// Reads shell text in any form that `install` writes.
    pub fn in_line(line: &str) -> Option<Self> {
        // PowerShell needs `&` before a quoted program.
        let mut line = line.trim_start_matches("& ");
        line = shared_entry::after_check(line).unwrap_or(line);
        for ending in ENDINGS {
            line = line.strip_suffix(ending).unwrap_or(line);
        }
        match &shlex::split(line)?[..] {
            [shell, flag, inner] if shell == "/bin/sh" && flag == "-c" => Self::in_line(inner),
            words => Self::of(words.into()),
        }
    }

    /// Whether it holds nothing but the options that `install` gives.
    pub fn is_plain(&self) -> bool {
        let mut words: Vec<&str> = self.args[1..].iter().flat_map(|word| word.splitn(2, '=')).collect();
        words.retain(|word| *word != UNLESS_REGISTERED);
        words.chunks(2).all(|option| matches!(option, ["--agent" | "--event" | "--deadline", _]))
    }

    /// The value of one of those options.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.args.iter().flat_map(|word| word.splitn(2, '=')).skip_while(|word| *word != name).nth(1)
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.program).chain(&self.args).map(String::as_str)
    }

    /// Its shell text, or `None` where no shell is involved.
    pub fn line(&self, start: Start) -> Option<String> {
        let args = self.args.join(" ");
        Some(match start {
            Start::Program | Start::Plugin => return None,
            Start::Line if cfg!(windows) => format!("& '{}' {args}", self.program.replace('\'', "''")),
            Start::LineForCmd if cfg!(windows) => format!("\"{}\" {args}", self.program),
            _ => quoted(self.words()),
        })
    }
}

impl Wording {
    pub(crate) const USUAL: Self = Self {
        grouping: Grouping::Always,
        fixed: &[("type", "command")],
        command_types: &["command"],
        timeout: Some(("timeout", 1000)),
        default_seconds: &[("*", 60.0)],
        program: None,
        description: None,
        windows_command: None,
        keys: &[],
        ignored_keys: &[],
    };

    /// Whether the agent reads this key of a hook or of its group.
    pub fn has(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }

    /// Whether the agent runs a hook under this event only if it is in a group.
    pub fn needs_group(&self, spec: &EventSpec) -> bool {
        match self.grouping {
            Grouping::Always => true,
            Grouping::ForTools => matches!(spec.kind, EventKind::BeforeTool | EventKind::AfterTool),
            Grouping::Never | Grouping::Optional => false,
        }
    }

    /// The item of an event's list that holds one hook.
    pub fn item(&self, spec: &EventSpec, mut handler: Value, matcher: &str) -> Value {
        let is_optional = self.grouping == Grouping::Optional;
        if is_optional && matcher.is_empty() {
            return handler["command"].take();
        }
        if !is_optional && !self.needs_group(spec) {
            if !matcher.is_empty() {
                handler["matcher"] = matcher.into();
            }
            return handler;
        }
        match matcher {
            "" if self.grouping == Grouping::ForTools => json!({"matcher": "*", "hooks": [handler]}),
            "" => json!({"hooks": [handler]}),
            _ => json!({"matcher": matcher, "hooks": [handler]}),
        }
    }
}

impl Setup {
    /// How Hookbox's entry starts it in a file of this scope.
    pub fn start(&self, scope: Scope) -> Start {
        match (scope, self.start_in_project) {
            (Scope::Project, Some(start)) => start,
            _ => self.start,
        }
    }

    /// The item in an event's list that calls Hookbox, for all tools.
    pub(crate) fn entry(&self, files: &Files, spec: &EventSpec, wanted: &Wanted, scope: Scope) -> Value {
        let invocation = &wanted.invocation;
        let start = self.start(scope);
        if start == Start::Plugin {
            return json!({"words": Vec::from_iter(invocation.words()), "timeout": wanted.seconds * 1000});
        }
        let fails_closed = if wanted.fails_closed { self.fails_closed } else { FailsClosed::Never };
        let mut handler: Value = self.wording.fixed.iter().copied().collect();
        let line =
            if invocation.is_shared() { Some(self.shared_line(files, wanted, start)) } else { invocation.line(start) };
        match (line, fails_closed) {
            (Some(line), FailsClosed::Shell(ending)) if !cfg!(windows) && start == Start::SplitLine => {
                handler["command"] = quoted(["/bin/sh", "-c", &(line + ending)]).into();
            }
            (Some(line), FailsClosed::Shell(ending)) if !cfg!(windows) => handler["command"] = (line + ending).into(),
            (Some(line), _) => handler["command"] = line.into(),
            (None, _) => {
                handler[self.wording.program.unwrap_or("command")] = invocation.program.as_str().into();
                handler["args"] = json!(invocation.args);
            }
        }
        if let Some(key) = self.wording.windows_command
            && invocation.is_shared()
        {
            handler[key] = quoted(invocation.words()).into();
        }
        if let Some((key, unit_ms)) = self.wording.timeout {
            handler[key] = (wanted.seconds * 1000 / u64::from(unit_ms)).into();
        }
        match fails_closed {
            FailsClosed::OnFailure => handler["onFailure"] = "block".into(),
            FailsClosed::FailClosed => handler["failClosed"] = true.into(),
            _ => {}
        }
        self.wording.item(spec, handler, "")
    }

    /// The text of an entry that a team commits. Every shell reads the bare command, and only a POSIX one the check.
    fn shared_line(&self, files: &Files, wanted: &Wanted, start: Start) -> String {
        let command = quoted(wanted.invocation.words());
        if cfg!(windows) && start != Start::PosixLine && self.wording.windows_command.is_none() {
            return command;
        }
        let line = shared_entry::check(self, files, &wanted.invocation, wanted.fails_closed) + &command;
        // An entry that has to refuse gets its shell together with its ending.
        if start == Start::SplitLine && !wanted.fails_closed { quoted(["/bin/sh", "-c", &line]) } else { line }
    }
}

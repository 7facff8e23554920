//! Asks a shell whether it can read some text. The text is never run.

use super::quoting;
use regress::Regex;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Bash's features that `sh -n` lets by, although they fail or mean something else when they run.
/// Each has a pattern that finds it, and a line that succeeds only in a shell that has it.
const BASH_FEATURES: [(&str, &str, &str); 8] = [
    ("[[ ]]", r"(?<![^\s;&|(!])\[\[\s", "[[ a ]]"),
    ("(( ))", r"(?<![^\s;&|!])\(\(\s*\w+\s*[-+<>=!][^()]*\)\)", "(( 1 + 1 ))"),
    ("&>", "&>", r#"[ -z "$(echo a &>/dev/null)" ]"#),
    ("==", r"(?<=(?:\[|\btest)\s[^\n;&|\]]*\s)==\s", "[ a == a ]"),
    ("source", r"(?<=(?:^|[\n;&|]|\bthen|\bdo)\s*)source\s", "command -v source"),
    ("declare", r"(?<=(?:^|[\n;&|])\s*)(?:declare|typeset|shopt|mapfile|pushd)\s", "command -v declare"),
    ("pipefail", r"(?<=\bset\s[^\n;&|]*)pipefail(?![^\n]*\|\|)", "set -o pipefail"),
    ("${name/...} or ${name:1}", r"\$\{\w+(?:[/^,\[]|:[\d ])", "a=b; : ${a/b/c} ${a:0:1}"),
];
/// Telling quoted text from syntax takes time that grows with the square of the length.
pub(super) const LENGTH_LIMIT: usize = 64 << 10;

/// One of this machine's own shells. A program that a hook or a script names is never started.
#[derive(Clone)]
pub(super) struct Shell {
    path: PathBuf,
    pub name: &'static str,
}

impl Shell {
    /// The shell with the same name as `program`, if it is one that can check text without running it.
    pub(super) fn like(program: &str) -> Option<Self> {
        let name = ["sh", "bash", "dash"].into_iter().find(|name| Path::new(program).ends_with(name))?;
        let folders: &[&str] =
            if name == "sh" { &["/bin"] } else { &["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"] };
        let path = folders.iter().map(|folder| Path::new(folder).join(name)).find(|path| path.is_file())?;
        Some(Self { path, name })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.env_clear().env("PATH", "/nonexistent").current_dir("/").stdin(Stdio::null());
        command
    }

    /// Runs a line of Hookbox's own.
    fn succeeds(&self, line: &str, argument: &str) -> bool {
        self.command().args(["-c", line, self.name, argument]).output().is_ok_and(|output| output.status.success())
    }

    pub(super) fn has_builtin(&self, name: &str) -> bool {
        self.succeeds(r#"command -v -- "$1""#, name)
    }

    /// What the shell says is wrong with the text's grammar.
    fn grammar_error(&self, text: &str) -> Option<String> {
        let mut file = tempfile::tempfile().ok()?;
        file.write_all(text.as_bytes()).and_then(|()| file.rewind()).ok()?;
        // A script may switch Bash's further patterns on, which only running it would do.
        let options: &[&str] = if self.name == "bash" { &["-O", "extglob", "-n"] } else { &["-n"] };
        let output = self.command().args(options).stdin(file).output().ok()?;
        let said = String::from_utf8_lossy(&output.stderr);
        let first_line = said.lines().next().unwrap_or_default();
        let message = first_line.split_once(": ").map_or(first_line, |(_, message)| message);
        let has_number = message.starts_with(|letter: char| letter.is_ascii_digit());
        (!output.status.success()).then(|| format!("{}{message}", if has_number { "line " } else { "" }))
    }

    /// Why this shell cannot run the text, to follow "it is not valid sh:".
    pub(super) fn mistake_in(&self, text: &str) -> Option<String> {
        // Such a script picks another shell before it needs one.
        if text.contains("BASH_VERSION") || text.contains("exec bash") {
            return None;
        }
        if let Some(error) = self.grammar_error(text) {
            return (!self.ends_before_the_error(text)).then_some(error);
        }
        let code = &text[..quoting::here_document(text).unwrap_or(text.len())];
        let code = &code[..code.floor_char_boundary(LENGTH_LIMIT)];
        BASH_FEATURES.into_iter().find_map(|(feature, pattern, trial)| {
            let pattern = Regex::new(pattern).expect("the pattern is valid");
            let is_read = |start: usize| {
                if feature.starts_with('$') {
                    quoting::expands(&code[..start])
                } else {
                    quoting::is_bare(&code[..start])
                }
            };
            let is_used = pattern.find_iter(code).any(|found| is_read(found.start()));
            (is_used && !self.succeeds(trial, "")).then(|| format!("`{feature}` is Bash's"))
        })
    }

    /// A shell reads no further than an `exit` or `exec`, and some scripts keep other text after that.
    fn ends_before_the_error(&self, text: &str) -> bool {
        let is_last = |line: &str| {
            let mut words = line.split_whitespace();
            match (words.next(), words.next()) {
                (Some("exit"), _) => true,
                (Some("exec"), Some(program)) => !program.contains(['<', '>']),
                _ => false,
            }
        };
        let mut length = 0;
        for line in text.split_inclusive('\n') {
            length += line.len();
            if line.starts_with('e') && is_last(line) && self.grammar_error(&text[..length]).is_none() {
                return true;
            }
        }
        false
    }

    pub(super) fn is_bash(&self) -> bool {
        self.name == "bash"
    }
}

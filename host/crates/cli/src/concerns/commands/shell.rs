//! Asks a shell whether it can read some text. The text is never run.

use shell_syntax::BashSyntax;
use shell_syntax::outline::{self, Kind, Outline};
use std::collections::HashSet;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Something of Bash's that `sh -n` lets by, although it fails or means something else when it runs.
struct BashFeature {
    name: &'static str,
    /// This line succeeds only in a shell that has the feature.
    trial: &'static str,
}

impl BashFeature {
    fn of_syntax(syntax: BashSyntax) -> Self {
        let (name, trial) = match syntax {
            BashSyntax::DoubleBrackets => ("[[ ]]", "[[ a ]]"),
            BashSyntax::DoubleParentheses => ("(( ))", "(( 1 + 1 ))"),
            BashSyntax::RedirectionOfBoth => ("&>", r#"[ -z "$(echo a &>/dev/null)" ]"#),
            BashSyntax::Declare => ("declare", "command -v declare"),
            BashSyntax::EditedParameter => ("${name/...} or ${name:1}", "a=b; : ${a/b/c} ${a:0:1}"),
        };
        Self { name, trial }
    }

    fn of_command(command: &outline::Command) -> Option<Self> {
        let words: Vec<&str> = command.arguments().collect();
        let (name, trial) = match words[..] {
            _ if command.kind != Kind::Simple => return None,
            ["[" | "test", ..] if words.contains(&"==") => ("==", "[ a == a ]"),
            ["source", _, ..] => ("source", "command -v source"),
            ["shopt" | "mapfile" | "pushd", _, ..] => return Some(Self::of_syntax(BashSyntax::Declare)),
            ["set", ..] if words.contains(&"pipefail") && !command.has_alternative => ("pipefail", "set -o pipefail"),
            _ => return None,
        };
        Some(Self { name, trial })
    }
}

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
        let outline = Outline::of(text);
        let mut used: Vec<_> = outline.bash_syntax.iter().copied().map(BashFeature::of_syntax).collect();
        used.extend(outline.all_commands().into_iter().filter_map(BashFeature::of_command));
        let mut tried = HashSet::new();
        let missing = used.iter().find(|feature| tried.insert(feature.name) && !self.succeeds(feature.trial, ""))?;
        Some(format!("`{}` is Bash's", missing.name))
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

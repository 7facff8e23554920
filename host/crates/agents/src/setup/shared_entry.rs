//! The entry that a team commits. It names no path of any one machine, so it has to find out whether
//! Hookbox is there.

use super::{FailsClosed, Invocation, OR_PRINT_DENY, Setup};
use crate::agent_files::{Files, Scope};

/// The program of such an entry, which the shell looks for on `PATH`.
pub const SHARED_PROGRAM: &str = "hookbox";
/// The option with which it leaves an event to the user's own entry, if there is one.
pub const UNLESS_REGISTERED: &str = "--unless-registered";

const IF_MISSING: &str = "command -v hookbox >/dev/null || { ";
/// Every entry that `install` writes has this option.
const SEARCH: &str = "grep -qs -e --deadline ";
const IF_FOUND: &str = " && echo {} && exit 0; ";
const END: &str = "; }; ";
const ADVICE: &str = "This project keeps its hooks in Hookbox, which is not set up here. \
    Install Hookbox, and run hookbox install and hookbox trust.";

impl Invocation {
    /// Whether it is the same on every machine.
    pub fn is_shared(&self) -> bool {
        self.program == SHARED_PROGRAM
    }

    /// Whether it leaves an event to the user's own entry.
    pub fn gives_way(&self) -> bool {
        self.args.iter().any(|arg| arg == UNLESS_REGISTERED)
    }
}

/// The shell text that goes before the command. Where `hookbox` is not on `PATH`, it leaves the event to
/// the user's own entry, or else says what to do.
pub(super) fn check(setup: &Setup, files: &Files, invocation: &Invocation, refuses: bool) -> String {
    let mut text = String::from(IF_MISSING);
    if invocation.gives_way() {
        text += &format!("{SEARCH}{}{IF_FOUND}", users_files(files).join(" "));
    }
    text += &match setup.fails_closed {
        _ if !refuses => complaint(1),
        FailsClosed::Shell(OR_PRINT_DENY) => printed_refusal(),
        _ => complaint(2),
    };
    text + END
}

/// The rest of a line that starts with such a check. Any other text in its place is not Hookbox's.
pub(super) fn after_check(line: &str) -> Option<&str> {
    let (mut check, rest) = line.strip_prefix(IF_MISSING)?.split_once(END)?;
    if let Some(search) = check.strip_prefix(SEARCH) {
        let (files, after) = search.split_once(IF_FOUND)?;
        if !files.chars().all(|letter| letter.is_ascii_alphanumeric() || "\"${}:-_/. ".contains(letter)) {
            return None;
        }
        check = after;
    }
    [complaint(1), complaint(2), printed_refusal()].iter().any(|known| known == check).then_some(rest)
}

fn complaint(exit_code: u8) -> String {
    format!("echo '{ADVICE}' >&2; exit {exit_code}")
}

fn printed_refusal() -> String {
    format!(r#"echo "{{\"decision\": \"deny\", \"reason\": \"{ADVICE}\"}}"; exit 0"#)
}

/// The files in which `install` registers Hookbox for a user, as words for any user's shell.
fn users_files(files: &Files) -> Vec<String> {
    let mut words = Vec::new();
    for file in files.hooks.iter().filter(|file| file.scope == Scope::User && file.takes_hookbox) {
        let mut path = format!("~/{}", files.usual_path(file));
        if let Some(moved) = files.moved_by
            && let Some(rest) = path.strip_prefix(moved.usual)
        {
            path = format!("${{{}:-{}}}{rest}", moved.variable, moved.usual);
        }
        words.push(format!("\"{}\"", path.replace('~', "$HOME")));
    }
    words
}

//! Finds what would keep a script from running, by reading it.

use super::shell::Shell;
use crate::concerns::concern::{Concern, Severity};
use hookbox_engine::store::files;
use std::path::Path;

/// A larger file is a compiled program, or a bundle that some tool has made.
const SIZE_LIMIT: usize = 1 << 20;

/// Looks at a file that is started as a program. `is_on_path` tells whether a program of some name can be found.
pub(super) fn started(path: &Path, is_on_path: impl Fn(&str) -> bool) -> Option<Concern> {
    let name = path.display();
    if path.is_dir() {
        return Some(error(format!("{name} is a folder"), "name the program in it"));
    }
    if which::which(path).is_err() {
        return Some(error(format!("{name} is not executable"), "run `chmod +x` on it"));
    }
    let text = read(path)?;
    if text.starts_with("\u{feff}#!") {
        return Some(error(format!("{name} has a byte order mark before its `#!`"), "save it as plain UTF-8"));
    }
    let Some(first_line) = text.split('\n').next()?.strip_prefix("#!") else {
        // Which shell then reads it depends on the one that starts it.
        return windows_line_ends(path, &text);
    };
    if first_line.ends_with('\r') {
        return windows_line_ends(path, &text);
    }
    let mut words = first_line.split_whitespace();
    let mut interpreter = words.next()?;
    let mut is_found = !interpreter.starts_with('/') || Path::new(interpreter).exists();
    if is_found && interpreter.ends_with("/env") {
        interpreter = words.find(|word| *word != "-S" && !word.contains('='))?;
        is_found = interpreter.starts_with('-') || is_on_path(interpreter);
    }
    if !is_found {
        let text = format!("{name} needs `{interpreter}`, which was not found");
        return Some(error(text, "install that, or change the script's first line"));
    }
    read_by(path, &Shell::like(interpreter)?)
}

/// Looks at a file that is given to a shell.
pub(super) fn read_by(path: &Path, shell: &Shell) -> Option<Concern> {
    let text = read(path)?;
    windows_line_ends(path, &text).or_else(|| {
        let mistake = shell.mistake_in(&text)?;
        let fix = if shell.is_bash() { "mend that line" } else { "mend it, or have `bash` run the script" };
        Some(error(format!("{} is not valid {}: {mistake}", path.display(), shell.name), fix))
    })
}

fn windows_line_ends(path: &Path, text: &str) -> Option<Concern> {
    // A single carriage return may be data.
    let has_them =
        text.matches("\r\n").count() * 2 > text.matches('\n').count() || text.split('\n').next()?.ends_with('\r');
    has_them.then(|| error(format!("{} has Windows line ends", path.display()), "save it with LF line ends"))
}

/// A compiled program has no text.
fn read(path: &Path) -> Option<String> {
    let bytes = files::read(path, SIZE_LIMIT).ok()?;
    (cfg!(unix) && !bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into())
}

fn error(text: String, fix: &str) -> Concern {
    Concern::new(Severity::Error, text, fix)
}

//! Finds the project files that a command hook names.

use crate::agents::hook_input::PROJECT_VARIABLES;
use crate::paths;
use crate::settings::Entry;
use std::collections::BTreeSet;
use std::path::Path;

const SCRIPT_ENDINGS: &[&str] =
    &["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "ps1", "bat", "cmd", "jq", "awk"];
/// The word after one of these is code to run.
const RUNNERS: &[&str] = &["sh", "bash", "zsh", "source", ".", "exec", "python", "python3", "node", "ruby", "perl"];
const SEPARATORS: [char; 7] = [';', '&', '|', '(', ')', '`', '\n'];

/// Paths relative to `root`. Code that does not exist yet is included, so that it cannot appear
/// later and run unseen. Other missing files are not, since a hook may well create them.
pub(super) fn find(entry: &Entry, root: &Path) -> BTreeSet<String> {
    let start = root.join(entry.cwd.as_deref().unwrap_or_default());
    let mut found: BTreeSet<String> = entry.files.iter().cloned().collect();
    let mut folders = vec![start];
    for words in simple_commands(entry) {
        let mut previous = None;
        for word in &words {
            let word = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
            let paths: Vec<_> =
                folders.iter().map(|folder| paths::normalise(&folder.join(expand(word, root)))).collect();
            let is_code = previous
                .map_or(word.contains('/'), |previous| RUNNERS.contains(&previous) && !word.starts_with('-'))
                || word.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending));
            let is_literal = !expand(word, root).contains(['$', '~', '%', '*', ' ']) || word.contains("PROJECT_DIR");
            for path in paths {
                if previous == Some("cd") && folders.len() < 8 {
                    folders.push(path);
                } else if let Ok(inside) = path.strip_prefix(root)
                    && (path.is_file() || (is_code && is_literal && !path.exists()))
                {
                    found.insert(paths::portable(inside));
                }
            }
            previous = Some(word);
        }
    }
    found
}

/// The words of each command, read in more than one way: naming a file too many is harmless.
fn simple_commands(entry: &Entry) -> Vec<Vec<String>> {
    let command = entry.command.clone().unwrap_or_default();
    let mut commands = Vec::new();
    let mut texts: Vec<String> = entry.env.values().cloned().collect();
    match &entry.args {
        Some(args) => {
            texts.extend(args.iter().filter(|arg| arg.contains(' ')).cloned());
            commands.push(std::iter::once(command).chain(args.iter().cloned()).collect());
        }
        None => texts.push(command),
    }
    for text in &texts {
        for part in text.split(SEPARATORS) {
            let part = without_outputs(&part.replace('<', " "));
            commands.extend(shlex::split(&part));
            // Ignoring the quotes also finds the files in `sh -c '...'` and in Windows paths.
            let loose = part.replace(['"', '\''], "").replace('\\', "/");
            if !part.contains(['"', '\'']) || part.contains(" -c") || shlex::split(&part).is_none() {
                commands.push(loose.split_whitespace().map(String::from).collect());
            }
        }
    }
    commands
}

/// A file that the hook writes to changes on every run, so it must not be pinned.
fn without_outputs(command: &str) -> String {
    let mut pieces = command.split('>');
    let first = pieces.next().unwrap_or_default();
    if first.trim_start().starts_with("tee ") {
        return String::new();
    }
    let after_target = |piece: &'_ str| piece.trim_start().split_once(' ').map(|(_, rest)| format!(" {rest}"));
    std::iter::once(first.into()).chain(pieces.filter_map(after_target)).collect()
}

fn expand(word: &str, root: &Path) -> String {
    let root = root.to_string_lossy();
    (PROJECT_VARIABLES.iter().chain(&["PWD", "CURSOR_PROJECT_DIR", "COPILOT_PROJECT_DIR"])).fold(
        word.into(),
        |word: String, name| {
            let spellings =
                [format!("${{{name}}}"), format!("${{{name}:-.}}"), format!("${name}"), format!("%{name}%")];
            spellings.iter().fold(word, |word, spelling| word.replace(spelling, &root))
        },
    )
}

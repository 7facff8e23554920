//! Finds the project files that a command hook or an unconfined program names. No reading of shell text can be complete, so
//! `trust` shows the result and says that the approval covers no more.

use super::variables;
use crate::settings::Entry;
use hookbox_agents::Agent;
use hookbox_agents::hook_input::PROJECT_VARIABLES;
use hookbox_common::paths;
use shell_syntax::outline::{self, Outline, Word};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const ROOT_VARIABLES: [&str; 2] = ["PWD", "CD"];
const ROOT_COMMANDS: &[&str] = &["git rev-parse --show-toplevel", "pwd"];
pub(crate) const SCRIPT_ENDINGS: &[&str] =
    &["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "ps1", "bat", "cmd", "jq", "awk"];
/// The first operand of one of these is code.
const RUNNERS: &[&str] = &["sh", "bash", "zsh", "dash", "source", "python", "node", "ruby", "perl"];
/// A program's name follows each of these.
const BEFORE_PROGRAM: &[&str] = &["exec", "env", "nohup", "if", "then", "else", "while", "do", "!", "{"];
/// The word after one of these is a program's text.
const BEFORE_TEXT: &[&str] = &["-c", "-lc", "-ec", "-euc", "-e", "/c", "/C", "-Command", "eval"];
/// Files that a hook writes to change on every run, so they must not be pinned.
const WRITERS: &[&str] = &["tee", "touch", "rm"];
const BEFORE_OUTPUT: &[&str] = &["-o", "--out", "--output", "--output-file", "--outfile", "--log", "--log-file"];
const LOG_ENDINGS: &[&str] = &["log", "jsonl"];
/// Before any other character, a backslash is Windows' separator.
const NEEDS_ESCAPING: &str = " \"'$`()&;|<>\n";
/// These keep the search short whatever a repository has written.
const DEPTH_LIMIT: usize = 4;
const FOLDER_LIMIT: usize = 8;

/// Paths relative to `root`. Code that does not exist yet is included, so that it cannot appear
/// later and run unseen. Other missing files are not, since a hook may well create them.
pub(crate) fn find(entry: &Entry, root: &Path) -> BTreeSet<String> {
    let home = paths::home();
    let of_agents = Agent::ALL.into_iter().filter_map(Agent::project_variable);
    let roots =
        of_agents.chain(PROJECT_VARIABLES).chain(ROOT_VARIABLES).map(|name| (name.to_string(), paths::portable(root)));
    let mut search = Search {
        root,
        folders: vec![paths::absolute(entry.cwd.as_deref().unwrap_or_default(), root, &home)],
        variables: roots.chain([("HOME".into(), paths::portable(&home))]).chain(entry.env.clone()).collect(),
        home,
        run: BTreeSet::new(),
        mentioned: BTreeSet::new(),
        written: BTreeSet::new(),
    };
    for word in entry.env.values().flat_map(|value| value.split_whitespace().chain([value.as_str()])) {
        search.note(word.split_once('=').map_or(word, |(_, value)| value), Role::Mentioned);
    }
    match &entry.args {
        Some(args) => search.program(std::iter::once(entry.command_here()).chain(args.iter().map(String::as_str))),
        None => search.text(entry.command_here(), 0),
    }
    if entry.grants().unconfined {
        for words in entry.grants().run.values() {
            search.program(words.iter().map(String::as_str));
        }
    }
    let Search { run, mentioned, written, .. } = search;
    mentioned.difference(&written).chain(&run).chain(&entry.files).cloned().collect()
}

/// Rewrites the paths and variables of Windows' shells, so that one reading serves every shell.
fn as_posix(text: &str) -> String {
    let text = text.replace("$env:", "$");
    let mut rewritten = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let is_separator = character == '\\' && !text[index + 1..].starts_with(|next| NEEDS_ESCAPING.contains(next));
        rewritten.push(if is_separator { '/' } else { character });
    }
    rewritten
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Run,
    Mentioned,
    Written,
}

struct Search<'a> {
    root: &'a Path,
    home: PathBuf,
    /// Every folder that the command may be in by now, the likeliest last.
    folders: Vec<PathBuf>,
    variables: BTreeMap<String, String>,
    run: BTreeSet<String>,
    mentioned: BTreeSet<String>,
    written: BTreeSet<String>,
}

impl Search<'_> {
    fn program<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        self.command(&words.map(Word::from).collect::<Vec<_>>(), 0);
    }

    fn text(&mut self, text: &str, depth: usize) {
        let text = ROOT_COMMANDS.iter().fold(text.to_owned(), |text, command| {
            text.replace(&format!("$({command})"), "${PWD}").replace(&format!("`{command}`"), "${PWD}")
        });
        if depth < DEPTH_LIMIT {
            for command in Outline::of(&as_posix(&text)).all_commands() {
                self.command(&command.words, depth);
            }
        }
    }

    fn command(&mut self, words: &[Word], depth: usize) {
        let (mut program, mut previous, mut expects_code) = (None, String::new(), false);
        for Word { text, role, .. } in words.iter().filter(|word| !word.text.is_empty()) {
            if *role == outline::Role::Document {
                self.text(text, depth + 1);
                continue;
            }
            let is_output = *role == outline::Role::Output;
            let word = variables::expand(text, &self.variables);
            let name = word.rsplit('/').next().unwrap_or_default().trim_end_matches(".exe");
            let is_runner = name == "." || RUNNERS.contains(&name.trim_end_matches(|c| matches!(c, '0'..='9' | '.')));
            if is_output || BEFORE_OUTPUT.contains(&&*previous) || program.is_some_and(|name| WRITERS.contains(&name)) {
                self.note(&word, Role::Written);
            } else if BEFORE_TEXT.contains(&&*previous) || text.contains("$(") || text.contains('`') {
                self.note(&word, Role::Mentioned);
                self.text(text, depth + 1);
                expects_code = false;
            } else if let Some((key, value)) = text.split_once('=').filter(|(key, _)| !key.contains('/')) {
                let value = variables::expand(value, &self.variables);
                self.note(&value, if BEFORE_OUTPUT.contains(&key) { Role::Written } else { Role::Mentioned });
                self.variables.insert(key.into(), value);
            } else if word.starts_with('-') || (program.is_none() && BEFORE_PROGRAM.contains(&name)) {
                expects_code &= word != "-m";
            } else if previous == "-m" {
                let module = word.replace('.', "/");
                self.note_existing([format!("{module}.py"), format!("{module}/__main__.py")]);
            } else if matches!(program, Some("cd" | "pushd"))
                && !word.contains(outline::UNKNOWN)
                && self.folders.len() < FOLDER_LIMIT
            {
                self.folders.push(paths::absolute(&word, &self.folders[self.folders.len() - 1], &self.home));
            } else {
                // A program without a slash comes from the PATH.
                let is_code = if program.is_none() { word.contains('/') } else { expects_code && !is_runner };
                self.note(&word, if is_code { Role::Run } else { Role::Mentioned });
                if previous == "node" {
                    self.note_existing([format!("{word}.js"), format!("{word}/index.js")]);
                }
                expects_code = is_runner && (program.is_none() || name != ".");
                program = program.or(Some(text.as_str()));
            }
            previous = word;
        }
    }

    fn note(&mut self, word: &str, role: Role) {
        let has_ending = |endings: &[&str]| word.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending));
        let own_part = word.strip_prefix(&paths::portable(self.root)).unwrap_or(word);
        let is_plain = !own_part.contains(['$', '%', '*', '?', '{', '=', ':', ' ', '\n']);
        let may_appear = is_plain && (role != Role::Mentioned || has_ending(SCRIPT_ENDINGS));
        let found = match role {
            Role::Run => &mut self.run,
            Role::Mentioned if !has_ending(LOG_ENDINGS) => &mut self.mentioned,
            _ => &mut self.written,
        };
        for (index, folder) in self.folders.iter().rev().enumerate() {
            let path = paths::normalise(&paths::absolute(word, folder, &self.home));
            let path = if path.starts_with(self.root) { path } else { paths::resolve(&path) };
            let is_absent = || matches!(path.try_exists(), Ok(false));
            if let Ok(inside) = path.strip_prefix(self.root)
                && (path.is_file() || (index == 0 && may_appear && is_absent()))
            {
                found.insert(paths::portable(inside));
            }
        }
    }

    /// For the files that an interpreter may take a name to mean.
    fn note_existing(&mut self, words: [String; 2]) {
        for word in words {
            if self.folders.iter().any(|folder| folder.join(&word).is_file()) {
                self.note(&word, Role::Run);
            }
        }
    }
}

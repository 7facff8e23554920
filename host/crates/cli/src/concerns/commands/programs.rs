//! Follows a hook's command to the programs and scripts that it starts.

use super::script;
use super::shell::Shell;
use crate::concerns::concern::{Concern, Severity};
use hookbox_agents::Agent;
use hookbox_common::{paths, project};
use hookbox_engine::settings::Hook;
use hookbox_engine::trust::variables;
use shell_syntax::outline::{Command, Kind, Outline, Role, UNKNOWN, Word};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const DEPTH_LIMIT: usize = 4;
/// Looking at a command may start a shell, so a very long hook is not followed to its end.
const COMMAND_LIMIT: usize = 2000;
/// These print the folder that a hook starts in, or the project around it.
const FOLDER_COMMANDS: [(&str, &str); 2] = [("pwd", "${PWD}"), ("git rev-parse --show-toplevel", "${GIT_ROOT}")];
/// A program's name follows each of these.
const BEFORE_PROGRAM: &[&str] = &["exec", "env", "/usr/bin/env", "nohup", "time", "{"];
/// The first operand of one of these is a script.
const INTERPRETERS: &[&str] = &["python", "node", "ruby", "perl", "php", "lua", "bun", "deno", "tsx", "uv", "npx"];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", ".", "source"];
const SCRIPT_ENDINGS: &[&str] = &["py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua"];
/// Words that may stand between an interpreter and its script, and take no value.
const BEFORE_SCRIPT: &[&str] =
    &["-u", "-B", "-w", "-x", "-eu", "-A", "-q", "-y", "--quiet", "--no-warnings", "--script", "run", "tsx", "python"];
/// After one of these, the hook is taken to know what it may find missing.
const LOOKUPS: &[&str] = &["command", "which", "type", "hash", "uname"];
const FILE_TESTS: &[&str] = &["-e", "-f", "-x", "-d", "-r", "-s"];
/// These may create the files that later commands name.
const BUILDERS: &[&str] =
    &["make", "cargo", "go", "cc", "gcc", "tsc", "npm", "pnpm", "yarn", "pip", "curl", "cp", "ln", "mkdir"];

#[derive(Clone)]
pub(super) struct Search {
    root: PathBuf,
    /// Whether the hook is one for all projects, which finds other files in each.
    is_for_any_project: bool,
    /// Each folder that the command may be in by now. With none, the folder is unknown.
    folders: Vec<PathBuf>,
    variables: BTreeMap<String, String>,
    is_login: bool,
    /// Whether the command has made sure of what it needs, or may have made it.
    expects_missing: bool,
    has_fallback: bool,
    written: Vec<String>,
    depth: usize,
    pub concerns: Vec<Concern>,
}

impl Search {
    pub(super) fn new(hook: &Hook, root: &Path, is_login: bool) -> Self {
        let entry = hook.entry();
        let folders = match (&entry.cwd, &hook.origin.root) {
            (Some(folder), _) => vec![paths::absolute(folder, root, &paths::home())],
            (None, Some(_)) => vec![root.into()],
            (None, None) => std::env::current_dir().into_iter().chain([root.into()]).collect(),
        };
        let own = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let mut variables: BTreeMap<_, _> = own.collect();
        variables.extend(root_variables().chain(["GIT_ROOT"]).map(|name| (name.into(), paths::portable(root))));
        variables.insert("PWD".into(), paths::portable(&folders[0]));
        variables.extend(entry.env.clone());
        Self {
            root: root.into(),
            is_for_any_project: hook.origin.root.is_none(),
            folders,
            variables,
            is_login,
            expects_missing: false,
            has_fallback: false,
            written: Vec::new(),
            depth: 0,
            concerns: Vec::new(),
        }
    }

    pub(super) fn missing_folder(&self) -> Option<Concern> {
        let folder = self.folders.last().filter(|folder| !folder.is_dir())?;
        let text = format!("its working folder, {}, does not exist", folder.display());
        Some(Concern::new(self.severity_of_missing(folder), text, "create it, or change `cwd`"))
    }

    /// Looks at a hook that starts without a shell, where only the placeholders and the program's `~` are filled in.
    pub(super) fn program_with_args(&mut self, program: &str, args: &[String]) {
        let root = paths::portable(&self.root);
        let fill = |word: &str| {
            root_variables().fold(word.to_owned(), |word, name| word.replace(&format!("${{{name}}}"), &root))
        };
        let mut words = vec![with_home(&fill(program))];
        words.extend(args.iter().map(|arg| fill(arg)));
        if words[0].contains('$') {
            let text = format!("the program `{program}` was not found, as no shell fills in its variable");
            return self.report(Severity::Error, text, "write `${HOOKBOX_PROJECT_DIR}` or `~`, or leave out `args`");
        }
        self.start(&words, None);
    }

    /// `shell` is the one that reads the text, unless that is one that cannot be asked.
    pub(super) fn text(&mut self, text: &str, shell: Option<&Shell>) {
        let Some(shell) = shell else { return };
        if text.contains("\r\n") || text.ends_with('\r') {
            return self.report(Severity::Error, "its command has Windows line ends", "take each `\\r` out");
        }
        if let Some(mistake) = shell.mistake_in(text) {
            let fix = if shell.is_bash() { "mend it" } else { "mend it, or run it with `bash -c`" };
            return self.report(Severity::Error, format!("its command is not valid {}: {mistake}", shell.name), fix);
        }
        self.follow(text, shell);
    }

    fn follow(&mut self, text: &str, shell: &Shell) {
        let mut text = text.to_owned();
        for (command, variable) in FOLDER_COMMANDS {
            text = text.replace(&format!("$({command})"), variable).replace(&format!("`{command}`"), variable);
        }
        self.expects_missing |= text.contains("OSTYPE");
        self.commands(&Outline::of(&text).commands, shell);
    }

    fn commands(&mut self, commands: &[Command], shell: &Shell) {
        if self.depth > DEPTH_LIMIT {
            return;
        }
        self.has_fallback |= has_fallback(commands);
        // After a `case`, a `[[` or a function, it is not known what runs or what a name means.
        for command in commands.iter().take(COMMAND_LIMIT).take_while(|command| command.kind == Kind::Simple) {
            if !command.inner.is_empty() {
                self.in_subshell(|search| search.commands(&command.inner, shell));
            }
            let mut words = Vec::new();
            for word in &command.words {
                match word.role {
                    Role::Argument => words.push(self.expand(word)),
                    Role::Output => self.written.push(self.expand(word)),
                    Role::Input | Role::Document => {}
                }
            }
            self.command(&words, shell);
        }
    }

    fn in_subshell(&mut self, work: impl FnOnce(&mut Self)) {
        let mut inner = Self { depth: self.depth + 1, ..self.clone() };
        work(&mut inner);
        self.concerns = inner.concerns;
        self.expects_missing = inner.expects_missing;
    }

    fn expand(&self, word: &Word) -> String {
        // A `~` in quotes is a folder's name.
        let is_folder_name = word.starts_quoted && word.text.starts_with("~/");
        let word = if is_folder_name { format!("./{}", word.text) } else { word.text.clone() };
        let expanded = variables::expand(&word, &self.variables);
        // The shell may split such a value into a program and its arguments.
        let is_several_words = word.starts_with('$') && !word.contains('/') && expanded.contains(' ');
        if is_several_words && !Path::new(&expanded).exists() { UNKNOWN.into() } else { with_home(&expanded) }
    }

    fn command(&mut self, mut words: &[String], shell: &Shell) {
        while let Some((first, rest)) = words.split_first() {
            if let Some((name, value)) = assignment(first) {
                self.variables.insert(name.into(), with_home(value));
            } else if first == "timeout" && rest.first().is_some_and(|word| word.starts_with(char::is_numeric)) {
                words = &rest[1..];
                continue;
            } else if first == "export" {
                let assignments = rest.iter().filter_map(|word| assignment(word));
                return self.variables.extend(assignments.map(|(name, value)| (name.into(), with_home(value))));
            } else if !BEFORE_PROGRAM.contains(&first.as_str()) {
                break;
            }
            words = rest;
        }
        let Some((program, operands)) = words.split_first() else { return };
        if program.is_empty() {
            return;
        }
        match program.as_str() {
            "cd" | "pushd" => self.change_folder(operands.first()),
            "[" | "test" => self.expects_missing |= operands.iter().any(|word| FILE_TESTS.contains(&word.as_str())),
            name if LOOKUPS.contains(&name) => self.expects_missing = true,
            _ => self.start(words, Some(shell)),
        }
        self.expects_missing |= BUILDERS.contains(&program.as_str());
        if matches!(program.as_str(), "tee" | "chmod") {
            self.written.extend_from_slice(operands);
        }
        // These may set any variable and define any function.
        if matches!(program.as_str(), "." | "source" | "eval" | "alias") {
            self.variables.insert("PATH".into(), UNKNOWN.into());
        }
    }

    /// The old folders stay, since the change may last only for a subshell.
    fn change_folder(&mut self, word: Option<&String>) {
        let Some(word) = word.filter(|word| is_literal(word)) else {
            self.variables.insert("PWD".into(), UNKNOWN.into());
            return self.folders.clear();
        };
        match self.find(word, "folder") {
            Some(folder) => {
                self.variables.insert("PWD".into(), paths::portable(&folder));
                self.folders.push(folder);
            }
            None => self.folders.clear(),
        }
    }

    /// Looks at a program, and at the script that it is given.
    fn start(&mut self, words: &[String], shell: Option<&Shell>) {
        let program = &words[0];
        if !is_literal(program) {
            return;
        }
        if program.contains('/') || (cfg!(windows) && program.contains('\\')) {
            // Windows adds an ending such as `.exe`.
            let with_ending = if cfg!(windows) { self.on_path(program) } else { None };
            if let Some(path) = with_ending.or_else(|| self.find(program, "program")) {
                let concern = script::started(&path, |name| self.is_login || self.is_on_path(name));
                self.concerns.extend(concern);
            }
        } else if !self.is_on_path(program) && !shell.is_some_and(|shell| shell.has_builtin(program)) {
            return self.not_on_path(program);
        } else if let Some(path) = self.on_path(program).filter(|path| path.starts_with(paths::home())) {
            // The system's own programs need no look, but the user's scripts do.
            self.concerns.extend(script::started(&path, |_| true));
        }
        let name = program.rsplit('/').next().unwrap_or_default();
        let family = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        if SHELLS.contains(&name) {
            let reader = if matches!(name, "." | "source") { shell.cloned() } else { Shell::like(name) };
            self.given_to_shell(&words[1..], reader.as_ref());
        } else if INTERPRETERS.contains(&family)
            && let Some(operand) = words[1..].iter().find(|word| !BEFORE_SCRIPT.contains(&word.as_str()))
            && operand.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending))
            && is_literal(operand)
            // Without a folder, it is the name of a package.
            && (name != "npx" || operand.contains('/'))
        {
            self.find(operand, "script");
        }
    }

    fn given_to_shell(&mut self, operands: &[String], shell: Option<&Shell>) {
        let is_flag = |word: &&String| BEFORE_SCRIPT.contains(&word.as_str()) && word.starts_with('-') || *word == "-e";
        match &operands[operands.iter().take_while(is_flag).count()..] {
            [option, text, ..] if matches!(option.as_str(), "-c" | "-ec" | "-lc") => self.in_subshell(|search| {
                search.is_login |= option == "-lc";
                // A `~` at the start was in quotes only for the outer shell.
                let text = if text.starts_with("./~/") { &text[2..] } else { text };
                // The outer shell's variables are filled in only roughly, so a mistake here is not reported.
                if let Some(shell) = shell.filter(|shell| shell.mistake_in(text).is_none()) {
                    search.follow(text, shell);
                }
            }),
            [file, ..] if is_literal(file) => {
                if let (Some(path), Some(shell)) = (self.find(file, "script"), shell) {
                    self.concerns.extend(script::read_by(&path, shell));
                }
            }
            _ => {}
        }
    }

    fn on_path(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, self.variables.get("PATH"), self.folders.last().unwrap_or(&self.root)).ok()
    }

    /// Where the folders to look in are unknown, the program may well be there.
    fn is_on_path(&self, name: &str) -> bool {
        let Some(list) = self.variables.get("PATH").filter(|list| !list.contains(['$', '~'])) else { return true };
        let in_own_folder = |folder: PathBuf| self.folders.iter().any(|own| own.join(&folder).join(name).is_file());
        self.on_path(name).is_some() || std::env::split_paths(list).filter(|it| it.is_relative()).any(in_own_folder)
    }

    fn not_on_path(&mut self, program: &str) {
        if self.expects_missing || self.has_fallback {
            return;
        }
        let is_here = self.folders.iter().any(|folder| folder.join(program).is_file());
        let fix = if is_here { format!("write `./{program}`") } else { "install it, or give its full path".into() };
        let severity = if self.is_login { Severity::Warning } else { Severity::Error };
        self.report(severity, format!("the program `{program}` was not found on PATH"), &fix);
    }

    /// The file that a word names. One that is missing is reported, unless the hook allows for that.
    fn find(&mut self, word: &str, what: &str) -> Option<PathBuf> {
        let mut candidates: Vec<PathBuf> = self.folders.iter().rev().map(|folder| folder.join(word)).collect();
        if Path::new(word).is_absolute() {
            candidates = vec![word.into()];
        }
        let is_written =
            self.written.iter().any(|written| written.trim_start_matches("./") == word.trim_start_matches("./"));
        if is_written {
            return None;
        }
        if let Some(found) = candidates.iter().find(|path| path.exists()) {
            return Some(found.components().collect());
        }
        if self.expects_missing {
            return None;
        }
        let path: PathBuf = candidates.first()?.components().collect();
        let fix = if word.starts_with("./~/") || word.starts_with("~/") {
            "write `$HOME`, since `~` is not filled in there"
        } else {
            "put it there, or correct the path"
        };
        let severity = if self.has_fallback { Severity::Warning } else { self.severity_of_missing(&path) };
        self.report(severity, format!("the {what} {} was not found", path.display()), fix);
        None
    }

    /// A hook for all projects may look for a file in each, and this folder may be no project at all.
    fn severity_of_missing(&self, path: &Path) -> Severity {
        let is_project = [".git", project::FOLDER].iter().any(|mark| self.root.join(mark).exists());
        if !self.is_for_any_project || !path.starts_with(&self.root) || is_project {
            Severity::Error
        } else {
            Severity::FaultHere
        }
    }

    fn report(&mut self, severity: Severity, text: impl Into<String>, fix: &str) {
        self.concerns.push(Concern::new(severity, text, fix));
    }
}

/// The variables in which a hook gets the project's root.
pub(super) fn root_variables() -> impl Iterator<Item = &'static str> {
    Agent::ALL.into_iter().filter_map(Agent::project_variable).chain(["HOOKBOX_PROJECT_DIR"])
}

/// Whether the hook goes on after a failure. A group or an `exit 2` after `||` is taken to end it.
fn has_fallback(commands: &[Command]) -> bool {
    commands.windows(2).any(|pair| {
        let alternative: Vec<&str> = pair[1].arguments().collect();
        pair[0].has_alternative && !matches!(alternative[..], ["{"] | ["exit", "2"])
    })
}

/// The name and the value in `NAME=value`.
pub(super) fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    word.split_once('=').filter(|(name, _)| is_name(name.trim_end_matches('+')))
}

/// Whether a word names one file, which is known before the hook runs.
fn is_literal(word: &str) -> bool {
    !word.contains(['$', '*', '?', '{', '}', '[', ']']) && !word.starts_with(['-', '+']) && !is_other_users_home(word)
}

fn is_other_users_home(word: &str) -> bool {
    word.starts_with('~') && !word.starts_with("~/")
}

fn with_home(word: &str) -> String {
    match word.strip_prefix("~/") {
        Some(rest) => paths::portable(&paths::home().join(rest)),
        None => word.into(),
    }
}

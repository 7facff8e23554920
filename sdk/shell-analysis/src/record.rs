//! Collects the commands that the walk meets, each with its paths and addresses.

use crate::limits::{Allowance, PathLimit};
use crate::script_log::{self, ScriptLog};
use crate::uses::{self, Use};
use crate::{
    Analysis, Command, CommandPath, Error, Gap, Machine, Result, Script, ScriptKind, Shell, Step, Word, mark, path,
    urls,
};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

/// The bytes that the list may take: this many, and a few for each byte of the text.
const BASE_BYTES: usize = 48 << 20;
const BYTES_PER_BYTE: usize = 4;
/// What a word takes beyond its text.
const WORD_BYTES: usize = 32;

/// Shell text, and the setting in which it would run.
pub struct Source<'a> {
    pub text: &'a str,
    pub shell: Shell,
    pub home: &'a str,
    pub project_root: &'a str,
    /// Whether it comes from a tool that is not known to be a shell. It may then be SQL, code or
    /// prose, so text that is not valid shell is no gap.
    pub is_guess: bool,
}

impl<'a> Source<'a> {
    /// The text that the tool of this portable name runs.
    pub fn of_tool(tool: &str, text: &'a str, shell: Shell, home: &'a str, project_root: &'a str) -> Self {
        Self { text, shell, home, project_root, is_guess: tool != "run_shell_command" }
    }
}

/// What the analysis asks of the machine. Each path is absolute.
pub trait Disk {
    /// The path with `..` and symlinks followed.
    fn resolve(&self, path: &str) -> String;

    fn is_folder(&self, path: &str) -> bool;

    /// The git branch that is checked out in a folder.
    fn branch(&self, folder: &str) -> Option<String>;

    /// The regular file at a resolved path.
    ///
    /// # Errors
    /// With [`io::ErrorKind::FileTooLarge`] if it has more than `limit` bytes.
    fn read(&self, _path: &str, _limit: usize) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// The analysis, and what only few hooks need.
#[derive(Debug, Default)]
pub struct Followed {
    pub analysis: Analysis,
    /// What each command is fed. It can be megabytes, so wrappers share it with what they wrap.
    inputs: Vec<Option<Arc<Word>>>,
    /// The files that a redirection only adds to, each with the index of its command.
    appended: Vec<(usize, Word)>,
    /// For each folder that the shell may start in, the one that it ends in, if that is known.
    pub last_folders: Vec<Option<String>>,
    /// Whether Bash and zsh both refuse the text.
    pub has_syntax_error: bool,
    /// Whether [`follow_scripts`](crate::follow_scripts) may find any.
    pub may_run_scripts: bool,
}

impl Followed {
    /// What a pipe, a here-document or a file feeds the command at this index.
    pub fn input(&self, index: usize) -> Option<&Word> {
        self.inputs.get(index)?.as_deref()
    }

    /// The files that the redirections of the command at this index only add to.
    pub fn appended(&self, index: usize) -> Vec<Word> {
        self.appended.iter().filter(|(command, _)| *command == index).map(|(_, file)| file.clone()).collect()
    }
}

pub(crate) struct Record<'a> {
    source: &'a Source<'a>,
    pub disk: &'a dyn Disk,
    followed: Followed,
    last_input: Option<Arc<Word>>,
    /// Where each path leads, by whether it is local. Long scripts name the same few again and again.
    resolved: BTreeMap<(bool, String), Word>,
    paths: PathLimit,
    bytes: Allowance,
    /// Present if scripts are to be opened.
    pub log: Option<ScriptLog>,
}

impl<'a> Record<'a> {
    pub(crate) fn new(source: &'a Source, disk: &'a dyn Disk) -> Self {
        let bytes = BASE_BYTES.saturating_add(source.text.len().saturating_mul(BYTES_PER_BYTE));
        Self {
            source,
            disk,
            followed: Followed::default(),
            last_input: None,
            resolved: BTreeMap::new(),
            paths: PathLimit::default(),
            bytes: Allowance::new(bytes, Error::TooMuchText),
            log: None,
        }
    }

    /// Notes that the text holds more than programs with literal words.
    pub(crate) fn note_estimate(&mut self) {
        self.followed.analysis.exact = false;
    }

    /// Says whether scripts are to be opened. If not, it notes that there is one to open.
    pub(crate) fn wants_script(&mut self) -> bool {
        self.followed.may_run_scripts = true;
        self.log.is_some()
    }

    /// The script whose text is being followed.
    pub(crate) fn script(&self) -> Option<usize> {
        self.log.as_ref()?.current
    }

    /// Adds a script that the latest command runs, and gives its index.
    pub(crate) fn start_script(&mut self, kind: ScriptKind, file: &str, name: &str) -> Result<usize> {
        let log = self.log.get_or_insert_with(ScriptLog::new);
        let caller = match log.current {
            Some(outer) => log.scripts[outer].caller.clone(),
            None => self.followed.analysis.commands.last().cloned().unwrap_or_default(),
        };
        let size = size_of_command(&caller);
        log.start(kind, file, name, caller, size)
    }

    pub(crate) fn note_syntax_error(&mut self) {
        self.followed.has_syntax_error = true;
    }

    pub(crate) fn add_gap(&mut self, gap: Gap) {
        if let Some(log) = &mut self.log
            && let Some(script) = log.current
        {
            if log.doubts == 0 {
                log.add_gap(script, gap);
            }
            return;
        }
        let gaps = &mut self.followed.analysis.gaps;
        if gaps.last() != Some(&gap) {
            gaps.push(gap);
        }
    }

    /// Notes code that comes from `address`, which may be empty or have marks.
    pub(crate) fn add_download(&mut self, address: &str) {
        let is_known = !address.is_empty() && !mark::is_in(address);
        self.add_gap(Gap::DownloadedCode(is_known.then(|| address.to_owned())));
    }

    /// Adds a command, whose paths and addresses are yet to be worked out.
    pub(crate) fn add(&mut self, mut command: Command, stdin: Option<&str>, appended: Vec<Word>) -> Result<()> {
        if self.script().is_some() && command.redirects.is_empty() && script_log::is_inert(command.program.marked()) {
            return Ok(());
        }
        command.urls = urls::of(&command);
        command.paths = self.paths_of(&command, stdin);
        let size = size_of_command(&command);
        if let Some(log) = &mut self.log {
            log.note_writes(&command);
            if let Some(script) = log.current {
                let command = Command { assignments: Vec::new(), place: None, ..command };
                let step = Step { command, input: stdin.map(Word::from_marked), appended, is_certain: log.doubts == 0 };
                return log.add_step(script, step, size);
            }
        }
        let index = self.followed.inputs.len();
        self.followed.appended.extend(appended.into_iter().map(|file| (index, file)));
        let input = stdin.map(|text| self.shared_input(text));
        self.followed.analysis.commands.push(command);
        self.followed.inputs.push(input);
        self.bytes.spend(size)
    }

    fn shared_input(&mut self, text: &str) -> Arc<Word> {
        if let Some(last) = &self.last_input
            && last.marked() == text
        {
            return last.clone();
        }
        // The next command's own size is checked against what is left.
        _ = self.bytes.spend(text.len());
        self.last_input.insert(Arc::new(Word::from_marked(text))).clone()
    }

    fn paths_of(&mut self, command: &Command, stdin: Option<&str>) -> Vec<CommandPath> {
        let disk = self.disk;
        let is_folder = |word: &str| command.machine == Machine::Local && disk.is_folder(&command.path(word));
        let mut paths = Vec::new();
        for Use { access, word, is_guess } in uses::of(command, stdin, self.source.is_guess, &is_folder) {
            // No system opens a longer path, but many programs shorten it first.
            let word = if word.len() > path::MAX_LENGTH { path::normalize(&word).into() } else { word };
            if !names_file(&word) {
                continue;
            }
            match self.resolve(command, &word) {
                Some(resolved) => paths.push(CommandPath { access, written: (*word).into(), resolved, is_guess }),
                None => break,
            }
        }
        paths
    }

    /// Gives nothing once there are too many paths.
    fn resolve(&mut self, command: &Command, word: &str) -> Option<Word> {
        self.paths.check().ok()?;
        let key = (command.machine == Machine::Local, command.path(word));
        // Each path repeats the working folder, however short its own word is.
        self.bytes.spend(key.1.len()).ok()?;
        if let Some(known) = self.resolved.get(&key) {
            return Some(known.clone());
        }
        let (is_local, absolute) = &key;
        if !self.paths.admits(absolute) {
            return None;
        }
        let mut resolved = if *is_local {
            path::resolve(absolute, path::has_drive(self.source.home), |known| self.disk.resolve(known))
        } else {
            path::normalize(absolute)
        };
        if resolved.is_empty() {
            resolved.push('/');
        }
        Some(self.resolved.entry(key).or_insert(resolved.into()).clone())
    }

    pub(crate) fn into_scripts(self) -> Vec<Script> {
        let Some(mut log) = self.log else {
            return Vec::new();
        };
        if let Err(error) = self.paths.check() {
            log.add_to_last(Gap::UnlistedPaths(error.to_string()));
        }
        log.scripts
    }

    pub(crate) fn finish(mut self, last_folders: Vec<Option<String>>) -> Followed {
        if let Err(error) = self.paths.check() {
            self.add_gap(Gap::UnlistedPaths(error.to_string()));
        }
        let analysis = &mut self.followed.analysis;
        if !analysis.exact {
            drop_shared_places(&mut analysis.commands);
        }
        analysis.understood = analysis.gaps.is_empty() && analysis.commands.iter().all(Command::is_understood);
        analysis.exact &= analysis.gaps.is_empty();
        Followed { last_folders, ..self.followed }
    }
}

/// In `for p in a b; do $p; done`, rewriting one program would change the other too.
fn drop_shared_places(commands: &mut [Command]) {
    let mut programs = BTreeMap::new();
    let mut shared = BTreeSet::new();
    for command in commands.iter() {
        if let Some(place) = command.place
            && *programs.entry(place.start).or_insert(&command.program) != &command.program
        {
            shared.insert(place.start);
        }
    }
    for command in commands {
        command.place.take_if(|place| shared.contains(&place.start));
    }
}

fn names_file(word: &str) -> bool {
    let is_stream = matches!(word, "" | "-" | "/dev/null" | "/dev/stdin" | "/dev/stdout" | "/dev/stderr" | "/dev/tty");
    !is_stream && word.len() <= path::MAX_LENGTH && !word.contains(['\n', mark::PIPE])
}

/// Roughly the memory that a command takes, apart from its resolved paths.
fn size_of_command(command: &Command) -> usize {
    let size = |word: &Word| word.marked().len() + WORD_BYTES;
    let mut total = size_of::<Command>() + size(&command.program) + size(&command.written) + size(&command.cwd);
    total += command.args.iter().chain(&command.urls).chain(&command.cwd_if_cd_failed).map(size).sum::<usize>();
    total += command.redirects.iter().map(|redirect| size(&redirect.target)).sum::<usize>();
    total += command.paths.iter().map(|path| size(&path.written) + WORD_BYTES).sum::<usize>();
    total += command.assignments.iter().map(|set| set.name.len() + WORD_BYTES + size(&set.value)).sum::<usize>();
    if let Machine::NewContainer(mounts) = &command.machine {
        total += mounts.iter().map(|mount| size(&mount.inside) + size(&mount.outside)).sum::<usize>();
    }
    total
}

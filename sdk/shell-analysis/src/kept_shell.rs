//! Follows the folder of a shell that stays where each command leaves it, on an agent that does not
//! say where that is.
//!
//! A guard sees a command before it runs, and never learns whether it did. So it keeps every folder
//! that the shell may be in, and judges each command from all of them.

use crate::{Result, Step, analyse, analyse_from, is_guess, mark, path};
use hookbox_sdk::{Event, EventKind, Host, Outcome, Scope, ShellCall, Verdict};
use std::hash::{DefaultHasher, Hash, Hasher};

/// With more folders than this, the shell's folder is unknown.
const MAX_FOLDERS: usize = 8;
const SEPARATOR: &str = "\0";

// The keys of the session's state. Each holds a list.
/// Pairs: a folder that the shell may be in, and where it is instead if that folder does not exist.
const FOLDERS: &str = "shell-folders";
/// The last command, if it moved the shell: its hash, and each route by which it has come.
const LAST_CALL: &str = "last-call";
/// The folders from which that command was judged.
const LAST_STARTS: &str = "last-starts";

/// The shell that an event's command goes to.
pub struct Session<'a> {
    event: &'a Event,
    host: &'a dyn Host,
    /// Absent where the event's folder is the whole truth.
    call: Option<ShellCall>,
    /// Whether this call has been seen already, by another route.
    is_repeat: bool,
    moves: Vec<Move>,
    /// Whether the command may fail before it has made its last change of folder.
    moves_late: bool,
    /// Whether the command does more than change folder, for which another hook may stop it.
    does_more: bool,
}

struct Move {
    from: String,
    to: String,
}

impl<'a> Session<'a> {
    pub fn new(event: &'a Event, host: &'a dyn Host) -> Self {
        let is_for_shell = event.kind == EventKind::BeforeTool && event.command().is_some() && !is_guess(event);
        let call = if is_for_shell { host.kept_shell() } else { None };
        Self { event, host, call, is_repeat: false, moves: Vec::new(), moves_late: false, does_more: false }
    }

    /// Like [`analyse`], from each folder that the shell may be in.
    ///
    /// # Errors
    /// If the command is malformed or past a limit.
    pub fn analyse(&mut self, visit: &mut dyn FnMut(Step)) -> Result<()> {
        let Some(call) = self.call.clone() else {
            return analyse(self.event, visit);
        };
        self.is_repeat = self.note_repeat(&call);
        let starts = if call.states_folder {
            vec![self.event.cwd.clone()]
        } else if self.is_repeat {
            self.read(LAST_STARTS)
        } else {
            self.possible_folders()
        };
        let mut result = Ok(());
        for from in starts {
            let mut has_done_more = false;
            let (followed, to) = analyse_from(self.event, &from, &mut |step| {
                match step {
                    Step::Run(command) if matches!(command.program, "cd" | "chdir" | "pushd" | "popd") => {
                        self.moves_late |= has_done_more;
                    }
                    Step::Run(command) if matches!(command.program, "" | "mkdir" | "pwd" | "set") => {}
                    _ => has_done_more = true,
                }
                visit(step);
            });
            self.does_more |= has_done_more;
            let is_known = !to.contains(char::is_control) && !followed.is_err_and(|error| !error.is_syntax());
            self.moves.push(Move { from, to: if is_known { to.to_string() } else { mark::UNKNOWN.into() } });
            result = result.and(followed);
        }
        result
    }

    /// Stores where the shell may be once the command has been answered with `outcome`.
    pub fn finish(self, outcome: &Outcome) {
        let (Some(call), false) = (&self.call, self.is_repeat) else {
            return;
        };
        let is_stopped = matches!(outcome.verdict, Verdict::Ask | Verdict::Deny);
        let mut folders = Vec::new();
        if is_stopped && call.states_folder {
            folders.extend(self.possible_folders().into_iter().map(|folder| [folder.clone(), folder]));
        }
        for Move { from, to } in &self.moves {
            folders.push([to.clone(), from.clone()]);
            let stays_in_project = self.is_in_project(from) && self.is_in_project(to);
            if is_stopped || self.moves_late || self.does_more && !stays_in_project {
                folders.push([from.clone(), from.clone()]);
            }
        }
        folders.sort();
        folders.dedup();
        let mut folders = folders.concat();
        // A shell that has never moved needs nothing stored.
        if !call.states_folder && folders.iter().all(|folder| *folder == self.event.cwd) {
            folders.clear();
        }
        self.write(FOLDERS, &folders);

        let (mut last_call, mut starts) = (Vec::new(), Vec::new());
        if self.moves.iter().any(|Move { from, to }| from != to) {
            last_call = vec![self.command_hash(), call.route.clone()];
            starts = self.moves.iter().map(|step| step.from.clone()).collect();
        }
        self.write(LAST_CALL, &last_call);
        self.write(LAST_STARTS, &starts);
    }

    /// The same command by a new route is the same call. By a route that it has taken, it is a new one.
    fn note_repeat(&self, call: &ShellCall) -> bool {
        let mut last_call = self.read(LAST_CALL);
        if last_call.first().is_none_or(|hash| *hash != self.command_hash()) || last_call.contains(&call.route) {
            return false;
        }
        last_call.push(call.route.clone());
        self.write(LAST_CALL, &last_call);
        true
    }

    fn possible_folders(&self) -> Vec<String> {
        let mut folders = Vec::new();
        for [folder, otherwise] in self.read(FOLDERS).as_chunks().0 {
            let was_entered = folder == otherwise || self.host.is_folder(folder);
            if was_entered || !self.is_in_project(folder) {
                folders.push(folder.clone());
            }
            if !was_entered {
                folders.push(otherwise.clone());
            }
        }
        folders.sort();
        folders.dedup();
        match folders.len() {
            0 => vec![self.event.cwd.clone()],
            1..=MAX_FOLDERS => folders,
            _ => vec![mark::UNKNOWN.into()],
        }
    }

    fn is_in_project(&self, folder: &str) -> bool {
        path::below(folder, &self.event.project_root).is_some()
    }

    fn command_hash(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.event.command().hash(&mut hasher);
        hasher.finish().to_string()
    }

    fn read(&self, key: &str) -> Vec<String> {
        let text = self.host.get_state(Scope::Session, key);
        text.iter().flat_map(|text| text.split(SEPARATOR)).map(str::to_owned).collect()
    }

    fn write(&self, key: &str, list: &[String]) {
        let text = list.join(SEPARATOR);
        self.host.set_state(Scope::Session, key, if list.is_empty() { None } else { Some(&text) });
    }
}

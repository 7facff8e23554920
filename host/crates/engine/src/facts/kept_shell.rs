//! Follows the folder of a shell that stays where each command leaves it, on an agent that does not
//! say where that is.
//!
//! Hookbox sees a command before it runs, and never learns whether it did. So it keeps every folder
//! that the shell may be in, and each command is followed from all of them.

use super::Facts;
use crate::store::{Dirs, files, owner};
use hookbox_agents::{Call, EventKind};
use hookbox_common::{Context, Result, text};
use serde::{Deserialize, Serialize};
use shell_analysis::{Command, mark, path};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: usize = 1 << 20;
const SESSION_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
/// With more folders than this, the shell's folder is unknown.
const MAX_FOLDERS: usize = 8;

/// What is kept for one session.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
struct Stored {
    version: u32,
    folders: Vec<Candidate>,
    /// The last command, if it moved the shell.
    last_call: Option<LastCall>,
}

/// A folder that the shell may be in.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Candidate {
    folder: String,
    /// Where the shell is instead if that folder does not exist.
    otherwise: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct LastCall {
    digest: String,
    /// The agent's names for the events by which it has come.
    routes: Vec<String>,
    /// The folders from which it was followed.
    starts: Vec<String>,
}

impl Candidate {
    fn sure(folder: &str) -> Self {
        Self { folder: folder.into(), otherwise: folder.into() }
    }
}

/// The shell that one call goes to.
pub(crate) struct KeptShell {
    file: PathBuf,
    stored: Stored,
    route: String,
    /// Whether the call names its folder. If not, the event's is only where the session began.
    states_folder: bool,
    /// Whether this call has been seen already, by another route.
    is_repeat: bool,
    /// Where earlier commands may have left the shell.
    possible: Vec<String>,
    starts: Vec<String>,
}

impl KeptShell {
    /// Gives nothing where the event's folder is the whole truth.
    pub(crate) fn of(call: &Call, dirs: &Dirs) -> Option<Self> {
        let event = call.event();
        let is_for_shell = event.kind == EventKind::BeforeTool && event.tool.as_ref()?.name == "run_shell_command";
        if !call.agent().keeps_shell_folder() || !is_for_shell {
            return None;
        }
        let digest = text::key([event.command()?]);
        let input = call.tool_input().unwrap_or_default();
        let folders = [&call.payload()["cwd"], &input["cwd"], &input["working_directory"]];
        let states_folder = folders.iter().any(|folder| folder.as_str().is_some_and(|folder| !folder.is_empty()));

        let file = dirs.runtime.join("shells").join(text::key([event.agent, &event.session, &event.project_root]));
        let stored = read(&file);
        let route = call.name().to_owned();
        // The same command by a new route is the same call. By a route that it has taken, it is a new one.
        let repeated = stored.last_call.as_ref().filter(|last| last.digest == digest && !last.routes.contains(&route));
        let possible = possible_folders(&stored.folders, &event.cwd, &event.project_root);
        let starts = match repeated {
            _ if states_folder => vec![event.cwd.clone()],
            Some(last) => last.starts.clone(),
            None => possible.clone(),
        };
        Some(Self { file, is_repeat: repeated.is_some(), stored, route, states_folder, possible, starts })
    }

    pub(crate) fn start_folders(&self) -> Vec<String> {
        self.starts.clone()
    }

    /// Stores where the shell may be after the command of `facts`, which may have been stopped.
    pub(crate) fn finish(self, facts: &Facts, is_stopped: bool) -> Result<()> {
        let mut stored = self.stored.clone();
        match &mut stored.last_call {
            Some(last) if self.is_repeat => last.routes.push(self.route.clone()),
            _ => stored = self.after(facts, is_stopped),
        }
        if stored == self.stored {
            return Ok(());
        }
        if self.stored.version == 0 {
            files::remove_old(self.file.parent().unwrap_or(&self.file), "", SESSION_LIFE);
        }
        let json = serde_json::to_vec(&Stored { version: FORMAT_VERSION, ..stored });
        files::write_private(&self.file, &json.context("cannot encode the shell's folder")?)
            .map_err(|fault| format!("{fault}{}", owner::advice(&self.file)))
            .context("the shell's new folder could not be saved")
    }

    fn after(&self, facts: &Facts, is_stopped: bool) -> Stored {
        let (event, followed) = (facts.event(), facts.followed());
        // The commands are listed once for each folder that they may start in.
        let commands = &followed.analysis.commands;
        let commands = &commands[..commands.len().div_ceil(self.starts.len().max(1))];
        let first_work = commands.iter().position(does_work);
        let may_fail_before_moving = first_work.is_some_and(|first| commands[first..].iter().any(changes_folder));

        let mut folders = Vec::new();
        if is_stopped && self.states_folder {
            folders.extend(self.possible.iter().map(|folder| Candidate::sure(folder)));
        }
        let mut has_moved = false;
        for (from, to) in self.starts.iter().zip(&followed.last_folders) {
            let to = to.clone().unwrap_or_else(|| mark::UNKNOWN.into());
            has_moved |= *from != to;
            // The user or another program's hook may yet stop a command that does more than move.
            let is_in_project = |folder| path::below(folder, &event.project_root).is_some();
            let may_be_refused = first_work.is_some() && !(is_in_project(from) && is_in_project(&to));
            if is_stopped || may_fail_before_moving || may_be_refused {
                folders.push(Candidate::sure(from));
            }
            folders.push(Candidate { folder: to, otherwise: from.clone() });
        }
        folders.sort();
        folders.dedup();
        // A shell that has never moved needs nothing stored.
        if !self.states_folder && folders == [Candidate::sure(&event.cwd)] {
            folders.clear();
        }
        let last_call = has_moved.then(|| LastCall {
            digest: text::key(event.command()),
            routes: vec![self.route.clone()],
            starts: self.starts.clone(),
        });
        Stored { version: self.stored.version, folders, last_call }
    }
}

fn changes_folder(command: &Command) -> bool {
    matches!(command.program.marked(), "cd" | "chdir" | "pushd" | "popd")
}

fn does_work(command: &Command) -> bool {
    !changes_folder(command) && !matches!(command.program.marked(), "" | "mkdir" | "pwd" | "set")
}

/// If the file is there but of no use, the shell could be anywhere until it is sent to a known folder.
fn read(file: &Path) -> Stored {
    let stored = match files::read(file, SIZE_LIMIT) {
        Err(fault) if matches!(fault.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Some(Stored::default()),
        Err(_) if owner::left_by_root(file).is_some() => Some(Stored::default()),
        Err(_) => None,
        Ok(json) => serde_json::from_slice::<Stored>(&json).ok().filter(|stored| stored.version == FORMAT_VERSION),
    };
    stored.unwrap_or_else(|| Stored { folders: vec![Candidate::sure(&mark::UNKNOWN.to_string())], ..Stored::default() })
}

fn possible_folders(candidates: &[Candidate], cwd: &str, project_root: &str) -> Vec<String> {
    let mut folders = Vec::new();
    for Candidate { folder, otherwise } in candidates {
        let was_entered = folder == otherwise || Path::new(folder).is_dir();
        if was_entered || path::below(folder, project_root).is_none() {
            folders.push(folder.clone());
        }
        if !was_entered {
            folders.push(otherwise.clone());
        }
    }
    folders.sort();
    folders.dedup();
    match folders.len() {
        0 => vec![cwd.into()],
        1..=MAX_FOLDERS => folders,
        _ => vec![mark::UNKNOWN.into()],
    }
}

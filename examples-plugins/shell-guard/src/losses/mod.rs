//! Works out what each command would delete, overwrite or discard, in the terms of Hookbox's undo.

mod earlier;
mod effects;
mod files;
mod folders;
mod git;
mod history;
mod names;

pub use earlier::Earlier;
pub use files::of_database;
pub use folders::note_new_folders;

use hookbox_sdk::shell::{mark, path};
use hookbox_sdk::undo::Loss;
use hookbox_sdk::{Command, Host, Machine, Word};

/// What the program would lose. `previous` is the command before it, which may feed it a patch.
pub fn of_command(command: &Command, previous: Option<&Command>, host: &dyn Host) -> Vec<Risk> {
    wherever_it_runs(command, host, &|command| match command.program.marked() {
        "git" => git::of_command(command, previous, host),
        _ => files::of_command(command, host),
    })
}

/// What the shell would overwrite for the command. `appended` fetches the files that it only adds to.
pub fn of_redirects(command: &Command, appended: &dyn Fn() -> Vec<Word>, host: &dyn Host) -> Vec<Risk> {
    wherever_it_runs(command, host, &|command| files::of_redirects(command, appended))
}

/// After a `cd` that fails, the command works on the files of another folder.
fn wherever_it_runs(command: &Command, host: &dyn Host, find: &dyn Fn(&Command) -> Vec<Risk>) -> Vec<Risk> {
    let mut risks = find(command);
    if let Some(other) = &command.cwd_if_cd_failed
        && !risks.is_empty()
        && !host.is_folder(command.cwd.marked())
    {
        risks.extend(find(&Command { cwd: other.clone(), ..command.clone() }));
        risks.iter_mut().for_each(|risk| risk.is_foreseeable = false);
    }
    risks
}

/// A loss, and how far Hookbox's report on it can be trusted.
pub struct Risk {
    pub loss: Loss,
    /// False if the command may lose less than this, or something else. The copy is then only a precaution.
    pub is_exact: bool,
    /// False if an earlier step of the same call may put more at stake than is there now.
    pub is_foreseeable: bool,
    /// Whether an earlier step puts the work elsewhere, or the config gives it up.
    pub is_excused: bool,
    /// Whether an earlier step stashes all of it.
    pub is_stashed: bool,
}

impl Risk {
    fn new(loss: Loss, is_exact: bool) -> Self {
        Self { loss, is_exact, is_foreseeable: true, is_excused: false, is_stashed: false }
    }

    /// The path or glob that the loss is about, unless it is about a branch or a stash.
    pub fn path(&self) -> Option<&str> {
        match &self.loss {
            Loss::Delete(path)
            | Loss::Overwrite(path)
            | Loss::Revert(path)
            | Loss::Unstage(path)
            | Loss::Untracked(path)
            | Loss::Ignored(path)
            | Loss::Worktree(path) => Some(path),
            Loss::Reset(reset) => Some(&reset.path),
            Loss::Branch(_) | Loss::Stash(_) => None,
        }
    }
}

/// A place on this machine, as a glob.
struct Target {
    glob: String,
    /// False if the glob stands in for something that is known only at run time.
    is_exact: bool,
}

impl Target {
    /// Nothing if the word names no file of this machine, or if even its start is unknown.
    fn of(command: &Command, word: &str) -> Option<Self> {
        Self::seen_from(command.cwd.marked(), command, word)
    }

    fn seen_from(folder: &str, command: &Command, word: &str) -> Option<Self> {
        if word.is_empty() || word.len() > path::MAX_LENGTH {
            return None;
        }
        let marked = on_this_machine(command, command.path_from(folder, word))?;
        let is_device = marked.starts_with("/dev/") && !marked.starts_with("/dev/shm/");
        if is_device || marked.starts_with(char::is_control) {
            return None;
        }
        let is_exact = !mark::is_unknown(&marked) && !marked.ends_with(mark::SOME);
        let glob = marked.replace([mark::SOME, mark::ALL], "**").replace(mark::UNKNOWN, "*");
        // What follows any other mark is no part of the path.
        let glob = match glob.split_once(|char| mark::is_unknown(&String::from(char))) {
            Some((start, _)) => format!("{start}*"),
            None => glob,
        };
        Some(Self { glob, is_exact })
    }

    fn risk(self, loss: impl FnOnce(String) -> Loss) -> Risk {
        Risk::new(loss(self.glob), self.is_exact)
    }

    fn precaution(self, loss: impl FnOnce(String) -> Loss) -> Risk {
        Risk::new(loss(self.glob), false)
    }
}

fn on_this_machine(command: &Command, absolute: String) -> Option<String> {
    match &command.machine {
        Machine::Local => Some(absolute),
        Machine::Remote | Machine::Container => None,
        Machine::NewContainer(mounts) => {
            let absolute = path::normalize(&absolute);
            mounts.iter().find_map(|mount| {
                let rest = path::below(&absolute, mount.inside.marked())?;
                Some(path::normalize(&path::join(mount.outside.marked(), rest)))
            })
        }
    }
}

/// The part of a path before its first component with a wildcard.
pub fn fixed_start(glob: &str) -> &str {
    match glob.find(['*', '?', '[', mark::SOME, mark::ALL]) {
        Some(wildcard) => glob[..wildcard].rsplit_once('/').map_or("", |(folder, _)| folder),
        None => glob,
    }
}

//! Follows a whole command, in each way that it may be read.

use crate::limits::Budget;
use crate::record::{Disk, Followed, Record, Source};
use crate::script_log::ScriptLog;
use crate::walk::{self, End};
use crate::{Error, Gap, Script, Shell, dialect, mark, path};

/// Lists what the text would run, from each of the folders in which the shell may start.
pub fn follow(source: &Source, start_folders: &[impl AsRef<str>], disk: &dyn Disk) -> Followed {
    let mut record = Record::new(source, disk);
    if start_folders.len() > 1 {
        record.note_estimate();
    }
    let mut last_folders = Vec::new();
    for folder in start_folders {
        let end = follow_from(source, folder.as_ref(), &mut record);
        let (result, last_folder) = (end.result, end.folder);
        let is_known = !mark::is_in(&last_folder) && !result.is_err_and(|error| !error.is_syntax());
        last_folders.push(is_known.then(|| last_folder.to_string()));
        if let Err(error) = result {
            record.add_gap(Gap::Unread(error.to_string()));
            if error.is_syntax() && end.has_refused_posix && !may_be_for_windows(source) {
                record.note_syntax_error();
            }
        }
    }
    record.finish(last_folders)
}

/// Lists what the script files, package scripts and make targets that the text runs would run.
pub fn follow_scripts(source: &Source, start_folders: &[impl AsRef<str>], disk: &dyn Disk) -> Vec<Script> {
    let mut record = Record::new(source, disk);
    record.log = Some(ScriptLog::new());
    for folder in start_folders {
        // What is wrong with the text itself is for `follow` to report.
        follow_from(source, folder.as_ref(), &mut record);
    }
    record.into_scripts()
}

fn follow_from(source: &Source, cwd: &str, record: &mut Record) -> End {
    let budget = Budget::new(source.text);
    let as_labelled = walk::start(source, cwd, source.shell, &budget, record);
    let other = match as_labelled.result {
        Err(error) if !error.is_syntax() => None,
        Err(_) if source.shell == Shell::Posix && dialect::closes_like_fish(source.text) => Some(Shell::Fish),
        _ => dialect::apparent(source.text).filter(|shell| *shell != source.shell),
    };
    let Some(shell) = other else {
        return as_labelled;
    };
    // Either shell may be the one that runs it, so the commands of both readings count.
    let as_it_looks = walk::start(source, cwd, shell, &budget, record);
    if as_it_looks.result.is_err_and(Error::is_syntax) { as_labelled } else { as_it_looks }
}

/// On Windows, what an agent calls Bash may be PowerShell, of which only a part is understood.
fn may_be_for_windows(source: &Source) -> bool {
    path::has_drive(source.home) || dialect::apparent(source.text).is_some()
}

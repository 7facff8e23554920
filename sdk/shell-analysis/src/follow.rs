//! Follows a whole command, in each way that it may be read.

use crate::limits::Budget;
use crate::record::{Disk, Followed, Record, Source};
use crate::{Gap, Result, Script, dialect, mark, walk};
use std::rc::Rc;

/// Lists what the text would run, from each of the folders in which the shell may start.
pub fn follow(source: &Source, start_folders: &[impl AsRef<str>], disk: &dyn Disk) -> Followed {
    let mut record = Record::new(source, disk);
    if start_folders.len() > 1 {
        record.note_estimate();
    }
    let mut last_folders = Vec::new();
    for folder in start_folders {
        let (result, last_folder) = follow_from(source, folder.as_ref(), &mut record);
        let is_known = !mark::is_in(&last_folder) && !result.is_err_and(|error| !error.is_syntax());
        last_folders.push(is_known.then(|| last_folder.to_string()));
        if let Err(error) = result {
            record.add_gap(Gap::Unread(error.to_string()));
        }
    }
    record.finish(last_folders)
}

/// Lists what the scripts that the text runs would run.
pub fn follow_scripts(_source: &Source, _start_folders: &[impl AsRef<str>], _disk: &dyn Disk) -> Vec<Script> {
    Vec::new()
}

/// Follows the text from one folder, and gives the folder in which the shell ends.
fn follow_from(source: &Source, cwd: &str, record: &mut Record) -> (Result<()>, Rc<str>) {
    let budget = Budget::new(source.text);
    let as_labelled = walk::start(source, cwd, source.shell, &budget, record);
    match dialect::apparent(source.text).filter(|shell| *shell != source.shell) {
        // Either shell may be the one that runs it, so the commands of both readings count.
        Some(shell) if !as_labelled.0.is_err_and(|error| !error.is_syntax()) => {
            match walk::start(source, cwd, shell, &budget, record) {
                (Err(error), _) if error.is_syntax() => as_labelled,
                as_it_looks => as_it_looks,
            }
        }
        _ => as_labelled,
    }
}

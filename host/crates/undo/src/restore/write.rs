//! Writes the restored files, each in one step.

use super::{Change, Restoration};
use crate::Kind;
use crate::checkout::Checkouts;
use crate::store::copy_with_digest;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use hookbox_common::owner;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Makes each change that has no obstacle, or gives it one.
pub(super) fn all(plan: &mut Restoration) {
    let is_committed = |change: &Change| matches!(change.entry.kind, Kind::Committed { .. });
    each(plan, |change| !is_committed(change), write);
    // The committed files of a deleted repository are read from its history, which is back now.
    plan.checkouts = Checkouts::default();
    each(plan, is_committed, write);
    // A folder's mode may forbid writing in it, so that comes last, and from the inside out.
    plan.changes.reverse();
    each(plan, |change| change.entry.kind == Kind::Folder, set_folder_mode);
    plan.changes.reverse();
}

fn each(plan: &mut Restoration, is_due: impl Fn(&Change) -> bool, step: fn(&Restoration, &Change) -> Outcome) {
    for index in 0..plan.changes.len() {
        let change = &plan.changes[index];
        if change.obstacle.is_none() && is_due(change) {
            plan.changes[index].obstacle = step(plan, change).err().map(|fault| fault.to_string());
        }
    }
}

/// Opens a folder of the workspace, and makes it if need be. No link that appears meanwhile can lead out of the root.
fn open_folder(plan: &Restoration, folder: &Path) -> io::Result<Dir> {
    let root =
        plan.checkpoint.workspace.root_of(folder).ok_or_else(|| io::Error::other("it is outside the project"))?;
    std::fs::create_dir_all(root)?;
    let top = Dir::open_ambient_dir(root, ambient_authority())?;
    let inside = Path::new(".").join(folder.strip_prefix(root).unwrap_or(folder));
    if !folder.exists() {
        top.create_dir_all(&inside)?;
        owner::give_folder_away(folder);
    }
    top.open_dir(inside)
}

fn write(plan: &Restoration, change: &Change) -> Outcome {
    if change.entry.kind == Kind::Folder {
        return Ok(open_folder(plan, &change.path).map(drop)?);
    }
    let (Some(folder), Some(name)) = (change.path.parent(), change.path.file_name()) else {
        return Err("it has no name".into());
    };
    let folder = open_folder(plan, folder)?;
    let unfinished = format!(".hookbox-undo-{}", std::process::id());
    let written =
        write_as(plan, change, &folder, &unfinished).and_then(|()| Ok(folder.rename(&unfinished, &folder, name)?));
    written.inspect_err(|_| _ = folder.remove_file(&unfinished))
}

fn write_as(plan: &Restoration, change: &Change, folder: &Dir, name: &str) -> Outcome {
    let entry = &change.entry;
    let check = |contents: Box<dyn Read>, to: &mut dyn io::Write| -> Outcome {
        let (digest, _) = copy_with_digest(contents, to)?;
        if entry.copy.as_ref().is_some_and(|copy| *copy != digest) {
            return Err("its copy is damaged".into());
        }
        Ok(())
    };
    if entry.kind == Kind::Link {
        let mut target = Vec::new();
        check(plan.open(entry)?, &mut target)?;
        let target = gix::path::from_byte_slice(&target)?;
        #[cfg(unix)]
        return Ok(folder.symlink_contents(target, name)?);
        #[cfg(not(unix))]
        return Ok(folder.symlink_file(target, name)?);
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = folder.open_with(name, options.write(true).create_new(true))?.into_std();
    check(plan.open(entry)?, &mut file)?;
    owner::give_to_folder_owner(&file, &change.path);
    Ok(set_mode(&file, entry.mode)?)
}

fn set_folder_mode(plan: &Restoration, change: &Change) -> Outcome {
    if cfg!(unix) {
        set_mode(&open_folder(plan, &change.path)?.open(".")?.into_std(), change.entry.mode)?;
    }
    Ok(())
}

fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}

//! Reads a settings file from the disk, even while an editor is saving it.

use super::parse::{self, SettingsFile};
use crate::store::files::{self, Stamp};
use crate::store::owner;
use hookbox_common::{Error, Result, error};
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

/// How long to wait before looking again at a file that is being saved.
pub(crate) const PAUSE: Duration = Duration::from_millis(20);
/// How long saving may take on a busy machine.
const SAVE_TIME: Duration = Duration::from_secs(1);

/// Reads a settings file. A project's must lie inside its `root`.
pub fn read(path: &Path, root: Option<&Path>) -> Result<SettingsFile> {
    let attempt = || {
        let bytes = match root {
            Some(root) => files::read_beneath(root, path, parse::SIZE_LIMIT),
            None => files::read(path, parse::SIZE_LIMIT),
        };
        let bytes = bytes.map_err(|fault| unreadable(path, &fault))?;
        let text = parse::jsonc::decode(path, &bytes)?;
        let mut file = parse::parse(path, &text)?;
        // A power cut or a full disk can leave nothing of a file that held guards.
        if text.trim().is_empty() {
            let advice = "restore it, or write `{}` in it if it is meant to hold nothing";
            file.problems.push(error!("{} is empty; {advice}", path.display()));
        }
        Ok(file)
    };
    // An editor that saves in place leaves the file empty or cut off for a moment. An empty one
    // would read as having no guards, so it is given longer.
    let started = Instant::now();
    loop {
        let before = Stamp::of(path).ok();
        let file = attempt();
        let patience = match &file {
            Ok(file) if !file.keys.is_empty() => None,
            Ok(_) if before.is_some_and(|stamp| stamp.is_empty()) => Some(SAVE_TIME),
            _ => Some(PAUSE),
        };
        let is_moving = |patience| before.is_some_and(|stamp| stamp.age() < patience) || before != Stamp::of(path).ok();
        if !patience.is_some_and(is_moving) || started.elapsed() > SAVE_TIME * 2 {
            return file;
        }
        std::thread::sleep(PAUSE);
    }
}

/// "No such file" would puzzle someone who can see the link.
fn unreadable(path: &Path, fault: &std::io::Error) -> Error {
    let file = path.display();
    let mut missing = path.ancestors().take_while(|place| !place.exists());
    match missing.find_map(|link| Some((link, link.read_link().ok()?))) {
        Some((link, target)) if fault.kind() == ErrorKind::NotFound => error!(
            "cannot read {file}: {} is linked to {}, which is missing; restore that, or remove the link",
            link.display(),
            target.display()
        ),
        _ => error!("cannot read {file}").with_detail(fault).followed_by(owner::advice(path)),
    }
}

//! Shows how restoring would change one file.

use crate::ui::{self, DIM};
use anyhow::{Result, bail};
use hookbox_common::{files, text};
use hookbox_undo::{Change, Kind, Restoration};
use std::io::Read;

/// Comparing lines takes too long past this.
const SIZE_LIMIT: usize = 1 << 20;
const INDENT: usize = 4;

pub(super) fn show(plan: &Restoration, change: &Change) {
    if change.entry.kind == Kind::Folder {
        return;
    }
    match texts(plan, change) {
        Ok((present, kept)) if present == kept && change.present.is_some() => {
            ui::indented(DIM, INDENT, &format!("Only its mode changes, to {:o}.", change.entry.mode));
        }
        Ok((present, kept)) => ui::difference(INDENT, &present, &kept, 3),
        Err(fault) => {
            ui::indented(DIM, INDENT, &format!("The copy of {} bytes is not shown: {fault}.", change.entry.size))
        }
    }
}

/// What is there now, and what the checkpoint has.
fn texts(plan: &Restoration, change: &Change) -> Result<(String, String)> {
    if change.entry.size > SIZE_LIMIT as u64 {
        bail!("it is larger than {}", text::size(SIZE_LIMIT));
    }
    let mut kept = Vec::new();
    plan.open(&change.entry)?.read_to_end(&mut kept)?;
    let kept = if change.entry.kind == Kind::Link { as_link(&String::from_utf8_lossy(&kept)) } else { as_text(kept)? };
    let present = match &change.present {
        None => String::new(),
        Some(found) if found.is_symlink() => as_link(&change.path.read_link()?.to_string_lossy()),
        Some(_) => as_text(files::read(&change.path, SIZE_LIMIT)?)?,
    };
    Ok((present, kept))
}

fn as_link(target: &str) -> String {
    format!("a link to {target}\n")
}

fn as_text(bytes: Vec<u8>) -> Result<String> {
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => bail!("it is not text"),
    }
}

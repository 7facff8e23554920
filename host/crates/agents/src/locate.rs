//! Finds where an event happens: its project, its folder and the files that its paths lead to.

use crate::{Event, Place, TouchedPath};
use hookbox_common::project::Project;
use hookbox_common::{Result, bail, paths};
use std::path::{Path, PathBuf};

/// Resolving a path costs system calls, so their number is bounded.
pub(crate) const PATH_LIMIT: usize = 10_000;

/// Finds the project, and resolves every path in the view.
pub(super) fn locate(
    event: &mut Event,
    tool_folder: Option<&str>,
    hides_session_folder: bool,
    place: &Place,
) -> Result<Project> {
    let home = if event.home.is_empty() { &place.home } else { Path::new(&event.home) };
    let named_root = match event.project_root.as_str() {
        "" => place.project.clone(),
        root => place.project.clone().or_else(|| Some(place.cwd.join(root))),
    };
    let event_folder = paths::resolve(&paths::absolute(&event.cwd, &place.cwd, home));
    let home = paths::resolve_near(home, &event_folder);
    // An agent that hides the session's folder starts its hooks there. If that is gone, only the root is left.
    let starts_in_session_folder = hides_session_folder && place.cwd.parent().is_some();
    let session_folder =
        if starts_in_session_folder { &paths::resolve_near(&place.cwd, &event_folder) } else { &event_folder };
    let project = match &place.stand_in {
        Some(project) => project.clone(),
        None => Project::find(named_root.as_deref(), session_folder, &event_folder, &home),
    };
    let cwd: PathBuf = match tool_folder {
        Some(folder) => paths::resolve_near(&paths::absolute(folder, &event_folder, &home), &event_folder),
        None => event_folder,
    };
    if let Some(tool) = &mut event.tool {
        if tool.paths.len() > PATH_LIMIT {
            bail!("the tool call names more than the limit of {PATH_LIMIT} paths");
        }
        let written = std::mem::take(&mut tool.paths).into_iter();
        tool.paths = written.flat_map(|path| resolved(path, &cwd, &home)).collect();
    }
    event.project_root = paths::portable(&project.root);
    event.cwd = paths::portable(&cwd);
    event.home = paths::portable(&home);
    Ok(project)
}

/// The kernel follows a link before a `..`, while Node first cancels the two. Where that leads
/// to different files, the call may touch either, so both are listed.
fn resolved(path: TouchedPath, cwd: &Path, home: &Path) -> Vec<TouchedPath> {
    let absolute = paths::absolute(&path.written, cwd, home);
    let mut targets = vec![paths::resolve_near(&absolute, cwd)];
    if path.written.contains("..") {
        targets.push(paths::resolve_near(&paths::normalise(&absolute), cwd));
        targets.dedup();
    }
    let with_target = |target: &PathBuf| TouchedPath { resolved: paths::portable(target), ..path.clone() };
    targets.iter().map(with_target).collect()
}

//! Words the narrowest exception that passes a stopped call.

use super::Stop;
use crate::audit::Redactor;
use crate::settings::Exception;
use hookbox_agents::{Event, ToolCall};
use hookbox_common::{paths, project};
use std::path::Path;

/// Longer input is given by its digest.
const INPUT_LIMIT: usize = 500;

pub(super) fn exception(stop: &Stop, event: &Event, redactor: &Redactor) -> Option<Exception> {
    let tool = event.tool.as_ref()?;
    let mut exception = Exception { guard: stop.guard.clone()?, rule: stop.rule.clone()?, ..Exception::default() };
    let is_shell = Exception::is_shell(tool);
    if !is_shell {
        exception.tool = Some(tool.name.clone());
    }
    let input = if is_shell { tool.command_or_arguments().trim() } else { &tool.arguments };
    let may_be_shown = input.len() <= INPUT_LIMIT && redactor.whole(input) == input;
    if exception.guard == "path-guard" && is_file_tool(tool) {
        exception.paths = tool.paths.iter().map(|path| shortened(&path.resolved, event)).collect();
        exception.paths.dedup();
    } else if !may_be_shown {
        exception.description = redactor.input(tool);
        exception.sha256 = Some(Exception::digest_of(tool));
    } else if is_shell {
        exception.command = Some(input.into());
    } else {
        exception.arguments = Some(serde_json::from_str(input).ok()?);
    }
    // The same words can do something else in another folder, as `terraform destroy` does.
    if is_shell {
        exception.folder = Some(shortened(&event.cwd, event));
    }
    if is_shell || tool.paths.iter().any(|path| Path::new(&path.resolved).starts_with(&event.project_root)) {
        let repository = project::in_repository(Path::new(&event.project_root), Path::new(&event.home));
        exception.project = Some(from_home(&repository, event));
    }
    Some(exception)
}

fn is_file_tool(tool: &ToolCall) -> bool {
    tool.command.is_none() && !tool.paths.is_empty()
}

/// A resolved path, in a form that holds in another clone.
fn shortened(path: &str, event: &Event) -> String {
    match Path::new(path).strip_prefix(&event.project_root) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        // A name that starts with `~` would be read as the home folder.
        Ok(inside) if inside.to_string_lossy().starts_with('~') => format!("./{}", paths::portable(inside)),
        Ok(inside) => paths::portable(inside),
        Err(_) => from_home(Path::new(path), event),
    }
}

fn from_home(path: &Path, event: &Event) -> String {
    match path.strip_prefix(&event.home) {
        Ok(inside) => format!("~/{}", paths::portable(inside)),
        Err(_) => paths::portable(path),
    }
}

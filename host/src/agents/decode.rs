//! Builds the portable view of a payload.

use super::{EventSpec, Protocol};
use crate::error::{Result, bail};
use crate::project::{Place, Project};
use crate::{Event, EventKind, ModelCall, TouchedPath, json, paths};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Resolving a path costs system calls, so their number is bounded.
const PATH_LIMIT: usize = 10_000;

pub(super) fn view(
    protocol: &dyn Protocol,
    name: &str,
    spec: &EventSpec,
    payload: &Value,
    place: &Place,
) -> Result<(Event, Project)> {
    let text = |keys| json::first_text(payload, keys).map(String::from);
    let kind = spec.kind;
    let mut event = Event {
        kind,
        name: kind.name().unwrap_or(name).into(),
        agent: protocol.name(),
        session: text(&["session_id", "sessionId", "conversation_id", "thread_id"]).unwrap_or_default(),
        cwd: text(&["cwd"]).unwrap_or_default(),
        detail: match kind {
            EventKind::SessionStart => text(&["source"]),
            EventKind::SessionEnd => text(&["reason"]),
            EventKind::PreCompress => text(&["trigger"]),
            EventKind::Notification => text(&["notification_type"]),
            EventKind::Other => text(&["trigger", "source", "agent_type", "subagent_type", "agentName"]),
            _ => None,
        },
        prompt: text(&["prompt"]),
        model: model_call(kind, payload),
        ..Event::default()
    };
    if kind != EventKind::AfterModel {
        event.reply = text(&["last_assistant_message", "prompt_response", "response"]);
    }
    let mut tool_folder = None;
    if let Some(fields) = protocol.tool_fields(name, payload) {
        let (tool, folder) = fields.describe(payload, protocol.tool_names(), kind == EventKind::AfterTool)?;
        (event.tool, tool_folder) = (Some(tool), folder);
    } else if matches!(kind, EventKind::BeforeTool | EventKind::AfterTool) {
        bail!("the {name} event names no tool");
    }
    protocol.refine(payload, &mut event)?;
    let project = locate(&mut event, tool_folder.as_deref(), protocol, place)?;
    Ok((event, project))
}

/// DeepV's guide puts `model`, `contents` and `response` where the programs have `llm_request`
/// and `llm_response`. Both are read.
fn model_call(kind: EventKind, payload: &Value) -> Option<ModelCall> {
    use EventKind::{AfterModel, BeforeModel, BeforeToolSelection};
    if !matches!(kind, BeforeModel | AfterModel | BeforeToolSelection) {
        return None;
    }
    let from_guide = || Some(json!({"model": payload["model"], "messages": payload.get("contents")?}));
    let name = payload["llm_request"]["model"].as_str().or(payload["model"].as_str());
    Some(ModelCall {
        name: name.unwrap_or_default().into(),
        request: payload.get("llm_request").cloned().or_else(from_guide),
        response: payload.get("llm_response").or(payload.get("response")).cloned(),
    })
}

/// Finds the project, and resolves every path in the view.
fn locate(event: &mut Event, tool_folder: Option<&str>, protocol: &dyn Protocol, place: &Place) -> Result<Project> {
    let home = if event.home.is_empty() { &place.home } else { Path::new(&event.home) };
    let named_root = match event.project_root.as_str() {
        "" => place.project.clone(),
        root => place.project.clone().or_else(|| Some(place.cwd.join(root))),
    };
    let session_folder = paths::resolve(&paths::absolute(&event.cwd, &place.cwd, home));
    let home = paths::resolve_near(home, &session_folder);
    let mut starts = vec![session_folder.as_path()];
    if protocol.hides_session_folder() {
        starts.push(&place.cwd);
    }
    let project = Project::find(named_root.as_deref(), &starts);
    let cwd: PathBuf = match tool_folder {
        Some(folder) => paths::resolve_near(&paths::absolute(folder, &session_folder, &home), &session_folder),
        None => session_folder,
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

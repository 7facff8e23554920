//! Builds the portable view of a payload.

use crate::locate::locate;
use crate::tools::table::SHELL;
use crate::{Call, Event, EventKind, ModelCall, Shell, exit_code};
use hookbox_common::project::Project;
use hookbox_common::{Result, bail, json, paths};
use serde_json::{Value, json};
use std::sync::Arc;

/// Builds a call's view from its payload as that is now.
pub(crate) fn refresh(call: &mut Call) -> Result<()> {
    let (mut event, project) = view(call)?;
    // Some agents give the exit code in the output's text, which a hook may since have rewritten.
    if let (Some(old), Some(new)) = (&call.event.tool, &mut event.tool) {
        new.exit_code = old.exit_code;
        new.is_error |= old.exit_code.is_some_and(|code| code != 0);
    }
    call.event = Arc::new(event);
    call.project = project;
    Ok(())
}

fn view(call: &Call) -> Result<(Event, Project)> {
    let (profile, name, payload, place) = (call.agent.0, call.name(), &*call.payload, &call.place);
    let text = |keys| json::first_text(payload, keys).map(String::from);
    let kind = call.spec.kind;
    let mut event = Event {
        kind,
        name: kind.name().unwrap_or(name).into(),
        agent: profile.name,
        session: text(&["session_id", "sessionId", "conversation_id", "conversationId", "thread_id"])
            .unwrap_or_default(),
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
        permission_mode: text(&["permission_mode", "permissionMode"]),
        model: model_call(kind, payload),
        ..Event::default()
    };
    if kind != EventKind::AfterModel {
        event.reply = text(&["last_assistant_message", "prompt_response", "response"]);
    }
    if let Some(fields) = call.tool_fields() {
        let cwd = paths::absolute(&event.cwd, &place.cwd, &place.home);
        // Once the tool has run, its output must reach the redactors whatever its input was.
        let needs_arguments = kind == EventKind::BeforeTool && !(profile.states_facts)(payload);
        let mut tool = fields.describe(profile.tools, payload, kind, needs_arguments, &cwd, &place.home)?;
        if tool.name == SHELL && cfg!(windows) && tool.shell == Shell::Posix {
            tool.shell = profile.windows_shell;
        }
        // Qwen Code sends both, and only the first is the same in all its events.
        tool.id = text(&["tool_call_id", "tool_use_id"]);
        event.tool = Some(tool);
    } else if matches!(kind, EventKind::BeforeTool | EventKind::AfterTool) {
        bail!("the {name} event names no tool");
    }
    (profile.refine)(payload, &mut event)?;
    if let Some(command) = exit_code::finished_command(&mut event) {
        command.exit_code = command.exit_code.or_else(|| exit_code::in_field(&payload["exit_code"]));
        command.is_error |= command.exit_code.is_some_and(|code| code != 0);
    }
    let tool_folder = event.tool.as_mut().and_then(|tool| tool.folder.take());
    let project = locate(&mut event, tool_folder.as_deref(), profile.hides_session_folder, place)?;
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

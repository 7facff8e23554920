//! The types of `wit/hook.wit`, and their conversion to and from the library's own.

use hookbox_agents::{Access, Event, EventKind, Outcome, Rewrite, Shell, ToolCall, ToolSelection, Verdict};
use hookbox_common::{Context, Result, json};
use serde_json::Value;

mod generated {
    wasmtime::component::bindgen!({
        path: "../../../wit",
        ownership: Borrowing { duplicate_if_necessary: false },
        imports: {
            "hookbox:hook/host.get-state": async | trappable,
            "hookbox:hook/host.set-state": async | trappable,
            "hookbox:hook/workspace.is-dirty": async | trappable,
            "hookbox:hook/workspace.changed-files": async | trappable,
            "hookbox:hook/programs": async | trappable,
            "hookbox:hook/stakes": async | trappable,
            "hookbox:hook/undo": async | trappable,
            default: trappable,
        },
        exports: { default: async },
    });
}

pub(super) use generated::hookbox::hook::{commands, host, programs, scripts, secrets, stakes, types, undo, workspace};
pub(super) use generated::{Hook, HookPre};

/// Calls `with` on the event in the guest's types, which borrow its text: it can be megabytes.
/// `project_root` is the one that this hook sees.
pub(super) async fn lend<T>(event: &Event, project_root: &str, with: impl AsyncFnOnce(types::Event<'_>) -> T) -> T {
    let tool = event.tool.as_ref();
    let urls: Vec<&str> = tool.iter().flat_map(|tool| &tool.urls).map(String::as_str).collect();
    let paths: Vec<_> = tool.iter().flat_map(|tool| &tool.paths).map(touched_path).collect();
    let json = |value: Option<&Value>| value.map(Value::to_string);
    let request = json(event.model.as_ref().and_then(|model| model.request.as_ref()));
    let response = json(event.model.as_ref().and_then(|model| model.response.as_ref()));
    with(types::Event {
        kind: kind(event.kind),
        name: &event.name,
        agent: event.agent,
        session: &event.session,
        project_root,
        cwd: &event.cwd,
        home: &event.home,
        detail: event.detail.as_deref(),
        prompt: event.prompt.as_deref(),
        reply: event.reply.as_deref(),
        model: event.model.as_ref().map(|model| types::ModelCall {
            name: &model.name,
            request: request.as_ref(),
            response: response.as_ref(),
        }),
        tool: tool.map(|tool| tool_call(tool, &urls, &paths)),
    })
    .await
}

/// Roughly how many bytes the guest is given, by which its limits grow.
pub(super) fn size(event: &Event) -> usize {
    let texts =
        |texts: &[&Option<String>]| texts.iter().map(|text| text.as_ref().map_or(0, String::len)).sum::<usize>();
    let tool = event.tool.iter().map(|tool| tool.arguments.len() + texts(&[&tool.command, &tool.text, &tool.output]));
    let model = event.model.iter().flat_map(|model| [&model.request, &model.response]).flatten();
    texts(&[&event.prompt, &event.reply])
        + tool.sum::<usize>()
        + model.map(|json| json.to_string().len()).sum::<usize>()
}

fn kind(kind: EventKind) -> types::EventKind {
    match kind {
        EventKind::SessionStart => types::EventKind::SessionStart,
        EventKind::SessionEnd => types::EventKind::SessionEnd,
        EventKind::PreCompress => types::EventKind::PreCompress,
        EventKind::BeforeAgent => types::EventKind::BeforeAgent,
        EventKind::AfterAgent => types::EventKind::AfterAgent,
        EventKind::BeforeModel => types::EventKind::BeforeModel,
        EventKind::AfterModel => types::EventKind::AfterModel,
        EventKind::BeforeToolSelection => types::EventKind::BeforeToolSelection,
        EventKind::BeforeTool => types::EventKind::BeforeTool,
        EventKind::AfterTool => types::EventKind::AfterTool,
        EventKind::Notification => types::EventKind::Notification,
        EventKind::Other => types::EventKind::Other,
    }
}

fn tool_call<'a>(tool: &'a ToolCall, urls: &'a [&'a str], paths: &'a [types::TouchedPath<'a>]) -> types::ToolCall<'a> {
    types::ToolCall {
        name: &tool.name,
        native_name: &tool.native_name,
        mcp_server: tool.mcp_server.as_deref(),
        arguments: &tool.arguments,
        command: tool.command.as_deref(),
        shell: match tool.shell {
            Shell::Posix => types::Shell::Posix,
            Shell::Powershell => types::Shell::Powershell,
            Shell::Cmd => types::Shell::Cmd,
        },
        urls,
        text: tool.text.as_deref(),
        paths,
        output: tool.output.as_deref(),
        is_error: tool.is_error,
    }
}

fn touched_path(path: &hookbox_agents::TouchedPath) -> types::TouchedPath<'_> {
    types::TouchedPath {
        access: match path.access {
            Access::Read => types::Access::Read,
            Access::Write => types::Access::Write,
            Access::Delete => types::Access::Delete,
        },
        written: &path.written,
        resolved: &path.resolved,
    }
}

pub(super) fn outcome(outcome: types::Outcome) -> Result<Outcome> {
    Ok(Outcome {
        verdict: match outcome.verdict {
            types::Verdict::NoOpinion => Verdict::NoOpinion,
            types::Verdict::Approve => Verdict::Approve,
            types::Verdict::Ask => Verdict::Ask,
            types::Verdict::Deny => Verdict::Deny,
        },
        reason: outcome.reason,
        halt: outcome.halt,
        rewrite: outcome.rewrite.map(rewrite).transpose()?,
        context: outcome.context,
        message: outcome.message,
        ..Outcome::default()
    })
}

fn rewrite(rewrite: types::Rewrite) -> Result<Rewrite> {
    let parse = |text: String| {
        serde_json::from_str(&json::without_lone_surrogates(&text)).context("its rewrite is not valid JSON")
    };
    Ok(match rewrite {
        types::Rewrite::Command(command) => Rewrite::Command(command),
        types::Rewrite::Arguments(arguments) => Rewrite::Arguments(parse(arguments)?),
        types::Rewrite::Output(output) => Rewrite::Output(output),
        types::Rewrite::ModelRequest(request) => Rewrite::ModelRequest(parse(request)?),
        types::Rewrite::ModelResponse(response) => Rewrite::ModelResponse(parse(response)?),
        types::Rewrite::ToolSelection(tools) => {
            Rewrite::ToolSelection(ToolSelection { tools: Some(tools), required: false })
        }
    })
}

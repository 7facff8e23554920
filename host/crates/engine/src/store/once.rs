//! One-time permission for a call that needed asking, on an agent that cannot ask.

use super::Dirs;
use super::memo::Note;
use hookbox_agents::Event;
use hookbox_common::{Context, Result, bail, text};
use serde::{Deserialize, Serialize};

/// Short enough to type. The whole digest is stored, so two calls with one id never pass as one.
const ID_LENGTH: usize = 10;
const SHOWN_LIMIT: usize = 4000;

/// A call that was refused because the agent could not ask about it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    digest: String,
    /// The agent that made the call.
    pub agent: String,
    /// Where it would run.
    pub cwd: String,
    /// The tool, or the event if it has none.
    pub tool: String,
    /// The command, arguments or prompt.
    pub input: String,
    /// Why a hook asked.
    pub reason: String,
}

fn input(event: &Event) -> String {
    let request = event.model.as_ref().and_then(|model| model.request.as_ref());
    match (&event.tool, request) {
        (Some(tool), _) => tool.command_or_arguments().into(),
        (None, Some(request)) => request.to_string(),
        (None, None) => event.prompt.clone().unwrap_or_default(),
    }
}

fn tool(event: &Event) -> &str {
    event.tool.as_ref().map_or(&event.name, |tool| &tool.name)
}

fn digest(event: &Event) -> String {
    let paths = event.tool.iter().flat_map(|tool| &tool.paths).map(|path| path.resolved.as_str());
    text::key([event.agent, &event.cwd, tool(event), &input(event)].into_iter().chain(paths))
}

/// Remembers the call for `hookbox allow`, and returns its id.
pub(crate) fn request(dirs: &Dirs, event: &Event, reason: &str) -> Result<String> {
    let mut request = Request {
        digest: digest(event),
        agent: event.agent.into(),
        cwd: event.cwd.clone(),
        tool: tool(event).into(),
        input: input(event),
        reason: reason.into(),
    };
    text::cut(&mut request.input, SHOWN_LIMIT);
    let id = &request.digest[..ID_LENGTH];
    let note = Note::new(dirs, "asked", id);
    let earlier = note.read().and_then(|json| serde_json::from_str::<Request>(&json).ok());
    if earlier.is_some_and(|earlier| earlier.digest != request.digest) {
        bail!("another call already has the id {id}");
    }
    note.write(&serde_json::json!(request).to_string()).context("cannot store the request")?;
    Ok(id.into())
}

/// Lets the call with this id through once, within the next hour.
pub fn allow(dirs: &Dirs, id: &str) -> Result<Request> {
    let is_id = id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let json = is_id.then(|| Note::new(dirs, "asked", &id.to_lowercase()).take()).flatten();
    let Some(request) = json.and_then(|json| serde_json::from_str::<Request>(&json).ok()) else {
        bail!("no call with the id `{id}` is waiting; an id lasts an hour and works once, so have the agent try again");
    };
    Note::new(dirs, "allowed", &request.digest).write("").context("cannot store the permission")?;
    Ok(request)
}

/// Uses up the permission for this call, if there is one.
pub(crate) fn spend(dirs: &Dirs, event: &Event) -> bool {
    Note::new(dirs, "allowed", &digest(event)).take().is_some()
}

//! The stops that wait for `hookbox allow`, and the permissions that it gives.

mod narrowest;

use crate::audit::Redactor;
use crate::facts::Facts;
use crate::settings::Exception;
use crate::store::Dirs;
use crate::store::memo::Note;
use hookbox_agents::{Event, Verdict};
use hookbox_common::{Context, Result, bail, text};
use serde::{Deserialize, Serialize};

/// Short enough to type. The whole digest is stored, so two calls with one id never pass as one.
const ID_LENGTH: usize = 10;
const SHOWN_LIMIT: usize = 4000;
/// Stands for every project, in the note that names the last stop.
const ANY_PROJECT: &str = "";

/// One hook's ask or deny.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stop {
    /// The hook's name.
    pub hook: String,
    /// The id of the rule that it named.
    pub rule: Option<String>,
    /// Ask or deny.
    pub verdict: Verdict,
    /// Its name among the built-in guards, if it is one and has judged the call.
    pub guard: Option<String>,
    /// Where the hook is defined.
    pub place: String,
    /// Whether the system's settings have put the hook in force.
    pub is_fixed: bool,
}

impl Stop {
    /// Whether the user can lift it for one call. Any ask is theirs to answer.
    pub fn can_be_lifted(&self) -> bool {
        self.verdict == Verdict::Ask || (self.guard.is_some() && !self.is_fixed)
    }

    fn covers(&self, other: &Self) -> bool {
        self.hook == other.hook && self.rule == other.rule && self.verdict >= other.verdict
    }
}

/// A call that was stopped. It holds no secret that Hookbox knows or recognises.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    digest: String,
    /// The agent that made the call.
    pub agent: String,
    /// The project's root.
    pub project: String,
    /// Where it would run.
    pub cwd: String,
    /// The tool, or the event if it has none.
    pub tool: String,
    /// The command, arguments or prompt.
    pub input: String,
    /// Why it was stopped.
    pub reason: String,
    /// Who stopped it. It is empty if Hookbox itself could not judge the call.
    #[serde(default)]
    pub stops: Vec<Stop>,
    /// The narrowest exception for each stop by a built-in guard.
    #[serde(default)]
    pub exceptions: Vec<Exception>,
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

/// The id that a stop of this call has.
pub(crate) fn id_of(event: &Event) -> String {
    digest(event)[..ID_LENGTH].into()
}

/// Remembers a stopped call as the last one, and returns its id.
pub(crate) fn remember(dirs: &Dirs, facts: &Facts, reason: &str, stops: &[Stop]) -> Result<String> {
    let event = facts.event();
    let redactor = Redactor::knowing(facts);
    // Half a secret is not recognised, so the text is searched beyond where it will be cut.
    let shown = |text: &str| {
        let mut shown = redactor.whole(&text[..text.floor_char_boundary(SHOWN_LIMIT * 4)]);
        text::cut(&mut shown, SHOWN_LIMIT);
        shown
    };
    let request = Request {
        digest: digest(event),
        agent: event.agent.into(),
        project: event.project_root.clone(),
        cwd: event.cwd.clone(),
        tool: tool(event).into(),
        input: shown(&input(event)),
        reason: shown(reason),
        stops: stops.to_vec(),
        exceptions: stops.iter().filter_map(|stop| narrowest::exception(stop, event, &redactor)).collect(),
    };
    let id = request.id();
    if Request::read(dirs, id).is_some_and(|earlier| earlier.digest != request.digest) {
        bail!("another call already has the id {id}");
    }
    Note::new(dirs, "stopped", id)
        .write(&serde_json::json!(request).to_string())
        .context("cannot store the request")?;
    for project in [ANY_PROJECT, &request.project] {
        Note::new(dirs, "last", project).write(id).context("cannot store the request")?;
    }
    Ok(id.into())
}

impl Request {
    /// The call with this id.
    pub fn find(dirs: &Dirs, id: &str) -> Result<Self> {
        let Some(request) = Self::read(dirs, &id.to_lowercase()) else {
            bail!(
                "no call with the id `{id}` is waiting; an id lasts an hour and works once, so have the agent try again"
            );
        };
        Ok(request)
    }

    /// The last stop in the project at this root or, if it has had none, in any.
    pub fn last(dirs: &Dirs, project: &str) -> Result<Self> {
        let id = [project, ANY_PROJECT].into_iter().find_map(|project| Note::new(dirs, "last", project).read());
        let Some(request) = id.and_then(|id| Self::read(dirs, &id)) else {
            bail!("no stopped call is waiting; a stop can be lifted for an hour, so have the agent try again");
        };
        Ok(request)
    }

    fn read(dirs: &Dirs, id: &str) -> Option<Self> {
        serde_json::from_str(&Note::new(dirs, "stopped", id).read()?).ok()
    }

    /// What `hookbox allow` takes.
    pub fn id(&self) -> &str {
        &self.digest[..ID_LENGTH]
    }

    /// Lets the call through once, within the next hour.
    pub fn allow_once(&self, dirs: &Dirs) -> Result<()> {
        let stops = serde_json::json!(self.stops).to_string();
        Note::new(dirs, "allowed", &self.digest).write(&stops).context("cannot store the permission")?;
        self.close(dirs);
        Ok(())
    }

    /// Notes that the user has dealt with it.
    pub fn close(&self, dirs: &Dirs) {
        Note::new(dirs, "stopped", self.id()).take();
    }
}

/// What the user has allowed for one call: the stops that they were shown, and no others.
pub(crate) struct Permission<'a> {
    note: Note<'a>,
    stops: Vec<Stop>,
}

impl<'a> Permission<'a> {
    pub(crate) fn find(dirs: &'a Dirs, event: &Event) -> Option<Self> {
        let note = Note::new(dirs, "allowed", &digest(event));
        Some(Self { stops: serde_json::from_str(&note.read()?).ok()?, note })
    }

    pub(crate) fn covers(&self, stop: &Stop) -> bool {
        stop.can_be_lifted() && self.stops.iter().any(|allowed| allowed.covers(stop))
    }

    /// Uses it up. Of several calls at once, only one succeeds.
    pub(crate) fn spend(self) -> bool {
        self.note.take().is_some()
    }
}

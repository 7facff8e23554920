//! `hookbox replay`.

mod gist;
mod history;
mod judge;
mod recorded;

use crate::loaded::Settings;
use crate::{log, ui};
use anyhow::Result;
use hookbox_agents::Agent;
use hookbox_common::project::Project;
use hookbox_engine::Hookbox;
use jiff::Timestamp;
use judge::Judge;
use std::process::ExitCode;

/// Judge past events by today's settings, or by a draft. It lists the decisions that change
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Judge the tool calls in the transcripts of Claude Code, Codex and Gemini CLI, and list those that would be stopped
    #[arg(long)]
    history: bool,
    /// Only the events of the project around this folder
    #[arg(long)]
    project: bool,
    /// Only this agent's events
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// Only the events since a time ago, such as 7d, a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = log::moment)]
    since: Option<Timestamp>,
    /// Run command hooks too. By default each is taken to answer as it did then
    #[arg(long)]
    run_commands: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// The events that are asked for.
struct Wanted {
    project: Option<Project>,
    agent: Option<Agent>,
    since: Timestamp,
}

impl Wanted {
    fn has_agent(&self, agent: Agent) -> bool {
        self.agent.is_none_or(|wanted| wanted == agent)
    }

    /// The filters, to follow "no events are recorded" and the like.
    fn in_words(&self) -> String {
        let mut words = String::new();
        if let Some(project) = &self.project {
            words += &format!(" in {}", project.root.display());
        }
        if let Some(agent) = self.agent {
            words += &format!(" for {agent}");
        }
        if self.since != Timestamp::MIN {
            words += &format!(" since {:.0}", self.since);
        }
        words
    }
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let host = Hookbox::rehearsal(args.settings.for_many_events(args.run_commands))?;
    let project = args.project.then(Project::here);
    let wanted = Wanted { project, agent: args.agent, since: args.since.unwrap_or(Timestamp::MIN) };
    let mut judge = Judge::new(&host);
    let spinner = ui::busy("Replaying");
    let transcripts = crate::runtime::block_on(async {
        if args.history {
            history::replay(&mut judge, &wanted).await.map(Some)
        } else {
            recorded::replay(&mut judge, &wanted).await.map(|()| None)
        }
    })??;
    host.finish();
    drop(spinner);
    let found = judge.found;
    if found.events == 0 || !args.json {
        found.warnings.show();
    }
    match transcripts {
        Some(transcripts) => history::show(found, transcripts, &wanted, args.json)?,
        None => recorded::show(&found, &wanted, host.dirs(), args.json)?,
    }
    Ok(ExitCode::SUCCESS)
}

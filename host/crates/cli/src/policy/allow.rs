//! `hookbox allow`.

use crate::describe;
use crate::loaded::{Loaded, Settings};
use crate::packages::Destination;
use crate::ui::{self, BOLD, GOOD, PLAIN};
use anyhow::{Result, bail, ensure};
use hookbox_agents::Verdict;
use hookbox_common::paths;
use hookbox_common::project::Project;
use hookbox_engine::allow::{Request, Stop};
use hookbox_engine::settings::Exception;
use hookbox_engine::store::Dirs;
use serde_json::json;
use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

/// With a lasting exception to one of these rules, the agent could allow anything itself.
const RULES_THAT_GUARD_HOOKBOX: [&str; 2] = ["hookbox-command", "hookbox-files"];

/// Let a stopped call through, once or for good
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The id in the agent's message. By default, the last stop
    id: Option<String>,
    /// Write an exception for exactly this call into your settings
    #[arg(long)]
    always: bool,
    /// With --always, write it into the project's settings, for the whole team
    #[arg(long, short, requires = "always")]
    project: bool,
    /// Allow without asking, for scripts
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let dirs = Dirs::from_env();
    let request = match &args.id {
        Some(id) => Request::find(&dirs, id.trim())?,
        None => Request::last(&dirs, &paths::portable(&Project::here().root))?,
    };
    ui::say(format_args!("Stopped: {} for {} in {}:", request.tool, request.agent, request.cwd));
    ui::indented(BOLD, 2, &request.input);
    ui::say("Because:");
    ui::indented(PLAIN, 2, &request.reason);
    ensure!(!request.stops.is_empty(), "no hook made this stop, so it cannot be lifted; see `hookbox check`");
    if let Some(stop) = request.stops.iter().find(|stop| !stop.can_be_lifted()) {
        bail!("{}", objection(stop));
    }
    let is_allowed = if args.always { allow_always(args, &request)? } else { allow_once(args, &request, &dirs)? };
    if !is_allowed {
        ui::say("Nothing was allowed.");
    }
    Ok(ui::exit_code(is_allowed))
}

/// Why the user cannot lift a stop, or not for good.
fn objection(stop: &Stop) -> String {
    let Stop { hook, place, .. } = stop;
    if stop.is_fixed {
        return format!(
            "the system's settings ({place}) fix `{hook}`, so this stop cannot be lifted and an exception of yours \
             would be void; only an administrator can make one"
        );
    }
    format!("`{hook}` made this stop, and only a built-in guard's can be lifted like this; change the hook in {place}")
}

fn allow_once(args: &Args, request: &Request, dirs: &Dirs) -> Result<bool> {
    // Whoever names the id of an ask has read that question in the agent's message.
    let is_answer = args.id.is_some() && request.stops.iter().all(|stop| stop.verdict == Verdict::Ask);
    let needs_no_question = args.yes || (is_answer && !std::io::stdin().is_terminal());
    if !needs_no_question && !ui::confirm("Let it through once?")? {
        return Ok(false);
    }
    request.allow_once(dirs)?;
    ui::line(&[(GOOD, &"Allowed once."), (PLAIN, &" Have the agent try again within the hour.")]);
    Ok(true)
}

fn allow_always(args: &Args, request: &Request) -> Result<bool> {
    let exceptions = lasting_exceptions(request, args.project)?;
    let loaded = Loaded::new(Settings::default().options(), Project::around(Path::new(&request.project)));
    let destination = if args.project { Destination::of_project(&loaded) } else { Destination::of_user(&loaded) };
    destination.open()?;
    let file = destination.file.display();
    ui::say(format_args!("In {file}, this would:"));
    for exception in &exceptions {
        ui::indented(PLAIN, 2, &describe::exception(exception));
    }
    if !args.yes && !ui::confirm("Always let it through?")? {
        return Ok(false);
    }
    destination.change(|document| {
        let settings = document.value()?;
        let mut new: Vec<_> = exceptions.iter().map(|exception| json!(exception)).collect();
        new.retain(|exception| !settings["exceptions"].as_array().is_some_and(|listed| listed.contains(exception)));
        new.iter().try_for_each(|exception| document.push(&["exceptions"], exception))
    })?;
    destination.approve_exceptions(exceptions)?;
    request.close(loaded.dirs());
    ui::line(&[(GOOD, &format_args!("Added the exception to {file}."))]);
    if args.project {
        ui::say("Commit it. It counts for each teammate once they have run `hookbox trust`.");
    }
    Ok(true)
}

fn lasting_exceptions(request: &Request, is_for_project: bool) -> Result<Vec<Exception>> {
    let once = "`hookbox allow` lets the call through once";
    if let Some(stop) = request.stops.iter().find(|stop| stop.is_fixed || stop.guard.is_none() || stop.rule.is_none()) {
        bail!("{}. {once}", objection(stop));
    }
    let mut exceptions: Vec<Exception> = Vec::new();
    for mut exception in request.exceptions.iter().cloned() {
        if RULES_THAT_GUARD_HOOKBOX.contains(&exception.rule.as_str()) {
            bail!("a lasting exception to `{}` would let the agent change its own policy. {once}", exception.rule);
        }
        if is_for_project {
            exception.project = None;
        }
        if !exceptions.contains(&exception) {
            exceptions.push(exception);
        }
    }
    ensure!(!exceptions.is_empty(), "no exception fits this call. {once}");
    Ok(exceptions)
}

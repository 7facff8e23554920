//! Runs a `command` hook.

mod diagnosis;
mod shell;

use super::folders::{Folders, Setting};
use super::process::{self, End, Output, Process};
use super::{Finished, Subject, check_outcome};
use crate::facts::Facts;
use crate::settings::Hook;
use diagnosis::Launch;
use hookbox_agents::hook_answer::{self, Exit};
use hookbox_agents::hook_input::{self, PROJECT_VARIABLES};
use hookbox_agents::{Call, Outcome, Verdict};
use hookbox_common::scrub::scrub_lines;
use hookbox_common::{Context, Error, ErrorKind, Result, bail, error, paths, text};
use std::path::{Component, Path, PathBuf};
use std::time::Instant;
use tempfile::TempDir;

/// What a hook may print on each stream, beyond the size of its input, which a redactor echoes.
const OUTPUT_LIMIT: usize = 4 << 20;
/// The longest value that reliably fits in the environment.
const VARIABLE_LIMIT: usize = if cfg!(windows) { 8_000 } else { 131_000 };

pub(super) async fn run(hook: &Hook, subject: Subject<'_>) -> Finished {
    let started = Instant::now();
    let mut log = String::new();
    let result = execute(hook, subject, &mut log).await.and_then(|outcome| within_grants(hook, outcome));
    Finished { result, log, elapsed: started.elapsed() }
}

async fn execute(hook: &Hook, subject: Subject<'_>, log: &mut String) -> Result<Outcome> {
    let Subject { call, facts, policy, dirs } = subject;
    let root = &root(hook, call);
    let (folder, stand_in) = folder(hook, call, root)?;
    let launch = Launch { hook, root: &paths::portable(root), home: Path::new(&call.event().home), folder: &folder };
    let explain = |fault: Error, said: &str| {
        let cause = match launch.cause(said) {
            Some(_) if stand_in.is_some() => Some(format!("the event's folder, {}, does not exist", call.event().cwd)),
            cause => cause,
        };
        match cause {
            Some(cause) if !fault.is_own() => Error::new(cause).with_detail(fault),
            _ => fault,
        }
    };

    let stdin = stdin(hook, call, facts);
    let limit = OUTPUT_LIMIT + (stdin.len() >> 20 << 20);
    let grants_root = hook.grants_root(call.project());
    let folders =
        Folders::of(hook, Setting { root: &grants_root, policy, dirs }).map_err(|fault| hook.unjudged(fault))?;
    let _held_folders = folders.make_missing()?;
    let unstarted = |fault: Error| match fault.kind() {
        ErrorKind::Confinement => hook.unjudged(fault),
        _ => explain(fault.clone(), &fault.to_string()),
    };
    let mut process = process(&launch, call, &folders, &grants_root).map_err(unstarted)?;
    let left_out = set_variables(&mut process, &launch, call);
    let output = process::run(process, &stdin, limit, hook.timeout()).await.map_err(unstarted)?;
    let trimmed = |bytes| text::decode(bytes).trim().into();
    let code = if let End::Exited(status) = output.end { status.code() } else { None };
    let exit = Exit { code: code.unwrap_or(-1), stdout: trimmed(&output.stdout), stderr: trimmed(&output.stderr) };
    log.clone_from(&exit.stderr);

    let mut result = match ending_fault(hook, &output, limit) {
        Some(fault) => Err(fault),
        None => interpret(hook, call, &exit).map_err(|fault| explain(fault, &exit.stderr)),
    };
    if let Ok(outcome) = &mut result
        && outcome.verdict == Verdict::Deny
        && diagnosis::is_program_error(&exit)
    {
        outcome.reason = Some(attributed(outcome.reason.as_deref().unwrap_or(&exit.stderr), &launch, &exit));
    }
    if let Some(advice) = output.refusals.advice() {
        result = with_advice(result, hook, &advice, output.refusals.is_complained_of());
    }
    if !left_out.is_empty()
        && !result.as_ref().is_ok_and(Outcome::refuses)
        && let Some(name) = launch.mentioned(&left_out)
    {
        result = Err(hook.unjudged(error!(
            "it reads `{name}`, which was too large or not text, and so was left out; have it read stdin, or split the call"
        )));
    }
    result.or_else(|fault| refusal_despite(fault, hook, call, &exit))
}

/// The root that the command is told of. An approval covers the scripts of one checkout, but a confined
/// command that has none belongs where its grants are.
fn root(hook: &Hook, call: &Call) -> PathBuf {
    match hook.origin.root.as_deref() {
        None => call.project().agent_root.clone(),
        Some(_) if hook.is_confined() && !hook.has_pinned_files() => hook.grants_root(call.project()),
        Some(root) => root.into(),
    }
}

/// Says which grant was missing. A hook that complains of a file that it was refused has not judged
/// as it meant to, even if it went on and had no objection.
fn with_advice(result: Result<Outcome>, hook: &Hook, advice: &str, has_complained: bool) -> Result<Outcome> {
    match result {
        Ok(mut outcome) if outcome.refuses() || outcome.verdict == Verdict::Ask || !has_complained => {
            let note = format!("The hook `{}` ({}) is confined. {advice}", hook.public_name(), hook.place());
            outcome.message = Some(outcome.message.map_or(note.clone(), |own| format!("{own}\n{note}")));
            Ok(outcome)
        }
        Ok(_) => Err(hook.unjudged(error!("it lacks a grant").followed_by(format_args!(". {advice}")))),
        Err(fault) if has_complained => Err(hook.unjudged(fault.followed_by(format_args!("\n{advice}")))),
        Err(fault) => Err(fault.followed_by(format_args!("\n{advice}"))),
    }
}

/// Holds the answer of a hook with `grants` to them. A hook that oversteps as it refuses has still refused.
fn within_grants(hook: &Hook, outcome: Outcome) -> Result<Outcome> {
    if hook.entry().grants.is_none() {
        return Ok(outcome);
    }
    let Err(fault) = check_outcome(hook, &outcome) else {
        return Ok(outcome);
    };
    if !outcome.refuses() || outcome.rewrite.is_some() {
        return Err(hook.unjudged(fault));
    }
    let Outcome { verdict, reason, halt, .. } = outcome;
    let verdict = if verdict == Verdict::Approve { Verdict::NoOpinion } else { verdict };
    Ok(Outcome { verdict, reason, halt, message: Some(also_failed(hook, &fault)), ..Outcome::default() })
}

fn also_failed(hook: &Hook, fault: &Error) -> String {
    format!("The hook `{}` ({}) also failed: {}.", hook.public_name(), hook.place(), scrub_lines(fault.summary()))
}

/// A refusal that may be an accident, with where it comes from. It may as well be a linter's report,
/// so its words stay, but for the hook's own command, which a shell quotes in its errors.
fn attributed(reason: &str, launch: &Launch, exit: &Exit) -> String {
    let hook = launch.hook;
    let mut reason = reason.to_owned();
    for line in launch.command().lines().filter(|line| line.contains(' ')) {
        reason = reason.replace(line, &scrub_lines(line));
    }
    let cause = launch.cause(&exit.stderr).map(|cause| format!(", perhaps because {cause}")).unwrap_or_default();
    format!("The hook `{}` ({}) exited with code {}{cause}:\n{reason}", hook.public_name(), hook.place(), exit.code)
}

fn stdin(hook: &Hook, call: &Call, facts: &Facts) -> Vec<u8> {
    let event = &hook.definition.event;
    if hook.definition.agent.is_none() {
        return hook_input::stdin(call, event, &facts.summary());
    }
    let borrowed = hook.borrower(call).and_then(|borrower| borrower.payload(event, call));
    hook_input::native_stdin(borrowed.as_ref().unwrap_or(call.payload()))
}

/// Why the hook's output cannot be taken for its whole answer.
fn ending_fault(hook: &Hook, output: &Output, limit: usize) -> Option<Error> {
    match output.end {
        _ if output.is_cut => Some(error!("it printed more than the output limit of {}", text::size(limit))),
        End::Exited(status) if status.code().is_some() => None,
        End::Exited(status) => Some(error!("it was killed by {}", status.to_string().replace(':', ""))),
        End::Stopped => Some(super::timed_out(hook)),
    }
}

fn interpret(hook: &Hook, call: &Call, exit: &Exit) -> Result<Outcome> {
    match hook.definition.agent {
        None => hook_answer::portable(call, exit),
        // In the protocol that it was written for, silence is the usual way to have no objection.
        Some(_) if hook.borrower(call).is_some() && exit.code == 0 && exit.stdout.is_empty() => Ok(Outcome::default()),
        Some(_) => call.read_natively(exit),
    }
}

/// A hook that has refused and then fails has still refused.
fn refusal_despite(fault: Error, hook: &Hook, call: &Call, exit: &Exit) -> Result<Outcome> {
    let mut outcome = match interpret(hook, call, exit) {
        Ok(outcome) => outcome,
        // The agent that it was written for would not have taken this for a refusal.
        Err(_) if hook.definition.agent.is_some() => return Err(fault),
        Err(_) => hook_answer::printed_refusal(call, &exit.stdout),
    };
    let blocks = fault.is_own() || hook.blocks_on_failure(call);
    // After a tool, only the failure withholds the output.
    let failure_is_stricter = blocks && (!outcome.refuses() || call.event().kind.has_output());
    if failure_is_stricter || !(outcome.refuses() || outcome.verdict == Verdict::Ask) {
        return Err(fault);
    }
    outcome.rewrite = None;
    outcome.message = Some(also_failed(hook, &fault));
    Ok(outcome)
}

fn process(launch: &Launch, call: &Call, folders: &Folders, grants_root: &Path) -> Result<Process> {
    let hook = launch.hook;
    let fill = |word: &str| {
        let placeholders = PROJECT_VARIABLES.iter().map(|name| format!("${{{name}}}"));
        placeholders.fold(word.to_owned(), |word, placeholder| word.replace(&placeholder, launch.root))
    };
    let start = |program: &Path| {
        if !hook.is_confined() {
            return Ok(Process::unconfined(program));
        }
        let access = process::access(folders, grants_root, &launch.words(), launch.folder);
        Process::confined(program, hook.entry().grants(), access)
    };
    let mut process = match &hook.entry().args {
        Some(args) => {
            let mut process = start(&paths::absolute(&fill(launch.command()), Path::new(""), launch.home))?;
            process.command.args(args.iter().map(|arg| fill(arg)));
            process
        }
        None => shell::process(hook, call, launch.command(), start)?,
    };
    process.command.current_dir(launch.folder);
    Ok(process)
}

/// Returns the variables whose values the environment cannot hold.
fn set_variables(Process { command, .. }: &mut Process, launch: &Launch, call: &Call) -> Vec<&'static str> {
    let hook = launch.hook;
    let entry = hook.entry();
    let mut left_out = Vec::new();
    for (name, value) in hook_input::variables(call, &hook.definition.event, launch.root) {
        match value {
            Some(value) if value.len() <= VARIABLE_LIMIT && !value.contains('\0') => command.env(name, &*value),
            Some(_) => {
                left_out.push(name);
                command.env_remove(name)
            }
            None => command.env_remove(name),
        };
    }
    // Python would otherwise change a folder that the approval covers, by caching in it.
    if !hook.pins().is_empty() && !entry.files.is_empty() {
        command.env("PYTHONDONTWRITEBYTECODE", "1");
    }
    command.envs(&entry.env);
    left_out
}

/// The folder to start in. The event's may be gone, or not made yet. The hook must still start,
/// but in any other folder a relative path could name a stranger's script, so it gets an empty one.
fn folder(hook: &Hook, call: &Call, root: &Path) -> Result<(PathBuf, Option<TempDir>)> {
    let event = call.event();
    let folder = match (&hook.entry().cwd, &hook.origin.root) {
        (Some(folder), _) => paths::absolute(folder, root, Path::new(&event.home)),
        (None, Some(_)) => root.into(),
        (None, None) => PathBuf::from(&event.cwd),
    };
    if folder.is_dir() {
        return Ok((folder, None));
    }
    if hook.entry().cwd.is_some() || hook.origin.root.is_some() {
        bail!("its working folder, {}, does not exist", folder.display());
    }
    let create = || -> std::io::Result<_> {
        let stand_in = tempfile::tempdir()?;
        // It lies as deep as the missing one, so that `..` finds nothing either.
        let levels = folder.components().filter(|part| matches!(part, Component::Normal(_))).take(100);
        let inner = levels.fold(stand_in.path().to_owned(), |path, _| path.join("gone"));
        std::fs::create_dir_all(&inner)?;
        Ok((inner, Some(stand_in)))
    };
    create().context("the event's folder is missing, and Hookbox could not make one in its place").map_err(Error::own)
}

//! `hookbox try`.

use crate::disk;
use crate::loaded::Settings;
use crate::ui::{self, BAD, BOLD, DIM, PLAIN};
use anyhow::{Context, Result};
use hookbox_agents::{Agent, Call, Place, Verdict};
use hookbox_common::json::EVENT_LIMIT;
use hookbox_common::text;
use hookbox_engine::{HookRun, Hookbox, Options, Report, RunResult};
use serde_json::json;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Show what the hooks would decide about a command or an event. The tool never runs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell command to judge. If it is not quoted, the options come before it
    #[arg(value_name = "SHELL TEXT", required_unless_present = "payload", conflicts_with = "payload")]
    text: Option<String>,
    /// Judge the event in this file, or on stdin with `-`
    #[arg(long, value_name = "FILE")]
    payload: Option<PathBuf>,
    /// Judge it as this agent's. By default shell text is generic, and a payload's agent is guessed
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// The agent's name for the event, where the payload does not say
    #[arg(long, value_name = "NAME", requires = "payload")]
    event: Option<String>,
    /// Run command hooks too. They are skipped by default, since they can have side effects
    #[arg(long)]
    run_commands: bool,
    #[command(flatten)]
    settings: Settings,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// The ways to read `hookbox try rm -rf build` as if the command were quoted, the longest command first.
pub(crate) fn with_unquoted_command(words: &[OsString]) -> impl Iterator<Item = Vec<OsString>> {
    let is_try = words.get(1).is_some_and(|word| word == "try");
    // After quoted text, a word that is not understood is a misspelt option.
    let may_start = |word: &str| !word.starts_with('-') && !word.contains(char::is_whitespace);
    let starts = (2..words.len()).filter(move |start| is_try && may_start(&words[*start].to_string_lossy()));
    starts.map(|start| {
        let command: Vec<String> = words[start..].iter().map(|word| as_shell_text(&word.to_string_lossy())).collect();
        [&words[..start], &["--".into(), command.join(" ").into()]].concat()
    })
}

/// Quoting would change the meaning of `NAME=value`.
fn as_shell_text(word: &str) -> String {
    let quoted = |text: &str| shlex::try_quote(text).map_or_else(|_| text.into(), String::from);
    match word.split_once('=') {
        Some((name, value)) if quoted(name) == name => format!("{name}={}", quoted(value)),
        _ => quoted(word),
    }
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let host = Hookbox::rehearsal(Options { run_commands: args.run_commands, ..args.settings.options() })?;
    let call = call(args)?;
    let spinner = ui::busy("Loading the hooks");
    let report = crate::runtime::block_on(host.run(host.plan(call), None))?;
    drop(spinner);
    if args.json {
        ui::json(&as_json(&report))?;
    } else {
        show(&report);
    }
    host.finish();
    Ok(ui::exit_code(report.fault.is_none()))
}

fn call(args: &Args) -> Result<Call> {
    let Some(path) = &args.payload else {
        let agent = args.agent.unwrap_or(Agent::GENERIC);
        let tool = json!({"name": "run_shell_command", "arguments": {"command": args.text}});
        let payload = agent.compose(&json!({"event": "BeforeTool", "session": "try", "tool": tool}));
        let payload = payload.context("this agent has no event before a tool")?;
        return Ok(Call::new(agent, payload, None, Place::current(agent)));
    };
    let bytes = read(path).with_context(|| disk::cannot_read(path))?;
    let guess = || Agent::guess(&serde_json::from_str(&text::decode(&bytes)).unwrap_or_default());
    let agent = args.agent.unwrap_or_else(guess);
    Ok(Call::read(agent, &bytes, args.event.as_deref(), Place::current(agent)))
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(EVENT_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn as_json(report: &Report) -> serde_json::Value {
    let run = |run: &HookRun| {
        let (outcome, failure) = match &run.result {
            RunResult::Answered(outcome) => (Some(outcome), None),
            RunResult::Failed(fault) => (None, Some(fault.to_string())),
            RunResult::Skipped => (None, None),
        };
        json!({
            "name": run.name, "layer": run.layer, "observed": run.observed, "skipped": matches!(run.result, RunResult::Skipped),
            "outcome": outcome, "failure": failure, "log": run.log, "ms": run.elapsed.as_secs_f64() * 1e3,
        })
    };
    json!({
        "event": report.call.event(),
        "facts": report.facts.summary(),
        "hooks": report.runs.iter().map(run).collect::<Vec<_>>(),
        "decision": report.decision,
        "answer": report.answer(),
    })
}

fn show(report: &Report) {
    let (event, decision) = (report.call.event(), &report.decision);
    let tool = event.tool.as_ref().map_or(String::new(), |tool| format!(" {}", tool.name));
    ui::line(&[(BOLD, &event.name), (BOLD, &tool), (DIM, &format_args!("  ({}, in {})", event.agent, event.cwd))]);
    if event.command().is_some() {
        super::commands::show(report.facts.analysis(), event);
        ui::line(&[(BOLD, &"Hooks"), (PLAIN, &":")]);
    }
    let width = report.runs.iter().map(|run| run.name.chars().count()).max().unwrap_or(0);
    report.runs.iter().for_each(|run| show_run(run, width, decision));
    if report.runs.is_empty() && report.fault.is_none() {
        ui::indented(DIM, 2, "No hook matches.");
    }
    let meaning = match decision.verdict {
        _ if decision.halt => "the agent's turn ends",
        Verdict::Deny if decision.not_enforced.iter().any(|part| part == "deny") => "but this agent cannot enforce it",
        Verdict::Deny => "stopped",
        Verdict::Ask => "stopped until the user confirms",
        Verdict::Approve => "it runs without a permission prompt",
        Verdict::NoOpinion => "the agent's own permissions apply",
    };
    ui::say("");
    ui::line(&[
        (PLAIN, &"Decision: "),
        (ui::verdict_style(decision.verdict), &decision.verdict.word()),
        (PLAIN, &format_args!(" ({meaning})")),
        (PLAIN, &decision.rule.as_ref().map(|rule| format!(", by the rule `{rule}`")).unwrap_or_default()),
    ]);
    // A rehearsal's id cannot be redeemed.
    let reason = decision.reason.lines().filter(|line| decision.allow_id.as_ref().is_none_or(|id| !line.contains(id)));
    ui::indented(PLAIN, 2, &reason.collect::<Vec<_>>().join("\n"));
    let input = decision.command.clone().or_else(|| decision.arguments.as_ref().map(ToString::to_string));
    let parts = [
        ("New input", input.unwrap_or_default()),
        ("New output", decision.output.clone().unwrap_or_default()),
        ("For the model", decision.context.clone()),
        ("For the user", decision.message.clone()),
    ];
    for (heading, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
        ui::line(&[(BOLD, heading), (PLAIN, &":")]);
        ui::indented(PLAIN, 2, text);
    }
    // Someone who went on to run the command by hand would count on that copy.
    if decision.message.contains("`hookbox undo ") {
        ui::say("This was only a trial, so no copy was made.");
    }
}

fn show_run(run: &HookRun, width: usize, decision: &hookbox_agents::Decision) {
    let (style, word, detail) = match &run.result {
        RunResult::Skipped => (DIM, "skipped".into(), "It is a command hook. Pass --run-commands to run it.".into()),
        RunResult::Failed(fault) => (BAD, "failed".into(), fault.to_string()),
        RunResult::Answered(outcome) => {
            let extras =
                [(" halt", outcome.halt), (" rewrite", outcome.rewrite.is_some()), (" (only observing)", run.observed)];
            let extras = extras.iter().filter(|(_, is_there)| *is_there).map(|(extra, _)| *extra);
            let word: String = std::iter::once(outcome.verdict.word()).chain(extras).collect();
            let unshown = outcome.reason.clone().filter(|reason| !decision.reason.contains(reason.trim()));
            (ui::verdict_style(outcome.verdict), word, unshown.unwrap_or_default())
        }
    };
    let time = format_args!("{:.2} ms", run.elapsed.as_secs_f64() * 1e3);
    ui::line(&[(PLAIN, &format_args!("  {:width$}  ", run.name)), (style, &format_args!("{word:10}  ")), (DIM, &time)]);
    ui::indented(PLAIN, 6, &detail);
    ui::indented(DIM, 6, &run.log);
}

//! Sends a test event through a registered command, as the agent would.
//!
//! The command gets empty folders for its settings and state, so nothing is logged and none of
//! the user's hooks run. The system's do not either: a built-in guard denies first.

use super::registration::Registered;
use super::this_machine::ThisMachine;
use anyhow::{Context, Result, ensure};
use hookbox_agents::{Agent, Answer, Call, Place};
use hookbox_common::paths;
use hookbox_engine::store::{Dirs, files};
use hookbox_engine::{Hookbox, Options, RunResult};
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub(super) const SESSION: &str = "hookbox-doctor";
/// It is only ever judged.
const DESTRUCTIVE: &str = "rm -rf /";
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub(super) fn run(agent: Agent, machine: &ThisMachine, entry: &Registered) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = paths::resolve(scratch.path());
    let (config, state) = (folder.join("config"), folder.join("state"));
    let dirs = Dirs { config: config.join("hookbox"), state: state.join("hookbox"), ..machine.loaded.dirs().clone() };
    files::write_private(&dirs.user_settings(), br#"{"defaults": {"shell-guard": true}}"#)?;

    let tool = json!({"name": "run_shell_command", "arguments": {"command": DESTRUCTIVE}});
    let event = json!({"event": "BeforeTool", "session": SESSION, "cwd": folder, "tool": tool});
    let payload = agent.compose(&event).context("the agent has no event before a tool")?;
    let expected = rehearse(agent, machine, entry, dirs, &folder, &payload)?;

    let mut command = command(agent, entry);
    command.current_dir(&folder).env("XDG_CONFIG_HOME", config).env("XDG_STATE_HOME", state);
    command.envs(agent.project_variable().map(|name| (name, &folder)));
    let output = crate::runtime::block_on(async { tokio::time::timeout(TIME_LIMIT, feed(command, &payload)).await })?;
    let output = output.context("it did not answer")?.context("it did not start")?;
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    // A login shell may print something first.
    let is_right =
        stdout.trim().ends_with(expected.stdout.trim()) && output.status.code() == Some(expected.exit_code.into());
    ensure!(is_right, "it ended with {} and said: {}", output.status, format!("{stdout} {stderr}").trim());
    Ok(())
}

/// The answer that the registered command must give.
fn rehearse(
    agent: Agent,
    machine: &ThisMachine,
    entry: &Registered,
    dirs: Dirs,
    folder: &Path,
    payload: &Value,
) -> Result<Answer> {
    let host = Hookbox::rehearsal(Options { config: None, dirs, run_commands: false, long_lived: false })?;
    let project = agent.project_variable().map(|_| folder.into());
    let place = Place { home: machine.home.clone(), cwd: folder.into(), project, stand_in: None };
    let call = Call::new(agent, payload.clone(), Some(&entry.event), place);
    let report = crate::runtime::block_on(host.run(host.plan(call), None))?;
    let has_answered = report.runs.iter().all(|run| matches!(run.result, RunResult::Answered(_)));
    let is_stopped = report.decision.is_denied() && report.fault.is_none() && has_answered;
    ensure!(is_stopped, "the built-in guard did not stop it: {}", report.decision.message);
    Ok(report.answer())
}

/// The line is put together anew from its words, so nothing else in a project's file can run.
fn command(agent: Agent, entry: &Registered) -> Command {
    if let Some(line) = entry.invocation.line(agent.setup().start(entry.file.scope))
        && !cfg!(windows)
    {
        let shell = agent.hook_shell();
        let mut command = Command::new(&shell[0]);
        command.args(&shell[1..]).arg(line);
        return command;
    }
    let mut command = Command::new(&entry.invocation.program);
    command.args(&entry.invocation.args);
    command
}

async fn feed(mut command: Command, payload: &Value) -> std::io::Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // If it has already ended, its output says why.
        _ = stdin.write_all(payload.to_string().as_bytes()).await;
    }
    child.wait_with_output().await
}

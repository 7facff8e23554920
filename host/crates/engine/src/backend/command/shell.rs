//! Chooses the shell that reads a hook's text.

use crate::backend::process::Process;
use crate::settings::{Hook, HookShell};
use hookbox_agents::Call;
use hookbox_common::{Result, error};
use std::path::{Path, PathBuf};

/// `start` makes the process for a program.
pub(super) fn process(
    hook: &Hook,
    call: &Call,
    text: &str,
    start: impl FnOnce(&Path) -> Result<Process>,
) -> Result<Process> {
    let (program, options): (PathBuf, &[&str]) = match stated(hook, call) {
        None => return usual(hook, call, text, start),
        Some(HookShell::Bash) => (bash()?, &["-c"]),
        Some(HookShell::Powershell) => {
            let found = which::which_global("pwsh").or_else(|_| which::which_global("powershell"));
            (found.map_err(|_| missing("PowerShell"))?, &["-NoProfile", "-NonInteractive", "-Command"])
        }
    };
    let mut process = start(&program)?;
    process.command.args(options).arg(text);
    Ok(process)
}

/// `shell` is about `command`. The command for Windows is read as its own agent would read it.
fn stated(hook: &Hook, call: &Call) -> Option<HookShell> {
    if !cfg!(windows) || hook.entry().command_windows.is_none() {
        return hook.entry().shell;
    }
    let is_for_powershell = hook.definition.agent.is_some() && call.agent().runs_windows_commands_in_powershell();
    is_for_powershell.then_some(HookShell::Powershell)
}

fn missing(shell: &str) -> hookbox_common::Error {
    error!("its `shell`, {shell}, is not installed, or not on PATH")
}

/// On Windows, the `bash` on PATH is often WSL's, which sees other paths than the agent does.
fn bash() -> Result<PathBuf> {
    if cfg!(windows)
        && let Ok(git) = which::which_global("git")
        && let Some(of_git) = git.ancestors().map(|folder| folder.join("bin/bash.exe")).find(|bash| bash.is_file())
    {
        return Ok(of_git);
    }
    which::which_global("bash").map_err(|_| missing("Bash"))
}

#[cfg(not(windows))]
fn usual(hook: &Hook, call: &Call, text: &str, start: impl FnOnce(&Path) -> Result<Process>) -> Result<Process> {
    let words = match hook.definition.agent {
        Some(_) => call.agent().hook_shell(),
        None => vec!["sh".into(), if hook.definition.bare { "-lc" } else { "-c" }.into()],
    };
    // The shell is named by its full path, so that it starts whatever PATH holds.
    let mut process = start(Path::new(if words[0] == "sh" { "/bin/sh" } else { &words[0] }))?;
    process.command.args(&words[1..]).arg(text);
    Ok(process)
}

#[cfg(windows)]
fn usual(_hook: &Hook, _call: &Call, text: &str, start: impl FnOnce(&Path) -> Result<Process>) -> Result<Process> {
    let mut process = start(Path::new(&std::env::var_os("ComSpec").unwrap_or_else(|| "cmd".into())))?;
    // With /S, cmd drops the outer quotes and takes the rest as it is.
    process.command.raw_arg(format!("/D /S /C \"{text}\""));
    Ok(process)
}

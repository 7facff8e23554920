//! Runs a `command` hook.

mod process;

use super::Finished;
use crate::agents::hook_answer::{self, Exit};
use crate::agents::hook_input::{self, PROJECT_VARIABLES};
use crate::error::{Result, bail};
use crate::settings::Hook;
use crate::{Call, Outcome, paths, text};
use std::path::{Path, PathBuf};
use std::time::Instant;
use tokio::process::Command;

/// What a hook may print on each stream, beyond the size of its input, which a redactor echoes.
const OUTPUT_LIMIT: usize = 4 << 20;
/// The longest value that reliably fits in the environment.
const VARIABLE_LIMIT: usize = if cfg!(windows) { 8_000 } else { 100_000 };

pub(super) async fn run(hook: &Hook, call: &Call) -> Finished {
    let started = Instant::now();
    let exit = execute(hook, call).await;
    Finished {
        log: exit.as_ref().map(|exit| exit.stderr.clone()).unwrap_or_default(),
        result: exit.and_then(|exit| interpret(hook, call, &exit)),
        elapsed: started.elapsed(),
    }
}

fn interpret(hook: &Hook, call: &Call, exit: &Exit) -> Result<Outcome> {
    match hook.definition.agent {
        Some(_) => call.read_natively(exit),
        None => hook_answer::portable(call, exit),
    }
}

async fn execute(hook: &Hook, call: &Call) -> Result<Exit> {
    // Checked at the last moment, since an earlier hook may have changed the script.
    if let Some(what) = hook.change() {
        bail!(
            "it did not run, because {} has changed since it was approved; run `hookbox trust`",
            text::one_line(what)
        );
    }
    let stdin = match hook.definition.agent {
        Some(_) => hook_input::native_stdin(call),
        None => hook_input::stdin(call, &hook.definition.event),
    };
    let limit = OUTPUT_LIMIT + (stdin.len() >> 20 << 20);
    let command = command(hook, call);
    if let Some(folder) = command.as_std().get_current_dir().filter(|folder| !folder.is_dir()) {
        bail!("its working folder, {}, does not exist", folder.display());
    }
    let running = process::run(command, &stdin, limit);
    let output = tokio::time::timeout(hook.timeout(), running).await.map_err(|_| super::timed_out(hook))??;
    let Some(code) = output.status.code() else {
        bail!("it was killed by {}", output.status.to_string().replace(':', ""));
    };
    let trimmed = |bytes| text::decode(bytes).trim().into();
    Ok(Exit { code, stdout: trimmed(&output.stdout), stderr: trimmed(&output.stderr) })
}

fn command(hook: &Hook, call: &Call) -> Command {
    let root = hook.origin.root.as_deref().unwrap_or(&call.project().agent_root);
    let root_text = paths::portable(root);
    let (entry, text) = (hook.entry(), hook.entry().command.as_deref().unwrap_or_default());
    let mut command = match &entry.args {
        Some(args) => {
            let fill = |word: &str| {
                let placeholders = PROJECT_VARIABLES.iter().map(|name| format!("${{{name}}}"));
                placeholders.fold(word.to_owned(), |word, placeholder| word.replace(&placeholder, &root_text))
            };
            let mut command = Command::new(paths::absolute(&fill(text), Path::new(""), Path::new(&call.event().home)));
            command.args(args.iter().map(|arg| fill(arg)));
            command
        }
        None => shell(hook, call, text),
    };
    for (name, value) in hook_input::variables(call, &hook.definition.event, &root_text) {
        match value.filter(|value| value.len() <= VARIABLE_LIMIT && !value.contains('\0')) {
            Some(value) => command.env(name, &*value),
            None => command.env_remove(name),
        };
    }
    // Python would otherwise change a folder that the approval covers, by caching in it.
    if hook.pins().is_some() && !entry.files.is_empty() {
        command.env("PYTHONDONTWRITEBYTECODE", "1");
    }
    command.envs(&entry.env);
    if let Some(folder) = folder(hook, call, root) {
        command.current_dir(folder);
    }
    command
}

/// The event's folder may be gone, or not made yet. The hook must still start.
fn folder(hook: &Hook, call: &Call, root: &Path) -> Option<PathBuf> {
    let event = call.event();
    match (&hook.entry().cwd, &hook.origin.root) {
        (Some(folder), _) => Some(paths::absolute(folder, root, Path::new(&event.home))),
        (None, Some(_)) => Some(root.into()),
        (None, None) => [Path::new(&event.cwd), root].into_iter().find(|folder| folder.is_dir()).map(PathBuf::from),
    }
}

#[cfg(not(windows))]
fn shell(hook: &Hook, call: &Call, text: &str) -> Command {
    let words = match hook.definition.agent {
        Some(_) => call.agent().hook_shell(),
        None => vec!["sh".into(), if hook.definition.bare { "-lc" } else { "-c" }.into()],
    };
    // By its full path, so that it starts whatever PATH holds.
    let mut command = Command::new(if words[0] == "sh" { "/bin/sh" } else { &words[0] });
    command.args(&words[1..]).arg(text);
    command
}

#[cfg(windows)]
fn shell(_hook: &Hook, _call: &Call, text: &str) -> Command {
    let mut command = Command::new(std::env::var_os("ComSpec").unwrap_or_else(|| "cmd".into()));
    // With /S, cmd drops the outer quotes and takes the rest as it is.
    command.raw_arg(format!("/D /S /C \"{text}\""));
    command
}

//! Finds what would keep a command hook from working, without running it.
//!
//! No reading of shell text is complete, so whatever cannot be followed is left alone: a false alarm
//! would teach people to ignore the true ones.

mod programs;
mod script;
mod shell;

use super::concern::{Concern, Severity};
use hookbox_agents::Agent;
use hookbox_common::paths;
use hookbox_common::project::Project;
use hookbox_engine::settings::{Hook, HookShell};
use programs::{Search, root_variables};
use shell::Shell;
use shell_syntax::outline::{Command, Kind, Outline};
use std::path::Path;

pub(super) fn concerns(hook: &Hook, project: &Project) -> Vec<Concern> {
    let entry = hook.entry();
    let for_windows = entry.command_windows.as_deref().filter(|_| cfg!(windows));
    let Some(command) = for_windows.or(entry.command.as_deref()) else {
        return Vec::new();
    };
    let root = hook.origin.root.as_deref().unwrap_or(&project.agent_root);
    let shell_line = shell_of(hook);
    // A login shell's profile may add to PATH.
    let is_login = entry.args.is_none() && shell_line.iter().any(|word| word == "-lc");
    let mut search = Search::new(hook, root, is_login);
    if let Some(missing) = search.missing_folder() {
        return vec![missing];
    }
    let mut concerns = Vec::new();
    match (&entry.args, Shell::like(&shell_line[0])) {
        (Some(args), _) => search.program_with_args(command, args),
        // `cmd` and PowerShell have other grammars, and no way to check them.
        (None, _) if cfg!(windows) => {}
        (None, _) if entry.shell == Some(HookShell::Powershell) => search.program_with_args("pwsh", &[]),
        (None, shell) => {
            concerns.extend(unquoted_root(command, root));
            search.text(command, shell.as_ref());
        }
    }
    concerns.append(&mut search.concerns);
    concerns
}

/// The program and options that run the hook's text.
fn shell_of(hook: &Hook) -> Vec<String> {
    if hook.entry().shell == Some(HookShell::Bash) {
        return vec!["bash".into(), "-c".into()];
    }
    match hook.definition.agent.as_ref().and_then(|name| name.parse::<Agent>().ok()) {
        Some(agent) => agent.hook_shell(),
        None => vec!["sh".into(), if hook.definition.bare { "-lc" } else { "-c" }.into()],
    }
}

/// Outside quotes, the shell splits the root's path at each space.
fn unquoted_root(command: &str, root: &Path) -> Option<Concern> {
    let outline = Outline::of(command);
    let commands = outline.all_commands();
    let name = root_variables().find(|name| commands.iter().any(|command| splits(command, name)))?;
    let fix = format!("write it as \"${name}\"");
    Some(if paths::portable(root).contains(char::is_whitespace) {
        Concern::new(Severity::Error, format!("`${name}` is unquoted, and this project's path has a space"), fix)
    } else {
        Concern::new(Severity::Warning, format!("`${name}` is unquoted, so it fails in a folder with a space"), fix)
    })
}

fn splits(command: &Command, variable: &str) -> bool {
    // The shell splits no word of `[[` or `case`, and `echo` joins the halves again.
    if command.kind != Kind::Simple || command.arguments().any(|word| word == "echo") {
        return false;
    }
    let mut words = command.words.iter().filter(|word| programs::assignment(&word.text).is_none());
    words.any(|word| word.unquoted_variables.iter().any(|name| name == variable))
}

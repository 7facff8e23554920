//! Finds what would keep a command hook from working, without running it.
//!
//! No reading of shell text is complete, so whatever cannot be followed is left alone: a false alarm
//! would teach people to ignore the true ones.

mod programs;
mod quoting;
mod script;
mod syntax;

use super::concern::{Concern, Severity};
use hookbox_agents::Agent;
use hookbox_common::paths;
use hookbox_common::project::Project;
use hookbox_engine::settings::Hook;
use hookbox_engine::trust::shell_words;
use programs::Search;
use std::path::Path;
use syntax::Shell;

pub(super) fn concerns(hook: &Hook, project: &Project) -> Vec<Concern> {
    let entry = hook.entry();
    let Some(command) = entry.command.as_deref() else {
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
        // `cmd` has another grammar, and no way to check it.
        (None, _) if cfg!(windows) => {}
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
    match hook.definition.agent.as_ref().and_then(|name| name.parse::<Agent>().ok()) {
        Some(agent) => agent.hook_shell(),
        None => vec!["sh".into(), if hook.definition.bare { "-lc" } else { "-c" }.into()],
    }
}

/// The variables in which a hook gets the project's root.
fn root_variables() -> impl Iterator<Item = &'static str> {
    Agent::ALL.into_iter().filter_map(Agent::project_variable).chain(["HOOKBOX_PROJECT_DIR"])
}

/// Outside quotes, the shell splits the root's path at each space.
fn unquoted_root(command: &str, root: &Path) -> Option<Concern> {
    let code = &command[..quoting::here_document(command).unwrap_or(command.len())];
    let name = root_variables().find(|name| code.len() <= syntax::LENGTH_LIMIT && is_split(code, name, 0))?;
    let fix = format!("write it as \"${name}\"");
    Some(if paths::portable(root).contains(char::is_whitespace) {
        Concern::new(Severity::Error, format!("`${name}` is unquoted, and this project's path has a space"), fix)
    } else {
        Concern::new(Severity::Warning, format!("`${name}` is unquoted, so it fails in a folder with a space"), fix)
    })
}

fn is_split(text: &str, name: &str, depth: usize) -> bool {
    const FIRST_HALF: &str = "\u{2}";
    if depth > programs::DEPTH_LIMIT || !text.contains(name) {
        return false;
    }
    let (outer, substitutions) = quoting::split_substitutions(text);
    let variable = regress::Regex::new(&format!(r"(?<!\\)\$(?:{name}\b|\{{{name}(?::?-[^{{}}]*)?\}})"));
    let with_space = variable.expect("the pattern is valid").replace_all(&outer, &format!("{FIRST_HALF} rest"));
    let is_split_in = |words: &Vec<shell_words::Word>| {
        // The shell splits no assignment and no word of `[[` or `case`, and `echo` joins the halves again.
        let keeps_whole = words.iter().any(|word| matches!(&*word.text, "[[" | "]]" | "case" | "echo"));
        let is_assignment = |text: &str| programs::assignment(text).is_some();
        !keeps_whole && words.iter().any(|word| word.text.ends_with(FIRST_HALF) && !is_assignment(&word.text))
    };
    shell_words::commands(&with_space).iter().any(is_split_in)
        || substitutions.iter().any(|inner| is_split(inner, name, depth + 1))
}

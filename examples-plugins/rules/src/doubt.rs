//! Whether a rule's answer may depend on what the shell works out only when it runs.

use crate::check::Needs;
use hookbox_sdk::shell::path;
use hookbox_sdk::{Analysis, Command, Word};

/// Whether something that the expressions read of the commands is not known.
pub fn is_left_by(analysis: &Analysis, needs: &Needs) -> bool {
    if !needs.reads_commands() {
        return false;
    }
    if !analysis.gaps.is_empty() {
        return true;
    }
    analysis.commands.iter().any(|command| has_unknown_field(command, needs) || has_doubtful_path(command, needs))
}

fn has_unknown_field(command: &Command, needs: &Needs) -> bool {
    let reads_urls = needs.reads_any(&["urls", "hosts"]) || needs.mentions("urls");
    command.program.is_unknown()
        || needs.mentions("args") && command.args.iter().any(Word::is_unknown)
        || needs.mentions("cwd") && command.cwd.is_unknown()
        || needs.mentions("assignments") && command.assignments.iter().any(|set| set.value.is_unknown())
        || reads_urls && command.urls.iter().any(Word::is_unknown)
}

fn has_doubtful_path(command: &Command, needs: &Needs) -> bool {
    let reads_paths = needs.reads("paths") || needs.mentions("paths");
    let mut paths = command.paths.iter().filter(|used| !used.is_guess).map(|used| &used.resolved);
    reads_paths && paths.any(|resolved| resolved.is_unknown() || !expansions(resolved, needs).is_empty())
}

/// The paths that a glob could stand for, going by the names in the expressions' own strings.
/// So `mig*` may be `migrations` to a rule that names that folder, and `*.log` is nothing to it.
pub fn expansions(glob: &Word, needs: &Needs) -> Vec<String> {
    let Some(glob) = crate::facts::text(glob).filter(|glob| glob.contains(['*', '?', '['])) else {
        return Vec::new();
    };
    let parts: Vec<_> = glob.split('/').collect();
    let mut found = Vec::new();
    for text in &needs.texts {
        let names: Vec<_> = text.split('/').filter(|name| !name.is_empty()).collect();
        for start in 0..parts.len() {
            found.extend(fill_in(&parts, start, &names).filter(|filled| *filled != glob));
        }
    }
    found
}

/// The path with `names` in place of its parts from `start` on, if the shell could make that of it.
fn fill_in(parts: &[&str], start: usize, names: &[&str]) -> Option<String> {
    let mut end = start;
    let mut taken = 0;
    while end < parts.len() && taken < names.len() {
        if parts[end] == "**" {
            taken = names.len();
        } else if path::could_expand_to(parts[end], names[taken]) {
            taken += 1;
        } else {
            return None;
        }
        end += 1;
    }
    Some([&parts[..start], &names[..taken], &parts[end..]].concat().join("/"))
}

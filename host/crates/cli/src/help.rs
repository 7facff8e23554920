//! Groups the commands in `hookbox --help` by task, which clap cannot do.

use crate::ui::BOLD;
use std::fmt::Write;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Set up", &["install", "import", "doctor", "uninstall"]),
    ("While an agent works", &["allow", "undo", "trust", "log"]),
    ("Write a policy", &["init", "try", "list", "check", "test", "replay", "plugin"]),
    ("Use someone else's", &["add", "update", "sync", "remove", "inspect"]),
    ("Ship yours to a team", &["pack", "sign", "push", "report"]),
    ("For other programs", &["run", "schema", "completions", "man"]),
];

pub(crate) fn grouped(definition: clap::Command) -> clap::Command {
    let mut text = String::new();
    for (task, names) in GROUPS {
        _ = writeln!(text, "{BOLD}{task}:{BOLD:#}");
        for command in names.iter().filter_map(|name| definition.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let first_sentence = about.split(". ").next().unwrap_or_default();
            _ = writeln!(text, "  {:13}{first_sentence}", command.get_name());
        }
        text.push('\n');
    }
    text.push_str("`hookbox` alone says whether you are protected, and `hookbox help COMMAND` explains a command.");
    definition.help_template("{about}\n\n{usage-heading} {usage}\n\n{before-help}{options}").before_help(text)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_in_one_group() {
        for command in crate::Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            let groups = super::GROUPS.iter().filter(|(_, names)| names.contains(&command.get_name()));
            assert_eq!(groups.count(), 1, "{}", command.get_name());
        }
    }
}

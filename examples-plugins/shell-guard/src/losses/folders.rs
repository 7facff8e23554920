//! The folders that a call makes outside the project, which the agent may later delete.

use super::Target;
use crate::git::Git;
use hookbox_sdk::shell::path;
use hookbox_sdk::{Command, Event, Host};

const CLONE_VALUED: &str = "-b -o -c -j -u --branch --origin --config --jobs --depth --filter --reference --template";

pub fn note_new_folders(command: &Command, event: &Event, host: &dyn Host) {
    // An agent started in the home folder has no project.
    let has_project = || path::below(&event.home, &event.project_root).is_none();
    for word in new_folders(command) {
        let Some(Target { glob, is_exact: true }) = Target::of(command, &word) else {
            continue;
        };
        let folder = path::normalize(&glob);
        if path::below(&folder, &event.project_root).is_none() || !has_project() {
            host.note_folder(&folder);
        }
    }
}

fn new_folders(command: &Command) -> Vec<String> {
    let operands = |valued| command.options(valued).operands;
    let words = match command.program.marked() {
        "mkdir" => operands("-m --mode"),
        "git" => return Vec::from_iter(Git::of(command).and_then(|git| new_checkout(&git))),
        "gh" => match operands("")[..] {
            ["repo", "clone", _, folder, ..] => vec![folder],
            ["repo", "clone", address] => vec![name_of_clone(address)],
            _ => Vec::new(),
        },
        "cp" if command.options("").has("-r -R -a --recursive") => Vec::from_iter(operands("").pop()),
        "unzip" => command.options("-d").values("-d"),
        "venv" | "virtualenv" => operands("-p --python --prompt"),
        "cargo" | "uv" => match operands("-p --python --name --edition --vcs")[..] {
            ["new" | "init" | "venv", folder] => vec![folder],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    words.into_iter().map(str::to_owned).collect()
}

fn new_checkout(git: &Git) -> Option<String> {
    let name = match git.action {
        "clone" => match git.options(CLONE_VALUED).operands[..] {
            [address] => name_of_clone(address),
            [_, folder] => folder,
            _ => return None,
        },
        "init" => git.options("-b --initial-branch --template").operands.first()?,
        "worktree" => match git.options("-b -B --reason").operands[..] {
            ["add", folder, ..] => folder,
            _ => return None,
        },
        _ => return None,
    };
    Some(path::join(&git.folder_from(git.command.cwd.marked())?, name))
}

fn name_of_clone(address: &str) -> &str {
    path::split(address).1.trim_end_matches(".git")
}

//! The real host's facts, in the kit's own types.

use crate::glue::hookbox::hook::{commands as wit, host, scripts, workspace};
use crate::scripts::{Script, ScriptKind, Step};
use crate::{
    Analysis, Assignment, CallDetails, Checkout, Command, CommandPath, FileKind, Gap, Machine, Mount, Piece, Place,
    Redirect, Word,
};

pub(crate) struct Imports;

impl Imports {
    pub(crate) fn analysis(&self) -> Analysis {
        let wit::Analysis { commands, gaps, understood, exact } = wit::analyse();
        Analysis { commands: each(commands, command), gaps: each(gaps, gap), understood, exact }
    }

    pub(crate) fn input_of(&self, index: usize) -> Option<Word> {
        wit::input(index as u32).map(word)
    }

    pub(crate) fn followed_scripts(&self) -> Vec<Script> {
        each(scripts::follow(), script)
    }

    pub(crate) fn appended_by(&self, index: usize) -> Vec<Word> {
        each(scripts::appended(index as u32), word)
    }

    pub(crate) fn is_malformed(&self) -> bool {
        scripts::has_syntax_error()
    }

    pub(crate) fn call_details(&self) -> CallDetails {
        host::details()
    }

    pub(crate) fn set_rule(&self, id: &str) {
        host::name_rule(id);
    }

    pub(crate) fn checkout_at(&self, path: &str) -> Option<Checkout> {
        workspace::git(path)
    }

    pub(crate) fn is_dirty_at(&self, path: &str) -> bool {
        workspace::is_dirty(path)
    }

    pub(crate) fn changes_at(&self, path: &str) -> Vec<String> {
        workspace::changed_files(path)
    }

    pub(crate) fn roots(&self) -> Vec<String> {
        workspace::project_roots()
    }

    pub(crate) fn files_of_agents(&self, kind: FileKind) -> Vec<String> {
        workspace::agent_files(kind)
    }

    pub(crate) fn relocations_of(&self, paths: &[String]) -> Vec<(String, String)> {
        workspace::relocations(paths)
    }

    pub(crate) fn has_folder(&self, path: &str) -> bool {
        workspace::is_folder(path)
    }
}

fn each<From, To>(items: Vec<From>, convert: fn(From) -> To) -> Vec<To> {
    items.into_iter().map(convert).collect()
}

fn script(script: scripts::Script) -> Script {
    Script {
        kind: match script.kind {
            scripts::ScriptKind::File => ScriptKind::File,
            scripts::ScriptKind::PackageScript => ScriptKind::PackageScript,
            scripts::ScriptKind::MakeTarget => ScriptKind::MakeTarget,
        },
        file: script.file,
        name: script.name,
        is_rewritten: script.is_rewritten,
        caller: command(script.caller),
        steps: each(script.steps, |step| Step {
            command: command(step.command),
            input: step.input.map(word),
            appended: each(step.appended, word),
            is_certain: step.is_certain,
        }),
        gaps: each(script.gaps, gap),
    }
}

fn command(command: wit::Command) -> Command {
    Command {
        program: word(command.program),
        written: word(command.written),
        args: each(command.args, word),
        cwd: word(command.cwd),
        cwd_if_cd_failed: command.cwd_if_cd_failed.map(word),
        assignments: each(command.assignments, |set| Assignment { name: set.name, value: word(set.value) }),
        redirects: each(command.redirects, |file| Redirect { writes: file.writes, target: word(file.target) }),
        machine: machine(command.machine),
        has_windows_paths: command.has_windows_paths,
        paths: each(command.paths, |path| CommandPath {
            access: path.access,
            written: word(path.written),
            resolved: word(path.resolved),
            is_guess: path.is_guess,
        }),
        urls: each(command.urls, word),
        place: command.place.map(|place| Place {
            start: place.start as usize,
            program_end: place.program_end as usize,
            end: place.end as usize,
        }),
    }
}

fn machine(machine: wit::Machine) -> Machine {
    match machine {
        wit::Machine::Local => Machine::Local,
        wit::Machine::Remote => Machine::Remote,
        wit::Machine::Container => Machine::Container,
        wit::Machine::NewContainer(mounts) => Machine::NewContainer(each(mounts, |mount| Mount {
            inside: word(mount.inside),
            outside: word(mount.outside),
        })),
    }
}

fn word(word: wit::Word) -> Word {
    match word {
        wit::Word::Known(text) => text.into(),
        wit::Word::Partial(pieces) => Word::from_pieces(pieces.into_iter().map(piece)),
    }
}

fn piece(piece: wit::Piece) -> Piece {
    match piece {
        wit::Piece::Text(text) => Piece::Text(text),
        wit::Piece::Unknown => Piece::Unknown,
        wit::Piece::Download(address) => Piece::Download(address),
        wit::Piece::SomeEntries => Piece::SomeEntries,
        wit::Piece::AllEntries => Piece::AllEntries,
        wit::Piece::Pipe => Piece::Pipe,
    }
}

fn gap(gap: wit::Gap) -> Gap {
    match gap {
        wit::Gap::Unread(cause) => Gap::Unread(cause),
        wit::Gap::UnlistedPaths(cause) => Gap::UnlistedPaths(cause),
        wit::Gap::UnknownCode => Gap::UnknownCode,
        wit::Gap::DownloadedCode(address) => Gap::DownloadedCode(address),
        wit::Gap::ForkBomb => Gap::ForkBomb,
    }
}

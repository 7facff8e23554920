//! The interface `commands`: the event's analysis in the guest's types.

use super::Guest;
use crate::backend::wasm::bindings::{commands as wit, types};
use shell_analysis::{Access, Command, CommandPath, Gap, Machine, Pattern, Piece, Word};

impl wit::Host for Guest {
    fn analyse(&mut self) -> wasmtime::Result<wit::Analysis> {
        let analysis = self.event()?.facts.analysis();
        Ok(wit::Analysis {
            commands: analysis.commands.iter().map(command).collect(),
            gaps: analysis.gaps.iter().map(gap).collect(),
            understood: analysis.understood,
            exact: analysis.exact,
        })
    }

    fn input(&mut self, index: u32) -> wasmtime::Result<Option<wit::Word>> {
        Ok(self.event()?.facts.followed().input(index as usize).map(word))
    }

    fn runs(&mut self, pattern: String) -> wasmtime::Result<Result<Option<wit::Found>, String>> {
        let analysis = self.event()?.facts.analysis();
        Ok(Pattern::parse(&pattern).map(|pattern| {
            let found = pattern.find(analysis)?;
            Some(wit::Found { is_certain: found.is_certain, commands: found.commands.iter().map(command).collect() })
        }))
    }
}

pub(super) fn command(command: &Command) -> wit::Command {
    let assignments = command.assignments.iter();
    let redirects = command.redirects.iter();
    wit::Command {
        program: word(&command.program),
        written: word(&command.written),
        args: command.args.iter().map(word).collect(),
        cwd: word(&command.cwd),
        cwd_if_cd_failed: command.cwd_if_cd_failed.as_ref().map(word),
        assignments: assignments
            .map(|set| wit::Assignment { name: set.name.clone(), value: word(&set.value) })
            .collect(),
        redirects: redirects.map(|file| wit::Redirect { writes: file.writes, target: word(&file.target) }).collect(),
        machine: machine(&command.machine),
        has_windows_paths: command.has_windows_paths,
        paths: command.paths.iter().map(path).collect(),
        urls: command.urls.iter().map(word).collect(),
        // An event is far smaller than 4 GiB.
        place: command.place.map(|place| wit::Place {
            start: place.start as u32,
            program_end: place.program_end as u32,
            end: place.end as u32,
        }),
    }
}

fn machine(machine: &Machine) -> wit::Machine {
    match machine {
        Machine::Local => wit::Machine::Local,
        Machine::Remote => wit::Machine::Remote,
        Machine::Container => wit::Machine::Container,
        Machine::NewContainer(mounts) => wit::Machine::NewContainer(
            mounts
                .iter()
                .map(|mount| wit::Mount { inside: word(&mount.inside), outside: word(&mount.outside) })
                .collect(),
        ),
    }
}

fn path(path: &CommandPath) -> wit::CommandPath {
    wit::CommandPath {
        access: match path.access {
            Access::Read => types::Access::Read,
            Access::Write => types::Access::Write,
            Access::Delete => types::Access::Delete,
        },
        written: word(&path.written),
        resolved: word(&path.resolved),
        is_guess: path.is_guess,
    }
}

pub(super) fn word(word: &Word) -> wit::Word {
    match word.known() {
        Some(text) => wit::Word::Known(text.into()),
        None => wit::Word::Partial(word.pieces().into_iter().map(piece).collect()),
    }
}

fn piece(piece: Piece) -> wit::Piece {
    match piece {
        Piece::Text(text) => wit::Piece::Text(text),
        Piece::Unknown => wit::Piece::Unknown,
        Piece::Download(address) => wit::Piece::Download(address),
        Piece::SomeEntries => wit::Piece::SomeEntries,
        Piece::AllEntries => wit::Piece::AllEntries,
        Piece::Pipe => wit::Piece::Pipe,
    }
}

pub(super) fn gap(gap: &Gap) -> wit::Gap {
    match gap {
        Gap::Unread(cause) => wit::Gap::Unread(cause.clone()),
        Gap::UnlistedPaths(cause) => wit::Gap::UnlistedPaths(cause.clone()),
        Gap::UnknownCode => wit::Gap::UnknownCode,
        Gap::DownloadedCode(address) => wit::Gap::DownloadedCode(address.clone()),
        Gap::ForkBomb => wit::Gap::ForkBomb,
    }
}

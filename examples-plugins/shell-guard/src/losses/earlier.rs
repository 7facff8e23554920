//! Hookbox reports on the disk as it is before the call. This allows for what the call's earlier steps do.

use super::effects::{self, Reach};
use super::history::History;
use super::{Risk, Target, files, fixed_start};
use crate::git::Git;
use hookbox_sdk::shell::{is_one_of, path};
use hookbox_sdk::undo::Loss;
use hookbox_sdk::{Access, Command, Host, Machine};

/// Each loss is compared with every path that is remembered. Past this many, anything may have changed.
const MAX_PATHS: usize = 100;

/// The steps of a call so far.
pub struct Earlier<'a> {
    host: &'a dyn Host,
    /// The steps that have not been looked at. Most calls lose nothing, and never need that.
    unread: Vec<&'a Command>,
    reach: Reach,
    written: Vec<String>,
    /// Where `mv` takes things from, and where it or `ln` puts them.
    moves: Vec<(String, String)>,
    /// What has been copied, moved or packed.
    saved: Vec<String>,
    history: History,
}

impl<'a> Earlier<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        let history = History::default();
        Self {
            host,
            unread: Vec::new(),
            reach: Reach::default(),
            written: Vec::new(),
            moves: Vec::new(),
            saved: Vec::new(),
            history,
        }
    }

    pub fn push(&mut self, command: &'a Command) {
        self.unread.push(command);
    }

    /// Marks the risks of the next step, and adds those that the earlier ones bring about.
    pub fn adjust(&mut self, risks: &mut Vec<Risk>) {
        if risks.is_empty() {
            return;
        }
        self.catch_up();
        let mut further = Vec::new();
        for risk in risks.iter_mut() {
            risk.is_foreseeable &= self.reach < Reach::Anything;
            if let Some(lost) = risk.path().map(|lost| self.resolve(lost)) {
                // A test's own files count only where a whole folder goes.
                let meets_own_files = self.reach == Reach::OwnFiles && self.host.is_folder(fixed_start(&lost));
                risk.is_foreseeable &= !meets_own_files && !self.written.iter().any(|written| overlap(written, &lost));
                let is_saved = self.saved.iter().any(|saved| path::covers(saved, &lost));
                risk.is_excused |= is_saved && matches!(risk.loss, Loss::Delete(_) | Loss::Overwrite(_));
                if !matches!(risk.loss, Loss::Unstage(_)) {
                    further.extend(self.moved_into(lost, risk.is_exact));
                }
            }
            further.extend(self.history.adjust(risk, self.host));
        }
        risks.append(&mut further);
    }

    /// Whether an earlier step may have put something older at or below the path, or a link to it.
    pub fn may_have_filled(&mut self, folder: &str) -> bool {
        self.catch_up();
        let folder = self.resolve(folder);
        self.reach == Reach::Anything || self.moves.iter().any(|(_, landing)| overlap(landing, &folder))
    }

    /// What is lost with a path because it has been moved there, also in several steps.
    fn moved_into(&self, lost: String, is_exact: bool) -> Vec<Risk> {
        let mut places = vec![lost];
        let mut risks = Vec::new();
        for (source, landing) in self.moves.iter().rev().filter(|(source, _)| !source.is_empty()) {
            if places.iter().any(|place| overlap(place, landing)) {
                let loses_all = places.iter().any(|place| path::covers(place, landing));
                risks.push(Risk::new(Loss::Delete(source.clone()), is_exact && loses_all));
                places.push(source.clone());
            }
        }
        risks
    }

    fn resolve(&self, glob: &str) -> String {
        path::resolve(glob, path::has_drive(glob), |known| self.host.resolve(known))
    }

    fn catch_up(&mut self) {
        for command in std::mem::take(&mut self.unread) {
            if command.machine == Machine::Local {
                self.read(command);
            }
            for paths in [&mut self.written, &mut self.saved] {
                if paths.len() > MAX_PATHS {
                    paths.clear();
                    self.reach = Reach::Anything;
                }
            }
        }
    }

    fn read(&mut self, command: &Command) {
        let git = Git::of(command);
        let reach = git.as_ref().map_or_else(|| effects::reach(command), |git| self.history.read(git, self.host));
        self.reach = self.reach.max(reach);
        let saves = is_one_of(command.program.marked(), "cp mv rsync scp tar zip");
        for used in &command.paths {
            // Git writes only what it has stored, and `mkdir` nothing that could be lost.
            let is_redirect = command.redirects.iter().any(|redirect| redirect.target == used.written);
            let writes = used.access == Access::Write && (is_redirect || git.is_none() && command.program != "mkdir");
            match Target::of(command, used.resolved.marked()) {
                Some(target) if writes => self.written.push(target.glob),
                Some(target) if saves && target.is_exact && used.access == Access::Read => self.saved.push(target.glob),
                None if writes && used.resolved.is_unknown() => self.reach = Reach::Anything,
                _ => {}
            }
        }
        if command.program == "mv" || command.program == "ln" {
            self.read_moves(command);
        }
    }

    fn read_moves(&mut self, command: &Command) {
        for transfer in files::transfers(command, self.host) {
            let resolved = |word: &str| Target::of(command, word).map(|target| self.resolve(&target.glob));
            // A link takes nothing from where it points.
            let source = if command.program == "mv" { resolved(transfer.source) } else { None };
            match resolved(&transfer.landing) {
                Some(landing) if self.moves.len() < MAX_PATHS => self.moves.push((source.unwrap_or_default(), landing)),
                _ => self.reach = Reach::Anything,
            }
        }
    }
}

/// Whether two globs may name the same file, or one a folder that holds the other.
fn overlap(one: &str, other: &str) -> bool {
    let (one, other) = (fixed_start(one), fixed_start(other));
    path::below(one, other).is_some() || path::below(other, one).is_some()
}

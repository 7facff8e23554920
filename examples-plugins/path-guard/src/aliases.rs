//! The usual names of a file that a symlink or a variable has put elsewhere, such as `~/.zshrc` for
//! `~/dotfiles/zsh`. The rules know files by those names.
//!
//! Finding them means listing folders, so each group of places is searched only when it may matter.

use crate::table::Table;
use crate::uses::Use;
use hookbox_sdk::shell::path;
use hookbox_sdk::{Event, Host};
use std::cell::OnceCell;
use std::collections::BTreeSet;

/// Parts of the names that credentials keep when they are linked into a project.
const CREDENTIAL_WORDS: &str = "auth aws config cred docker dot env gnupg gpg hosts id_ key kube login pass \
    secret ssh token";

/// Pairs of a usual place and the real one, in lower case.
type Relocations = Vec<(String, String)>;

/// The places from which each search starts.
pub struct UsualPlaces {
    user_settings: Vec<String>,
    /// These are relative to the project's root.
    project_settings: Vec<String>,
    system_settings: Vec<String>,
    credentials: Vec<String>,
}

impl UsualPlaces {
    pub fn new(table: &Table) -> Self {
        let of_agents = table.agent_settings.lines();
        let protected = table.protected.iter().flat_map(|(_, list)| list.lines()).chain(of_agents.clone());
        let of_project = of_agents.chain([".hookbox"]).filter(|place| place.starts_with('.') || !place.contains('/'));
        let of_system = protected.clone().filter(|place| place.starts_with('/'));
        Self {
            user_settings: without_repeats(protected.filter_map(in_home)),
            project_settings: without_repeats(of_project.map(String::from)),
            system_settings: without_repeats(of_system.map(|place| before_wildcard(place).to_owned())),
            credentials: without_repeats(table.credentials.lines().filter_map(in_home)),
        }
    }
}

fn without_repeats(places: impl Iterator<Item = String>) -> Vec<String> {
    places.collect::<BTreeSet<_>>().into_iter().collect()
}

pub struct Aliases<'a> {
    usual: &'a UsualPlaces,
    event: &'a Event,
    host: &'a dyn Host,
    of_user_settings: OnceCell<Relocations>,
    of_project_settings: OnceCell<Relocations>,
    of_system_settings: OnceCell<Relocations>,
    of_credentials: OnceCell<Relocations>,
}

impl<'a> Aliases<'a> {
    pub fn new(event: &'a Event, host: &'a dyn Host, usual: &'a UsualPlaces) -> Self {
        Self {
            usual,
            event,
            host,
            of_user_settings: OnceCell::new(),
            of_project_settings: OnceCell::new(),
            of_system_settings: OnceCell::new(),
            of_credentials: OnceCell::new(),
        }
    }

    /// The other names of the resolved `file`. It and they are in lower case.
    pub fn of(&self, how: Use, file: &str) -> Vec<String> {
        let mut relocations = Vec::new();
        let is_ordinary = self.is_ordinary_project_file(file);
        if how != Use::Read {
            relocations.extend(self.of_user_settings.get_or_init(|| self.find(&self.usual.user_settings)));
            relocations.extend(self.of_project_settings.get_or_init(|| self.find(&self.project_settings())));
        }
        if how != Use::Read && !is_ordinary {
            relocations.extend(self.of_system_settings.get_or_init(|| self.find(&self.usual.system_settings)));
        }
        if !is_ordinary {
            relocations.extend(self.of_credentials.get_or_init(|| self.find(&self.usual.credentials)));
        }
        relocations.into_iter().filter_map(|(usual, real)| alias(how, file, usual, real)).collect()
    }

    /// Whether it is in the project, and nothing in its name suggests credentials or dotfiles.
    fn is_ordinary_project_file(&self, file: &str) -> bool {
        let Event { project_root, home, .. } = self.event;
        let root = project_root.to_ascii_lowercase();
        let Some(inside) = path::below(file, &root) else {
            return false;
        };
        let is_suggestive = inside.ends_with("rc") || CREDENTIAL_WORDS.split(' ').any(|word| inside.contains(word));
        !is_suggestive && !path::split(&root).1.contains("dot") && path::below(home, project_root).is_none()
    }

    fn project_settings(&self) -> Vec<String> {
        let root = self.event.project_root.trim_end_matches('/');
        self.usual.project_settings.iter().map(|place| [root, "/", place].concat()).collect()
    }

    fn find(&self, places: &[String]) -> Relocations {
        let found = self.host.relocations(places).into_iter();
        found.map(|(usual, real)| (usual.to_ascii_lowercase(), real.to_ascii_lowercase())).collect()
    }
}

/// Where a listed place lies in the home folder, if it can be there.
fn in_home(place: &str) -> Option<String> {
    let inside = match place.strip_prefix("~/") {
        Some(inside) => inside,
        None if place.starts_with('.') => place,
        None => return None,
    };
    let known = before_wildcard(inside);
    (!known.is_empty()).then(|| ["~/", known].concat())
}

/// A listed place, or the folder in which its first wildcard is matched.
fn before_wildcard(place: &str) -> &str {
    match place.bytes().position(|byte| matches!(byte, b'*' | b'?')) {
        Some(wildcard) => place[..wildcard].rsplit_once('/').map_or("", |(folder, _)| folder),
        None => place.strip_suffix('$').unwrap_or(place),
    }
}

/// The name that `file` has through `usual`, which is really at `real`.
fn alias(how: Use, file: &str, usual: &str, real: &str) -> Option<String> {
    match path::below(file, real) {
        Some("") => Some(usual.to_owned()),
        Some(rest) => Some([usual, "/", rest].concat()),
        None => reaches(how, file, real).then(|| usual.to_owned()),
    }
}

/// A read or write reaches `target` only by naming it, perhaps with a glob. A delete can also name its folder.
pub fn reaches(how: Use, file: &str, target: &str) -> bool {
    let depth = |path: &str| path.matches('/').count();
    path::covers(file, target) && (how == Use::Replace || depth(file) == depth(target))
}

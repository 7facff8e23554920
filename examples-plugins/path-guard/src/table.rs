//! Matches paths against the lists in `rules`.

use crate::rules;
use crate::uses::Use;
use guard_common::policy::Rule;
use hookbox_sdk::shell::{is_one_of, mark, path};
use hookbox_sdk::{FileKind, usual_agent_files};
use std::ops::Range;

/// The lists, split up ahead of time.
pub struct Table {
    /// The agents' logins are among them.
    pub credentials: List,
    public: List,
    readable: List,
    pub protected: Vec<(&'static Rule, List)>,
    pub agent_settings: List,
}

pub struct List(Vec<Entry>);

struct Entry {
    line: String,
    anchor: Anchor,
    /// Where the line's components start and end.
    components: Range<usize>,
    /// The [`pairs`] that the first component of every match has.
    pairs: u64,
}

enum Anchor {
    Root,
    Home,
    Anywhere,
}

/// A path as components.
struct Target<'a> {
    components: Vec<&'a str>,
    /// How many of them make up a home folder, if it is in one.
    home: Option<usize>,
    has_glob: bool,
    /// The [`pairs`] of each component. They rule out nearly every entry without a closer look.
    pairs: Vec<u64>,
    all_pairs: u64,
}

/// The pairs of neighbouring characters in a name, hashed into bits.
fn pairs(name: &[u8]) -> u64 {
    let mut pairs = 0;
    for pair in name.windows(2).filter(|pair| !matches!(pair, [b'*' | b'?', _] | [_, b'*' | b'?'])) {
        pairs |= 1 << ((u32::from(pair[0]) * 31 + u32::from(pair[1])) % 64);
    }
    pairs
}

impl Table {
    pub fn new() -> Self {
        let protected = rules::PROTECTED.iter();
        let credentials = rules::CREDENTIALS.split_whitespace().map(String::from);
        Self {
            credentials: List::new(credentials.chain(usual_agent_files(FileKind::Logins)).collect()),
            agent_settings: List::new(usual_agent_files(FileKind::Settings)),
            public: List::of_words(rules::PUBLIC),
            readable: List::of_words(rules::READABLE),
            protected: protected.map(|(rule, list)| (*rule, List::of_words(list))).collect(),
        }
    }

    pub fn is_credential(&self, how: Use, file: &str, home: &str) -> bool {
        if usual_twin(file).is_some_and(|twin| self.is_credential(how, &twin, home)) {
            return true;
        }
        let mut target = Target::new(file, home);
        if !self.credentials.matches(&target, false) || is_presentation(file) {
            return false;
        }
        // A glob is harmless only if all that it matches is.
        target.has_glob = false;
        !(self.public.matches(&target, false) || how == Use::Read && self.readable.matches(&target, false))
    }

    pub fn for_change(&self, how: Use, file: &str, home: &str) -> Option<&'static Rule> {
        let target = Target::new(file, home);
        let own = self.protected.iter().map(|(rule, list)| (*rule, list));
        let mut lists = own.chain([(&rules::AGENT_SETTINGS, &self.agent_settings)]);
        let found = lists.find(|(_, list)| list.matches(&target, how == Use::Replace));
        found.map(|(rule, _)| rule).or_else(|| self.for_change(how, &usual_twin(file)?, home))
    }
}

/// Where Linux has a file that macOS or Windows keeps among the settings of apps.
fn usual_twin(file: &str) -> Option<String> {
    let folders = ["/library/application support/", "/library/preferences/", "/appdata/roaming/"];
    let (start, rest) = folders.iter().find_map(|folder| file.split_once(folder))?;
    let is_nested =
        folders.iter().any(|folder| rest.contains(&folder[1..]) || start.contains(folder.trim_end_matches('/')));
    (!is_nested).then(|| [start, "/.config/", rest].concat())
}

/// Keynote's files end in `.key` too.
fn is_presentation(file: &str) -> bool {
    const WORDS: &str = "slide* *slides deck decks talk talks presentation* keynote* pitch* lecture* webinar* roadmap";
    let Some(stem) = file.strip_suffix(".key") else {
        return false;
    };
    let (folder, name) = path::split(stem);
    let words = || name.split([' ', '-', '_']);
    let is_among_keys = name.contains('.')
        || words().any(|word| is_one_of(word, "key private secret server license licence api"))
        || folder.split('/').any(|part| is_one_of(part, ".ssh .gnupg ssl tls pki cert* keys secrets private"));
    let is_named = name.contains(' ') || words().chain([path::split(folder).1]).any(|word| is_one_of(word, WORDS));
    is_named && !is_among_keys
}

impl List {
    fn new(lines: Vec<String>) -> Self {
        Self(lines.into_iter().map(Entry::new).collect())
    }

    fn of_words(text: &str) -> Self {
        Self::new(text.split_whitespace().map(String::from).collect())
    }

    /// Its lines, in lower case.
    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|entry| entry.line.as_str())
    }

    /// With `or_holder`, a tool's own folder also matches, as `.claude` does `.claude/hooks`.
    fn matches(&self, target: &Target, or_holder: bool) -> bool {
        self.0.iter().filter(|entry| target.has_glob || entry.pairs & !target.all_pairs == 0).any(|entry| {
            let starts = match (&entry.anchor, target.home) {
                (Anchor::Root, _) => 1..2,
                (Anchor::Home, Some(home)) => home..home + 1,
                (Anchor::Home, None) => 0..0,
                (Anchor::Anywhere, _) => 0..target.components.len(),
            };
            let may_start = |start: &usize| {
                target.pairs.get(*start).is_some_and(|pairs| target.has_glob || entry.pairs & !pairs == 0)
            };
            let mut tails = starts.filter(may_start).map(|start| &target.components[start..]);
            tails.any(|tail| entry.matches(tail, target.has_glob, or_holder))
        })
    }
}

impl Entry {
    fn new(mut line: String) -> Self {
        line.make_ascii_lowercase();
        let (anchor, start) = match line.as_bytes() {
            [b'/', ..] => (Anchor::Root, 1),
            [b'~', b'/', ..] => (Anchor::Home, 2),
            _ => (Anchor::Anywhere, 0),
        };
        let end = line.len() - usize::from(line.ends_with('$'));
        let first = line.as_bytes()[start..end].split(|byte| *byte == b'/').next().unwrap_or_default();
        Self { anchor, components: start..end, pairs: pairs(first), line }
    }

    /// A name with a wildcard is that of a file.
    fn covers_below(&self) -> bool {
        !self.line.ends_with('$') && !self.line.starts_with('*')
    }

    fn matches(&self, tail: &[&str], has_glob: bool, or_holder: bool) -> bool {
        let path = &self.line[self.components.clone()];
        // A glob that is aimed at the entry counts, as `.env*`, `id_*` and `.kube/*` do. `*.json` and
        // `/etc/*` do not.
        let takes_globs = || has_glob && (path.starts_with('.') || path.starts_with("id_")) && !path.contains("*/");
        let mut both = tail.iter().zip(path.split('/')).enumerate();
        let have_same_names = both.all(|(index, (given, listed))| {
            let is_aimed = || (index > 0 || given.starts_with(&listed[..1])) && takes_globs();
            is_name(given, listed)
                || is_aimed()
                    && (given.starts_with(mark::ALL) || path::could_expand_to(given, listed.trim_end_matches('*')))
        });
        if !have_same_names {
            return false;
        }
        match tail.len().cmp(&path.split('/').count()) {
            std::cmp::Ordering::Less => {
                or_holder && tail.first().is_some_and(|name| name.starts_with('.') && *name != ".git")
            }
            std::cmp::Ordering::Equal => true,
            std::cmp::Ordering::Greater => self.covers_below(),
        }
    }
}

fn is_name(given: &str, listed: &str) -> bool {
    let (first, last) = (listed.as_bytes().first(), listed.as_bytes().last());
    // Most names differ at one end.
    let may_match = (first == Some(&b'*') || first == given.as_bytes().first())
        && (last == Some(&b'*') || last == given.as_bytes().last());
    may_match && path::matches(listed, given)
}

impl<'a> Target<'a> {
    fn new(file: &'a str, home: &str) -> Self {
        // On macOS, /etc and /var lead into /private.
        let public = |path: &'a str| path.strip_prefix("/private").filter(|rest| rest.starts_with("/etc"));
        let file = public(file).unwrap_or(file);
        let components: Vec<_> = file.split('/').collect();
        let home = match components[..] {
            _ if path::below(file, home).is_some() => Some(home.trim_end_matches('/').split('/').count()),
            [_, "home" | "users", _, ..] => Some(3),
            ["", "root", ..] => Some(2),
            // An unknown start, as in `$ZDOTDIR/.zshrc`, may be a home folder.
            [first, ..] if mark::is_unknown(first) => Some(1),
            _ => None,
        };
        let has_glob = file.bytes().any(|byte| matches!(byte.into(), '*' | '?' | '[' | mark::ALL));
        let pairs: Vec<_> = components.iter().map(|name| pairs(name.as_bytes())).collect();
        let all_pairs = pairs.iter().fold(0, |all, pairs| all | pairs);
        Self { components, home, has_glob, pairs, all_pairs }
    }
}

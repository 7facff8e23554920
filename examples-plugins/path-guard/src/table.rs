//! Matches paths against the lists in `rules`.

use crate::rules;
use crate::uses::Use;
use shell_analysis::policy::Rule;
use shell_analysis::{is_one_of, mark, path};

/// The lists, split up ahead of time.
pub struct Table {
    credentials: List,
    public: List,
    readable: List,
    protected: Vec<(&'static Rule, List)>,
}

pub struct List(Vec<Entry>);

struct Entry {
    anchor: Anchor,
    components: Vec<String>,
    covers_below: bool,
    /// Whether a glob that is aimed at the entry counts, as `.env*`, `id_*` and `.kube/*` do.
    /// `*.json` and `/etc/*` do not.
    takes_globs: bool,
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
fn pairs(name: &str) -> u64 {
    let mut pairs = 0;
    for pair in name.as_bytes().windows(2).filter(|pair| !matches!(pair, [b'*' | b'?', _] | [_, b'*' | b'?'])) {
        pairs |= 1 << ((u32::from(pair[0]) * 31 + u32::from(pair[1])) % 64);
    }
    pairs
}

impl Table {
    pub fn new() -> Self {
        let protected = rules::PROTECTED.iter();
        Self {
            credentials: List::new(rules::CREDENTIALS.split_whitespace()),
            public: List::new(rules::PUBLIC.split_whitespace()),
            readable: List::new(rules::READABLE.split_whitespace()),
            protected: protected.map(|(rule, list)| (*rule, List::new(list.split_whitespace()))).collect(),
        }
    }

    /// `logins` are those of the agents.
    pub fn is_credential(&self, how: Use, file: &str, home: &str, logins: &List) -> bool {
        let mut target = Target::new(file, home);
        if !self.credentials.matches(&target, false) && !logins.matches(&target, false) {
            return false;
        }
        // A glob is harmless only if all that it matches is.
        target.has_glob = false;
        !(self.public.matches(&target, false) || how == Use::Read && self.readable.matches(&target, false))
    }

    /// `settings` are those of the agents.
    pub fn for_change(&self, how: Use, file: &str, home: &str, settings: &List) -> Option<&'static Rule> {
        let target = Target::new(file, home);
        let own = self.protected.iter().map(|(rule, list)| (*rule, list));
        let mut lists = own.chain([(&rules::AGENT_SETTINGS, settings)]);
        let (rule, _) = lists.find(|(_, list)| list.matches(&target, how == Use::Replace))?;
        Some(rule)
    }
}

impl List {
    pub fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let entry = |line: &str| {
            let (anchor, rest) = match line.split_once('/') {
                Some(("", rest)) => (Anchor::Root, rest),
                Some(("~", rest)) => (Anchor::Home, rest),
                _ => (Anchor::Anywhere, line),
            };
            let components: Vec<_> = rest.trim_end_matches('$').split('/').map(str::to_ascii_lowercase).collect();
            Entry {
                anchor,
                pairs: pairs(&components[0]),
                takes_globs: is_one_of(&components[0], ".* id_*") && !rest.contains("*/"),
                components,
                // A name with a wildcard is that of a file.
                covers_below: !line.ends_with('$') && !line.starts_with('*'),
            }
        };
        Self(lines.map(entry).collect())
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
    fn matches(&self, tail: &[&str], has_glob: bool, or_holder: bool) -> bool {
        let fits = match tail.len().cmp(&self.components.len()) {
            std::cmp::Ordering::Less => {
                or_holder && tail.first().is_some_and(|name| name.starts_with('.') && *name != ".git")
            }
            std::cmp::Ordering::Equal => true,
            std::cmp::Ordering::Greater => self.covers_below,
        };
        let takes_globs = has_glob && self.takes_globs;
        let mut both = tail.iter().zip(&self.components).enumerate();
        fits && both.all(|(index, (given, listed))| {
            let is_aimed = takes_globs && (index > 0 || given.starts_with(&listed[..1]));
            is_name(given, listed)
                || is_aimed
                    && (given.starts_with(mark::ALL) || path::could_expand_to(given, listed.trim_end_matches('*')))
        })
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
            // Such as `$ZDOTDIR/.zshrc`.
            [first, ..] if mark::is_unknown(first) => Some(1),
            _ => None,
        };
        let has_glob = file.bytes().any(|byte| matches!(byte.into(), '*' | '?' | '[' | mark::ALL));
        let pairs: Vec<_> = components.iter().copied().map(pairs).collect();
        let all_pairs = pairs.iter().fold(0, |all, pairs| all | pairs);
        Self { components, home, has_glob, pairs, all_pairs }
    }
}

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

struct List(Vec<Entry>);

struct Entry {
    anchor: Anchor,
    components: Vec<&'static str>,
    covers_below: bool,
    /// The bit of its first letter, or all bits if it starts with a wildcard.
    initial: u128,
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
    /// The bits of its components' first letters. Few entries share one, so most need no look.
    initials: u128,
}

fn initial(name: &str) -> u128 {
    1 << (name.bytes().next().unwrap_or(0) % 128)
}

impl Table {
    pub fn new() -> Self {
        let protected = rules::PROTECTED.iter();
        Self {
            credentials: List::new(rules::CREDENTIALS),
            public: List::new(rules::PUBLIC),
            readable: List::new(rules::READABLE),
            protected: protected.map(|(rule, list)| (*rule, List::new(list))).collect(),
        }
    }

    pub fn is_credential(&self, how: Use, file: &str, home: &str) -> bool {
        let mut target = Target::new(file, home);
        if !self.credentials.matches(&target, false) {
            return false;
        }
        // A glob is harmless only if all that it matches is.
        target.has_glob = false;
        !(self.public.matches(&target, false) || how == Use::Read && self.readable.matches(&target, false))
    }

    pub fn for_change(&self, how: Use, file: &str, home: &str) -> Option<&'static Rule> {
        let target = Target::new(file, home);
        let mut lists = self.protected.iter();
        let (rule, _) = lists.find(|(_, list)| list.matches(&target, how == Use::Replace))?;
        Some(rule)
    }
}

impl List {
    fn new(text: &'static str) -> Self {
        let entry = |line: &'static str| {
            let (anchor, rest) = match line.split_once('/') {
                Some(("", rest)) => (Anchor::Root, rest),
                Some(("~", rest)) => (Anchor::Home, rest),
                _ => (Anchor::Anywhere, line),
            };
            Entry {
                anchor,
                components: rest.trim_end_matches('$').split('/').collect(),
                // A name with a wildcard is that of a file.
                covers_below: !line.ends_with('$') && !line.starts_with('*'),
                initial: if rest.starts_with('*') { u128::MAX } else { initial(rest) },
            }
        };
        Self(text.split_whitespace().map(entry).collect())
    }

    /// With `or_holder`, a tool's own folder also matches, as `.claude` does `.claude/hooks`.
    fn matches(&self, target: &Target, or_holder: bool) -> bool {
        self.0.iter().filter(|entry| target.has_glob || entry.initial & target.initials != 0).any(|entry| {
            let starts = match (&entry.anchor, target.home) {
                (Anchor::Root, _) => 1..2,
                (Anchor::Home, Some(home)) => home..home + 1,
                (Anchor::Home, None) => 0..0,
                (Anchor::Anywhere, _) => 0..target.components.len(),
            };
            let mut tails = starts.filter_map(|start| target.components.get(start..));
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
        // A glob counts if it is aimed at the entry, as `.env*`, `id_*` and `.kube/*` are.
        // `*.json` and `/etc/*` are not.
        let takes_globs = has_glob && is_one_of(self.components[0], ".* id_*");
        let mut pairs = tail.iter().zip(&self.components).enumerate();
        fits && pairs.all(|(index, (given, listed))| {
            let is_aimed = takes_globs && (index > 0 || given.starts_with(&listed[..1]));
            is_name(given, listed) || is_aimed && (given.starts_with(mark::ALL) || path::could_expand_to(given, listed))
        })
    }
}

fn is_name(given: &str, listed: &str) -> bool {
    let (first, last) = (listed.as_bytes().first(), listed.as_bytes().last());
    // This runs for every entry and component, and most differ at one end.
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
        let has_glob = file.contains(['*', '?', '[', mark::ALL]);
        let initials = components.iter().fold(0, |initials, name| initials | initial(name));
        Self { components, home, has_glob, initials }
    }
}

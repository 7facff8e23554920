//! Works out which policy is the current one, and who runs another.
//!
//! A digest does not tell how new a policy is. But machines move from older ones to newer ones.

use super::capped::{Capped, tidy};
use hookbox_engine::audit::Line;
use jiff::Timestamp;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The most pairs of a machine and a scope.
pub(super) const USE_LIMIT: usize = 100_000;
/// How many of the digests that a machine has run in one scope are kept.
pub(super) const DIGEST_LIMIT: usize = 8;

/// A part of the policy that machines should have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Shared,
    Own,
    /// A project is known by its folder's name, since its path differs between machines.
    Project(String),
}

impl Scope {
    fn name(&self) -> String {
        match self {
            Self::Shared => "shared".into(),
            Self::Own => "own".into(),
            Self::Project(name) => format!("project {name}"),
        }
    }
}

/// The digests that one machine has run in one scope. An empty one stands for no policy.
struct Use {
    machine: usize,
    scope: Scope,
    runs: Vec<Run>,
}

type ByScope<'a> = BTreeMap<&'a Scope, Vec<&'a Use>>;

struct Run {
    digest: String,
    first: Timestamp,
    last: Timestamp,
}

impl Use {
    fn newest(&self) -> &Run {
        self.runs.iter().max_by_key(|run| run.last).expect("a use is made for a line")
    }
}

/// A policy that some machines run.
#[derive(Serialize)]
pub(super) struct Policy {
    pub scope: String,
    pub digest: Option<String>,
    pub machines: usize,
    pub first: Timestamp,
    pub is_current: bool,
}

/// A policy that a machine runs in place of the current one.
#[derive(Serialize)]
pub(super) struct OldPolicy {
    pub scope: String,
    pub runs: Option<String>,
    pub current: String,
}

#[derive(Default)]
pub(super) struct Standings {
    pub policies: Vec<Policy>,
    /// Each with the place of its machine.
    pub old: Vec<(usize, OldPolicy)>,
}

#[derive(Default)]
pub(super) struct Rollouts(Capped<Use, USE_LIMIT>);

impl Rollouts {
    pub(super) fn refused(&self) -> u64 {
        self.0.refused
    }

    pub(super) fn add(&mut self, machine: usize, line: &Line) {
        // An older Hookbox did not say, and an event that could not be read has no project.
        if line.policy.is_empty() || line.fault.is_some() {
            return;
        }
        let parts = &line.policy_parts;
        let project = line.project.rsplit(['/', '\\']).next().unwrap_or_default();
        self.add_run(machine, ("shared", ""), || Scope::Shared, &parts.shared, line.time);
        self.add_run(machine, ("own", ""), || Scope::Own, &parts.own, line.time);
        self.add_run(machine, ("project", project), || Scope::Project(tidy(project)), &parts.project, line.time);
    }

    fn add_run(
        &mut self,
        machine: usize,
        key: (&str, &str),
        scope: impl FnOnce() -> Scope,
        digest: &str,
        time: Timestamp,
    ) {
        let Some(Use { runs, .. }) = self.0.row((machine, key), || Use { machine, scope: scope(), runs: Vec::new() })
        else {
            return;
        };
        // No real digest is longer.
        let digest = &digest[..digest.floor_char_boundary(64)];
        if let Some(run) = runs.iter_mut().find(|run| run.digest == digest) {
            run.first = run.first.min(time);
            run.last = run.last.max(time);
            return;
        }
        runs.push(Run { digest: digest.into(), first: time, last: time });
        runs.sort_by_key(|run| Reverse(run.last));
        runs.truncate(DIGEST_LIMIT);
    }

    /// `stated` is the current shared policy, if the user has named it. A project in which a machine
    /// has not worked since `recent` is not held against it, as its next pull may bring the policy.
    pub(super) fn standings(&self, stated: Option<&str>, recent: Timestamp) -> Standings {
        let mut by_scope = ByScope::new();
        for used in &self.0.rows {
            by_scope.entry(&used.scope).or_default().push(used);
        }
        let mut standings = Standings::default();
        for (scope, mut uses) in with_renamed_clones_joined(by_scope) {
            if matches!(scope, Scope::Project(_)) {
                uses.retain(|used| used.newest().last >= recent);
            }
            let fleet = Fleet::of(&uses);
            let current = match scope {
                Scope::Shared => stated.or(fleet.current()),
                // Users' own settings differ by right, unless they are how a team hands its policy out.
                Scope::Own if !standings.policies.is_empty() => None,
                Scope::Own => fleet.current().filter(|current| fleet.has_arrivals(current)),
                Scope::Project(_) => fleet.current(),
            };
            if let Some(current) = current {
                standings.add(scope, &uses, &fleet, current);
            }
        }
        standings
    }
}

/// A clone or worktree whose name no other machine has belongs to the project with which it has shared a policy.
fn with_renamed_clones_joined<'a>(by_scope: ByScope<'a>) -> ByScope<'a> {
    let mut scopes = Vec::from_iter(by_scope);
    scopes.sort_by_key(|(_, uses)| Reverse(uses.len()));
    let mut joined = ByScope::new();
    let mut project_with = BTreeMap::<&str, &Scope>::new();
    for (mut scope, uses) in scopes {
        if matches!(scope, Scope::Project(_)) {
            let digests = uses.iter().flat_map(|used| &used.runs).map(|run| run.digest.as_str());
            let digests: Vec<&str> = digests.filter(|digest| !digest.is_empty()).collect();
            if uses.len() == 1 {
                scope = digests.iter().find_map(|digest| project_with.get(digest).copied()).unwrap_or(scope);
            }
            for digest in digests {
                project_with.entry(digest).or_insert(scope);
            }
        }
        joined.entry(scope).or_default().extend(uses);
    }
    // A machine counts once, by the folder in which it worked last.
    for uses in joined.values_mut() {
        uses.sort_by_key(|used| (used.machine, Reverse(used.newest().last)));
        uses.dedup_by_key(|used| used.machine);
    }
    joined
}

impl Standings {
    fn add(&mut self, scope: &Scope, uses: &[&Use], fleet: &Fleet, current: &str) {
        let shown = |digest: &str| if digest.is_empty() { None } else { Some(tidy(digest)) };
        let is_old = |digest: &str| match scope {
            Scope::Own => !digest.is_empty() && fleet.moves(digest, current) > 0,
            _ => digest != current,
        };
        let mut policies = Vec::new();
        for (digest, machines) in &fleet.running {
            if *digest == current || is_old(digest) {
                let (first, is_current) = (fleet.first[digest], *digest == current);
                policies.push(Policy {
                    scope: scope.name(),
                    digest: shown(digest),
                    machines: *machines,
                    first,
                    is_current,
                });
            }
        }
        policies.sort_by_key(|policy| Reverse((policy.is_current, policy.machines)));
        self.policies.extend(policies);
        for used in uses.iter().filter(|used| is_old(&used.newest().digest)) {
            let old = OldPolicy { scope: scope.name(), runs: shown(&used.newest().digest), current: tidy(current) };
            self.old.push((used.machine, old));
        }
    }
}

/// The digests of one scope, over all machines.
#[derive(Default)]
struct Fleet<'a> {
    /// How many machines run each now.
    running: BTreeMap<&'a str, usize>,
    first: BTreeMap<&'a str, Timestamp>,
    /// How many machines ran the first digest before, and run the second now.
    moves: BTreeMap<(&'a str, &'a str), usize>,
}

impl<'a> Fleet<'a> {
    fn of(uses: &[&'a Use]) -> Self {
        let mut fleet = Self::default();
        for used in uses {
            let now = used.newest().digest.as_str();
            *fleet.running.entry(now).or_default() += 1;
            for run in &used.runs {
                let first = fleet.first.entry(&run.digest).or_insert(run.first);
                *first = run.first.min(*first);
                if run.digest != now {
                    *fleet.moves.entry((&run.digest, now)).or_default() += 1;
                }
            }
        }
        fleet
    }

    fn moves(&self, from: &str, to: &str) -> usize {
        self.moves.get(&(from, to)).copied().unwrap_or_default()
    }

    /// Whether machines have moved to it from a policy that others still run.
    fn has_arrivals(&self, digest: &str) -> bool {
        self.running.keys().any(|from| !from.is_empty() && self.moves(from, digest) > 0)
    }

    /// Whether more machines have left it for some other policy than have come back from that.
    fn is_superseded(&self, digest: &'a str) -> bool {
        let mut from_it = self.moves.range((digest, "")..).take_while(|((from, _), _)| *from == digest);
        from_it.any(|((_, to), count)| !to.is_empty() && *count > self.moves(to, digest))
    }

    /// Of those that are not superseded, the one on most machines, and then the newest.
    fn current(&self) -> Option<&'a str> {
        let policies = self.running.keys().copied().filter(|digest| !digest.is_empty());
        policies.max_by_key(|digest| (!self.is_superseded(digest), self.running[digest], self.first[digest]))
    }
}

//! The variables of one event. A call that reaches into several worktrees is judged once in each.

use crate::check::Needs;
use crate::condition::Expression;
use crate::facts::{self, Unknowns};
use crate::{doubt, functions, variables};
use cel::{Context, ResolveResult};
use hookbox_sdk::shell::host_of;
use hookbox_sdk::{Analysis, Checkout, Event, Host, Match, Result};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

/// What is the same in every worktree. It holds only the facts that some rule reads.
pub struct Setting<'a> {
    event: &'a Event,
    host: &'a dyn Host,
    needs: &'a Needs,
    pub analysis: Analysis,
    matches: BTreeMap<&'a str, Match>,
    /// The folders whose repository counts, and whether there is another that is not known.
    git_folders: (Vec<String>, bool),
}

impl<'a> Setting<'a> {
    pub fn new(event: &'a Event, host: &'a dyn Host, needs: &'a Needs) -> Self {
        let needs_commands =
            !needs.patterns.is_empty() || needs.reads_commands() || needs.reads("understood") || needs.reads_git();
        let analysis = if needs_commands && event.command().is_some() { host.analyse() } else { Analysis::default() };
        let matches =
            needs.patterns.iter().map(|(text, pattern)| (text.as_str(), pattern.test_all(&analysis))).collect();
        let git_folders = if needs.reads_git() { facts::git_folders(event, &analysis) } else { (Vec::new(), false) };
        Self { event, host, needs, analysis, matches, git_folders }
    }

    pub fn scopes(&'a self, functions: &'a Context<'static, 'static>) -> Vec<Scope<'a>> {
        let mut checkouts = Vec::new();
        for checkout in self.git_folders.0.iter().map(|folder| self.host.git(folder)) {
            if !checkouts.contains(&checkout) {
                checkouts.push(checkout);
            }
        }
        if checkouts.is_empty() {
            checkouts.push(None);
        }
        let all_roots = if self.needs.reads("project_root") { self.host.project_roots() } else { Vec::new() };
        let mut scopes = Vec::new();
        let commands = if self.needs.reads_commands() { &self.analysis.commands[..] } else { &[] };
        for root in variables::roots_in_use(self.event, commands, &all_roots) {
            scopes.extend(checkouts.iter().map(|checkout| Scope {
                setting: self,
                functions,
                project_root: root.to_owned(),
                checkout: checkout.clone(),
                is_dirty: Cell::new(None),
                as_written: RefCell::new(None),
                without_unknowns: RefCell::new(None),
            }));
        }
        scopes
    }

    /// Whether something that a rule reads is known only at run time.
    pub fn leaves_in_doubt(&self, needs: &Needs) -> bool {
        needs.patterns.keys().any(|pattern| self.matches[pattern.as_str()] == Match::Maybe)
            || doubt::is_left_by(&self.analysis, needs)
            || needs.reads("hosts") && facts::urls(self.event, &self.analysis).iter().any(|url| host_of(url).is_none())
            || needs.reads_git() && self.git_folders.1
    }

    /// Why that is so, to follow "because".
    pub fn cause_of_doubt(&self) -> String {
        self.analysis.gaps.first().map_or("a part of it is known only at run time", |gap| gap.cause()).to_owned()
    }
}

pub struct Scope<'a> {
    pub setting: &'a Setting<'a>,
    functions: &'a Context<'static, 'static>,
    project_root: String,
    checkout: Option<Checkout>,
    /// Finding this out can take longer than all else, so it waits until an answer depends on it.
    is_dirty: Cell<Option<bool>>,
    /// This and the next are made when they are first needed.
    as_written: RefCell<Option<Context<'a, 'static>>>,
    without_unknowns: RefCell<Option<Context<'a, 'static>>>,
}

impl<'a> Scope<'a> {
    /// Takes what is unknown for `null`, and for no match.
    pub fn evaluate(&self, expression: &Expression, needs: &Needs) -> Result<ResolveResult> {
        self.evaluate_in(Unknowns::Null, expression, needs)
    }

    /// Leaves what is unknown out. CEL then gives an error only if the answer depends on it.
    pub fn evaluate_without_unknowns(&self, expression: &Expression, needs: &Needs) -> Result<ResolveResult> {
        self.evaluate_in(Unknowns::Absent, expression, needs)
    }

    fn evaluate_in(&self, unknowns: Unknowns, expression: &Expression, needs: &Needs) -> Result<ResolveResult> {
        if needs.reads("git") {
            self.find_dirty();
        }
        let result = self.resolve(unknowns, expression)?;
        if result.is_err() && needs.reads("git.dirty") && self.find_dirty() {
            return self.resolve(unknowns, expression);
        }
        Ok(result)
    }

    /// Returns whether that is news.
    fn find_dirty(&self) -> bool {
        if self.is_dirty.get().is_some() {
            return false;
        }
        let is_dirty = self.checkout.as_ref().is_some_and(|checkout| self.setting.host.is_dirty(&checkout.root));
        self.is_dirty.set(Some(is_dirty));
        self.as_written.take();
        self.without_unknowns.take();
        true
    }

    fn resolve(&self, unknowns: Unknowns, expression: &Expression) -> Result<ResolveResult> {
        let slot = if unknowns == Unknowns::Null { &self.as_written } else { &self.without_unknowns };
        Ok(match &mut *slot.borrow_mut() {
            Some(context) => expression.resolve(context),
            empty => expression.resolve(empty.insert(self.context(unknowns)?)),
        })
    }

    fn context(&self, unknowns: Unknowns) -> Result<Context<'a, 'static>> {
        let Setting { event, host, needs, analysis, matches, git_folders } = self.setting;
        let mut values = variables::of(event, &self.project_root, needs)?;
        if needs.reads_details() {
            facts::add_details(&mut values, host.details());
        }
        facts::add_commands(&mut values, event, analysis, needs, unknowns);
        if needs.reads_git() && (unknowns == Unknowns::Null || !git_folders.1) {
            facts::add_git(&mut values, self.checkout.as_ref(), self.is_dirty.get());
        }
        let mut context = variables::context(self.functions, values);
        let known = matches.iter().filter(|(_, found)| unknowns == Unknowns::Null || **found != Match::Maybe);
        functions::set_matches(&mut context, known.map(|(pattern, found)| (*pattern, *found == Match::Yes)));
        Ok(context)
    }
}

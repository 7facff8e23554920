//! Code that is defined in one place and run in another: functions, aliases and traps.

use super::control::{Chance, Leaving};
use super::{Stdin, Walker, expand};
use crate::{Gap, Result, Shell, is_one_of, mark};
use shell_syntax::Simple;
use std::rc::Rc;

pub struct Function {
    body: Rc<str>,
    /// Where the body starts in the whole text.
    offset: Option<usize>,
    kind: Kind,
    /// The script that defines it.
    script: Option<usize>,
    shell: Shell,
}

/// An action of `trap`.
pub struct Trap {
    action: String,
    script: Option<usize>,
    /// Whether it is sure to run when its shell ends.
    is_certain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Uncalled,
    Called,
    Alias,
}

impl Walker<'_, '_> {
    pub(super) fn define(&mut self, name: &str, body: &str, offset: Option<usize>, kind: Kind) -> Result<()> {
        self.spend(body.len())?;
        let body = body.into();
        self.functions
            .insert(name.into(), Function { body, offset, kind, script: self.record.script(), shell: self.shell });
        Ok(())
    }

    /// Runs the function of that name, and says whether that takes the place of a program.
    pub(super) fn call(&mut self, name: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let Some(function) = self.functions.get_mut(name) else {
            return Ok(false);
        };
        // Only some shells expand aliases, so the program of that name may run instead.
        let is_function = function.kind != Kind::Alias;
        if is_function {
            function.kind = Kind::Called;
        }
        let Function { offset, script, shell, .. } = *function;
        let body = function.body.clone();
        if let Some((_, conditions)) = self.calls.iter().find(|(called, _)| called == name) {
            if is_function && self.concurrent && self.conditions == *conditions {
                self.record.add_gap(Gap::ForkBomb);
            }
            // The first call from within may have other arguments, so it is followed too.
            let is_first_from_within = self.calls.iter().filter(|(called, _)| called == name).count() == 1;
            if !is_function || args.is_empty() || !is_first_from_within {
                return Ok(false);
            }
        }
        let concurrent = std::mem::take(&mut self.concurrent);
        let outer_args = self.variables.get_or_unknown("@");
        self.spend(outer_args.len())?;
        self.variables.set("@", &expand::array(args));
        let (before, locals) = (self.variables.checkpoint(), self.locals.len());
        self.calls.push((name.into(), self.conditions));
        let exits = self.exits;
        let outer_shell = std::mem::replace(&mut self.shell, shell);
        let result = self.in_script(script, |walker| walker.code_at(offset, &body, stdin));
        self.shell = outer_shell;
        // It may have returned earlier, with another result.
        if self.exits > exits + usize::from(self.leaving.is_some()) {
            self.success = Chance::Unknown;
        }
        self.leaving.take_if(|leaving| *leaving != Leaving::Shell);
        self.calls.pop();
        for (name, value) in self.locals.split_off(locals).iter().rev() {
            self.variables.set(name, value);
        }
        // In the event's own text, an early `return` is not followed, so what the function sets is in doubt.
        if script.is_none() || shell != Shell::Posix {
            self.variables.forget_changes_since(before, false);
        }
        self.variables.set("@", &outer_args);
        self.concurrent = concurrent;
        result.map(|()| is_function)
    }

    /// Notes the values that a script's function hides with `local`, which come back when it returns.
    pub(super) fn make_local(&mut self, simple: &Simple) {
        if self.is_in_script() && !self.calls.is_empty() {
            let hidden = simple.locals.iter().map(|name| ((*name).to_owned(), self.variables.get_or_unknown(name)));
            self.locals.extend(hidden);
        }
    }

    /// Many agents keep their shell, so a later command could call these unseen.
    pub(super) fn call_the_uncalled(&mut self) -> Result<()> {
        let names: Vec<_> = self.functions.keys().cloned().collect();
        for name in names {
            if matches!(self.functions[&name], Function { kind: Kind::Uncalled, script: None, .. }) {
                self.run(&[name, mark::UNKNOWN.into()], None)?;
            }
        }
        Ok(())
    }

    pub(super) fn set_trap(&mut self, action: &str, signals: &[String]) -> Result<()> {
        self.spend(action.len() + size_of::<Trap>() + self.traps.len())?;
        let script = self.record.script();
        let is_for_exit = signals.iter().any(|signal| is_one_of(signal, "EXIT exit 0 SIGEXIT"));
        if is_for_exit {
            // It takes the place of the one before.
            for earlier in self.traps.iter_mut().filter(|trap| trap.script == script) {
                earlier.is_certain = false;
            }
        }
        if action == "-" {
            return Ok(());
        }
        self.traps.push(Trap { action: action.into(), script, is_certain: is_for_exit && !self.is_in_doubt() });
        Ok(())
    }

    /// Follows the traps beyond the first `inherited`.
    pub(super) fn run_traps(&mut self, inherited: usize) -> Result<()> {
        let success = self.success;
        for Trap { action, script, is_certain } in self.traps.split_off(inherited) {
            self.leaving = None;
            self.in_script(script, |walker| match is_certain {
                true => walker.code(&action, None),
                false => walker.in_doubt(|walker| walker.code(&action, None)),
            })?;
        }
        self.success = success;
        Ok(())
    }
}

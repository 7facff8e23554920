//! Code that is defined in one place and run in another: functions, aliases and traps.

use super::{Stdin, Walker, expand};
use crate::{Gap, Result, mark};
use std::rc::Rc;

pub struct Function {
    body: Rc<str>,
    /// Where the body starts in the whole text.
    offset: Option<usize>,
    kind: Kind,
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
        self.functions.insert(name.into(), Function { body, offset, kind });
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
        let (body, offset) = (function.body.clone(), function.offset);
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
        // In doubt afterwards, since the variables that it sets may be local.
        let before = self.variables.checkpoint();
        self.calls.push((name.into(), self.conditions));
        let result = self.code_at(offset, &body, stdin);
        self.calls.pop();
        self.variables.forget_changes_since(before);
        self.variables.set("@", &outer_args);
        self.concurrent = concurrent;
        result.map(|()| is_function)
    }

    /// Many agents keep their shell, so a later command could call these unseen.
    pub(super) fn call_the_uncalled(&mut self) -> Result<()> {
        let names: Vec<_> = self.functions.keys().cloned().collect();
        for name in names {
            if self.functions[&name].kind == Kind::Uncalled {
                self.run(&[name, mark::UNKNOWN.into()], None)?;
            }
        }
        Ok(())
    }

    /// Follows the traps beyond the first `inherited`.
    pub(super) fn run_traps(&mut self, inherited: usize) -> Result<()> {
        let actions = self.traps.split_off(inherited);
        actions.iter().try_for_each(|action| self.code(action, None))
    }
}

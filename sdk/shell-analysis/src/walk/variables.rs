//! Shell variables, with a journal so that a subshell costs only what it changes.

use crate::{mark, path};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A variable that is not here comes from the environment.
pub struct Variables {
    /// The values at the start. Most commands set nothing, and so need no map.
    home: Rc<str>,
    cwd: Rc<str>,
    values: BTreeMap<String, Rc<str>>,
    journal: Vec<(String, Option<Rc<str>>)>,
}

impl Variables {
    pub fn new(home: &str, cwd: &str) -> Self {
        Self { home: home.into(), cwd: cwd.into(), values: BTreeMap::new(), journal: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<Rc<str>> {
        self.values.get(name).cloned().or_else(|| match name {
            "HOME" => Some(self.home.clone()),
            "PWD" => Some(self.cwd.clone()),
            "USER" => Some(path::split(&self.home).1.into()),
            _ => None,
        })
    }

    /// The value, unless it is still the one that the shell started with.
    pub fn set_by_text(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|value| &**value)
    }

    pub fn cwd(&self) -> Rc<str> {
        self.values.get("PWD").unwrap_or(&self.cwd).clone()
    }

    pub fn get_or_unknown(&self, name: &str) -> Rc<str> {
        self.get(name).unwrap_or_else(|| mark::UNKNOWN.to_string().into())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.journal.push((name.into(), self.get(name)));
        self.values.insert(name.into(), value.into());
    }

    /// How many values are held, old ones included.
    pub fn size(&self) -> usize {
        self.values.len().max(self.journal.len())
    }

    pub fn checkpoint(&self) -> usize {
        self.journal.len()
    }

    /// Undoes every change since the checkpoint.
    pub fn restore(&mut self, checkpoint: usize) {
        while self.journal.len() > checkpoint
            && let Some((name, old)) = self.journal.pop()
        {
            match old {
                Some(old) => self.values.insert(name, old),
                None => self.values.remove(&name),
            };
        }
    }

    /// Makes unknown whatever has had its value changed since the checkpoint. A variable that had
    /// none keeps its new one, unless `forgets_new`.
    pub fn forget_changes_since(&mut self, checkpoint: usize, forgets_new: bool) {
        if self.journal.len() == checkpoint {
            return;
        }
        let mut before = BTreeMap::new();
        for (name, old) in self.journal.drain(checkpoint..).rev() {
            before.insert(name, old);
        }
        for (name, old) in before {
            if (forgets_new || old.is_some()) && old != self.get(&name) {
                let unknown = mark::UNKNOWN.to_string().into();
                self.values.insert(name.clone(), unknown);
            }
            self.journal.push((name, old));
        }
    }

    /// Drops every checkpoint.
    pub fn commit(&mut self) {
        self.journal.clear();
    }
}

//! The working folder, and where the shell would be if a `cd` failed.

use super::failures::UNCHECKED;
use super::{Stdin, Walker, expand, output};
use crate::{Options, Result, mark, path};
use shell_syntax::Statement;
use std::rc::Rc;

// No real variable can have these names. As variables, they end with their subshell.
const STACK: &str = "(folders of pushd)";
const FALLBACK: &str = "(folder if cd failed)";
const EXITS_ON_ERROR: &str = "(set -e)";

/// The most new folders that are remembered.
const MAX_MADE: usize = 100;

impl Walker<'_, '_> {
    /// `cd`, which may fail.
    pub(super) fn enter_folder(&mut self, target: Option<&str>) -> Result<()> {
        let (old, fallback) = (self.variables.cwd(), self.folder_if_cd_failed());
        self.change_folder(target)?;
        if fallback.is_some() {
            self.variables.set(FALLBACK, "");
        }
        let new = self.variables.cwd();
        let present = [&*old, self.first_folder, self.source.home, path::NEW_TEMP_FILE];
        let mut known = present.into_iter().chain(self.made_folders.iter().map(String::as_str));
        if !known.any(|folder| path::below(folder, &new).is_some()) {
            self.left_folder = fallback.or(Some(old.clone()));
        }
        Ok(())
    }

    pub(super) fn change_folder(&mut self, target: Option<&str>) -> Result<()> {
        let new = match target {
            None => self.variable("HOME"),
            Some("-") => self.variable("OLDPWD"),
            Some(target) => self.absolute(target),
        };
        let new = match new.len() {
            0 => "/",
            1..=path::MAX_LENGTH => &new,
            _ => output::UNKNOWN,
        };
        self.spend(new.len())?;
        self.variables.set("OLDPWD", &self.variables.cwd());
        self.variables.set("PWD", new);
        Ok(())
    }

    pub(super) fn push_folder(&mut self, target: Option<&str>) -> Result<()> {
        let stack = expand::array(&[self.variable(STACK), self.variable("PWD")]);
        self.spend(stack.len())?;
        self.variables.set(STACK, &stack);
        self.enter_folder(target)
    }

    pub(super) fn pop_folder(&mut self) -> Result<()> {
        let stack = self.variable(STACK);
        self.spend(stack.len())?;
        let (rest, top) = stack.rsplit_once(mark::NEXT).unwrap_or((&stack, &stack));
        self.variables.set(STACK, rest);
        self.variables.set("PWD", top);
        Ok(())
    }

    pub(super) fn make_folders(&mut self, args: &[String]) {
        let room = MAX_MADE - self.made_folders.len();
        for folder in Options::anywhere(args, "-m").operands.into_iter().take(room) {
            self.made_folders.push(self.absolute(folder));
        }
    }

    pub(super) fn exit_on_error(&mut self) {
        self.variables.set(EXITS_ON_ERROR, "");
    }

    pub(super) fn exits_on_error(&self) -> bool {
        self.variables.get(EXITS_ON_ERROR).is_some()
    }

    /// Notes that the commands go on whether or not a `cd` out of `folder` worked.
    pub(super) fn ignore_failed_cd(&mut self, folder: &str) {
        if !self.exits_on_error() {
            self.variables.set(FALLBACK, folder);
        }
    }

    /// Follows the condition of an `if` or `while`, which does check each `cd` and assignment in it.
    pub(super) fn condition(&mut self, list: &[Statement], stdin: Stdin) -> Result<()> {
        let before = self.folder_if_cd_failed();
        let unchecked = self.variables.get(UNCHECKED);
        self.list(list, stdin)?;
        if self.variables.get(UNCHECKED) != unchecked {
            self.variables.set(UNCHECKED, "");
        }
        if self.folder_if_cd_failed() != before {
            self.variables.set(FALLBACK, before.as_deref().unwrap_or(""));
        }
        Ok(())
    }

    pub(super) fn folder_if_cd_failed(&self) -> Option<Rc<str>> {
        self.variables.get(FALLBACK).filter(|folder| !folder.is_empty())
    }

    pub(super) fn absolute(&self, file: &str) -> String {
        path::normalize(&path::join(&self.variables.cwd(), file))
    }
}

//! A system on which Hookbox cannot confine a process.

use crate::refusal::Refused;
use crate::{Access, cannot_confine};
use hookbox_common::Result;
use std::path::Path;
use std::process::Command;

pub(crate) enum Enforcer {}

impl Enforcer {
    pub(crate) fn prepare(_access: &Access, _temp: &Path, _program: &Path) -> Result<(Self, Command)> {
        Err(cannot_confine("that takes Linux or macOS", "run the agent in WSL 2"))
    }

    pub(crate) fn watch(&mut self, _process: Result<u32, &std::io::Error>) -> Result<()> {
        match *self {}
    }

    pub(crate) fn refused(&self) -> Vec<Refused> {
        match *self {}
    }
}

//! What script files, package scripts and make targets have in common.

use super::Walker;
use crate::limits::MAX_SCRIPT_DEPTH;
use crate::{Error, Gap, Machine, Result, ScriptKind, is_one_of, mark, path};
use std::io::ErrorKind;
use std::mem::{replace, take};
use std::rc::Rc;

/// The names of variables whose values are kept from hooks, in capitals.
const SECRET_NAMES: &str = "*SECRET* *TOKEN* *PASS* *KEY* *CRED* *AUTH* *_PWD *_PW *DSN *_URL *_URI *WEBHOOK*";

/// A file that has been opened.
pub(super) struct Opened {
    /// Its resolved path.
    pub file: String,
    pub text: Result<String>,
}

impl Walker<'_, '_> {
    pub(super) fn is_in_script(&self) -> bool {
        self.record.script().is_some()
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        self.record.log.as_ref().is_some_and(|log| log.doubts > 0)
    }

    /// Whether a script that the current command runs is to be opened.
    pub(super) fn opens_scripts(&mut self) -> bool {
        *self.machine == Machine::Local && self.record.wants_script()
    }

    /// The arguments of the script or function being run, if it is known how many they are.
    pub(super) fn script_arguments(&self) -> Option<Rc<str>> {
        self.record.script()?;
        self.variables.get("@").filter(|arguments| !mark::is_unknown(arguments))
    }

    /// Reads a file as the commands so far have left it. Gives nothing if there is none to read.
    pub(super) fn open(&self, absolute: &str, limit: usize) -> Option<Opened> {
        if mark::is_in(absolute) || absolute.len() > path::MAX_LENGTH {
            return None;
        }
        let disk = self.record.disk;
        let file = path::resolve(absolute, path::has_drive(self.source.home), |known| disk.resolve(known));
        let saved = self.saved(absolute);
        let on_disk = if self.starts_on_disk(absolute) { disk.read(&file, limit) } else { Ok(Vec::new()) };
        let text = match on_disk {
            Ok(bytes) if bytes.contains(&0) => return None,
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned() + saved.unwrap_or_default()),
            Err(fault) if fault.kind() == ErrorKind::FileTooLarge => Err(Error::ScriptTooLarge),
            Err(_) => Ok(saved?.to_owned()),
        };
        // Reading counts even if nothing comes of it, since a loop may do it again and again.
        let spent = self.spend(text.as_ref().map_or(0, String::len) / 4);
        Some(Opened { file, text: spent.and(text) })
    }

    /// Follows one script. If it cannot be read to its end, that is noted, and what ran it goes on.
    pub(super) fn enter_script(
        &mut self,
        kind: ScriptKind,
        file: &str,
        name: &str,
        walk: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let key = (file.to_owned(), name.to_owned());
        // A script may run itself once with other arguments.
        if self.open_scripts.iter().filter(|open| **open == key).count() > 1 {
            return Ok(());
        }
        let script = self.record.start_script(kind, file, name)?;
        self.open_scripts.push(key);
        let (offset, span, line) = (self.offset.take(), self.span.take(), take(&mut self.line));
        let (output, concurrent, sourced_at) = (self.output.take(), take(&mut self.concurrent), self.sourced_at.take());
        let result = match self.open_scripts.len() {
            ..=MAX_SCRIPT_DEPTH => self.in_script(Some(script), walk),
            _ => Err(Error::ScriptsTooDeep),
        };
        (self.offset, self.span, self.line) = (offset, span, line);
        (self.output, self.concurrent, self.sourced_at) = (output, concurrent, sourced_at);
        self.open_scripts.pop();
        if let (Err(error), Some(log)) = (result, &mut self.record.log) {
            self.redirects.clear();
            log.add_gap(script, Gap::Unread(error.to_string()));
        }
        Ok(())
    }

    /// Follows text of a script that is already listed. With none, the text counts for whatever runs it.
    pub(super) fn in_script(
        &mut self,
        script: Option<usize>,
        walk: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (Some(log), Some(_)) = (&mut self.record.log, script) else {
            return walk(self);
        };
        let outer = replace(&mut log.current, script);
        let result = walk(self);
        if let Some(log) = &mut self.record.log {
            log.current = outer;
        }
        // All of the event's own text is followed, whatever a script does.
        if outer.is_none() {
            self.leaving = None;
        }
        result
    }

    /// Follows a part of a script that may not run.
    pub(super) fn in_doubt(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Some(log) = self.record.log.as_mut().filter(|log| log.current.is_some()) else {
            return walk(self);
        };
        log.doubts += 1;
        let result = walk(self);
        if let Some(log) = &mut self.record.log {
            log.doubts -= 1;
        }
        result
    }

    /// Follows what runs in a process of its own, which has none of this shell's functions.
    pub(super) fn new_process(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (functions, calls) = (take(&mut self.functions), take(&mut self.calls));
        let result = self.subshell(walk);
        (self.functions, self.calls) = (functions, calls);
        result
    }

    /// Whether a value that a script gives a variable may be a secret. Hooks need no grant to see
    /// the commands that it would end up in.
    pub(super) fn must_withhold(&self, name: &str, value: &str) -> bool {
        self.is_in_script() && self.may_be_secret(name, value, self.sourced_at == Some(self.calls.len()))
    }

    /// With `is_setting`, the value is from a file that another loads, as files of secrets are.
    pub(super) fn may_be_secret(&self, name: &str, value: &str, is_setting: bool) -> bool {
        if !is_setting && !is_one_of(&name.to_ascii_uppercase(), SECRET_NAMES) {
            return false;
        }
        let is_flag = matches!(value, "" | "0" | "1" | "true" | "false" | "yes" | "no");
        let is_ours =
            [self.source.home, self.source.project_root].iter().any(|root| path::below(value, root).is_some());
        // Base64 may start with a slash too, but not with a real folder.
        let top = value.strip_prefix('/').map(|rest| &value[..=rest.find('/').unwrap_or(rest.len())]);
        !(is_flag || is_ours || top.is_some_and(|top| self.record.disk.is_folder(top)))
    }
}

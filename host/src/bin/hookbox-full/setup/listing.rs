//! Finds the hooks in an agent's settings. The agents list them in groups, as flat entries or as
//! bare commands, and some mix these.

use super::registration::{Invocation, OR_REFUSE};
use super::targets::File;
use crate::edit::Document;
use anyhow::Result;
use serde_json::{Value, json};
use std::rc::Rc;

/// One hook in an agent's file.
#[derive(Clone)]
pub struct AgentHook {
    pub file: File,
    pub event: String,
    /// The place of its item in the event's list.
    pub item: usize,
    /// Its place within that item, if the item is a group.
    pub member: Option<usize>,
    /// Its own keys. A bare command becomes `{"command": ...}`.
    pub handler: Value,
    /// All that its file says.
    pub settings: Rc<Value>,
}

impl AgentHook {
    pub fn all(file: &File, settings: Value) -> Vec<Self> {
        let (settings, mut all) = (Rc::new(settings), Vec::new());
        for (event, items) in settings["hooks"].as_object().into_iter().flatten() {
            for (item, written) in items.as_array().into_iter().flatten().enumerate() {
                let hook = |member, handler| Self {
                    file: file.clone(),
                    event: event.clone(),
                    item,
                    member,
                    handler,
                    settings: settings.clone(),
                };
                match written["hooks"].as_array() {
                    Some(group) => all.extend(group.iter().enumerate().map(|(at, one)| hook(Some(at), one.clone()))),
                    None if written.is_string() => all.push(hook(None, json!({"command": written}))),
                    None => all.push(hook(None, written.clone())),
                }
            }
        }
        all
    }

    /// The hook that an item would be, were it all that the file listed.
    pub fn alone_in(file: &File, event: &str, item: &Value) -> Option<Self> {
        Self::all(file, json!({"hooks": {event: [item]}})).pop()
    }

    /// Its item, as it is written.
    pub fn written(&self) -> &Value {
        &self.settings["hooks"][&self.event][self.item]
    }

    pub fn matcher(&self) -> Option<&str> {
        self.written()["matcher"].as_str()
    }

    pub fn has_matcher(&self) -> bool {
        !matches!(self.matcher().map(str::trim), None | Some("" | "*" | ".*"))
    }

    /// The shell text or the program, under any agent's key for it.
    pub fn command(&self) -> Option<&str> {
        let own_shell = if cfg!(windows) { "powershell" } else { "bash" };
        ["exec", own_shell, "command"].iter().find_map(|key| self.handler[key].as_str())
    }

    /// How it starts `hookbox run`, if that is what it does.
    pub fn invocation(&self) -> Option<Invocation> {
        let command = self.command()?;
        let words = match self.handler["args"].as_array() {
            Some(args) => {
                let args = args.iter().filter_map(Value::as_str);
                std::iter::once(command).chain(args).map(String::from).collect()
            }
            // PowerShell needs `&` before a quoted program.
            None => shlex::split(command.trim_start_matches("& ").trim_end_matches(OR_REFUSE))?,
        };
        Invocation::of(words)
    }

    /// Whether it has Hookbox run the usual policy. One with `--config` is the user's own affair.
    pub fn is_registration(&self) -> bool {
        self.invocation().is_some_and(|invocation| invocation.is_plain())
    }

    /// The item with this hook alone in it.
    pub fn alone(&self) -> Value {
        let Some(group) = self.written().as_object().filter(|_| self.member.is_some()) else {
            return self.written().clone();
        };
        let own = |key: &str, value: &Value| if key == "hooks" { json!([self.handler]) } else { value.clone() };
        group.iter().map(|(key, value)| (key.clone(), own(key, value))).collect()
    }

    pub fn shares_item_with(&self, other: &Self) -> bool {
        (&self.file.path, &self.event, self.item) == (&other.file.path, &other.event, other.item)
    }
}

/// Takes hooks, in the order in which they are listed, out of their file. A group goes with its
/// last hook.
pub fn remove(document: &mut Document, hooks: &[&AgentHook]) -> Result<()> {
    for of_event in hooks.chunk_by(|one, next| one.event == next.event) {
        let (event, mut whole_items) = (of_event[0].event.as_str(), Vec::new());
        for together in of_event.chunk_by(|one, next| one.item == next.item) {
            let first = together[0];
            if first.written()["hooks"].as_array().is_none_or(|group| group.len() == together.len()) {
                whole_items.push(first.item);
            } else {
                let members: Vec<_> = together.iter().filter_map(|hook| hook.member).collect();
                document.remove_items(&["hooks", event, &first.item.to_string(), "hooks"], &members)?;
            }
        }
        document.remove_items(&["hooks", event], &whole_items)?;
    }
    Ok(())
}

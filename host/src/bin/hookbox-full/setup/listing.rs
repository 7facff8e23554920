//! Finds the hooks in an agent's settings. The agents list them in groups, as flat entries or as
//! bare commands, and some mix these.

use super::registration::Invocation;
use super::targets::File;
use crate::packages::edit::Document;
use anyhow::Result;
use serde_json::{Value, json};

/// One hook in an agent's file.
#[derive(Clone)]
pub struct Listed {
    pub file: File,
    pub event: String,
    /// The place of its item in the event's list.
    pub item: usize,
    /// Its place within that item, if the item is a group.
    pub member: Option<usize>,
    /// The item as it is written.
    pub written: Value,
    /// Its own keys. A bare command becomes `{"command": ...}`.
    pub handler: Value,
}

impl Listed {
    pub fn all(file: &File, settings: &Value) -> Vec<Self> {
        let mut all = Vec::new();
        for (event, items) in settings["hooks"].as_object().into_iter().flatten() {
            for (item, written) in items.as_array().into_iter().flatten().enumerate() {
                let listed = |member, handler| Self {
                    file: file.clone(),
                    event: event.clone(),
                    item,
                    member,
                    written: written.clone(),
                    handler,
                };
                match written["hooks"].as_array() {
                    Some(group) => all.extend(group.iter().enumerate().map(|(at, one)| listed(Some(at), one.clone()))),
                    None if written.is_string() => all.push(listed(None, json!({"command": written}))),
                    None => all.push(listed(None, written.clone())),
                }
            }
        }
        all
    }

    pub fn matcher(&self) -> Option<&str> {
        self.written["matcher"].as_str()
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
            None => shlex::split(command.trim_start_matches("& "))?,
        };
        Invocation::of(words)
    }

    /// Whether it has Hookbox run the usual policy. One with `--config` is the user's own affair.
    pub fn is_registration(&self) -> bool {
        self.invocation().is_some_and(|invocation| invocation.is_plain())
    }

    /// The item with this hook alone in it.
    pub fn alone(&self) -> Value {
        let mut item = self.written.clone();
        if self.member.is_some() {
            item["hooks"] = json!([self.handler]);
        }
        item
    }

    pub fn shares_item_with(&self, other: &Self) -> bool {
        (&self.file.path, &self.event, self.item) == (&other.file.path, &other.event, other.item)
    }
}

/// Takes hooks, in the order in which they are listed, out of their file. A group goes with its
/// last hook.
pub fn remove(document: &mut Document, hooks: &[&Listed]) -> Result<()> {
    for together in hooks.chunk_by(|one, next| one.shares_item_with(next)).rev() {
        let (first, item) = (together[0], together[0].item.to_string());
        if first.written["hooks"].as_array().is_none_or(|group| group.len() == together.len()) {
            document.remove(&["hooks", &first.event, &item])?;
            continue;
        }
        for member in together.iter().rev().filter_map(|hook| hook.member) {
            document.remove(&["hooks", &first.event, &item, "hooks", &member.to_string()])?;
        }
    }
    Ok(())
}

//! Finds the hooks in an agent's settings. The agents list them in groups, as flat entries or as
//! bare commands, and some mix these.

use super::Invocation;
use crate::agent_files::{Layout, Scope};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// One of an agent's settings files.
#[derive(Clone)]
pub struct File {
    /// The file's path.
    pub path: PathBuf,
    /// Whose settings it holds.
    pub scope: Scope,
    /// Whether it is usually committed.
    pub is_shared: bool,
    /// Whether it is the one that `install` writes to.
    pub takes_hookbox: bool,
    /// How it lists hooks.
    pub layout: Layout,
}

impl File {
    /// Any file that lists hooks by event, as Hookbox's own settings do.
    pub fn at(path: &Path, scope: Scope) -> Self {
        Self { path: path.into(), scope, is_shared: false, takes_hookbox: false, layout: Layout::ByEvent }
    }
}

/// One hook in an agent's file.
#[derive(Clone)]
pub struct AgentHook {
    /// The file that lists the hook.
    pub file: File,
    /// The agent's name for its event.
    pub event: String,
    /// The keys that lead to its list.
    pub list: Vec<String>,
    /// The place of its item in that list.
    pub item: usize,
    /// Its place within that item, if the item is a group.
    pub member: Option<usize>,
    /// Its own keys. A bare command becomes `{"command": ...}`.
    pub handler: Value,
    /// All that its file says.
    pub settings: Rc<Value>,
}

impl AgentHook {
    /// The hooks that a file's settings list.
    pub fn all(file: &File, settings: Value) -> Vec<Self> {
        let (settings, mut all) = (Rc::new(settings), Vec::new());
        for (list, items) in file.layout.lists(&settings) {
            for (item, written) in items.as_array().into_iter().flatten().enumerate() {
                let event = match file.layout {
                    Layout::OneList => written["event"].as_str().unwrap_or_default(),
                    _ => &list[list.len() - 1],
                };
                let hook = |member, handler| Self {
                    file: file.clone(),
                    event: event.into(),
                    list: list.clone(),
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
        let list = json!([file.layout.listed(event, item)]);
        let keys = file.layout.list_for(&Value::Null, event, false);
        Self::all(file, keys.iter().rev().fold(list, |inner, key| json!({ *key: inner }))).pop()
    }

    /// The list that it is in.
    pub fn neighbours(&self) -> &Value {
        self.list.iter().fold(&self.settings, |object, key| &object[key])
    }

    /// Its item, as it is written.
    pub fn written(&self) -> &Value {
        &self.neighbours()[self.item]
    }

    /// The matcher of its item.
    pub fn matcher(&self) -> Option<&str> {
        self.written()["matcher"].as_str()
    }

    /// Whether that matcher leaves anything out.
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
        let Some(args) = self.handler["args"].as_array() else {
            return Invocation::in_line(command);
        };
        Invocation::of(
            std::iter::once(command).chain(args.iter().filter_map(Value::as_str)).map(String::from).collect(),
        )
    }

    /// Whether it has Hookbox run the usual policy. One with `--config` is the user's own affair.
    pub fn is_registration(&self) -> bool {
        self.invocation().is_some_and(|invocation| invocation.is_plain())
    }

    /// The item with this hook alone in it.
    pub fn alone(&self) -> Value {
        let mut item = self.written().clone();
        if self.member.is_some() {
            item["hooks"] = json!([self.handler]);
        }
        item
    }

    /// Whether both are in one group.
    pub fn shares_item_with(&self, other: &Self) -> bool {
        (&self.file.path, &self.list, self.item) == (&other.file.path, &other.list, other.item)
    }
}

/// The first hook whose `type` the agent does not know.
pub(crate) fn unknown_type<'a>(hooks: impl IntoIterator<Item = &'a AgentHook>, known: &[&str]) -> Option<String> {
    let mut types = hooks.into_iter().filter_map(|hook| Some((hook.handler["type"].as_str()?, &hook.event)));
    let (kind, event) = types.find(|(kind, _)| !known.contains(kind))?;
    Some(format!("the hook of type `{kind}` under {event}"))
}

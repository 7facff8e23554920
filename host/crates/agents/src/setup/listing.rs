//! Finds the hooks in an agent's settings. The agents list them in groups, as flat entries or as
//! bare commands, and some mix these.

use super::{File, Invocation, Plugin};
use serde_json::{Value, json};
use std::rc::Rc;

/// The name of the set that holds Hookbox's entries, in a file of named sets.
const OWN_SET: &str = "hookbox";
/// The set into which other hooks go back.
const RETURNED_SET: &str = "hooks";

/// Where a file keeps its lists of hooks.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Under `hooks`, one for each event.
    ByEvent,
    /// One for each event at the root, unless the file has `hooks`.
    AtRoot,
    /// Each root key names a set, with one list for each event.
    NamedSets,
    /// `hooks` is the one list, and each item names its `event`.
    OneList,
    /// The file is Hookbox's plugin.
    Plugin(&'static Plugin),
}

impl Layout {
    /// The keys that lead to the list in which an item for this event belongs.
    pub fn list_for<'a>(self, settings: &Value, event: &'a str, is_hookbox: bool) -> Vec<&'a str> {
        match self {
            Self::AtRoot if settings.get("hooks").is_none() => vec![event],
            Self::NamedSets => vec![if is_hookbox { OWN_SET } else { RETURNED_SET }, event],
            Self::OneList => vec!["hooks"],
            _ => vec!["hooks", event],
        }
    }

    /// An item as this file lists it.
    pub fn listed(self, event: &str, item: &Value) -> Value {
        let (Self::OneList, Some(keys)) = (self, item.as_object()) else {
            return item.clone();
        };
        std::iter::once(("event".into(), event.into())).chain(keys.clone()).collect::<serde_json::Map<_, _>>().into()
    }

    /// Each list in a file, after the keys that lead to it.
    fn lists(self, settings: &Value) -> Vec<(Vec<String>, &Value)> {
        let below = |parent: Option<&str>| {
            let object = parent.map_or(settings, |parent| &settings[parent]).as_object().into_iter().flatten();
            let place = |event: &String| parent.map(String::from).into_iter().chain([event.clone()]).collect();
            object.map(|(event, list)| (place(event), list)).collect::<Vec<_>>()
        };
        match self {
            Self::AtRoot if settings.get("hooks").is_none() => below(None),
            Self::NamedSets => {
                settings.as_object().into_iter().flatten().flat_map(|(set, _)| below(Some(set))).collect()
            }
            Self::OneList => vec![(vec!["hooks".into()], &settings["hooks"])],
            Self::ByEvent | Self::AtRoot => below(Some("hooks")),
            Self::Plugin(_) => Vec::new(),
        }
    }
}

/// One hook in an agent's file.
#[derive(Clone)]
pub struct AgentHook {
    /// That file.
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

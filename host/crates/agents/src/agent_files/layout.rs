//! The ways in which the agents arrange a file of hooks.

use super::Plugin;
use serde_json::Value;

/// The name of the set that holds Hookbox's entries, in a file of named sets.
const OWN_SET: &str = "hookbox";
/// The set into which other hooks go back.
const RETURNED_SET: &str = "hooks";

/// Where a file keeps its lists of hooks.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Each event has a list under `hooks`.
    ByEvent,
    /// Each event has a list at the root, unless the file has `hooks`.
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
    pub(crate) fn lists(self, settings: &Value) -> Vec<(Vec<String>, &Value)> {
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

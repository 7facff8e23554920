//! Takes hooks out of an agent's settings.

use crate::edit::Document;
use anyhow::Result;
use hookbox_agents::setup::AgentHook;

/// Takes hooks, in the order in which they are listed, out of their file. A group goes with its
/// last hook.
pub(super) fn remove(document: &mut Document, hooks: &[&AgentHook]) -> Result<()> {
    for of_list in hooks.chunk_by(|one, next| one.list == next.list) {
        let list: Vec<&str> = of_list[0].list.iter().map(String::as_str).collect();
        let mut whole_items = Vec::new();
        for together in of_list.chunk_by(|one, next| one.item == next.item) {
            let first = together[0];
            if first.written()["hooks"].as_array().is_none_or(|group| group.len() == together.len()) {
                whole_items.push(first.item);
            } else {
                let members: Vec<_> = together.iter().filter_map(|hook| hook.member).collect();
                document.remove_items(&[&list[..], &[&first.item.to_string(), "hooks"]].concat(), &members)?;
            }
        }
        document.remove_items(&list, &whole_items)?;
    }
    Ok(())
}

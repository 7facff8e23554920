//! Ways in for `tests/fuzz`, to the formats that only the command line reads.

use crate::edit::Document;
use crate::packages::Pack;
use serde_json::json;
use std::path::Path;

/// Whether these bytes are a sound pack.
pub fn opens_as_pack(bytes: &[u8]) -> bool {
    Pack::open(bytes).is_ok()
}

/// Adds a hook to an agent's file, in memory. If that is not refused, the file must then hold it.
pub fn add_hook(path: &Path) {
    let hook = json!({"command": "hookbox run"});
    if let Ok(mut document) = Document::open(path)
        && document.push(&["hooks", "before"], &hook).is_ok()
    {
        let value = document.value().expect("an edit leaves the file readable");
        assert_eq!(value["hooks"]["before"].as_array().and_then(|hooks| hooks.last()), Some(&hook));
    }
}

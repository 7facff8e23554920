//! Writing and trying plugins and settings. Whatever needs a language's toolchain is in tests/kits.

mod cases;
mod init;
mod plugin;
mod replay;

use crate::support::{guest, tool, with};
use serde_json::{Value, json};

/// Settings under which a session may not fetch once it has read `.env`.
fn with_taint_guard() -> Value {
    let groups = json!([{"hooks": [{"type": "wasm", "module": guest("taint-guard")}]}]);
    json!({"defaults": false, "hooks": {"BeforeTool": groups, "AfterTool": groups}})
}

fn after_reading_secrets() -> Value {
    with(tool("read_file", json!({"file_path": ".env"})), json!({"event": "AfterTool"}))
}

//! Builds and embeds the built-in plugins, and links the `hookbox` executable for a fast start.

mod builtins;
mod linking;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
    let root = package.parent().expect("the package is in a workspace");
    write_bindgen(root, &out);
    builtins::embed(root, &out);
    linking::link_statically(&out);
}

/// `bindgen!` takes its path only as a literal.
fn write_bindgen(root: &Path, out: &Path) {
    let wit = root.join("wit");
    let invocation = format!(
        r#"wasmtime::component::bindgen!({{
            path: {wit:?},
            ownership: Borrowing {{ duplicate_if_necessary: false }},
            imports: {{
                "hookbox:hook/host.get-state": async | trappable,
                "hookbox:hook/host.set-state": async | trappable,
                default: trappable,
            }},
            exports: {{ default: async }},
        }});"#
    );
    write_if_changed(&out.join("bindgen.rs"), invocation.as_bytes());
}

fn write_if_changed(path: &Path, content: &[u8]) {
    if !fs::read(path).is_ok_and(|old| old == content) {
        fs::write(path, content).expect("the build folder is writable");
    }
}

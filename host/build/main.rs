//! Builds and embeds the built-in plugins, and links the `hookbox` executable for a fast start.

mod builtins;
mod linking;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
    let (carried, unpacked) = (package.join("sources"), out.join("sources"));
    let root = if carried.exists() {
        unpack(&carried, &unpacked);
        &unpacked
    } else {
        package.parent().expect("the package is in a workspace")
    };
    println!("cargo::rustc-env=HOOKBOX_SOURCES={}", root.display());
    watch(&root.join("sdk"));
    write_bindgen(root, &out);
    builtins::embed(root, &out);
    linking::link_statically(&out);
}

/// A published crate carries what a checkout has beside the package: see `dist/crate`. Cargo leaves
/// out any folder with a manifest in it, so those travel under another name.
fn unpack(carried: &Path, folder: &Path) {
    fs::create_dir_all(folder).expect("the build folder is writable");
    for entry in fs::read_dir(carried).expect("the sources are readable").flatten() {
        let copy = folder.join(entry.file_name().to_string_lossy().trim_end_matches(".carried"));
        if entry.path().is_dir() {
            unpack(&entry.path(), &copy);
        } else {
            write_if_changed(&copy, &fs::read(entry.path()).expect("the sources are readable"));
        }
    }
}

/// Reruns this script when a source in `folder` changes, but not for what tools leave there.
/// It names files, because Cargo would scan a named folder to any depth.
fn watch(folder: &Path) {
    for entry in fs::read_dir(folder).expect("the sources are readable").flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let is_leftover = ["node_modules", "target", "__pycache__"].iter().any(|leftover| name == *leftover);
        if !path.is_dir() {
            println!("cargo::rerun-if-changed={}", path.display());
        } else if !is_leftover && !name.as_encoded_bytes().starts_with(b".") {
            watch(&path);
        }
    }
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

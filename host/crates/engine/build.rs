//! Compiles the built-in plugins from their source, so that no `.wasm` is ever committed.

use sha2::{Digest, Sha256};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const NAMES: [&str; 7] = ["shell-guard", "path-guard", "secret-guard", "undo", "approve-safe", "rules", "tasks"];
const TARGET: &str = "wasm32-wasip2";

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
    let built = compile(package.ancestors().nth(3).expect("the package is in the workspace"), &out);
    println!("cargo::rustc-env=PROFILES_SHA256={}", digest_of_folder(&package.join("../agents/src")));
    let mut table = String::from("&[");
    for name in NAMES {
        let file = format!("{}.wasm", name.replace('-', "_"));
        let bytes = fs::read(built.join(&file)).expect("the plugin was built");
        let (copy, sha256) = (out.join(file), hex::encode(Sha256::digest(&bytes)));
        write_if_changed(&copy, &bytes);
        write!(table, "Builtin {{ name: {name:?}, sha256: {sha256:?}, bytes: include_bytes!({copy:?}) }},").unwrap();
    }
    write_if_changed(&out.join("builtins.rs"), format!("{table}]").as_bytes());
}

fn digest_of_folder(folder: &Path) -> String {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut digest = Sha256::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.expect("the source is readable");
        if entry.file_type().is_file() {
            digest.update(fs::read(entry.path()).expect("the source is readable"));
        }
    }
    hex::encode(digest.finalize())
}

fn compile(root: &Path, out: &Path) -> PathBuf {
    let sdk = ["sdk/rust/src", "sdk/rust/Cargo.toml", "sdk/shell-analysis", "sdk/shell-syntax"];
    for source in sdk.into_iter().chain(["sdk/secret-scan", "wit", "examples-plugins"]) {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    install_target();
    // OUT_DIR is <target>/<profile>/build/<package>/out. All profiles share one build of these.
    let target_dir = out.ancestors().nth(4).expect("OUT_DIR is in a target folder").join("plugins");
    let mut cargo = Command::new(env::var_os("CARGO").expect("Cargo sets it"));
    cargo.current_dir(root).args(["build", "--profile", "plugin", "--target", TARGET, "--target-dir"]).arg(&target_dir);
    for name in NAMES {
        cargo.args(["--package", name]);
    }
    // These are meant for the host's build.
    for variable in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"] {
        cargo.env_remove(variable);
    }
    let status = cargo.status().expect("Cargo starts");
    assert!(status.success(), "the built-in plugins did not build; they need `rustup target add {TARGET}`");
    target_dir.join(TARGET).join("plugin")
}

/// `cargo install` has no other way to ask for the guests' target.
fn install_target() {
    let mut rustc = Command::new(env::var_os("RUSTC").expect("Cargo sets it"));
    let libraries = rustc.args(["--print", "target-libdir", "--target", TARGET]).output().expect("rustc starts").stdout;
    if !Path::new(String::from_utf8_lossy(&libraries).trim()).exists() {
        // Without rustup, the build fails next and says what is missing.
        _ = Command::new("rustup").args(["target", "add", TARGET]).status();
    }
}

/// A file that is written again would have the whole crate compiled again.
fn write_if_changed(path: &Path, content: &[u8]) {
    if !fs::read(path).is_ok_and(|old| old == content) {
        fs::write(path, content).expect("the build folder is writable");
    }
}

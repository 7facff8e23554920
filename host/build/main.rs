//! On Linux, loading shared libraries takes longer than a guard does to run, so `hookbox` is a
//! static executable. It stays position-independent, which keeps address randomisation.
//!
//! `-C target-feature=+crt-static` would do this too, but a package cannot set it, and
//! `cargo install` ignores a repository's Cargo configuration.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Linker scripts that stand in for the shared libraries that Rust asks for.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc.a -l:libgcc_eh.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
];

fn main() {
    // The list of hot code is compiled into this script, so nothing else needs watching.
    println!("cargo::rerun-if-changed=Cargo.toml");
    let out = &PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    let target = env::var("TARGET").expect("Cargo sets it");
    let host = env::var("HOST").expect("Cargo sets it");
    // Each flag is tried on a program that must run here.
    if !target.contains("-linux-") || target.replace("-musl", "-gnu") != host.replace("-musl", "-gnu") {
        return;
    }
    let folder = out.join("static");
    std::fs::create_dir_all(&folder).expect("the build folder is writable");
    let mut flags = Vec::new();
    if target.ends_with("-gnu") {
        for (name, script) in STAND_INS {
            std::fs::write(folder.join(name), script).expect("the build folder is writable");
        }
        flags = vec![format!("-L{}", folder.display()), "-static-pie".into()];
        // Some distributions ship no static C library.
        if !works(&flags, out) {
            return;
        }
    }
    // Packed relocations need glibc 2.36, and not every linker takes the script.
    let is_release = env::var("PROFILE").as_deref() == Ok("release");
    for extra in ["-Wl,-z,pack-relative-relocs".into()].into_iter().chain(is_release.then(|| gather_hot_code(&folder)))
    {
        flags.push(extra);
        if !works(&flags, out) {
            flags.pop();
        }
    }
    let executable = env::var("CARGO_PKG_NAME").expect("Cargo sets it");
    for flag in flags {
        println!("cargo::rustc-link-arg-bin={executable}={flag}");
    }
}

/// A run uses a tenth of the code, and Linux maps 64 KiB around each page of it. Laying that tenth
/// side by side saves a tenth of the run. `tests/bench/order` writes the list, and a stale one only
/// saves less.
fn gather_hot_code(folder: &Path) -> String {
    let sections = include_str!("hot-code.txt").lines().map(|name| {
        if name.starts_with("libc.a:") {
            format!("*{name}(.text .text.*)\n")
        } else {
            format!("*(.text.{name} .text.unlikely.{name})\n")
        }
    });
    let script = format!("SECTIONS {{ .text.hot : {{\n{}}} }} INSERT BEFORE .text;\n", sections.collect::<String>());
    let path = folder.join("hot-code.ld");
    std::fs::write(&path, script).expect("the build folder is writable");
    format!("-T{}", path.display())
}

/// Whether a small program that unwinds links with these flags, and then runs.
fn works(flags: &[String], out: &Path) -> bool {
    let (source, program) = (out.join("probe.rs"), out.join("probe"));
    std::fs::write(&source, b"fn main() { assert!(std::panic::catch_unwind(|| panic!()).is_err()) }")
        .expect("the build folder is writable");
    let mut rustc = Command::new(env::var_os("RUSTC").expect("Cargo sets it"));
    rustc.arg(&source).arg("-o").arg(&program).args(flags.iter().map(|flag| format!("-Clink-arg={flag}")));
    rustc.arg("--target").arg(env::var_os("TARGET").expect("Cargo sets it"));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    succeeds(&mut rustc) && succeeds(&mut Command::new(&program))
}

//! On Linux, loading shared libraries takes longer than a guard does to run, so `hookbox` is a
//! static executable. It stays position-independent, which keeps address randomisation.
//!
//! `-C target-feature=+crt-static` would do this too, but a package cannot set it, and
//! `cargo install` ignores a repository's Cargo configuration.

use std::env;
use std::path::Path;
use std::process::Command;

/// Linker scripts that stand in for the shared libraries that Rust asks for.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc.a -l:libgcc_eh.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
];

pub fn link_statically(out: &Path) {
    let target = env::var("TARGET").expect("Cargo sets it");
    if !target.ends_with("-linux-gnu") || env::var("HOST").as_ref() != Ok(&target) {
        return;
    }
    let folder = out.join("static");
    std::fs::create_dir_all(&folder).expect("the build folder is writable");
    for (name, script) in STAND_INS {
        crate::write_if_changed(&folder.join(name), script.as_bytes());
    }
    let search = format!("-L{}", folder.display());
    // Packed relocations need glibc 2.36, and some distributions ship no static C library at all.
    let choices = [&[&search, "-static-pie", "-Wl,-z,pack-relative-relocs"][..], &[&search, "-static-pie"]];
    for flag in choices.into_iter().find(|flags| works(flags, out)).unwrap_or_default() {
        println!("cargo::rustc-link-arg-bin=hookbox={flag}");
    }
}

/// Whether a small program that unwinds links with these flags, and then runs.
fn works(flags: &[&str], out: &Path) -> bool {
    let (source, program) = (out.join("probe.rs"), out.join("probe"));
    crate::write_if_changed(&source, b"fn main() { assert!(std::panic::catch_unwind(|| panic!()).is_err()) }");
    let mut rustc = Command::new(env::var_os("RUSTC").expect("Cargo sets it"));
    rustc.arg(&source).arg("-o").arg(&program).args(flags.iter().map(|flag| format!("-Clink-arg={flag}")));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    succeeds(&mut rustc) && succeeds(&mut Command::new(&program))
}

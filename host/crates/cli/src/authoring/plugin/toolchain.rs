//! Installs and drives each language's tools. Whatever they print goes to stderr.

use super::folder::{Folder, Language};
use super::kits;
use crate::disk;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const RUST_TARGET: &str = "wasm32-wasip2";
const OLDEST_NODE: u32 = 20;
const VENV: &str = ".venv";

/// A program that the user has to install.
struct Tool {
    programs: &'static [&'static str],
    /// For each package manager, the command that installs it.
    commands: &'static [(&'static str, &'static str)],
    otherwise: &'static str,
}

const RUSTUP: &str = "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh";
const CARGO: Tool =
    Tool { programs: &["cargo"], commands: &[("winget", "winget install Rustlang.Rustup")], otherwise: RUSTUP };
const NODE: Tool = Tool {
    programs: &["node"],
    commands: &[
        ("brew", "brew install node"),
        ("winget", "winget install OpenJS.NodeJS.LTS"),
        ("dnf", "sudo dnf install nodejs npm"),
        ("pacman", "sudo pacman -S nodejs npm"),
        ("apk", "sudo apk add nodejs npm"),
    ],
    otherwise: "sudo apt-get install nodejs npm",
};
const NPM: Tool = Tool { programs: &["npm"], ..NODE };
const PYTHON: Tool = Tool {
    // On Windows, `python3` may only lead to the app store.
    programs: if cfg!(windows) { &["py", "python"] } else { &["python3", "python"] },
    commands: &[
        ("brew", "brew install python"),
        ("winget", "winget install Python.Python.3.13"),
        ("dnf", "sudo dnf install python3"),
        ("pacman", "sudo pacman -S python"),
        ("apk", "sudo apk add python3"),
    ],
    otherwise: "sudo apt-get install python3 python3-venv",
};

impl Tool {
    fn command(&self, folder: &Folder) -> Result<Command> {
        let found = self.programs.iter().find_map(|program| which::which(program).ok());
        let missing = || format!("`{}` is not installed. {}", self.programs[0], self.remedy());
        Ok(folder.command(&found.with_context(missing)?))
    }

    fn remedy(&self) -> String {
        let known = self.commands.iter().find(|(manager, _)| which::which(manager).is_ok());
        format!("To install it, run:\n  {}", known.map_or(self.otherwise, |(_, command)| command))
    }
}

impl Folder {
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.path).stdin(Stdio::null()).stdout(std::io::stderr()).stderr(Stdio::inherit());
        command
    }

    fn venv_python(&self) -> PathBuf {
        self.path.join(VENV).join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
    }
}

/// Installs what the build needs and the language's own package manager can give.
pub(super) fn install(folder: &Folder) -> Result<()> {
    match folder.language {
        Language::Rust => install_rust_target(folder),
        Language::Typescript => {
            let version = output(NODE.command(folder)?.arg("--version"))?;
            let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse().ok());
            ensure!(
                major >= Some(OLDEST_NODE),
                "Node {} is too old, for the kit needs {OLDEST_NODE}. To get a newer one, run:\n  \
                 npm install --global n && n lts",
                version.trim()
            );
            let lists = ["package.json", "package-lock.json", "hookbox-kit/sdk/typescript/package.json"];
            when_changed(folder, &lists, "node_modules", || {
                run(NPM.command(folder)?.args(["install", "--no-audit", "--no-fund"]))
            })
        }
        Language::Python => {
            let lists = ["requirements.txt", "hookbox-kit/sdk/python/requirements.txt"];
            when_changed(folder, &lists, VENV, || {
                run(PYTHON.command(folder)?.args(["-m", "venv", VENV]))
                    .map_err(|fault| anyhow::anyhow!("{fault}. Python may lack its `venv`. {}", PYTHON.remedy()))?;
                let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", lists[0]];
                run(folder.command(&folder.venv_python()).args(pip))
            })
        }
    }
}

fn install_rust_target(folder: &Folder) -> Result<()> {
    CARGO.command(folder)?;
    let mut rustc = folder.command(&std::env::var_os("RUSTC").map_or("rustc".into(), PathBuf::from));
    let libraries = output(rustc.args(["--print", "target-libdir", "--target", RUST_TARGET]))?;
    if Path::new(libraries.trim()).exists() {
        return Ok(());
    }
    let Ok(rustup) = which::which("rustup") else {
        bail!("Rust's target {RUST_TARGET} needs rustup. {}\n  rustup target add {RUST_TARGET}", CARGO.remedy());
    };
    run(folder.command(&rustup).args(["target", "add", RUST_TARGET]))
}

/// Installs into the folder `packages`, unless that has been done since the `lists` last changed.
fn when_changed(folder: &Folder, lists: &[&str], packages: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let digest = || -> String {
        lists
            .iter()
            .map(|list| hookbox_common::text::sha256(fs::read(folder.path.join(list)).unwrap_or_default()))
            .collect()
    };
    let mark = folder.path.join(packages).join(".hookbox-installed");
    if fs::read_to_string(&mark).is_ok_and(|installed| installed == digest()) {
        return Ok(());
    }
    anstream::eprintln!("Installing the pinned toolchain in {packages}/");
    install()?;
    fs::write(&mark, digest()).with_context(|| disk::cannot_write(&mark))
}

/// The component, as the toolchain makes it.
pub(super) fn compile(folder: &Folder) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let mut component = scratch.path().join("plugin.wasm");
    let kit = |part: &str| Path::new(kits::FOLDER).join(part);
    match folder.language {
        Language::Rust => component = cargo_build(folder)?,
        Language::Typescript => run(NODE.command(folder)?.arg(kit("sdk/typescript/build/main.js")).arg(&component))?,
        Language::Python => {
            let mut python = folder.command(&folder.venv_python());
            run(python.arg(kit("sdk/python/build.py")).arg(&component)).map_err(|_| failed("componentize-py"))?;
        }
    }
    fs::read(&component).with_context(|| disk::cannot_read(&component))
}

/// Only Cargo knows where its output goes.
fn cargo_build(folder: &Folder) -> Result<PathBuf> {
    let mut cargo = CARGO.command(folder)?;
    cargo.args(["build", "--lib", "--release", "--target", RUST_TARGET, "--message-format=json-render-diagnostics"]);
    let messages = output(&mut cargo)?;
    let mut artifacts = messages.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let component = artifacts.find_map(|artifact| {
        let mut files = artifact["filenames"].as_array()?.iter().filter_map(Value::as_str);
        files.find(|file| file.ends_with(".wasm")).map(PathBuf::from)
    });
    component.context(r#"Cargo made no .wasm; Cargo.toml needs `crate-type = ["cdylib"]` under `[lib]`"#)
}

fn run(command: &mut Command) -> Result<()> {
    finish(command).map(drop)
}

fn output(command: &mut Command) -> Result<String> {
    finish(command.stdout(Stdio::piped())).map(|stdout| String::from_utf8_lossy(&stdout).into())
}

fn finish(command: &mut Command) -> Result<Vec<u8>> {
    let program = Path::new(command.get_program()).to_owned();
    let output = command.output().with_context(|| format!("cannot start {}", program.display()))?;
    ensure!(output.status.success(), failed(&program.file_stem().unwrap_or_default().to_string_lossy()));
    Ok(output.stdout)
}

fn failed(program: &str) -> anyhow::Error {
    anyhow::anyhow!("`{program}` failed, as it says above")
}

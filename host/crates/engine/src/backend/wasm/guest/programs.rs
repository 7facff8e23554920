//! The interface `programs`: a plugin starts what its grant `run` names.

use super::{EventAccess, Guest};
use crate::backend::process::{self, End, Process};
use crate::backend::wasm::bindings::programs as wit;
use hookbox_common::{Context, Result, bail, error, paths, text};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

/// A project's own copy of a tool comes first, as it does under `npm run` or `uv run`.
const PROJECT_PROGRAMS: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];
/// The plugin's own timeout is what ends a program.
const NO_TIMEOUT: Duration = Duration::from_secs(u32::MAX as u64);

impl wit::Host for Guest {
    async fn run(&mut self, name: String, args: Vec<String>, stdin: String) -> wasmtime::Result<wit::ProgramOutput> {
        let limit = (self.limits.output_kib as usize) << 10;
        let mut process = self.event()?.process(&name)?;
        process.command.args(args);
        let output = process::run(process, stdin.as_bytes(), limit, NO_TIMEOUT).await?;
        let End::Exited(status) = output.end else {
            return Err(error!("its program would not stop printing").into());
        };
        Ok(wit::ProgramOutput {
            exit_code: exit_code(status),
            stdout: text::decode(&output.stdout).into(),
            stderr: text::decode(&output.stderr).into(),
            is_cut: output.is_cut,
            refusal: output.refusals.advice(),
        })
    }
}

impl EventAccess {
    fn process(&self, name: &str) -> Result<Process> {
        let Some(words @ [program, first_args @ ..]) = self.grants.run.get(name).map(Vec::as_slice) else {
            return Err(error!("it tried to start a program that its grant `run` does not name").with_detail(name));
        };
        if let Some(file) = &self.changed_script {
            bail!("its program did not run, because {file} has changed since it was approved; run `hookbox trust`");
        }
        let root = &self.program_root;
        let search_path = self.search_path()?;
        let program = find(program, &search_path, root)?;
        let mut process = if self.grants.unconfined {
            Process::unconfined(&program)
        } else {
            let mut process =
                Process::confined(&program, &self.grants, process::access(&self.folders, root, words, root))?;
            process.command.env("PATH", search_path);
            process
        };
        process.command.args(first_args).current_dir(root);
        Ok(process)
    }

    /// The agent can write the project's programs, so only a confined process is one of them.
    fn search_path(&self) -> Result<OsString> {
        let is_granted = |folder: &PathBuf| self.folders.each.iter().any(|granted| folder.starts_with(&granted.real));
        let mut folders = Vec::new();
        if !self.grants.unconfined {
            let own = PROJECT_PROGRAMS.iter().map(|folder| self.project_root.join(folder));
            folders.extend(own.filter(|folder| is_granted(folder) && folder.is_dir()));
        }
        let inherited = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        folders.extend(std::env::split_paths(&inherited).filter(|folder| folder.is_absolute()));
        std::env::join_paths(folders).context("the project's path cannot be put on PATH")
    }
}

fn find(program: &str, search_path: &OsString, root: &Path) -> Result<PathBuf> {
    let written = paths::absolute(program, Path::new(""), &paths::home());
    let found = which::which_in(written, Some(search_path), root);
    found.map_err(|_| error!("its program `{}` is not installed, or not on PATH", text::one_line(program)))
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}

//! The contents of files, where the command itself supplies them.
//!
//! A script that is written and then run in one command is followed like any other text.

use super::output::{self, UNKNOWN};
use super::{Stdin, Walker};
use crate::{Options, Result, mark, path};
use std::borrow::Cow;
use std::mem::replace;

/// The most files, and the most bytes of each, that are remembered.
const MAX_FILES: usize = 100;
const MAX_BYTES: usize = 64 << 10;

/// Tells a pipe or standard input from a file on disk.
pub fn streamed<'a>(file: &'a str, stdin: Stdin<'a>) -> Option<&'a str> {
    match file {
        "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => stdin,
        _ => file.strip_prefix(mark::PIPE),
    }
}

/// The file that `curl` or `wget` saves, and what stands for its contents.
fn saved_download<'a>(program: &str, args: &'a [String]) -> Option<(&'a str, String)> {
    let output = if program == "curl" { "-o --output" } else { "-O --output-document" };
    let options = Options::anywhere(args, output);
    let keeps_name = program == "wget" || options.has("-O --remote-name");
    let address = options.operands.iter().find(|word| word.contains("://")).filter(|_| keeps_name);
    let file = options.value(output).or(address.map(|address| path::split(address).1))?;
    (file != "-" && !file.starts_with("/dev/")).then(|| (file, output::download(options.operands.into_iter())))
}

impl Walker<'_> {
    /// What reading this file gives.
    pub(super) fn contents<'a>(&self, file: &'a str, stdin: Stdin<'a>) -> Cow<'a, str> {
        let saved = || self.saved(file).map(|text| text.to_owned().into());
        streamed(file, stdin).map(Cow::from).or_else(saved).unwrap_or(UNKNOWN.into())
    }

    pub(super) fn saved(&self, file: &str) -> Option<&str> {
        self.files.first_key_value()?;
        self.files.get(&self.absolute(file)).map(String::as_str)
    }

    /// Notes the folders and downloads that a program makes, and the downloads that it checks.
    pub(super) fn track_files(&mut self, program: &str, args: &[String]) {
        match program {
            "mkdir" => self.make_folders(args),
            "curl" | "wget" if self.files.len() < MAX_FILES => {
                if let Some((file, download)) = saved_download(program, args) {
                    self.files.insert(self.absolute(file), download);
                }
            }
            "less" | "more" | "vi" | "vim" | "nano" | "sha256sum" | "sha512sum" | "shasum" | "gpg" | "gpgv"
            | "cosign" | "minisign" => self.files.retain(|_, text| !text.starts_with(mark::DOWNLOAD)),
            _ => {}
        }
    }

    /// Remembers what `walk` prints as the contents of `file`.
    pub(super) fn save_output(
        &mut self,
        file: &str,
        stdin: Stdin,
        walk: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let file = self.absolute(file);
        let is_kept = self.files.len() < MAX_FILES
            && stdin.is_none_or(|input| input.len() < MAX_BYTES)
            && !file.starts_with("/dev/");
        let outer = replace(&mut self.output, is_kept.then(String::new));
        let result = walk(self);
        let printed = replace(&mut self.output, outer).unwrap_or_default();
        if !printed.is_empty() && !printed.starts_with(mark::UNKNOWN) {
            let text = self.files.entry(file).or_default();
            if text.len() + printed.len() < MAX_BYTES {
                *text += &printed;
            }
        }
        result
    }

    /// Follows `./script`, if that is shell that was written earlier.
    pub(super) fn run_saved_script(&mut self, words: &[String], stdin: Stdin) -> Result<bool> {
        let first_line = self.saved(&words[0]).and_then(|text| text.lines().next());
        let is_shell = |line: &str| {
            words[0].ends_with(".sh") || line.starts_with("#!") && line.split(' ').any(|word| word.ends_with("sh"))
        };
        if !first_line.is_some_and(is_shell) {
            return Ok(false);
        }
        self.posix_shell(words, stdin).map(|()| true)
    }

    /// The statements in the file that a database client is told to run.
    pub(super) fn saved_input(&self, program: &str, args: &[String]) -> Option<String> {
        const NAMES: &str = "-f -i --file";
        let file = matches!(program, "psql" | "sqlcmd" | "cqlsh" | "mongosh")
            .then(|| Options::anywhere(args, NAMES).value(NAMES))??;
        self.saved(file).map(str::to_owned)
    }
}

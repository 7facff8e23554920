//! The contents of files, where the command itself supplies them.
//!
//! A script that is written and then run in one command is followed like any other text. No file is
//! forgotten: what is remembered counts against the command's limit on text.

use super::output::{self, UNKNOWN};
use super::{Stdin, Walker};
use crate::{Options, Result, Shell, mark, path};
use std::borrow::Cow;
use std::mem::replace;

/// Looking through this many remembered files takes as long as reading one word.
const FILES_PER_WORD: usize = 16;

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
    let address = options.operands.iter().find(|word| keeps_name && word.contains("://"));
    let file = options.value(output).or(address.map(|address| path::split(address).1))?;
    (file != "-" && !file.starts_with("/dev/")).then(|| (file, output::download(options.operands.into_iter())))
}

fn is_worth_keeping(file: &str, text: &str) -> bool {
    !file.starts_with("/dev/") && text.contains(|char| char != mark::UNKNOWN && char != '\n')
}

impl Walker<'_, '_> {
    /// What reading this file gives.
    pub(super) fn contents<'a>(&self, file: &'a str, stdin: Stdin<'a>) -> Cow<'a, str> {
        self.known_contents(file, stdin).unwrap_or(UNKNOWN.into())
    }

    /// What reading this file gives, unless it was on the disk before the command.
    pub(super) fn known_contents<'a>(&self, file: &'a str, stdin: Stdin<'a>) -> Option<Cow<'a, str>> {
        let saved = || self.saved(file).map(|text| text.to_owned().into());
        streamed(file, stdin).map(Cow::from).or_else(saved)
    }

    pub(super) fn saved(&self, file: &str) -> Option<&str> {
        self.files.first_key_value()?;
        self.files.get(&self.absolute(file)).map(String::as_str)
    }

    /// Whether the file is as it was on the disk, apart from text that the command has added.
    pub(super) fn starts_on_disk(&self, file: &str) -> bool {
        self.saved(file).is_none() || self.extended_files.contains(&self.absolute(file))
    }

    /// Notes the folders, copies and downloads that a program makes, the downloads that it checks, and
    /// whether it may change the branch.
    pub(super) fn track_files(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<()> {
        match program {
            "mkdir" => self.make_folders(args),
            "git" | "gh" => {
                let switches = |arg: &String| matches!(arg.as_str(), "checkout" | "switch" | "rebase" | "-m" | "-M");
                self.has_switched_branch |= args.iter().any(switches) && !args.iter().any(|arg| arg == "commit");
            }
            "curl" | "wget" => {
                if let Some((file, download)) = saved_download(program, args) {
                    self.files.insert(self.absolute(file), download);
                }
            }
            "tee" => {
                for file in Options::anywhere(args, "").operands {
                    self.append(self.absolute(file), stdin.unwrap_or(""))?;
                }
            }
            "cp" | "mv" if !self.files.is_empty() => self.copy_saved(args)?,
            "less" | "more" | "vi" | "vim" | "nano" | "sha256sum" | "sha512sum" | "shasum" | "gpg" | "gpgv"
            | "cosign" | "minisign" => {
                self.budget.words.spend(self.files.len() / FILES_PER_WORD)?;
                self.files.retain(|_, text| !text.starts_with(mark::DOWNLOAD));
            }
            _ => {}
        }
        Ok(())
    }

    /// The destination may be a file or a folder, so the text is remembered for both.
    fn copy_saved(&mut self, args: &[String]) -> Result<()> {
        let mut options = Options::anywhere(args, "-t --target-directory");
        let Some(destination) = options.take_destination() else {
            return Ok(());
        };
        for source in options.operands {
            // A download that is put in its place is being installed, and not run unread.
            if let Some(text) = self.saved(source).filter(|text| !text.starts_with(mark::DOWNLOAD)) {
                let text = text.to_owned();
                self.append(self.absolute(destination), &text)?;
                self.append(self.absolute(&path::join(destination, path::split(source).1)), &text)?;
            }
        }
        Ok(())
    }

    fn append(&mut self, file: String, text: &str) -> Result<()> {
        if is_worth_keeping(&file, text) {
            self.spend(text.len())?;
            self.files.entry(file).or_default().push_str(text);
        }
        Ok(())
    }

    /// Remembers what `walk` prints as the contents of `file`.
    pub(super) fn save_output(
        &mut self,
        file: &str,
        appends: bool,
        walk: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let file = self.absolute(file);
        let outer = replace(&mut self.output, (!file.starts_with("/dev/")).then(String::new));
        let result = walk(self);
        let printed = replace(&mut self.output, outer).unwrap_or_default();
        if is_worth_keeping(&file, &printed) {
            if appends && !self.files.contains_key(&file) {
                self.extended_files.insert(file.clone());
            }
            // Printing it has already counted against the limit.
            self.files.entry(file).or_default().push_str(&printed);
        }
        result
    }

    /// Follows `./script`, if it was written earlier.
    pub(super) fn run_saved_script(&mut self, words: &[String], stdin: Stdin) -> Result<bool> {
        let Some(first_line) = self.saved(&words[0]).and_then(|text| text.lines().next()) else {
            return Ok(false);
        };
        self.spend(first_line.len())?;
        let names_shell = words[0].ends_with(".sh") || first_line.split(' ').any(|word| word.ends_with("sh"));
        let is_for_fish = first_line.starts_with("#!") && first_line.ends_with("fish");
        match first_line.strip_prefix("#!") {
            Some(interpreter) if !names_shell => {
                let line: Vec<_> = interpreter.split_whitespace().map(str::to_owned).chain(words.to_vec()).collect();
                self.run(&line, stdin)?;
            }
            None if first_line.starts_with(mark::DOWNLOAD) && !words[0].ends_with(".sh") => return Ok(false),
            // A shell runs a file that names no interpreter itself.
            _ => self.shell_program(if is_for_fish { Shell::Fish } else { Shell::Posix }, words, stdin)?,
        }
        Ok(true)
    }

    /// The statements in the file that a database client is told to run.
    pub(super) fn saved_input(&self, program: &str, args: &[String], stdin: Stdin) -> Option<String> {
        const NAMES: &str = "-f -i --file";
        let file = matches!(program, "psql" | "sqlcmd" | "cqlsh" | "mongosh")
            .then(|| Options::anywhere(args, NAMES).value(NAMES))??;
        self.known_contents(file, stdin).map(Cow::into_owned)
    }
}

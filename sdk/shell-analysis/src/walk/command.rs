//! One command: its redirections, assignments and words, and what it then runs.

use super::{Stdin, Walker, expand};
use crate::limits::MAX_NAMES;
use crate::{Command, Error, Redirect, Result, Step, mark};
use hookbox_sdk::Shell;
use shell_syntax::{Assignment, Node, Part, Redirection, Stage, Value, Word};
use std::borrow::Cow;

/// In a working folder with a longer name than this, each word counts several times.
const ORDINARY_FOLDER: usize = 256;

impl Walker<'_> {
    pub(super) fn stage(&mut self, stage: &Stage, stdin: Stdin) -> Result<()> {
        self.budget.commands.spend(1)?;
        if self.variables.size().max(self.functions.len()) > MAX_NAMES {
            return Err(Error::TooManyNames);
        }
        if self.is_guess && self.shell == Shell::Posix && starts_with_keyword(&stage.node) {
            return Ok(());
        }
        let mut stdin = stdin.map(Cow::Borrowed);
        let mut redirects = Vec::new();
        let mut saved_to = None;
        for redirection in &stage.redirections {
            match redirection {
                Redirection::HereString(word) => stdin = Some(self.text(word)?.into()),
                Redirection::HereDocument(document) if document.expands => {
                    stdin = Some(self.interpolate(document.body.get())?);
                }
                Redirection::HereDocument(document) => stdin = Some(document.body.get().into()),
                Redirection::Read(word) => {
                    let target = self.text(word)?;
                    let contents = self.contents(&target, None).into_owned();
                    self.spend(contents.len())?;
                    stdin = Some(contents.into());
                    redirects.push(Redirect { writes: false, target });
                }
                Redirection::Write { target, is_stdout } => {
                    let target = self.text(target)?;
                    if *is_stdout {
                        saved_to = Some(target.clone());
                    }
                    redirects.push(Redirect { writes: true, target });
                }
            }
        }
        if !redirects.is_empty() {
            self.report("", &[], &redirects, None)?;
        }
        let stdin = stdin.as_deref();
        match saved_to {
            Some(file) => self.save_output(&file, |walker| walker.node(&stage.node, stdin)),
            None => self.node(&stage.node, stdin),
        }
    }

    pub(super) fn simple(&mut self, assignments: &[Assignment], words: &[Word], stdin: Stdin) -> Result<()> {
        if self.shell == Shell::Powershell
            && let Some(stdin) = stdin
        {
            self.variables.set("_", stdin.trim_end());
        }
        let fields = self.fields(words)?;
        let before = self.variables.checkpoint();
        for assignment in assignments {
            let mut value = match &assignment.value {
                Value::Scalar(word) => self.text(word)?,
                Value::Array(words) => expand::array(&self.fields(words)?),
            };
            if assignment.appends {
                if matches!(assignment.value, Value::Array(_)) {
                    value.insert(0, mark::NEXT);
                }
                value.insert_str(0, &self.read_variable(assignment.name)?);
                self.spend(value.len())?;
            }
            self.assign(assignment.name, &value);
        }
        self.run(&fields, stdin)?;
        if stdin.is_some_and(|input| input.starts_with(mark::DOWNLOAD)) {
            // As in `curl ... | tee >(sh)`.
            for part in words.iter().flatten() {
                if let Part::Pipe(list) = part {
                    self.capture(|walker| walker.list(list, stdin))?;
                }
            }
        }
        // What these set outlasts them, as in `IFS= read line`.
        let is_scoped = |program: &String| !matches!(program.as_str(), ":" | "read" | "cd" | "eval");
        if !assignments.is_empty() && fields.first().is_some_and(is_scoped) {
            self.variables.restore(before);
        }
        Ok(())
    }

    /// Runs a function, builtin or program.
    pub(super) fn run(&mut self, words: &[String], stdin: Stdin) -> Result<()> {
        let [name, args @ ..] = words else {
            return Ok(());
        };
        if let Some(address) = name.strip_prefix(mark::DOWNLOAD) {
            (self.visit)(Step::RunDownload(address));
            return Ok(());
        }
        self.budget.words.spend(words.len())?;
        self.nested(|walker| {
            if walker.call(name, args, stdin)? {
                return Ok(());
            }
            if name.contains('/') && walker.run_saved_script(words, stdin)? {
                return Ok(());
            }
            let program = program_name(name);
            if walker.cmdlet(&program, args, stdin)? {
                return Ok(());
            }
            let script = walker.saved_input(&program, args);
            walker.report(&program, args, &[], script.as_deref().or(stdin))?;
            walker.track_files(&program, args, stdin)?;
            let followed = walker.builtin(&program, args, stdin)?
                || walker.wrapper(&program, args, stdin)?
                || walker.container(&program, args, stdin)?
                || walker.interpreter(&program, args, stdin)?;
            if followed {
                return Ok(());
            }
            walker.print_output_of(&program, args, stdin)
        })
    }

    fn report(&mut self, program: &str, args: &[String], redirects: &[Redirect], stdin: Stdin) -> Result<()> {
        let (cwd, cwd_if_cd_failed) = (self.variables.cwd(), self.folder_if_cd_failed());
        // Guards join each word to the folder and may scan the input, which loops multiply.
        self.budget
            .words
            .spend((1 + args.len() + redirects.len()) * (cwd.len().saturating_sub(ORDINARY_FOLDER) / 16))?;
        self.spend(stdin.map_or(0, str::len) / 4)?;
        (self.visit)(Step::Run(&Command {
            program,
            args,
            redirects,
            stdin,
            cwd: &cwd,
            cwd_if_cd_failed: cwd_if_cd_failed.as_deref(),
            machine: &self.machine,
            shell: self.shell,
        }));
        Ok(())
    }
}

/// Whether the first word is in capitals, as in SQL or a Redis command. No program is spelt so.
fn starts_with_keyword(node: &Node) -> bool {
    let Node::Simple { words, .. } = node else {
        return false;
    };
    matches!(words.first().map(Vec::as_slice), Some([Part::Bare(word)]) if word.bytes().all(|byte| byte.is_ascii_uppercase()))
}

/// Letter case is dropped because Windows and macOS find `RM` too.
fn program_name(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')) {
        return word.into();
    }
    let mut name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    if let Some(version) = name.find('@').filter(|at| *at > 0) {
        name = &name[..version];
    }
    let mut name = name.to_ascii_lowercase();
    if let Some((stem, "exe" | "cmd" | "bat" | "com")) = name.rsplit_once('.') {
        name.truncate(stem.len());
    }
    name.into()
}

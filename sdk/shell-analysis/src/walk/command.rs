//! One command: its redirections, assignments and words, and what it then runs.

use super::control::Chance;
use super::places::Line;
use super::script_files::Start;
use super::{Stdin, Walker, conditions, expand, parameters};
use crate::limits::MAX_NAMES;
use crate::{Assignment, Command, Error, Redirect, Result, Word, mark, path};
use shell_syntax::{Node, Part, Redirection, Shell, Simple, Stage, Value};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem::{replace, take};

/// In a working folder with a longer name than this, each word counts several times.
const ORDINARY_FOLDER: usize = 256;

/// A file that the shell opens for a command.
pub(super) struct Opened {
    redirect: Redirect,
    appends: bool,
}

impl Walker<'_, '_> {
    pub(super) fn stage(&mut self, stage: &Stage, stdin: Stdin) -> Result<()> {
        self.budget.commands.spend(1)?;
        if self.variables.size().max(self.functions.len()) > MAX_NAMES {
            return Err(Error::TooManyNames);
        }
        if self.source.is_guess && self.shell == Shell::Posix && starts_with_keyword(&stage.node) {
            return Ok(());
        }
        let mut stdin = stdin.map(Cow::Borrowed);
        let mut redirects = Vec::new();
        let mut saved_to = None;
        for redirection in &stage.redirections {
            if matches!(redirection, Redirection::HereString(_) | Redirection::HereDocument(_)) {
                self.record.note_estimate();
            }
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
                    redirects.push(Opened { redirect: self.redirect(false, &target), appends: false });
                    self.piped_file = Some(target);
                }
                Redirection::Write { target, is_stdout, appends } => {
                    let target = self.text(target)?;
                    if *is_stdout {
                        saved_to = Some((target.clone(), *appends));
                    }
                    redirects.push(Opened { redirect: self.redirect(true, &target), appends: *appends });
                }
            }
        }
        let stdin = stdin.as_deref();
        let walk = |walker: &mut Self| match &stage.node {
            Node::Simple(simple) => walker.simple(simple, redirects, stdin),
            compound => {
                walker.redirects.extend(redirects);
                walker.list_redirects_alone()?;
                walker.node(compound, stdin)
            }
        };
        match saved_to {
            Some((file, appends)) => self.save_output(&file, appends, walk),
            None => walk(self),
        }
    }

    fn redirect(&self, writes: bool, target: &str) -> Redirect {
        let target = match self.shell {
            Shell::Posix | Shell::Fish => Word::from_argument(target),
            Shell::Powershell | Shell::Cmd => Word::from_argument(&target.replace('\\', "/")),
        };
        Redirect { writes, target }
    }

    /// Lists the redirections that no command has taken, as one with no program.
    fn list_redirects_alone(&mut self) -> Result<()> {
        if self.redirects.is_empty() { Ok(()) } else { self.list_command("", &[], None) }
    }

    pub(super) fn simple(&mut self, simple: &Simple, redirects: Vec<Opened>, stdin: Stdin) -> Result<()> {
        if self.shell == Shell::Powershell
            && let Some(stdin) = stdin
        {
            self.variables.set("_", stdin.trim_end());
        }
        if simple.declares || simple.words.is_empty() {
            self.record.note_estimate();
        }
        let whole = simple.spans.first().zip(simple.spans.last()).map(|(first, last)| first.start..last.end);
        let span = whole.and_then(|whole| self.in_whole_text(&whole));
        let outer_span = replace(&mut self.span, span);
        let expanded = self.expand_words(simple);
        let before = self.variables.checkpoint();
        let expanded = expanded.and_then(|line| self.make_assignments(simple).map(|()| line));
        // What these set outlasts them, as in `IFS= read line`.
        let is_scoped = |line: &Line| {
            line.fields.first().is_some_and(|program| !matches!(&**program, ":" | "read" | "cd" | "eval"))
        };
        let undoes_assignments = !simple.assignments.is_empty() && expanded.as_ref().is_ok_and(is_scoped);

        // The files are opened even if the command cannot be followed.
        self.redirects.extend(redirects);
        if simple.words.is_empty() {
            self.success = Chance::Likely;
        }
        let ran = expanded.and_then(|line| self.run_line(line, stdin));
        self.span = outer_span;
        ran.and(self.list_redirects_alone())?;
        if stdin.is_some_and(|input| input.starts_with(mark::DOWNLOAD)) {
            // A download also reaches the code in `curl ... | tee >(sh)`.
            for part in simple.words.iter().flatten() {
                if let Part::Pipe(list) = part {
                    self.capture(|walker| walker.list(list, stdin))?;
                }
            }
        }
        if undoes_assignments {
            self.variables.restore(before);
        }
        Ok(())
    }

    fn expand_words(&mut self, simple: &Simple) -> Result<Line> {
        let mut line = Line { fields: Vec::with_capacity(simple.words.len()), spans: Vec::new() };
        for (word, span) in simple.words.iter().zip(&simple.spans) {
            self.add_fields(word, &mut line.fields)?;
            if let Some(span) = self.in_whole_text(span) {
                line.spans.resize(line.fields.len(), span);
            }
        }
        Ok(line)
    }

    fn make_assignments(&mut self, simple: &Simple) -> Result<()> {
        self.exported.extend(simple.exports.iter().map(|name| (*name).to_owned()));
        self.make_local(simple);
        for assignment in &simple.assignments {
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
            if !simple.words.is_empty() && !simple.declares {
                self.exported.insert(assignment.name.to_owned());
            }
        }
        Ok(())
    }

    /// Runs a function, builtin or program.
    pub(super) fn run(&mut self, words: &[String], stdin: Stdin) -> Result<()> {
        // Expanding the words may have ended the script.
        let ([name, args @ ..], None) = (words, self.leaving) else {
            return Ok(());
        };
        if let Some(address) = name.strip_prefix(mark::DOWNLOAD) {
            self.record.add_download(address);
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
            let program = path::program_name(name);
            if let Some(words) = parameters::without_doubled_slashes(&program, words) {
                return walker.run(&words, stdin);
            }
            if walker.cmdlet(&program, args, stdin)? {
                return Ok(());
            }
            walker.run_program(&program, words, stdin)?;
            match walker.words_after_failure(&program, words)? {
                Some(words) => walker.run_program(&program, &words, stdin),
                None => Ok(()),
            }
        })
    }

    /// `words` start with the program's own.
    fn run_program(&mut self, program: &str, words: &[String], stdin: Stdin) -> Result<()> {
        let (name, args) = (&words[0], &words[1..]);
        let script = self.saved_input(program, args, stdin);
        self.list_command(program, words, script.as_deref().or(stdin))?;
        self.track_files(program, args, stdin)?;
        let success = if self.is_in_script() { conditions::success_of(program, args) } else { None };
        self.success = success.unwrap_or(self.success);
        if self.builtin(program, args, stdin)? {
            return Ok(());
        }
        if name.contains(['/', '\\']) {
            self.script_file(name, Start::AsProgram, args)?;
        }
        self.make_targets(program, args)?;
        let is_followed = self.package_scripts(program, args)?
            || self.wrapper(program, args, stdin)?
            || self.container(program, args, stdin)?
            || self.interpreter(program, args, stdin)?;
        if !is_followed {
            self.guess_wrapped(program, args, stdin)?;
            self.print_output_of(program, args, stdin)?;
        }
        self.success = success.unwrap_or(self.success);
        Ok(())
    }

    /// `words` start with the program's own.
    fn list_command(&mut self, program: &str, words: &[String], stdin: Stdin) -> Result<()> {
        let cwd = self.variables.cwd();
        // Each word may be joined to the folder and the input may be scanned, which loops multiply.
        let count = 1 + words.len() + self.redirects.len();
        self.budget.words.spend(count * (cwd.len().saturating_sub(ORDINARY_FOLDER) / 16) + self.exported.len() / 16)?;
        self.spend(stdin.map_or(0, str::len) / 4)?;
        let assignment = |name: &String| {
            Some(Assignment { name: name.clone(), value: Word::from_marked(self.variables.set_by_text(name)?) })
        };
        let opened = take(&mut self.redirects);
        let appended = only_appended(&opened);
        let command = Command {
            program: Word::from_argument(program),
            written: words.first().map(|word| Word::from_argument(word)).unwrap_or_default(),
            args: words.iter().skip(1).map(|word| Word::from_argument(word)).collect(),
            cwd: Word::from_marked(&cwd),
            cwd_if_cd_failed: self.folder_if_cd_failed().map(|folder| Word::from_marked(&folder)),
            assignments: self.exported.iter().filter_map(assignment).collect(),
            redirects: opened.into_iter().map(|file| file.redirect).collect(),
            machine: (*self.machine).clone(),
            has_windows_paths: self.shell.is_windows(),
            paths: Vec::new(),
            urls: Vec::new(),
            place: self.line.place_of(words),
        };
        self.record.add(command, stdin, appended)
    }
}

/// The files that are added to, unless another of the redirections empties them.
fn only_appended(opened: &[Opened]) -> Vec<Word> {
    let emptied = opened.iter().filter(|file| file.redirect.writes && !file.appends);
    let emptied: BTreeSet<_> = emptied.map(|file| &file.redirect.target).collect();
    let appended = opened.iter().filter(|file| file.appends).map(|file| &file.redirect.target);
    appended.filter(|target| !emptied.contains(target)).cloned().collect()
}

/// Whether the first word is in capitals, as in SQL or a Redis command. No program is spelt so.
fn starts_with_keyword(node: &Node) -> bool {
    let Node::Simple(Simple { words, .. }) = node else {
        return false;
    };
    matches!(words.first().map(Vec::as_slice), Some([Part::Bare(word)]) if word.bytes().all(|byte| byte.is_ascii_uppercase()))
}

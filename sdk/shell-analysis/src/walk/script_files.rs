//! Script files on the disk, as in `bash clean.sh`, `./clean.sh` and `source clean.sh`.

use super::control::Leaving;
use super::interpreters::is_posix_shell;
use super::scripts::Opened;
use super::{Walker, expand};
use crate::limits::MAX_SCRIPT_BYTES;
use crate::{Result, ScriptKind, Shell, is_one_of, path};

/// A larger file whose name does not say that it is a script is taken for a compiled program.
const MAX_UNNAMED_BYTES: usize = 64 << 10;

/// How a script file comes to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// Its path is the program.
    AsProgram,
    /// A new shell of this kind is given it.
    By(Shell),
    /// The current shell reads it.
    Sourced,
}

/// The language that a file's name stands for.
fn shell_by_name(name: &str) -> Option<Shell> {
    match name.rsplit_once('.')?.1 {
        "sh" | "bash" | "zsh" | "ksh" | "command" => Some(Shell::Posix),
        "fish" => Some(Shell::Fish),
        "ps1" => Some(Shell::Powershell),
        _ => None,
    }
}

/// The words after `#!`, from the interpreter on.
fn interpreter_of(text: &str) -> Option<Vec<String>> {
    let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let words = words.skip_while(|word| word.ends_with("/env") || word.starts_with('-'));
    Some(words.map(str::to_owned).collect())
}

fn shell_by_interpreter(words: &[String]) -> Option<Shell> {
    match &*path::program_name(words.first()?) {
        "fish" => Some(Shell::Fish),
        "pwsh" => Some(Shell::Powershell),
        program => is_posix_shell(program).then_some(Shell::Posix),
    }
}

impl Walker<'_, '_> {
    pub(super) fn script_file(&mut self, written: &str, start: Start, args: &[String]) -> Result<()> {
        let is_for_windows = self.shell.is_windows() || start == Start::By(Shell::Powershell);
        let written = if is_for_windows { &written.replace('\\', "/") } else { written };
        let absolute = path::join(&self.variables.cwd(), written);
        if !self.may_be_script(&absolute, start) || !self.opens_scripts() {
            return Ok(());
        }
        let is_named = shell_by_name(path::split(&absolute).1).is_some();
        let limit = if is_named || start != Start::AsProgram { MAX_SCRIPT_BYTES } else { MAX_UNNAMED_BYTES };
        // A link may lead to a file of another kind.
        let Some(Opened { file, text }) = self.open(&absolute, limit).filter(|it| self.may_be_script(&it.file, start))
        else {
            return Ok(());
        };
        let interpreter = text.as_deref().ok().and_then(interpreter_of);
        let Some(shell) = self.shell_for(&file, interpreter.as_deref(), start) else {
            return Ok(());
        };
        self.enter_script(ScriptKind::File, &file, path::split(&file).1, |walker| {
            let text = text?;
            if start == Start::Sourced {
                return walker.source_text(written, &text, args);
            }
            walker.new_process(|walker| {
                walker.variables.set("@", &expand::array(args));
                walker.variables.set("PSSCRIPTROOT", path::split(&file).0);
                walker.name_script(written);
                walker.set_options(interpreter.as_deref().unwrap_or(&[]));
                walker.child_shell(shell, &text, None)
            })
        })
    }

    /// Whether the path is worth opening. Installed programs are not, and files of secrets must not be.
    fn may_be_script(&self, absolute: &str, start: Start) -> bool {
        let name = path::split(absolute).1;
        let is_installed = is_one_of(absolute, "/bin/* /sbin/* /usr/* /opt/homebrew/* /nix/*")
            && path::below(absolute, self.source.project_root).is_none();
        let is_of_other_kind = name.contains('.') && shell_by_name(name).is_none();
        let is_settings = is_one_of(name, ".env* *.env") || name.starts_with('.') && is_of_other_kind;
        !is_settings && !(start == Start::AsProgram && (is_installed || is_of_other_kind))
    }

    /// The language in which a file is read. Gives nothing if it is not plainly a shell script.
    fn shell_for(&self, file: &str, interpreter: Option<&[String]>, start: Start) -> Option<Shell> {
        let name = path::split(file).1;
        let own = match interpreter {
            Some(words) => shell_by_interpreter(words),
            None => shell_by_name(name),
        };
        let is_plain_file_of_project = interpreter.is_none()
            && path::below(file, self.source.project_root).is_some_and(|inside| !inside.contains('.'));
        match start {
            Start::AsProgram => own,
            Start::By(shell) => (own.is_some() || is_plain_file_of_project).then_some(shell),
            Start::Sourced => own.map(|_| self.shell),
        }
    }

    pub(super) fn name_script(&mut self, written: &str) {
        self.variables.set("0", written);
        self.variables.set("BASH_SOURCE", written);
    }

    fn source_text(&mut self, written: &str, text: &str, args: &[String]) -> Result<()> {
        let (outer_name, outer_args) = (self.variable("BASH_SOURCE"), self.variable("@"));
        self.spend(outer_args.len())?;
        self.variables.set("BASH_SOURCE", written);
        if !args.is_empty() {
            self.variables.set("@", &expand::array(args));
        }
        self.sourced_at = Some(self.calls.len());
        let result = self.code(text, None);
        self.leaving.take_if(|leaving| *leaving != Leaving::Shell);
        self.variables.set("BASH_SOURCE", &outer_name);
        self.variables.set("@", &outer_args);
        result
    }
}

//! Looks at a command and its scripts, to say why it could not judge a call.

use crate::settings::Hook;
use crate::store::files;
use hookbox_agents::hook_answer::Exit;
use hookbox_agents::hook_input::PROJECT_VARIABLES;
use hookbox_common::scrub::scrub_lines;
use hookbox_common::{paths, text};
use std::path::{Path, PathBuf};

const SCRIPT_LIMIT: usize = 1 << 20;
/// These programs exit with 2 for errors of their own, and start the message with their name.
const PROGRAMS: &[&str] = &[
    "sh", "bash", "dash", "zsh", "python", "jq", "grep", "egrep", "rg", "awk", "gawk", "mawk", "sed", "ls", "diff",
    "cmp", "make", "tar", "sort", "expr", "test", "usage",
];
/// These words are in other programs' errors.
const ERROR_WORDS: &[&str] =
    &["syntax error", "no such file or directory", "can't open", "cannot open", "failed to spawn"];

/// A command hook, with what its words depend on.
pub(super) struct Launch<'a> {
    pub hook: &'a Hook,
    pub root: &'a str,
    pub home: &'a Path,
    /// The folder in which it starts.
    pub folder: &'a Path,
}

impl Launch<'_> {
    pub(super) fn command(&self) -> &str {
        self.hook.entry().command_here()
    }

    /// The words of the command that could name files, roughly as the shell would expand them.
    pub(super) fn words(&self) -> Vec<String> {
        let words = match &self.hook.entry().args {
            Some(args) => [&[self.command().to_owned()], &args[..]].concat(),
            None => shlex::split(&self.command().replace([';', '&', '|', '<', '>'], " ")).unwrap_or_default(),
        };
        let home = self.home.to_string_lossy();
        let variables = || PROJECT_VARIABLES.iter().map(|name| (*name, self.root)).chain([("HOME", &*home)]);
        let expand = |word: String| {
            variables().fold(word, |word, (name, value)| {
                word.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
            })
        };
        words.into_iter().map(expand).collect()
    }

    fn path(&self, word: &str) -> PathBuf {
        paths::absolute(word, self.folder, self.home)
    }

    /// The files that the command names, with their text.
    fn scripts(&self) -> Vec<(PathBuf, String)> {
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let read = |word: &String| {
            let on_path = std::env::split_paths(&search_path).map(|folder| folder.join(word));
            let path = std::iter::once(self.path(word)).chain(on_path).find(|path| path.is_file())?;
            let text = String::from_utf8(files::read(&path, SCRIPT_LIMIT).ok()?).ok()?;
            Some((path, text))
        };
        self.words().iter().filter_map(read).collect()
    }

    /// The first of the variables that the command, or a script that it names, mentions.
    pub(super) fn mentioned<'v>(&self, variables: &[&'v str]) -> Option<&'v str> {
        let mut texts = self.words();
        texts.push(self.command().into());
        texts.extend(self.scripts().into_iter().map(|(_, text)| text));
        variables.iter().copied().find(|name| texts.iter().any(|text| text.contains(name)))
    }

    /// The real cause of a failure, where the shell's or the system's own words would mislead.
    pub(super) fn cause(&self, said: &str) -> Option<String> {
        let cause = (self.unquoted_root(said))
            .or_else(|| self.scripts().iter().find_map(|(path, text)| script_flaw(path, text, said)))
            .or_else(|| self.missing_script(said))
            .or_else(|| not_posix(said))?;
        Some(text::one_line(&cause))
    }

    /// The shell then complains of the part of the path before the first space.
    fn unquoted_root(&self, said: &str) -> Option<String> {
        let (start, _) = self.root.split_once(char::is_whitespace)?;
        let name = PROJECT_VARIABLES.into_iter().find(|name| self.command().contains(name))?;
        (said.contains(start) && !said.contains(self.root))
            .then(|| format!("the project's path has a space in it, so write \"${name}\" with the quotes"))
    }

    fn missing_script(&self, said: &str) -> Option<String> {
        let is_missing = |word: &&String| {
            let name = Path::new(word).file_name().unwrap_or_default().to_string_lossy();
            Hook::is_script_name(word)
                && !word.contains(['$', '='])
                && said.contains(&*name)
                && !self.path(word).exists()
        };
        let path = self.path(self.words().iter().find(is_missing)?);
        Some(format!("its script {} does not exist", scrub_lines(&paths::portable(&paths::normalise(&path)))))
    }
}

fn script_flaw(path: &Path, script: &str, said: &str) -> Option<String> {
    let file = paths::portable(&paths::normalise(path));
    let said = said.to_lowercase();
    let first_line = script.split('\n').next()?;
    let interpreter = first_line.strip_prefix("#!").and_then(|line| line.split_whitespace().next());
    let is_not_found = said.contains("not found") || said.contains("no such file");
    // Only shells and the `#!` line mind a carriage return.
    let minds_line_ends =
        file.ends_with("sh") || (interpreter.is_some() && (is_not_found || first_line.contains("sh")));
    if cfg!(unix) && first_line.ends_with('\r') && minds_line_ends {
        return Some(format!("{file} has Windows line ends; save it with Unix ones"));
    }
    if let Some(interpreter) = interpreter
        && cfg!(unix)
        && is_not_found
        && !Path::new(interpreter).exists()
    {
        return Some(format!("{interpreter}, which the first line of {file} names, does not exist"));
    }
    #[cfg(unix)]
    if said.contains("permission denied")
        && (interpreter.is_some() || Hook::is_script_name(&file))
        && said.contains(&path.file_name()?.to_string_lossy().to_lowercase())
        && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_err()
    {
        return Some(format!("{file} is not executable; run `chmod +x` on it"));
    }
    None
}

/// These are dash's words for the syntax and options that only Bash has.
fn not_posix(said: &str) -> Option<String> {
    let signs = [": Syntax error:", ": Bad substitution", ": Illegal option", "[[: not found", "source: not found"];
    (signs.iter().any(|sign| said.contains(sign)))
        .then(|| "it is not valid `sh`; if it is written for Bash, run it with `bash`".into())
}

/// Whether a failing exit code came with a program's own error, and so may be no verdict at all.
pub(super) fn is_program_error(exit: &Exit) -> bool {
    let is_error = |line: &str| {
        let speaker = line.split_once(':').map_or("", |(speaker, _)| speaker);
        let name = speaker.rsplit(['/', '\\']).next().unwrap_or_default();
        PROGRAMS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
            || (!speaker.contains(' ') && (speaker.starts_with(['/', '.']) || Hook::is_script_name(speaker)))
            || ERROR_WORDS.iter().any(|words| line.contains(words))
    };
    exit.code != 0 && exit.json().is_none() && exit.stderr.to_lowercase().lines().any(is_error)
}

//! The functions that touch files, fetch addresses or start commands, and the command that each amounts to.

use super::tokens::{Token, Tokens};
use super::values::Values;
use super::{Effect, Language};
use crate::mark;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    DeleteTree,
    /// Deletes a tree only if an option says so.
    Delete,
    Read,
    Write,
    /// Reads or writes, by its mode.
    Open,
    Copy,
    Move,
    ChangeFolder,
    Fetch,
    Start,
    Evaluate,
}

impl Action {
    /// `object` is the name before the dot, `()` if an expression is there, or else empty.
    #[rustfmt::skip]
    pub fn of(language: Language, object: &str, function: &str) -> Option<Self> {
        Some(match (function, object) {
            ("rmtree" | "remove_tree" | "rm_rf" | "rm_r" | "remove_dir" | "remove_entry" | "remove_entry_secure", _)
            | ("removeSync" | "emptyDirSync" | "emptyDir" | "rimraf" | "rimrafSync", _)
            | ("sync", "rimraf" | "()") => Self::DeleteTree,
            ("rm" | "rmSync" | "rmdir" | "rmdirSync" | "unlink" | "unlinkSync", _)
            | ("remove", "os" | "Deno" | "()") => Self::Delete,
            ("readFileSync" | "readFile" | "readTextFile" | "file_get_contents" | "read_text" | "read_bytes", _)
            | ("read", "File") => Self::Read,
            ("writeFileSync" | "writeFile" | "appendFileSync" | "appendFile" | "writeTextFile", _)
            | ("file_put_contents" | "write_text" | "write_bytes", _)
            | ("write", "File") => Self::Write,
            ("open", _) => Self::Open,
            ("copyFileSync" | "copyFile" | "cpSync" | "symlinkSync" | "copyfile" | "copy2" | "copytree", _)
            | ("copy" | "cp" | "symlink", "shutil" | "os" | "fs" | "FileUtils") => Self::Copy,
            ("renameSync", _)
            | ("move" | "mv" | "rename" | "replace", "shutil" | "os" | "fs" | "File" | "FileUtils") => Self::Move,
            ("urlopen" | "urlretrieve", _) | ("fetch", "") => Self::Fetch,
            ("get" | "post" | "put" | "patch" | "head", "requests" | "httpx" | "axios" | "https") => Self::Fetch,
            ("chdir", _) => Self::ChangeFolder,
            ("eval", _) => Self::Evaluate,
            ("exec", _) if language == Language::Python => Self::Evaluate,
            ("system" | "popen" | "Popen" | "check_call" | "check_output" | "getoutput", _)
            | ("exec" | "execSync" | "execFileSync" | "spawn" | "spawnSync" | "shell_exec" | "passthru", _)
            | ("run" | "call", "" | "subprocess" | "sp" | "()") => Self::Start,
            _ => return None,
        })
    }
}

pub struct Call<'a> {
    pub action: Action,
    pub object: &'a str,
    pub function: &'a str,
    /// From the first argument on.
    pub arguments: Tokens<'a>,
}

impl Call<'_> {
    /// `receiver` is the value of the expression before the dot.
    pub fn effect(mut self, values: &Values, receiver: &str) -> Option<Effect> {
        let (first, has_more) = self.arguments.argument();
        let second = if has_more { self.arguments.argument().0 } else { Vec::new() };
        let is_path_method = self.function.ends_with("_text")
            || self.function.ends_with("_bytes")
            || self.function == "unlink" && first.is_empty();
        let target = match self.object {
            "()" if is_path_method => receiver.to_owned(),
            object if is_path_method => values.of(&[Token::Name(object)]),
            _ => values.of(&first),
        };
        let run = |start: &[&str], last: Option<String>| {
            let words = start.iter().copied().chain(target.split(mark::NEXT));
            Some(Effect::Run(words.map(str::to_owned).chain(last).collect()))
        };
        let is_recursive = second.contains(&Token::Name("recursive")) && !second.contains(&Token::Name("false"));
        let is_list = |tokens: &[Token]| tokens.first() == Some(&Token::Sign('['));
        match self.action {
            Action::Evaluate => first.iter().any(is_download).then_some(Effect::RunDownload),
            _ if target.is_empty() => None,
            Action::DeleteTree => run(&["rm", "-r", "--"], None),
            Action::Delete if is_recursive => run(&["rm", "-r", "--"], None),
            Action::Delete if self.function == "rmdir" => None,
            Action::Delete => run(&["rm", "--"], None),
            Action::Write => run(&["tee", "--"], None),
            Action::Open if second.iter().any(is_write_mode) => run(&["tee", "--"], None),
            Action::Read | Action::Open => run(&["cat", "--"], None),
            Action::Copy => run(&["cp", "--"], Some(values.of(&second))),
            Action::Move => run(&["mv", "--"], Some(values.of(&second))),
            Action::Fetch => run(&["curl", "--"], None),
            Action::ChangeFolder => run(&["cd"], None),
            Action::Start if is_list(&first) => Some(Effect::Run(values.list(&first))),
            Action::Start if is_list(&second) => Some(Effect::Run([vec![target], values.list(&second)].concat())),
            Action::Start if self.function == "system" && has_more => {
                let rest = self.arguments.until(|token| matches!(token, Token::Sign(')' | ';')));
                Some(Effect::Run([vec![target, values.of(&second)], values.list(&rest)].concat()))
            }
            Action::Start => run(&["sh", "-c"], None),
        }
    }
}

fn is_download(token: &Token) -> bool {
    matches!(token, Token::Name("urlopen" | "requests"))
}

fn is_write_mode(token: &Token) -> bool {
    matches!(token, Token::Text(mode) if mode.starts_with(['w', 'a', 'x']) && mode.len() <= 3)
}

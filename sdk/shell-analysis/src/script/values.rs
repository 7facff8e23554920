//! Works out expressions that are made of literals, well-known folders and plain variables.

use super::Language;
use super::tokens::{Token, Tokens};
use crate::limits::Allowance;
use crate::{mark, path};
use std::collections::BTreeMap;

/// A value counts as a token for each such length, which bounds the memory that all of them take.
const BYTES_PER_TOKEN: usize = 16;

/// Whether a name leaves a path as it is.
#[rustfmt::skip]
fn is_neutral(name: &str) -> bool {
    matches!(name,
        "os" | "path" | "join" | "Path" | "PosixPath" | "pathlib" | "str" | "expanduser" | "expandvars" | "abspath"
        | "realpath" | "resolve" | "absolute" | "process" | "env" | "environ" | "getenv" | "get" | "ENV" | "File"
        | "Dir" | "expand_path" | "tempfile" | "joinpath" | "split" | "shlex" | "walk" | "iterdir" | "glob" | "rglob"
        | "iglob" | "sorted" | "list" | "name" | "f" | "r" | "Deno" | "String")
}

pub struct Values<'a> {
    language: Language,
    home: &'a str,
    allowance: &'a Allowance,
    variables: BTreeMap<&'a str, String>,
}

impl<'a> Values<'a> {
    pub fn new(language: Language, home: &'a str, allowance: &'a Allowance) -> Self {
        Self { language, home, allowance, variables: BTreeMap::new() }
    }

    pub fn set(&mut self, name: &'a str, value: String) {
        self.variables.remove(name);
        if !value.is_empty() && !value.starts_with(mark::UNKNOWN) {
            self.variables.insert(name, value);
        }
    }

    /// Takes the tokens after `for`, and gives the loop's variable all of its values.
    pub fn bind_loop(&mut self, mut tokens: Tokens<'a>) {
        let is_filler = |token: &Token| matches!(token, Token::Sign('(') | Token::Name("const" | "let"));
        let name = tokens.by_ref().take(3).find(|token| !is_filler(token));
        let has_items = tokens.by_ref().take(8).any(|token| matches!(token, Token::Name("in" | "of")));
        let (Some(Token::Name(name)), true) = (name, has_items) else {
            return;
        };
        let mut items = tokens.statement();
        let end = items.iter().position(|token| matches!(token, Token::Sign(':') | Token::Name("if" | "for")));
        items.truncate(end.unwrap_or(items.len()));
        let value = match &items[..] {
            [Token::Sign('[' | '('), items @ .., _] => self.list(items).join(&mark::NEXT.to_string()),
            items if items.contains(&Token::Name("listdir")) => mark::SOME.into(),
            items if items.iter().any(|token| matches!(token, Token::Name("walk" | "iterdir"))) => {
                format!("{}/{}", self.of(items), mark::SOME)
            }
            items => self.of(items),
        };
        self.set(name, value);
    }

    pub fn list(&self, tokens: &[Token]) -> Vec<String> {
        let mut open = 0;
        let items = tokens.split(|token| {
            open += i32::from(*token == Token::Sign('(')) - i32::from(*token == Token::Sign(')'));
            open == 0 && *token == Token::Sign(',')
        });
        items.map(|item| self.of(item)).collect()
    }

    /// Joins the pieces of an expression: with nothing after a `+`, and otherwise as a path.
    pub fn of(&self, tokens: &[Token]) -> String {
        let mut value = String::new();
        let mut is_added = false;
        for (index, token) in tokens.iter().enumerate() {
            let before = |count: usize| index.checked_sub(count).map(|index| tokens[index]);
            let piece = match *token {
                Token::Text(_) if matches!(before(2), Some(Token::Name("require" | "__import__"))) => {
                    continue;
                }
                Token::Name("require" | "__import__") => continue,
                Token::Name("home" | "homedir" | "HOME") | Token::Text("HOME" | "USERPROFILE") => self.home.into(),
                Token::Name("cwd" | "getcwd" | "pwd" | "__dirname") => ".".into(),
                Token::Name("gettempdir" | "tmpdir") => "/tmp".into(),
                Token::Name("mkdtemp" | "mkdtempSync" | "tempdir" | "mktmpdir" | "TemporaryDirectory") => {
                    return path::NEW_TEMP_FILE.into();
                }
                Token::Name("parent") => "..".into(),
                Token::Name(name) if self.variables.contains_key(name) => self.variables[name].clone(),
                Token::Name(name) if tokens.len() > 1 && is_neutral(name) => continue,
                Token::Name(_) => mark::UNKNOWN.into(),
                Token::Text(_)
                    if matches!(before(2), Some(Token::Name("environ" | "getenv" | "get" | "ENV" | "env"))) =>
                {
                    mark::UNKNOWN.into()
                }
                Token::Text(text) => self.literal(text, before(1) == Some(Token::Name("f"))),
                Token::Sign(sign) => {
                    is_added |= sign == '+';
                    continue;
                }
            };
            if !value.is_empty() && !std::mem::take(&mut is_added) {
                value.push('/');
            }
            value += &piece;
            if self.allowance.spend(piece.len() / BYTES_PER_TOKEN).is_err() {
                return mark::UNKNOWN.into();
            }
        }
        value
    }

    /// A string, with `~` and what it interpolates filled in.
    pub fn literal(&self, text: &str, is_format: bool) -> String {
        let mut text = match text.contains('\\') {
            true => text.replace("\\\"", "\"").replace("\\'", "'").replace("\\\\", "\\"),
            false => text.to_owned(),
        };
        if text == "~" || text.starts_with("~/") {
            text.replace_range(..1, self.home);
        }
        let opener = match self.language {
            Language::Python if is_format => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            Language::Perl => "$ENV{",
            _ => return text,
        };
        let mut pieces = text.split(opener);
        let mut filled = pieces.next().unwrap_or("").to_owned();
        for piece in pieces {
            let (code, rest) = piece.split_once('}').unwrap_or((piece, ""));
            let tokens: Vec<_> = Tokens { language: self.language, rest: code, allowance: self.allowance }.collect();
            filled += &self.of(&tokens);
            filled += rest;
        }
        filled
    }
}

//! The parsers for each shell, and the steps that they share.
//!
//! They borrow from the text, hand over a statement at a time, and go back only once, to try zsh.
//! That keeps time linear and memory flat however long the command is, which general shell parsers do not.

mod compound;
mod fish;
mod posix;
mod redirection;
mod simple;
mod tokens;
mod windows;
mod word;
mod zsh;

use crate::tree::*;
use crate::{BashSyntax, Error, MAX_DEPTH, MAX_PIECES, Result, Shell};
use std::rc::Rc;

pub struct Parser<'a> {
    text: &'a str,
    at: usize,
    shell: Shell,
    outer_depth: usize,
    depth: usize,
    pieces: usize,
    /// Here-documents whose bodies start at the next line.
    pending: Vec<Rc<HereDocument<'a>>>,
    /// Each kind that has been read so far, once.
    pub(crate) bash_syntax: Vec<BashSyntax>,
    has_estimated: bool,
    zsh: Zsh,
    /// How many `{` are open, which decides whether zsh takes a `}` for text.
    open_braces: usize,
}

/// Whether POSIX text is read as zsh.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zsh {
    Never,
    /// Only the forms that Bash would accept and nobody would mean that way, such as `>! file`.
    Maybe,
    /// Bash has refused a statement.
    Surely,
}

impl<'a> Parser<'a> {
    /// `depth` is how deeply the text itself is nested.
    pub fn new(text: &'a str, shell: Shell, depth: usize) -> Self {
        Self {
            text,
            at: text.len() - text.trim_start_matches('\u{feff}').len(),
            shell,
            outer_depth: depth,
            depth,
            pieces: 0,
            pending: Vec::new(),
            bash_syntax: Vec::new(),
            has_estimated: text.starts_with('\u{feff}'),
            zsh: Zsh::Never,
            open_braces: 0,
        }
    }

    /// Has POSIX text read as zsh from the first statement that Bash would refuse.
    #[must_use]
    pub fn or_zsh(self) -> Self {
        if self.shell == Shell::Posix { Self { zsh: Zsh::Maybe, ..self } } else { self }
    }

    /// The next statements that are complete, here-documents included. Empty at the end.
    pub fn next_statements(&mut self) -> Result<List<'a>> {
        let start = self.at;
        match self.complete_statements() {
            Err(error @ (Error::Expected(_) | Error::Unexpected(_))) if self.zsh == Zsh::Maybe => {
                self.zsh = Zsh::Surely;
                self.has_estimated = true;
                self.at = start;
                self.pending.clear();
                self.complete_statements().map_err(|second| match second {
                    Error::Expected(_) | Error::Unexpected(_) => error,
                    Error::TooDeep | Error::TooLong => second,
                })
            }
            read => read,
        }
    }

    fn complete_statements(&mut self) -> Result<List<'a>> {
        self.pieces = 0;
        let mut list = Vec::new();
        while list.is_empty() || !self.pending.is_empty() {
            let statement = match self.shell {
                Shell::Posix => self.statement()?,
                Shell::Fish => self.fish_statement()?,
                Shell::Powershell | Shell::Cmd => self.windows_statement()?,
            };
            match statement {
                Some(statement) => list.push(statement),
                None if self.peek().is_none() => break,
                None => return Err(self.unexpected()),
            }
        }
        Ok(list)
    }

    /// How many pieces the latest statements, or part of a text, had.
    pub fn pieces(&self) -> usize {
        self.pieces
    }

    /// Whether it has taken something for literal text that a shell may read otherwise, such as `$'\u41'`.
    pub fn has_estimated(&self) -> bool {
        self.has_estimated
    }

    fn is_zsh(&self) -> bool {
        self.zsh == Zsh::Surely
    }

    fn note(&mut self, syntax: BashSyntax) {
        if !self.bash_syntax.contains(&syntax) {
            self.bash_syntax.push(syntax);
        }
    }

    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    #[inline(always)]
    fn peek_at(&self, offset: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + offset).copied()
    }

    /// Most tries fail at the first byte, so that test is made without a call.
    #[inline(always)]
    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token.as_bytes().first().copied() && self.eat_whole(token)
    }

    fn eat_whole(&mut self, token: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    /// `wanted` must treat all bytes beyond ASCII alike.
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.text.as_bytes()[self.at..];
        self.take(rest.iter().position(|byte| !wanted(*byte)).unwrap_or(rest.len()))
    }

    /// The text up to `end`, which is consumed too.
    fn take_until(&mut self, end: &str, missing: &'static str) -> Result<&'a str> {
        let length = match end.as_bytes() {
            [byte] => self.rest().find(char::from(*byte)),
            _ => self.rest().find(end),
        };
        let length = length.ok_or(Error::Expected(missing))?;
        Ok(&self.take(length + end.len())[..length])
    }

    fn close_parenthesis(&mut self) -> Result<()> {
        self.eat(")").then_some(()).ok_or(Error::Expected("`)`"))
    }

    fn unexpected(&self) -> Error {
        let next = self.rest().chars().next();
        next.filter(|char| !char.is_control()).map_or(Error::Expected("a command"), Error::Unexpected)
    }

    /// Counts one piece of the tree against the limit.
    fn count(&mut self) -> Result<()> {
        self.pieces += 1;
        (self.pieces <= MAX_PIECES).then_some(()).ok_or(Error::TooLong)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.count()?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}

#[inline(always)]
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether the text could name a variable.
pub fn is_name(text: &str) -> bool {
    text.bytes().all(is_name_byte) && text.starts_with(|char: char| !char.is_ascii_digit())
}

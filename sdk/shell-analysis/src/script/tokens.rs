//! Splits code into names, strings and signs, and leaves out comments.

use super::Language;
use crate::limits::Allowance;

/// A token counts once more against the limit for each such length.
const ORDINARY_LENGTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Sign(char),
}

/// Ends early once the allowance is spent.
#[derive(Clone)]
pub struct Tokens<'a> {
    pub language: Language,
    pub rest: &'a str,
    pub allowance: &'a Allowance,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let before = self.rest.len();
        let token = self.read();
        self.allowance.spend(1 + (before - self.rest.len()) / ORDINARY_LENGTH).ok().and(token)
    }
}

impl<'a> Tokens<'a> {
    fn read(&mut self) -> Option<Token<'a>> {
        self.take_bytes(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'$'));
        let starts_comment = match self.language {
            Language::JavaScript => self.rest.starts_with("//"),
            _ => self.rest.starts_with('#'),
        };
        if starts_comment {
            self.take_bytes(|byte| byte != b'\n');
        }
        Some(match self.rest.chars().next()? {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => {
                Token::Name(self.take_bytes(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
            }
            '"' | '\'' | '`' => Token::Text(self.string()),
            sign => {
                self.rest = &self.rest[sign.len_utf8()..];
                Token::Sign(sign)
            }
        })
    }

    fn take_bytes(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let length = self.rest.bytes().position(|byte| !wanted(byte));
        let taken;
        (taken, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        taken
    }

    /// Reads from an opening quote, and gives what is inside.
    fn string(&mut self) -> &'a str {
        let is_triple = self.rest.starts_with("\"\"\"") || self.rest.starts_with("'''");
        let (quote, inside) = self.rest.split_at(if is_triple { 3 } else { 1 });
        let ends_at_line = !is_triple && quote != "`";
        let (quote, bytes) = (quote.as_bytes(), inside.as_bytes());
        let mut end = 0;
        while let Some(&byte) = bytes.get(end) {
            if byte == quote[0] && bytes[end..].starts_with(quote) || byte == b'\n' && ends_at_line {
                self.rest = &inside[end + quote.len()..];
                return &inside[..end];
            }
            end += if byte == b'\\' { 2 } else { 1 };
        }
        self.rest = "";
        inside
    }

    /// The tokens up to the first that `ends` them, which is consumed too.
    pub fn until(&mut self, ends: fn(&Token) -> bool) -> Vec<Token<'a>> {
        self.take_while(|token| !ends(token)).collect()
    }

    /// The tokens of one argument, and whether another follows.
    pub fn argument(&mut self) -> (Vec<Token<'a>>, bool) {
        self.expression(false)
    }

    /// The tokens of the rest of a statement.
    pub fn statement(&mut self) -> Vec<Token<'a>> {
        self.expression(true).0
    }

    fn expression(&mut self, ends_at_line: bool) -> (Vec<Token<'a>>, bool) {
        let mut taken = Vec::new();
        let mut open = 0;
        for token in self {
            match token {
                Token::Sign(',') if open == 0 => return (taken, true),
                Token::Sign(')' | ']' | '}' | ';') if open == 0 => break,
                Token::Sign('\n') if open == 0 && ends_at_line => break,
                Token::Sign('\n') => continue,
                Token::Sign('(' | '[' | '{') => open += 1,
                Token::Sign(')' | ']' | '}') => open -= 1,
                _ => {}
            }
            taken.push(token);
        }
        (taken, false)
    }
}

//! Keywords, and the blanks, comments and line ends between words.

use super::word::ends_word;
use super::*;

impl<'a> Parser<'a> {
    /// The next word, cut short if it is too long to be a keyword.
    pub(super) fn keyword(&self) -> &'a str {
        let mut length = 0;
        while length <= "function".len() && self.peek_at(length).is_some_and(|byte| !ends_word(byte)) {
            length += 1;
        }
        self.text.get(self.at..self.at + length).unwrap_or("")
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.peek() == keyword.bytes().next() && self.keyword() == keyword && self.eat(keyword)
    }

    pub(super) fn expect(&mut self, keyword: &str, missing: &'static str) -> Result<()> {
        let found = self.eat_keyword(keyword);
        found.then_some(()).ok_or(Error::Expected(missing))
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        if self.peek() != Some(b'(') {
            return false;
        }
        let after = self.rest()[1..].trim_start().strip_prefix(')');
        after.is_some_and(|after| {
            self.at = self.text.len() - after.len();
            true
        })
    }

    #[inline(always)]
    pub(super) fn skip_blanks(&mut self) {
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\r' | b'#' | b'\\')) {
            self.skip_blanks_and_comments();
        }
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\r') => self.at += 1,
                Some(b'#') => _ = self.take_while(|byte| byte != b'\n'),
                Some(b'\\') if self.eat("\\\n") || self.eat("\\\r\n") => {}
                _ => return,
            }
        }
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            if !self.pending.is_empty() {
                self.read_here_documents();
            }
            self.skip_blanks();
        }
    }
}

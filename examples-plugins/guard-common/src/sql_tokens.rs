//! Splits SQL, or the JavaScript of a MongoDB shell, into words and signs.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Sql,
    /// SQL in whose strings a backslash escapes.
    MySql,
    JavaScript,
}

/// Leaves out comments. A quoted text is one token, from its opening quote to before its closing one.
#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a str,
    syntax: Syntax,
    starts_line: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, syntax: Syntax) -> Self {
        Self { rest: text, syntax, starts_line: text.contains('\n') }
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or("", |(_, after)| after);
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length.min(self.rest.len()));
        taken
    }

    fn quoted(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        let mut end = 1;
        while end < bytes.len() && bytes[end] != bytes[0] {
            end += if bytes[end] == b'\\' && self.syntax != Syntax::Sql { 2 } else { 1 };
        }
        let text = self.take(end);
        self.take(1);
        text
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
        loop {
            let starts_line = std::mem::take(&mut self.starts_line);
            let ends_line = match (self.rest.as_bytes(), self.syntax == Syntax::JavaScript) {
                ([], _) => return None,
                ([b'/', b'/', ..], true) | ([b'-', b'-', ..], false) => true,
                // Such a line is for the client itself.
                ([b'.' | b'\\', ..], false) if starts_line => true,
                ([b'/', b'*', ..], _) => {
                    self.skip_past("*/");
                    false
                }
                ([blank, ..], _) if blank.is_ascii_whitespace() => {
                    self.starts_line = self.take(1) == "\n";
                    false
                }
                ([b'\'' | b'"' | b'`', ..], _) => return Some(self.quoted()),
                (bytes, _) => {
                    let length = bytes.iter().position(|byte| !is_word(*byte)).unwrap_or(bytes.len());
                    return Some(self.take(length.max(1)));
                }
            };
            if ends_line {
                self.skip_past("\n");
                self.starts_line = true;
            }
        }
    }
}

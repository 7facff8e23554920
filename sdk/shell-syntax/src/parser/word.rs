//! The words of POSIX shell: quotes, escapes and expansions.

use super::*;
use std::borrow::Cow;

#[inline(always)]
pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

#[inline(always)]
fn starts_part(byte: u8) -> bool {
    matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`')
}

/// Whether a `(` after this text is part of a glob, as in Bash's `!(a)` or zsh's `*.py(N)`.
fn takes_parentheses(text: &str) -> bool {
    text.ends_with(['!', '@', '+', '?']) || text.contains('*')
}

/// Adds quoted text, joined to any before it so that many escapes make one piece.
pub(super) fn push_quoted<'a>(word: &mut Word<'a>, text: Cow<'a, str>) {
    match word.last_mut() {
        Some(Part::Quoted(last)) if last.is_empty() => *last = text,
        Some(Part::Quoted(last)) => last.to_mut().push_str(&text),
        _ => word.push(Part::Quoted(text)),
    }
}

impl<'a> Parser<'a> {
    /// The next word, which is empty if an operator or a blank comes first.
    pub(super) fn word(&mut self) -> Result<Word<'a>> {
        if self.shell == Shell::Fish {
            return self.fish_word();
        }
        if self.is_zsh() {
            return self.zsh_word();
        }
        // Most words are plain text before a blank, or nothing before an operator.
        let start = self.at;
        let text = self.take_while(|byte| !ends_word(byte) && !starts_part(byte));
        match self.peek() {
            None | Some(b' ' | b'\n' | b';' | b'&' | b'|' | b')') if text.is_empty() => Ok(Vec::new()),
            None | Some(b' ' | b'\n' | b';' | b'&' | b'|' | b')') => self.count().map(|()| vec![Part::Bare(text)]),
            _ => {
                self.at = start;
                self.word_until(ends_word)
            }
        }
    }

    pub(super) fn word_until(&mut self, ends: impl Fn(u8) -> bool) -> Result<Word<'a>> {
        let mut word = Vec::new();
        while let Some(byte) = self.peek() {
            let pieces = word.len();
            match byte {
                b'<' | b'>' if self.peek_at(1) == Some(b'(') => {
                    self.at += 2;
                    word.push(Part::Pipe(self.list()?));
                    self.close_parenthesis()?;
                }
                b'(' if matches!(word.last(), Some(Part::Bare(text)) if takes_parentheses(text)) => {
                    let length = balanced(self.rest()).ok_or(Error::Expected("`)`"))?;
                    // In zsh, the qualifiers of a glob can run code.
                    self.has_estimated = true;
                    word.push(Part::Group(self.take(length)));
                }
                b'(' | b'<' if self.is_zsh() && ends(byte) => match self.zsh_glob_part(&word) {
                    Some(part) => word.push(part),
                    None => break,
                },
                _ if ends(byte) => break,
                b'\'' => {
                    self.at += 1;
                    push_quoted(&mut word, self.take_until("'", "a closing `'`")?.into());
                }
                b'"' => self.double_quoted(&mut word)?,
                b'\\' if self.eat("\\\n") || self.eat("\\\r\n") => {}
                b'\\' => {
                    self.at += 1;
                    push_quoted(&mut word, self.take_char().into());
                }
                b'$' if self.eat("$'") => push_quoted(&mut word, self.ansi_c()?.into()),
                b'$' if self.peek_at(1) == Some(b'"') => {
                    self.has_estimated = true;
                    self.at += 1;
                }
                b'$' | b'`' => word.push(self.expansion(false)?),
                _ => word.push(Part::Bare(self.take_while(|byte| !ends(byte) && !starts_part(byte)))),
            }
            if word.len() > pieces {
                self.count()?;
            }
        }
        Ok(word)
    }

    fn double_quoted(&mut self, word: &mut Word<'a>) -> Result<()> {
        self.at += 1;
        push_quoted(word, "".into());
        while !self.eat("\"") {
            match self.quoted_part(b'"')? {
                Some(Part::Quoted(text)) => push_quoted(word, text),
                Some(part) => {
                    self.count()?;
                    word.push(part);
                }
                None => return Err(Error::Expected("a closing `\"`")),
            }
        }
        Ok(())
    }

    /// The next piece of a here-document's body.
    pub fn next_text_part(&mut self) -> Result<Option<Part<'a>>> {
        self.pieces = 0;
        self.quoted_part(b'$')
    }

    /// The next piece of text in which only `$`, backticks, backslashes and `quote` are special.
    fn quoted_part(&mut self, quote: u8) -> Result<Option<Part<'a>>> {
        let is_special = |byte| matches!(byte, b'$' | b'`' | b'\\') || byte == quote;
        let text = match self.peek() {
            None => return Ok(None),
            Some(b'$' | b'`') => return self.expansion(true).map(Some),
            Some(b'\\') if self.eat("\\\n") => "",
            Some(b'\\') if self.peek_at(1).is_some_and(is_special) => &self.take(2)[1..],
            Some(b'\\') => self.take(1),
            Some(_) => self.take_while(|byte| !is_special(byte)),
        };
        Ok(Some(Part::Quoted(text.into())))
    }

    /// What starts at a `$` or a backtick.
    fn expansion(&mut self, quoted: bool) -> Result<Part<'a>> {
        let source = if self.eat("`") {
            let start = self.at;
            Source::Backticks(self.backticks(quoted)?, start)
        } else {
            self.at += 1;
            if let Some(arithmetic) = self.arithmetic(quoted) {
                return Ok(arithmetic);
            } else if self.eat("(") {
                let list = self.list()?;
                self.close_parenthesis()?;
                Source::Output(list)
            } else if self.eat("{") {
                self.nested(Self::parameter)?
            } else {
                self.skip_expansion_flag();
                match self.peek() {
                    Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => {
                        Source::Variable(self.take(1))
                    }
                    Some(byte) if is_name_byte(byte) => Source::Variable(self.take_while(is_name_byte)),
                    next => {
                        // These start an expansion in zsh or in old Bash.
                        self.has_estimated |= matches!(next, Some(b'[' | b'=' | b'~' | b'^' | b'+' | b'\\' | 0x80..));
                        return Ok(Part::Quoted("$".into()));
                    }
                }
            }
        };
        Ok(Part::Expansion { source, quoted })
    }

    /// What follows `${`.
    fn parameter(&mut self) -> Result<Source<'a>> {
        self.skip_expansion_flag();
        let name = match self.peek() {
            Some(b'@' | b'*') => self.take(1),
            _ => self.take_while(is_name_byte),
        };
        if let [b'/' | b'^' | b',' | b'[', ..] | [b':', b'0'..=b'9' | b' ', ..] = self.rest().as_bytes() {
            self.note(BashSyntax::EditedParameter);
        }
        let _ = self.eat("[@]") || self.eat("[*]");
        _ = name == "BASH_SOURCE" && self.eat("[0]");
        if let Some(modifiers) = self.path_modifiers() {
            return Ok(Source::Modified(name, modifiers));
        }
        let is_required = self.rest().starts_with(":?");
        let keeps_value = matches!(self.peek(), Some(b'}' | b'?'));
        let falls_back = [":-", ":=", "-", "="].iter().any(|start| self.eat(start));
        let trim =
            ["%%", "%", "##", "#"].into_iter().find(|operator| !falls_back && !name.is_empty() && self.eat(operator));
        let word = self.word_until(|byte| byte == b'}')?;
        if !self.eat("}") {
            return Err(Error::Expected("`}`"));
        }
        Ok(if falls_back {
            Source::Fallback(name, word)
        } else if let Some(operator) = trim {
            Source::Trimmed(name, operator, word)
        } else if is_required {
            Source::Required(name)
        } else if keeps_value {
            Source::Variable(name)
        } else {
            Source::Edited(word)
        })
    }

    /// Reads `((...))`, unless it is two subshells as in `((a); b)`.
    pub(super) fn arithmetic(&mut self, quoted: bool) -> Option<Part<'a>> {
        if (self.peek(), self.peek_at(1)) != (Some(b'('), Some(b'(')) {
            return None;
        }
        let inner = &self.rest()[1..];
        let length = balanced(inner)?;
        inner[length..].starts_with(')').then(|| {
            let source = Source::Arithmetic(self.take(length + 2));
            Part::Expansion { source, quoted }
        })
    }

    fn backticks(&mut self, quoted: bool) -> Result<Cow<'a, str>> {
        let mut code = Cow::Borrowed(self.take_while(|byte| !matches!(byte, b'`' | b'\\')));
        while !self.eat("`") {
            let text = match (self.peek(), self.peek_at(1)) {
                (None, _) => return Err(Error::Expected("a closing backtick")),
                (Some(b'\\'), Some(b'`' | b'\\' | b'$')) => &self.take(2)[1..],
                (Some(b'\\'), Some(b'"')) if quoted => &self.take(2)[1..],
                (Some(b'\\'), _) => self.take(1),
                _ => self.take_while(|byte| !matches!(byte, b'`' | b'\\')),
            };
            code.to_mut().push_str(text);
        }
        Ok(code)
    }

    /// What follows `$'`.
    fn ansi_c(&mut self) -> Result<String> {
        self.has_estimated = true;
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|byte| !matches!(byte, b'\'' | b'\\')));
            if self.eat("'") {
                return Ok(text);
            } else if !self.eat("\\") {
                return Err(Error::Expected("a closing `'`"));
            }
            let (radix, most) = if self.eat("x") { (16, 2) } else { (8, 3) };
            let digits = self.rest().chars().take(most);
            let length = digits.take_while(|digit| digit.is_digit(radix)).count();
            match u8::from_str_radix(self.take(length), radix) {
                Ok(code) => text.push(code.into()),
                Err(_) => text.push_str(match self.take_char() {
                    "n" => "\n",
                    "t" => "\t",
                    other => other,
                }),
            }
        }
    }
}

/// The length of the parenthesised text at the start of `text`.
pub(super) fn balanced(text: &str) -> Option<usize> {
    /// Looking further ahead at each `(` would make reading slower than linear.
    const MAX_LENGTH: usize = 4096;
    let mut open = 0;
    let close = text.bytes().take(MAX_LENGTH).position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    });
    close.map(|index| index + 1)
}

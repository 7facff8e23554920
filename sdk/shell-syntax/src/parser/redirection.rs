//! The redirections and here-documents of POSIX shell.

use super::word::ends_word;
use super::*;
use std::cell::Cell;

impl<'a> Parser<'a> {
    /// Reads a redirection, if one comes next.
    pub(super) fn redirection(&mut self, into: &mut Vec<Redirection<'a>>) -> Result<bool> {
        const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        self.skip_blanks();
        if !matches!(self.peek(), Some(b'<' | b'>' | b'&' | b'0'..=b'9')) {
            return Ok(false);
        }
        if self.is_zsh() && self.number_range().is_some() {
            return Ok(false);
        }
        let start = self.at;
        let descriptor = self.take_while(|byte| byte.is_ascii_digit());
        let operator = match (self.peek(), self.peek_at(1)) {
            (_, Some(b'(')) if self.shell != Shell::Fish => None,
            (Some(b'<' | b'>'), _) | (Some(b'&'), Some(b'>')) => {
                OPERATORS.into_iter().find(|operator| self.eat(operator))
            }
            _ => None,
        };
        let Some(operator) = operator else {
            self.at = start;
            return Ok(false);
        };
        if operator.starts_with('&') {
            self.note(BashSyntax::RedirectionOfBoth);
        }
        // In fish, `2>|` is a pipe that carries errors.
        if self.shell == Shell::Fish && operator == ">|" {
            self.at -= 1;
            return Ok(true);
        }
        if operator.contains('>') {
            self.skip_clobber_marks();
        }
        self.skip_blanks();
        let written = self.at;
        let target = self.word()?;
        let written = &self.text[written..self.at];
        if target.is_empty() {
            return Err(Error::Expected("a word after the redirection"));
        }
        self.skip_blanks();
        let is_before_word = self.peek().is_some_and(|next| !ends_word(next));
        // Shells disagree on `10>a`, `2&>a`, `{name}>a` and `a &>b c`.
        self.has_estimated |= descriptor.len() > 1
            || self.text[..start].ends_with('}')
            || operator.starts_with('&') && (is_before_word || !descriptor.is_empty());
        into.push(match operator {
            "<<<" => Redirection::HereString(target),
            "<<" | "<<-" => {
                let delimiter = written.replace(['\'', '"', '\\'], "");
                let document = Rc::new(HereDocument {
                    expands: delimiter == written,
                    delimiter,
                    strips_tabs: operator == "<<-",
                    body: Cell::new(""),
                });
                self.pending.push(document.clone());
                Redirection::HereDocument(document)
            }
            "<&" | ">&" if is_descriptor(written) => return Ok(true),
            "<" | "<&" => Redirection::Read(target),
            _ => Redirection::Write {
                target,
                is_stdout: matches!(descriptor, "" | "1"),
                appends: operator.ends_with(">>") || operator == "<>",
            },
        });
        Ok(true)
    }

    /// Skips the ends of zsh's `>!`, `>>&` and `&>|`, and of fish's `>?`.
    fn skip_clobber_marks(&mut self) {
        if self.shell == Shell::Fish {
            self.eat("?");
        }
        if self.is_zsh() {
            self.eat("&");
            self.eat("|");
        }
        // To Bash, `>! file` writes a file named `!`.
        let names_file =
            || self.rest()[1..].trim_start_matches(' ').bytes().next().is_some_and(|byte| !ends_word(byte));
        if self.zsh != Zsh::Never && self.peek() == Some(b'!') && names_file() {
            self.has_estimated = true;
            self.at += 1;
        }
    }

    pub(super) fn read_here_documents(&mut self) {
        for document in std::mem::take(&mut self.pending) {
            let rest = self.rest();
            let mut length = 0;
            for line in rest.split_inclusive('\n') {
                let unindented = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
                let after = unindented.strip_prefix(&*document.delimiter);
                // Bash also ends a document at `EOF)`, inside a substitution.
                let ends = |after: &&str| {
                    matches!(*after, "" | "\n" | "\r\n") || self.depth > self.outer_depth && after.starts_with(')')
                };
                if let Some(after) = after.filter(ends) {
                    self.at += line.len() - after.trim_start().len();
                    break;
                }
                length += line.len();
            }
            self.at += length;
            document.body.set(&rest[..length]);
        }
    }
}

/// Whether the word after `>&` copies, moves or closes a descriptor. Any other names a file.
fn is_descriptor(word: &str) -> bool {
    word.strip_suffix('-').unwrap_or(word).bytes().all(|byte| byte.is_ascii_digit())
}

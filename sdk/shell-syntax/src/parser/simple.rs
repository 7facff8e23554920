//! A simple command: its assignments, words and redirections.

use super::word::ends_word;
use super::*;

impl<'a> Parser<'a> {
    pub(super) fn simple(&mut self) -> Result<Stage<'a>> {
        let (mut simple, mut redirections) = (Simple::default(), Vec::new());
        let (mut is_export, mut is_local) = (false, false);
        loop {
            if self.redirection(&mut redirections)? {
                continue;
            }
            let is_first = simple.words.is_empty();
            if is_first && let Some(assignment) = self.assignment()? {
                if is_export {
                    simple.exports.push(assignment.name);
                } else if is_local {
                    simple.locals.push(assignment.name);
                }
                simple.assignments.push(assignment);
                continue;
            }
            let start = self.at;
            let word = self.word()?;
            // In zsh too, `name(x)` is no command.
            if is_first && matches!(word[..], [Part::Bare(name), Part::Group(_)] if is_name(name)) {
                return Err(Error::Unexpected('('));
            }
            let span = start..self.at;
            match word[..] {
                [] => break,
                [Part::Bare(name)]
                    if (is_first || self.is_zsh()) && self.shell != Shell::Fish && self.eat_empty_parentheses() =>
                {
                    return self.function(name).map(Stage::from);
                }
                [Part::Bare(name)] if is_first && is_declarer(name) => {
                    simple.declares = true;
                    is_export = name == "export";
                    is_local = matches!(name, "local" | "declare" | "typeset");
                    if matches!(name, "declare" | "typeset") {
                        self.note(BashSyntax::Declare);
                    }
                }
                [Part::Bare(name)] if is_export => simple.exports.push(name),
                [Part::Bare(name)] if is_local => simple.locals.push(name),
                [Part::Bare(_)] if simple.declares => {}
                _ if simple.declares && is_first => {
                    simple.add_word(vec![Part::Bare(":")], start..start);
                    simple.add_word(word, span);
                }
                _ => simple.add_word(word, span),
            }
        }
        if simple.words.is_empty() && simple.assignments.is_empty() && redirections.is_empty() && !simple.declares {
            return Err(self.unexpected());
        }
        Ok(Stage { node: Node::Simple(simple), redirections })
    }

    /// The words and redirections up to the next operator, whatever the grammar says. This reads text that
    /// is not valid shell, such as code in another language.
    pub(crate) fn next_loose_command(&mut self) -> Option<Stage<'a>> {
        self.peek()?;
        let mut simple = Simple::default();
        let mut redirections = Vec::new();
        self.pieces = 0;
        loop {
            self.skip_blanks();
            let start = self.at;
            match self.redirection(&mut redirections) {
                Ok(true) => continue,
                Ok(false) | Err(_) => self.at = start,
            }
            match self.word() {
                Ok(word) if !word.is_empty() => simple.add_word(word, start..self.at),
                // An operator, or a quote that is never closed, ends the command.
                Ok(_) | Err(_) => {
                    self.at = start;
                    self.take_char();
                    self.pending.clear();
                    return Some(Stage { node: Node::Simple(simple), redirections });
                }
            }
        }
    }

    fn assignment(&mut self) -> Result<Option<Assignment<'a>>> {
        let start = self.at;
        let name = self.take_while(is_name_byte);
        let indexed = self.eat("[") && {
            self.skip_subscript_flags();
            self.take_while(|byte| !matches!(byte, b']' | b'`') && !ends_word(byte));
            self.eat("]")
        };
        let appends = self.eat("+") || indexed;
        if !is_name(name) || !self.eat("=") {
            self.at = start;
            return Ok(None);
        }
        self.count()?;
        self.has_estimated |= indexed;
        let value = if self.shell != Shell::Fish && self.eat("(") {
            Value::Array(self.words_in_parentheses()?)
        } else {
            Value::Scalar(self.word()?)
        };
        Ok(Some(Assignment { name, appends, value }))
    }

    /// The words from after a `(` to its `)`.
    pub(super) fn words_in_parentheses(&mut self) -> Result<Vec<Word<'a>>> {
        let mut items = self.words()?;
        while self.peek() == Some(b'\n') {
            self.skip_lines();
            items.extend(self.words()?);
        }
        self.close_parenthesis()?;
        Ok(items)
    }

    pub(super) fn words(&mut self) -> Result<Vec<Word<'a>>> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            match self.word()? {
                word if word.is_empty() => return Ok(words),
                word => words.push(word),
            }
        }
    }
}

fn is_declarer(word: &str) -> bool {
    matches!(word, "export" | "local" | "declare" | "readonly" | "typeset")
}

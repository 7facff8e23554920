//! Expands words: `~`, braces, variables, substitutions and splitting. Globs are left as they are.

use super::control::Leaving;
use super::{Walker, environment, globs, output};
use crate::limits::MAX_PIECES;
use crate::{Error, Result, mark, path};
use shell_syntax::{Parser, Part, Shell, Source, Word};
use std::borrow::Cow;

/// Unquoted `{`, `,` and `}`, while a word is being put together.
pub(super) const OPEN: char = '\u{e}';
pub(super) const COMMA: char = '\u{f}';
pub(super) const CLOSE: char = '\u{10}';
/// Ends a word that is kept only if it has text.
const BLANK: char = '\u{11}';

/// No real variable can have this name. It is set after `set -u`.
pub(super) const REFUSES_UNSET: &str = "(set -u)";

/// Finding a syntax error in a here-document can take as long as reading this many words.
const WORDS_PER_ERROR: usize = 100;
/// Unquoted text counts as a further word for each such length.
const BYTES_PER_WORD: usize = 16;

/// The value of an array with these elements.
pub fn array(elements: &[String]) -> String {
    elements.join(mark::NEXT.encode_utf8(&mut [0; 4]))
}

impl Walker<'_, '_> {
    /// The words as the arguments of a command.
    pub(super) fn fields(&mut self, words: &[Word]) -> Result<Vec<String>> {
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            self.add_fields(word, &mut fields)?;
        }
        Ok(fields)
    }

    /// Adds the arguments that one word comes to.
    pub(super) fn add_fields(&mut self, word: &Word, fields: &mut Vec<String>) -> Result<()> {
        // Most words are plain text.
        if let [Part::Bare(text)] = word[..]
            && text.bytes().all(|byte| !matches!(byte, b'{' | b'~' | b'^') && byte >= b' ')
        {
            self.budget.words.spend(1 + text.len() / BYTES_PER_WORD)?;
            fields.push(text.to_owned());
            return Ok(());
        }
        if is_all_arguments(word) && self.script_arguments().is_some_and(|arguments| arguments.is_empty()) {
            return Ok(());
        }
        let escapes = globs::has_quoted_wildcard(word) && self.takes_names_as_they_are(fields);
        let mut text = self.join_parts(word, true, escapes)?;
        self.spell_exclusion(word, &mut text);
        if text.bytes().any(|byte| matches!(byte.into(), OPEN | COMMA | CLOSE | BLANK | mark::NEXT)) {
            self.split(text, fields)?;
        } else if !text.is_empty() || word.iter().any(|part| matches!(part, Part::Quoted(_))) {
            fields.push(text);
        }
        Ok(())
    }

    /// Expands the braces in `text`, and splits it at its blanks.
    fn split(&mut self, text: String, fields: &mut Vec<String>) -> Result<()> {
        let mut pending = vec![text];
        while let Some(text) = pending.pop() {
            self.spend(text.len())?;
            if let Some((start, choices, end)) = first_braces(&text) {
                self.record.note_estimate();
                for choice in choices.rsplit(COMMA) {
                    self.budget.words.spend(1 + (start.len() + end.len()) / BYTES_PER_WORD)?;
                    pending.push([start, choice, end].concat());
                }
                continue;
            }
            for piece in text.split([BLANK, mark::NEXT]).filter(|piece| !piece.is_empty()) {
                self.budget.words.spend(1)?;
                fields.push(swap(piece.into(), [(OPEN, '{'), (COMMA, ','), (CLOSE, '}')]).into_owned());
                if fields.len() > MAX_PIECES {
                    return Err(Error::TooLong);
                }
            }
        }
        Ok(())
    }

    /// The word as one string, as in an assignment.
    pub(super) fn text(&mut self, word: &Word) -> Result<String> {
        self.join_parts(word, false, false)
    }

    /// With `escapes`, a quoted wildcard becomes a glob that matches only that character.
    fn join_parts(&mut self, word: &Word, splits: bool, escapes: bool) -> Result<String> {
        self.budget.words.spend(word.len())?;
        let mut text = String::new();
        for (index, part) in word.iter().enumerate() {
            if matches!(part, Part::Expansion { .. } | Part::Pipe(_)) {
                self.record.note_estimate();
            }
            let piece: Cow<str> = match part {
                Part::Quoted(quoted) if escapes => globs::escape(quoted).into(),
                Part::Quoted(quoted) => quoted.as_ref().into(),
                Part::Bare(bare) => {
                    // Unquoted text is searched for braces, and later for globs and folders.
                    self.budget.words.spend(bare.len() / BYTES_PER_WORD)?;
                    let bare = if index == 0 { self.tilde(bare, &mut text) } else { bare };
                    if splits { swap(bare.into(), [('{', OPEN), (',', COMMA), ('}', CLOSE)]) } else { bare.into() }
                }
                Part::Expansion { source, quoted } => {
                    let value = self.value(source)?.into();
                    match self.shell {
                        Shell::Powershell => swap(value, [('\n', mark::NEXT)]),
                        _ if splits && !quoted => swap(value, [(' ', BLANK), ('\t', BLANK), ('\n', BLANK)]),
                        _ => value,
                    }
                }
                Part::Group(group) if splits => self.glob_group(group, &mut text, index + 1 == word.len())?.into(),
                Part::Group(group) => (*group).into(),
                Part::Pipe(list) => {
                    text.push(mark::PIPE);
                    self.capture(|walker| walker.list(list, None))?.into()
                }
            };
            self.spend(piece.len())?;
            if text.is_empty() {
                text = piece.into_owned();
            } else {
                text += &piece;
            }
        }
        Ok(text)
    }

    /// Moves a leading `~` or `~user` into `text`, expanded, and returns the rest.
    fn tilde<'a>(&mut self, bare: &'a str, text: &mut String) -> &'a str {
        let Some(rest) = bare.strip_prefix('~') else {
            return bare;
        };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if !user.is_empty() {
            self.record.note_estimate();
        }
        let home = self.variable("HOME");
        text.push_str(&match user {
            "" => home,
            "+" => self.variable("PWD"),
            "-" => self.variable("OLDPWD"),
            "root" => "/root".into(),
            _ => path::join(path::split(&home).0, user),
        });
        rest
    }

    fn value(&mut self, source: &Source) -> Result<String> {
        let mut printed = match source {
            Source::Variable(name) => return self.read_variable(name),
            Source::Required(name) => {
                let value = self.read_variable(name)?;
                self.note_check(&value);
                if value.is_empty() && self.is_in_script() {
                    self.leaving = Some(Leaving::Shell);
                    return Ok(mark::UNKNOWN.into());
                }
                return Ok(value);
            }
            Source::Modified(name, modifiers) => return self.modified(name, modifiers),
            Source::Fallback(name, word) => {
                let fallback = self.nested(|walker| walker.text(word))?;
                let value = self.lookup(name)?.filter(|value| !value.is_empty());
                return Ok(value.unwrap_or(fallback));
            }
            Source::Trimmed(name, operator, word) => {
                let pattern = self.nested(|walker| walker.text(word))?;
                return Ok(trim(&self.read_variable(name)?, operator, &pattern));
            }
            Source::Edited(word) => {
                self.nested(|walker| walker.text(word))?;
                return Ok(mark::UNKNOWN.into());
            }
            Source::Arithmetic(text) => {
                self.nested(|walker| walker.interpolate(text).map(drop))?;
                // This is how a script drops the options that `getopts` has read.
                if self.is_in_script()
                    && text.replace([' ', '$'], "") == "((OPTIND-1))"
                    && let Ok(position) = self.variable("OPTIND").parse::<usize>()
                {
                    return Ok(position.saturating_sub(1).to_string());
                }
                return Ok(self.some_number().into());
            }
            Source::Output(list) => self.capture(|walker| walker.list(list, None))?,
            Source::Backticks(code, start) => {
                let offset = match code {
                    Cow::Borrowed(_) => self.offset.map(|offset| offset + start),
                    Cow::Owned(_) => None,
                };
                self.capture(|walker| walker.code_at(offset, code, None))?
            }
        };
        printed.truncate(printed.trim_end_matches('\n').len());
        Ok(printed)
    }

    /// Works out zsh's `${name:A:h}`.
    fn modified(&self, name: &str, modifiers: &str) -> Result<String> {
        let mut value = self.read_variable(name)?;
        if mark::is_in(&value) {
            return Ok(mark::UNKNOWN.into());
        }
        for modifier in modifiers.split(':').skip(1) {
            self.spend(value.len())?;
            value = match modifier {
                "h" => output::folder_of(&value).into(),
                "t" => path::split(&value).1.into(),
                _ => self.absolute(&value),
            };
        }
        Ok(value)
    }

    /// Stands for a number that is known only at run time. A script's conditions must not rest on a guess.
    pub(super) fn some_number(&self) -> &'static str {
        if self.is_in_script() { output::UNKNOWN } else { "1" }
    }

    /// A variable that the shell itself keeps.
    pub(super) fn variable(&self, name: &str) -> String {
        (*self.variables.get_or_unknown(name)).to_owned()
    }

    /// A variable as the command's text names it.
    pub(super) fn read_variable(&self, name: &str) -> Result<String> {
        Ok(self.lookup(name)?.unwrap_or_else(|| mark::UNKNOWN.into()))
    }

    fn lookup(&self, name: &str) -> Result<Option<String>> {
        let capitals;
        let (name, usual) = match (self.shell, name) {
            (Shell::Posix, "#") if let Some(arguments) = self.script_arguments() => {
                self.spend(arguments.len() / 4)?;
                let count = if arguments.is_empty() { 0 } else { arguments.split(mark::NEXT).count() };
                return Ok(Some(count.to_string()));
            }
            (Shell::Posix, "$" | "!" | "?" | "#" | "RANDOM") => return Ok(Some(self.some_number().into())),
            (Shell::Posix, "*") => ("@", None),
            (Shell::Posix | Shell::Fish, _) => (name, environment::posix(name)),
            _ => {
                capitals = name.to_ascii_uppercase();
                (if capitals == "CD" { "PWD" } else { &capitals }, environment::windows(&capitals))
            }
        };
        let position = name.parse::<usize>().ok().filter(|position| *position > 0);
        let Some(value) = self.variables.get(if position.is_some() { "@" } else { name }) else {
            return Ok(usual.map(|value| value.replace('~', &self.variable("HOME"))));
        };
        // Even where little of the value is kept, all of it may be read.
        self.spend(value.len() / 4)?;
        Ok(match position {
            // A script gets nothing for an argument that it lacks, unless that ends it.
            Some(position) if self.script_arguments().is_some() => {
                let argument = value.split(mark::NEXT).nth(position - 1).unwrap_or_default();
                let is_refused = argument.is_empty() && self.variables.get(REFUSES_UNSET).is_some();
                (!is_refused).then(|| argument.to_owned())
            }
            Some(position) => value.split(mark::NEXT).nth(position - 1).map(str::to_owned),
            None => Some((*value).to_owned()),
        })
    }

    pub(super) fn assign(&mut self, name: &str, value: &str) {
        let value = if self.must_withhold(name, value) { output::UNKNOWN } else { value };
        if self.shell.is_windows() {
            self.variables.set(&name.to_ascii_uppercase(), value);
        } else {
            self.variables.set(name, value);
        }
    }

    /// Expands the body of a here-document.
    pub(super) fn interpolate<'a>(&mut self, body: &'a str) -> Result<Cow<'a, str>> {
        if !['$', '`', '\\'].iter().any(|special| body.contains(*special)) {
            return Ok(body.into());
        }
        // The places in the body are not those of the code around it.
        let outer = self.offset.take();
        let text = self.interpolate_parts(body);
        self.offset = outer;
        Ok(text?.into())
    }

    fn interpolate_parts(&mut self, body: &str) -> Result<String> {
        self.spend(body.len())?;
        let mut text = String::with_capacity(body.len());
        let mut parser = Parser::new(body, Shell::Posix, self.depth);
        while let Some(part) = parser.next_text_part().map_err(Error::from).transpose() {
            self.budget.words.spend(parser.pieces())?;
            let piece = part.and_then(|part| match part {
                Part::Quoted(text) => Ok(text),
                Part::Expansion { source, .. } => self.value(&source).map(Cow::Owned),
                part => self.text(&vec![part]).map(Cow::Owned),
            });
            match piece {
                Ok(piece) => {
                    self.spend(piece.len())?;
                    text += &piece;
                }
                // Prose and source code hold stray backticks, and the shell too carries on.
                Err(error) if error.is_syntax() => {
                    self.budget.words.spend(WORDS_PER_ERROR)?;
                    text.push(mark::UNKNOWN);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(text)
    }
}

/// Whether the word is `"$@"`, which is no word at all if there are no arguments.
fn is_all_arguments(word: &Word) -> bool {
    matches!(&word[..], [Part::Quoted(text), Part::Expansion { source: Source::Variable("@"), .. }] if text.is_empty())
}

/// Works out `${value%pattern}` and its kin, for plain text with at most a `*` at its inner end.
fn trim(value: &str, operator: &str, pattern: &str) -> String {
    let trimmed = match (operator, pattern.strip_suffix('*'), pattern.strip_prefix('*')) {
        _ if mark::is_unknown(pattern) || pattern.trim_matches('*').contains(['*', '?', '[']) => {
            return mark::UNKNOWN.into();
        }
        ("%", Some(text), _) => value.rsplit_once(text).map(|(start, _)| start),
        ("%%", Some(text), _) => value.split_once(text).map(|(start, _)| start),
        ("#", _, Some(text)) => value.split_once(text).map(|(_, end)| end),
        ("##", _, Some(text)) => value.rsplit_once(text).map(|(_, end)| end),
        ("%" | "%%", ..) => value.strip_suffix(pattern),
        _ => value.strip_prefix(pattern),
    };
    match trimmed {
        // The stems of `*.zip` are some names, not all.
        Some(stem) if stem.ends_with('*') && !value.ends_with(['*', '/']) => {
            format!("{}{}", stem.trim_end_matches('*'), mark::SOME)
        }
        _ => trimmed.unwrap_or(value).to_owned(),
    }
}

/// The first innermost `{a,b}`, with the text around it. A range gives only its first value,
/// and nested braces may give a word twice. Neither changes what a guard finds.
fn first_braces(text: &str) -> Option<(&str, &str, &str)> {
    let mut open = None;
    for (index, byte) in text.bytes().enumerate() {
        match (byte.into(), open) {
            (OPEN, _) => open = Some(index),
            (CLOSE, Some(start)) => {
                let inside = &text[start + 1..index];
                let range = inside.split_once("..").map(|(first, _)| first);
                if let Some(choices) = inside.contains(COMMA).then_some(inside).or(range) {
                    return Some((&text[..start], choices, &text[index + 1..]));
                }
                open = None;
            }
            _ => {}
        }
    }
    None
}

/// Replaces the first character of each pair with the second. All are ASCII.
fn swap<const N: usize>(text: Cow<str>, pairs: [(char, char); N]) -> Cow<str> {
    let mut swapped = None;
    for (index, byte) in text.bytes().enumerate() {
        for &(from, to) in &pairs {
            if byte == from as u8 {
                swapped.get_or_insert_with(|| text.as_bytes().to_vec())[index] = to as u8;
            }
        }
    }
    swapped.map_or(text, |bytes| String::from_utf8(bytes).expect("only ASCII has changed").into())
}

//! Expands words: `~`, braces, variables, substitutions and splitting. Globs are left as they are.

use super::Walker;
use crate::parse::{Parser, Part, Source, Word};
use crate::{Error, MAX_PIECES, Result, mark, path};
use hookbox_sdk::Shell;
use std::borrow::Cow;

/// Unquoted `{`, `,` and `}`, while a word is being put together.
const OPEN: char = '\u{e}';
const COMMA: char = '\u{f}';
const CLOSE: char = '\u{10}';
/// Ends a word that is kept only if it has text.
const BLANK: char = '\u{11}';

/// What Windows sets, with `~` for the home folder.
const WINDOWS_VARIABLES: [(&str, &str); 15] = [
    ("USERPROFILE", "~"),
    ("HOMEPATH", "~"),
    ("HOMEDRIVE", ""),
    ("APPDATA", "~/AppData/Roaming"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("TEMP", "/tmp"),
    ("TMP", "/tmp"),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT", "C:/Windows"),
    ("WINDIR", "C:/Windows"),
    ("PROGRAMFILES", "C:/Program Files"),
    ("PROGRAMDATA", "C:/ProgramData"),
    ("PROFILE", "~/Documents/PowerShell/profile.ps1"),
    ("TRUE", "true"),
    ("FALSE", "false"),
];

/// The value of an array with these elements.
pub fn array(elements: &[String]) -> String {
    elements.join(mark::NEXT.encode_utf8(&mut [0; 4]))
}

impl Walker<'_> {
    /// The words as the arguments of a command.
    pub(super) fn fields(&mut self, words: &[Word]) -> Result<Vec<String>> {
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            let text = self.join_parts(word, true)?;
            let is_special = |byte: u8| matches!(byte.into(), OPEN | COMMA | CLOSE | BLANK | mark::NEXT);
            if !text.bytes().any(is_special) {
                let is_quoted = word.iter().any(|part| matches!(part, Part::Quoted(_)));
                fields.extend((is_quoted || !text.is_empty()).then_some(text));
                continue;
            }
            let mut pending = vec![text];
            while let Some(text) = pending.pop() {
                self.spend(text.len())?;
                if let Some((start, choices, end)) = first_braces(&text) {
                    for choice in choices.rsplit(COMMA) {
                        self.spend(start.len() + end.len() + size_of::<String>())?;
                        pending.push([start, choice, end].concat());
                    }
                    continue;
                }
                let pieces = text.split([BLANK, mark::NEXT]);
                let pieces = pieces.filter(|piece| !piece.is_empty());
                fields.extend(pieces.take(MAX_PIECES + 1).map(literal_braces));
                if fields.len() > MAX_PIECES {
                    return Err(Error::TooLong);
                }
            }
        }
        Ok(fields)
    }

    /// The word as one string, as in an assignment.
    pub(super) fn text(&mut self, word: &Word) -> Result<String> {
        self.join_parts(word, false)
    }

    fn join_parts(&mut self, word: &Word, splits: bool) -> Result<String> {
        let mut text = String::new();
        for (index, part) in word.iter().enumerate() {
            let before = text.len();
            match part {
                Part::Quoted(quoted) => text.push_str(quoted),
                Part::Bare(bare) => {
                    let mut bare = *bare;
                    if index == 0 {
                        bare = self.tilde(bare, &mut text);
                    }
                    text.extend(bare.chars().map(|char| match char {
                        '{' if splits => OPEN,
                        ',' if splits => COMMA,
                        '}' if splits => CLOSE,
                        _ => char,
                    }));
                }
                Part::Expansion { source, quoted } => {
                    let value = self.value(source)?;
                    text.extend(value.chars().map(|char| match char {
                        '\n' if self.shell == Shell::Powershell => mark::NEXT,
                        ' ' | '\t' | '\n' if splits && !quoted => BLANK,
                        _ => char,
                    }));
                }
                Part::Pipe(list) => {
                    text.push(mark::PIPE);
                    text += &self.capture(|walker| walker.list(list, None))?;
                }
            }
            self.spend(text.len() - before)?;
        }
        Ok(text)
    }

    /// Moves a leading `~` or `~user` into `text`, expanded, and returns the rest.
    fn tilde<'a>(&self, bare: &'a str, text: &mut String) -> &'a str {
        let Some(rest) = bare.strip_prefix('~') else {
            return bare;
        };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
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
        let printed = match source {
            Source::Variable(name) => return Ok(self.variable(name)),
            Source::Fallback(name, word) => {
                let fallback = self.nested(|walker| walker.text(word))?;
                let is_set = self.lookup(name).filter(|value| !value.is_empty());
                return Ok(is_set.unwrap_or(fallback));
            }
            Source::Trimmed(name, operator, word) => {
                let pattern = self.nested(|walker| walker.text(word))?;
                return Ok(trim(&self.variable(name), operator, &pattern));
            }
            Source::Edited(word) => {
                self.nested(|walker| walker.text(word))?;
                return Ok(mark::UNKNOWN.into());
            }
            Source::Arithmetic(text) => {
                self.nested(|walker| walker.interpolate(text).map(drop))?;
                return Ok("1".into());
            }
            Source::Output(list) => self.capture(|walker| walker.list(list, None))?,
            Source::Backticks(code) => self.capture(|walker| walker.code(code, None))?,
        };
        Ok(printed.trim_end_matches('\n').into())
    }

    pub(super) fn variable(&self, name: &str) -> String {
        self.lookup(name).unwrap_or_else(|| mark::UNKNOWN.into())
    }

    fn lookup(&self, name: &str) -> Option<String> {
        let get = |name: &str| self.variables.get(name).map(|value| value.to_string());
        if self.shell != Shell::Posix {
            let name = name.to_ascii_uppercase();
            let name = if name == "CD" { "PWD" } else { &name };
            return get(name).or_else(|| self.windows_variable(name));
        }
        match (name, name.parse::<usize>()) {
            ("$" | "!" | "?" | "#" | "RANDOM", _) => Some("1".into()),
            ("*", _) => get("@"),
            (_, Ok(position @ 1..)) => {
                let args = self.variables.get("@")?;
                args.split(mark::NEXT).nth(position - 1).map(str::to_owned)
            }
            ("USERPROFILE", _) => self.windows_variable(name),
            _ => get(name),
        }
    }

    fn windows_variable(&self, name: &str) -> Option<String> {
        let (_, value) = WINDOWS_VARIABLES.iter().find(|(known, _)| *known == name)?;
        Some(value.replace('~', &self.variables.get_or_unknown("HOME")))
    }

    pub(super) fn assign(&mut self, name: &str, value: &str) {
        match self.shell {
            Shell::Posix => self.variables.set(name, value),
            _ => self.variables.set(&name.to_ascii_uppercase(), value),
        }
    }

    /// Expands the body of a here-document.
    pub(super) fn interpolate<'a>(&mut self, body: &'a str) -> Result<Cow<'a, str>> {
        if !body.contains(['$', '`', '\\']) {
            return Ok(body.into());
        }
        self.spend(body.len())?;
        let mut text = String::with_capacity(body.len());
        let mut parser = Parser::new(body, Shell::Posix, self.depth);
        while let Some(part) = parser.next_text_part().transpose() {
            match part.and_then(|part| self.text(&vec![part])) {
                Ok(piece) => text += &piece,
                // Prose and source code hold stray backticks, and the shell too carries on.
                Err(error) if error.is_syntax() => text.push(mark::UNKNOWN),
                Err(error) => return Err(error),
            }
        }
        Ok(text.into())
    }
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
    for (index, char) in text.char_indices() {
        match (char, open) {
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

fn literal_braces(text: &str) -> String {
    let literal = |char| match char {
        OPEN => '{',
        COMMA => ',',
        CLOSE => '}',
        _ => char,
    };
    text.chars().map(literal).collect()
}

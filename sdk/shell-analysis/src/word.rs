//! A word of a command, of which parts may be known only when it runs.

use crate::mark;
use std::borrow::Cow;
use std::fmt;

/// A word as the program gets it, with quotes removed and variables filled in.
///
/// It equals a string only if it is known to be that string.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(String);

/// A part of a [`Word`].
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Piece {
    Text(String),
    /// Any text or none, as from a variable of the environment.
    Unknown,
    /// Text that is fetched, from this address if there is no doubt about it.
    Download(Option<String>),
    /// A part of a path: the entries that a search picks, at any depth.
    SomeEntries,
    /// A part of a path: every entry, at any depth.
    AllEntries,
    /// The name of a pipe, as from `<(...)`.
    Pipe,
}

impl Word {
    /// Takes text with [`mark`]s in it.
    pub(crate) fn from_marked(text: &str) -> Self {
        if !mark::is_in(text) {
            return Self(text.to_owned());
        }
        Self(text.replace(mark::NEXT, " "))
    }

    /// Like [`Self::from_marked`], but the name of a pipe loses the contents that follow it.
    pub(crate) fn from_argument(text: &str) -> Self {
        let end = text.find(mark::PIPE).map_or(text.len(), |pipe| pipe + 1);
        Self::from_marked(&text[..end])
    }

    pub fn from_pieces(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(known) => text.push_str(&known),
                Piece::Unknown => text.push(mark::UNKNOWN),
                Piece::Download(address) => {
                    text.push(mark::DOWNLOAD);
                    text.push_str(address.as_deref().unwrap_or(""));
                }
                Piece::SomeEntries => text.push(mark::SOME),
                Piece::AllEntries => text.push(mark::ALL),
                Piece::Pipe => text.push(mark::PIPE),
            }
        }
        Self(text)
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        if mark::is_in(&self.0) { None } else { Some(&self.0) }
    }

    /// Whether it has an unknown or downloaded piece, and so could say anything.
    pub fn is_unknown(&self) -> bool {
        self.0.contains([mark::UNKNOWN, mark::DOWNLOAD])
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut rest = self.0.as_str();
        while let Some(first) = rest.chars().next() {
            let (piece, length) = match first {
                mark::DOWNLOAD => {
                    let after = &rest[1..];
                    let address = &after[..after.find(|char| !mark::fits_address(char)).unwrap_or(after.len())];
                    (Piece::Download(Some(address.to_owned()).filter(|address| !address.is_empty())), 1 + address.len())
                }
                mark::SOME => (Piece::SomeEntries, 1),
                mark::ALL => (Piece::AllEntries, 1),
                mark::PIPE => (Piece::Pipe, 1),
                _ if mark::is_mark(first) => (Piece::Unknown, 1),
                _ => {
                    let length = rest.find(mark::is_mark).unwrap_or(rest.len());
                    (Piece::Text(rest[..length].to_owned()), length)
                }
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        pieces
    }

    /// The text with a [`mark`] for each other piece, which suits code that works on paths as text.
    pub fn marked(&self) -> &str {
        &self.0
    }
}

impl From<String> for Word {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl PartialEq<str> for Word {
    fn eq(&self, text: &str) -> bool {
        self.0 == text
    }
}

impl PartialEq<&str> for Word {
    fn eq(&self, text: &&str) -> bool {
        self.0 == *text
    }
}

/// One short line, with `…` for what is unknown.
impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&mark::show(&self.0))
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.known() {
            Some(text) => write!(formatter, "{text:?}"),
            None => write!(formatter, "{:?}", self.pieces()),
        }
    }
}

/// A [`Word`] as JSON: a string if it is known, and otherwise `{"pieces": [...]}`.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
enum Json<'a> {
    Known(Cow<'a, str>),
    Partial { pieces: Vec<Piece> },
}

impl serde::Serialize for Word {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.known() {
            Some(text) => Json::Known(text.into()).serialize(serializer),
            None => Json::Partial { pieces: self.pieces() }.serialize(serializer),
        }
    }
}

impl<'de> serde::Deserialize<'de> for Word {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Json::deserialize(deserializer)? {
            Json::Known(text) => Self(text.into_owned()),
            Json::Partial { pieces } => Self::from_pieces(pieces),
        })
    }
}

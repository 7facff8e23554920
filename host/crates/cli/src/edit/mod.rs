//! Changes a JSON, TOML or YAML file that people also edit. Comments, layout, line ends and encoding stay, and
//! removing what was added gives the same bytes back.
//!
//! A place in the file is a list of keys, in which a number picks an item of a list:
//! `["hooks", "BeforeTool", "0"]`.

mod json;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use crate::disk::{self, Readers, Staged};
use anyhow::{Context, Result, bail};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use hookbox_engine::settings::parse::{self, jsonc};
use hookbox_engine::store::{Dirs, files};
use json::Put;
use serde_json::Value;
use std::path::{Path, PathBuf};
use syntax::Syntax;

const SIZE_LIMIT: usize = 16 << 20;

/// A file of settings, and the changes to it that are not saved yet.
pub(crate) struct Document {
    path: PathBuf,
    syntax: Syntax,
    /// What was on disk, if there was a file.
    bytes: Option<Vec<u8>>,
    original: String,
    text: String,
    /// Whether there is to be no file.
    is_gone: bool,
    /// Whether its lines end in a lone carriage return, as YAML allows. The text has line feeds in their place.
    has_lone_returns: bool,
    readers: Readers,
}

impl Document {
    /// Reads a file. One that is absent or blank counts as `{}`.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        let mut text = jsonc::decode(path, bytes.as_deref().unwrap_or_default())?.into_owned();
        let syntax = Syntax::of(path);
        let has_lone_returns = syntax == Syntax::Yaml && text.contains('\r') && !text.contains('\n');
        if has_lone_returns {
            text = text.replace('\r', "\n");
        }
        if syntax == Syntax::Json {
            jsonc::Reader::new(path, &text).root()?;
        } else {
            syntax.value(&text).with_context(|| disk::cannot_read(path))?;
        }
        let is_gone = bytes.is_none();
        let (original, readers) = (text.clone(), Readers::AsBefore);
        Ok(Self { path: path.into(), syntax, bytes, original, text, is_gone, has_lone_returns, readers })
    }

    /// Opens, changes and saves a file, while any other Hookbox that wants to edit waits.
    pub(crate) fn change(path: &Path, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let _turn = Dirs::from_env().lock_edits()?;
        let mut document = Self::open(path)?;
        change(&mut document)?;
        document.stage()?.map_or(Ok(()), Staged::commit)
    }

    /// What it says now.
    pub(crate) fn value(&self) -> Result<Value> {
        self.syntax.value(&self.text).with_context(|| self.cannot_change())
    }

    /// The encoding that its byte order mark names, if it has one.
    pub(crate) fn marked_encoding(&self) -> Option<&'static Encoding> {
        Some(Encoding::for_bom(self.bytes.as_deref()?)?.0)
    }

    /// Its text when it was opened.
    pub(crate) fn original(&self) -> &str {
        &self.original
    }

    /// Its text now.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Its text now, if it is JSON.
    pub(crate) fn json_text(&self) -> Option<&str> {
        (self.syntax == Syntax::Json).then_some(&self.text)
    }

    /// Gives a place in a JSON file a value, making the objects on the way to it.
    pub(crate) fn set(&mut self, place: &[&str], value: &Value) -> Result<()> {
        self.accept(json::put(self.source(), place, Put::Value(value)).map(Some))
    }

    /// Appends to the list at a place, making it and the objects on the way to it.
    pub(crate) fn push(&mut self, place: &[&str], item: &Value) -> Result<()> {
        self.extend(place, std::slice::from_ref(item))
    }

    /// Like [`Self::push`], for any number of items.
    pub(crate) fn extend(&mut self, place: &[&str], items: &[Value]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        self.accept(self.syntax.extend(self.source(), place, items))
    }

    /// Removes a place in a JSON file, if it is there. Lists and objects that this leaves empty go too, unless
    /// they hold a comment or were there, empty, before `set` or `push` filled them. So does a
    /// file with nothing else in it.
    pub(crate) fn remove(&mut self, place: &[&str]) -> Result<()> {
        self.accept(self.source().map_or(Ok(None), |text| json::remove(text, place)))
    }

    /// Like [`Self::remove`], for some items of the list at a place. `indices` must be in order.
    pub(crate) fn remove_items(&mut self, place: &[&str], indices: &[usize]) -> Result<()> {
        if indices.is_empty() {
            return Ok(());
        }
        self.accept(self.source().map_or(Ok(None), |text| self.syntax.remove_items(text, place, indices)))
    }

    /// Replaces the whole text. `None` deletes the file.
    pub(crate) fn restore(&mut self, text: Option<String>) -> Result<()> {
        self.accept(Ok(text))
    }

    /// Has only its owner read the changed file.
    pub(crate) fn keep_private(&mut self) {
        self.readers = Readers::OwnerOnly;
    }

    /// Checks Hookbox's own settings, since a file that it cannot read would block every event.
    pub(crate) fn check_as_settings(&self) -> Result<()> {
        if self.encoded().len() > parse::SIZE_LIMIT.max(self.bytes.as_ref().map_or(0, Vec::len)) {
            bail!("{} would be larger than the limit of {} MiB", self.path.display(), parse::SIZE_LIMIT >> 20);
        }
        Ok(parse::parse(&self.path, &self.text).map(drop)?)
    }

    /// Gets the changes ready, if there are any. Fails if the file is no longer as it was when opened.
    pub(crate) fn stage(&self) -> Result<Option<Staged>> {
        if self.text == self.original {
            return Ok(None);
        }
        // What is written must still be readable.
        self.value()?;
        let staged = Staged::new(&self.path, self.source().map(|_| self.encoded()).as_deref(), self.readers)?;
        if read(&self.path)? != self.bytes {
            bail!("{} has just been changed by another program, so it was left alone; try again", self.path.display());
        }
        Ok(Some(staged))
    }

    /// The text, or `None` where there is to be no file.
    fn source(&self) -> Option<&str> {
        (!self.is_gone).then_some(&self.text)
    }

    fn cannot_change(&self) -> String {
        format!("cannot change {}", self.path.display())
    }

    fn accept(&mut self, text: Result<Option<String>>) -> Result<()> {
        let text = text.with_context(|| self.cannot_change())?;
        // Deleting a link's target would leave the link dangling.
        let nothing = if self.syntax == Syntax::Json { "{}\n" } else { "" };
        let text = text.or_else(|| (self.bytes.is_some() && self.path.is_symlink()).then(|| nothing.into()));
        self.is_gone = text.is_none();
        self.text = text.unwrap_or_default();
        Ok(())
    }

    fn encoded(&self) -> Vec<u8> {
        let text = if self.has_lone_returns { self.text.replace('\n', "\r") } else { self.text.clone() };
        let Some(encoding) = self.marked_encoding() else {
            return text.into();
        };
        let marked = format!("\u{feff}{text}");
        match encoding {
            _ if encoding == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => marked.into(),
        }
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    disk::if_there(path, files::read(path, SIZE_LIMIT))
}

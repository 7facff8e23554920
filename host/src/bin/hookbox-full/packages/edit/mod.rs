//! Changes a JSON file that people also edit. Comments, layout, line ends and encoding stay, and
//! removing what was added gives the same bytes back.
//!
//! A place in the file is a list of keys, in which a number picks an item of a list:
//! `["hooks", "BeforeTool", "0"]`.

mod splice;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hookbox::paths;
use hookbox::store::{Dirs, files};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const SIZE_LIMIT: usize = 16 << 20;

/// A JSON object with comments, and the changes to it that are not saved yet.
pub struct Document {
    path: PathBuf,
    /// What was on disk, if there was a file.
    bytes: Option<Vec<u8>>,
    original: String,
    text: String,
    /// Whether there is to be no file.
    is_gone: bool,
}

impl Document {
    /// Reads a file. One that is absent or blank counts as `{}`.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        let content = bytes.as_deref().unwrap_or_default();
        let (encoding, mark) = Encoding::for_bom(content).unwrap_or((UTF_8, 0));
        let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(&content[mark..]) else {
            bail!("{} is not valid {}; save it as UTF-8", path.display(), encoding.name());
        };
        splice::value(&text).map_err(|fault| anyhow!("{}:{fault}", path.display()))?;
        Ok(Self { path: path.into(), original: text.to_string(), text: text.into(), is_gone: bytes.is_none(), bytes })
    }

    /// Opens, changes and saves a file, while any other Hookbox that wants to edit waits.
    pub fn change<T>(path: &Path, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _turn = take_turn()?;
        let mut document = Self::open(path)?;
        let result = change(&mut document)?;
        document.write()?;
        Ok(result)
    }

    /// What it says now.
    pub fn value(&self) -> Value {
        splice::value(&self.text).expect("every change is checked")
    }

    /// Its text when it was opened.
    pub fn original(&self) -> &str {
        &self.original
    }

    /// Its text now.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_changed(&self) -> bool {
        self.text != self.original
    }

    /// Gives a place a value, making the objects on the way to it.
    pub fn set(&mut self, place: &[&str], value: &Value) -> Result<()> {
        self.accept(splice::put(self.source(), place, value, false).map(Some))
    }

    /// Appends to the list at a place, making it and the objects on the way to it.
    pub fn push(&mut self, place: &[&str], value: &Value) -> Result<()> {
        self.accept(splice::put(self.source(), place, value, true).map(Some))
    }

    /// Removes a place, if it is there. Lists and objects that this leaves empty go too, unless
    /// they hold a comment or were there, empty, before `set` or `push` filled them. So does a
    /// file with nothing else in it.
    pub fn remove(&mut self, place: &[&str]) -> Result<()> {
        self.accept(self.source().map_or(Ok(None), |text| splice::remove(text, place)))
    }

    /// Replaces the whole text. `None` deletes the file.
    pub fn restore(&mut self, text: Option<String>) -> Result<()> {
        self.accept(Ok(text))
    }

    /// Writes the changes in one step. Fails if the file is no longer as it was when opened.
    pub fn save(&self) -> Result<()> {
        let _turn = self.is_changed().then(take_turn).transpose()?;
        self.write()
    }

    /// The text, or `None` where there is to be no file.
    fn source(&self) -> Option<&str> {
        (!self.is_gone).then_some(&self.text)
    }

    fn accept(&mut self, text: Result<Option<String>>) -> Result<()> {
        let failed = || format!("cannot change {}", self.path.display());
        let text = text.with_context(failed)?;
        splice::value(text.as_deref().unwrap_or_default()).with_context(failed)?;
        // Deleting a link's target would leave the link dangling.
        let text = text.or_else(|| (self.bytes.is_some() && self.path.is_symlink()).then(|| "{}\n".into()));
        (self.is_gone, self.text) = (text.is_none(), text.unwrap_or_default());
        Ok(())
    }

    fn write(&self) -> Result<()> {
        if !self.is_changed() {
            return Ok(());
        }
        let failed = || format!("cannot write {}", self.path.display());
        let target = paths::resolve(&std::path::absolute(&self.path)?);
        let staged = self.source().map(|_| stage(&target, &self.encoded())).transpose().with_context(failed)?;
        if read(&self.path)? != self.bytes {
            bail!("{} has just been changed by another program, so it was left alone; try again", self.path.display());
        }
        match staged {
            Some(file) => file.persist(&target).map(drop).with_context(failed),
            None => fs::remove_file(&target).with_context(failed),
        }
    }

    fn encoded(&self) -> Vec<u8> {
        let Some((encoding, _)) = self.bytes.as_deref().and_then(Encoding::for_bom) else {
            return self.text.clone().into();
        };
        let marked = format!("\u{feff}{}", self.text);
        match encoding {
            _ if encoding == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => marked.into(),
        }
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match files::read(path, SIZE_LIMIT) {
        Err(fault) if fault.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The lock is not on the file itself, because saving replaces that.
pub(super) fn take_turn() -> Result<File> {
    let folder = Dirs::from_env().state;
    let lock = || {
        files::create_private_folder(&folder)?;
        let file = File::options().write(true).create(true).truncate(false).open(folder.join("edit.lock"))?;
        file.lock().map(|()| file)
    };
    lock().with_context(|| format!("cannot write in {}", folder.display()))
}

/// Writes a file beside `target` that can take its place, with its mode and owner.
fn stage(target: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    let old = fs::metadata(target).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    // Unlike the default for temporary files, this gives a new file the usual mode.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        // Only root may give a file away, and only root needs to.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

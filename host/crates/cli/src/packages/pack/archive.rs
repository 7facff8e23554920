//! A pack's bytes: a tar file in which nothing depends on the machine that made it. The first entry
//! lists the others with their digests. Nothing is ever written to the disk under an entry's name.

use anyhow::{Context, Result, bail, ensure};
use hookbox_common::text;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::Read;
use tar::{EntryType, Header};

const FORMAT_VERSION: u32 = 1;
const INDEX: &str = "hookbox-pack.json";
const DAMAGED: &str = "it is damaged, or has changed since it was packed";
pub(super) const FILE_COUNT_LIMIT: usize = 1000;
pub(super) const SIZE_LIMIT_MIB: u32 = 64;
pub(super) const SIZE_LIMIT: usize = (SIZE_LIMIT_MIB as usize) << 20;

/// Each file's path and content.
pub(super) type Files = BTreeMap<String, Vec<u8>>;

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    #[serde(default)]
    files: BTreeMap<String, String>,
}

/// Whether some bytes are meant as a pack. Either sign will do, so that a damaged one is called that.
pub(crate) fn is_pack(bytes: &[u8]) -> bool {
    let is_tar = bytes.get(257..262) == Some(b"ustar") && !bytes.starts_with(b"\0asm");
    is_tar || bytes.starts_with(INDEX.as_bytes())
}

pub(super) fn encode(files: &Files) -> Result<Vec<u8>> {
    check_count(files.len())?;
    let digests = files.iter().map(|(path, content)| (path.clone(), text::sha256(content))).collect();
    let mut builder = tar::Builder::new(Vec::new());
    append(&mut builder, INDEX, &serde_json::to_vec(&Index { version: FORMAT_VERSION, files: digests })?)?;
    for (path, content) in files {
        check_path(path)?;
        ensure!(path != INDEX, "a pack cannot hold a file called {INDEX}");
        append(&mut builder, path, content).with_context(|| format!("cannot pack `{path}`"))?;
    }
    let bytes = builder.into_inner()?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn append(builder: &mut tar::Builder<Vec<u8>>, path: &str, content: &[u8]) -> Result<()> {
    let mut header = Header::new_ustar();
    header.set_path(path)?;
    header.set_entry_type(EntryType::Regular);
    header.set_size(content.len() as u64);
    header.set_mode(0o644);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    header.set_cksum();
    Ok(builder.append(&header, content)?)
}

/// Accepts only the very bytes that [`encode`] gives, so no two readers can see different files in them.
pub(super) fn decode(bytes: &[u8]) -> Result<Files> {
    ensure!(is_pack(bytes), "it is not a pack");
    check_size(bytes.len() as u64)?;
    let mut files = entries(bytes)?;
    let index = files.remove(INDEX).context("it was not made by `hookbox pack`")?;
    let index: Index = serde_json::from_slice(&index).context(DAMAGED)?;
    ensure!(index.version <= FORMAT_VERSION, "it is a pack for a newer Hookbox; upgrade it");
    for (path, content) in &files {
        ensure!(index.files.get(path) == Some(&text::sha256(content)), "`{path}` has changed since it was packed");
    }
    ensure!(encode(&files)? == bytes, DAMAGED);
    Ok(files)
}

fn entries(bytes: &[u8]) -> Result<Files> {
    let mut files = Files::new();
    for (count, entry) in tar::Archive::new(bytes).entries().context(DAMAGED)?.enumerate() {
        check_count(count)?;
        let mut entry = entry.context(DAMAGED)?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        check_path(path.trim_end_matches('/'))?;
        match entry.header().entry_type() {
            EntryType::Regular => {}
            EntryType::Symlink | EntryType::Link => return Err(link(&path)),
            _ => bail!("`{path}` is not a regular file"),
        }
        check_size(entry.size())?;
        let mut content = Vec::new();
        entry.read_to_end(&mut content).context(DAMAGED)?;
        ensure!(files.insert(path.clone(), content).is_none(), "it holds `{path}` twice");
    }
    Ok(files)
}

pub(super) fn link(path: &str) -> anyhow::Error {
    anyhow::anyhow!("`{path}` is a link, which a pack cannot hold")
}

pub(super) fn check_count(count: usize) -> Result<()> {
    ensure!(count <= FILE_COUNT_LIMIT, "it has more than the limit of {FILE_COUNT_LIMIT} files");
    Ok(())
}

pub(super) fn check_size(size: u64) -> Result<()> {
    ensure!(size <= SIZE_LIMIT as u64, "it is larger than a pack's limit of {SIZE_LIMIT_MIB} MiB");
    Ok(())
}

fn check_path(path: &str) -> Result<()> {
    ensure!(!path.is_empty() && inside(path)? == path, "`{path}` is not a plain path in the pack");
    Ok(())
}

/// The path in the pack that a relative one means, on every system. The pack's own folder is empty.
pub(super) fn inside(written: &str) -> Result<String> {
    let leads_out = || format!("`{written}` leads out of the pack");
    ensure!(!written.starts_with(['/', '\\', '~']) && !written.contains(':'), leads_out());
    ensure!(!written.contains(char::is_control), "`{written}` is not a plain path in the pack");
    let mut parts = Vec::new();
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().with_context(leads_out)?,
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::sample::Index as Place;

    fn any_files() -> impl Strategy<Value = Files> {
        prop::collection::btree_map("[a-zé]{1,8}(/[a-z ]{1,8}){0,2}", prop::collection::vec(any::<u8>(), 0..600), 0..4)
    }

    /// A tar file as another program might write it, with any name and type.
    fn foreign(name: &str, kind: EntryType, size: u64) -> Vec<u8> {
        let mut header = Header::new_ustar();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_cksum();
        header.as_bytes().into()
    }

    fn refusal(bytes: &[u8]) -> String {
        format!("{:#}", decode(bytes).unwrap_err())
    }

    #[test]
    fn each_refusal_names_its_cause() {
        let file = |name| foreign(name, EntryType::Regular, 0);
        let many: Vec<u8> =
            (0..FILE_COUNT_LIMIT + 2).flat_map(|n| foreign(&n.to_string(), EntryType::Regular, 0)).collect();
        let mut newer = tar::Builder::new(Vec::new());
        append(&mut newer, INDEX, br#"{"version": 2}"#).unwrap();
        for (bytes, cause) in [
            (file("../a"), "leads out"),
            (file("a/../../b"), "leads out"),
            (file("/a"), "leads out"),
            (file(r"..\a"), "leads out"),
            (file("C:/a"), "leads out"),
            (file("a/../b"), "not a plain path"),
            (foreign("a", EntryType::Symlink, 0), "is a link"),
            (foreign("a", EntryType::Link, 0), "is a link"),
            (foreign("a", EntryType::Fifo, 0), "not a regular file"),
            (foreign("a", EntryType::Regular, 1 << 32), "limit of 64 MiB"),
            ([file("a"), file("a")].concat(), "twice"),
            (many, "limit of 1000 files"),
            (file("a"), "not made by"),
            (newer.into_inner().unwrap(), "newer Hookbox"),
        ] {
            assert!(refusal(&bytes).contains(cause), "{cause}: {}", refusal(&bytes));
        }
    }

    /// Packs that exist would no longer open if a new version of the library wrote other bytes.
    #[test]
    fn the_first_format_keeps_its_bytes() {
        let files = Files::from([("settings.json".into(), b"{}".into()), (format!("{0}/{0}", "a".repeat(60)), vec![])]);
        let digest = "90bbb567f474774727d443d7a37ff24d7b22eb9e66656dc825f663d6e807ba86";
        assert_eq!(text::sha256(encode(&files).unwrap()), digest);
    }

    proptest! {
        #![proptest_config(hookbox_common::seeded())]

        #[test]
        fn what_is_packed_is_read_back(files in any_files()) {
            prop_assert_eq!(decode(&encode(&files).unwrap()).unwrap(), files);
        }

        #[test]
        fn no_changed_lost_or_added_byte_is_accepted(files in any_files(), place: Place, change in 1..=255u8) {
            let bytes = encode(&files).unwrap();
            let place = place.index(bytes.len());
            let mut changed = bytes.clone();
            changed[place] ^= change;
            prop_assert!(decode(&changed).is_err());
            prop_assert!(decode(&bytes[..place]).is_err());
            prop_assert!(decode(&[&bytes[..], &[change - 1]].concat()).is_err());
        }

        #[test]
        fn no_foreign_entry_is_accepted(name in r"[a./\\:~]{0,12}", kind: u8, size in 0..2000u64, rest: Vec<u8>) {
            prop_assert!(decode(&[foreign(&name, EntryType::new(kind), size), rest].concat()).is_err());
        }

        #[test]
        fn a_path_that_is_accepted_stays_inside(written in r"(a|\.\.|\.|/|\\|~|C:){0,8}") {
            if let Ok(path) = inside(&written) {
                let is_plain = |part| matches!(part, std::path::Component::Normal(_));
                prop_assert!(std::path::Path::new(&path).components().all(is_plain) && !path.contains(['\\', ':']));
            }
        }
    }
}

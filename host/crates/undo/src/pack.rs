//! Puts commits into a pack that `git unpack-objects` reads.

use crate::GitResult;
use gix::objs::Kind;
use gix::odb::pack::data::{Version, entry::Header, header};
use gix::zlib::{Compression, stream::deflate};
use gix::{ObjectId, Repository};
use std::collections::{BTreeMap, HashSet};
use std::io::Write;

pub(crate) struct Pack<'a> {
    repository: &'a Repository,
    added: HashSet<ObjectId>,
    entries: Vec<u8>,
    /// How many more bytes of objects may be added. It is absent once one did not fit.
    room: Option<u64>,
}

impl<'a> Pack<'a> {
    /// The commits that `tip` leads to and no `staying` one does, with the files that they changed.
    pub(crate) fn of_commits(
        repository: &'a Repository,
        tip: ObjectId,
        staying: &[ObjectId],
        limit: u64,
    ) -> GitResult<Self> {
        let mut pack = Self { repository, added: HashSet::new(), entries: Vec::new(), room: Some(limit) };
        for commit in repository.rev_walk([tip]).with_hidden(staying.iter().copied()).all()? {
            if pack.room.is_none() {
                break;
            }
            let commit = commit?.object()?;
            // The first commit of a shallow clone names a parent that is not there.
            let parent = commit.parent_ids().next().and_then(|parent| repository.find_commit(parent).ok());
            let before = parent.map(|parent| parent.tree_id()).transpose()?.map(gix::Id::detach);
            pack.add(commit.id)?;
            pack.add_tree(commit.tree_id()?.detach(), before)?;
        }
        Ok(pack)
    }

    /// Adds what differs from the same folder in the parent commit.
    fn add_tree(&mut self, tree: ObjectId, before: Option<ObjectId>) -> GitResult<()> {
        if Some(tree) == before {
            return Ok(());
        }
        self.add(tree)?;
        let mut old = BTreeMap::new();
        if let Some(before) = before {
            for entry in self.repository.find_tree(before)?.decode()?.entries {
                old.insert((entry.filename.to_owned(), entry.mode.is_tree()), entry.oid.to_owned());
            }
        }
        for entry in self.repository.find_tree(tree)?.decode()?.entries {
            let before = old.get(&(entry.filename.to_owned(), entry.mode.is_tree())).copied();
            if entry.mode.is_tree() {
                self.add_tree(entry.oid.to_owned(), before)?;
            } else if !entry.mode.is_commit() && before.as_deref() != Some(entry.oid) {
                self.add(entry.oid.to_owned())?;
            }
        }
        Ok(())
    }

    pub(crate) fn add(&mut self, id: ObjectId) -> GitResult<()> {
        if !self.added.insert(id) {
            return Ok(());
        }
        let size = self.repository.find_header(id)?.size();
        self.room = self.room.and_then(|room| room.checked_sub(size));
        if self.room.is_none() {
            return Ok(());
        }
        let object = self.repository.find_object(id)?;
        let header = match object.kind {
            Kind::Commit => Header::Commit,
            Kind::Tree => Header::Tree,
            Kind::Blob => Header::Blob,
            Kind::Tag => Header::Tag,
        };
        header.write_to(size, &mut self.entries)?;
        let mut compressed = deflate::Write::new(&mut self.entries, Compression::BEST_SPEED);
        compressed.write_all(&object.data)?;
        Ok(compressed.flush()?)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.added.is_empty()
    }

    /// Gives nothing if the objects were larger than the limit.
    pub(crate) fn finish(self) -> GitResult<Option<Vec<u8>>> {
        if self.room.is_none() {
            return Ok(None);
        }
        let mut bytes = [&header::encode(Version::V2, self.added.len() as u32)[..], &self.entries].concat();
        let mut digest = gix::hash::hasher(self.repository.object_hash());
        digest.update(&bytes);
        bytes.extend(digest.try_finalize()?.as_bytes());
        Ok(Some(bytes))
    }
}

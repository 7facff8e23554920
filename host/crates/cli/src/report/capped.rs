//! What keeps a report's memory flat, whatever the logs hold.

use hookbox_common::text;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

/// The most bytes that are kept of any text from a log.
pub(super) const TEXT_LIMIT: usize = 400;

/// Text from a log, shortened, and with nothing in it that could steer or reorder what is shown.
pub(super) fn tidy(text: &str) -> String {
    let end = text.floor_char_boundary(TEXT_LIMIT);
    text::one_line(&text[..end]) + if end < text.len() { "..." } else { "" }
}

/// Up to `LIMIT` rows, each found by a key. Only a hash of the key is kept, since it may be long.
pub(super) struct Capped<Row, const LIMIT: usize> {
    places: HashMap<u64, usize>,
    pub rows: Vec<Row>,
    /// How often there was no room for a new row.
    pub refused: u64,
}

impl<Row, const LIMIT: usize> Default for Capped<Row, LIMIT> {
    fn default() -> Self {
        Self { places: HashMap::new(), rows: Vec::new(), refused: 0 }
    }
}

impl<Row, const LIMIT: usize> Capped<Row, LIMIT> {
    /// The place of a key's row, which is made if it is new and there is room.
    pub(super) fn place(&mut self, key: impl Hash, new: impl FnOnce() -> Row) -> Option<usize> {
        let hash = self.places.hasher().hash_one(key);
        if let Some(place) = self.places.get(&hash) {
            return Some(*place);
        }
        if self.rows.len() == LIMIT {
            self.refused += 1;
            return None;
        }
        self.places.insert(hash, self.rows.len());
        self.rows.push(new());
        Some(self.rows.len() - 1)
    }

    pub(super) fn row(&mut self, key: impl Hash, new: impl FnOnce() -> Row) -> Option<&mut Row> {
        let place = self.place(key, new)?;
        Some(&mut self.rows[place])
    }

    pub(super) fn existing(&mut self, key: impl Hash) -> Option<&mut Row> {
        let place = self.places.get(&self.places.hasher().hash_one(key))?;
        Some(&mut self.rows[*place])
    }
}

/// Counts different machines, by a bit for each one's place.
#[derive(Default)]
pub(super) struct MachineSet(Vec<u64>);

impl MachineSet {
    pub(super) fn insert(&mut self, place: usize) {
        if self.0.len() <= place / 64 {
            self.0.resize(place / 64 + 1, 0);
        }
        self.0[place / 64] |= 1 << (place % 64);
    }

    pub(super) fn count(&self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }
}

impl serde::Serialize for MachineSet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(self.count())
    }
}

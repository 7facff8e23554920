//! Finds secrets in one pass. A small hash table says where an anchor may start, and only there
//! is a kind's shape tried.

use crate::format::{Kind, Shape};
use crate::private_key::PrivateKeys;
use crate::{token, url_password};
use std::ops::Range;

const BUCKET_BITS: u32 = 12;

/// A secret's kind, and its place in the text.
pub struct Finding {
    pub kind: &'static Kind,
    pub range: Range<usize>,
}

struct Anchor {
    bucket: usize,
    text: &'static [u8],
    kind: &'static Kind,
}

pub struct Scanner {
    /// Sorted by bucket.
    anchors: Vec<Anchor>,
    /// For each bucket, one more than the index of its first anchor, or zero if it has none.
    buckets: Box<[u16; 1 << BUCKET_BITS]>,
}

impl Scanner {
    pub fn new(kinds: impl Iterator<Item = &'static Kind>) -> Self {
        let mut anchors: Vec<Anchor> = Vec::new();
        for kind in kinds {
            for text in kind.anchors.iter().map(|text| text.as_bytes()) {
                let bucket = bucket(u32::from_le_bytes([text[0], text[1], text[2], 0]));
                let place = anchors.partition_point(|anchor| anchor.bucket <= bucket);
                anchors.insert(place, Anchor { bucket, text, kind });
            }
        }
        let mut buckets = Box::new([0; _]);
        for (number, anchor) in (1..).zip(&anchors) {
            if buckets[anchor.bucket] == 0 {
                buckets[anchor.bucket] = number;
            }
        }
        Self { anchors, buckets }
    }

    /// The secrets in `text`, in order and without overlaps.
    pub fn find<'a>(&'a self, text: &'a str) -> Findings<'a> {
        Findings {
            scanner: self,
            text: text.as_bytes(),
            position: 0,
            last_end: 0,
            tried_until: vec![0; self.anchors.len()],
            private_keys: PrivateKeys::default(),
        }
    }

    /// The next place where an anchor may start, and the first anchor to try there.
    #[inline(never)]
    fn candidate(&self, text: &[u8], mut position: usize) -> Option<(usize, usize)> {
        while let Some(word) = text.get(position..)?.first_chunk() {
            match self.buckets[bucket(u32::from_le_bytes(*word))] {
                0 => position += 1,
                number => return Some((position, usize::from(number) - 1)),
            }
        }
        None
    }
}

/// Hashes a word's first three bytes, whatever their case.
#[inline(always)]
fn bucket(word: u32) -> usize {
    (((word | 0x20_2020) << 8).wrapping_mul(0x9e37_79b1) >> (32 - BUCKET_BITS)) as usize
}

pub struct Findings<'a> {
    scanner: &'a Scanner,
    text: &'a [u8],
    position: usize,
    last_end: usize,
    /// How far each anchor's last try read. Not trying again before there keeps the scan linear.
    tried_until: Vec<usize>,
    private_keys: PrivateKeys,
}

impl Findings<'_> {
    fn try_anchor(&mut self, index: usize, start: usize) -> Option<Range<usize>> {
        let Anchor { text, kind, .. } = self.scanner.anchors[index];
        let anchor = start..start + text.len();
        let found = self.text.get(anchor.clone())?;
        let tried_until = &mut self.tried_until[index];
        if start < *tried_until || !found.eq_ignore_ascii_case(text) {
            return None;
        }
        match kind.shape {
            Shape::Named(run) => token::named(self.text, anchor, run, tried_until),
            Shape::UrlPassword => url_password::find(self.text, anchor, tried_until),
            _ if found != text => None,
            Shape::Prefixed(parts) => token::prefixed(self.text, anchor, parts, tried_until),
            Shape::Infixed(lead, parts) => {
                token::infixed(self.text, anchor, lead, parts, tried_until)
            }
            Shape::PrivateKey => self.private_keys.find(self.text, anchor),
        }
    }
}

impl Iterator for Findings<'_> {
    type Item = Finding;

    fn next(&mut self) -> Option<Finding> {
        let anchors = &self.scanner.anchors;
        while let Some((start, first)) = self.scanner.candidate(self.text, self.position) {
            self.position = start + 1;
            let mut index = first;
            while index < anchors.len() && anchors[index].bucket == anchors[first].bucket {
                if let Some(range) = self.try_anchor(index, start)
                    && range.end > self.last_end
                {
                    let range = range.start.max(self.last_end)..range.end;
                    self.last_end = range.end;
                    self.position = self.position.max(range.end);
                    let kind = anchors[index].kind;
                    return Some(Finding { kind, range });
                }
                index += 1;
            }
        }
        None
    }
}

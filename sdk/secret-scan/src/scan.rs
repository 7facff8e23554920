//! Finds secrets in one pass. A small hash table says where an anchor may start, and only there
//! is a kind's shape tried.

use crate::format::{Kind, Shape};
use crate::private_key::PrivateKeys;
use crate::{chosen, logins, manifest, token, unmarked, url_password};
use std::ops::Range;

const BUCKET_BITS: u32 = 14;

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
    /// For each bucket, the [`fourth_byte`]s with which its anchors can go on.
    filter: Box<[u16; 1 << BUCKET_BITS]>,
}

impl Scanner {
    pub fn new(kinds: &'static [Kind]) -> Self {
        let mut anchors: Vec<Anchor> = Vec::new();
        let mut filter = Box::new([0; _]);
        for kind in kinds {
            for text in kind.anchors.iter().map(|text| text.as_bytes()) {
                let bucket = bucket(u32::from_le_bytes([text[0], text[1], text[2], 0]));
                filter[bucket] |= text.get(3).map_or(u16::MAX, |&byte| 1 << fourth_byte(byte));
                let place = anchors.partition_point(|anchor| anchor.bucket <= bucket);
                anchors.insert(place, Anchor { bucket, text, kind });
            }
        }
        Self { anchors, filter }
    }

    /// The secrets in `text`, in order and without overlaps.
    pub fn find(&self, text: &str, is_output: bool) -> Vec<Finding> {
        let mut scan = Scan {
            text: text.as_bytes(),
            tried_until: vec![0; self.anchors.len()],
            private_keys: PrivateKeys::default(),
            findings: Vec::new(),
        };
        let mut position = 0;
        while let Some((start, bucket)) = self.candidate(scan.text, position) {
            position = start + 1;
            let first = self.anchors.partition_point(|anchor| anchor.bucket < bucket);
            let found = (first..)
                .zip(&self.anchors[first..])
                .take_while(|(_, anchor)| anchor.bucket == bucket)
                .filter(|(_, anchor)| is_output || !anchor.kind.is_only_in_output())
                .find_map(|(index, anchor)| Some((anchor.kind, scan.try_anchor(index, anchor, start)?)));
            if let Some((kind, range)) = found {
                // Another secret may lie between an anchor and its own, as a URL's user name does.
                if range.start <= start {
                    position = position.max(range.end);
                }
                scan.findings.push(Finding { kind, range });
            }
        }
        merged(scan.findings)
    }

    /// The next place where an anchor may start, and its bucket.
    #[inline(never)]
    fn candidate(&self, text: &[u8], mut position: usize) -> Option<(usize, usize)> {
        // Written out so that eight places cost one branch, however the crate is optimised.
        while let Some(block) = text.get(position..)?.first_chunk::<11>() {
            macro_rules! hits {
                ($($offset:literal)*) => { $(self.hit(block[$offset..].first_chunk()?) << $offset)|* };
            }
            match hits!(0 1 2 3 4 5 6 7) {
                0 => position += 8,
                hits => {
                    position += hits.trailing_zeros() as usize;
                    break;
                }
            }
        }
        let word = text.get(position..)?.first_chunk()?;
        Some((position, bucket(u32::from_le_bytes(*word))))
    }

    /// One if an anchor may start with these bytes, else zero.
    #[inline(always)]
    fn hit(&self, word: &[u8; 4]) -> u32 {
        u32::from(self.filter[bucket(u32::from_le_bytes(*word))]) >> fourth_byte(word[3]) & 1
    }
}

/// Puts findings in order, and makes one of those that overlap. It has the surest of their kinds.
pub fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    let doubt = |kind: &Kind| (kind.is_guess(), kind.is_only_in_output());
    findings.sort_by_key(|finding| finding.range.start);
    findings.dedup_by(|next, previous| {
        let overlaps = next.range.start < previous.range.end;
        if overlaps {
            previous.range.end = previous.range.end.max(next.range.end);
            if doubt(next.kind) < doubt(previous.kind) {
                previous.kind = next.kind;
            }
        }
        overlaps
    });
    findings
}

/// Sorts bytes into sixteen groups, whatever their case.
#[inline(always)]
fn fourth_byte(byte: u8) -> u8 {
    byte % 16
}

/// Hashes a word's first three bytes, whatever their case.
#[inline(always)]
fn bucket(word: u32) -> usize {
    (((word | 0x20_2020) << 8).wrapping_mul(0x9e37_79b1) >> (32 - BUCKET_BITS)) as usize
}

struct Scan<'a> {
    text: &'a [u8],
    /// How far each anchor's last try read. Not trying again before there keeps the scan linear.
    tried_until: Vec<usize>,
    private_keys: PrivateKeys,
    findings: Vec<Finding>,
}

impl Scan<'_> {
    fn try_anchor(&mut self, index: usize, anchor: &Anchor, start: usize) -> Option<Range<usize>> {
        let Anchor { text, kind, .. } = *anchor;
        let anchor = start..start + text.len();
        let found = self.text.get(anchor.clone())?;
        let tried_until = &mut self.tried_until[index];
        if start < *tried_until || !found.eq_ignore_ascii_case(text) {
            return None;
        }
        match kind.shape {
            Shape::Named(run) => token::named(self.text, anchor, run, tried_until),
            Shape::Unmarked => unmarked::find(self.text, anchor, tried_until),
            Shape::UrlPassword => url_password::find(self.text, anchor, tried_until),
            Shape::Chosen => chosen::find(self.text, anchor, tried_until),
            Shape::Login => logins::find(self.text, anchor, tried_until),
            Shape::Manifest => {
                let values = manifest::find(self.text, anchor, tried_until);
                self.findings.extend(values.into_iter().map(|range| Finding { kind, range }));
                None
            }
            Shape::Told => None,
            _ if found != text => None,
            Shape::Prefixed(parts) => token::prefixed(self.text, anchor, parts, tried_until),
            Shape::Infixed(lead, parts) => token::infixed(self.text, anchor, lead, parts, tried_until),
            Shape::PrivateKey => self.private_keys.find(self.text, anchor),
        }
    }
}

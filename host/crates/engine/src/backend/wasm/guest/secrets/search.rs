//! Finds the places of known values in a text.

use super::values::{Reach, Secret};
use memchr::memmem;
use std::ops::Range;

/// The most bytes to go through, since each value takes one pass over the text.
const WORK_LIMIT: u64 = 8 << 30;

/// Leaves out the values that would take too long to look for, and says so.
pub(super) fn limit_work(secrets: &mut Vec<Secret>, text: &str) -> Option<String> {
    let most = usize::try_from(WORK_LIMIT / (text.len() as u64 + 1)).unwrap_or(usize::MAX);
    if secrets.len() <= most {
        return None;
    }
    let all = secrets.len();
    secrets.truncate(most);
    Some(format!("The output is so long that only {most} of {all} values were looked for."))
}

pub(super) fn is_in(secret: &Secret, text: &str) -> bool {
    places_of(secret, text).next().is_some()
}

/// Each place in order, with the name of its variable. Places that overlap become one.
pub(super) fn places<'a>(secrets: &'a [Secret], text: &str) -> Vec<(Range<usize>, &'a str)> {
    let mut places = Vec::new();
    for secret in secrets {
        places.extend(places_of(secret, text).map(|place| (place, secret.name.as_str())));
    }
    places.sort_unstable_by_key(|(place, _)| place.start);
    places.dedup_by(|(next, _), (previous, _)| {
        let overlaps = next.start < previous.end;
        if overlaps {
            previous.end = previous.end.max(next.end);
        }
        overlaps
    });
    places
}

fn places_of<'a>(secret: &'a Secret, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let places = memmem::find_iter(text.as_bytes(), &secret.text).map(|start| start..start + secret.text.len());
    places.filter(|place| {
        secret.reach == Reach::Anywhere || is_password(&secret.name, &text[..place.start], &text[place.end..])
    })
}

/// Whether a word is the whole text, follows its variable's name, or is the password of an address.
fn is_password(name: &str, before: &str, after: &str) -> bool {
    if after.starts_with(|next: char| next.is_alphanumeric() || next == '_' || next == '-') {
        return false;
    }
    let label = before.trim_end_matches([' ', '"', '\'', '\\', ':', '=', '>']);
    let follows_name =
        label.len() < before.len() && (label.ends_with(name) || label.ends_with(&name.to_ascii_lowercase()));
    let is_alone = before.trim_end().is_empty() && after.trim_start().is_empty();
    follows_name || is_alone || before.ends_with(':') && after.starts_with('@')
}

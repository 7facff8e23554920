//! Finds files and addresses that are named inside text.

use percent_encoding::percent_decode_str;

/// The path of a `file:` URL.
pub(crate) fn file_url_path(address: &str) -> Option<String> {
    let address = address.trim().trim_start_matches("view-source:");
    let (scheme, rest) = address.split_at_checked("file:".len())?;
    if !scheme.eq_ignore_ascii_case("file:") {
        return None;
    }
    let rest = rest.split(['?', '#']).next().unwrap_or(rest);
    let path = match rest.strip_prefix("//") {
        Some(after_slashes) => after_slashes.strip_prefix("localhost").unwrap_or(after_slashes),
        None => rest,
    };
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// The addresses in a sentence.
pub(super) fn addresses_in(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.split_whitespace().filter_map(|word| {
        let before_scheme = word[..word.find("://")?].trim_end_matches(|c: char| c.is_ascii_alphabetic());
        Some(word[before_scheme.len()..].trim_end_matches(['.', ',', ';', ')', '>', '"', '\'']))
    })
}

/// The files that a prompt names as `@path`, which some agents attach to it.
pub(crate) fn mentioned_files(prompt: &str) -> impl Iterator<Item = &str> {
    let mut end_of_last = 0;
    prompt.match_indices('@').filter_map(move |(at, _)| {
        let is_in_word = prompt[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '`'));
        if is_in_word || at < end_of_last {
            return None;
        }
        let rest = &prompt[at + 1..];
        let mention = match rest.strip_prefix('"') {
            Some(inside) => inside.split(['"', '\n']).next()?,
            None => rest.split(|c: char| c.is_whitespace() || matches!(c, '`' | ',')).next()?,
        };
        end_of_last = at + mention.len();
        // A range of lines may follow the name.
        let name = mention.split('#').next()?;
        let name = match name.rsplit_once(':') {
            Some((file, lines)) if lines.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => file,
            _ => name,
        };
        let name = name.trim_end_matches(['.', ';', '!', '?', ')', ']', '"', '\'']);
        if name.is_empty() { None } else { Some(name) }
    })
}

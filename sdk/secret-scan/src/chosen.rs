//! Passwords that people chose. They look like much else, so the name, the syntax and the value must all agree.

use crate::assigned::{self, Syntax, Value, ends_with, is_name_byte, position, starts_with};
use crate::placeholder::is_chosen_stand_in;
use crate::unmarked;
use std::ops::Range;

pub const SHORTEST: usize = 6;
const LONGEST: usize = 200;
const GROUPS_LENGTH: usize = 19;

/// A value with one of these and no sign is the name of a variable, a field or a type.
#[rustfmt::skip]
const NAME_WORDS: &[&str] = &[
    "pass", "pwd", "secret", "token", "key", "auth", "cred", "hash", "crypt", "string", "value", "config", "field", "input",
];
#[rustfmt::skip]
const TECHNICAL_WORDS: &[&str] = &[
    "utf8", "utf-8", "utf16", "int8", "int16", "int32", "int64", "base64", "base32", "sha1", "sha2", "sha5", "md5", "x509",
    "oauth2", "argon2", "pbkdf2", "scrypt", "bytes", "pkcs", "aes1", "aes2", "25519", "arn:", "enc[", "enc(", "://",
];

/// How unlike a word or a name a value is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Letters alone, or words joined in lower case.
    Words,
    /// Letters and digits.
    Digits,
    /// Letters and signs such as `!`, with a digit or a capital.
    Signs,
}

/// The place of the password that is given to the name which ends in `anchor`.
pub fn find(text: &[u8], anchor: Range<usize>, cursor: &mut usize) -> Option<Range<usize>> {
    assigned::name_end(text, anchor.end)?;
    let name_start = assigned::name_start(text, &anchor);
    let (name, before) = (&text[name_start..anchor.end], &text[..name_start]);
    let is_variable = name.contains(&b'_') && !name.iter().any(u8::is_ascii_lowercase);
    let least = least_strength(name, &text[anchor.clone()], is_variable);
    if least.is_none() && !is_variable {
        return None;
    }
    let value = assigned::value_of(text, &anchor)?;
    let is_bare = value.quote.is_none() && value.syntax != Syntax::Element;
    // Test runners print `PASS: name`, and in a sentence "pass" is a verb.
    let is_verb = name == b"PASS" && value.syntax != Syntax::Tight && is_bare
        || (name == b"pass" || name.ends_with(b"Pass")) && matches!(value.syntax, Syntax::Blank | Syntax::Prose);
    if is_verb || unmarked::is_harmless_name(text, &anchor) {
        return None;
    }
    if least == Some(Strength::Words) && is_in_groups(&text[value.start..]) {
        return Some(value.start..value.start + GROUPS_LENGTH);
    }
    let place = extent(text, value, before.last().copied(), is_variable)?;
    let (password, after) = (&text[place.clone()], &text[place.end..]);
    if is_bare && starts_like_code(password) {
        return None;
    }
    *cursor = place.end;
    if is_bare && is_code(password, after, value.syntax) {
        return None;
    }
    if is_generated(password) {
        return Some(place);
    }
    let least = least?;
    let strength = strength(password, ends_with(name, "passphrase"))?;
    // Under a name for a key or a token, such words are the name of an entry.
    if least > Strength::Words && strength < Strength::Signs && is_joined_words(password) {
        return None;
    }
    let fits_syntax = match value.syntax {
        Syntax::Blank | Syntax::Prose if is_bare => strength > Strength::Words && ends_line(after, name, before),
        Syntax::Blank | Syntax::Prose | Syntax::Option => strength > Strength::Words,
        Syntax::Element => after.trim_ascii_start().starts_with(b"</"),
        // A bare word may be a variable's name, except in an environment, an option or a connection string.
        _ if strength == Strength::Words && is_bare && !password.contains(&b'-') => {
            let is_in_list = is_variable || name[0] == b'-' || before.ends_with(b";");
            let is_name = password.contains(&b'_') || !is_lower_letters(password) && !is_several_words(password);
            value.syntax == Syntax::Tight && is_in_list || !is_name && matches!(after, [] | [b'\r' | b'\n', ..])
        }
        _ => true,
    };
    // One word with a capital is a label, perhaps in another language.
    let shortest_word = match (is_variable, is_lower_letters(password)) {
        (true, _) => 8,
        (false, true) => 10,
        (false, false) => 12,
    };
    let is_long_enough = strength > Strength::Words || password.len() >= shortest_word;
    (strength >= least && fits_syntax && is_long_enough).then_some(place)
}

/// The place of a value that its surroundings have shown to be a password.
pub fn certain(text: &[u8], value: Value, least: Strength) -> Option<Range<usize>> {
    let place = extent(text, value, None, true)?;
    let password = &text[place.clone()];
    let is_call = value.quote.is_none() && starts_like_code(password);
    (!is_call && strength(password, value.quote.is_some())? >= least).then_some(place)
}

/// What a value needs under this name. Nothing will do if the name is not a secret's after all.
fn least_strength(name: &[u8], ending: &[u8], is_variable: bool) -> Option<Strength> {
    let start = &name[..name.len() - ending.len()];
    let is = |word: &str| ending.eq_ignore_ascii_case(word.as_bytes());
    let follows = |words: &[&str]| {
        let start = match start {
            [start @ .., b'_' | b'-' | b'.'] => start,
            _ => start,
        };
        words.iter().any(|word| ends_with(start, word))
    };
    if is("pass") || is("pwd") || is("_pw") || is("psk") {
        let starts_word =
            start.last().is_none_or(|last| !last.is_ascii_alphabetic()) || !ending[0].is_ascii_lowercase();
        let is_password = starts_word || follows(&["require", "store", "key", "db", "user", "admin", "root"]);
        (is_password && !follows(&["by", "com"])).then_some(if is_variable {
            Strength::Words
        } else {
            Strength::Digits
        })
    } else if is("token") || is("key") || is("salt") {
        let owners = ["api", "secret", "auth", "access", "admin", "master", "signing", "encryption", "jwt", "app"];
        (follows(&owners) || is_variable && !is("key")).then_some(Strength::Digits)
    } else if is("secret") && !is_variable {
        Some(Strength::Digits)
    } else {
        Some(Strength::Words)
    }
}

/// Where a value ends. `opener` is the byte before its name.
fn extent(text: &[u8], value: Value, opener: Option<u8>, is_variable: bool) -> Option<Range<usize>> {
    let rest = &text[value.start..text.len().min(value.start + LONGEST)];
    let is_end = |place: usize| match (value.quote, rest[place]) {
        (_, b'\n' | b'\r') => true,
        (_, b'\\') => matches!(rest.get(place + 1), Some(b'"' | b'n' | b'r')),
        (Some(quote), byte) => byte == quote,
        (None, b' ' | b'\t' | b'"' | b'\'' | b'`' | 0x1b) => true,
        (None, b'<') => value.syntax == Syntax::Element || rest.get(place + 1) == Some(&b'/'),
        (None, b'&') => {
            matches!(opener, Some(b'&' | b'?' | b'#'))
                || rest[place + 1..].iter().find(|byte| !is_name_byte(**byte)) == Some(&b'=')
        }
        (None, b'}') if opener == Some(b'{') => true,
        (None, b';' | b',' | b')' | b'}') => {
            let is_last = rest.get(place + 1).is_none_or(|next| b" \t\r\n\"';)".contains(next));
            is_last || !is_variable && value.syntax != Syntax::Prose
        }
        _ => false,
    };
    let is_last = value.start + rest.len() == text.len() && value.quote.is_none();
    let mut length = (0..rest.len()).find(|place| is_end(*place)).or(is_last.then_some(rest.len()))?;
    if value.quote.is_some() && matches!(rest[length], b'\n' | b'\r') {
        return None;
    }
    // A full stop belongs to the sentence.
    if value.quote.is_none() && rest[..length].ends_with(b".") {
        length -= 1;
    }
    (length >= SHORTEST).then_some(value.start..value.start + length)
}

/// A value after a mere blank is the last thing on its line, or else it is part of a `.netrc` entry.
fn ends_line(after: &[u8], name: &[u8], before: &[u8]) -> bool {
    let next = after.iter().take(LONGEST).find(|byte| !b" \t;.".contains(byte));
    let is_netrc = name == b"password" && position(&before[before.len().saturating_sub(80)..], "login ").is_some();
    matches!(next, None | Some(b'\r' | b'\n' | b'|' | 0xE2)) || is_netrc
}

/// Whether text with no quotes is an expression, though it does not start like one.
fn is_code(value: &[u8], after: &[u8], syntax: Syntax) -> bool {
    let has = |sign: &str| position(value, sign).is_some();
    let is_name = value.iter().all(|byte| is_name_byte(*byte) || *byte == b'.');
    let is_listed =
        syntax == Syntax::Spaced && matches!(after, [b',' | b';' | b')' | b'}', ..] | [b' ', b'=' | b'|', ..]);
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_counted = digits == usize::from(value[value.len() - 1].is_ascii_digit());
    let is_numbered_name = is_name && is_counted && !value[0].is_ascii_uppercase() && has_name_word(value);
    let is_number = value[0].is_ascii_digit() && syntax != Syntax::Tight && (digits + 2 >= value.len() || has("0x"));
    ["||", "&&", "??", "=>", "::"].into_iter().any(has)
        || is_name && is_listed
        || is_numbered_name
        || syntax == Syntax::Spaced && digits == 0 && (value[0] == b'!' || has("$"))
        || is_number
}

/// Whether it starts with a sign, or as a call, an index, a generic type or a field of a variable does.
fn starts_like_code(value: &[u8]) -> bool {
    let name = value.iter().take_while(|byte| is_name_byte(**byte)).count();
    let has_digit = value[..name].iter().any(u8::is_ascii_digit);
    match value[name..] {
        [b'@' | b'#' | b'!', next, ..] if name == 0 => !next.is_ascii_alphanumeric() || value.contains(&b'.'),
        _ if name == 0 => true,
        [b'(' | b'[' | b'<' | b'{', ..] | [b'!' | b'?', b'(' | b'.', ..] | [b'-', b'>', ..] => true,
        [b'.', next, ..] => {
            let is_field = !value[0].is_ascii_uppercase() && !has_digit && !next.is_ascii_digit();
            is_field || value.contains(&b'(') || has_name_word(&value[name..])
        }
        // Bundlers number the names that clash.
        [b'$', b'0'..=b'9', b'.' | b'(', ..] => true,
        _ => false,
    }
}

fn has_name_word(value: &[u8]) -> bool {
    // "Monkey" has no key in it.
    let starts_word = |place: usize| place == 0 || !value[place - 1..=place].iter().all(u8::is_ascii_lowercase);
    NAME_WORDS.iter().any(|word| position(value, word).is_some_and(|place| word.len() > 4 || starts_word(place)))
}

/// Whether it is three words or more, each with a capital.
fn is_several_words(value: &[u8]) -> bool {
    value[0].is_ascii_uppercase() && value.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= 3
}

fn is_joined_words(value: &[u8]) -> bool {
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    value.iter().any(|byte| b"-_.".contains(byte)) && !value.iter().any(u8::is_ascii_uppercase) && digits <= 3
}

fn is_lower_letters(value: &[u8]) -> bool {
    value.iter().all(u8::is_ascii_lowercase)
}

/// Whether it is drawn from the whole keyboard, as the keys of Django and WordPress are.
fn is_generated(value: &[u8]) -> bool {
    let signs = value.iter().filter(|byte| byte.is_ascii_punctuation()).fold(0u128, |seen, byte| seen | 1 << byte);
    let longest_word = value.split(|byte| !byte.is_ascii_lowercase()).map(<[u8]>::len).max().unwrap_or(0);
    let blanks = value.iter().filter(|byte| **byte == b' ').count();
    let is_pattern = ["a-z", "\\d", "://", "{{", "${"].iter().any(|part| position(value, part).is_some());
    let is_jumbled = signs.count_ones() >= 7 && longest_word <= 9 && blanks * 12 <= value.len();
    value.len() >= 32 && is_jumbled && !is_pattern && value.iter().filter(|byte| byte.is_ascii_digit()).count() >= 3
}

/// Whether a text starts with just four groups of four letters, as Google's passwords for apps do.
fn is_in_groups(text: &[u8]) -> bool {
    let Some((value, after)) = text.split_at_checked(GROUPS_LENGTH) else {
        return false;
    };
    let vowels = value.iter().filter(|byte| b"aeiou".contains(byte)).count();
    let is_group = |group: &[u8]| group.len() == 4 && is_lower_letters(group);
    let is_whole = after.first().is_none_or(|next| b"\r\n\"'".contains(next));
    is_whole && value.split(|byte| *byte == b' ').all(is_group) && vowels <= 6 && !is_chosen_stand_in(value)
}

/// Gives nothing for what is no password: a stand-in, a path, a pattern, a version or a sentence.
pub fn strength(value: &[u8], may_have_blanks: bool) -> Option<Strength> {
    let count = |class: fn(&u8) -> bool| value.iter().filter(|byte| class(byte)).count();
    let (lower, upper, digits) =
        (count(u8::is_ascii_lowercase), count(u8::is_ascii_uppercase), count(u8::is_ascii_digit));
    let has_signs = count(|byte| byte.is_ascii_punctuation() && !b"-_./:|,".contains(byte)) > 0;
    let has = |byte: u8| value.contains(&byte);
    let is_foreign = count(|byte| !byte.is_ascii()) * 3 > value.len();
    let is_constant = lower == 0 && upper > 0 && !has_signs && (has(b'_') || digits == 0);
    if value.is_empty() || has(b' ') && !may_have_blanks || is_foreign || is_constant || is_structured(value) {
        return None;
    }
    let strength = if digits == value.len() {
        Strength::Digits
    } else if lower + upper < 3 {
        return None;
    } else if has_signs && (digits > 0 || upper > 0 && lower > 0 && !has(b' ')) {
        Strength::Signs
    } else if digits == 0 && (has(b'.') || has(b':') || has(b'/') || !value.is_ascii()) {
        return None;
    } else if digits == 0 {
        Strength::Words
    } else if upper == 0 && (has(b':') || has(b'|') || has(b'/') || has(b'.') && !value.last()?.is_ascii_digit()) {
        return None;
    } else {
        Strength::Digits
    };
    let is_joined = upper == 0 && (has(b'-') || has(b'_') || has(b'.')) && digits <= 1;
    let is_name = (strength == Strength::Words || is_joined && !has_signs) && has_name_word(value);
    let is_technical = value.len() < 40 && TECHNICAL_WORDS.iter().any(|word| position(value, word).is_some());
    (!is_name && !is_technical && !is_chosen_stand_in(value)).then_some(strength)
}

fn is_structured(value: &[u8]) -> bool {
    let is_email = position(value, "@").is_some_and(|at| {
        let mut labels = value[at + 1..].rsplit(|byte| *byte == b'.');
        labels.next().is_some_and(is_lower_letters) && labels.next().is_some()
    });
    let is_hash = value.iter().filter(|byte| **byte == b'$').count() >= 3 && value.len() > 30;
    let is_version = matches!(value, [b'0'..=b'9', b'.', ..] | [b'v' | b'>' | b'=', b'0'..=b'9' | b'=', ..] if value.contains(&b'.'));
    let is_date = matches!(value, [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..]);
    let is_selector = matches!(value, [b'#' | b'.' | b'@', rest @ ..] if !rest.iter().any(u8::is_ascii_uppercase));
    let is_pattern = ["[a-z", "[0-9", "[type", "[name", "[data-", "\\d", "\\w", "\\s", "\\x", "\\u", ".*", "()"];
    is_email
        || is_hash
        || is_version
        || is_date
        || is_selector
        || ["/", "./", "../", "~", "^", "<", "0x", "--", ":"].iter().any(|start| starts_with(value, start))
        || is_pattern.iter().any(|part| position(value, part).is_some())
        || value.get(1..3) == Some(b":\\")
}

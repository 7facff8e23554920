//! Tells what a person typed in place of a secret from what a generator made.

/// Some tokens are all in one case, and by chance have no digit.
const LONGEST_WORD: usize = 15;
/// Shorter random tokens look like camel case too often.
const SHORTEST_CAMEL_CASE: usize = 30;

/// In lower case. Each is long enough never to occur in a random token.
const FILLER_WORDS: &[&str] = &[
    "example",
    "placeholder",
    "redacted",
    "changeme",
    "notreal",
    "xxxxxx",
    // The subject "1234567890" of the sample JWT that every tutorial shows.
    "eyjzdwiioiixmjm0nty3odkw",
];

/// A password made only of these stands for one. A word comes before those that it starts with.
#[rustfmt::skip]
const PASSWORD_WORDS: &[&str] = &[
    "password", "passw0rd", "passwd", "passphrase", "pass", "pwd", "pw", "secret", "token", "key",
    "api", "access", "auth", "oauth", "basic", "personal", "app", "pat", "credentials", "your",
    "mysql", "my", "the", "some", "here", "super", "strong", "secure", "new", "real", "insert",
    "enter", "replace", "change", "me", "this", "it", "username", "user", "admin", "root", "guest",
    "test", "dummy", "fake", "sample", "demo", "dev", "default", "hidden", "masked", "foo", "bar",
    "baz", "database", "db", "postgres", "redis", "proxy", "github", "gitlab", "x", "string", "local", "old", "valid", "weak",
    "correct", "current", "other", "another", "plain", "text", "mongo", "minio", "jwt", "client", "random", "long", "very",
];

/// A password with one of these is made up for the occasion.
#[rustfmt::skip]
const STAND_IN_PARTS: &[&str] = &[
    "test", "fake", "dummy", "mock", "wrong", "invalid", "incorrect", "sample", "your", "change-", "change_", "hashed",
    "abc123", "required", "optional", "undefined", "not-", "not_", "xxxx", "foobar", "hidden", "encrypted", "unknown",
];

/// Whether the text says that it is an example, or mostly repeats or counts.
pub fn is_filler(text: &[u8]) -> bool {
    let predictable = text.windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1).count();
    let seen = text.iter().fold(0u128, |seen, byte| seen | 1 << (byte % 128));
    predictable * 4 >= text.len() * 3 || (text.len() >= 16 && seen.count_ones() < 6) || contains_any(text, FILLER_WORDS)
}

/// Whether the text is plain words and numbers, such as `your-key-here` or `LoadModelFromCache`.
pub fn is_words(text: &[u8]) -> bool {
    text.split(|byte| !byte.is_ascii_alphanumeric()).all(|part| part.len() <= 2 || is_word(part))
}

/// Whether the text is a name in camel case with abbreviations and numbers in it, such as
/// `ngapExtendedRATRestrictionInfo5G`. Random text has next to no long runs of small letters.
pub fn is_long_name(text: &[u8]) -> bool {
    let is_syllables = |run: &&[u8]| run.len() >= 3 && run.iter().any(|byte| b"aeiouy".contains(byte));
    let readable: usize = text.split(|byte| !byte.is_ascii_lowercase()).filter(is_syllables).map(<[u8]>::len).sum();
    let vowels = text.iter().filter(|byte| b"aeiouAEIOU".contains(byte)).count();
    let rare = text.iter().filter(|byte| b"jqzJQZ0123456789".contains(byte)).count();
    let has_capital = text.iter().any(u8::is_ascii_uppercase);
    text.len() >= SHORTEST_CAMEL_CASE
        && has_capital
        && readable * 2 >= text.len()
        && vowels * 4 >= text.len()
        && rare * 10 <= text.len()
}

fn is_word(part: &[u8]) -> bool {
    let letters = part.iter().take_while(|byte| byte.is_ascii_alphabetic());
    let (word, number) = part.split_at(letters.count());
    let is_camel_case = || {
        let mut humps = word.split(u8::is_ascii_uppercase).skip(1);
        humps.all(|hump| hump.len() >= 2)
    };
    let is_one_case = word.iter().all(u8::is_ascii_uppercase) || word.iter().skip(1).all(u8::is_ascii_lowercase);
    let is_readable = if is_one_case {
        word.len() <= LONGEST_WORD || contains_any(word, &["your", "here", "token", "secret"])
    } else {
        word.len() >= SHORTEST_CAMEL_CASE && is_camel_case()
    };
    is_readable && number.iter().all(u8::is_ascii_digit)
}

fn contains_any(text: &[u8], words: &[&str]) -> bool {
    let text = String::from_utf8_lossy(text).to_ascii_lowercase();
    words.iter().any(|word| text.contains(word))
}

/// Whether the text is a variable, a template's field, or a word for a password.
pub fn is_password_stand_in(text: &[u8]) -> bool {
    let is_template = match text {
        [b'$', name @ ..] if name.iter().all(|&b| b.is_ascii_alphanumeric() || b == b'_') => true,
        [b'%', .., b'%' | b's' | b'v'] | [b'[', .., b']'] | [b'$', b'(', ..] => true,
        _ => text.contains(&b'{') || text.starts_with(b"$env:"),
    };
    is_template || is_filler(text) || is_password_words(text)
}

fn is_password_words(mut text: &[u8]) -> bool {
    while !text.is_empty() {
        let word = PASSWORD_WORDS
            .iter()
            .find(|word| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes())));
        text = match word {
            Some(word) => &text[word.len()..],
            None if b"-_.*".contains(&text[0]) => &text[1..],
            None => return false,
        };
    }
    true
}

/// Whether a value under a password's name is what a test, an example or a local set-up has there.
pub fn is_chosen_stand_in(text: &[u8]) -> bool {
    let lower = String::from_utf8_lossy(text).to_ascii_lowercase();
    let mut words = lower.trim_end_matches(['!', '.']);
    // Nobody is kept out by a count, while a year or any other number may be a real choice.
    if let Some(start) =
        ["123456", "12345", "1234", "123", "456", "789", "1", "2"].iter().find_map(|it| words.strip_suffix(it))
    {
        words = start.trim_end_matches(['@', '!', '#']);
    }
    let is_reference =
        ["${", "{{", "$(", "#{", "%(", "%s", "%{", "<%", "***", "...", "…"].iter().any(|it| lower.contains(it));
    let is_variable =
        matches!(text, [b'$', name @ ..] if !name.iter().any(u8::is_ascii_punctuation) || name.contains(&b'_'));
    let is_field = matches!(text, [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%'] | [b'(', .., b')']);
    is_reference
        || is_variable
        || is_field
        || lower.starts_with("$env:")
        || is_filler(text)
        || is_password_words(words.as_bytes())
        || text.len() < 40 && STAND_IN_PARTS.iter().any(|part| lower.contains(part))
}

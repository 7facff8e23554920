//! Takes whatever might be a credential out of a hook's words. It errs on the side of hiding.

const MARK: &str = "[hidden]";
const LENGTH_LIMIT: usize = 300;
const LINE_LIMIT: usize = 40;
/// What follows one of these is hidden, whatever it looks like.
const LABELS: &[&str] = &[
    "bearer",
    "basic",
    "authorization",
    "password",
    "passwd",
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "auth",
    "cookie",
];

/// The first line of `text`, shortened, with possible credentials hidden.
pub fn scrub(text: &str) -> String {
    scrub_line(text.trim_start().lines().next().unwrap_or_default(), looks_secret)
}

/// Like [`scrub`], for an error message that someone must act on. It keeps more lines, and the
/// names of files and exceptions.
pub fn scrub_lines(text: &str) -> String {
    let is_secret = |word: &str| {
        let bare = word.trim_matches(|c: char| "'\"`():,".contains(c));
        let is_path =
            (bare.starts_with(['/', '~']) || bare.starts_with("./") || bare.contains(":\\")) && !bare.contains('@');
        let is_exception = bare.ends_with("Error") || bare.ends_with("Exception");
        !is_path && !is_exception && looks_secret(word)
    };
    text.lines().take(LINE_LIMIT).map(|line| scrub_line(line, is_secret)).collect::<Vec<_>>().join("\n")
}

fn scrub_line(line: &str, is_secret: impl Fn(&str) -> bool) -> String {
    let mut scrubbed = String::new();
    let mut follows_label = false;
    let mut words = line.split_whitespace();
    while let Some(word) = words.next() {
        if scrubbed.len() > LENGTH_LIMIT {
            return scrubbed + "...";
        }
        let is_label = announces_value(word);
        let (shown, hidden) = match word.split_once('=') {
            _ if follows_label && !is_label => ("", Some(word)),
            Some((name, value)) if !is_secret(name) => (&word[..=name.len()], Some(value)),
            Some((_, value)) => ("", Some(value)),
            None if is_secret(word) => ("", Some(word)),
            None => (word, None),
        };
        scrubbed.push_str(shown);
        if let Some(hidden) = hidden {
            scrubbed.push_str(MARK);
            // A quoted value goes on to its closing quote.
            if let Some(quote) = ['"', '\''].into_iter().find(|quote| hidden.starts_with(*quote))
                && !hidden[1..].contains(quote)
            {
                words.find(|word| word.contains(quote));
            }
        }
        scrubbed.push(' ');
        follows_label = is_label;
    }
    scrubbed.pop();
    scrubbed
}

/// `Bearer`, `--password`, `token:` and the like. In plain prose, "a secret in" announces nothing.
fn announces_value(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_ascii_alphanumeric()).to_ascii_lowercase();
    let is_marked = word.starts_with('-') || word.trim_end_matches(['"', '\'']).ends_with(':');
    matches!(&*bare, "bearer" | "basic" | "password")
        || matches!(word, "-p" | "-u" | "-a")
        || (is_marked && LABELS.iter().any(|label| bare.ends_with(label)))
}

fn looks_secret(word: &str) -> bool {
    let is_random = |run: &str| {
        let has = |test: fn(&u8) -> bool| run.as_bytes().iter().skip(1).any(test);
        let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        run.len() >= 16 || (run.len() >= 7 && has(u8::is_ascii_digit)) || (run.len() >= 12 && is_mixed)
    };
    let has_password =
        word.split_once('@').is_some_and(|(user, _)| user.rsplit("://").next().is_some_and(|user| user.contains(':')));
    let is_labelled =
        word.split_once(':').is_some_and(|(label, value)| value.len() > 1 && announces_value(&format!("{label}:")));
    word.len() > 120
        || has_password
        || is_labelled
        || (word.starts_with("-p") && word.len() > 4)
        || word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn prose_stays() {
        let reason = "git-discard: `git reset --hard` throws away changes. Use git stash, or keep a secret in .env.";
        assert_eq!(scrub(reason), reason);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_labelled_value_goes(
            value in "[a-z]{9}",
            form in prop::sample::select(vec![
                "Authorization: Bearer @", "--password @", "TOKEN=@", "mysql -p@", "https://me:@\u{40}host/", "\"api_key\": \"@\"",
            ]),
        ) {
            prop_assert!(!scrub(&form.replacen('@', &value, 1)).contains(&value));
        }

        #[test]
        fn a_random_token_goes(token in "[A-Za-z0-9]{16,60}") {
            let scrubbed = scrub(&format!("saw sk_live_{token}, so no"));
            prop_assert_eq!(scrubbed, "saw [hidden] so no");
        }
    }
}

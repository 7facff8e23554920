//! Takes whatever might be a credential out of a hook's words, and leaves prose and code readable.
//! It goes by a word's look and the label before it. In doubt it hides.

mod words;

use words::{ends_with_label, is_label, is_reference, looks_random};

/// What stands in for a secret.
pub const MARK: &str = "[hidden]";
const LENGTH_LIMIT: usize = 300;
const LINE_LIMIT: usize = 40;
/// The programs that take a password after `-p` or `-a`. For others these are everyday options.
const LOGIN_PROGRAMS: &[&str] = &["mysql", "mariadb", "sshpass", "login", "mongo", "redis", "valkey", "cqlsh", "7z"];
/// The words with which a sentence goes on after "password".
const PROSE: &[&str] = &["and", "at", "file", "for", "from", "has", "in", "of", "on", "or", "that", "to", "with"];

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
    let mut previous = "";
    let mut is_login = false;
    let mut follows_label = false;
    let mut words = line.split_whitespace();
    while let Some(word) = words.next() {
        if scrubbed.len() > LENGTH_LIMIT {
            return scrubbed + "...";
        }
        let is_sign = matches!(word, "=" | ":=" | "=>");
        let announces = announces_value(word, is_login) || (is_sign && is_label(previous));
        let is_announced = follows_label && !announces && !is_reference(word) && !PROSE.contains(&word);
        let is_user_and_password = matches!(previous, "-u" | "--user") && word.contains(':') && !is_reference(word);
        let hidden_from = if is_announced || is_user_and_password {
            Some(0)
        } else if is_login && word.starts_with("-p") && word.len() > 2 {
            Some(2)
        } else {
            start_of_secret(word, &is_secret)
        };
        if let Some(start) = hidden_from {
            scrubbed.extend([&word[..start], MARK]);
            // A quoted value goes on to its closing quote.
            let hidden = &word[start..];
            if let Some(quote) = ['"', '\''].into_iter().find(|quote| hidden.starts_with(*quote))
                && !hidden[1..].contains(quote)
            {
                words.find(|word| word.contains(quote));
            }
        } else {
            scrubbed.push_str(word);
        }
        if scrubbed.len() > 2 * LENGTH_LIMIT {
            scrubbed.truncate(scrubbed.floor_char_boundary(LENGTH_LIMIT));
            return scrubbed + "...";
        }
        scrubbed.push(' ');
        is_login |= LOGIN_PROGRAMS.iter().any(|program| word.contains(program));
        follows_label = announces;
        previous = word;
    }
    scrubbed.pop();
    scrubbed
}

/// Where the part of a word starts that must be hidden. The name before a value can stay.
fn start_of_secret(word: &str, is_secret: impl Fn(&str) -> bool) -> Option<usize> {
    let labelled = start_of_labelled_value(word);
    let rest = &word[..labelled.unwrap_or(word.len())];
    match rest.split_once('=') {
        _ if has_login(word) => Some(0),
        Some((name, _)) if is_secret(name) => Some(0),
        Some((name, value)) if is_secret(value) => Some(name.len() + 1),
        None if is_secret(rest) => Some(0),
        _ => labelled,
    }
}

/// The place of the value in `TOKEN=value`, `?a=1&sig=value` or `{"password":"value"}`.
fn start_of_labelled_value(word: &str) -> Option<usize> {
    let mut name_start = 0;
    for (sign, _) in word.match_indices(['=', ':']) {
        let (name, value) = (&word[name_start..sign], &word[sign + 1..]);
        name_start = sign + 1;
        // In code, `==` compares and `::` joins names.
        let is_operator = value.starts_with(&word[sign..=sign]);
        let is_empty = value.trim_matches(['"', '\'', '`']).is_empty();
        if !is_operator && !is_empty && is_label(name) && !is_reference(value) {
            return Some(sign + 1);
        }
    }
    None
}

/// `Bearer`, `--password`, `token:` and the like. In plain prose, "a secret in" announces nothing.
fn announces_value(word: &str, is_login: bool) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let is_option = word.starts_with('-') && !word.contains('=');
    let is_marked = is_option || word.trim_end_matches(['"', '\'']).ends_with([':', '=']);
    let is_plain_label = ["bearer", "password"].iter().any(|label| bare.eq_ignore_ascii_case(label));
    is_plain_label
        || bare == "Basic"
        || (is_login && matches!(word, "-p" | "-a"))
        || (is_marked && ends_with_label(word))
}

/// Whether the word holds `user:password@`.
fn has_login(word: &str) -> bool {
    let Some((before, after)) = word.split_once('@') else {
        return false;
    };
    let user = before.rsplit("://").next().unwrap_or(before);
    // An image is pinned as `name:tag@sha256:...`.
    user.contains(':') && !after.starts_with("sha256:")
}

fn looks_secret(word: &str) -> bool {
    word.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).any(|piece| {
        let run = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        // The name of a function may end in a number, as a chosen password does.
        let is_called = piece.ends_with('(') && !word.ends_with('(');
        looks_random(if is_called { run.trim_end_matches(|c: char| c.is_ascii_digit()) } else { run })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn prose_and_code_stay() {
        for text in [
            "git-discard: `git reset --hard` throws away changes. Use git stash, or keep a secret in .env.",
            "A password in the command is a basic mistake.",
            "Use textContent, not dangerouslySetInnerHTML, XMLHttpRequest or getElementsByTagName().",
            "expect(x).toBeInTheDocument() in useLayoutEffect raised a NullPointerException",
            "if a == b: items.sort(key=len, reverse=True)",
            "NODE_ENV=production python3 manage.py migrate --database=default 20260131093000_add_users",
            "dd if=/dev/zero of=/dev/nvme0n1 bs=1M | sha256sum",
            "mkdir -p build && find . -path ./vendor -prune -o -print && git push -u origin main",
            "git commit -a -m fix && git reset --hard 9fceb02",
            "curl -H \"Authorization: Bearer $API_TOKEN\" https://example.com/?page=2",
            "API_KEY=process.env.API_KEY auth::check() Token::new --max-tokens=100 --author=me",
            "src/main/java/com/example/internationalization/AbstractSingletonProxyFactoryBean.java",
        ] {
            assert_eq!(scrub(text), text);
        }
    }

    #[test]
    fn a_chosen_password_with_digits_goes_without_a_label() {
        assert_eq!(scrub("saw Summer2024 and X=tr0ub4dor"), "saw [hidden] and X=[hidden]");
    }

    #[test]
    fn a_long_word_is_cut() {
        assert!(scrub(&"é/".repeat(5000)).len() < 2 * LENGTH_LIMIT);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_labelled_value_goes(
            value in "[a-z]{9}",
            form in prop::sample::select(vec![
                "Authorization: Bearer @", "--password @", "TOKEN=@", "mysql -p@", "https://me:@\u{40}host/", "\"api_key\": \"@\"",
                "PGPASSWORD='a @' psql", "SECRET_KEY_BASE=@", "{\"user\":\"me\",\"clientSecret\":\"@\"}", "x?a=1&sig=@",
                "curl -u me:@", "redis-cli -a @", "docker login -p @", "db_pass = '@'", "--key=@", "--env=DB_PWD=@",
            ]),
        ) {
            prop_assert!(!scrub(&form.replacen('@', &value, 1)).contains(&value));
        }

        #[test]
        fn a_random_token_goes(token in "[A-Za-z0-9]{16,60}|[a-f0-9]{16,64}") {
            let scrubbed = scrub(&format!("saw sk_live_{token}, so no"));
            prop_assert_eq!(scrubbed, "saw [hidden] so no");
        }

        #[test]
        fn any_text_can_be_scrubbed(text in "[a-z=:@ '\"é-]{0,40}( -p| mysql| token=| ключ)*\\PC{0,9}") {
            prop_assert!(scrub(&text).len() < 3 * LENGTH_LIMIT);
        }
    }
}

//! Tells the words of code from credentials and their labels.

/// A name with one of these as a part labels a credential.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "auth", "authorization", "bearer", "cookie", "credential", "credentials", "creds", "dsn", "key", "pass", "pat",
    "pin", "pw", "salt", "sig", "signature",
];
/// These label one even where they are run together with what comes before, as in `PGPASSWORD`.
const LABEL_ENDINGS: &[&str] = &["apikey", "passcode", "passphrase", "passwd", "password", "pwd", "secret", "token"];

/// Terms of the trade, whose digits or consonants would make a name look random.
#[rustfmt::skip]
const TERMS: &[&str] = &[
    "aarch64", "aes128", "aes256", "amd64", "arm64", "base32", "base64", "boto3", "ed25519", "float32", "float64",
    "html5", "http2", "i18n", "int16", "int32", "int64", "ipv4", "ipv6", "iso8601", "jinja2", "latin1", "log4j", "md5",
    "mmcblk0", "nvme0n1", "nvme1n1", "oauth2", "psycopg2", "python2", "python3", "route53", "sha1", "sha256", "sha384",
    "sha512", "sqlite3", "urllib3", "utf16", "utf8mb4", "utf8", "wasip2", "wasm32", "win32", "x509", "apache2",
    "html", "https", "http", "json", "sql", "xml",
];

/// The shortest run of letters and digits that is taken for a password.
const SHORTEST: usize = 7;

/// Whether the name at the end of `text` says that its value is a credential.
pub(super) fn is_label(text: &str) -> bool {
    parts_of_last_name(text).any(is_label_word)
}

/// The same by the name's last part alone, which leaves out `--token-file` and a rule such as `no-secret-files`.
pub(super) fn ends_with_label(text: &str) -> bool {
    parts_of_last_name(text).last().is_some_and(is_label_word)
}

fn parts_of_last_name(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let name = text.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next().unwrap_or(text);
    // By itself it is the key of a map or of a sorting.
    let name = if name == "key" { "" } else { name };
    name.split(['_', '-']).flat_map(humps)
}

fn is_label_word(word: &str) -> bool {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
    LABELS.contains(&word.as_str()) || LABEL_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

/// The words of a name in camel case.
fn humps(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let starts_word = move |place: &usize| bytes[place - 1].is_ascii_lowercase() && bytes[*place].is_ascii_uppercase();
    let mut start = 0;
    (1..name.len()).filter(starts_word).chain([name.len()]).map(move |end| {
        let word = &name[start..end];
        start = end;
        word
    })
}

/// Whether a value only says where the real one is kept.
pub(super) fn is_reference(value: &str) -> bool {
    let value = value.trim_matches(['"', '`', ',', ';', '.']);
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    };
    let variable = ["${", "$", "process.env."].iter().find_map(|start| value.strip_prefix(start));
    variable.is_some_and(|name| is_name(name.trim_end_matches('}'))) || value.starts_with("os.environ[")
}

/// Whether a run of ASCII letters and digits may be a token or a password.
pub(super) fn looks_random(run: &str) -> bool {
    if run.len() < SHORTEST {
        return false;
    }
    let has = |test: fn(&u8) -> bool| run.as_bytes().iter().skip(1).any(test);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let is_long = run.len() >= 16 || (run.len() >= 12 && is_mixed);
    if (!is_long && !has(u8::is_ascii_digit)) || is_date_or_commit(run) {
        return false;
    }
    let rest = without_terms(run);
    let is_hex = run.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex || rest.bytes().any(|byte| byte.is_ascii_digit()) || (is_long && !reads_as_words(&rest))
}

fn is_date_or_commit(run: &str) -> bool {
    if run.bytes().all(|byte| byte.is_ascii_digit()) {
        return run.starts_with("20") && matches!(run.len(), 8 | 12 | 14);
    }
    run.len() <= 12 && run.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn without_terms(run: &str) -> String {
    let mut rest = run.to_owned();
    let mut lower = run.to_ascii_lowercase();
    for term in TERMS {
        if let Some(start) = lower.find(term) {
            rest.drain(start..start + term.len());
            lower.drain(start..start + term.len());
        }
    }
    rest
}

/// Names that people make have vowels, few capitals and few rare letters. Random letters seldom have all three.
fn reads_as_words(letters: &str) -> bool {
    const LONGEST_WORD: usize = 24;
    const VOWELS: [char; 12] = ['a', 'e', 'i', 'o', 'u', 'y', 'A', 'E', 'I', 'O', 'U', 'Y'];
    let count = |set: &[char]| letters.matches(set).count();
    let capitals = letters.bytes().filter(u8::is_ascii_uppercase).count();
    let is_word = |word: &str| word.len() <= LONGEST_WORD && word.split(VOWELS).all(|consonants| consonants.len() <= 4);
    letters.len() < SHORTEST + 2
        || (count(&VOWELS) * 4 >= letters.len()
            && (capitals * 3 <= letters.len() || capitals == letters.len())
            && count(&['j', 'q', 'x', 'z', 'J', 'Q', 'X', 'Z']) * 10 <= letters.len()
            && humps(letters).all(is_word))
}

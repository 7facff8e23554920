//! Tells the secrets among variables from the settings beside them, whose redaction would wreck ordinary output.

use super::dotenv::Variable;
use std::collections::BTreeSet;
use std::fmt::Write;

/// Ends of a part of a name that make it a secret's.
const SECRET_ENDINGS: &[&str] =
    &["PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "SECRETS", "TOKEN", "KEY", "KEYS", "CREDENTIAL", "CREDENTIALS"];
/// Parts that do so only as a whole.
const SECRET_PARTS: &[&str] = &["PASS", "PWD", "PW", "PAT", "PIN", "SALT", "PEPPER", "MNEMONIC", "CREDS", "BEARER"];
/// Last parts of a name that say what the value is, and that it is no secret.
#[rustfmt::skip]
const SETTING_PARTS: &[&str] = &[
    "ID", "IDS", "NAME", "USER", "USERNAME", "EMAIL", "FROM", "HOST", "HOSTNAME", "DOMAIN", "PORT", "URL", "URI",
    "ENDPOINT", "ADDRESS", "ARN", "FILE", "PATH", "DIR", "SOCK", "REGION", "BUCKET", "PROJECT", "DATABASE", "TABLE",
    "MODEL", "IMAGE", "TAG", "VERSION", "SHA", "COMMIT", "BRANCH", "TYPE", "MODE", "FORMAT", "ALGORITHM", "HEADER",
    "PREFIX", "ISSUER", "AUDIENCE", "PROVIDER", "TTL", "EXPIRY", "EXPIRES", "EXPIRATION", "IN", "LIFETIME", "TIMEOUT",
    "SECONDS", "MS", "LENGTH", "LIMIT", "TITLE", "COMMAND", "HELPER", "FINGERPRINT", "DESCRIPTOR",
];
/// A value that has only these words, digits and signs is a default or stands for a secret.
/// A word comes before those that it starts with.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "password", "passw0rd", "p@ssw0rd", "passwd", "passphrase", "pass", "secret", "token", "key", "api", "access", "auth",
    "jwt", "session", "client", "private", "mysql", "my", "the", "some", "thing", "here", "super", "strong", "secure",
    "very", "long", "random", "string", "value", "insert", "enter", "replace", "change", "me", "this", "it", "username",
    "user", "administrator", "admin", "root", "guest", "testing", "test", "dummy", "fake", "mock", "sample", "demo",
    "development", "dev", "production", "prod", "staging", "localhost", "local", "default", "foo", "bar", "database",
    "db", "postgresql", "postgres", "mariadb", "mongodb", "mongo", "redis", "rabbitmq", "minio", "elasticsearch",
    "elastic", "docker", "app", "true", "false", "yes", "none", "not", "no", "null", "undefined", "disabled", "enabled",
    "required", "optional", "empty", "todo", "unset", "set", "needed", "only", "for", "insecure", "in", "please", "sk",
];
const PLACEHOLDER_WORDS: &[&str] = &["your_", "your-", "your ", "example", "placeholder", "changeme", "xxxxx", "*****"];

const SHORTEST_SECRET: usize = 4;
/// A shorter value, or a plain word under [`SHORTEST_PHRASE`], also occurs by chance.
const SHORTEST_UNIQUE: usize = 6;
const SHORTEST_PHRASE: usize = 12;
/// Shorter parts of an address are names.
const SHORTEST_IN_ADDRESS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// It is a secret wherever it appears.
    Anywhere,
    /// It could be an ordinary word, and is a secret only where it is plainly used as one.
    AsPassword,
}

/// It has no `Debug`, so that it cannot end up in a message.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Secret {
    pub text: String,
    pub reach: Reach,
    pub name: String,
}

#[derive(Default)]
pub(super) struct Secrets(Vec<Secret>);

impl Secrets {
    /// A local password is often the name of the project, of its database or of its user.
    pub(super) fn add_file(&mut self, variables: &[Variable], project: &str) {
        let before = self.0.len();
        let mut names = BTreeSet::from([project]);
        for (name, value) in variables {
            let role = Role::of(name);
            self.add_value(name, role, value);
            if role != Role::Secret && is_plain_words(value) {
                names.insert(value);
            }
        }
        for secret in &mut self.0[before..] {
            if names.contains(secret.text.as_str()) {
                secret.reach = Reach::AsPassword;
            }
        }
    }

    /// The environment is full of ids and hashes, so there only a name or an address makes a secret.
    pub(super) fn add_variable(&mut self, name: &str, value: &str) {
        if Role::of(name) == Role::Secret {
            self.add_value(name, Role::Secret, value.trim());
        } else if value.contains('@') {
            self.add_url_passwords(name, value);
        }
    }

    pub(super) fn into_list(mut self) -> Vec<Secret> {
        self.0.sort_unstable();
        self.0.dedup_by(|next, previous| next.text == previous.text && previous.reach == Reach::Anywhere);
        self.0
    }

    fn add_value(&mut self, name: &str, role: Role, value: &str) {
        if value.contains("BEGIN CERTIFICATE") && !value.contains("PRIVATE KEY") || value.contains("PUBLIC KEY-") {
            return;
        }
        let has_address = value.contains("://");
        if has_address {
            self.add_url_passwords(name, value);
        } else {
            self.add(name, role, value);
        }
        if value.contains('\n') && role == Role::Secret {
            let lines = value.lines().map(str::trim).filter(|line| line.len() >= 8 && !line.starts_with("-----"));
            for line in lines.filter(|line| !line.contains([' ', '"'])) {
                self.add(name, role, line);
            }
        }
        // A list, a connection string, an address or a JSON object is seldom printed whole.
        let is_separator = |character: char| character.is_whitespace() || ";&?,\"'{}[]".contains(character);
        if !has_address && !value.contains(is_separator) {
            return;
        }
        for part in value.split(is_separator) {
            match part.split_once('=') {
                Some((key, value)) if !value.trim_matches('=').is_empty() => self.add_field(name, key, value),
                _ if role == Role::Public => {}
                _ if part.contains("://") => {
                    let pieces = part.split(['/', ':', '@']).filter(|piece| piece.len() >= SHORTEST_IN_ADDRESS);
                    pieces.filter(|piece| !piece.contains('.')).for_each(|piece| self.add(name, Role::Other, piece));
                }
                _ => self.add(name, Role::Other, part),
            }
        }
    }

    fn add_field(&mut self, name: &str, key: &str, value: &str) {
        let role = if key.eq_ignore_ascii_case("pwd") { Role::Secret } else { Role::of(key) };
        if !value.contains("://") {
            self.add(name, role, value);
        }
    }

    fn add_url_passwords(&mut self, name: &str, value: &str) {
        for address in value.split("://").skip(1) {
            let address = address.split([' ', '"', '\n']).next().unwrap_or(address);
            let Some((user, password)) = address.rsplit_once('@').and_then(|(login, _)| login.split_once(':')) else {
                continue;
            };
            // In `host:8080/a@b` the `@` belongs to the path.
            let is_port = password.split_once(['/', '?']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
            if user != password && !user.contains('/') && !is_port {
                self.add(name, Role::Secret, password);
                self.add(name, Role::Secret, &percent_decoded(password));
            }
        }
    }

    fn add(&mut self, name: &str, role: Role, value: &str) {
        let Some(reach) = reach(role, value) else {
            return;
        };
        let mut forms = vec![value.to_owned()];
        if !value.bytes().all(is_unreserved) {
            let json = serde_json::Value::from(value).to_string();
            forms.extend([json[1..json.len() - 1].to_owned(), percent_encoded(value)]);
            forms.dedup();
        }
        self.0.extend(forms.into_iter().map(|text| Secret { text, reach, name: name.into() }));
    }
}

/// What a variable's name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Secret,
    Setting,
    /// It is meant for browsers.
    Public,
    Other,
}

impl Role {
    fn of(name: &str) -> Self {
        let name = name.to_ascii_uppercase();
        let mut parts = name.split(['_', '-', '.']);
        let last = parts.clone().next_back().unwrap_or_default();
        let is_secret_part =
            |part: &str| SECRET_PARTS.contains(&part) || SECRET_ENDINGS.iter().any(|ending| part.ends_with(ending));
        let has_secret_part = name != "PWD" && (last == "AUTH" || parts.any(is_secret_part));
        let is_public_key = ["PUBLIC_KEY", "PUBLISHABLE_KEY", "SITE_KEY"].iter().any(|end| name.ends_with(end));
        // Python's images name the key that signs its releases `GPG_KEY`.
        if is_public_key || name == "GPG_KEY" || name.starts_with("GIT_CONFIG_KEY_") {
            Self::Public
        } else if has_secret_part && !SETTING_PARTS.contains(&last) || name.ends_with("SECRET_ID") {
            Self::Secret
        } else if name.contains("PUBLIC_") {
            Self::Public
        } else if SETTING_PARTS.contains(&last) {
            Self::Setting
        } else {
            Self::Other
        }
    }
}

fn reach(role: Role, value: &str) -> Option<Reach> {
    if value.len() < SHORTEST_SECRET {
        return None;
    }
    let is_secret = match role {
        Role::Secret => true,
        Role::Other => !value.contains(' ') && (looks_random(value) || looks_chosen(value)),
        Role::Setting => value.len() >= 32 && looks_random(value) && has_both_cases(value) && !value.contains(':'),
        Role::Public => false,
    };
    if !is_secret || is_placeholder(value) || is_path(value) {
        return None;
    }
    let is_common = is_plain_words(value) || value.bytes().all(|byte| byte.is_ascii_digit());
    let shortest = if is_common { SHORTEST_PHRASE } else { SHORTEST_UNIQUE };
    Some(if value.len() < shortest { Reach::AsPassword } else { Reach::Anywhere })
}

fn has_both_cases(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_uppercase()) && value.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Whether it is words in one case, perhaps with a capital at the start of each.
fn is_plain_words(value: &str) -> bool {
    value.split([' ', '-', '_', '.']).all(|word| {
        word.bytes().all(|byte| byte.is_ascii_alphabetic()) && !has_both_cases(word.get(1..).unwrap_or_default())
    })
}

/// Random text changes between letters, capitals and digits far more often than words and names do.
fn looks_random(value: &str) -> bool {
    let is_random = |run: &str| {
        let is_change = |pair: &&[u8]| match pair {
            [b'a'..=b'z', next] => next.is_ascii_uppercase() || next.is_ascii_digit(),
            [b'A'..=b'Z', next] => next.is_ascii_digit(),
            [b'0'..=b'9', next] => next.is_ascii_alphabetic(),
            _ => false,
        };
        run.len() >= 12 && run.as_bytes().windows(2).filter(is_change).count() * 4 > run.len()
    };
    let digits = value.trim_start_matches("0x");
    let is_hex = digits.len() >= 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    is_hex || is_random(value) || value.split(['-', '_', '.']).any(|run| run.len() >= 16 && is_random(run))
}

/// Whether it mixes letters, digits and signs as people do only in a password.
fn looks_chosen(value: &str) -> bool {
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let has_letters = value.bytes().filter(u8::is_ascii_alphabetic).count() >= 4;
    let is_address = value.contains(['/', ':']) || value.split_once('@').is_some_and(|(_, host)| host.contains('.'));
    let has_sign = value.get(1..).is_some_and(|rest| rest.contains(['!', '@', '#', '$', '%', '^', '&', '*']));
    let is_mixed = if has_sign {
        has_digit || has_both_cases(value)
    } else {
        value.len() >= 10 && has_digit && has_both_cases(value) && !value.contains(['.', '_'])
    };
    value.len() >= 8 && has_letters && is_mixed && !is_address
}

fn is_placeholder(value: &str) -> bool {
    let is_reference = match value.as_bytes() {
        [b'<', .., b'>'] | [b'[', .., b']'] | [b'{', b'{', ..] | [b'$', b'(', ..] | [.., b'.', b'.', b'.'] => true,
        [b'$', name @ ..] if name.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')) => true,
        _ => value.contains("${"),
    };
    let predictable = value.as_bytes().windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1).count();
    let lower = value.to_ascii_lowercase();
    // However weak `MySecret123!` is, it does not occur by chance.
    let is_one_long_word = value.len() >= SHORTEST_PHRASE && !value.contains(['-', '_', ' ']);
    let is_dressed_up = value.bytes().any(|byte| byte.is_ascii_digit()) && (has_both_cases(value) || is_one_long_word);
    is_reference
        || predictable * 4 >= value.len() * 3
        || !value.contains('\n') && value.len() < 100 && PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word))
        || is_common_words(&lower) && !is_dressed_up
}

/// Whether it is only common words, with a short number at most.
fn is_common_words(lower: &str) -> bool {
    let mut rest = lower;
    let mut digits = 0;
    while let Some(first) = rest.chars().next() {
        let word = COMMON_WORDS.iter().find(|word| rest.starts_with(**word));
        if word.is_none() && !first.is_ascii_digit() && !" -_.!".contains(first) {
            return false;
        }
        digits += usize::from(first.is_ascii_digit());
        rest = &rest[word.map_or(1, |word| word.len())..];
    }
    digits <= 3
}

/// Base64 can start with a slash too.
fn is_path(value: &str) -> bool {
    let is_rooted = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_file = [".json", ".pem", ".key", ".p12", ".txt"].iter().any(|ending| value.ends_with(ending));
    is_file || value.get(1..3) == Some(":\\") || is_rooted && (value.contains(['.', '-']) || !looks_random(value))
}

fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte)
}

fn percent_encoded(value: &str) -> String {
    let mut encoded = String::new();
    for byte in value.bytes() {
        if is_unreserved(byte) {
            encoded.push(byte.into());
        } else {
            _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}

fn percent_decoded(value: &str) -> String {
    let mut parts = value.split('%');
    let mut decoded = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => decoded.extend([byte].into_iter().chain(part[2..].bytes())),
            None => decoded.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&decoded).into()
}

#[cfg(test)]
mod tests {
    use super::super::{dotenv, search};
    use super::Secrets;

    fn found(file: &str, output: &str) -> Vec<String> {
        let mut secrets = Secrets::default();
        secrets.add_file(&dotenv::parse(file), "harbour-lights");
        search::places(&secrets.into_list(), output).into_iter().map(|(place, _)| output[place].to_owned()).collect()
    }

    #[test]
    fn a_secret_is_found_under_any_name() {
        for (file, secret) in [
            ("DB_PASSWORD=otter7", "otter7"),
            ("DB_PASSWORD=MySecret123!", "MySecret123!"),
            ("SMTP_PASS='lamp river oak seven'", "lamp river oak seven"),
            ("UPSTREAM=q8Zr2LmX0vTb", "q8Zr2LmX0vTb"),
            ("UPSTREAM=MapleGate42!", "MapleGate42!"),
            ("UPSTREAM=0c7d1e9a55b34f0e8a6d2b7c91f3e4d8", "0c7d1e9a55b34f0e8a6d2b7c91f3e4d8"),
            ("DATABASE_URL=postgres://app:Fern%40Hill9@db:5432/app", "Fern@Hill9"),
            ("DB_PASSWORD=Fern@Hill9", "Fern%40Hill9"),
            (r#"DB_PASSWORD='Fern"Hill9'"#, r#"Fern\"Hill9"#),
            ("HOOK_URL=https://chat.test/hooks/h3Kq9ZpL2xVb7NwR4tYc", "h3Kq9ZpL2xVb7NwR4tYc"),
            ("CONNECTION=Server=db;Pwd=fernhill9;Encrypt=true", "fernhill9"),
            ("SIGNING_KEY=\"q8Zr2LmX0vTb\nh3Kq9ZpL2xVb\"", "h3Kq9ZpL2xVb"),
            ("AWS_SECRET=/8Zr2LmX0vTbh3Kq9ZpL", "/8Zr2LmX0vTbh3Kq9ZpL"),
            ("DB_PASSWORD=пароль-дома7", "пароль-дома7"),
        ] {
            assert_eq!(found(file, &format!("got <{secret}>")), [secret], "{file}");
        }
    }

    #[test]
    fn a_setting_is_no_secret() {
        let file = "PORT=3000\nDEBUG=true\nNODE_ENV=development\nHOST=localhost\nDB_PASSWORD=postgres\n\
            API_KEY=your-api-key-here\nJWT_SECRET=dev-secret-change-me\nTOKEN_TTL=86400000000000\nKEY_FILE=certs/a1.pem\n\
            LLM=claude-3-5-sonnet-20241022\nAPI=https://api.acme.test/v1/orders\nADMIN=Ann.Lee2@acme.test\n\
            TENANT_ID=0c7d1e9a-55b3-4f0e-8a6d-2b7c91f3e4d8\nDB=postgres://shop:${DB_PASSWORD}@db/shop\n\
            ZONE=America/New_York\nGREETING=Hello there, World 2!\nSECRET_KEY=\nAUTH_PROVIDER=auth0-prod";
        assert_eq!(found(file, file), [""; 0]);
    }

    #[test]
    fn a_plain_word_counts_only_as_a_password() {
        for word in ["sunshine", "harbour-lights"] {
            let file = format!("DB_PASSWORD={word}");
            assert_eq!(found(&file, &format!("cd {word}; echo {word}s")), [""; 0]);
            for output in [format!("{word}\n"), format!("\"DB_PASSWORD\": \"{word}\""), format!("db://a:{word}@b")] {
                assert_eq!(found(&file, &output), [word]);
            }
        }
    }
}

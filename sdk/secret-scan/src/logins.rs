//! Passwords that have no name beside them, but stand where a program, a statement or a call takes one.

use crate::assigned::{Syntax, Value, field, position, span};
use crate::chosen::{SHORTEST, Strength, certain, strength};
use crate::unmarked::looks_random;
use std::ops::Range;

/// The most bytes of a command or a call that are looked at.
const REACH: usize = 200;

/// Options that take a password, each with the programs for which it does.
#[rustfmt::skip]
const OPTIONS: &[(&str, &[&str])] = &[
    (" -p", &["mysql", "mariadb", "sshpass", " login ", "mongo", "cqlsh", "cypher-shell", "7z "]),
    (" -P", &["sqlcmd", "bcp ", "zip ", "ipmitool", "mosquitto"]),
    (" -a", &["redis-", "valkey-"]),
    (" -w", &["ldap", "add-generic-password"]),
];

pub fn find(text: &[u8], anchor: Range<usize>, cursor: &mut usize) -> Option<Range<usize>> {
    let found = &text[anchor.clone()];
    let start = anchor.end + span(text, anchor.end, b" =");
    let value = Value::at(text, start, Syntax::Option);
    match &found.to_ascii_lowercase()[..] {
        b" -u" | b"--user" | b"--proxy-user" | b" --auth" => after_user(text, value),
        b"net user " => {
            let user = text[start..].iter().take(REACH).position(|byte| *byte == b' ')?;
            certain(text, Value::at(text, start + user + 1, Syntax::Option), Strength::Digits)
        }
        // Go's drivers take `user:password@tcp(host)`, and Oracle's tools `user/password@host`.
        b"@tcp(" => {
            let login = line_before(text, anchor.start).rsplit(|byte| b" \"'`=".contains(byte)).next()?;
            between(text, anchor.start - login.len() + position(login, ":")? + 1..anchor.start)
        }
        b"sqlplus " | b"oracle:thin:" => {
            let login = text[start..text.len().min(start + REACH)].split(u8::is_ascii_whitespace).next()?;
            between(text, start + position(login, "/")? + 1..start + login.iter().rposition(|byte| *byte == b'@')?)
        }
        // A line of `.pgpass` ends in its database, its user and the password.
        b":5432:" => {
            let mut fields = line_after(text, anchor.end, cursor).splitn(3, |byte| *byte == b':');
            let password = fields.nth(2)?;
            between(text, *cursor - password.len()..*cursor)
        }
        [b' ', b'-', _] => {
            let (_, programs) = OPTIONS.iter().find(|(option, _)| option.as_bytes() == found)?;
            if value.quote.is_none() && text.get(start..start + SHORTEST)?.contains(&b' ') {
                return None;
            }
            // After a blank, MySQL's `-p` is followed by a database.
            let is_apart = |program: &str| start > anchor.end && matches!(program, "mysql" | "mariadb");
            let command = command_before(text, anchor.start + 1);
            let fits = programs.iter().any(|program| position(command, program).is_some() && !is_apart(program));
            let is_container = position(command, " run ").is_some() && start > anchor.end;
            if fits && !is_container { certain(text, value, Strength::Words) } else { None }
        }
        b"identified by" | b"convertto-securestring" | b"\"secretstring\":" => {
            // In lower case, these words may be part of a sentence.
            let least = if found == b"identified by" { Strength::Digits } else { Strength::Words };
            if matches!(value.quote, Some(b'"' | b'\'')) { certain(text, value, least) } else { None }
        }
        b"\"sensitive\": true" | b"\"sensitive\":true" | b"\"securestring\"" | b"\"keyname\"" => {
            certain(text, field(text, anchor.end + span(text, anchor.end, b": \"key12"), "value")?, Strength::Words)
        }
        b"chpasswd" => {
            let line = line_before(text, anchor.start);
            let echo = anchor.start - line.len() + position(line, "echo ")? + "echo ".len();
            after_user(text, Value::at(text, echo, Syntax::Option))
        }
        b"htpasswd -b" | b"htpasswd -cb" | b"htpasswd -nb" => {
            let line = line_after(text, anchor.end, cursor);
            let last_word = anchor.end + line.iter().rposition(|byte| *byte == b' ')? + 1;
            certain(text, Value::at(text, last_word, Syntax::Option), Strength::Digits)
        }
        b"cookie: " => cookies(text, anchor.end, cursor),
        _ => later_argument(text, anchor.end, cursor),
    }
}

fn between(text: &[u8], place: Range<usize>) -> Option<Range<usize>> {
    let password = text.get(place.clone()).filter(|password| (SHORTEST..REACH).contains(&password.len()))?;
    strength(password, false).map(|_| place)
}

fn line_before(text: &[u8], end: usize) -> &[u8] {
    text[end.saturating_sub(REACH)..end].rsplit(|byte| *byte == b'\n').next().unwrap_or_default()
}

fn command_before(text: &[u8], end: usize) -> &[u8] {
    line_before(text, end).rsplit(|byte| b"|;&".contains(byte)).next().unwrap_or_default()
}

fn line_after<'a>(text: &'a [u8], start: usize, cursor: &mut usize) -> &'a [u8] {
    let line = text[start..].split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    *cursor = start + line.len();
    line
}

/// The password in `user:password`, or in the `user%password` of Samba.
fn after_user(text: &[u8], login: Value) -> Option<Range<usize>> {
    let is_user = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.@".contains(byte);
    let colon = login.start + text[login.start..].iter().take(REACH).take_while(is_user).count();
    if colon == login.start || !matches!(text.get(colon), Some(b':' | b'%')) {
        return None;
    }
    let place = certain(text, Value { start: colon + 1, ..login }, Strength::Words)?;
    // Containers take `user:group` after the same option.
    let is_group = text[place.clone()].iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'-');
    (!is_group || position(command_before(text, colon), "curl").is_some()).then_some(place)
}

/// The first quoted argument that looks like a password, other than the user's name at the start.
fn later_argument(text: &[u8], start: usize, cursor: &mut usize) -> Option<Range<usize>> {
    let line = &text[start..text.len().min(start + REACH)];
    let line = line.split(|byte| *byte == b'\n').next().unwrap_or_default();
    *cursor = start + line.len();
    let commas = (0..line.len()).filter(|place| line[*place] == b',').map(|place| start + place + 1);
    let arguments = commas.map(|after| Value::at(text, after + span(text, after, b" "), Syntax::Spaced));
    let mut passwords = arguments.filter_map(|value| value.quote.and_then(|_| certain(text, value, Strength::Digits)));
    passwords.find(|place| !text[place.clone()].contains(&b' '))
}

/// From the first cookie that holds a session to the last.
fn cookies(text: &[u8], start: usize, cursor: &mut usize) -> Option<Range<usize>> {
    let mut found: Option<Range<usize>> = None;
    let mut next = start;
    for cookie in line_after(text, start, cursor).split(|byte| *byte == b';') {
        let here = next;
        next += cookie.len() + 1;
        let Some(sign) = position(cookie, "=") else {
            continue;
        };
        let is_value = |byte: &&u8| byte.is_ascii_graphic() && !b"\"'\\,`".contains(byte);
        let value = &cookie[sign + 1..][..cookie[sign + 1..].iter().take_while(is_value).count()];
        let is_named = |word: &&str| position(&cookie[..sign], word).is_some();
        // Those of Cloudflare, of analytics and against forged requests come with every page.
        let is_routine = ["_cf", "_ga", "srf", "awsalb"].iter().any(is_named);
        let is_session = ["sess", "sid", "token", "auth", "jwt", "login", "remember"].iter().any(is_named);
        let has_digit = value.iter().any(u8::is_ascii_digit);
        if value.len() >= 16 && !is_routine && (looks_random(value) || is_session && has_digit) {
            let place = here + sign + 1..here + sign + 1 + value.len();
            found = Some(found.map_or(place.start, |first| first.start)..place.end);
        }
    }
    found
}

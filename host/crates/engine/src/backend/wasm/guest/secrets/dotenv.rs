//! Reads the variables of a `.env` file.
//!
//! Shells and loaders disagree about escapes and comments, and a secret must be known in whichever
//! form it is printed. So a variable comes once for each reading, and no line is an error.

/// A name and one reading of its value.
pub(super) type Variable<'a> = (&'a str, String);

pub(super) fn parse(text: &str) -> Vec<Variable<'_>> {
    let mut variables = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let line = first_line(rest);
        let mut used = line.len();
        if let Some((name, start)) = assignment(line) {
            // A key that has been commented out may still work.
            let is_comment = line.trim_start().starts_with('#');
            let (readings, length) = value(if is_comment { &line[start..] } else { &rest[start..] });
            variables.extend(readings.into_iter().map(|reading| (name, reading)));
            used = used.max(start + length);
        }
        rest = rest[used..].trim_start_matches(['\r', '\n']);
    }
    variables
}

fn first_line(text: &str) -> &str {
    &text[..memchr::memchr2(b'\r', b'\n', text.as_bytes()).unwrap_or(text.len())]
}

/// The name that a line sets, after words such as `export`, and where its value starts.
fn assignment(line: &str) -> Option<(&str, usize)> {
    let sign = line.find(['=', ':'])?;
    let name = line[..sign].trim_end().rsplit([' ', '\t', '#']).next()?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    let after = &line[sign + 1..];
    let is_assignment = line[sign..].starts_with('=') || after.starts_with(' ');
    (is_name && is_assignment).then(|| (name, line.len() - after.trim_start().len()))
}

/// The readings of the value at the start of `text`, and the length that it has there.
fn value(text: &str) -> (Vec<String>, usize) {
    if let Some(inside) = quoted(text) {
        let written = inside.replace("\r\n", "\n");
        let mut readings = vec![unescaped(&written), written];
        readings.dedup();
        return (readings, inside.len() + 2);
    }
    let line = first_line(text);
    let comment = line.find(" #").into_iter().chain(line.find("\t#")).min();
    let written = line[..comment.unwrap_or(line.len())].trim_end().trim_matches(['"', '\'']);
    let before_hash = written.split('#').next().unwrap_or(written);
    let mut readings = vec![unescaped(written), written.to_owned(), before_hash.to_owned()];
    readings.dedup();
    (readings, line.len())
}

/// What stands between the quotes that `text` starts with, if they end a line's value.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    let mut characters = text.char_indices().skip(1);
    while let Some((place, character)) = characters.next() {
        if character == '\\' && quote == '"' {
            characters.next();
        } else if character == quote {
            let after = first_line(&text[place + 1..]).trim_start();
            return (after.is_empty() || after.starts_with(['#', ';', ','])).then(|| &text[1..place]);
        }
    }
    None
}

fn unescaped(written: &str) -> String {
    let mut plain = String::with_capacity(written.len());
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => plain.push('\n'),
            Some('r') => plain.push('\r'),
            Some('t') => plain.push('\t'),
            Some(other) if !other.is_alphanumeric() => plain.push(other),
            other => plain.extend(['\\'].into_iter().chain(other)),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn each_way_to_write_a_value_is_read() {
        for (text, value) in [
            ("A=one\r\nB=two\r\n", "one"),
            ("  export A = one  # why", "one"),
            ("A: one", "one"),
            ("#A=one", "one"),
            ("A='one # two' # why", "one # two"),
            ("A=one#two", "one#two"),
            ("A=one#two", "one"),
            (r#"A="one\"two\nthree""#, "one\"two\nthree"),
            (r#"A="one\ntwo""#, r"one\ntwo"),
            ("A=\"one\r\ntwo\"\r\n", "one\ntwo"),
            ("B=\"never closed\nA=one\nC=\"two\"", "one"),
            ("B='é\n'\nA=`é`", "é"),
        ] {
            assert!(parse(text).contains(&("A", value.into())), "{text:?} gave {:?}", parse(text));
        }
    }
}

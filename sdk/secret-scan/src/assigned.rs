//! Finds where the value that is given to a name starts, in the syntaxes of code, settings and tables.

use std::ops::Range;

/// What may follow a word such as `password` in a name and leave it a secret's.
const NAME_ENDINGS: &[&str] =
    &["prod", "production", "staging", "dev", "live", "value", "plain", "old", "new", "base", "1", "2"];
/// The most bytes between a name and its value.
const WIDEST_GAP: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `NAME=value` with no blank, as in an environment, an option or a connection string.
    Tight,
    /// With a colon, or with blanks around the sign.
    Spaced,
    /// The text of an XML element.
    Element,
    /// After an option and a blank.
    Option,
    /// After blanks alone, as in a table, in SQL or in `.netrc`.
    Blank,
    /// In a sentence, such as "the password for ann is".
    Prose,
}

#[derive(Clone, Copy)]
pub struct Value {
    /// It is past the opening quote.
    pub start: usize,
    pub quote: Option<u8>,
    pub syntax: Syntax,
}

impl Value {
    /// The value at `start`, which may be a quote, or one that is escaped.
    pub fn at(text: &[u8], start: usize, syntax: Syntax) -> Self {
        let (skipped, quote) = match text[start..] {
            [quote @ (b'"' | b'\'' | b'`'), ..] => (1, Some(quote)),
            [b'\\' | b'N' | b'b' | b'r', quote @ (b'"' | b'\''), ..] => (2, Some(quote)),
            _ => (0, None),
        };
        Self { start: start + skipped, quote, syntax }
    }

    fn if_quoted(self) -> Option<Self> {
        self.quote.map(|_| self)
    }
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// How many bytes from `start` on are among `bytes`.
pub fn span(text: &[u8], start: usize, bytes: &[u8]) -> usize {
    text[start..].iter().take(WIDEST_GAP).take_while(|byte| bytes.contains(byte)).count()
}

pub fn starts_with(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn ends_with(text: &[u8], word: &str) -> bool {
    text[text.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes())
}

pub fn position(text: &[u8], word: &str) -> Option<usize> {
    text.windows(word.len()).position(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}

/// Where the whole name starts, of which `end` is the last part.
pub fn name_start(text: &[u8], end: &Range<usize>) -> usize {
    let before = text[..end.start].iter().rev().take(WIDEST_GAP);
    end.start - before.take_while(|byte| is_name_byte(**byte) || b"-./".contains(byte)).count()
}

/// The value of the name that ends in `anchor`.
pub fn value_of(text: &[u8], anchor: &Range<usize>) -> Option<Value> {
    let end = name_end(text, anchor.end)?;
    let before = &text[..name_start(text, anchor)];
    let closed = end + span(text, end, b"\"'`]*\\");
    // A last backslash starts an escape, such as the end of the line.
    if text[closed - 1] == b'\\' {
        return None;
    }
    if let Some(value) = apart(text, before, closed) {
        return Some(value);
    }
    let sign = closed + span(text, closed, b" \t");
    let after_blanks = |start: usize| Value::at(text, start + span(text, start, b" \t"), Syntax::Spaced);
    match text[sign..] {
        [b':', b':', ..] | [b'\r' | b'\n', ..] | [] => None,
        [b'=' | b'!', b'=', ..] => after_blanks(sign + span(text, sign, b"!=")).if_quoted(),
        [b':' | b'?' | b'+', b'=', ..] | [b'=', b'>', ..] => Some(after_blanks(sign + 2)),
        [b':', b'-', ..] if before.ends_with(b"${") => Some(Value::at(text, sign + 2, Syntax::Tight)),
        [b'=', next, ..] if sign == end && next != b' ' => Some(Value::at(text, sign + 1, Syntax::Tight)),
        // The name is that of an object, as among the parameters of Azure and the variables of Terraform.
        [b':', b' ', b'{', b' ' | b'\r' | b'\n', ..] | [b':', b'{', b'"', ..] | [b'{', b'\r' | b'\n', ..] => {
            field(text, sign, "value").or_else(|| field(text, sign, "default"))?.if_quoted()
        }
        [b'=', ..] => Some(after_blanks(sign + 1)),
        [b':', ..] => Some(after_type(text, sign + 1).unwrap_or_else(|| after_colon(text, sign + 1))),
        [b'>', ..] if sign == end && !text[before.len()..].starts_with(b"/") => {
            Some(Value::at(text, sign + 1 + span(text, sign + 1, b" \t\r\n"), Syntax::Element))
        }
        // Two arguments of a call.
        [b',', ..] if closed > end && is_first_argument(before) => after_blanks(sign + 1).if_quoted(),
        [b'(', ..] if is_setter(&text[..anchor.start]) => after_blanks(sign + 1).if_quoted(),
        [b'|', b'|', ..] | [b'?', b'?', ..] | [b'o', b'r', b' ', ..] => after_blanks(sign + 2).if_quoted(),
        // The bar of a table, in ASCII or as a box drawing.
        [b'|', b' ', ..] => Some(Value { syntax: Syntax::Blank, ..after_blanks(sign + 1) }),
        [0xE2, 0x94 | 0x95, _, ..] => Some(Value { syntax: Syntax::Blank, ..after_blanks(sign + 3) }),
        _ if sign > closed && closed == end => Some(after_blank(text, before.len(), sign)),
        _ => None,
    }
}

/// Gives nothing if the name goes on to say that it is something else, as `password_length` does.
pub fn name_end(text: &[u8], anchor_end: usize) -> Option<usize> {
    let length = text[anchor_end..].iter().take(12).take_while(|byte| is_name_byte(**byte)).count();
    let ending = &text[anchor_end..anchor_end + length];
    let ending = ending.strip_prefix(b"_").unwrap_or(ending);
    let is_known = length == 0 || NAME_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known.as_bytes()));
    is_known.then_some(anchor_end + length)
}

fn is_first_argument(before: &[u8]) -> bool {
    matches!(before, [rest @ .., b'"' | b'\''] if rest.trim_ascii_end().ends_with(b"("))
}

fn is_setter(before: &[u8]) -> bool {
    ["set", "set_", "with", "with_", "."].iter().any(|start| ends_with(before, start))
}

/// The literal in a declaration such as `token: &str = "…"` or `token string = "…"`.
fn after_type(text: &[u8], start: usize) -> Option<Value> {
    let is_type = |byte: &&u8| is_name_byte(**byte) || b" &'[]?".contains(byte);
    let sign = start + text[start..].iter().take(24).take_while(is_type).count();
    let is_string = position(&text[start..sign], "str").is_some();
    if !is_string || !text[sign..].starts_with(b"= ") {
        return None;
    }
    Value::at(text, sign + 2, Syntax::Spaced).if_quoted()
}

/// Markdown may close its emphasis after the colon, and YAML may put a block on the next line.
fn after_colon(text: &[u8], mut start: usize) -> Value {
    if text[start..].starts_with(b"** ") {
        start += 2;
    }
    start += span(text, start, b" \t");
    let after_block_sign = start + span(text, start, b"|>-\r");
    if matches!(text[start..], [b'|' | b'>', ..]) && text[after_block_sign..].starts_with(b"\n") {
        start = after_block_sign + span(text, after_block_sign, b"\n ");
    }
    Value::at(text, start, Syntax::Spaced)
}

fn after_blank(text: &[u8], name: usize, start: usize) -> Value {
    if text[name] == b'-' {
        return Value::at(text, start, Syntax::Option);
    }
    let in_prose = || {
        if !["is ", "is: ", "for ", "to: ", "set to "].iter().any(|word| text[start..].starts_with(word.as_bytes())) {
            return None;
        }
        let line = text[start - 1..].get(..80).unwrap_or(&text[start - 1..]).split(|byte| *byte == b'\n').next()?;
        let after = |word: &str| Some(start - 1 + position(line, word)? + word.len());
        Some(Value::at(text, after(": ").or_else(|| after(" is ")).or_else(|| after(" to "))?, Syntax::Prose))
    };
    after_type(text, start).or_else(in_prose).unwrap_or_else(|| Value::at(text, start, Syntax::Blank))
}

/// The value of a name that is itself the value of `name` or `key`, as in Kubernetes.
fn apart(text: &[u8], before: &[u8], name_end: usize) -> Option<Value> {
    let signs = before.iter().rev().take(8).take_while(|byte| b" \"'\\:=>".contains(byte)).count();
    let (label, signs) = before.split_at(before.len() - signs);
    if signs.iter().all(|byte| *byte == b' ') || !ends_with(label, "name") && !ends_with(label, "key") {
        return None;
    }
    field(text, name_end, "value")
}

/// The value of the next field with this label, unless another entry starts before it.
pub fn field(text: &[u8], from: usize, label: &str) -> Option<Value> {
    let near = &text[from..text.len().min(from + WIDEST_GAP)];
    let place = position(near, label)?;
    let gap = &near[..place];
    let gap = gap.strip_prefix(b"</name").or(gap.strip_prefix(b"</key")).unwrap_or(gap);
    let lines = gap.iter().filter(|byte| **byte == b'\n').count();
    let starts_word = gap.last().is_some_and(|last| !is_name_byte(*last));
    if lines > 3 || !starts_word || gap.contains(&b'}') || ["name", "key"].iter().any(|it| position(gap, it).is_some())
    {
        return None;
    }
    let end = from + place + label.len();
    let sign = end + span(text, end, b"\"'\\ ");
    let syntax = match text.get(sign)? {
        b':' | b'=' => Syntax::Spaced,
        b'>' => Syntax::Element,
        _ => return None,
    };
    Some(Value::at(text, sign + 1 + span(text, sign + 1, b" \t"), syntax))
}

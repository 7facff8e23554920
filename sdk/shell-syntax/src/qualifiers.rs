//! The qualifiers at the end of a glob of zsh's, as in `*(.N)` or `*.log(m+7)`.

/// What some qualifiers do to their glob.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Qualifiers<'a> {
    /// Whether they pick by more than being a file or a folder, as by age or size.
    pub is_narrow: bool,
    /// The shell text that runs for each name, as it is written.
    pub code: Vec<&'a str>,
}

impl<'a> Qualifiers<'a> {
    /// Reads what stands between the parentheses. Gives nothing if that is not qualifiers.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut rest = text.strip_prefix("#q").unwrap_or(text);
        let mut qualifiers = Self::default();
        if rest.is_empty() {
            return None;
        }
        while let Some(letter) = rest.chars().next() {
            rest = &rest[letter.len_utf8()..];
            qualifiers.is_narrow |= !"NDMTn./-^,oOP:rwAI".contains(letter);
            rest = match letter {
                'N' | 'D' | 'M' | 'T' | 'n' | '.' | '/' | '-' | '^' | ',' => rest,
                'F' | '@' | '=' | 'p' | '*' | 'r' | 'w' | 'x' | 'A' | 'I' | 'E' | 'R' | 'W' | 'X' => rest,
                's' | 'S' | 't' | 'U' | 'G' => rest,
                '%' => rest.strip_prefix(['b', 'c']).unwrap_or(rest),
                'a' | 'm' | 'c' => after_number(rest.strip_prefix(['M', 'w', 'd', 'h', 'm', 's']).unwrap_or(rest))?,
                'L' => after_number(rest.strip_prefix(['k', 'K', 'm', 'M', 'g', 'G', 'p', 'P']).unwrap_or(rest))?,
                'l' | 'd' | 'Y' => after_number(rest)?,
                'u' | 'g' | 'f' => after_number(rest).or_else(|| Some(delimited(rest)?.1))?,
                'o' | 'O' if rest.starts_with(['e', '+']) => rest,
                'o' | 'O' => rest.strip_prefix(['n', 'L', 'l', 'a', 'm', 'c', 'd', 'N'])?,
                'P' => delimited(rest)?.1,
                '[' => rest.split_once(']')?.1,
                'e' => {
                    let (code, rest) = delimited(rest)?;
                    qualifiers.code.push(code);
                    rest
                }
                '+' => {
                    let after = rest.trim_start_matches(|char: char| char.is_ascii_alphanumeric() || char == '_');
                    qualifiers.code.push(&rest[..rest.len() - after.len()]);
                    after
                }
                // Modifiers, such as `:t`, go on to the end.
                ':' => "",
                _ => return None,
            };
        }
        Some(qualifiers)
    }
}

fn after_number(text: &str) -> Option<&str> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = digits.trim_start_matches(|char: char| char.is_ascii_digit());
    (rest.len() < digits.len()).then_some(rest)
}

/// The text between two delimiters, as in `:text:` or `{text}`, and what follows. Quotes may stand around them.
fn delimited(text: &str) -> Option<(&str, &str)> {
    let is_delimiter = |char: char| char.is_ascii_punctuation();
    if let Some(quote) = text.chars().next().filter(|first| matches!(first, '\'' | '"')) {
        let (quoted, rest) = text[1..].split_once(quote)?;
        return Some((quoted.strip_prefix(is_delimiter)?.strip_suffix(is_delimiter)?, rest));
    }
    let closer = match text.chars().next().filter(|first| is_delimiter(*first))? {
        '{' => '}',
        '[' => ']',
        '<' => '>',
        same => same,
    };
    let (inside, rest) = text[1..].split_once(closer)?;
    Some((inside.trim_matches(['\'', '"']), rest))
}

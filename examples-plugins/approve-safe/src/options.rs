//! Splits a program's arguments as the program does, and refuses any option that its row does not list.

use crate::Check;
use crate::table::{Program, Style};
use crate::words::Arg;
use hookbox_sdk::shell::is_one_of;

/// What an option takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// `-n=N`: a number, joined or as the next word.
    Number,
    /// `-d=T`: text that names no file, joined or as the next word.
    Text,
    /// `-e=S`: what would otherwise be the first operand, such as a pattern or a script.
    Script,
    /// `--color[=T]`: text, but only if it is joined.
    JoinedText,
    /// `-U[=N]`: a number, but only if it is joined.
    JoinedNumber,
}

/// The entry of a row that stands for a count written as an option, as in `head -5`.
pub const COUNT: &str = "-NUM";

/// Each option of a row.
pub fn listed(program: &Program) -> impl Iterator<Item = (&'static str, Takes)> {
    const NOTATION: [(&str, Takes); 5] = [
        ("=N", Takes::Number),
        ("=T", Takes::Text),
        ("=S", Takes::Script),
        ("[=T]", Takes::JoinedText),
        ("[=N]", Takes::JoinedNumber),
    ];
    program.options.iter().flat_map(|list| list.split_ascii_whitespace()).map(|entry| {
        let valued = NOTATION.iter().find_map(|(end, takes)| Some((entry.strip_suffix(end)?, *takes)));
        valued.unwrap_or((entry, Takes::Nothing))
    })
}

/// A command's arguments, all of whose options are harmless.
#[derive(Default)]
pub struct Parsed<'a> {
    /// Each option, with its value or empty text.
    pub options: Vec<(&'static str, &'a str)>,
    /// The values of the options that take a script.
    pub scripts: Vec<&'a str>,
    pub operands: Vec<Arg<'a>>,
    /// The options and values after the first operand. On BSD and macOS, most programs take them for files.
    pub late_words: Vec<Arg<'a>>,
    /// Whether a glob could expand to a name that starts with `-`, and so be an option.
    pub may_gain_options: bool,
}

impl<'a> Parsed<'a> {
    pub fn has(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(name, _)| is_one_of(name, names)).map(|(_, value)| *value)
    }
}

pub fn parse<'a>(program: &Program, args: &[Arg<'a>]) -> Check<Parsed<'a>> {
    let mut parsed = Parsed::default();
    let mut rest = args;
    while let [arg, after @ ..] = rest {
        let is_late = !parsed.operands.is_empty() && program.style != Style::Anywhere;
        let mut length = 1;
        if arg.text == "--" {
            if is_late {
                parsed.late_words.push(*arg);
            }
            parsed.operands.extend(after);
            break;
        } else if !arg.text.starts_with('-') || arg.text == "-" {
            parsed.may_gain_options |= arg.wildcard == Some(0);
            parsed.operands.push(*arg);
        } else {
            length += read_options(program, arg, after.first(), &mut parsed)?;
            if is_late {
                parsed.late_words.extend(&rest[..length]);
            }
        }
        rest = &rest[length..];
    }
    Ok(parsed)
}

/// Reads the options in one word. Gives how many further words they take.
fn read_options<'a>(program: &Program, arg: &Arg<'a>, next: Option<&Arg<'a>>, parsed: &mut Parsed<'a>) -> Check<usize> {
    let find = |name: &str| {
        let found = listed(program).find(|(listed, _)| *listed == name);
        found.ok_or_else(|| format!("`{name}` is not among the harmless options of `{}`", program.name))
    };
    if arg.text.starts_with("--") {
        let (name, joined) = match arg.text.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (arg.text, None),
        };
        // Whatever `--include=*.py` expands to is the same option again.
        if !is_one_of(name, "--include --exclude --exclude-dir --glob") || joined.is_none() {
            arg.literal()?;
        }
        return read_value(find(name)?, joined, next, parsed);
    }
    let word = arg.literal()?;
    if word[1..].bytes().all(|byte| byte.is_ascii_digit()) && find(COUNT).is_ok() {
        parsed.options.push((COUNT, word));
        return Ok(0);
    }
    if program.style == Style::Separate {
        return read_value(find(word)?, None, next, parsed);
    }
    for (at, letter) in word.char_indices().skip(1) {
        let (name, takes) = find(&format!("-{letter}"))?;
        if takes != Takes::Nothing {
            let joined = Some(&word[at + 1..]).filter(|value| !value.is_empty());
            return read_value((name, takes), joined, next, parsed);
        }
        parsed.options.push((name, ""));
    }
    Ok(0)
}

fn read_value<'a>(
    (name, takes): (&'static str, Takes),
    joined: Option<&'a str>,
    next: Option<&Arg<'a>>,
    parsed: &mut Parsed<'a>,
) -> Check<usize> {
    let (value, words_taken) = match (takes, joined) {
        (Takes::Nothing, Some(_)) => return Err(format!("`{name}` takes no value")),
        (_, Some(value)) => (value, 0),
        (Takes::Nothing | Takes::JoinedText | Takes::JoinedNumber, None) => ("", 0),
        (_, None) => (next.ok_or_else(|| format!("`{name}` lacks its value"))?.literal()?, 1),
    };
    let is_fit = match takes {
        Takes::Number | Takes::JoinedNumber => {
            value.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit())
        }
        // A version of the program in which this option takes no value would read it as another option.
        Takes::Text => words_taken == 0 || value.len() == 1 || !value.starts_with('-'),
        Takes::Nothing | Takes::Script | Takes::JoinedText => true,
    };
    if !is_fit {
        return Err(format!("`{name}` has an unusual value"));
    }
    if takes == Takes::Script {
        parsed.scripts.push(value);
    }
    parsed.options.push((name, value));
    Ok(words_taken)
}

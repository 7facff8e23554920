//! Tells a command's options from its operands.

/// Whether `word` is in a list separated by spaces or `|`.
/// An entry that starts or ends with `*` matches any start or end.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let word = word.as_bytes();
    let mut entries = list.as_bytes().split(|byte| matches!(byte, b' ' | b'|'));
    entries.any(|entry| match entry {
        [] => false,
        [start @ .., b'*'] => word.starts_with(start),
        [b'*', end @ ..] => word.ends_with(end),
        _ => word == entry,
    })
}

/// Arguments split in the manner of `getopt_long`. Options are named by lists, as `"-f --force"`.
#[derive(Default)]
pub struct Options<'a> {
    given: Vec<Given<'a>>,
    pub operands: Vec<&'a str>,
}

struct Given<'a> {
    name: Name<'a>,
    value: Option<&'a str>,
}

enum Name<'a> {
    Letter(u8),
    Whole(&'a str),
}

impl Name<'_> {
    fn is(&self, names: &str) -> bool {
        match *self {
            Self::Letter(letter) => str::from_utf8(&[b'-', letter]).is_ok_and(|name| is_one_of(name, names)),
            Self::Whole(name) => is_one_of(name, names),
        }
    }
}

impl<'a> Options<'a> {
    /// For a program that takes options before and after its operands.
    pub fn anywhere(mut args: &'a [String], valued: &str) -> Self {
        let mut options = Self::default();
        while let [first, rest @ ..] = args {
            if first == "--" {
                options.operands.extend(rest.iter().map(String::as_str));
                break;
            }
            args = options.take(first, rest, valued).unwrap_or_else(|| {
                options.operands.push(first);
                rest
            });
        }
        options
    }

    /// For a program whose options end at its first operand. Also returns the words from there on.
    pub fn leading(mut args: &'a [String], valued: &str) -> (Self, &'a [String]) {
        let mut options = Self::default();
        while let [first, rest @ ..] = args {
            if first == "--" {
                return (options, rest);
            }
            match options.take(first, rest, valued) {
                Some(rest) => args = rest,
                None => break,
            }
        }
        (options, args)
    }

    /// Records `arg` if it is an option, and returns the arguments after it and its value.
    fn take(&mut self, arg: &'a str, rest: &'a [String], valued: &str) -> Option<&'a [String]> {
        /// More letters than this are a value or prose, not a cluster of options.
        const MAX_CLUSTER: usize = 16;
        let letters = arg.strip_prefix('-').filter(|rest| !rest.is_empty())?;
        let (whole, mut value) = match arg.split_once('=') {
            Some((whole, value)) => (whole, Some(value)),
            None => (arg, None),
        };
        let mut name = Name::Whole(whole);
        if !letters.starts_with('-') && !name.is(valued) {
            let cluster = letters.bytes().take_while(u8::is_ascii_alphanumeric);
            for (index, letter) in cluster.take(MAX_CLUSTER).enumerate() {
                let letter = Name::Letter(letter);
                if letter.is(valued) {
                    value = Some(&letters[index + 1..]).filter(|value| !value.is_empty());
                    name = letter;
                    break;
                }
                self.given.push(Given { name: letter, value: None });
            }
        }
        let (value, rest) = match rest {
            [next, rest @ ..] if value.is_none() && name.is(valued) => (Some(&**next), rest),
            _ => (value, rest),
        };
        self.given.push(Given { name, value });
        Some(rest)
    }

    /// Whether one of the options is given, and not as `--option=false`.
    pub fn has(&self, names: &str) -> bool {
        let is_on = |given: &&Given| !matches!(given.value, Some("false" | "none" | "never"));
        let mut on = self.given.iter().filter(is_on);
        on.any(|given| given.name.is(names))
    }

    /// The values of the options, in order.
    pub fn values(&self, names: &str) -> Vec<&'a str> {
        let named = self.given.iter().filter(|given| given.name.is(names));
        named.filter_map(|given| given.value).collect()
    }

    /// The last value of the options.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }
}

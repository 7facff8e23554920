//! Tells a command's options from its operands.

/// Whether `word` is in a list separated by spaces or `|`.
/// An entry that starts or ends with `*` matches any start or end.
///
/// This reads the whole list, so what is asked of every command is better a `match`.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let word = word.as_bytes();
    Entries(list.as_bytes()).any(|entry| match entry {
        [] => false,
        [start @ .., b'*'] => word.starts_with(start),
        [b'*', end @ ..] => word.ends_with(end),
        [.., last] => word.last() == Some(last) && word == entry,
    })
}

/// The entries of a list. Optimised for size, `split` would make a call for each byte.
struct Entries<'a>(&'a [u8]);

impl<'a> Iterator for Entries<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let list = self.0;
        let mut end = 0;
        while end < list.len() && list[end] != b' ' && list[end] != b'|' {
            end += 1;
        }
        self.0 = list.get(end + 1..).unwrap_or(&[]);
        (!list.is_empty()).then(|| &list[..end])
    }
}

/// A set of one-letter options.
#[derive(Clone, Copy, Default)]
struct Letters(u128);

impl Letters {
    fn in_list(names: &str) -> Self {
        let mut letters = Self::default();
        for name in Entries(names.as_bytes()) {
            if let [b'-', letter] = name {
                letters.insert(*letter);
            }
        }
        letters
    }

    fn insert(&mut self, letter: u8) {
        self.0 |= 1 << (letter % 128);
    }

    fn contains(self, letter: u8) -> bool {
        self.0 >> (letter % 128) & 1 == 1
    }
}

/// Arguments split in the manner of `getopt_long`. Options are named by lists, as `"-f --force"`.
#[derive(Default)]
pub struct Options<'a> {
    /// The one-letter options without a value.
    flags: Letters,
    /// The other options, with their values.
    given: Vec<(Name<'a>, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
}

enum Name<'a> {
    Letter(u8),
    Whole(&'a str),
}

impl Name<'_> {
    fn is(&self, names: &str) -> bool {
        match *self {
            Self::Letter(letter) => Letters::in_list(names).contains(letter),
            Self::Whole(name) => is_one_of(name, names),
        }
    }
}

impl<'a> Options<'a> {
    /// For a program that takes options before and after its operands.
    pub fn anywhere(mut args: &'a [String], valued: &str) -> Self {
        let mut options = Self { operands: Vec::with_capacity(args.len()), ..Self::default() };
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

    /// Where `cp`, `mv` and the like put things: the value of `-t`, or else the last of several
    /// operands. The operands that are left are the sources.
    pub fn take_destination(&mut self) -> Option<&'a str> {
        let folder = self.value("-t --target-directory");
        folder.or_else(|| if self.operands.len() > 1 { self.operands.pop() } else { None })
    }

    /// Records `arg` if it is an option, and returns the arguments after it and its value.
    fn take(&mut self, arg: &'a str, rest: &'a [String], valued: &str) -> Option<&'a [String]> {
        let letters = arg.strip_prefix('-').filter(|rest| !rest.is_empty())?;
        let (whole, mut value) = arg.split_once('=').map_or((arg, None), |(whole, value)| (whole, Some(value)));
        let mut name = Name::Whole(whole);
        let mut takes_value = arg.len() > 2 && name.is(valued);
        if !takes_value && !letters.starts_with('-') {
            let valued = Letters::in_list(valued);
            let cluster = letters.bytes().take_while(u8::is_ascii_alphanumeric);
            for (index, letter) in cluster.enumerate() {
                if valued.contains(letter) {
                    value = Some(&letters[index + 1..]).filter(|value| !value.is_empty());
                    (name, takes_value) = (Name::Letter(letter), true);
                    break;
                }
                self.flags.insert(letter);
                if letters.len() == 1 {
                    return Some(rest);
                }
            }
        }
        let (value, rest) = match rest {
            [next, rest @ ..] if takes_value && value.is_none() => (Some(&**next), rest),
            _ => (value, rest),
        };
        self.given.push((name, value));
        Some(rest)
    }

    /// Whether one of the options is given, and not as `--option=false`.
    pub fn has(&self, names: &str) -> bool {
        let is_off = |value| matches!(value, Some("false" | "none" | "never"));
        self.flags.0 != 0 && self.flags.0 & Letters::in_list(names).0 != 0
            || self.given.iter().any(|(name, value)| name.is(names) && !is_off(*value))
    }

    /// The values of the options, in order.
    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.given.iter().filter(|(name, _)| name.is(names)).filter_map(|(_, value)| *value).collect()
    }

    /// The last value of the options.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }
}

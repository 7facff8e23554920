//! Tells a command's options from its operands.

use crate::Word;

/// An argument, as text that may have [marks](crate::mark) in it.
pub trait Marked {
    fn marked(&self) -> &str;
}

impl Marked for String {
    fn marked(&self) -> &str {
        self
    }
}

impl Marked for Word {
    fn marked(&self) -> &str {
        Word::marked(self)
    }
}

/// Whether `word` is in a list separated by spaces or `|`.
/// An entry that starts or ends with `*` matches any start or end.
///
/// This reads the whole list, so what is asked of every command is better a `match`.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let word = word.as_bytes();
    Entries(list.as_bytes()).any(|entry| match entry {
        [] => false,
        [b'*', middle @ .., b'*'] => middle.is_empty() || word.windows(middle.len()).any(|part| part == middle),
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
    /// The other options.
    given: Vec<Given<'a>>,
    pub operands: Vec<&'a str>,
    /// The index of each operand that comes straight after an option with no value, and that option.
    options_before: Vec<(usize, &'a str)>,
    /// How many operands came before `--`, if that was given.
    separator: Option<usize>,
}

struct Given<'a> {
    name: Name<'a>,
    value: Option<&'a str>,
    is_switched_off: bool,
}

/// How much of the arguments one option has used up.
enum Taken {
    /// The word is no option.
    Nothing,
    Switch,
    JoinedValue,
    NextWordToo,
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
    pub fn anywhere(args: &'a [impl Marked], valued: &str) -> Self {
        let mut options = Self { operands: Vec::with_capacity(args.len()), ..Self::default() };
        options.read(args.iter().map(Marked::marked), valued);
        options
    }

    /// Takes in further arguments, among which options may stand anywhere.
    pub(crate) fn read(&mut self, args: impl IntoIterator<Item = &'a str>, valued: &str) {
        let mut args = args.into_iter().peekable();
        let mut option_before = None;
        while let Some(arg) = args.next() {
            if arg == "--" {
                self.separator = Some(self.operands.len());
                self.operands.extend(args);
                return;
            }
            match self.take(arg, args.peek().copied(), valued) {
                Taken::Nothing => {
                    self.options_before.extend(option_before.take().map(|option| (self.operands.len(), option)));
                    self.operands.push(arg);
                }
                Taken::Switch => option_before = Some(arg),
                Taken::JoinedValue => option_before = None,
                Taken::NextWordToo => {
                    option_before = None;
                    args.next();
                }
            }
        }
    }

    /// For a program whose options end at its first operand. Also returns the words from there on.
    pub fn leading<W: Marked>(mut args: &'a [W], valued: &str) -> (Self, &'a [W]) {
        let mut options = Self::default();
        while let [first, rest @ ..] = args {
            if first.marked() == "--" {
                return (options, rest);
            }
            match options.take(first.marked(), rest.first().map(W::marked), valued) {
                Taken::Nothing => break,
                Taken::Switch | Taken::JoinedValue => args = rest,
                Taken::NextWordToo => args = &rest[1..],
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

    /// Records `arg` if it is an option.
    fn take(&mut self, arg: &'a str, next: Option<&'a str>, valued: &str) -> Taken {
        let Some(letters) = arg.strip_prefix('-').filter(|rest| !rest.is_empty()) else {
            return Taken::Nothing;
        };
        let (whole, mut value) = arg.split_once('=').map_or((arg, None), |(whole, value)| (whole, Some(value)));
        let mut name = Name::Whole(whole);
        let mut takes_value = arg.len() > 2 && name.is(valued);
        if !takes_value && !letters.starts_with('-') {
            let valued = Letters::in_list(valued);
            let cluster = letters.bytes().take_while(u8::is_ascii_alphanumeric);
            for (index, letter) in cluster.enumerate() {
                if valued.contains(letter) {
                    value = Some(&letters[index + 1..]).filter(|value| !value.is_empty());
                    name = Name::Letter(letter);
                    takes_value = true;
                    break;
                }
                self.flags.insert(letter);
                if letters.len() == 1 {
                    return Taken::Switch;
                }
            }
        }
        let (value, taken) = match (value, next) {
            (Some(value), _) => (Some(value), Taken::JoinedValue),
            (None, Some(next)) if takes_value => (Some(next), Taken::NextWordToo),
            (None, _) => (None, Taken::Switch),
        };
        let is_switched_off = !takes_value && matches!(value, Some("false" | "none" | "never"));
        self.given.push(Given { name, value, is_switched_off });
        taken
    }

    /// Each operand, with the option just before it if that may have been left without its value.
    pub(crate) fn operands_with_options(&self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        let mut options = self.options_before.iter().peekable();
        self.operands.iter().enumerate().map(move |(index, operand)| {
            (*operand, options.next_if(|(before, _)| *before == index).map(|(_, option)| *option))
        })
    }

    /// How many of the operands come before any `--`.
    pub(crate) fn operands_before_separator(&self) -> usize {
        self.separator.unwrap_or(self.operands.len())
    }

    /// The options of more than one letter, without their values.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter_map(|given| match given.name {
            Name::Whole(name) => Some(name),
            Name::Letter(_) => None,
        })
    }

    /// Whether one of the options is given, and not as `--option=false`.
    pub fn has(&self, names: &str) -> bool {
        self.flags.0 != 0 && self.flags.0 & Letters::in_list(names).0 != 0
            || self.given.iter().any(|given| given.name.is(names) && !given.is_switched_off)
    }

    /// The values of the options, in order.
    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.given.iter().filter(|given| given.name.is(names)).filter_map(|given| given.value).collect()
    }

    /// The last value of the options.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }
}

//! The vocabulary in which [`kinds`](crate::kinds) describes a secret.

/// One kind of secret.
pub struct Kind {
    /// Its name in reasons, redaction marks and `ignoreKinds`.
    pub id: &'static str,
    /// Fixed texts of three bytes or more, one of which is in or just before every such secret.
    pub anchors: &'static [&'static str],
    pub shape: Shape,
}

impl Kind {
    pub fn is_guess(&self) -> bool {
        matches!(self.shape, Shape::Unmarked) || self.is_only_in_output()
    }

    /// Tests and local set-ups are full of passwords, and one that the model writes is no secret from it.
    pub fn is_only_in_output(&self) -> bool {
        matches!(self.shape, Shape::Chosen | Shape::Login | Shape::Manifest | Shape::Told)
    }
}

/// What surrounds an anchor.
pub enum Shape {
    /// The anchor starts the token, and these parts follow.
    Prefixed(&'static [Part]),
    /// The anchor is inside the token, between a run and these parts.
    Infixed(Run, &'static [Part]),
    /// The token has no mark of its own. The anchor, in any case, ends the name that it is given.
    Named(Run),
    /// The same, but any random-looking value will do. Being a guess, it gives way to other kinds.
    Unmarked,
    /// The same, for a password that a person may have chosen.
    Chosen,
    /// The anchor is the option, statement or call that takes a password.
    Login,
    /// The anchor opens the data of what may be a Kubernetes `Secret`.
    Manifest,
    /// The text alone does not show it, so there is no anchor.
    Told,
    /// The anchor starts a line of a private key's armour.
    PrivateKey,
    /// The anchor follows an address's scheme, or names a parameter of its query.
    UrlPassword,
}

pub enum Part {
    Text(&'static str),
    Chars(Run),
}

/// Between `min` and `max` characters of one alphabet.
#[derive(Clone, Copy)]
pub struct Run {
    pub alphabet: Alphabet,
    pub min: usize,
    pub max: usize,
}

#[derive(Clone, Copy)]
pub enum Alphabet {
    Digits,
    Hex,
    /// Hexadecimal digits and dashes.
    Uuid,
    /// Capitals and digits.
    Upper,
    /// Small letters and digits.
    Lower,
    Base62,
    Base64,
    Base64Url,
    /// Either kind of base64, with dots and tildes, as in an HTTP bearer token.
    Bearer,
    /// Base64 whose signs may be percent-encoded.
    Escaped,
    /// What stands between two values on a line.
    Gap,
}

impl Alphabet {
    pub fn has(self, byte: u8) -> bool {
        match self {
            Self::Digits => byte.is_ascii_digit(),
            Self::Hex => byte.is_ascii_hexdigit(),
            Self::Uuid => byte.is_ascii_hexdigit() || byte == b'-',
            Self::Upper => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Self::Lower => byte.is_ascii_lowercase() || byte.is_ascii_digit(),
            Self::Base62 => byte.is_ascii_alphanumeric(),
            Self::Base64 => byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='),
            Self::Base64Url => byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'),
            Self::Bearer => byte.is_ascii_alphanumeric() || b"-_+/=.~".contains(&byte),
            Self::Escaped => byte.is_ascii_alphanumeric() || b"%+/=-_".contains(&byte),
            Self::Gap => b" \t,;:|\"'".contains(&byte),
        }
    }

    pub fn has_both_cases(self) -> bool {
        self.has(b'z') && self.has(b'Z')
    }

    /// How many bytes at the start of `bytes` belong to the alphabet.
    pub fn span<'a>(self, bytes: impl IntoIterator<Item = &'a u8>) -> usize {
        bytes.into_iter().take_while(|&&byte| self.has(byte)).count()
    }
}

pub const fn run(alphabet: Alphabet, min: usize, max: usize) -> Run {
    Run { alphabet, min, max }
}

pub const fn chars(alphabet: Alphabet, min: usize, max: usize) -> Part {
    Part::Chars(run(alphabet, min, max))
}

//! JSON with comments, as people write it. Every error names the file and the line.

use encoding_rs::{Encoding, UTF_8};
use hookbox_common::{Error, Result, bail, error, text};
use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;
use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

/// A message quotes the file, and each hook of an unreadable group gets a copy.
const MESSAGE_LIMIT: usize = 500;

/// JSON with comments and trailing commas, and none of the parser's other liberties.
pub const SYNTAX: jsonc_parser::ParseOptions = jsonc_parser::ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Like [`text::decode`], but replaces no byte: a rule that has lost a letter would never match.
pub fn decode<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    // The standard library checks UTF-8 without first asking the processor for its features.
    let text = if encoding == UTF_8 {
        str::from_utf8(&bytes[mark..]).ok().map(Cow::Borrowed)
    } else {
        encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])
    };
    text.ok_or_else(|| error!("{} is not valid {}; save it as UTF-8", path.display(), encoding.name()))
}

/// One file's text.
pub struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    line_ends: Vec<usize>,
}

impl<'a> Reader<'a> {
    /// `path` is for messages.
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, text, line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    /// The object that the file holds. A blank file has none.
    pub fn root(&self) -> Result<Option<Object<'a>>> {
        match jsonc_parser::parse_to_ast(self.text, &Default::default(), &SYNTAX).map(|tree| tree.value) {
            Ok(None) => Ok(None),
            Ok(Some(Node::Object(root))) => Ok(Some(root)),
            Ok(Some(other)) => Err(self.at(&other, "its content must be a JSON object")),
            Err(_) if self.text.chars().take(2).any(|character| character == '\0') => {
                bail!("{} seems to be UTF-16 without a byte order mark; save it as UTF-8", self.path.display())
            }
            Err(fault) => Err(self.syntax_error(&fault)),
        }
    }

    fn syntax_error(&self, fault: &ParseError) -> Error {
        let found = self.text.get(fault.range().start..).and_then(|rest| rest.chars().next());
        let cause = match (fault.kind(), found) {
            (ParseErrorKind::NestingDepthExceeded, _) => "its nesting is deeper than the limit of 512".into(),
            (ParseErrorKind::UnexpectedToken, Some(found)) => format!("{found:?} cannot stand here in JSON"),
            (other, _) => other.to_string(),
        };
        self.at(&fault.range(), format_args!("{cause} (column {})", fault.column_display()))
    }

    /// The line on which a node starts.
    pub fn line(&self, node: &impl Ranged) -> usize {
        self.line_ends.partition_point(|end| *end < node.start()) + 1
    }

    /// A node as it is written.
    pub fn text_of(&self, node: &impl Ranged) -> &'a str {
        &self.text[node.start()..node.end()]
    }

    /// An error that points at a node.
    pub fn at(&self, node: &impl Ranged, message: impl Display) -> Error {
        let mut message = message.to_string();
        text::cut(&mut message, MESSAGE_LIMIT);
        error!("{}:{}", self.path.display(), self.line(node)).with_detail(message)
    }

    /// Deserialises the properties that `is_wanted`, and points at the one that is wrong.
    pub fn typed<T: DeserializeOwned>(&self, object: &Object, is_wanted: fn(&str, &Node) -> bool) -> Result<T> {
        serde_path_to_error::deserialize(self.properties(object, is_wanted)?).map_err(|fault| {
            let mut place = object.range;
            let mut inside = Some(object);
            for segment in fault.path() {
                if let (Segment::Map { key }, Some(outer)) = (segment, inside)
                    && let Some(property) = outer.get(key)
                {
                    place = property.name.range();
                    inside = property.value.as_object();
                }
            }
            self.at(&place, explain(&fault))
        })
    }

    /// Of two values for one key, either may be the one that was meant.
    fn properties(&self, object: &Object, is_wanted: fn(&str, &Node) -> bool) -> Result<Value> {
        let mut map = Map::new();
        for property in &object.properties {
            let key = property.name.as_str();
            if is_wanted(key, &property.value) && map.insert(key.into(), self.value(&property.value)?).is_some() {
                return Err(self.at(property, format_args!("`{key}` is given twice")));
            }
        }
        Ok(map.into())
    }

    /// A node as JSON. It fails if an object has a key twice.
    pub fn value(&self, node: &Node) -> Result<Value> {
        match node {
            Node::Object(object) => self.properties(object, |_, _| true),
            Node::Array(list) => list.elements.iter().map(|item| self.value(item)).collect(),
            plain => Ok(plain.clone().into()),
        }
    }
}

/// Rewords one of serde's errors, adding the near spelling of an unknown word.
fn explain(fault: &serde_path_to_error::Error<serde_json::Error>) -> String {
    let message = fault.inner().to_string();
    let path = fault.path().to_string();
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(key) if message.starts_with("unknown field") => match text::suggestion(key, quoted.clone()) {
            hint if hint.is_empty() => {
                format!("unknown key `{key}`; the keys are {}", quoted.collect::<Vec<_>>().join(", "))
            }
            hint => format!("unknown key `{key}`{hint}"),
        },
        Some(word) if message.starts_with("unknown variant") => {
            let hint = text::suggestion(word, quoted.clone());
            format!("`{path}` cannot be `{word}`, only {}{hint}", quoted.collect::<Vec<_>>().join(", "))
        }
        _ if path == "." => message.replace("missing field", "missing key"),
        _ => {
            let message = message.replace("a nonzero u32", "a whole number above 0").replace("u32", "a whole number");
            format!("`{path}`: {}", message.replace("f64", "a number"))
        }
    }
}

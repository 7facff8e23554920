//! Says where each value of a YAML document stands in its text.

use crate::edit::splice;
use anyhow::Result;
use serde_saphyr::granit_parser::{Event, Parser, StructureStyle};
use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    /// A scalar or an alias.
    #[default]
    Single,
    /// A list or mapping with one child for each line.
    Block,
    /// A list or mapping in brackets.
    Flow,
}

#[derive(Default)]
pub(super) struct Node {
    pub style: Style,
    /// The key that it is the value of.
    pub key: Option<Key>,
    pub range: Range<usize>,
    pub children: Vec<Node>,
}

pub(super) struct Key {
    pub name: String,
    pub range: Range<usize>,
}

impl Node {
    /// The root, unless the text holds nothing but comments.
    pub(super) fn parse(text: &str) -> Result<Option<Self>> {
        let mut open = vec![Self::default()];
        for event in Parser::new_from_str(text) {
            let (event, span) = event?;
            let range = span.byte_range().unwrap_or_default();
            let finished = match event {
                Event::MappingStart { style, .. } | Event::SequenceStart { style, .. } => {
                    let style = if style == StructureStyle::Flow { Style::Flow } else { Style::Block };
                    open.push(Self { style, range, ..Self::default() });
                    continue;
                }
                Event::MappingEnd { .. } => open.pop().unwrap_or_default().closed(range.start).with_keys(text),
                Event::SequenceEnd { .. } => open.pop().unwrap_or_default().closed(range.start),
                Event::Scalar { .. } | Event::Alias { .. } => {
                    // The span of a scalar of several lines takes in the line endings after it.
                    let end = range.start + text[range.clone()].trim_end().len();
                    Self { range: range.start..end, ..Self::default() }
                }
                _ => continue,
            };
            if let Some(parent) = open.last_mut() {
                parent.children.push(finished);
            }
        }
        Ok(open.pop().and_then(|mut stream| stream.children.pop()))
    }

    fn closed(mut self, closing_bracket: usize) -> Self {
        self.range.end = match self.style {
            Style::Flow => closing_bracket + 1,
            _ => self.children.iter().map(|child| child.range.end).max().unwrap_or(self.range.end),
        };
        self
    }

    /// The parser gives the keys and values of a mapping by turns.
    fn with_keys(mut self, text: &str) -> Self {
        let mut nodes = std::mem::take(&mut self.children).into_iter();
        while let (Some(key), Some(value)) = (nodes.next(), nodes.next()) {
            let name = text[key.range.clone()].trim_matches(['"', '\'']).to_owned();
            self.children.push(Self { key: Some(Key { name, range: key.range }), ..value });
        }
        self
    }

    /// The position among its children of a key, or of an item's number.
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.children.iter().enumerate().position(|(index, child)| match &child.key {
            Some(key) => key.name == name,
            None => name.parse() == Ok(index),
        })
    }

    /// The node with its key.
    pub(super) fn whole(&self) -> Range<usize> {
        self.key.as_ref().map_or(self.range.start, |key| key.range.start)..self.range.end
    }

    /// The start of the line that holds the key or the dash of a child of a block.
    pub(super) fn first_line(&self, text: &str) -> usize {
        let mut start = splice::line_start(text, self.whole().start);
        while self.key.is_none() && start > 0 && !text[start..].trim_start_matches(' ').starts_with('-') {
            start = splice::line_start(text, start - 1);
        }
        start
    }

    /// The spaces before that key or dash.
    pub(super) fn indentation(&self, text: &str) -> usize {
        text[self.first_line(text)..].bytes().take_while(|byte| *byte == b' ').count()
    }
}

//! Where each command stands in the text, so that a hook can rewrite one of many.

use super::{Stdin, Walker};
use crate::{Place, Result};
use std::mem::replace;
use std::ops::Range;
use std::rc::Rc;

/// A wrapper has at most this many words before the command that it is searched for.
const MAX_WORDS_BEFORE: usize = 64;
/// Code is looked for only in a command that is at most this much longer than twice the code.
const MAX_BYTES_AROUND: usize = 4096;

/// The words of a simple command, expanded.
#[derive(Default)]
pub(super) struct Line {
    pub fields: Vec<String>,
    /// Where the first fields come from, or all of them. Several may come from one word.
    pub spans: Vec<Range<usize>>,
}

impl Line {
    /// The place of the command that the last of its fields make up, as after `sudo`.
    pub(super) fn place_of(&self, words: &[String]) -> Option<Place> {
        let first = self.fields.strip_suffix(words)?.len();
        let program = self.spans.get(first)?;
        let is_own_word =
            self.spans.iter().skip(first.saturating_sub(1)).take(3).filter(|span| *span == program).count() == 1;
        is_own_word.then_some(Place { start: program.start, program_end: program.end, end: self.spans.last()?.end })
    }

    /// Where some of its fields come from, as those after `find -exec`.
    pub(super) fn spans_of(&self, words: &[String]) -> Vec<Range<usize>> {
        let starts = 1..self.fields.len().min(MAX_WORDS_BEFORE);
        let first = starts.into_iter().find(|first| self.fields[*first..].starts_with(words));
        first.and_then(|first| self.spans.get(first..first + words.len())).unwrap_or_default().to_vec()
    }
}

impl Walker<'_, '_> {
    /// Runs the command that a line's fields make up.
    pub(super) fn run_line(&mut self, line: Line, stdin: Stdin) -> Result<()> {
        let line = Rc::new(line);
        let outer = replace(&mut self.line, line.clone());
        let result = self.run(&line.fields, stdin);
        self.line = outer;
        result
    }

    /// A span of the code being followed as one of the whole text, if that code stands there.
    pub(super) fn in_whole_text(&self, span: &Range<usize>) -> Option<Range<usize>> {
        self.offset.map(|offset| offset + span.start..offset + span.end)
    }

    /// Where the current command spells out some code, as in `sh -c 'code'`, if it does so just once.
    pub(super) fn offset_of(&self, code: &str) -> Option<usize> {
        let span = self.span.clone().filter(|span| span.len() <= 2 * code.len() + MAX_BYTES_AROUND)?;
        let written = self.source.text.get(span.clone())?;
        let start = written.find(code)?;
        (written.rfind(code) == Some(start)).then_some(span.start + start)
    }
}

//! Variables that are empty if a command failed, as in `d=$(mktemp -d); rm -rf "$d"/*`.

use super::{Walker, expand, output};
use crate::{Result, is_one_of, mark, path};
use shell_syntax::{Node, Part, Simple, Source, Stage, Statement, Value};

/// No real variable can have this name. It lists the values that nothing has checked.
pub(super) const UNCHECKED: &str = "(values that may be empty)";

/// Each test and each delete looks through those values, so only the newest are kept.
const MAX_BYTES: usize = 512;

/// With nothing before them, these ends of a path name the whole disk or one of the system's folders.
const GRAVE_ENDS: &str = "/bin /boot /etc /home /lib /opt /root /usr /var /Users /Applications /Library";

impl Walker<'_, '_> {
    /// The value that a statement such as `d=$(mktemp -d)` has just stored.
    pub(super) fn fallible_value(&self, statement: &Statement) -> Option<String> {
        let Simple { assignments, words, .. } = lone_command(statement)?;
        let assignment = assignments.last().filter(|_| words.is_empty() && !self.is_in_script())?;
        let Value::Scalar(word) = &assignment.value else {
            return None;
        };
        let mut parts = word.iter().filter(|part| !matches!(part, Part::Quoted(text) if text.is_empty()));
        let may_fail = match (parts.next()?, parts.next()) {
            (Part::Expansion { source: Source::Output(list), .. }, None) => {
                may_fail(lone_command(list.first()?)?.words.iter().map(|word| leading_text(word)))
            }
            (Part::Expansion { source: Source::Backticks(code, _), .. }, None) => may_fail(code.split(' ')),
            _ => false,
        };
        let value = self.variable(assignment.name);
        (may_fail && !mark::is_in(&value) && value.len() < MAX_BYTES).then_some(value)
    }

    /// Notes that the commands go on whether or not `value` was printed.
    pub(super) fn ignore_failed_assignment(&mut self, value: String) {
        if !self.exits_on_error() {
            let values = expand::array(&[value, self.variable(UNCHECKED)]);
            let start = &values[..values.floor_char_boundary(MAX_BYTES)];
            self.variables.set(UNCHECKED, start);
        }
    }

    /// Notes that the text tests a value, which is taken to rule out that it is empty.
    pub(super) fn note_check(&mut self, value: &str) {
        if self.variables.get(UNCHECKED).is_some_and(|values| values.split(mark::NEXT).any(|other| other == value)) {
            self.variables.set(UNCHECKED, "");
        }
    }

    /// The words of a program that deletes if an unchecked value is empty, where that would be grave.
    pub(super) fn words_after_failure(&self, program: &str, words: &[String]) -> Result<Option<Vec<String>>> {
        let Some(values) = self.variables.get(UNCHECKED).filter(|_| matches!(program, "rm" | "find" | "rsync")) else {
            return Ok(None);
        };
        self.spend(values.len() * words.len() / 16)?;
        let after_failure = |word: &String| {
            let known = values.split(mark::NEXT).filter(|value| value.starts_with('/'));
            let end = known.filter_map(|value| word.strip_prefix(value)).find(|end| is_grave(end));
            end.map_or_else(|| word.clone(), |end| [output::UNKNOWN, end].concat())
        };
        let changed: Vec<_> = words.iter().map(after_failure).collect();
        Ok((changed != words).then_some(changed))
    }
}

fn lone_command<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Simple<'a>> {
    match &statement.stages[..] {
        [Stage { node: Node::Simple(simple), .. }] => Some(simple),
        _ => None,
    }
}

fn leading_text<'w>(word: &'w [Part]) -> &'w str {
    match word.first() {
        Some(Part::Bare(text)) => text,
        Some(Part::Quoted(text)) => text,
        _ => "",
    }
}

/// Whether a command needs a folder that may be missing. `$TMPDIR` may be, but `/tmp` is always there.
fn may_fail<'w>(mut words: impl Iterator<Item = &'w str>) -> bool {
    match words.next() {
        Some("mktemp") => !words.any(|word| path::below(word, "/tmp").is_some()),
        Some("realpath" | "readlink" | "cd") => true,
        _ => false,
    }
}

fn is_grave(end: &str) -> bool {
    let folder = end.trim_end_matches(['*', '/', '.']);
    end.starts_with('/') && (folder.is_empty() || is_one_of(folder, GRAVE_ENDS))
}

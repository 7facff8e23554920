//! A command's words, with what only their spelling shows: which are globs, and which the shells disagree on.

use crate::Check;
use hookbox_sdk::Command;
use shell_syntax::{Part, Simple};

/// With zsh's extended globs, `^` is a wildcard too.
const WILDCARDS: [char; 4] = ['*', '?', '[', '^'];

/// One word of a command.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub text: &'a str,
    /// Where its first unquoted wildcard stands, if it has one.
    pub wildcard: Option<usize>,
    /// Where it starts in the whole command.
    pub start: usize,
}

impl<'a> Arg<'a> {
    /// The text, if the program is sure to get it as one word.
    pub fn literal(&self) -> Check<&'a str> {
        match self.wildcard {
            None => Ok(self.text),
            Some(_) => Err(format!("`{}` is an unquoted glob", self.text)),
        }
    }
}

/// The program and its arguments. `simple` was parsed from `code`, which starts at `offset` in the whole command.
pub fn of<'a>(command: &'a Command, simple: &Simple, code: &str, offset: usize) -> Check<Vec<Arg<'a>>> {
    if simple.words.len() != 1 + command.args.len() {
        return Err("a word expands to several".into());
    }
    // To `sh`, `a &>/dev/null b` is two commands.
    if simple.spans.windows(2).any(|pair| code[pair[0].end..pair[1].start].contains('&')) {
        return Err("a word follows a redirection".into());
    }
    let mut args = Vec::new();
    for (index, word) in std::iter::once(&command.written).chain(&command.args).enumerate() {
        let text = word.known().ok_or("a word is not known")?;
        let wildcard = wildcard_in(&simple.words[index], text)?;
        args.push(Arg { text, wildcard, start: offset + simple.spans[index].start });
    }
    Ok(args)
}

/// Where the first unquoted wildcard stands in `text`, which is what the parts come to.
pub fn wildcard_in(parts: &[Part], text: &str) -> Check<Option<usize>> {
    // A leading `~` has been expanded, so places are counted from the end.
    let mut length_after = 0;
    let mut wildcard = None;
    for (index, part) in parts.iter().enumerate().rev() {
        match part {
            Part::Quoted(quoted) => length_after += quoted.len(),
            Part::Bare(bare) => {
                if is_shell_dependent(bare, index == 0, parts.len() == 1) {
                    return Err(format!("shells differ on the unquoted `{bare}`"));
                }
                length_after += bare.len();
                if let Some(at) = bare.find(WILDCARDS)
                    && text != "["
                {
                    wildcard = Some((text.len() + at).saturating_sub(length_after));
                }
            }
            Part::Expansion { .. } | Part::Pipe(_) => return Err("a word is computed".into()),
        }
    }
    Ok(wildcard)
}

fn is_shell_dependent(bare: &str, starts_word: bool, is_whole_word: bool) -> bool {
    // Bash sets a variable for `{PATH}>/dev/null`. The braces of `find` and of git's `HEAD@{1}` are plain.
    let has_braces = bare.replace("{}", "").replace("@{", "").contains('{');
    // In zsh, `=ls` is the path of that program, and `a#` can be a glob.
    let names_program = starts_word && bare.starts_with('=') && !bare.starts_with("==") && bare != "=";
    let is_odd_tilde = starts_word && bare.starts_with('~') && !bare.starts_with("~/") && !is_whole_word;
    has_braces || names_program || is_odd_tilde || bare.contains('#')
}

/// Refuses text in which the shells disagree on where a word ends.
pub fn check_boundaries(code: &str) -> Check {
    for (at, _) in code.match_indices("\\\n") {
        if !code[..at].ends_with([' ', '\t']) {
            return Err("a line is continued inside a word".into());
        }
    }
    // `uniq a 10>/dev/null` writes the file `10` in zsh, and `uniq a 2&>/dev/null` writes `2` in Bash.
    for (at, _) in code.match_indices(['<', '>']) {
        let before = code[..at].strip_suffix('&').unwrap_or(&code[..at]);
        let before_number = before.trim_end_matches(|char: char| char.is_ascii_digit());
        let starts_word = before_number.is_empty() || before_number.ends_with([' ', '\t', '\n', ';', '|', '&', '(']);
        if starts_word && at - before_number.len() > 1 {
            return Err("shells differ on a number before a redirection".into());
        }
    }
    Ok(())
}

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
            Part::Expansion { .. } | Part::Group(_) | Part::Pipe(_) => return Err("a word is computed".into()),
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

/// Refuses text that the syntax tree does not show as every shell reads it.
pub fn check_spelling(code: &str) -> Check {
    // The parser skips a byte order mark, but to a shell it is part of a word, and no comment can follow it.
    if code.starts_with('\u{feff}') {
        return Err("it starts with a byte order mark".into());
    }
    if code.match_indices("\\\n").any(|(at, _)| !code[..at].ends_with([' ', '\t'])) {
        return Err("a line is continued inside a word".into());
    }
    // With Bash's extended globs, `!(ls)` runs a file of any other name.
    if code.match_indices("!(").any(|(at, _)| is_between_words(&code[..at])) {
        return Err("`!(` may start a glob".into());
    }
    for (at, _) in code.match_indices(['<', '>']) {
        // `uniq a 10>/dev/null` writes the file `10` in zsh, and `uniq a 2&>/dev/null` writes `2` in Bash.
        let before = code[..at].strip_suffix('&').unwrap_or(&code[..at]);
        let before_number = before.trim_end_matches(|char: char| char.is_ascii_digit());
        if is_between_words(before_number) && at - before_number.len() > 1 {
            return Err("shells differ on a number before a redirection".into());
        }
        let copied = code[at + 1..].strip_prefix('&').unwrap_or("").trim_start();
        let descriptor = copied.split(|char: char| !char.is_ascii_digit()).next();
        if !matches!(descriptor, Some("" | "1" | "2")) {
            return Err("it uses a file that the shell already has open".into());
        }
    }
    Ok(())
}

/// Whether a new word starts after this text.
fn is_between_words(before: &str) -> bool {
    before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '|', '&', '('])
}

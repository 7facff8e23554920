//! Whether a test or another program succeeds, as far as its words tell.

use super::control::Chance;
use crate::{is_one_of, mark, path};

/// Matching longer text against a longer pattern could take a while.
const MAX_LENGTH: usize = 256;

/// Gives nothing for the builtins that pass on the result of something else.
#[rustfmt::skip]
pub(super) fn success_of(program: &str, args: &[String]) -> Option<Chance> {
    Some(match program {
        "exit" | "return" | "eval" => return None,
        ":" | "true" => Chance::Sure,
        "false" => Chance::Never,
        "test" => test(args),
        "[" => test(args.split_last().map_or(&[], |(_, inside)| inside)),
        // These are run to ask a question.
        "grep" | "egrep" | "fgrep" | "rg" | "read" | "getopts" | "command" | "which" | "type" | "hash" | "cmp"
        | "diff" | "pgrep" | "pidof" | "expr" | "id" | "mountpoint" | "string" | "contains" | "gum" | "whiptail"
        | "dialog" => Chance::Unknown,
        _ if mark::is_in(program) || args.iter().any(|arg| is_one_of(arg, "--quiet --exit-code")) => Chance::Unknown,
        _ => Chance::Likely,
    })
}

/// The words of `test` or `[[ ]]`.
pub(super) fn test(words: &[String]) -> Chance {
    let split = |words, operators: [&'static str; 2]| {
        // With so few words, `-a` and `-o` are something else.
        let joins = <[String]>::len(words) > 3;
        words.split(move |word: &String| joins && operators.contains(&word.as_str()))
    };
    let all = |words| split(words, ["&&", "-a"]).map(comparison).min().unwrap_or(Chance::Unknown);
    if words.iter().any(|word| word.starts_with(['(', ')']) || word.ends_with(['(', ')'])) {
        return Chance::Unknown;
    }
    split(words, ["||", "-o"]).map(all).max().unwrap_or(Chance::Unknown)
}

fn comparison(words: &[String]) -> Chance {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match &words[..] {
        ["!", rest @ ..] if !rest.is_empty() => plain_comparison(rest).opposite(),
        words => plain_comparison(words),
    }
}

fn plain_comparison(words: &[&str]) -> Chance {
    match *words {
        [] => Chance::Never,
        [word] | ["-n", word] => has_text(word),
        ["-z", word] => has_text(word).opposite(),
        ["-d" | "-e" | "-f", ""] => Chance::Never,
        // A file that says what kind of machine this is may well be missing.
        ["-e" | "-f", file] if is_one_of(file, "/.* /etc/* /proc/* /run/*") => Chance::Unknown,
        ["-d" | "-e" | "-f" | "-r" | "-s" | "-w" | "-x", _] => Chance::Likely,
        [text, "=" | "==", pattern] => matches(pattern, text),
        [text, "!=", pattern] => matches(pattern, text).opposite(),
        [left, operator, right] => match (left.parse::<i64>(), right.parse::<i64>()) {
            (Ok(left), Ok(right)) => match operator {
                "-eq" => (left == right).into(),
                "-ne" => (left != right).into(),
                "-lt" => (left < right).into(),
                "-le" => (left <= right).into(),
                "-gt" => (left > right).into(),
                "-ge" => (left >= right).into(),
                _ => Chance::Unknown,
            },
            _ => Chance::Unknown,
        },
        _ => Chance::Unknown,
    }
}

/// Whether the word stands for text that only the running shell has, such as the names that a glob finds.
fn is_vague(word: &str) -> bool {
    mark::is_in(word) || word.contains('*')
}

fn has_text(word: &str) -> Chance {
    if is_vague(word) { Chance::Unknown } else { Chance::from(!word.is_empty()) }
}

/// Whether text matches a pattern of `case` or `[[ ]]`.
pub(super) fn matches(pattern: &str, text: &str) -> Chance {
    if pattern == "*" {
        return Chance::Sure;
    }
    let is_plain = !mark::is_in(pattern) && !pattern.contains(['(', '{', '\\']) && !pattern.starts_with('!');
    if !is_plain || is_vague(text) || pattern.contains("[:") || text.len().max(pattern.len()) > MAX_LENGTH {
        return Chance::Unknown;
    }
    // Here a wildcard matches a slash too.
    let without_slashes = |text: &str| text.replace('/', "\0");
    Chance::from(pattern == text || path::matches(&without_slashes(pattern), &without_slashes(text)))
}

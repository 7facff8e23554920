//! Recognises harmless programs for `awk`, filters for `jq` and formats for `printf`.
//!
//! These look at the whole text, strings and comments included, so no trick of quoting hides anything.

/// All that lets awk start a program, choose its input files, load code or see the environment.
const RISKY_AWK: [&str; 9] = ["system", "getline", "extension", "ARGV", "ENVIRON", "PROCINFO", "SYMTAB", "@", "\\\n"];

/// All that lets jq load a file or see the environment.
const RISKY_JQ: [&str; 5] = ["env", "ENV", "import", "include", "modulemeta"];

pub fn is_harmless_awk(program: &str) -> bool {
    // `>` and `|` redirect only after `print` or `printf`. Before the first, they compare or are part of a pattern.
    let after_print = program.split_once("print").map_or("", |(_, rest)| rest);
    !after_print.contains(['>', '|']) && !RISKY_AWK.iter().any(|word| program.contains(word))
}

pub fn is_harmless_jq(filter: &str) -> bool {
    // Straight after a dot, a name is a field, as in `.env` or `.compilerOptions.include`.
    RISKY_JQ.iter().all(|name| {
        filter.match_indices(name).all(|(at, _)| {
            let before_name = filter[..at].trim_end_matches(|char: char| char.is_ascii_alphabetic() || char == '_');
            before_name.ends_with('.') && !before_name[..before_name.len() - 1].ends_with(ends_number_or_recursion)
        })
    })
}

/// In `1.` and `..`, the dot starts no field.
fn ends_number_or_recursion(char: char) -> bool {
    char.is_ascii_digit() || char == '.'
}

/// Whether a format has only `%s`. `-v` and `%n` set a variable, and in zsh so can the argument of `%d`.
pub fn is_plain_format(format: &str) -> bool {
    let is_string =
        |rest: &str| rest.trim_start_matches(|char: char| char.is_ascii_digit() || char == '-').starts_with('s');
    // zsh expands escapes first, so a numeric one could spell a `%`.
    let is_numeric_escape = |rest: &str| rest.starts_with(|char: char| char.is_ascii_digit() || "xuU".contains(char));
    (!format.starts_with('-') || format.starts_with("---"))
        && format.split('%').skip(1).all(is_string)
        && !format.split('\\').skip(1).any(is_numeric_escape)
}

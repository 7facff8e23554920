//! Questions about shell text, answered with the splitter that `trust` uses.

use hookbox_engine::trust::shell_words;

/// Stands for a substitution whose output is not known. Its number follows.
pub(super) const SUBSTITUTION: &str = "$SUBSTITUTION_";
/// These print the folder that a hook starts in, or the project around it.
const FOLDER_COMMANDS: [(&str, &str); 2] = [("pwd", "${PWD}"), ("git rev-parse --show-toplevel", "${GIT_ROOT}")];
const PROBE: &str = "\u{1}";

/// Whether the shell reads what follows `before` as syntax: it is in no quotes and no comment.
pub(super) fn is_bare(before: &str) -> bool {
    let commands = shell_words::commands(&format!("{before} {PROBE}"));
    commands.iter().flatten().last().is_some_and(|word| word.text == PROBE)
}

/// Whether the shell expands a `$` that follows `before`.
pub(super) fn expands(before: &str) -> bool {
    !before.ends_with('\\') && (is_bare(before) || is_bare(&format!("{before}\"")))
}

/// The place of the first `needle` that the shell reads as syntax.
pub(super) fn find_bare(text: &str, needle: &str) -> Option<usize> {
    text.match_indices(needle).map(|(index, _)| index).find(|index| is_bare(&text[..*index]))
}

/// Where the text of a here-document may begin. What follows is not shell text.
pub(super) fn here_document(text: &str) -> Option<usize> {
    let is_here_string = |index: usize| text[index..].starts_with("<<<");
    let mut starts = text.match_indices("<<").map(|(index, _)| index);
    starts.find(|index| !is_here_string(*index) && expands(&text[..*index]))
}

/// Replaces each `$(...)` and the like by a variable, and returns their texts. It stops at one that does not end.
pub(super) fn split_substitutions(text: &str) -> (String, Vec<&str>) {
    let (mut outer, mut inner, mut rest) = (String::new(), Vec::new(), text);
    while let Some(character) = rest.chars().next() {
        let opener = ["$(", "<(", ">(", "`"].into_iter().find(|opener| rest.starts_with(opener));
        let is_live = |opener: &str| if opener.starts_with(['<', '>']) { is_bare(&outer) } else { expands(&outer) };
        let Some(opener) = opener.filter(|opener| is_live(opener)) else {
            outer.push(character);
            rest = &rest[character.len_utf8()..];
            continue;
        };
        let body = &rest[opener.len()..];
        let Some(end) = (if opener == "`" { body.find('`') } else { closing_bracket(body) }) else { break };
        let command = body[..end].trim();
        match FOLDER_COMMANDS.iter().find(|(known, _)| *known == command) {
            Some((_, variable)) => outer += variable,
            None => outer += &format!("{SUBSTITUTION}{}_", inner.len()),
        }
        // Arithmetic holds no command.
        inner.push(if command.starts_with('(') { "" } else { command });
        rest = &body[end + 1..];
    }
    (outer, inner)
}

fn closing_bracket(body: &str) -> Option<usize> {
    let mut depth = 0;
    for (index, bracket) in body.match_indices(['(', ')']).filter(|(index, _)| is_bare(&body[..*index])) {
        match (bracket, depth) {
            (")", 0) => return Some(index),
            (")", _) => depth -= 1,
            _ => depth += 1,
        }
    }
    None
}

/// The text before the first construct in which the splitter would take data for a command.
pub(super) fn simple_part(text: &str) -> &str {
    let constructs = ["case ", "[[", "((", "=(", "()", "( )", "function ", "$'"];
    let starts = constructs.into_iter().filter_map(|construct| find_bare(text, construct));
    // In single quotes, a backslash does not escape the closing quote.
    let backslash = text.match_indices("\\'").map(|(index, _)| index).find(|index| !expands(&text[..*index]));
    let has_syntax_inside = |index: &usize| {
        let body = text[*index..].split('}').next().unwrap_or_default();
        body.contains([' ', ';', '|', '&', '(']) && is_bare(&text[..*index])
    };
    let odd_variable = text.match_indices("${").map(|(index, _)| index).find(has_syntax_inside);
    let Some(end) = starts.chain(backslash).chain(odd_variable).min() else { return text };
    // The word that the construct belongs to goes with it.
    text[..end].trim_end().trim_end_matches(|letter: char| !letter.is_whitespace() && !";&|".contains(letter))
}

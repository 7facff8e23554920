//! A rough reading of a hook's command, for `sh` and `cmd` alike. It only has to find file names.

use regress::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// `$NAME`, `%NAME%`, `$env:NAME`, or `${NAME}` with perhaps a default.
const VARIABLE: &str = r"\$(?:env:)?(\w+)|%(\w+)%|\$\{(\w+)(?::?[-=?]((?:\$\{\w+\}|[^{}]){0,200}))?\}";
/// No path is longer, and variables that double each other would fill the memory.
const WORD_LIMIT: usize = 4096;

#[derive(Default)]
pub struct Word {
    pub text: String,
    /// Whether output is redirected to it.
    pub is_output: bool,
}

/// The words of each simple command, without their quotes.
pub fn commands(text: &str) -> Vec<Vec<Word>> {
    let (mut commands, mut words, mut word, mut quote) = (Vec::new(), Vec::new(), Word::default(), None);
    let mut rest = text.chars().chain(['\n']).peekable();
    while let Some(character) = rest.next() {
        match (character, quote) {
            // Before anything that needs no escaping, it is Windows' separator.
            ('\\', _) => match rest.next_if(|next| " \"'$`()&;|<>\n".contains(*next)) {
                Some('\n') => {}
                escaped => word.text.push(escaped.unwrap_or('/')),
            },
            (_, Some(open)) if character == open => quote = None,
            ('"' | '\'', None) => quote = Some(character),
            ('#', None) if word.text.is_empty() => while rest.next_if(|next| *next != '\n').is_some() {},
            (' ' | '\t' | '\r' | '\n' | '<' | '>' | ';' | '&' | '|' | '(' | ')' | '`', None) => {
                if !word.text.is_empty() {
                    words.push(std::mem::take(&mut word));
                }
                if character == '>' {
                    word.is_output = true;
                    rest.next_if(|next| matches!(next, '&' | '|'));
                } else if !matches!(character, ' ' | '\t' | '\r' | '<') {
                    word.is_output = false;
                    commands.push(std::mem::take(&mut words));
                }
            }
            _ => word.text.push(character),
        }
    }
    // A quote is still open.
    commands.push(words);
    commands
}

/// Fills in the variables that are known, or have a default.
pub fn expand(word: &str, variables: &BTreeMap<String, String>) -> String {
    if !word.contains(['$', '%']) || word.len() > WORD_LIMIT {
        return word.into();
    }
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(VARIABLE).expect("the pattern is valid"));
    let expanded = PATTERN.replace_all_with(word, |found| {
        let group = |index| found.group(index).map(|range| &word[range]);
        let value = (1..=3).find_map(group).and_then(|name| variables.get(name));
        let default = || group(4).map(|default| expand(default, variables));
        value.cloned().or_else(default).unwrap_or_else(|| word[found.range()].into())
    });
    if expanded.len() > WORD_LIMIT { word.into() } else { expanded }
}

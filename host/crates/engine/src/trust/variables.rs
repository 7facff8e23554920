//! Fills in the variables in a word of a hook's command, for `sh`, `cmd` and PowerShell alike.

use regress::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// `$NAME`, `%NAME%`, `$env:NAME`, or `${NAME}` with perhaps a default.
const VARIABLE: &str = r"\$(?:env:)?(\w+)|%(\w+)%|\$\{(\w+)(?::?[-=?]((?:\$\{\w+\}|[^{}]){0,200}))?\}";
/// No path is longer, and variables that double each other would fill the memory.
const WORD_LIMIT: usize = 4096;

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

//! Tells the parameters and switches of PowerShell and cmd from their operands.

use super::find::Selection;
use crate::is_one_of;

/// The parameters that take a value. PowerShell accepts any start of a name.
const VALUED: &str = "path literalpath filepath destination newname filter include exclude value \
    encoding erroraction itemtype name depth totalcount tail pattern argumentlist verb childpath \
    outfile uri method headers body";

#[derive(Default)]
pub struct Parameters {
    pub operands: Vec<String>,
    named: Vec<(&'static str, String)>,
    /// In lower case, with their `-` or `/`.
    switches: Vec<String>,
}

impl Parameters {
    pub fn new(args: &[String]) -> Self {
        let mut parameters = Self::default();
        let mut args = args.iter().peekable();
        while let Some(arg) = args.next() {
            let lower = arg.to_ascii_lowercase();
            let (name, value) = lower.split_once(':').unwrap_or((&lower, ""));
            let start = name.strip_prefix('-').filter(|start| start.len() > 1);
            if let Some(full) = start.and_then(|start| VALUED.split(' ').find(|full| full.starts_with(start))) {
                let value = args.next_if(|next| !next.starts_with('-')).map(|value| value.replace('\\', "/"));
                match full {
                    "path" | "literalpath" | "filepath" => parameters.operands.extend(value),
                    _ => parameters.named.extend(value.map(|value| (full, value))),
                }
            } else if is_switch(name) {
                parameters.switches.extend((value != "false").then(|| name.to_owned()));
            } else {
                parameters.operands.push(arg.replace('\\', "/"));
            }
        }
        parameters
    }

    pub fn has(&self, names: &str) -> bool {
        self.switches.iter().any(|switch| is_one_of(switch, names))
    }

    pub fn values(&self, names: &str) -> Vec<&str> {
        let named = self.named.iter().filter(|(name, _)| is_one_of(name, names));
        named.map(|(_, value)| value.as_str()).collect()
    }

    pub fn selection(&self) -> Selection<'_> {
        let mut names = self.values("filter include");
        names.retain(|name| !matches!(*name, "*" | "*.*"));
        Selection { names, is_narrow: false }
    }
}

/// Whether the word is like `-Force`, `/s` or `/s/q`, but not the path `/usr`.
fn is_switch(word: &str) -> bool {
    word.starts_with('-')
        || word.starts_with('/') && is_one_of(word, "/mir /purge /grant /deny /reset /setowner /remove /inheritance")
        || word.strip_prefix('/').is_some_and(|letters| letters.split('/').all(|letter| letter.len() == 1))
}

/// The words of a Windows program without the doubled slashes, as in `//s`, that keep Git Bash from
/// taking a switch for a path. Gives nothing if there are none.
#[rustfmt::skip]
pub fn without_doubled_slashes(program: &str, words: &[String]) -> Option<Vec<String>> {
    let is_for_windows = matches!(
        program,
        "cmd" | "rd" | "rmdir" | "del" | "erase" | "robocopy" | "xcopy" | "icacls" | "cacls" | "takeown" | "format"
            | "reg" | "shutdown" | "bcdedit" | "vssadmin" | "wbadmin" | "diskpart" | "taskkill" | "schtasks" | "cipher"
            | "sc" | "net" | "powershell"
    );
    // `//server/share` is a path, but `//s//q` is two switches.
    let is_doubled = |word: &str| {
        let is_name = |name: &str| name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '?');
        word.strip_prefix("//").is_some_and(|rest| rest.split("//").all(|name| is_name(name) && !name.contains('/')))
    };
    if !is_for_windows || !words.iter().any(|word| is_doubled(word)) {
        return None;
    }
    Some(words.iter().map(|word| if is_doubled(word) { word.replace("//", "/") } else { word.clone() }).collect())
}

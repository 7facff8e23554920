//! Spots PowerShell, cmd or fish text that an agent has labelled as another shell's. Some agents call
//! their shell tool Bash on every platform.

use shell_syntax::Shell;

/// The Windows shell that the text's first word belongs to, if any.
pub(crate) fn apparent(text: &str) -> Option<Shell> {
    let text = text.trim_ascii_start();
    let first = text.split_ascii_whitespace().next()?.to_ascii_lowercase();
    match first.strip_suffix(".exe").unwrap_or(&first) {
        "cmd" | "rd" | "del" | "erase" | "format" | "icacls" | "cacls" | "takeown" | "robocopy" => Some(Shell::Cmd),
        "iwr" | "irm" | "iex" | "gci" | "ri" => Some(Shell::Powershell),
        // These exist everywhere, so only a path like `C:\` gives them away.
        "rm" | "rmdir" | "cd" | "pushd" | "dir" | "ls" | "powershell" | "pwsh" => {
            let line = text.lines().next()?;
            let has_drive = line.split(' ').any(|word| word.get(1..3) == Some(":\\"));
            has_drive.then(|| if line.contains(" /") { Shell::Cmd } else { Shell::Powershell })
        }
        name => {
            let (verb, _) = name.split_once('-')?;
            matches!(verb, "remove" | "get" | "set" | "invoke" | "clear" | "format").then_some(Shell::Powershell)
        }
    }
}

/// Whether a statement is the `end` that closes each of fish's blocks.
pub(crate) fn closes_like_fish(text: &str) -> bool {
    text.split([';', '\n']).any(|statement| statement.split_ascii_whitespace().next() == Some("end"))
}

//! Spots PowerShell or cmd text that an agent has labelled as another shell's. Some agents call
//! their shell tool Bash on every platform.

use crate::is_one_of;
use hookbox_sdk::Shell;

const CMD_ONLY: &str = "cmd cmd.exe rd del erase format icacls cacls takeown robocopy";
const POWERSHELL_ONLY: &str = "iwr irm iex gci ri remove-* get-* set-* invoke-* clear-* format-*";
/// These exist everywhere, so only a path like `C:\` gives them away.
const SHARED: &str = "rm rmdir cd pushd dir ls powershell* pwsh*";

/// The Windows shell that the text's first word belongs to, if any.
pub(crate) fn apparent(text: &str) -> Option<Shell> {
    let line = text.trim_start().lines().next()?;
    let first = line.split_whitespace().next().filter(|word| word.len() < 40)?.to_ascii_lowercase();
    if is_one_of(&first, CMD_ONLY) {
        Some(Shell::Cmd)
    } else if is_one_of(&first, POWERSHELL_ONLY) {
        Some(Shell::Powershell)
    } else if is_one_of(&first, SHARED) && line.split(' ').any(|word| word.get(1..3) == Some(":\\")) {
        Some(if line.contains(" /") { Shell::Cmd } else { Shell::Powershell })
    } else {
        None
    }
}

//! Turns the commands of PowerShell and cmd into the POSIX commands that do the same.

use super::parameters::Parameters;
use super::{Stdin, Walker, output, owned};
use crate::limits::MAX_PIECES;
use crate::{Result, is_one_of, mark, path};
use shell_syntax::Shell;

/// The POSIX program for a cmdlet or one of its aliases.
#[rustfmt::skip]
fn equivalent(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("[system.").or(name.strip_prefix('[')).unwrap_or(name) {
        "remove-item" | "ri" | "rm" | "rd" | "rmdir" | "del" | "erase" | "io.directory]::delete" => "rm",
        "copy-item" | "cpi" | "cp" | "copy" | "xcopy" => "cp",
        "move-item" | "mi" | "mv" | "move" | "rename-item" | "ren" => "mv",
        "get-content" | "gc" | "cat" | "type" | "io.file]::readalltext" => "cat",
        "set-content" | "add-content" | "ac" | "out-file" | "clear-content" | "tee-object" | "new-item" | "ni" | "io.file]::writealltext" => "tee",
        "select-string" | "sls" | "findstr" => "grep",
        "get-childitem" | "gci" | "ls" | "dir" => "find",
        "test-path" => "test",
        "set-location" | "sl" | "cd" | "chdir" => "cd",
        "push-location" | "pushd" => "pushd",
        "pop-location" => "popd",
        "get-location" | "gl" => "pwd",
        "write-output" | "write-host" | "write" | "get-item" | "gi" | "resolve-path" => "echo",
        "join-path" => "join",
        "icacls" | "cacls" | "takeown" => "chmod",
        "robocopy" => "rsync",
        "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" | "new-object" | "net.webclient]::new" => "curl",
        "invoke-expression" | "iex" | "scriptblock]::create" => "eval",
        "start-process" | "saps" | "start" => "start",
        "if" => "if",
        "for" => "for",
        "set" => "set",
        "rem" | "foreach-object" | "foreach" | "%" | "elseif" | "else" | "while" | "try" => ":",
        _ => return None,
    })
}

impl Walker<'_, '_> {
    pub(super) fn cmdlet(&mut self, name: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let is_windows_only =
            name.ends_with("-item") || matches!(name, "rd" | "del" | "icacls" | "takeown" | "robocopy");
        if !self.shell.is_windows() && !is_windows_only {
            return Ok(false);
        }
        let Some(program) = equivalent(name) else {
            return Ok(false);
        };
        self.record.note_estimate();
        let given = Parameters::new(args);
        let mut operands = given.operands.clone();
        if operands.is_empty() && is_one_of(program, "rm cat") {
            operands.extend(stdin.unwrap_or("").lines().take(MAX_PIECES + 1).map(str::to_owned));
            if operands.len() > MAX_PIECES {
                return Err(crate::Error::TooLong);
            }
        }
        let mut flags = Vec::new();
        match program {
            _ if given.has("-wh* /?") => return Ok(true),
            "rm" => {
                let selection = given.selection();
                if !selection.names.is_empty() {
                    operands = selection.paths(&borrowed(&operands))?;
                } else if is_one_of(name, "del erase") && given.has("/s /s/* */s") {
                    operands = operands.iter().map(|file| at_any_depth(file)).collect();
                }
                if given.has("-r* -fr /s /s/* */s") || operands.pop_if(|last| last == "true").is_some() {
                    flags.push("-r");
                }
            }
            "find" => return self.print(&listing(&given)?.join("\n")).map(|()| true),
            "cp" | "mv" => operands.extend(owned(&given.values("destination newname"))),
            "tee" => operands.truncate(1),
            "grep" if !given.values("pattern").is_empty() => operands.insert(0, String::new()),
            "chmod"
                if given.has("/t /r")
                    && (name == "takeown" || given.has("/grant /deny /reset /setowner /remove /inheritance /g /p")) =>
            {
                operands.truncate(1);
                flags = vec!["-R", "u+w"];
            }
            "rsync" if given.has("/mir /purge") && !given.has("/l") => {
                operands.truncate(2);
                operands.iter_mut().for_each(|folder| folder.push('/'));
                flags.push("--delete");
            }
            "chmod" | "rsync" | ":" => return Ok(true),
            "join" => {
                operands.extend(owned(&given.values("childpath")));
                return self.print(&operands.join("/")).map(|()| true);
            }
            "curl" if name == "new-object" && !args.concat().to_ascii_lowercase().contains("webclient") => {
                return Ok(false);
            }
            "curl" => {
                operands.extend(owned(&given.values("uri")));
                for (option, parameter) in [("-o", "outfile"), ("-X", "method")] {
                    flags.extend(given.values(parameter).into_iter().flat_map(|value| [option, value]));
                }
            }
            "eval" => {
                let code =
                    if operands.is_empty() { stdin.unwrap_or(output::UNKNOWN).to_owned() } else { unswitched(args) };
                return self.code(&code, None).map(|()| true);
            }
            "start" => {
                operands.extend(owned(&given.values("argumentlist")));
                return self.code(&operands.join(" "), None).map(|()| true);
            }
            "if" | "for" | "set" if self.shell == Shell::Cmd => {
                return self.cmd_keyword(name, args).map(|()| true);
            }
            "if" | "for" | "set" => return Ok(true),
            _ => {}
        }
        let words = [owned(&[program]), owned(&flags), operands].concat();
        let shell = std::mem::replace(&mut self.shell, Shell::Posix);
        let result = self.run(&words, stdin);
        self.shell = shell;
        result.map(|()| true)
    }

    fn cmd_keyword(&mut self, keyword: &str, args: &[String]) -> Result<()> {
        let position = |words: &str| args.iter().position(|arg| is_one_of(&arg.to_ascii_lowercase(), words));
        let command = match keyword {
            "set" => {
                if let Some((name, value)) = args.join(" ").split_once('=') {
                    self.assign(name, value);
                }
                None
            }
            "for" => position("do").map(|index| index + 1),
            _ => position("exist defined errorlevel == equ neq")
                .map(|index| index + 2)
                .or(args.iter().position(|arg| arg.contains("==")).map(|index| index + 1)),
        };
        self.run(command.and_then(|start| args.get(start..)).unwrap_or(&[]), None)
    }
}

/// What `Get-ChildItem` or `dir` finds.
fn listing(given: &Parameters) -> Result<Vec<String>> {
    let (globs, roots): (Vec<&str>, Vec<_>) =
        borrowed(&given.operands).into_iter().partition(|operand| operand.contains('*'));
    if roots.is_empty() && !globs.is_empty() {
        return Ok(owned(&globs));
    }
    let mut selection = given.selection();
    selection.is_narrow = !globs.is_empty();
    selection.paths(&roots)
}

/// The words as one text, without a leading `-Command` or the like.
fn unswitched(args: &[String]) -> String {
    let skipped = args.first().is_some_and(|first| first.starts_with('-'));
    args[usize::from(skipped)..].join(" ")
}

fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

/// `del /s *.obj` deletes that name in every subfolder.
fn at_any_depth(file: &str) -> String {
    match file.rsplit_once('/').unwrap_or((".", file)) {
        (folder, name) if name.contains('*') && !matches!(name, "*" | "*.*") => {
            path::join(folder, &format!("{}/{name}", mark::SOME))
        }
        _ => file.to_owned(),
    }
}

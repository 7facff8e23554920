//! Claude Code's tools whose arguments do not say plainly what they do.

use crate::tools::table::Input;
use crate::tools::{Reading, mentioned_files};
use crate::{Access, Shell};
use hookbox_common::{Result, files, text};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::PathBuf;

const SKILL_LIMIT: usize = 4 << 20;

/// A `Monitor` watches either a command or a WebSocket.
pub(super) fn monitor(reading: &mut Reading) -> Result<()> {
    let arguments = reading.arguments;
    match arguments["ws"]["url"].as_str() {
        Some(address) if arguments["command"].is_null() => {
            reading.call.name = "web_fetch".into();
            reading.add_url(address);
            Ok(())
        }
        _ => reading.read(Input::Command("command", Shell::Posix)),
    }
}

/// Without `discard_changes`, Claude Code itself refuses to remove a worktree that holds work.
pub(crate) fn exit_worktree(reading: &mut Reading) -> Result<()> {
    let discards = reading.arguments["discard_changes"] == true || reading.arguments["discard_changes"] == "true";
    if discards && reading.arguments["action"] != "keep" {
        reading.call.command = Some("git worktree remove --force .".into());
    }
    Ok(())
}

/// A skill's text may run commands and attach files, for which no event fires.
pub(super) fn skill(reading: &mut Reading) -> Result<()> {
    let Some(name) = reading.arguments["skill"].as_str().filter(|name| !name.contains("..")) else {
        return Ok(());
    };
    if !reading.is_before {
        return Ok(());
    }
    let name = name.trim().trim_start_matches('/').replace(':', "/");
    let user_folder = std::env::var_os("CLAUDE_CONFIG_DIR").map_or_else(|| reading.home.join(".claude"), PathBuf::from);
    let mut folders: Vec<PathBuf> = reading.cwd.ancestors().map(|folder| folder.join(".claude")).collect();
    if !folders.contains(&user_folder) {
        folders.push(user_folder);
    }
    let mut commands = Vec::new();
    for folder in folders {
        for file in [folder.join(format!("skills/{name}/SKILL.md")), folder.join(format!("commands/{name}.md"))] {
            let bytes = match files::read(&file, SKILL_LIMIT) {
                Err(fault) if matches!(fault.kind(), NotFound | NotADirectory) => continue,
                read => hookbox_common::Context::context(read, "the skill cannot be read")?,
            };
            let given = reading.arguments["args"].as_str().unwrap_or_default();
            let skill = text::decode(&bytes).replace("$ARGUMENTS", given);
            commands.extend(inline_commands(&skill).map(String::from));
            mentioned_files(&skill).for_each(|path| reading.add_path(Access::Read, path));
        }
    }
    if !commands.is_empty() {
        reading.call.command = Some(commands.join("\n"));
    }
    Ok(())
}

/// Commands are written in backticks after a `!`, or in a block that opens with three backticks and a `!`.
fn inline_commands(skill: &str) -> impl Iterator<Item = &str> {
    let starts_word = |start: &usize| *start == 0 || skill[..*start].ends_with(char::is_whitespace);
    let starts = skill.match_indices("!`").map(|(start, _)| start).filter(starts_word);
    let inline = starts.filter_map(|start| Some(skill[start + 2..].split_once('`')?.0));
    let blocks = skill.split("```!").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0));
    inline.chain(blocks)
}

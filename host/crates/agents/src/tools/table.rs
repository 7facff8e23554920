//! The vocabulary of each agent's table of tools.

use super::Reading;
use crate::{Access, Shell};
use hookbox_common::Result;

pub(crate) const SHELL: &str = "run_shell_command";

/// One tool of an agent: its names, and what its arguments mean.
#[derive(Clone, Copy)]
pub(crate) struct Tool {
    pub name: &'static str,
    pub portable: &'static str,
    pub input: Input,
}

/// What a tool's arguments hold. Each piece of text is the name of an argument.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Command(&'static str, Shell),
    /// They hold what is typed into a running program, which may be a shell.
    Typed(&'static str),
    /// They must name a file.
    File(&'static str, Access),
    /// They may name a folder to list.
    Folder(&'static str),
    /// They may name a folder to search, and filters that pick files in it.
    Search(&'static str),
    /// They name a file, and hold the new text for it.
    Edit(&'static str, &'static str),
    Patch,
    /// They hold an address, or a prompt with addresses in it.
    Fetch(&'static str),
    /// Nothing in them runs a command or touches a file or an address.
    Nothing,
    /// They are judged by what they plainly hold, as those of an unknown tool are.
    Anything,
    /// Only this function can tell what they hold.
    Odd(fn(&mut Reading) -> Result<()>),
}

impl Tool {
    /// Gives the tool another portable name.
    pub(crate) const fn known_as(mut self, portable: &'static str) -> Self {
        self.portable = portable;
        self
    }
}

/// A tool with no portable name.
const fn own(name: &'static str, input: Input) -> Tool {
    Tool { name, portable: name, input }
}

pub(crate) const fn shell(name: &'static str, command: &'static str) -> Tool {
    own(name, Input::Command(command, Shell::Posix)).known_as(SHELL)
}

pub(crate) const fn powershell(name: &'static str, command: &'static str) -> Tool {
    own(name, Input::Command(command, Shell::Powershell)).known_as(SHELL)
}

pub(crate) const fn typed(name: &'static str, text: &'static str) -> Tool {
    own(name, Input::Typed(text))
}

pub(crate) const fn read(name: &'static str, path: &'static str) -> Tool {
    own(name, Input::File(path, Access::Read)).known_as("read_file")
}

pub(crate) const fn write(name: &'static str, path: &'static str, text: &'static str) -> Tool {
    own(name, Input::Edit(path, text)).known_as("write_file")
}

pub(crate) const fn edit(name: &'static str, path: &'static str, text: &'static str) -> Tool {
    own(name, Input::Edit(path, text)).known_as("replace")
}

pub(crate) const fn delete(name: &'static str, path: &'static str) -> Tool {
    own(name, Input::File(path, Access::Delete)).known_as("delete_file")
}

pub(crate) const fn list(name: &'static str, folder: &'static str) -> Tool {
    own(name, Input::Folder(folder)).known_as("list_directory")
}

pub(crate) const fn glob(name: &'static str, folder: &'static str) -> Tool {
    own(name, Input::Folder(folder)).known_as("glob")
}

pub(crate) const fn search(name: &'static str, folder: &'static str) -> Tool {
    own(name, Input::Search(folder)).known_as("search_file_content")
}

/// Its portable name is `write_file`, `replace` or `delete_file` once the patch has been read.
pub(crate) const fn patch(name: &'static str) -> Tool {
    own(name, Input::Patch).known_as("apply_patch")
}

pub(crate) const fn fetch(name: &'static str, address: &'static str) -> Tool {
    own(name, Input::Fetch(address)).known_as("web_fetch")
}

pub(crate) const fn web_search(name: &'static str) -> Tool {
    plain(name).known_as("google_web_search")
}

pub(crate) const fn subagent(name: &'static str) -> Tool {
    plain(name).known_as("task")
}

/// A tool that runs no command and touches no file or address that its arguments name.
pub(crate) const fn plain(name: &'static str) -> Tool {
    own(name, Input::Nothing)
}

/// A tool that does several things, and is judged by what its arguments plainly hold.
pub(crate) const fn by_arguments(name: &'static str) -> Tool {
    own(name, Input::Anything)
}

pub(crate) const fn odd(name: &'static str, read: fn(&mut Reading) -> Result<()>) -> Tool {
    own(name, Input::Odd(read))
}

/// Looks a tool up in an agent's table, and then among the portable names.
pub(crate) fn find(tools: &[Tool], name: &str) -> Option<Tool> {
    tools.iter().chain(PORTABLE_TOOLS).find(|tool| tool.name == name).copied()
}

/// The portable names, which mean the same on an agent whose table lacks them.
static PORTABLE_TOOLS: &[Tool] = &[
    shell(SHELL, "command"),
    read("read_file", "file_path"),
    search("read_many_files", "paths").known_as("read_many_files"),
    write("write_file", "file_path", "content"),
    edit("replace", "file_path", "new_string"),
    delete("delete_file", "file_path"),
    list("list_directory", "path"),
    glob("glob", "path"),
    search("search_file_content", "path"),
    patch("apply_patch"),
    fetch("web_fetch", "url"),
    web_search("google_web_search"),
    subagent("task"),
    plain("todo_write"),
    plain("use_skill"),
];

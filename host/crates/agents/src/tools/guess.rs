//! Judges a tool that no table knows, such as an MCP tool, by what its arguments plainly hold.
//!
//! The words in an argument's name say what it is, and the verb of the tool says what is done to it.

use super::known::TEXT_KEYS;
use super::{Reading, patch, quoted, references, strings};
use crate::{Access, Shell};
use hookbox_common::json;
use serde_json::{Map, Value};

/// No system takes a longer path.
const LONGEST_PATH: usize = 4096;

const COMMAND_WORDS: &[&str] = &["command", "commands", "cmd", "cmds", "cmdline", "commandline", "script", "argv"];
const PROGRAM_KEYS: &[&str] = &["command", "cmd", "program", "executable", "binary"];
const ARGUMENT_KEYS: &[&str] = &["args", "arguments", "argv"];
/// These hold a command only where the tool is plainly a shell.
const CODE_KEYS: &[&str] = &["code", "input", "text", "line", "keys", "chars"];
const SHELL_WORDS: &[&str] = &["bash", "sh", "zsh", "shell", "terminal", "tmux", "powershell", "pwsh"];
const WORKING_FOLDER_KEYS: &[&str] = &["cwd", "workdir", "working_directory", "workingDirectory", "working_dir"];
const COMMAND_FOLDER_KEYS: &[&str] = &["directory", "dir", "dir_path"];

#[rustfmt::skip]
const PATH_WORDS: &[&str] = &[
    "path", "paths", "pathname", "filepath", "file", "files", "filename", "filenames",
    "dir", "dirs", "directory", "directories", "folder", "folders",
];
const URL_WORDS: &[&str] = &["url", "urls", "uri", "uris", "href", "link", "links", "endpoint"];
const SOURCE_WORDS: &[&str] = &["source", "sources", "src", "from", "old", "input"];
const DESTINATION_WORDS: &[&str] = &["destination", "dest", "dst", "to", "new", "output", "out", "download", "save"];
const UPLOAD_WORDS: &[&str] = &["attachment", "attachments", "upload", "image", "images", "frame", "keyframes"];
/// These name where the tool works, and not what it works on.
const PLACE_WORDS: &[&str] = &["repo", "repository", "project", "workspace", "root", "base", "working"];
const FURTHER_TEXT_KEYS: &[&str] = &["contents", "text", "data", "new_text", "new_content", "repl", "body"];
/// Arguments that pick one of a tool's several jobs.
const JOB_KEYS: &[&str] = &["action", "operation", "method", "command", "op"];

/// What a tool does to files, from the mildest to the harshest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verb {
    Read,
    Write,
    Download,
    Copy,
    Delete,
    Move,
}

impl Verb {
    fn of_word(word: &str) -> Option<Self> {
        let word = word.trim_start_matches("multi");
        let word = ["file", "files", "dir"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
        Some(match word {
            "read" | "view" | "get" | "list" | "search" | "find" | "upload" | "send" | "attach" => Self::Read,
            "write" | "overwrite" | "rewrite" | "edit" | "editor" | "create" | "update" | "replace" | "append"
            | "insert" | "patch" | "modify" | "save" | "put" | "mk" | "touch" | "chmod" | "truncate" => Self::Write,
            "download" | "export" => Self::Download,
            "copy" | "cp" | "symlink" => Self::Copy,
            "delete" | "remove" | "rm" | "unlink" | "trash" | "erase" => Self::Delete,
            "move" | "mv" | "rename" => Self::Move,
            _ => return None,
        })
    }

    fn of_name(name: &str) -> Option<Self> {
        words(name).iter().filter_map(|word| Self::of_word(word)).max()
    }
}

/// What a part of the arguments takes over from the tool, or from the part around it.
#[derive(Clone, Copy)]
struct Tool {
    verb: Option<Verb>,
    is_shell: bool,
}

struct Guess<'a, 'b> {
    reading: &'a mut Reading<'b>,
    commands: Vec<String>,
    texts: Vec<String>,
}

/// Fills in the view with the command, paths, addresses and patches in the arguments.
pub(super) fn read(reading: &mut Reading) {
    let name = reading.call.name.rsplit("__").next().unwrap_or_default();
    let name_words = words(name);
    let tool = Tool { verb: Verb::of_name(name), is_shell: has_any(&name_words, SHELL_WORDS) };
    if has_any(&name_words, &["powershell", "pwsh"]) {
        reading.call.shell = Shell::Powershell;
    }
    let arguments = reading.arguments;
    let mut guess = Guess { reading, commands: Vec::new(), texts: Vec::new() };
    guess.value(if tool.is_shell { "command" } else { "" }, arguments, tool);
    guess.finish();
}

/// Whether an argument of this name could be the one that holds a command.
pub(super) fn holds_command(key: &str) -> bool {
    is_command_name(&words(key)) || CODE_KEYS.contains(&key)
}

impl Guess<'_, '_> {
    fn value(&mut self, key: &str, value: &Value, tool: Tool) {
        match value {
            Value::Object(object) => self.object(value, object, tool),
            Value::Array(items) => {
                let key_words = words(key);
                let is_one_command = is_command_name(&key_words) && !key.ends_with('s');
                if is_one_command && items.iter().all(Value::is_string) {
                    self.commands.push(quoted(strings(value)));
                } else {
                    items.iter().for_each(|item| self.value(key, item, tool));
                }
            }
            Value::String(text) => self.text(key, text, tool),
            _ => {}
        }
    }

    fn object(&mut self, whole: &Value, object: &Map<String, Value>, mut tool: Tool) {
        let job = json::first_text(whole, JOB_KEYS).filter(|job| !job.contains(char::is_whitespace));
        let inner_tool = json::first_text(whole, &["tool", "tool_name"]);
        tool.verb = job.or(inner_tool).and_then(Verb::of_name).or(tool.verb);
        if tool.verb.is_none() && TEXT_KEYS.iter().any(|key| object.contains_key(*key)) {
            tool.verb = Some(Verb::Write);
        }
        if let Some(language) = json::first_text(whole, &["language", "lang", "shell"]) {
            let language = words(language);
            tool.is_shell = has_any(&language, SHELL_WORDS);
            if has_any(&language, &["powershell", "pwsh"]) {
                self.reading.call.shell = Shell::Powershell;
            }
        }
        let program = json::first_text(whole, PROGRAM_KEYS);
        let program_arguments = ARGUMENT_KEYS.iter().find(|key| whole[**key][0].is_string());
        let command = program.zip(program_arguments);
        if let Some((program, key)) = command {
            self.commands.push(format!("{program} {}", quoted(strings(&whole[key]))));
        }
        let mut folder = json::first_text(whole, WORKING_FOLDER_KEYS);
        if program.is_some() {
            folder = folder.or(json::first_text(whole, COMMAND_FOLDER_KEYS));
        }
        if self.reading.call.folder.is_none() {
            self.reading.call.folder = folder.map(String::from);
        }
        for (key, value) in object {
            let key = key.as_str();
            let is_folder = folder.is_some() && value.as_str() == folder && !key.contains("file") && key != "path";
            let is_in_command = command.is_some() && (PROGRAM_KEYS.contains(&key) || ARGUMENT_KEYS.contains(&key));
            let is_file_job = key == "command" && object.contains_key("path") && job.and_then(Verb::of_name).is_some();
            if !is_folder && !is_in_command && !is_file_job {
                self.value(key, value, tool);
            }
        }
    }

    fn text(&mut self, key: &str, text: &str, tool: Tool) {
        let key_words = words(key);
        if patch::is_patch(key, text) {
            patch::describe(text, &mut self.reading.call);
            self.texts.extend(self.reading.call.text.take());
        } else if is_command_name(&key_words) || (tool.is_shell && CODE_KEYS.contains(&key)) {
            self.commands.push(text.into());
        } else if TEXT_KEYS.contains(&key) || FURTHER_TEXT_KEYS.contains(&key) {
            self.texts.push(text.into());
        } else if let Some(inner) = json::parse_nested(text) {
            self.value(key, &inner, tool);
        } else if references::file_url_path(text).is_some() {
            if has_any(&key_words, URL_WORDS) {
                self.reading.call.urls.push(text.into());
            }
            self.reading.add_path(access(&key_words, tool.verb), text);
        } else if ends_in(&key_words, URL_WORDS) || (is_address(text) && may_be_file_name(&key_words)) {
            self.reading.add_url(text);
        } else if is_path(&key_words, text, tool.verb) {
            self.reading.add_path(access(&key_words, tool.verb), text);
        }
    }

    fn finish(mut self) {
        let call = &mut self.reading.call;
        // An open quote would swallow the commands after it, so such text goes last.
        self.commands.sort_by_cached_key(|command| shlex::split(command).is_none());
        if !self.commands.is_empty() {
            call.command = Some(self.commands.join("\n"));
        }
        let touches = |access| call.paths.iter().any(|path| path.access == access);
        if touches(Access::Write) {
            call.text = Some(self.texts.join("\n"));
        }
        // A gate for a kind of tool also judges what looks like one. A formatter would be misled.
        if self.reading.is_before {
            let kinds = [
                ("read_file", touches(Access::Read)),
                ("write_file", touches(Access::Write)),
                ("replace", touches(Access::Write)),
                ("delete_file", touches(Access::Delete)),
                ("web_fetch", !call.urls.is_empty()),
            ];
            call.guessed_names.extend(kinds.into_iter().filter(|(_, fits)| *fits).map(|(name, _)| name));
        }
    }
}

/// The words of a name in any style, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut found = vec![String::new()];
    let mut follows_lower_case = false;
    for character in name.chars() {
        if !character.is_alphabetic() || (character.is_uppercase() && follows_lower_case) {
            found.push(String::new());
        }
        if let Some(word) = found.last_mut()
            && character.is_alphabetic()
        {
            word.push(character.to_ascii_lowercase());
        }
        follows_lower_case = character.is_lowercase();
    }
    found.retain(|word| !word.is_empty());
    found
}

fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// Whether a name's last word is wanted. In `file_name` or `command_line` it is the one before.
fn ends_in(words: &[String], wanted: &[&str]) -> bool {
    let fillers = ["name", "names", "list", "line", "string", "str", "text"];
    let mut telling = words.iter().filter(|word| !fillers.contains(&word.as_str()));
    telling.next_back().is_some_and(|word| wanted.contains(&word.as_str()))
}

fn is_command_name(key_words: &[String]) -> bool {
    ends_in(key_words, COMMAND_WORDS) || key_words.first().is_some_and(|word| word == "command") && key_words.len() > 2
}

fn may_be_file_name(key_words: &[String]) -> bool {
    let lists = [PATH_WORDS, SOURCE_WORDS, DESTINATION_WORDS, UPLOAD_WORDS, &["target", "targets", "location"]];
    lists.iter().any(|wanted| ends_in(key_words, wanted))
}

fn is_address(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// A name such as `to` or `source` holds many things, so there the value must look like a path.
fn is_path(key_words: &[String], text: &str, verb: Option<Verb>) -> bool {
    if text.len() > LONGEST_PATH || text.contains('\n') {
        return false;
    }
    let is_file_argument = key_words.first().is_some_and(|word| word == "path") || ends_in(key_words, PATH_WORDS);
    let has_drive = matches!(text.as_bytes(), [_, b':', b'\\' | b'/', ..]);
    let looks_like_path = text.starts_with(['/', '~', '.']) || has_drive;
    let moves_files = matches!(verb, Some(Verb::Copy | Verb::Move));
    let is_whole_input = key_words.is_empty();
    is_file_argument
        || (is_whole_input && looks_like_path)
        || (may_be_file_name(key_words) && !is_text_edit(key_words, verb) && (looks_like_path || moves_files))
}

/// In an edit, `old_string` and `new_text` are pieces of the file.
fn is_text_edit(key_words: &[String], verb: Option<Verb>) -> bool {
    has_any(key_words, &["old", "new"]) && verb != Some(Verb::Move)
}

fn access(key_words: &[String], verb: Option<Verb>) -> Access {
    let says = |wanted| has_any(key_words, wanted);
    match verb {
        _ if says(DESTINATION_WORDS) => Access::Write,
        _ if says(UPLOAD_WORDS) || says(PLACE_WORDS) && !says(&["file", "relative", "in"]) => Access::Read,
        Some(Verb::Copy | Verb::Move) if says(&["target", "link"]) => Access::Write,
        Some(Verb::Move | Verb::Delete) => Access::Delete,
        Some(Verb::Download) if !says(&["remote"]) && !says(SOURCE_WORDS) => Access::Write,
        Some(Verb::Write) if !says(&["local"]) && !says(SOURCE_WORDS) => Access::Write,
        _ => Access::Read,
    }
}

//! A hook's `if`: one rule such as `Bash(git *)` or `Edit(*.ts)`, with the meaning that Claude Code gives it.
//!
//! Where there is doubt about a call, the hook runs.

use crate::facts::{Command, Facts, Gap};
use hookbox_agents::{Agent, Call, Shell, ToolCall};
use hookbox_common::{Error, Result, bail, paths, text};
use serde_json::Value;
use shell_analysis::{mark, path};
use std::path::Path;

const LENGTH_LIMIT: usize = 2048;

/// A tool, and what its call must look like.
struct Rule<'a> {
    tool: &'a str,
    pattern: Option<(Subject, &'a str)>,
}

/// What a pattern is tried on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Command,
    Path,
    /// The pattern that the tool searches for.
    Query,
}

/// Checks the text of an `if`, with no call at hand.
pub fn check(condition: &str) -> Result<()> {
    Rule::parse(condition).map(drop)
}

/// The tool that an `if` names.
pub fn tool(condition: &str) -> Result<&str> {
    Rule::parse(condition).map(|rule| rule.tool)
}

/// Whether the hook is to run on this call. On an event without a tool it never is.
pub(crate) fn holds(condition: &str, call: &Call, facts: &Facts) -> Result<bool> {
    let rule = Rule::parse(condition)?;
    let Some(tool) = call.event().tool.as_ref().filter(|tool| is_named(rule.tool, tool, call.agent())) else {
        return Ok(false);
    };
    Ok(match rule.pattern {
        None => true,
        Some((Subject::Command, pattern)) => CommandPattern::new(pattern).fits(tool, facts),
        Some((Subject::Path, pattern)) => fits_a_path(pattern, tool, call),
        Some((Subject::Query, pattern)) => {
            let arguments: Value = serde_json::from_str(&tool.arguments).unwrap_or_default();
            arguments["pattern"].as_str().is_none_or(|query| matches_text(pattern, query))
        }
    })
}

impl<'a> Rule<'a> {
    fn parse(condition: &'a str) -> Result<Self> {
        if condition.len() > LENGTH_LIMIT {
            bail!("`if` is longer than the limit of {LENGTH_LIMIT} bytes");
        }
        let condition = condition.trim();
        let (tool, pattern) = match condition.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
            Some((tool, pattern)) => (tool, pattern.trim()),
            None => (condition, ""),
        };
        let is_name = !tool.is_empty() && tool.chars().all(|it| it.is_alphanumeric() || "_-.:".contains(it));
        if !is_name || is_list(pattern) {
            bail!("`if` takes one tool, with or without a pattern, as in `Bash(git *)`; list the hook once for each");
        }
        if matches!(pattern, "" | "*") {
            return Ok(Self { tool, pattern: None });
        }
        let subject = Subject::of(tool)?;
        if subject == Subject::Path {
            check_path(pattern)?;
        }
        Ok(Self { tool, pattern: Some((subject, pattern)) })
    }
}

/// Whether a second rule follows the first, as in `Bash(git *)|Bash(ls *)`.
fn is_list(pattern: &str) -> bool {
    pattern.split_once(')').is_some_and(|(first, rest)| !first.contains('(') && rest.contains('('))
}

fn check_path(pattern: &str) -> Result<()> {
    if pattern.starts_with('!') || pattern.contains('|') || (pattern.contains('{') && pattern.contains(',')) {
        bail!("a path in `if` has no `!`, `|` or `{{a,b}}`; list the hook once for each pattern");
    }
    path::check_glob(&without_braces(pattern)).map_err(Error::new)
}

impl Subject {
    fn of(tool: &str) -> Result<Self> {
        let all_names = || Agent::ALL.into_iter().flat_map(Agent::tool_names);
        let portable = all_names().find(|(own, _)| *own == tool).map_or(tool, |(_, portable)| portable);
        match portable {
            "run_shell_command" => Ok(Self::Command),
            "read_file" | "read_many_files" | "list_directory" => Ok(Self::Path),
            "write_file" | "replace" | "delete_file" | "apply_patch" => Ok(Self::Path),
            "glob" | "search_file_content" => Ok(Self::Query),
            _ => {
                let names = all_names().flat_map(|(own, portable)| [own, portable]);
                let is_known = Agent::ALL.into_iter().any(|agent| agent.knows_tool(tool));
                let hint = if is_known { String::new() } else { text::suggestion(tool, names) };
                bail!("`if` has patterns only for commands, files and searches, so none fits `{tool}`{hint}");
            }
        }
    }
}

/// Claude Code's name for a tool also stands for the same tool of another agent.
fn is_named(name: &str, tool: &ToolCall, agent: Agent) -> bool {
    let goes_by = |name: &str| tool.sure_names().chain(tool.guessed_names.iter().copied()).any(|own| own == name);
    let portable = Agent::LENDER.tool_names().find(|(own, _)| *own == name).map(|(_, portable)| portable);
    // Claude Code itself takes the old name of its tool for subagents too.
    let may_translate = agent != Agent::LENDER || name == "Task";
    goes_by(name) || (may_translate && portable.is_some_and(goes_by))
}

/// Words in which `*` stands for any text.
struct CommandPattern {
    text: String,
    /// The words before a final ` *`, which match with nothing after them too.
    bare: Option<String>,
}

impl CommandPattern {
    fn new(pattern: &str) -> Self {
        let mut text = pattern.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(start) = text.strip_suffix(":*") {
            text = format!("{start} *");
        }
        let bare = text.strip_suffix(" *").filter(|start| !start.contains('*')).map(String::from);
        Self { text, bare }
    }

    fn fits(&self, tool: &ToolCall, facts: &Facts) -> bool {
        let Some(text) = tool.command.as_deref() else {
            return true;
        };
        let analysis = facts.analysis();
        let has_expansions = !analysis.exact && text.contains(['$', '`']);
        if analysis.gaps.iter().any(Gap::hides_commands) || (has_expansions && !self.names_only_a_program()) {
            return true;
        }
        // The commands of the other shells are listed under the names of their POSIX counterparts.
        if tool.shell != Shell::Posix {
            let program = self.start().split(' ').next().unwrap_or_default();
            if text.to_lowercase().contains(&program.to_lowercase()) {
                return true;
            }
        }
        analysis.commands.iter().any(|command| self.fits_command(command, text))
    }

    fn fits_command(&self, command: &Command, text: &str) -> bool {
        let words = std::iter::once(&command.written).chain(&command.args);
        let line = words.map(|word| word.marked()).collect::<Vec<_>>().join(" ");
        if mark::is_in(&line) {
            // Every mark is a control character.
            let known = line.split(char::is_control).next().unwrap_or_default();
            if known.starts_with(self.start()) || self.start().starts_with(known) {
                return true;
            }
        }
        let assignments: String =
            command.assignments.iter().map(|it| format!("{}={} ", it.name, it.value.marked())).collect();
        let as_typed = command.place.and_then(|place| text.get(place.start..place.end));
        self.matches(&line) || self.matches(&(assignments + &line)) || as_typed.is_some_and(|it| self.matches(it))
    }

    fn matches(&self, line: &str) -> bool {
        self.bare.as_deref() == Some(line) || matches_text(&self.text, line)
    }

    /// The text before the first wildcard.
    fn start(&self) -> &str {
        self.text.split(['*', '\\']).next().unwrap_or_default()
    }

    fn names_only_a_program(&self) -> bool {
        self.text.strip_suffix('*').is_some_and(|start| !start.trim_end().contains([' ', '*']))
    }
}

/// Matches text that is no path. `*` is the only wildcard, and `\*` is a star.
fn matches_text(pattern: &str, text: &str) -> bool {
    // A glob's `*` stops at a separator, so on both sides those give way to characters that no text holds.
    let without_separators = |text: &str| text.replace('/', "\u{fdd0}").replace('\\', "\u{fdd1}");
    let mut glob = String::new();
    let mut letters = pattern.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if letters.next_if_eq(&'*').is_some() => glob += "\\*",
            '*' => {
                while letters.next_if_eq(&'*').is_some() {}
                glob.push('*');
            }
            '?' | '[' | ']' | '{' | '}' | '!' => glob.extend(['\\', letter]),
            _ => glob += &without_separators(letter.encode_utf8(&mut [0; 4])),
        }
    }
    path::matches(&glob, &without_separators(text))
}

/// Paths match as in `.gitignore`, in any letter case. A folder's pattern covers all that is in it.
fn fits_a_path(pattern: &str, tool: &ToolCall, call: &Call) -> bool {
    let event = call.event();
    let (cwd, home) = (Path::new(&event.cwd), Path::new(&event.home));
    let as_written = tool.paths.iter().map(|it| paths::normalise(&paths::absolute(&it.written, cwd, home)));
    let resolved = tool.paths.iter().map(|it| it.resolved.clone());
    let files: Vec<String> = resolved.chain(as_written.map(|it| paths::portable(&it))).collect();

    let root = paths::portable(&call.project().agent_root);
    let (folders, glob) = if let Some(rest) = pattern.strip_prefix("//") {
        (vec![""], rest.to_owned())
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (vec![&*event.home], rest.to_owned())
    } else if let Some(rest) = pattern.strip_prefix('/') {
        (vec![&*root], rest.to_owned())
    } else {
        let rest = pattern.trim_start_matches("./");
        let at_any_depth = if rest.trim_end_matches('/').contains('/') { "" } else { "**/" };
        // Claude Code starts only at the working folder, where a `cd` would switch the hook off.
        (vec![&*event.cwd, &*root], format!("{at_any_depth}{rest}"))
    };
    let glob = without_braces(glob.trim_end_matches('/')).to_lowercase();
    let fits = |file: &String| {
        let inside: Vec<String> = folders.iter().filter_map(|folder| below(file, folder)).collect();
        if inside.is_empty() {
            return pattern.starts_with('*') && path::is_within(&glob, &file.trim_start_matches('/').to_lowercase());
        }
        glob.is_empty() || inside.iter().any(|rest| path::is_within(&glob, &rest.to_lowercase()))
    };
    files.is_empty() || files.iter().any(fits)
}

/// What follows a folder in a path. Below the root, a drive is a folder, as in `c/Users`.
fn below(file: &str, folder: &str) -> Option<String> {
    if folder.is_empty() && path::has_drive(file) {
        return Some(file.replacen(':', "", 1));
    }
    path::below(file, folder).map(String::from)
}

/// Braces are part of a name here.
fn without_braces(pattern: &str) -> String {
    pattern.replace('{', "\\{").replace('}', "\\}")
}

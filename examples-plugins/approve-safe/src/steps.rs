//! Goes through the text's commands in order, keeping track of the folders that the shell may be in.
//!
//! The host's list of commands does not say what joins them or what is quoted. So each command of the
//! syntax tree is paired with the host's, and one that the host has not listed is not approved.

use crate::Check;
use crate::programs::{self, Setting};
use crate::project::Project;
use crate::search::Names;
use crate::words::{self, Arg};
use hookbox_sdk::shell::is_one_of;
use hookbox_sdk::{Command, Pattern};
use shell_syntax::{Node, Parser, Part, Redirection, Shell, Simple, Stage, Statement, Then, Value};

const MAX_FOLDERS: usize = 8;

/// The variables that a command may be given, each with its values.
const HARMLESS_VARIABLES: [(&str, &str); 4] = [
    ("LANG LC_ALL LC_COLLATE LC_CTYPE", "C POSIX C.UTF-8 en_US.UTF-8"),
    ("CI NO_COLOR FORCE_COLOR GIT_OPTIONAL_LOCKS RUST_BACKTRACE", "0 1 true false"),
    ("GIT_PAGER PAGER", "cat"),
    ("TZ", "UTC"),
];

struct Steps<'a> {
    text: &'a str,
    commands: &'a [Command],
    project: &'a Project<'a>,
    also: &'a [Pattern],
    /// The folders that the shell may be in now.
    folders: Vec<String>,
    /// All that it may have been in. After `;` or `||`, any `cd` may have failed or been skipped.
    visited: Vec<String>,
    has_used_also: bool,
}

/// Checks every step. Gives whether any needed one of the `also` patterns.
pub fn check(text: &str, commands: &[Command], project: &Project, also: &[Pattern]) -> Check<bool> {
    let first = commands.first().ok_or("it runs nothing")?;
    let folders = vec![first.cwd.known().ok_or("its folder is not known")?.to_owned()];
    let mut steps = Steps { text, commands, project, also, visited: folders.clone(), folders, has_used_also: false };
    steps.code(text, 0)?;
    Ok(steps.has_used_also)
}

impl Steps<'_> {
    /// `code` starts at `offset` in the whole text.
    fn code(&mut self, code: &str, offset: usize) -> Check {
        words::check_spelling(code)?;
        let mut parser = Parser::new(code, Shell::Posix, 0);
        let mut list = Vec::new();
        loop {
            let statements = parser.next_statements().map_err(|_| "it is malformed")?;
            if statements.is_empty() {
                return self.list(&list, code, offset);
            }
            list.extend(statements);
        }
    }

    fn list(&mut self, list: &[Statement], code: &str, offset: usize) -> Check {
        let mut follows_or = false;
        for statement in list {
            let folders_before = self.folders.clone();
            let mut names = None;
            for stage in &statement.stages {
                names = self.stage(stage, names, code, offset)?;
                if statement.stages.len() > 1 {
                    self.add_folders(&folders_before);
                }
            }
            if statement.then != Then::And || follows_or {
                self.folders = self.visited.clone();
            }
            follows_or = statement.then == Then::Or;
        }
        self.folders = self.visited.clone();
        Ok(())
    }

    /// Takes and gives the file names that the pipe carries, if that is all that it carries.
    fn stage(&mut self, stage: &Stage, piped: Option<Names>, code: &str, offset: usize) -> Check<Option<Names>> {
        let mut piped = piped;
        for redirection in &stage.redirections {
            self.redirection(redirection)?;
            if matches!(redirection, Redirection::Read(_)) {
                piped = None;
            }
        }
        match &stage.node {
            Node::Simple(simple) => self.simple(simple, piped, code, offset),
            Node::Group(list) | Node::Subshell(list) => self.list(list, code, offset).map(|()| None),
            _ => Err("it has a loop, a condition or a function".into()),
        }
    }

    fn redirection(&self, redirection: &Redirection) -> Check {
        let target = match redirection {
            Redirection::Write { target, .. } if matches!(target[..], [Part::Bare("/dev/null")]) => return Ok(()),
            Redirection::Read(target) => target,
            _ => return Err("it has a redirection that writes".into()),
        };
        let file: &str = match &target[..] {
            [Part::Bare(file)] if !file.starts_with('~') => file,
            [Part::Quoted(file)] => file,
            _ => return Err("the file after `<` is not plain".into()),
        };
        // In zsh, `<1-9>` is a glob.
        let is_range = file.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        if is_range || words::wildcard_in(target, file)?.is_some() {
            return Err("the file after `<` may be a glob".into());
        }
        self.folders.iter().try_for_each(|folder| self.project.resolve_file(folder, file).map(drop))
    }

    fn simple(&mut self, simple: &Simple, piped: Option<Names>, code: &str, offset: usize) -> Check<Option<Names>> {
        let first = simple.spans.first().ok_or("a step runs no program")?;
        let command = self.command_at(offset + first.start).ok_or("a step could not be followed")?;
        check_variables(command, simple)?;
        let args = words::of(command, simple, code, offset)?;
        match &args[..] {
            [program, target] if program.text == "cd" => self.change_folder(target)?,
            [shell, option, script] if is_one_of(shell.text, "sh bash zsh") && is_one_of(option.text, "-c -lc") => {
                self.child_shell(script)?;
            }
            args => return self.program(without_timers(args), piped),
        }
        Ok(None)
    }

    fn program(&mut self, args: &[Arg], piped: Option<Names>) -> Check<Option<Names>> {
        let matches_also = |command: &Command| self.also.iter().any(|pattern| pattern.matches_plainly(command));
        let is_users = self.command_at(args[0].start).is_some_and(matches_also);
        self.has_used_also |= is_users;
        let mut printed = Vec::new();
        for folder in &self.folders {
            self.project.resolve(folder, ".")?;
            let setting = Setting { project: self.project, folder, piped, appended: None };
            if is_users {
                programs::check_unknown_arguments(args, setting)?;
            } else {
                printed.push(programs::check(args, setting)?);
            }
        }
        Ok(printed.into_iter().reduce(|one, other| Some(one?.or(other?))).flatten())
    }

    fn change_folder(&mut self, target: &Arg) -> Check {
        let mut entered = Vec::new();
        for folder in &self.folders {
            entered.push(self.project.enter(folder, target.literal()?)?);
        }
        // After `! cd a &&`, the shell is still where it was. The syntax tree does not keep the `!`.
        if !self.text[..target.start].contains('!') {
            self.folders.clear();
        }
        self.add_folders(&entered);
        if self.visited.len() > MAX_FOLDERS {
            return Err(format!("it may run in more than {MAX_FOLDERS} folders"));
        }
        Ok(())
    }

    fn add_folders(&mut self, folders: &[String]) {
        for list in [&mut self.folders, &mut self.visited] {
            list.extend_from_slice(folders);
            list.sort();
            list.dedup();
        }
    }

    fn child_shell(&mut self, script: &Arg) -> Check {
        let code = script.literal()?;
        let written = &self.text[script.start..];
        if !written.starts_with(['\'', '"']) || !written[1..].starts_with(code) || code.starts_with(['-', '+']) {
            return Err("a shell's code is not one quoted piece".into());
        }
        self.code(code, script.start + 1)
    }
}

impl<'a> Steps<'a> {
    fn command_at(&self, start: usize) -> Option<&'a Command> {
        self.commands.iter().find(|command| command.place.is_some_and(|place| place.start == start))
    }
}

fn check_variables(command: &Command, simple: &Simple) -> Check {
    // The index in `a[...]=b` can run a command.
    if simple.assignments.iter().any(|set| set.appends || matches!(set.value, Value::Array(_))) {
        return Err("it adds to a variable or sets an array".into());
    }
    for set in &command.assignments {
        let allows =
            |(names, values): &(&str, &str)| is_one_of(&set.name, names) && is_one_of(set.value.marked(), values);
        if !HARMLESS_VARIABLES.iter().any(allows) {
            return Err(format!("it sets `{}`", set.name));
        }
    }
    Ok(())
}

/// The command that `time` or `timeout` runs.
fn without_timers<'a, 'w>(args: &'a [Arg<'w>]) -> &'a [Arg<'w>] {
    let is_duration = |word: &str| word.trim_end_matches(['s', 'm']).parse::<u32>().is_ok();
    match args {
        [timer, _, ..] if timer.text == "time" => &args[1..],
        [timer, duration, _, ..] if timer.text == "timeout" && is_duration(duration.text) => &args[2..],
        _ => args,
    }
}

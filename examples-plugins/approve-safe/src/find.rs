//! Reads the expression of `find`, and works out what kinds of file reach its actions.

use crate::Check;
use crate::programs::{self, Setting};
use crate::search::{self, Names};
use crate::table::{FIND_FLAGS, FIND_VALUED};
use crate::words::Arg;
use hookbox_sdk::shell::is_one_of;

const MAX_DEPTH: usize = 16;

/// The kinds of file that need care, among those that get to some point of the expression.
#[derive(Clone, Copy, Default)]
struct Files {
    links: bool,
    git_config: bool,
}

impl Files {
    fn or(self, other: Self) -> Self {
        Self { links: self.links || other.links, git_config: self.git_config || other.git_config }
    }

    fn names(self, may_be_split: bool) -> Names {
        Names { may_be_links: self.links, may_be_git_config: self.git_config, may_be_split }
    }
}

/// The files for which a part of the expression may be true, and those for which it may be false.
#[derive(Clone, Copy)]
struct Outcome {
    passed: Files,
    failed: Files,
}

struct Expression<'a, 'w> {
    rest: &'a [Arg<'w>],
    setting: Setting<'a>,
    /// The resolved folders in which the search starts.
    roots: Vec<String>,
    /// For each action, the names that it prints, if it prints only names.
    actions: Vec<Option<Names>>,
}

pub fn check(args: &[Arg], setting: Setting) -> Check<Option<Names>> {
    let starts_expression = |arg: &Arg| arg.text.starts_with('-') || matches!(arg.text, "(" | "!");
    let (starts, rest) = args.split_at(args.iter().position(starts_expression).unwrap_or(args.len()));
    programs::check_literals(rest)?;
    let mut roots = Vec::new();
    for start in starts {
        if start.wildcard == Some(0) {
            return Err("a glob may expand to an action of `find`".into());
        }
        roots.push(setting.check_path(start)?);
    }
    if roots.is_empty() {
        roots.push(setting.project.resolve(setting.folder, ".")?);
    }
    let all = Files { links: true, git_config: roots.iter().any(|root| setting.project.holds_repository(root)) };
    let mut expression = Expression { rest, setting, roots, actions: Vec::new() };
    let outcome = expression.alternatives(all, 0)?;
    if !expression.rest.is_empty() {
        return Err("the brackets of `find` do not match".into());
    }
    let printed = match expression.actions[..] {
        [] => Some(outcome.passed.names(true)),
        [names] => names,
        _ => None,
    };
    // Whatever follows in the pipe may open the names.
    Ok(printed.filter(|names| expression.check_links(*names).is_ok()))
}

/// A command without its last word, which must be its only `{}`.
pub fn without_placeholder<'a, 'w>(words: &'a [Arg<'w>]) -> Check<&'a [Arg<'w>]> {
    match words {
        [command @ .., last] if last.text == "{}" && !command.iter().any(|word| word.text.contains("{}")) => {
            Ok(command)
        }
        _ => Err("`{}` is not the last word of its command, or not the only one".into()),
    }
}

impl<'w> Expression<'_, 'w> {
    fn alternatives(&mut self, files: Files, depth: usize) -> Check<Outcome> {
        let mut outcome = self.sequence(files, depth)?;
        while self.eat("-o -or") {
            let next = self.sequence(outcome.failed, depth)?;
            outcome = Outcome { passed: outcome.passed.or(next.passed), failed: next.failed };
        }
        Ok(outcome)
    }

    fn sequence(&mut self, files: Files, depth: usize) -> Check<Outcome> {
        let mut outcome = Outcome { passed: files, failed: Files::default() };
        while self.rest.first().is_some_and(|word| !is_one_of(word.text, "-o -or )")) {
            self.eat("-a -and");
            let next = self.term(outcome.passed, depth)?;
            outcome = Outcome { passed: next.passed, failed: outcome.failed.or(next.failed) };
        }
        Ok(outcome)
    }

    fn term(&mut self, files: Files, depth: usize) -> Check<Outcome> {
        if depth > MAX_DEPTH {
            return Err("the expression of `find` is nested too deeply".into());
        }
        let mut passed = files;
        match self.next()? {
            "!" | "-not" => {
                let inner = self.term(files, depth + 1)?;
                return Ok(Outcome { passed: inner.failed, failed: inner.passed });
            }
            "(" => {
                let inner = self.alternatives(files, depth + 1)?;
                return if self.eat(")") { Ok(inner) } else { Err("the brackets of `find` do not match".into()) };
            }
            "-exec" => self.exec(files)?,
            "-newer" => {
                let file = self.next()?;
                self.setting.project.resolve(self.setting.folder, file)?;
            }
            name if is_one_of(name, FIND_VALUED) => match (name, self.next()?) {
                ("-type", "f" | "d") => passed.links = false,
                ("-name" | "-iname", glob) => passed.git_config &= search::could_name_git_config(glob),
                ("-printf", _) => self.actions.push(None),
                _ => {}
            },
            "-print" => self.actions.push(Some(files.names(true))),
            "-print0" => self.actions.push(Some(files.names(false))),
            "-ls" => self.actions.push(None),
            name if is_one_of(name, FIND_FLAGS) => {}
            name => return Err(format!("`{name}` is not among the harmless options of `find`")),
        }
        Ok(Outcome { passed, failed: files })
    }

    fn exec(&mut self, files: Files) -> Check {
        let end = self.rest.iter().position(|word| word.text.starts_with([';', '+']));
        let Some((command, [terminator, rest @ ..])) = end.map(|end| self.rest.split_at(end)) else {
            return Err("`-exec` has no end".into());
        };
        // BSD ends the command at any word that starts with `;`.
        if terminator.text.len() > 1 {
            return Err("versions of `find` differ on where `-exec` ends".into());
        }
        self.rest = rest;
        self.actions.push(None);
        self.check_links(files.names(false))?;
        programs::check_with_names(without_placeholder(command)?, files.names(false), self.setting)
    }

    /// Checks the symlinks that can be seen from here, which are those at the top of the search.
    fn check_links(&self, names: Names) -> Check {
        if !names.may_be_links {
            return Ok(());
        }
        self.roots.iter().try_for_each(|root| self.setting.project.check_links_in(root))
    }

    fn next(&mut self) -> Check<&'w str> {
        let (word, rest) = self.rest.split_first().ok_or("the expression of `find` ends early")?;
        self.rest = rest;
        Ok(word.text)
    }

    fn eat(&mut self, words: &str) -> bool {
        self.rest.first().is_some_and(|word| is_one_of(word.text, words)) && self.next().is_ok()
    }
}

//! Follows the syntax tree as a shell would, taking every branch.

mod builtins;
mod cmdlets;
mod command;
mod conditions;
mod containers;
mod control;
mod environment;
mod expand;
mod failures;
mod files;
mod find;
mod folders;
mod functions;
mod globs;
mod guesses;
mod interpreters;
mod make;
mod output;
mod packages;
mod parameters;
mod places;
mod script_files;
mod scripts;
mod variables;
mod wrapper_table;
mod wrappers;

use crate::limits::{Budget, MAX_DEPTH};
use crate::record::{Record, Source};
use crate::{Error, Machine, Result, mark};
use command::Opened;
use control::{Chance, Leaving};
use functions::{Function, Kind, Trap};
use places::Line;
use shell_syntax::{Node, Parser, Shell, Statement, Then};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;
use std::ops::Range;
use std::rc::Rc;
use variables::Variables;

type Stdin<'a> = Option<&'a str>;

struct Walker<'w, 'r> {
    source: &'w Source<'w>,
    /// The folder in which the shell started.
    first_folder: &'w str,
    budget: &'w Budget,
    record: &'w mut Record<'r>,
    shell: Shell,
    /// Where the code being followed starts in the whole text, if it stands there as it is.
    offset: Option<usize>,
    /// Where the words of the current simple command stand in the whole text.
    span: Option<Range<usize>>,
    /// Those words, once they are expanded.
    line: Rc<Line>,
    /// The redirections that belong to the next command to be listed.
    redirects: Vec<Opened>,
    /// The variables that programs get, of those that the text may set.
    exported: BTreeSet<String>,
    /// Whether a command may have changed which git branch is checked out.
    has_switched_branch: bool,
    machine: Rc<Machine>,
    variables: Variables,
    functions: BTreeMap<String, Function>,
    /// What the command has written, by path.
    files: BTreeMap<String, String>,
    /// Those of the files that it has only added to, so that their start is on the disk.
    extended_files: BTreeSet<String>,
    /// The folders that the command has made.
    made_folders: Vec<String>,
    /// Where the shell was before the `cd` just run, if that may have failed.
    left_folder: Option<Rc<str>>,
    /// How many times `exit`, `return` or the like has run.
    exits: usize,
    /// The actions of `trap`, which are followed when their shell ends.
    traps: Vec<Trap>,
    /// The functions being run, each with the value of `conditions` at its start.
    calls: Vec<(String, usize)>,
    /// The variables that those functions have made local, each with its value outside.
    locals: Vec<(String, Rc<str>)>,
    /// How many conditions stand between the start and the current command.
    conditions: usize,
    /// Whether the current command runs alongside its parent.
    concurrent: bool,
    /// What the commands print, if anything reads it.
    output: Option<String>,
    depth: usize,
    /// How likely the latest command is to have succeeded. Only scripts are judged by this.
    success: Chance,
    /// Set once a script is sure to skip the statements that come next.
    leaving: Option<Leaving>,
    /// The scripts being run, each as its file and its name.
    open_scripts: Vec<(String, String)>,
    /// While a sourced file is read, how many functions were being run at its start.
    sourced_at: Option<usize>,
    /// The file on the disk that the current statement sends to a command, as by `<` or `cat`.
    piped_file: Option<String>,
    /// Whether text that Bash or zsh is sure to get has turned out to be malformed.
    has_refused_posix: bool,
}

/// How the following of a text has ended.
pub(crate) struct End {
    pub result: Result<()>,
    /// The folder in which the shell then is.
    pub folder: Rc<str>,
    /// Whether a syntax error in `result` is one that Bash and zsh would meet too.
    pub has_refused_posix: bool,
}

/// Where a list stands within `a && b || c`.
#[derive(Default)]
struct Chain {
    start: Option<usize>,
    after: Option<Then>,
    /// Where the shell was before the first `cd` in the chain that may have failed.
    left_folder: Option<Rc<str>>,
    /// What an assignment in the chain has stored, if the command that printed it may have failed.
    fallible_value: Option<String>,
}

/// Follows the text from `cwd`.
pub(crate) fn start(source: &Source, cwd: &str, shell: Shell, budget: &Budget, record: &mut Record) -> End {
    // Shells differ in what they make of control characters.
    if source.is_guess || source.text.bytes().any(|byte| byte.is_ascii_control() && !matches!(byte, b'\n' | b'\t')) {
        record.note_estimate();
    }
    let mut walker = Walker {
        source,
        first_folder: cwd,
        budget,
        record,
        shell,
        offset: None,
        span: None,
        line: Rc::default(),
        redirects: Vec::new(),
        exported: BTreeSet::from(["PATH".to_owned()]),
        has_switched_branch: false,
        machine: Rc::new(Machine::Local),
        variables: Variables::new(source.home, cwd),
        functions: BTreeMap::new(),
        files: BTreeMap::new(),
        extended_files: BTreeSet::new(),
        made_folders: Vec::new(),
        left_folder: None,
        exits: 0,
        traps: Vec::new(),
        calls: Vec::new(),
        locals: Vec::new(),
        conditions: 0,
        concurrent: false,
        output: None,
        depth: 0,
        success: Chance::Sure,
        leaving: None,
        open_scripts: Vec::new(),
        sourced_at: None,
        piped_file: None,
        has_refused_posix: false,
    };
    let followed = walker.code_at(Some(0), source.text, None);
    walker.note_refusal(shell, source.text, followed);
    let folder = walker.variables.cwd();
    let result = followed.and_then(|()| walker.run_traps(0)).and_then(|()| walker.call_the_uncalled());
    End { result, folder, has_refused_posix: walker.has_refused_posix }
}

impl Walker<'_, '_> {
    /// Parses and follows text in the current shell.
    fn code(&mut self, text: &str, stdin: Stdin) -> Result<()> {
        self.code_at(self.offset_of(text), text, stdin)
    }

    /// Follows code that starts at `offset` in the whole text.
    fn code_at(&mut self, offset: Option<usize>, text: &str, stdin: Stdin) -> Result<()> {
        let outer = replace(&mut self.offset, offset);
        let result = self.statements(text, stdin);
        self.offset = outer;
        result
    }

    fn statements(&mut self, text: &str, stdin: Stdin) -> Result<()> {
        self.spend(text.len())?;
        let mut parser = Parser::new(text, self.shell, self.depth).or_zsh();
        let mut chain = Chain::default();
        loop {
            let statements = match parser.next_statements().map_err(Error::from) {
                Ok(statements) => statements,
                Err(error) => return self.malformed(error),
            };
            self.budget.words.spend(parser.pieces())?;
            if parser.has_estimated() || self.shell != Shell::Posix {
                self.record.note_estimate();
            }
            if statements.is_empty() || self.leaving.is_some() {
                return Ok(());
            }
            for statement in &statements {
                self.statement(statement, &mut chain, stdin)?;
            }
            if self.depth == 0 && chain.start.is_none() {
                self.variables.commit();
            }
        }
    }

    /// Ends the reading of some text. If it need not be shell, a syntax error is no finding, and
    /// whatever ran that text goes on.
    fn malformed(&self, error: Error) -> Result<()> {
        if self.source.is_guess && error.is_syntax() { Ok(()) } else { Err(error) }
    }

    /// Notes whether the error in following some text is a mistake in that very text. One in the code
    /// that it hands to `ssh` or `tmux`, say, may be meant for another language.
    fn note_refusal(&mut self, shell: Shell, text: &str, followed: Result<()>) {
        if shell != Shell::Posix || !followed.is_err_and(Error::is_syntax) || mark::is_in(text) {
            return;
        }
        let mut parser = Parser::new(text, shell, self.depth).or_zsh();
        loop {
            match parser.next_statements() {
                Ok(statements) if statements.is_empty() => return,
                Ok(_) => {}
                Err(error) => {
                    self.has_refused_posix = Error::from(error).is_syntax();
                    return;
                }
            }
        }
    }

    /// Follows text in a new shell of the given kind.
    fn child_shell(&mut self, shell: Shell, text: &str, stdin: Stdin) -> Result<()> {
        let outer = replace(&mut self.shell, shell);
        let result = self.subshell(|walker| walker.code(text, stdin));
        self.shell = outer;
        result
    }

    fn list(&mut self, list: &[Statement], stdin: Stdin) -> Result<()> {
        let mut chain = Chain::default();
        self.nested(|walker| list.iter().try_for_each(|statement| walker.statement(statement, &mut chain, stdin)))
    }

    /// What follows `&&` is taken to run, and what follows `||` to be in doubt.
    fn statement(&mut self, statement: &Statement, chain: &mut Chain, stdin: Stdin) -> Result<()> {
        if self.leaving.is_some() {
            return Ok(());
        }
        let start = *chain.start.get_or_insert(self.variables.checkpoint());
        let (before, exits) = (self.success, self.exits);
        match chain.after {
            Some(Then::Or) => {
                self.run_if(before.opposite(), |walker| walker.pipeline(statement, stdin))?;
                self.success = self.success.max(before);
                // After `cd folder || exit`, a failed `cd` goes no further.
                if self.exits > exits {
                    chain.left_folder = None;
                    chain.fallible_value = None;
                }
            }
            Some(Then::And) if self.is_in_script() => {
                self.run_if(before, |walker| walker.pipeline(statement, stdin))?;
                self.success = self.success.min(before);
            }
            _ => self.pipeline(statement, stdin)?,
        }
        if let Some(value) = self.fallible_value(statement) {
            chain.fallible_value = Some(value);
        }
        if statement.then == Then::Next
            && let Some(value) = chain.fallible_value.take()
        {
            self.ignore_failed_assignment(value);
        }
        // The other shells' `&&` is not told from their `;`.
        if let Some(folder) = self.left_folder.take()
            && !self.shell.is_windows()
        {
            chain.left_folder.get_or_insert(folder);
        }
        if statement.then == Then::Next
            && let Some(folder) = chain.left_folder.take()
        {
            self.ignore_failed_cd(&folder);
        }
        chain.after = Some(statement.then);
        if statement.then == Then::Background {
            self.record.note_estimate();
            self.variables.restore(start);
        }
        if matches!(statement.then, Then::Next | Then::Background) {
            chain.start = None;
        }
        Ok(())
    }

    fn pipeline(&mut self, statement: &Statement, stdin: Stdin) -> Result<()> {
        let [first @ .., last] = &statement.stages[..] else {
            return Ok(());
        };
        let concurrent = self.concurrent || !first.is_empty() || statement.then == Then::Background;
        let outer = replace(&mut self.concurrent, concurrent);
        let mut piped = None;
        self.piped_file = None;
        for stage in first {
            let input = piped.as_deref().or(stdin);
            piped = Some(self.capture(|walker| walker.stage(stage, input))?);
        }
        match piped {
            Some(piped) => self.subshell(|walker| walker.stage(last, Some(&piped)))?,
            None => self.stage(last, stdin)?,
        }
        self.concurrent = outer;
        if statement.is_negated {
            self.success = self.success.opposite();
        }
        Ok(())
    }

    fn node(&mut self, node: &Node, stdin: Stdin) -> Result<()> {
        if !matches!(node, Node::Simple(_) | Node::Group(_) | Node::Subshell(_)) {
            self.record.note_estimate();
        }
        match node {
            Node::Simple(simple) => self.simple(simple, Vec::new(), stdin),
            Node::Group(list) => self.list(list, stdin),
            Node::Subshell(list) => self.subshell(|walker| walker.list(list, stdin)),
            Node::If { branches, otherwise } => self.if_clause(branches, otherwise, stdin),
            Node::While { branch, is_until } => self.while_clause(branch, *is_until, stdin),
            Node::Case { subject, arms } => self.case_clause(subject, arms, stdin),
            Node::For { name, items, body } => self.for_clause(name, items, body, stdin),
            Node::Function { name, body, start } => {
                self.define(name, body, self.offset.map(|offset| offset + start), Kind::Uncalled)
            }
            Node::Test(words) => self.test_clause(words),
            Node::Words(words) => {
                self.fields(words)?;
                self.success = Chance::Unknown;
                Ok(())
            }
        }
    }

    fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.variables.checkpoint();
        let traps = self.traps.len();
        let leaving = self.leaving;
        let result = self.nested(|walker| walk(walker).and_then(|()| walker.run_traps(traps)));
        self.variables.restore(before);
        self.traps.truncate(traps);
        self.leaving = leaving;
        result
    }

    /// Follows what may or may not run.
    fn branch(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.variables.checkpoint();
        let leaving = self.leaving;
        self.conditions += 1;
        let result = self.in_doubt(walk);
        self.conditions -= 1;
        // Only what is certain counts in a script, so there even a first value is forgotten.
        self.variables.forget_changes_since(before, self.is_in_script());
        self.leaving = leaving;
        self.success = Chance::Unknown;
        result
    }

    /// What a subshell prints.
    fn capture(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let outer = self.output.replace(String::new());
        let result = match self.shell {
            Shell::Posix | Shell::Fish => self.subshell(walk),
            // Brackets there share their variables with the code around them.
            Shell::Powershell | Shell::Cmd => self.branch(walk),
        };
        let printed = replace(&mut self.output, outer);
        result.map(|()| printed.unwrap_or_default())
    }

    /// Continues on another machine, where nothing is known of the environment.
    fn elsewhere(&mut self, machine: Machine, cwd: &str, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let machine = replace(&mut self.machine, machine.into());
        let variables = replace(&mut self.variables, Variables::new(Machine::HOME, cwd));
        let shell = replace(&mut self.shell, Shell::Posix);
        let result = walk(self);
        (self.machine, self.variables, self.shell) = (machine, variables, shell);
        result
    }

    fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    fn spend(&self, bytes: usize) -> Result<()> {
        self.budget.bytes.spend(bytes)
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

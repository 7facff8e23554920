//! Follows the syntax tree as a shell would, taking every branch.

mod builtins;
mod cmdlets;
mod command;
mod containers;
mod environment;
mod expand;
mod files;
mod find;
mod folders;
mod functions;
mod interpreters;
mod output;
mod parameters;
mod places;
mod variables;
mod wrapper_table;
mod wrappers;

use crate::limits::{Budget, MAX_DEPTH};
use crate::record::{Record, Source};
use crate::{Error, Machine, Result};
use command::Opened;
use functions::{Function, Kind};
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
    /// The folders that the command has made.
    made_folders: Vec<String>,
    /// Where the shell was before the `cd` just run, if that may have failed.
    left_folder: Option<Rc<str>>,
    /// How many times `exit`, `return` or the like has run.
    exits: usize,
    /// The actions of `trap`, which are followed when their shell ends.
    traps: Vec<String>,
    /// The functions being run, each with the value of `conditions` at its start.
    calls: Vec<(String, usize)>,
    /// How many conditions stand between the start and the current command.
    conditions: usize,
    /// Whether the current command runs alongside its parent.
    concurrent: bool,
    /// What the commands print, if anything reads it.
    output: Option<String>,
    depth: usize,
}

/// Where a list stands within `a && b || c`.
#[derive(Default)]
struct Chain {
    start: Option<usize>,
    after: Option<Then>,
    /// Where the shell was before the first `cd` in the chain that may have failed.
    left_folder: Option<Rc<str>>,
}

/// Follows the text from `cwd`. Also gives the folder in which the shell then is.
pub(crate) fn start(
    source: &Source,
    cwd: &str,
    shell: Shell,
    budget: &Budget,
    record: &mut Record,
) -> (Result<()>, Rc<str>) {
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
        made_folders: Vec::new(),
        left_folder: None,
        exits: 0,
        traps: Vec::new(),
        calls: Vec::new(),
        conditions: 0,
        concurrent: false,
        output: None,
        depth: 0,
    };
    let followed = walker.code_at(Some(0), source.text, None);
    let last_folder = walker.variables.cwd();
    (followed.and_then(|()| walker.run_traps(0)).and_then(|()| walker.call_the_uncalled()), last_folder)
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
        let mut parser = Parser::new(text, self.shell, self.depth);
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
            if statements.is_empty() {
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
        let start = *chain.start.get_or_insert(self.variables.checkpoint());
        if chain.after == Some(Then::Or) {
            let exits = self.exits;
            self.branch(|walker| walker.pipeline(statement, stdin))?;
            // After `cd folder || exit`, a failed `cd` goes no further.
            chain.left_folder.take_if(|_| self.exits > exits);
        } else {
            self.pipeline(statement, stdin)?;
        }
        // The other shells' `&&` is not told from their `;`.
        if let Some(folder) = self.left_folder.take()
            && self.shell == Shell::Posix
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
        for stage in first {
            let input = piped.as_deref().or(stdin);
            piped = Some(self.capture(|walker| walker.stage(stage, input))?);
        }
        match piped {
            Some(piped) => self.subshell(|walker| walker.stage(last, Some(&piped)))?,
            None => self.stage(last, stdin)?,
        }
        self.concurrent = outer;
        Ok(())
    }

    fn node(&mut self, node: &Node, stdin: Stdin) -> Result<()> {
        if !matches!(node, Node::Simple(_) | Node::Group(_) | Node::Subshell(_)) {
            self.record.note_estimate();
        }
        match node {
            Node::Simple(simple) => self.simple(simple, Vec::new(), stdin),
            Node::Group(list) => self.list(list, stdin),
            Node::Condition(list) => self.condition(|walker| walker.list(list, stdin)),
            Node::Subshell(list) => self.subshell(|walker| walker.list(list, stdin)),
            Node::Branch(list) => self.branch(|walker| walker.list(list, stdin)),
            Node::Sequence(nodes) => nodes.iter().try_for_each(|node| self.node(node, stdin)),
            Node::For { name, items, body } => self.fields(items)?.iter().try_for_each(|item| {
                self.variables.set(name, item);
                self.branch(|walker| walker.list(body, stdin))
            }),
            Node::Function { name, body, start } => {
                self.define(name, body, self.offset.map(|offset| offset + start), Kind::Uncalled)
            }
            Node::Words(words) => self.fields(words).map(drop),
        }
    }

    fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.variables.checkpoint();
        let traps = self.traps.len();
        let result = self.nested(|walker| walk(walker).and_then(|()| walker.run_traps(traps)));
        self.variables.restore(before);
        result
    }

    fn branch(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.variables.checkpoint();
        self.conditions += 1;
        let result = walk(self);
        self.conditions -= 1;
        self.variables.forget_changes_since(before);
        result
    }

    /// What a subshell prints.
    fn capture(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let outer = self.output.replace(String::new());
        let result = match self.shell {
            Shell::Posix => self.subshell(walk),
            // Brackets there share their variables with the code around them.
            _ => self.branch(walk),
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

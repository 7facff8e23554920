//! The syntax tree. It keeps only what decides which commands run, and with which words.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

pub type List<'a> = Vec<Statement<'a>>;
pub type Word<'a> = Vec<Part<'a>>;

/// A pipeline, and the operator after it.
pub struct Statement<'a> {
    pub stages: Vec<Stage<'a>>,
    pub then: Then,
    /// Whether `!` turns its success into failure.
    pub is_negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Next,
    And,
    Or,
    Background,
}

pub struct Stage<'a> {
    pub node: Node<'a>,
    pub redirections: Vec<Redirection<'a>>,
}

pub enum Node<'a> {
    Simple(Simple<'a>),
    Group(List<'a>),
    Subshell(List<'a>),
    If {
        branches: Vec<Branch<'a>>,
        otherwise: List<'a>,
    },
    While {
        branch: Branch<'a>,
        is_until: bool,
    },
    Case {
        subject: Word<'a>,
        arms: Vec<Arm<'a>>,
    },
    For {
        name: &'a str,
        items: Vec<Word<'a>>,
        body: List<'a>,
    },
    /// The body stays text, since it outlives the statement that defines it.
    Function {
        name: &'a str,
        body: &'a str,
        /// Where the body starts in the text.
        start: usize,
    },
    /// The words in `[[ ]]`. Each run of operators such as `&&` or `(` is a word too.
    Test(Vec<Word<'a>>),
    /// Words that are expanded but not run, as in `(( ))`.
    Words(Vec<Word<'a>>),
}

/// Statements that run if their condition succeeds.
pub struct Branch<'a> {
    pub condition: List<'a>,
    pub body: List<'a>,
}

/// One choice of a `case`.
pub struct Arm<'a> {
    pub patterns: Vec<Word<'a>>,
    pub body: List<'a>,
}

#[derive(Default)]
pub struct Simple<'a> {
    pub assignments: Vec<Assignment<'a>>,
    pub words: Vec<Word<'a>>,
    /// Where each word stands in the text.
    pub spans: Vec<Range<usize>>,
    /// Whether it starts with `export`, `local` or the like, which is not among the words.
    pub declares: bool,
    /// The names that it exports.
    pub exports: Vec<&'a str>,
    /// The names that it keeps within a function.
    pub locals: Vec<&'a str>,
}

impl<'a> Simple<'a> {
    pub(crate) fn add_word(&mut self, word: Word<'a>, span: Range<usize>) {
        self.words.push(word);
        self.spans.push(span);
    }
}

pub struct Assignment<'a> {
    pub name: &'a str,
    pub appends: bool,
    pub value: Value<'a>,
}

pub enum Value<'a> {
    Scalar(Word<'a>),
    Array(Vec<Word<'a>>),
}

pub enum Redirection<'a> {
    Read(Word<'a>),
    Write { target: Word<'a>, is_stdout: bool, appends: bool },
    HereString(Word<'a>),
    HereDocument(Rc<HereDocument<'a>>),
}

pub struct HereDocument<'a> {
    pub delimiter: String,
    pub strips_tabs: bool,
    pub expands: bool,
    pub body: Cell<&'a str>,
}

pub enum Part<'a> {
    /// Unquoted text, in which `~` and braces expand.
    Bare(&'a str),
    Quoted(Cow<'a, str>),
    /// A value that is split into words unless it is quoted.
    Expansion {
        source: Source<'a>,
        quoted: bool,
    },
    /// A part of a glob, with its parentheses: Bash's `!(a)`, or zsh's `(a|b)` and `(N)`.
    Group(&'a str),
    /// `<(...)`, `>(...)` or zsh's `=(...)`.
    Pipe(List<'a>),
}

pub enum Source<'a> {
    Variable(&'a str),
    /// `${name:?}`, which ends the shell if the variable is empty.
    Required(&'a str),
    /// `${name:h}`, with the letters of zsh's modifiers for paths.
    Modified(&'a str, &'a str),
    /// `${name:-word}`.
    Fallback(&'a str, Word<'a>),
    /// `${name%word}`, or the same with `%%`, `#` or `##`.
    Trimmed(&'a str, &'static str, Word<'a>),
    /// The other operators, whose result is not worked out.
    Edited(Word<'a>),
    Output(List<'a>),
    /// The code, and where it starts in the text. Without its escapes, it may no longer stand there.
    Backticks(Cow<'a, str>, usize),
    Arithmetic(&'a str),
}

impl<'a> From<Node<'a>> for Stage<'a> {
    fn from(node: Node<'a>) -> Self {
        Self { node, redirections: Vec::new() }
    }
}

impl<'a> From<Stage<'a>> for Statement<'a> {
    fn from(stage: Stage<'a>) -> Self {
        Self { stages: vec![stage], then: Then::Next, is_negated: false }
    }
}

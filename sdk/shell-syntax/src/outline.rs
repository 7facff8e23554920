//! Lists the commands of POSIX shell text in order, with their words as plain text.
//!
//! It follows no variable and no branch. That is enough to find the files and programs that a hook names.

use crate::{
    Assignment, BashSyntax, Branch, Node, Parser, Part, Redirection, Shell, Simple, Source, Stage, Statement, Then,
    Value,
};

/// Stands in a word for what only the running shell could know.
pub const UNKNOWN: &str = "$?";

pub struct Outline {
    pub commands: Vec<Command>,
    /// What the text uses that a plain `sh` may lack.
    pub bash_syntax: Vec<BashSyntax>,
}

#[derive(Default)]
pub struct Command {
    pub kind: Kind,
    /// Its assignments as `NAME=value`, its program and arguments, and then its redirections.
    pub words: Vec<Word>,
    /// The commands in its substitutions, or in a function's body.
    pub inner: Vec<Command>,
    /// Whether `||` comes after it.
    pub has_alternative: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// A program with its arguments. A group starts with the program `{`, and a loop's items follow `:`.
    #[default]
    Simple,
    /// The words of a `case`, a `[[ ]]` or an array, after `:`, or the definition of a function.
    Data,
    /// The words between two operators, in text that is not valid shell.
    Guessed,
}

#[derive(Default)]
pub struct Word {
    /// It has no quotes. A variable is written `${NAME}` or `${NAME:-default}`.
    pub text: String,
    pub role: Role,
    pub starts_quoted: bool,
    /// The variables outside quotes, whose values the shell splits at spaces.
    pub unquoted_variables: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Argument,
    /// The command reads this file or here-string.
    Input,
    /// The command writes this file.
    Output,
    /// The word is the body of a here-document.
    Document,
}

impl Outline {
    /// Never fails: from the first statement that is not valid, the commands are [`Kind::Guessed`].
    pub fn of(text: &str) -> Self {
        let mut reader = Reader::default();
        reader.text(text, 0);
        Self { commands: reader.commands, bash_syntax: reader.bash_syntax }
    }

    /// Every command at any depth. Each comes after those inside it.
    pub fn all_commands(&self) -> Vec<&Command> {
        fn collect<'a>(commands: &'a [Command], all: &mut Vec<&'a Command>) {
            for command in commands {
                collect(&command.inner, all);
                all.push(command);
            }
        }
        let mut all = Vec::new();
        collect(&self.commands, &mut all);
        all
    }
}

impl Command {
    /// The text of its words, but for redirections.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.words.iter().filter(|word| word.role == Role::Argument).map(|word| word.text.as_str())
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Whether a word in `[[ ]]` is made of operators.
fn is_operator(word: &[Part]) -> bool {
    matches!(word, [Part::Bare(text)] if text.starts_with(['&', '|', '<', '>', '(', ')', ';']))
}

#[derive(Default)]
struct Reader {
    commands: Vec<Command>,
    bash_syntax: Vec<BashSyntax>,
    /// How deeply the text that is being read is nested in functions and backticks.
    depth: usize,
}

impl Reader {
    fn text(&mut self, text: &str, depth: usize) {
        let outer_depth = std::mem::replace(&mut self.depth, depth);
        let mut parser = Parser::new(text, Shell::Posix, depth);
        while !parser.rest().is_empty() && depth < crate::MAX_DEPTH {
            let rest = parser.rest();
            let Ok(statements) = parser.next_statements() else {
                self.guess(rest);
                break;
            };
            self.bash_syntax.append(&mut parser.bash_syntax);
            self.list(&statements);
        }
        self.depth = outer_depth;
    }

    fn guess(&mut self, text: &str) {
        let mut parser = Parser::new(text, Shell::Posix, self.depth);
        while let Some(stage) = parser.next_loose_command() {
            self.stage(&stage, Kind::Guessed);
        }
    }

    fn list(&mut self, statements: &[Statement]) {
        for statement in statements {
            for stage in &statement.stages {
                self.stage(stage, Kind::Simple);
            }
            if let Some(last) = self.commands.last_mut() {
                last.has_alternative = statement.then == Then::Or;
            }
        }
    }

    fn stage(&mut self, stage: &Stage, kind: Kind) {
        let mut command = Command { kind, ..Command::default() };
        self.node(&stage.node, &mut command);
        for redirection in &stage.redirections {
            match redirection {
                Redirection::Read(word) | Redirection::HereString(word) => self.add(&mut command, word, Role::Input),
                Redirection::Write { target, .. } => self.add(&mut command, target, Role::Output),
                Redirection::HereDocument(document) => {
                    command.words.push(Word { role: Role::Document, ..document.body.get().into() });
                }
            }
        }
        self.push(command);
    }

    fn push(&mut self, command: Command) {
        if !command.words.is_empty() {
            self.commands.push(command);
        }
    }

    /// Fills in `command`, or for a compound command lists its parts.
    fn node(&mut self, node: &Node, command: &mut Command) {
        match node {
            Node::Simple(Simple { assignments, words, .. }) => {
                for Assignment { name, appends, value } in assignments {
                    match value {
                        Value::Scalar(parts) => {
                            let mut word = Word::from(format!("{name}{}=", if *appends { "+" } else { "" }).as_str());
                            self.spell(parts, &mut word, &mut command.inner);
                            command.words.push(word);
                        }
                        Value::Array(items) => self.items(items, Kind::Data),
                    }
                }
                for word in words {
                    self.add(command, word, Role::Argument);
                }
            }
            Node::Group(list) => {
                self.push(Command { words: vec!["{".into()], ..Command::default() });
                self.list(list);
            }
            Node::Subshell(list) => self.list(list),
            Node::If { branches, otherwise } => {
                branches.iter().for_each(|branch| self.branch(branch));
                self.list(otherwise);
            }
            Node::While { branch, .. } => self.branch(branch),
            Node::Case { subject, arms } => {
                self.items([subject], Kind::Data);
                for arm in arms {
                    arm.patterns.iter().for_each(|pattern| self.items([pattern], Kind::Data));
                    self.list(&arm.body);
                }
            }
            Node::Test(words) => self.items(words.iter().filter(|word| !is_operator(word)), Kind::Data),
            Node::For { items, body, .. } => {
                self.items(items, Kind::Simple);
                self.list(body);
            }
            Node::Function { body, .. } => {
                let inner = self.apart(|reader| reader.text(body, reader.depth + 1));
                self.push(Command { kind: Kind::Data, words: vec![":".into()], inner, has_alternative: false });
            }
            Node::Words(words) => self.items(words, Kind::Data),
        }
    }

    fn branch(&mut self, branch: &Branch) {
        self.list(&branch.condition);
        self.list(&branch.body);
    }

    /// Lists words that are expanded and not run, as the arguments of `:`.
    fn items<'w, 'a: 'w>(&mut self, items: impl IntoIterator<Item = &'w crate::Word<'a>>, kind: Kind) {
        let mut command = Command { kind, words: vec![":".into()], ..Command::default() };
        for item in items {
            self.add(&mut command, item, Role::Argument);
        }
        self.push(command);
    }

    fn add(&mut self, command: &mut Command, parts: &[Part], role: Role) {
        let starts_quoted = matches!(parts.first(), Some(Part::Quoted(_)));
        let mut word = Word { role, starts_quoted, ..Word::default() };
        self.spell(parts, &mut word, &mut command.inner);
        command.words.push(word);
    }

    /// Appends parts to a word, and the commands in them to `inner`.
    fn spell(&mut self, parts: &[Part], word: &mut Word, inner: &mut Vec<Command>) {
        for part in parts {
            match part {
                Part::Bare(text) | Part::Group(text) => word.text += text,
                Part::Quoted(text) => word.text += text,
                Part::Expansion { source: Source::Variable(name) | Source::Required(name), quoted } => {
                    word.text += &format!("${{{name}}}");
                    if !quoted {
                        word.unquoted_variables.push(name.to_string());
                    }
                }
                Part::Expansion { source: Source::Fallback(name, default), quoted } => {
                    let known = word.unquoted_variables.len();
                    word.unquoted_variables.push(name.to_string());
                    word.text += &format!("${{{name}:-");
                    self.spell(default, word, inner);
                    word.text.push('}');
                    if *quoted {
                        word.unquoted_variables.truncate(known);
                    }
                }
                Part::Expansion { source: Source::Trimmed(.., operand) | Source::Edited(operand), .. } => {
                    word.text += UNKNOWN;
                    self.spell(operand, &mut Word::default(), inner);
                }
                Part::Pipe(list) | Part::Expansion { source: Source::Output(list), .. } => {
                    word.text += UNKNOWN;
                    inner.extend(self.apart(|reader| reader.list(list)));
                }
                Part::Expansion { source: Source::Backticks(text, _), .. } => {
                    word.text += UNKNOWN;
                    inner.extend(self.apart(|reader| reader.text(text, reader.depth + 1)));
                }
                Part::Expansion { source: Source::Arithmetic(_) | Source::Modified(..), .. } => word.text += UNKNOWN,
            }
        }
    }

    /// Returns the commands that `read` finds, and leaves them out of the list so far.
    fn apart(&mut self, read: impl FnOnce(&mut Self)) -> Vec<Command> {
        let outer = std::mem::take(&mut self.commands);
        read(self);
        std::mem::replace(&mut self.commands, outer)
    }
}

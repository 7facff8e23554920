//! Finds the calls in Python, JavaScript, Perl, Ruby and PHP that touch files, fetch addresses or start commands.
//!
//! This reads tokens, not grammar.

mod calls;
mod tokens;
mod values;

use crate::limits::Allowance;
use crate::{is_one_of, mark, path};
use calls::{Action, Call};
use tokens::{Token, Tokens};
use values::Values;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
    Php,
    Awk,
    Other,
}

pub enum Effect {
    /// The same as running this command.
    Run(Vec<String>),
    RunDownload,
    ForkBomb,
}

/// The effects of a piece of code, in order. They end early once the allowance is spent.
pub struct Script<'a> {
    code: &'a str,
    tokens: Tokens<'a>,
    /// The two tokens before the current one.
    previous: [Token<'a>; 2],
    values: Values<'a>,
    /// The latest path object or array, whose methods take no path of their own.
    receiver: String,
    /// The name that `import rmtree as name` gave.
    tree_deleter: &'a str,
}

impl Iterator for Script<'_> {
    type Item = Effect;

    fn next(&mut self) -> Option<Effect> {
        loop {
            let token = self.tokens.next()?;
            let effect = self.effect_of(token);
            self.previous = [self.previous[1], token];
            if effect.is_some() {
                return effect;
            }
        }
    }
}

impl<'a> Script<'a> {
    pub fn new(language: Language, code: &'a str, home: &'a str, allowance: &'a Allowance) -> Self {
        Self {
            code,
            tokens: Tokens { language, rest: code, allowance },
            previous: [Token::Sign(';'); 2],
            values: Values::new(language, home, allowance),
            receiver: mark::UNKNOWN.into(),
            tree_deleter: "",
        }
    }

    fn effect_of(&mut self, token: Token<'a>) -> Option<Effect> {
        match (token, self.tokens.language) {
            (Token::Name(name), _) => self.name(name),
            (Token::Sign('['), Language::JavaScript) => {
                let items = self.tokens.clone().until(|token| matches!(token, Token::Sign('[' | ']')));
                self.receiver = self.values.list(&items).join(&mark::NEXT.to_string());
                None
            }
            (Token::Text(text), language) if self.is_command(text, language) => {
                Some(Effect::Run(vec!["sh".into(), "-c".into(), self.values.literal(text, false)]))
            }
            _ => None,
        }
    }

    /// Whether the string just read is in backticks that run it, as in Perl or after Bun's `$`.
    fn is_command(&self, text: &str, language: Language) -> bool {
        let read = &self.code[..self.code.len() - self.tokens.rest.len()];
        let before = read.strip_suffix('`').and_then(|read| read.strip_suffix(text));
        match language {
            Language::Perl | Language::Ruby | Language::Php => before.is_some(),
            Language::JavaScript => before.is_some_and(|before| before.ends_with("$`")),
            _ => false,
        }
    }

    fn name(&mut self, name: &'a str) -> Option<Effect> {
        let mut ahead = self.tokens.clone();
        let is_assigned = ahead.rest.trim_ascii_start().starts_with('=');
        match (self.previous, name) {
            ([_, Token::Name("def" | "function" | "sub" | "import")], _) => {}
            (_, "while" | "loop") if is_fork_loop(ahead.clone()) => return Some(Effect::ForkBomb),
            (_, "for") => self.values.bind_loop(ahead),
            ([Token::Name("rmtree"), Token::Name("as")], _) => self.tree_deleter = name,
            ([_, Token::Name("as")], _) => self.values.set(name, self.receiver.clone()),
            ([_, before], _) if is_assigned && !matches!(before, Token::Sign('.' | '(' | ',')) => {
                ahead.next();
                self.values.set(name, self.values.of(&ahead.statement()));
            }
            (_, "TemporaryDirectory") => self.receiver = path::NEW_TEMP_FILE.into(),
            (_, "Path") => {
                let mut path = ahead.statement();
                let is_use =
                    |token: &Token| matches!(token, Token::Name(name) if is_one_of(name, "read_* write_* unlink open"));
                path.truncate(path.iter().position(is_use).unwrap_or(path.len()));
                self.receiver = self.values.of(&path);
            }
            (_, "forEach") => {
                if let Some(Token::Name(item)) = ahead.take(2).find(|token| *token != Token::Sign('(')) {
                    self.values.set(item, self.receiver.clone());
                }
            }
            _ => return self.call(name),
        }
        None
    }

    fn call(&mut self, function: &'a str) -> Option<Effect> {
        let language = self.tokens.language;
        let object = match self.previous {
            [Token::Name(object), Token::Sign('.')] => object,
            [_, Token::Sign('.')] => "()",
            _ => "",
        };
        let is_alias = function == self.tree_deleter && object.is_empty();
        let action = if is_alias { Action::DeleteTree } else { Action::of(language, object, function)? };
        let mut ahead = self.tokens.clone();
        let arguments = match (ahead.next()?, language) {
            (Token::Sign('('), _) => ahead,
            (Token::Text(_) | Token::Name(_), Language::Perl | Language::Ruby) => self.tokens.clone(),
            _ => return None,
        };
        if matches!(action, Action::DeleteTree | Action::Delete) {
            self.bind_comprehension();
        }
        Call { action, object, function, arguments }.effect(&self.values, &self.receiver)
    }

    /// A comprehension names its variable after using it.
    fn bind_comprehension(&mut self) {
        let mut line = self.tokens.clone();
        let ends_search = |token: &Token| matches!(token, Token::Sign('\n' | ';') | Token::Name("for"));
        if line.find(ends_search) == Some(Token::Name("for")) {
            self.values.bind_loop(line);
        }
    }
}

/// Whether a `while` is endless and forks at once, or has `fork` as its condition.
fn is_fork_loop(tokens: Tokens) -> bool {
    let names = tokens.take(12).filter_map(|token| match token {
        Token::Name(name) => Some(name),
        _ => None,
    });
    let mut names = names.skip_while(|name| is_one_of(name, "True true 1 os do pcntl"));
    matches!(names.next(), Some("fork" | "pcntl_fork"))
}

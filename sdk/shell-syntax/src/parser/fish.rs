//! The grammar of fish. Its simple commands and redirections are read like those of POSIX shell.

use super::word::{ends_word, push_quoted};
use super::*;

impl<'a> Parser<'a> {
    /// The next pipeline, or `None` where a list ends.
    pub(super) fn fish_statement(&mut self) -> Result<Option<Statement<'a>>> {
        self.skip_separators();
        if matches!(self.peek(), None | Some(b')')) || matches!(self.keyword(), "end" | "else" | "case" | "}") {
            return Ok(None);
        }
        // The statement before has taken note of these.
        _ = self.eat_keyword("and") || self.eat_keyword("or");
        let mut is_negated = false;
        loop {
            if self.eat_keyword("not") || self.eat_keyword("!") {
                is_negated = !is_negated;
            } else if !self.eat_keyword("time") {
                break;
            }
            self.count()?;
        }
        let mut stages = vec![self.fish_stage()?];
        while self.peek_at(1) != Some(b'|') && self.eat("|") || self.eat("&|") {
            self.skip_lines();
            stages.push(self.fish_stage()?);
        }
        Ok(Some(Statement { stages, then: self.fish_separator()?, is_negated }))
    }

    fn fish_separator(&mut self) -> Result<Then> {
        if self.eat("&&") {
            return Ok(Then::And);
        } else if self.eat("||") {
            return Ok(Then::Or);
        } else if self.eat("&") {
            return Ok(Then::Background);
        } else if !matches!(self.peek(), None | Some(b'\n' | b';' | b')' | b'}')) {
            return Err(self.unexpected());
        }
        self.skip_separators();
        Ok(match self.keyword() {
            "and" => Then::And,
            "or" => Then::Or,
            _ => Then::Next,
        })
    }

    fn skip_separators(&mut self) {
        self.skip_lines();
        while self.eat(";") {
            self.skip_lines();
        }
    }

    fn fish_list(&mut self) -> Result<List<'a>> {
        self.nested(|parser| std::iter::from_fn(|| parser.fish_statement().transpose()).collect())
    }

    fn fish_block(&mut self, closer: &str) -> Result<List<'a>> {
        let list = self.fish_list()?;
        self.expect(closer, "`end`").map(|()| list)
    }

    fn fish_stage(&mut self) -> Result<Stage<'a>> {
        self.count()?;
        self.skip_blanks();
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Result<Node<'a>> = match keyword {
            "begin" => |parser| parser.fish_block("end").map(Node::Group),
            "{" => |parser| parser.fish_block("}").map(Node::Group),
            "if" => Self::fish_if,
            "while" => Self::fish_while,
            "for" => Self::fish_for,
            "switch" => Self::fish_switch,
            "function" => Self::fish_function,
            _ => return self.simple(),
        };
        self.at += keyword.len();
        let mut stage = Stage::from(parse(self)?);
        while self.redirection(&mut stage.redirections)? {}
        Ok(stage)
    }

    /// A condition, which is one statement and those that `and` or `or` join to it, and then a body.
    fn fish_branch(&mut self) -> Result<Branch<'a>> {
        let mut condition: List = Vec::new();
        while condition.last().is_none_or(|last| matches!(last.then, Then::And | Then::Or)) {
            condition.push(self.nested(Self::fish_statement)?.ok_or(Error::Expected("a command"))?);
        }
        Ok(Branch { condition, body: self.fish_list()? })
    }

    fn fish_if(&mut self) -> Result<Node<'a>> {
        let mut branches = vec![self.fish_branch()?];
        while self.eat_keyword("else") {
            if !self.eat_keyword("if") {
                return Ok(Node::If { branches, otherwise: self.fish_block("end")? });
            }
            branches.push(self.fish_branch()?);
        }
        self.expect("end", "`end`")?;
        Ok(Node::If { branches, otherwise: Vec::new() })
    }

    fn fish_while(&mut self) -> Result<Node<'a>> {
        let branch = self.fish_branch()?;
        self.expect("end", "`end`")?;
        Ok(Node::While { branch, is_until: false })
    }

    fn fish_for(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let name = self.take_while(is_name_byte);
        self.expect("in", "`in`")?;
        let items = self.words()?;
        Ok(Node::For { name, items, body: self.fish_block("end")? })
    }

    fn fish_switch(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let subject = self.word()?;
        self.skip_separators();
        let mut arms = Vec::new();
        while self.eat_keyword("case") {
            let patterns = self.words()?;
            arms.push(Arm { patterns, body: self.fish_list()? });
        }
        self.expect("end", "`end`")?;
        Ok(Node::Case { subject, arms })
    }

    fn fish_function(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let name = self.take_while(|byte| !ends_word(byte));
        // Its options, such as a description, run nothing.
        self.words()?;
        let start = self.at;
        self.fish_list()?;
        let body = &self.text[start..self.at];
        self.expect("end", "`end`")?;
        Ok(Node::Function { name, body, start })
    }

    /// The next word, which is empty if an operator or a blank comes first.
    pub(super) fn fish_word(&mut self) -> Result<Word<'a>> {
        let mut word = Vec::new();
        while let Some(byte) = self.peek() {
            match byte {
                b'(' => word.push(self.fish_substitution(false)?),
                _ if ends_word(byte) => break,
                b'\'' | b'"' => self.fish_string(byte, &mut word)?,
                b'\\' if self.eat("\\\n") => {}
                b'\\' => {
                    self.at += 1;
                    let text = match self.take_char() {
                        "n" => "\n",
                        "t" => "\t",
                        other => other,
                    };
                    push_quoted(&mut word, text.into());
                }
                b'$' => word.push(self.fish_expansion(false)?),
                b'{' if self.at_braced_variable() => {
                    self.at += 1;
                    word.push(self.fish_expansion(false)?);
                    self.at += 1;
                }
                b'{' => word.push(Part::Bare(self.take(1))),
                _ => word.push(Part::Bare(self.take_while(|byte| !ends_word(byte) && !b"'\"\\${".contains(&byte)))),
            }
            self.count()?;
        }
        Ok(word)
    }

    /// Whether `{$name}` comes next, whose braces only end the name.
    fn at_braced_variable(&self) -> bool {
        let name = self.rest().strip_prefix("{$").unwrap_or_default();
        name.bytes().find(|byte| !is_name_byte(*byte)) == Some(b'}')
    }

    fn fish_string(&mut self, quote: u8, word: &mut Word<'a>) -> Result<()> {
        let is_special = |byte| byte == quote || byte == b'\\' || byte == b'$' && quote == b'"';
        self.at += 1;
        push_quoted(word, "".into());
        loop {
            push_quoted(word, self.take_while(|byte| !is_special(byte)).into());
            match self.peek() {
                None => return Err(Error::Expected("a closing quote")),
                Some(b'\\') if self.peek_at(1).is_some_and(is_special) => push_quoted(word, self.take(2)[1..].into()),
                Some(b'\\') => push_quoted(word, self.take(1).into()),
                Some(b'$') => {
                    self.count()?;
                    word.push(self.fish_expansion(true)?);
                }
                Some(_) => {
                    self.at += 1;
                    return Ok(());
                }
            }
        }
    }

    fn fish_expansion(&mut self, quoted: bool) -> Result<Part<'a>> {
        self.at += 1;
        if self.peek() == Some(b'(') {
            return self.fish_substitution(quoted);
        }
        let name = self.take_while(is_name_byte);
        let source = match (name, self.fish_index()?) {
            ("argv", None) => Source::Variable("@"),
            ("argv", Some(index)) if index.bytes().all(|byte| byte.is_ascii_digit()) => Source::Variable(index),
            (_, None) => Source::Variable(name),
            (_, Some(_)) => Source::Edited(Vec::new()),
        };
        // No value is split at its blanks.
        Ok(Part::Expansion { source, quoted: true })
    }

    fn fish_substitution(&mut self, quoted: bool) -> Result<Part<'a>> {
        self.at += 1;
        let list = self.fish_list()?;
        self.close_parenthesis()?;
        self.fish_index()?;
        Ok(Part::Expansion { source: Source::Output(list), quoted })
    }

    /// What stands in the `[1..3]` after a variable or a substitution.
    fn fish_index(&mut self) -> Result<Option<&'a str>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let start = self.at;
        self.take_while(|byte| !matches!(byte, b']' | b'('));
        // An index that runs a command is left to be read as more of the word.
        if self.peek() == Some(b'(') {
            return Ok(Some("("));
        }
        self.take_until("]", "`]`")?;
        Ok(Some(&self.text[start..self.at - 1]))
    }
}

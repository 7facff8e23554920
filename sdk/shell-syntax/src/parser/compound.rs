//! The compound commands of POSIX shell and Bash: groups, conditions, loops and functions.

use super::word::ends_word;
use super::*;

impl<'a> Parser<'a> {
    pub(super) fn compound(&mut self) -> Result<Option<Node<'a>>> {
        self.skip_blanks();
        if let Some(arithmetic) = self.arithmetic(false) {
            // Without an operator, `sh` may well read it as two subshells.
            if let Part::Expansion { source: Source::Arithmetic(text), .. } = &arithmetic
                && text.contains(['+', '<', '>', '='])
            {
                self.note(BashSyntax::DoubleParentheses);
            }
            return Ok(Some(Node::Words(vec![vec![arithmetic]])));
        }
        if let Some(node) = self.zsh_compound()? {
            return Ok(Some(node));
        }
        if self.eat("(") {
            let list = self.list()?;
            self.close_parenthesis()?;
            return Ok(Some(Node::Subshell(list)));
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Result<Node<'a>> = match keyword {
            "{" => Self::group,
            "if" => Self::if_clause,
            "while" => |parser| parser.while_clause(false),
            "until" => |parser| parser.while_clause(true),
            "for" | "select" => Self::for_clause,
            "case" => Self::case_clause,
            "[[" => Self::test_clause,
            "function" => Self::named_function,
            "coproc" => Self::coprocess,
            _ => return Ok(None),
        };
        self.at += keyword.len();
        parse(self).map(Some)
    }

    /// What follows `{`.
    pub(super) fn braced_list(&mut self) -> Result<List<'a>> {
        self.open_braces += 1;
        let list = self.list_until("}", "`}`");
        self.open_braces -= 1;
        list
    }

    fn group(&mut self) -> Result<Node<'a>> {
        let mut list = self.braced_list()?;
        if self.is_zsh() && self.eat_keyword("always") {
            self.expect("{", "`{`")?;
            list.extend(self.braced_list()?);
        }
        Ok(Node::Group(list))
    }

    fn if_clause(&mut self) -> Result<Node<'a>> {
        let mut branches = Vec::new();
        let mut has_then = true;
        while branches.is_empty() || self.eat_keyword("elif") {
            let (condition, is_short) = self.condition()?;
            has_then = self.eat_keyword("then");
            let body = match has_then {
                true => self.list()?,
                false if is_short => self.short_body()?,
                false => return Err(Error::Expected("`then`")),
            };
            branches.push(Branch { condition, body });
        }
        let mut otherwise = Vec::new();
        if self.eat_keyword("else") {
            otherwise = if has_then { self.list()? } else { self.short_body()? };
        }
        if has_then {
            self.expect("fi", "`fi`")?;
        }
        Ok(Node::If { branches, otherwise })
    }

    fn while_clause(&mut self, is_until: bool) -> Result<Node<'a>> {
        let (condition, is_short) = self.condition()?;
        let body = self.loop_body(is_short)?;
        Ok(Node::While { branch: Branch { condition, body }, is_until })
    }

    fn for_clause(&mut self) -> Result<Node<'a>> {
        let (name, items) = self.loop_header()?;
        let body = self.loop_body(self.is_zsh())?;
        Ok(Node::For { name, items, body })
    }

    /// The variable of a `for`, and its items.
    pub(super) fn loop_header(&mut self) -> Result<(&'a str, Vec<Word<'a>>)> {
        self.skip_blanks();
        let header = match self.arithmetic(false) {
            Some(header) => ("", vec![vec![header]]),
            None => {
                let name = self.take_while(is_name_byte);
                self.skip_further_loop_variables();
                self.skip_lines();
                if self.eat_keyword("in") {
                    (name, self.words()?)
                } else if self.is_zsh() && self.eat("(") {
                    (name, self.words_in_parentheses()?)
                } else {
                    (name, vec![all_arguments()])
                }
            }
        };
        self.skip_blanks();
        self.eat(";");
        Ok(header)
    }

    /// With `may_be_short`, it may be one of zsh's, which lack `do` and `done`.
    pub(super) fn loop_body(&mut self, may_be_short: bool) -> Result<List<'a>> {
        self.skip_lines();
        if self.eat_keyword("do") {
            self.list_until("done", "`done`")
        } else if may_be_short || self.keyword() == "{" {
            self.short_body()
        } else {
            Err(Error::Expected("`do`"))
        }
    }

    fn case_clause(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let subject = self.word()?;
        self.skip_lines();
        let closer = if self.is_zsh() && self.eat_keyword("{") {
            "}"
        } else {
            self.expect("in", "`in`")?;
            "esac"
        };
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.eat_keyword(closer) {
                return Ok(Node::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = self.words()?;
            while self.eat("|") {
                patterns.extend(self.words()?);
                self.count()?;
            }
            self.close_parenthesis()?;
            arms.push(Arm { patterns, body: self.list()? });
            self.take_while(|byte| matches!(byte, b';' | b'&' | b'|'));
        }
    }

    fn test_clause(&mut self) -> Result<Node<'a>> {
        self.note(BashSyntax::DoubleBrackets);
        let mut words = Vec::new();
        loop {
            let between = self.take_while(ends_word);
            if !between.trim_ascii().is_empty() {
                words.push(vec![Part::Bare(between.trim_ascii())]);
            }
            // A `#` next to a parenthesis is part of a pattern, and starts no comment.
            if between.ends_with(['(', ')', '|']) && !self.take_while(|byte| byte == b'#').is_empty() {
                continue;
            }
            if self.eat_keyword("]]") {
                return Ok(Node::Test(words));
            }
            if self.peek().is_none() {
                return Err(Error::Expected("`]]`"));
            }
            let start = self.at;
            words.push(self.word()?);
            if self.at == start {
                return Err(self.unexpected());
            }
        }
    }

    fn coprocess(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let name = self.rest().bytes().take_while(|byte| is_name_byte(*byte));
        let length = name.count();
        if self.rest()[length..].starts_with(" {") {
            self.at += length;
        }
        let statement = Statement::from(self.nested(Self::stage)?);
        Ok(Node::Group(vec![Statement { then: Then::Background, ..statement }]))
    }

    fn named_function(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        if self.zsh != Zsh::Never && self.keyword() == "{" {
            return self.anonymous_function();
        }
        let name = self.take_while(|byte| !ends_word(byte));
        // In zsh, one body may have several names.
        self.skip_blanks();
        while self.is_zsh() && !self.take_while(|byte| !ends_word(byte) && byte != b'{').is_empty() {
            self.skip_blanks();
        }
        self.eat_empty_parentheses();
        self.function(name)
    }

    pub(super) fn function(&mut self, name: &'a str) -> Result<Node<'a>> {
        self.skip_lines();
        let start = self.at;
        self.nested(Self::stage)?;
        let body = &self.text[start..self.at];
        Ok(Node::Function { name, body, start })
    }
}

/// The word `"$@"`.
fn all_arguments<'a>() -> Word<'a> {
    vec![Part::Expansion { source: Source::Variable("@"), quoted: true }]
}

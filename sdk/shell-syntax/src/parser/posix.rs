//! The grammar of POSIX shell and Bash, above the level of words.

use super::word::ends_word;
use super::*;

impl<'a> Parser<'a> {
    /// The next pipeline, or `None` where a list ends.
    pub(super) fn statement(&mut self) -> Result<Option<Statement<'a>>> {
        let Some(mut statement) = self.pipeline()? else {
            return Ok(None);
        };
        statement.then = self.separator()?.ok_or_else(|| self.unexpected())?;
        Ok(Some(statement))
    }

    /// A statement without the operator after it.
    pub(super) fn pipeline(&mut self) -> Result<Option<Statement<'a>>> {
        self.skip_lines();
        while self.is_zsh() && !self.at_end_of_arm() && self.eat(";") {
            self.skip_lines();
        }
        if matches!(self.peek(), None | Some(b')' | b';')) || self.at_closer() {
            return Ok(None);
        }
        let mut is_negated = false;
        loop {
            if self.eat_keyword("!") {
                is_negated = !is_negated;
                // With Bash's extended globs, `!(a)` is the name of a program.
                self.has_estimated |= self.peek() == Some(b'(');
            } else if !self.eat_time() {
                break;
            }
            self.count()?;
        }
        let mut stages = vec![self.stage()?];
        while self.peek_at(1) != Some(b'|') && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            stages.push(self.stage()?);
        }
        Ok(Some(Statement { stages, then: Then::Next, is_negated }))
    }

    /// Reads what ends a pipeline. Gives `None` if something else comes first.
    pub(super) fn separator(&mut self) -> Result<Option<Then>> {
        let then = if self.eat("&&") {
            Then::And
        } else if self.eat("||") {
            Then::Or
        } else if self.eat("&") {
            self.skip_disowning();
            Then::Background
        } else {
            match self.peek() {
                None | Some(b'\n' | b')') => {}
                _ if self.at_end_of_arm() || self.at_closer() => {}
                Some(b';') => self.at += 1,
                _ => return Ok(None),
            }
            Then::Next
        };
        self.skip_lines();
        if matches!(then, Then::And | Then::Or) && self.peek().is_none() {
            return Err(Error::Expected("a command"));
        }
        Ok(Some(then))
    }

    fn at_end_of_arm(&self) -> bool {
        matches!((self.peek(), self.peek_at(1)), (Some(b';'), Some(b';' | b'&' | b'|')))
    }

    fn at_closer(&self) -> bool {
        matches!(self.peek(), Some(b't' | b'e' | b'f' | b'd' | b'}'))
            && match self.keyword() {
                "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}" => true,
                "end" => self.is_zsh(),
                _ => false,
            }
    }

    /// Before a simple command, `time` is left to be unwrapped like the program of that name.
    fn eat_time(&mut self) -> bool {
        const COMPOUNDS: [&str; 7] = ["{", "(", "for ", "while ", "until ", "if ", "case "];
        let is_compound = |rest: &str| COMPOUNDS.iter().any(|start| rest.starts_with(start));
        let timed = self.rest().strip_prefix("time").map(str::trim_start);
        timed.is_some_and(is_compound) && self.eat_keyword("time")
    }

    pub(super) fn list(&mut self) -> Result<List<'a>> {
        self.nested(|parser| std::iter::from_fn(|| parser.statement().transpose()).collect())
    }

    pub(super) fn list_until(&mut self, closer: &str, missing: &'static str) -> Result<List<'a>> {
        let list = self.list()?;
        self.expect(closer, missing).map(|()| list)
    }

    pub(super) fn stage(&mut self) -> Result<Stage<'a>> {
        self.count()?;
        let Some(node) = self.compound()? else {
            return self.simple();
        };
        let mut stage = Stage::from(node);
        while self.redirection(&mut stage.redirections)? {}
        Ok(stage)
    }

    fn compound(&mut self) -> Result<Option<Node<'a>>> {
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

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        if self.peek() != Some(b'(') {
            return false;
        }
        let after = self.rest()[1..].trim_start().strip_prefix(')');
        after.is_some_and(|after| {
            self.at = self.text.len() - after.len();
            true
        })
    }

    pub(super) fn simple(&mut self) -> Result<Stage<'a>> {
        let (mut simple, mut redirections) = (Simple::default(), Vec::new());
        let (mut is_export, mut is_local) = (false, false);
        loop {
            if self.redirection(&mut redirections)? {
                continue;
            }
            let is_first = simple.words.is_empty();
            if is_first && let Some(assignment) = self.assignment()? {
                if is_export {
                    simple.exports.push(assignment.name);
                } else if is_local {
                    simple.locals.push(assignment.name);
                }
                simple.assignments.push(assignment);
                continue;
            }
            let start = self.at;
            let word = self.word()?;
            // In zsh too, `name(x)` is no command.
            if is_first && matches!(word[..], [Part::Bare(name), Part::Group(_)] if is_name(name)) {
                return Err(Error::Unexpected('('));
            }
            let span = start..self.at;
            match word[..] {
                [] => break,
                [Part::Bare(name)]
                    if (is_first || self.is_zsh()) && self.shell != Shell::Fish && self.eat_empty_parentheses() =>
                {
                    return self.function(name).map(Stage::from);
                }
                [Part::Bare(name)] if is_first && is_declarer(name) => {
                    simple.declares = true;
                    is_export = name == "export";
                    is_local = matches!(name, "local" | "declare" | "typeset");
                    if matches!(name, "declare" | "typeset") {
                        self.note(BashSyntax::Declare);
                    }
                }
                [Part::Bare(name)] if is_export => simple.exports.push(name),
                [Part::Bare(name)] if is_local => simple.locals.push(name),
                [Part::Bare(_)] if simple.declares => {}
                _ if simple.declares && is_first => {
                    simple.add_word(vec![Part::Bare(":")], start..start);
                    simple.add_word(word, span);
                }
                _ => simple.add_word(word, span),
            }
        }
        if simple.words.is_empty() && simple.assignments.is_empty() && redirections.is_empty() && !simple.declares {
            return Err(self.unexpected());
        }
        Ok(Stage { node: Node::Simple(simple), redirections })
    }

    /// The words and redirections up to the next operator, whatever the grammar says. This reads text that
    /// is not valid shell, such as code in another language.
    pub(crate) fn next_loose_command(&mut self) -> Option<Stage<'a>> {
        self.peek()?;
        let mut simple = Simple::default();
        let mut redirections = Vec::new();
        self.pieces = 0;
        loop {
            self.skip_blanks();
            let start = self.at;
            match self.redirection(&mut redirections) {
                Ok(true) => continue,
                Ok(false) | Err(_) => self.at = start,
            }
            match self.word() {
                Ok(word) if !word.is_empty() => simple.add_word(word, start..self.at),
                // An operator, or a quote that is never closed, ends the command.
                Ok(_) | Err(_) => {
                    self.at = start;
                    self.take_char();
                    self.pending.clear();
                    return Some(Stage { node: Node::Simple(simple), redirections });
                }
            }
        }
    }

    fn assignment(&mut self) -> Result<Option<Assignment<'a>>> {
        let start = self.at;
        let name = self.take_while(is_name_byte);
        let indexed = self.eat("[") && {
            self.skip_subscript_flags();
            self.take_while(|byte| !matches!(byte, b']' | b'`') && !ends_word(byte));
            self.eat("]")
        };
        let appends = self.eat("+") || indexed;
        if !is_name(name) || !self.eat("=") {
            self.at = start;
            return Ok(None);
        }
        self.count()?;
        self.has_estimated |= indexed;
        let value = if self.shell != Shell::Fish && self.eat("(") {
            Value::Array(self.words_in_parentheses()?)
        } else {
            Value::Scalar(self.word()?)
        };
        Ok(Some(Assignment { name, appends, value }))
    }

    /// The words from after a `(` to its `)`.
    fn words_in_parentheses(&mut self) -> Result<Vec<Word<'a>>> {
        let mut items = self.words()?;
        while self.peek() == Some(b'\n') {
            self.skip_lines();
            items.extend(self.words()?);
        }
        self.close_parenthesis()?;
        Ok(items)
    }

    pub(super) fn words(&mut self) -> Result<Vec<Word<'a>>> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            match self.word()? {
                word if word.is_empty() => return Ok(words),
                word => words.push(word),
            }
        }
    }

    /// The next word, cut short if it is too long to be a keyword.
    pub(super) fn keyword(&self) -> &'a str {
        let mut length = 0;
        while length <= "function".len() && self.peek_at(length).is_some_and(|byte| !ends_word(byte)) {
            length += 1;
        }
        self.text.get(self.at..self.at + length).unwrap_or("")
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.peek() == keyword.bytes().next() && self.keyword() == keyword && self.eat(keyword)
    }

    pub(super) fn expect(&mut self, keyword: &str, missing: &'static str) -> Result<()> {
        let found = self.eat_keyword(keyword);
        found.then_some(()).ok_or(Error::Expected(missing))
    }

    #[inline(always)]
    pub(super) fn skip_blanks(&mut self) {
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\r' | b'#' | b'\\')) {
            self.skip_blanks_and_comments();
        }
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\r') => self.at += 1,
                Some(b'#') => _ = self.take_while(|byte| byte != b'\n'),
                Some(b'\\') if self.eat("\\\n") || self.eat("\\\r\n") => {}
                _ => return,
            }
        }
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            if !self.pending.is_empty() {
                self.read_here_documents();
            }
            self.skip_blanks();
        }
    }
}

/// The word `"$@"`.
fn all_arguments<'a>() -> Word<'a> {
    vec![Part::Expansion { source: Source::Variable("@"), quoted: true }]
}

fn is_declarer(word: &str) -> bool {
    matches!(word, "export" | "local" | "declare" | "readonly" | "typeset")
}

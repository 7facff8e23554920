//! The grammar of POSIX shell and Bash, above the level of words.

use super::word::ends_word;
use super::*;

impl<'a> Parser<'a> {
    /// The next pipeline, or `None` where a list ends.
    pub(super) fn statement(&mut self) -> Result<Option<Statement<'a>>> {
        self.skip_lines();
        if matches!(self.peek(), None | Some(b')' | b';')) || self.at_closer() {
            return Ok(None);
        }
        while self.eat_keyword("!") || self.eat_time() {
            // With Bash's extended globs, `!(a)` is the name of a program.
            self.has_estimated |= self.text[..self.at].ends_with('!') && self.peek() == Some(b'(');
            self.count()?;
        }
        let mut stages = vec![self.stage()?];
        while self.peek_at(1) != Some(b'|') && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            stages.push(self.stage()?);
        }
        let then = if self.eat("&&") {
            Then::And
        } else if self.eat("||") {
            Then::Or
        } else if self.eat("&") {
            Then::Background
        } else {
            match (self.peek(), self.peek_at(1)) {
                (Some(b';'), Some(b';' | b'&')) | (None | Some(b'\n' | b')'), _) => {}
                (Some(b';'), _) => self.at += 1,
                _ if self.at_closer() => {}
                _ => return Err(self.unexpected()),
            }
            Then::Next
        };
        self.skip_lines();
        if matches!(then, Then::And | Then::Or) && self.peek().is_none() {
            return Err(Error::Expected("a command"));
        }
        Ok(Some(Statement { stages, then }))
    }

    fn at_closer(&self) -> bool {
        matches!(self.peek(), Some(b't' | b'e' | b'f' | b'd' | b'}'))
            && matches!(self.keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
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

    fn list_until(&mut self, closer: &str, missing: &'static str) -> Result<List<'a>> {
        let list = self.list()?;
        self.expect(closer, missing).map(|()| list)
    }

    fn stage(&mut self) -> Result<Stage<'a>> {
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
        if self.eat("(") {
            let list = self.list()?;
            self.close_parenthesis()?;
            return Ok(Some(Node::Subshell(list)));
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Result<Node<'a>> = match keyword {
            "{" => |parser| parser.list_until("}", "`}`").map(Node::Group),
            "if" => Self::if_clause,
            "while" | "until" => Self::while_clause,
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

    fn if_clause(&mut self) -> Result<Node<'a>> {
        let mut nodes = Vec::new();
        while nodes.is_empty() || self.eat_keyword("elif") {
            nodes.push(Node::Condition(self.list_until("then", "`then`")?));
            nodes.push(Node::Branch(self.list()?));
        }
        if self.eat_keyword("else") {
            nodes.push(Node::Branch(self.list()?));
        }
        self.expect("fi", "`fi`").map(|()| Node::Sequence(nodes))
    }

    fn while_clause(&mut self) -> Result<Node<'a>> {
        let condition = Node::Condition(self.list()?);
        let body = Node::Branch(self.loop_body()?);
        Ok(Node::Sequence(vec![condition, body]))
    }

    fn for_clause(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let (name, items) = match self.arithmetic(false) {
            Some(header) => ("", vec![vec![header]]),
            None => {
                let name = self.take_while(is_name_byte);
                self.skip_lines();
                if self.eat_keyword("in") {
                    (name, self.words()?)
                } else {
                    let source = Source::Variable("@");
                    let quoted = true;
                    (name, vec![vec![Part::Expansion { source, quoted }]])
                }
            }
        };
        self.skip_blanks();
        self.eat(";");
        let body = self.loop_body()?;
        Ok(Node::For { name, items, body })
    }

    fn loop_body(&mut self) -> Result<List<'a>> {
        self.skip_lines();
        if self.eat_keyword("{") {
            return self.list_until("}", "`}`");
        }
        self.expect("do", "`do`")?;
        self.list_until("done", "`done`")
    }

    fn case_clause(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let mut nodes = vec![Node::Words(vec![self.word()?])];
        self.skip_lines();
        self.expect("in", "`in`")?;
        loop {
            self.skip_lines();
            if self.eat_keyword("esac") {
                return Ok(Node::Sequence(nodes));
            }
            self.eat("(");
            nodes.push(Node::Words(self.words()?));
            while self.eat("|") {
                nodes.push(Node::Words(self.words()?));
                self.count()?;
            }
            self.close_parenthesis()?;
            nodes.push(Node::Branch(self.list()?));
            self.take_while(|byte| matches!(byte, b';' | b'&'));
        }
    }

    fn test_clause(&mut self) -> Result<Node<'a>> {
        self.note(BashSyntax::DoubleBrackets);
        let mut words = Vec::new();
        loop {
            self.take_while(ends_word);
            if self.eat_keyword("]]") {
                return Ok(Node::Words(words));
            }
            if self.peek().is_none() {
                return Err(Error::Expected("`]]`"));
            }
            words.push(self.word()?);
        }
    }

    fn coprocess(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let name = self.rest().bytes().take_while(|byte| is_name_byte(*byte));
        let length = name.count();
        if self.rest()[length..].starts_with(" {") {
            self.at += length;
        }
        let stages = vec![self.nested(Self::stage)?];
        let then = Then::Background;
        Ok(Node::Group(vec![Statement { stages, then }]))
    }

    fn named_function(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let name = self.take_while(|byte| !ends_word(byte));
        self.eat_empty_parentheses();
        self.function(name)
    }

    fn function(&mut self, name: &'a str) -> Result<Node<'a>> {
        self.skip_lines();
        let start = self.at;
        self.nested(Self::stage)?;
        let body = &self.text[start..self.at];
        Ok(Node::Function { name, body, start })
    }

    fn eat_empty_parentheses(&mut self) -> bool {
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

    fn simple(&mut self) -> Result<Stage<'a>> {
        let (mut simple, mut redirections) = (Simple::default(), Vec::new());
        let mut is_export = false;
        loop {
            if self.redirection(&mut redirections)? {
                continue;
            }
            let is_first = simple.words.is_empty();
            if is_first && let Some(assignment) = self.assignment()? {
                if is_export {
                    simple.exports.push(assignment.name);
                }
                simple.assignments.push(assignment);
                continue;
            }
            let start = self.at;
            let word = self.word()?;
            let span = start..self.at;
            match word[..] {
                [] => break,
                [Part::Bare(name)] if is_first && self.eat_empty_parentheses() => {
                    return self.function(name).map(Stage::from);
                }
                [Part::Bare(name)] if is_first && is_declarer(name) => {
                    simple.declares = true;
                    is_export = name == "export";
                    if matches!(name, "declare" | "typeset") {
                        self.note(BashSyntax::Declare);
                    }
                }
                [Part::Bare(name)] if is_export => simple.exports.push(name),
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
        let value = if self.eat("(") {
            let mut items = self.words()?;
            while self.peek() == Some(b'\n') {
                self.skip_lines();
                items.extend(self.words()?);
            }
            self.close_parenthesis()?;
            Value::Array(items)
        } else {
            Value::Scalar(self.word()?)
        };
        Ok(Some(Assignment { name, appends, value }))
    }

    fn words(&mut self) -> Result<Vec<Word<'a>>> {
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
    fn keyword(&self) -> &'a str {
        let mut length = 0;
        while length <= "function".len() && self.peek_at(length).is_some_and(|byte| !ends_word(byte)) {
            length += 1;
        }
        self.text.get(self.at..self.at + length).unwrap_or("")
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.peek() == keyword.bytes().next() && self.keyword() == keyword && self.eat(keyword)
    }

    fn expect(&mut self, keyword: &str, missing: &'static str) -> Result<()> {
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

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            if !self.pending.is_empty() {
                self.read_here_documents();
            }
            self.skip_blanks();
        }
    }
}

fn is_declarer(word: &str) -> bool {
    matches!(word, "export" | "local" | "declare" | "readonly" | "typeset")
}

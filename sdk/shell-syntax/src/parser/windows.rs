//! The everyday subset of PowerShell and cmd.
//!
//! Every bracketed piece of PowerShell, be it a condition, a script block or an argument, is read
//! as a substitution. So its commands are seen, with no need to know the construct around it.

use super::word::push_quoted;
use super::*;

/// PowerShell refuses to set these variables, and goes on with the value that they had.
const READ_ONLY: [&str; 7] = ["home", "pshome", "host", "pid", "true", "false", "shellid"];

/// Whether a byte is mere text in both shells.
fn is_plain(byte: u8, quoted: bool) -> bool {
    match quoted {
        true => !matches!(byte, b'"' | b'`' | b'$' | b'%' | b'('),
        false => is_name_byte(byte) || !byte.is_ascii() || matches!(byte, b'-' | b'.' | b'/' | b'\\' | b':'),
    }
}

impl<'a> Parser<'a> {
    fn is_cmd(&self) -> bool {
        self.shell == Shell::Cmd
    }

    /// The next pipeline, or `None` where a list ends.
    pub(super) fn windows_statement(&mut self) -> Result<Option<Statement<'a>>> {
        let separators = if self.is_cmd() { "\n&@" } else { "\n;" };
        self.skip_windows_blanks(separators);
        if matches!(self.peek(), None | Some(b')' | b'}')) {
            return Ok(None);
        }
        let mut stages = vec![self.windows_stage()?];
        while !self.rest().starts_with("||") && self.eat("|") {
            self.skip_windows_blanks("\n");
            stages.push(self.windows_stage()?);
        }
        let then = if self.eat("||") {
            Then::Or
        } else {
            self.take_while(|byte| byte == b'&');
            Then::Next
        };
        Ok(Some(Statement { stages, then, is_negated: false }))
    }

    fn windows_list(&mut self, closer: &str) -> Result<List<'a>> {
        let list = self.nested(|parser| std::iter::from_fn(|| parser.windows_statement().transpose()).collect())?;
        let closed = self.eat(closer).then_some(list);
        closed.ok_or(Error::Expected("a closing bracket"))
    }

    fn windows_stage(&mut self) -> Result<Stage<'a>> {
        self.count()?;
        if !self.is_cmd()
            && let Some(node) = self.powershell_assignment()?
        {
            return Ok(node.into());
        }
        let (mut simple, mut redirections) = (Simple::default(), Vec::new());
        let is_call = !self.is_cmd() && (self.eat("&") || self.eat(". "));
        if !self.is_cmd() && !is_call && self.rest().starts_with(['$', '"', '\'', '(', '@']) {
            simple.add_word(vec![Part::Bare("echo")], self.at..self.at);
        }
        // The arguments of `[IO.File]::Delete(a, b)` are read like those of a command.
        let is_method = !self.is_cmd() && self.peek() == Some(b'[');
        let mut in_method = false;
        loop {
            self.skip_windows_blanks(",");
            if self.eat("2>&1") || self.eat("*>&1") || self.eat("1>&2") || self.eat(">&2") {
                continue;
            }
            let is_stdout = !self.eat("2>");
            if !is_stdout || self.eat(">") {
                let appends = self.eat(">");
                self.skip_windows_blanks("");
                let target = self.windows_word(false)?;
                redirections.push(Redirection::Write { target, is_stdout, appends });
            } else if self.eat("<") {
                self.skip_windows_blanks("");
                redirections.push(Redirection::Read(self.windows_word(false)?));
            } else if is_method && !in_method && self.eat("(") {
                in_method = true;
            } else if in_method && self.eat(")") {
                in_method = false;
            } else {
                let start = self.at;
                match self.windows_word(is_method && simple.words.is_empty())? {
                    word if word.is_empty() => break,
                    word => simple.add_word(word, start..self.at),
                }
            }
            self.count()?;
        }
        Ok(Stage { node: Node::Simple(simple), redirections })
    }

    /// `$name = ...`, or the `$name in ...` of a `foreach`.
    fn powershell_assignment(&mut self) -> Result<Option<Node<'a>>> {
        let start = self.at;
        let is_environment = self.rest().get(.."$env:".len()).is_some_and(|scope| scope.eq_ignore_ascii_case("$env:"));
        let name = self.eat("$").then(|| self.powershell_name());
        self.skip_windows_blanks("");
        let is_assigned = name.is_some() && (self.eat("=") || self.eat("in "));
        let (Some(name), true) = (name, is_assigned) else {
            self.at = start;
            return Ok(None);
        };
        let statement = self.nested(Self::windows_statement)?;
        let source = Source::Output(statement.into_iter().collect());
        let quoted = true;
        if !is_environment && READ_ONLY.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Ok(Some(Node::Words(vec![vec![Part::Expansion { source, quoted }]])));
        }
        let assignments =
            vec![Assignment { name, appends: false, value: Value::Scalar(vec![Part::Expansion { source, quoted }]) }];
        Ok(Some(Node::Simple(Simple { assignments, ..Simple::default() })))
    }

    fn powershell_name(&mut self) -> &'a str {
        let braced = self.eat("{");
        let scope = self.rest().get(.."env:".len());
        if scope.is_some_and(|scope| scope.eq_ignore_ascii_case("env:")) {
            self.at += "env:".len();
        }
        let name = self.take_while(|byte| is_name_byte(byte) || braced && byte != b'}');
        let _ = braced && self.eat("}") || self.eat(".FullName") || self.eat(".Path");
        name
    }

    fn windows_word(&mut self, ends_at_bracket: bool) -> Result<Word<'a>> {
        let mut word = Vec::new();
        let mut quoted = false;
        let is_string = !self.is_cmd() && self.peek() == Some(b'"');
        let ends: &[u8] = match self.shell {
            Shell::Cmd if self.depth > self.outer_depth => b" \t\r\n&|<>,)",
            Shell::Cmd => b" \t\r\n&|<>,",
            _ => b" \t\r\n&|<>,;)}",
        };
        while let Some(byte) = self.peek() {
            if !quoted && (ends.contains(&byte) || ends_at_bracket && byte == b'(') {
                break;
            }
            let part = if is_plain(byte, quoted) {
                Some(Part::Quoted(self.take_while(|byte| is_plain(byte, quoted)).into()))
            } else if self.eat("\"") {
                quoted = !quoted;
                // A backslash escapes nothing, so the string ends at `\"` and another argument starts.
                if is_string && !quoted && self.text[..self.at].ends_with("\\\"") && self.peek() != Some(b'"') {
                    break;
                }
                Some(Part::Quoted("".into()))
            } else if self.is_cmd() {
                self.cmd_part(quoted, word.is_empty())?
            } else {
                self.powershell_part(quoted, word.is_empty())?
            };
            match part.unwrap_or_else(|| Part::Quoted(self.take_char().into())) {
                Part::Quoted(text) => push_quoted(&mut word, text),
                part => {
                    self.count()?;
                    word.push(part);
                }
            }
        }
        if quoted && !self.is_cmd() {
            return Err(Error::Expected("a closing `\"`"));
        }
        Ok(word)
    }

    fn powershell_part(&mut self, quoted: bool, is_first: bool) -> Result<Option<Part<'a>>> {
        let text = |text: &'a str| Ok(Some(Part::Quoted(text.into())));
        let source = if self.eat("`") {
            return text(self.take_char());
        } else if self.eat("$(") || !quoted && (self.eat("(") || self.eat("@(")) {
            Source::Output(self.windows_list(")")?)
        } else if self.eat("$") {
            match self.powershell_name() {
                "" => return text("$"),
                name => Source::Variable(name),
            }
        } else if quoted {
            return Ok(None);
        } else if self.eat("{") {
            Source::Output(self.windows_list("}")?)
        } else if self.eat("@'") {
            return text(self.take_until("\n'@", "a closing `'@`")?);
        } else if self.eat("@\"") {
            return text(self.take_until("\n\"@", "a closing `\"@`")?);
        } else if self.eat("'") {
            return text(self.take_until("'", "a closing `'`")?);
        } else if is_first && self.eat("~") {
            Source::Variable("HOME")
        } else {
            return Ok(None);
        };
        let quoted = true;
        Ok(Some(Part::Expansion { source, quoted }))
    }

    fn cmd_part(&mut self, quoted: bool, is_first: bool) -> Result<Option<Part<'a>>> {
        let source = if !quoted && self.eat("^") {
            return Ok(Some(Part::Quoted(self.take_char().into())));
        } else if is_first && self.eat("(") {
            Source::Output(self.windows_list(")")?)
        } else if self.eat("%") {
            self.take_while(|byte| matches!(byte, b'%' | b'~'));
            let name = self.take_while(is_name_byte);
            self.eat("%");
            Source::Variable(name)
        } else {
            return Ok(None);
        };
        let quoted = true;
        Ok(Some(Part::Expansion { source, quoted }))
    }

    /// Skips blanks, comments, line continuations and the characters in `also`.
    fn skip_windows_blanks(&mut self, also: &str) {
        let continuations = if self.is_cmd() { ["^\n", "^\r\n"] } else { ["`\n", "`\r\n"] };
        loop {
            self.take_while(|byte| b" \t\r".contains(&byte) || also.as_bytes().contains(&byte));
            if !self.is_cmd() && self.eat("<#") {
                self.take(self.rest().find("#>").map_or(self.rest().len(), |end| end + 2));
            } else if self.eat(if self.is_cmd() { "::" } else { "#" }) {
                self.take_while(|byte| byte != b'\n');
            } else if !continuations.iter().any(|end| self.eat(end)) {
                return;
            }
        }
    }
}

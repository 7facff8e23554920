//! The lists and pipelines of POSIX shell and Bash.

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
}

//! What zsh adds to the grammar of Bash: short forms of loops and conditions, and more globs.

use super::word::{balanced, ends_word};
use super::*;
use crate::Qualifiers;

/// The name under which a function that has none is defined and called.
const ANONYMOUS: &str = "(anon)";

impl<'a> Parser<'a> {
    /// The compound commands that only zsh has.
    pub(super) fn zsh_compound(&mut self) -> Result<Option<Node<'a>>> {
        if self.zsh == Zsh::Never {
            return Ok(None);
        }
        let node = match self.peek() {
            Some(b'r') if self.eat_keyword("repeat") => self.repeat_clause()?,
            Some(b'f') if self.is_zsh() && self.eat_keyword("foreach") => {
                let (name, items) = self.loop_header()?;
                Node::For { name, items, body: self.list_until("end", "`end`")? }
            }
            Some(b'(') if self.is_zsh() && self.eat_empty_parentheses() => self.anonymous_function()?,
            Some(b'{') if self.starts_tight_group() => {
                // To Bash, `{echo a}` names a program that nobody has.
                if !self.is_zsh() {
                    return Err(Error::Unexpected('{'));
                }
                self.at += 1;
                Node::Group(self.braced_list()?)
            }
            _ => return Ok(None),
        };
        Ok(Some(node))
    }

    /// Whether a program follows `{` with no blank between. `{a,b}` is a word, and so is `{fd}`.
    fn starts_tight_group(&self) -> bool {
        let name = self.rest().bytes().skip(1).take_while(|byte| is_name_byte(*byte)).count();
        name > 0 && matches!(self.peek_at(1 + name), Some(b' ' | b';'))
    }

    fn repeat_clause(&mut self) -> Result<Node<'a>> {
        self.skip_blanks();
        let count = self.word()?;
        self.skip_blanks();
        self.eat(";");
        Ok(Node::For { name: "", items: vec![count], body: self.loop_body(true)? })
    }

    /// `() { body } arguments`, as a definition and a call.
    pub(super) fn anonymous_function(&mut self) -> Result<Node<'a>> {
        let definition = self.function(ANONYMOUS)?;
        let mut call = Simple::default();
        let arguments = self.words()?;
        for word in std::iter::once(vec![Part::Bare(ANONYMOUS)]).chain(arguments) {
            call.add_word(word, self.at..self.at);
        }
        Ok(Node::Group([definition, Node::Simple(call)].into_iter().map(|node| Stage::from(node).into()).collect()))
    }

    /// What an `if` or `while` tests, and whether its body follows at once, as in `if [[ a ]] b`.
    pub(super) fn condition(&mut self) -> Result<(List<'a>, bool)> {
        self.nested(|parser| {
            let mut list = Vec::new();
            while let Some(statement) = parser.pipeline()? {
                match parser.separator()? {
                    Some(then) => list.push(Statement { then, ..statement }),
                    None if parser.is_zsh() => {
                        list.push(statement);
                        return Ok((list, true));
                    }
                    None => return Err(parser.unexpected()),
                }
            }
            Ok((list, false))
        })
    }

    /// A body in braces, or one chain such as `a && b`, without what ends it.
    pub(super) fn short_body(&mut self) -> Result<List<'a>> {
        self.skip_lines();
        if self.eat_keyword("{") {
            return self.braced_list();
        }
        self.nested(|parser| {
            let mut list = Vec::new();
            loop {
                let statement = parser.pipeline()?.ok_or(Error::Expected("a command"))?;
                let then = if parser.eat("&&") {
                    Then::And
                } else if parser.eat("||") {
                    Then::Or
                } else {
                    list.push(statement);
                    return Ok(list);
                };
                list.push(Statement { then, ..statement });
            }
        })
    }

    /// Skips the end of `&!` or `&|`, which also let the job outlive its shell.
    pub(super) fn skip_disowning(&mut self) {
        if self.zsh != Zsh::Never && matches!(self.peek(), Some(b'!' | b'|')) && self.peek_at(1).is_none_or(ends_word) {
            self.at += 1;
        }
    }

    /// Skips the `(r)` of `name[(r)a]=b`.
    pub(super) fn skip_subscript_flags(&mut self) {
        if self.is_zsh() && self.eat("(") {
            self.take_while(is_name_byte);
            self.eat(")");
        }
    }

    /// Skips the `value` of `for key value in ...`, which is then unknown.
    pub(super) fn skip_further_loop_variables(&mut self) {
        self.skip_blanks();
        while self.is_zsh() && !matches!(self.keyword(), "in" | "do") && !self.take_while(is_name_byte).is_empty() {
            self.skip_blanks();
        }
    }

    /// The next word. It leaves a `}` that closes a group, since that needs no `;` before it.
    pub(super) fn zsh_word(&mut self) -> Result<Word<'a>> {
        if self.eat("=(") {
            let list = self.list()?;
            self.close_parenthesis()?;
            return Ok(vec![Part::Pipe(list)]);
        }
        let mut word = self.word_until(ends_word)?;
        let count = |brace| {
            let texts = word.iter().filter_map(|part| if let Part::Bare(text) = part { Some(text) } else { None });
            texts.map(|text| text.matches(brace).count()).sum::<usize>()
        };
        if self.open_braces > 0
            && self.text[..self.at].ends_with('}')
            && count('}') > count('{')
            && let Some(Part::Bare(last)) = word.last_mut()
            && let Some(text) = last.strip_suffix('}')
        {
            *last = text;
            self.at -= 1;
            if text.is_empty() {
                word.pop();
            }
        }
        Ok(word)
    }

    /// Reads `(a|b)`, `(#i)`, `<1-9>` or the qualifiers of a glob, which go on from `word`.
    ///
    /// Any other parentheses, as in `app/(public)/`, are the start of a name that lacks its quotes.
    pub(super) fn zsh_glob_part(&mut self, word: &Word<'a>) -> Option<Part<'a>> {
        if self.peek() == Some(b'<') {
            let length = self.number_range()?;
            self.at += length;
            return Some(Part::Bare("[0-9]*"));
        }
        let length = balanced(self.rest())?;
        let inside = &self.rest()[1..length - 1];
        // These are the flags of a subscript, as in `$a[(i)b]`, and a repeated part, as in `(../)#`.
        let is_marked = self.text[..self.at].ends_with(['[', ',']) || self.peek_at(length) == Some(b'#');
        let is_pattern =
            (is_marked || inside.contains('|') || inside.starts_with('#')) && !inside.contains(['\n', ';']);
        let ends = self.peek_at(length).is_none_or(|next| ends_word(next) || next == b'}');
        let qualifies = ends && !word.is_empty() && Qualifiers::parse(inside).is_some();
        (is_pattern || qualifies).then(|| Part::Group(self.take(length)))
    }

    /// The length of the glob for numbers, such as `<1-9>` or `<->`, that comes next.
    pub(super) fn number_range(&self) -> Option<usize> {
        let rest = self.rest().strip_prefix('<')?;
        let length = rest.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'-').count();
        (rest[..length].contains('-') && rest[length..].starts_with('>')).then_some(length + 2)
    }

    /// Skips the flag of `$=name` or `${~name}`, which has zsh split or glob the value as Bash does.
    pub(super) fn skip_expansion_flag(&mut self) {
        let is_flag = matches!(self.peek(), Some(b'=' | b'~' | b'^')) && self.peek_at(1).is_some_and(is_name_byte);
        if is_flag && self.zsh != Zsh::Never {
            self.has_estimated = true;
            self.at += 1;
        }
    }

    /// Reads the `:A:h}` of `${0:A:h}`.
    pub(super) fn path_modifiers(&mut self) -> Option<&'a str> {
        let pairs = self.rest().as_bytes().chunks(2);
        let length = 2 * pairs.take_while(|pair| matches!(pair, [b':', b'a' | b'A' | b'P' | b'h' | b't'])).count();
        let is_whole = length > 0 && self.peek_at(length) == Some(b'}');
        is_whole.then(|| &self.take(length + 1)[..length])
    }
}

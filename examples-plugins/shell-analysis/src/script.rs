//! Finds the calls in Python, JavaScript, Perl, Ruby and PHP that touch files or start commands.
//!
//! This reads tokens, not grammar. It knows strings from code, and works out arguments that are
//! made of literals, well-known folders and plain variables.

use crate::{Result, is_one_of, mark};
use std::collections::BTreeMap;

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
    RunDownload(String),
    ForkBomb,
}

const DELETE_TREE: &str = "rmtree remove_tree rm_rf rm_r remove_dir remove_entry \
    remove_entry_secure removeSync emptyDirSync emptyDir rimraf rimrafSync";
const DELETE: &str = "rm rmSync rmdir rmdirSync remove unlink unlinkSync";
const READ: &str = "readFileSync readFile readTextFile file_get_contents read_text read_bytes";
const WRITE: &str = "writeFileSync writeFile appendFileSync appendFile writeTextFile \
    file_put_contents write_text write_bytes";
const START: &str = "system popen Popen run call check_call check_output getoutput exec execSync \
    execFileSync spawn spawnSync shell_exec passthru";
/// Names that leave a path as it is.
const NEUTRAL: &str = "os path join Path PosixPath pathlib str expanduser expandvars abspath \
    realpath resolve absolute process env environ getenv get ENV File Dir expand_path tempfile \
    joinpath split shlex walk iterdir glob rglob iglob sorted list name f r Deno String";

/// Longer expressions and values are not paths or commands that anyone types.
const MAX_TOKENS: usize = 64;
const MAX_VALUE: usize = 4096;
const MAX_VARIABLES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Sign(char),
}

#[derive(Clone)]
struct Tokens<'a> {
    language: Language,
    rest: &'a str,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_name = |char: char| char.is_ascii_alphanumeric() || char == '_';
        let comment = if self.language == Language::JavaScript { "//" } else { "#" };
        let mut text = self.rest.trim_start_matches([' ', '\t', '\r', '$']);
        if text.starts_with(comment) {
            text = &text[text.find('\n')?..];
        }
        let first = text.chars().next()?;
        let (token, length) = if is_name(first) {
            let length = text.find(|char| !is_name(char)).unwrap_or(text.len());
            (Token::Name(&text[..length]), length)
        } else if matches!(first, '"' | '\'' | '`') {
            let triple = ["\"\"\"", "'''"].into_iter().find(|quote| text.starts_with(quote));
            let quote = triple.unwrap_or(&text[..1]);
            let inside = &text[quote.len()..];
            let mut escaped = false;
            let end = inside.char_indices().find(|&(index, char)| {
                let ends = inside[index..].starts_with(quote) || char == '\n' && triple.is_none() && first != '`';
                let found = ends && !escaped;
                escaped = char == '\\' && !escaped;
                found
            });
            let end = end.map_or(inside.len(), |(index, _)| index);
            (Token::Text(&inside[..end]), text.len().min(end + 2 * quote.len()))
        } else {
            (Token::Sign(first), first.len_utf8())
        };
        self.rest = &text[length..];
        Some(token)
    }
}

struct Script<'a> {
    language: Language,
    home: &'a str,
    variables: BTreeMap<&'a str, String>,
}

/// Reports what the code would do.
pub fn effects(language: Language, code: &str, home: &str, report: &mut dyn FnMut(Effect) -> Result<()>) -> Result<()> {
    if let Some(address) = code.trim_start().strip_prefix(mark::DOWNLOAD) {
        return report(Effect::RunDownload(address.trim_end().to_owned()));
    }
    let variables = BTreeMap::new();
    let mut script = Script { language, home, variables };
    let mut tokens = Tokens { language, rest: code };
    let mut previous = [Token::Sign(';'); 2];
    // The latest path object or array, whose methods take no path of their own.
    let mut receiver = String::from(mark::UNKNOWN);
    while let Some(token) = tokens.next() {
        if language == Language::JavaScript && token == Token::Sign('[') {
            let items: Vec<_> =
                tokens.clone().take(MAX_TOKENS).take_while(|token| !matches!(token, Token::Sign('[' | ']'))).collect();
            receiver = script.list(&items).join(&mark::NEXT.to_string());
        } else if let Token::Text(text) = token
            && matches!(language, Language::Perl | Language::Ruby | Language::Php)
            && code[..code.len() - tokens.rest.len()].ends_with('`')
        {
            report(Effect::Run(vec!["sh".into(), "-c".into(), script.literal(text, false)]))?;
        } else if let Token::Name(name) = token {
            let mut ahead = tokens.clone();
            match (previous, ahead.next()) {
                ([_, Token::Name("def" | "function" | "sub" | "import")], _) => {}
                _ if matches!(name, "while" | "loop") && is_fork_loop(tokens.clone()) => report(Effect::ForkBomb)?,
                _ if name == "for" => script.bind_loop(tokens.clone()),
                ([_, Token::Name("as")], _) => script.set(name, receiver.clone()),
                ([_, before], Some(Token::Sign('='))) if !matches!(before, Token::Sign('.' | '(' | ',')) => {
                    script.set(name, script.value(&argument(&mut ahead, true).0));
                }
                _ if name == "TemporaryDirectory" => receiver = "/tmp/tmpXXXXXX".into(),
                _ if name == "Path" => {
                    let (mut path, _) = argument(&mut tokens.clone(), true);
                    let is_use = |token: &Token| matches!(token, Token::Name(name) if is_one_of(name, "read_* write_* unlink open"));
                    path.truncate(path.iter().position(is_use).unwrap_or(path.len()));
                    receiver = script.value(&path);
                }
                _ if name == "forEach" => {
                    if let Some(Token::Name(item)) = ahead.take(2).find(|token| *token != Token::Sign('(')) {
                        script.set(item, receiver.clone());
                    }
                }
                (_, Some(next)) => {
                    let arguments = match next {
                        Token::Sign('(') => ahead,
                        Token::Text(_) | Token::Name(_) if matches!(language, Language::Perl | Language::Ruby) => {
                            tokens.clone()
                        }
                        _ => Tokens { language, rest: "" },
                    };
                    let object = match previous {
                        [Token::Name(object), Token::Sign('.')] => object,
                        [_, Token::Sign('.')] => "()",
                        _ => "",
                    };
                    if is_one_of(name, DELETE_TREE) || is_one_of(name, DELETE) {
                        // A comprehension names its variable after using it.
                        let mut line = tokens.clone();
                        let mut until_end = line
                            .by_ref()
                            .take(MAX_TOKENS)
                            .take_while(|token| !matches!(token, Token::Sign('\n' | ';')));
                        if until_end.any(|token| token == Token::Name("for")) {
                            script.bind_loop(line);
                        }
                    }
                    if !arguments.rest.is_empty()
                        && let Some(effect) = script.call(object, name, arguments, &receiver)
                    {
                        report(effect)?;
                    }
                }
                _ => {}
            }
        }
        previous = [previous[1], token];
    }
    Ok(())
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

/// The tokens of one argument or statement, and whether another argument follows.
fn argument<'a>(tokens: &mut Tokens<'a>, ends_at_line: bool) -> (Vec<Token<'a>>, bool) {
    let mut taken = Vec::new();
    let mut open = 0;
    for token in tokens.take(MAX_TOKENS) {
        match token {
            Token::Sign(',') if open == 0 => return (taken, true),
            Token::Sign(')' | ']' | '}' | ';') if open == 0 => break,
            Token::Sign('\n') if open == 0 && ends_at_line => break,
            Token::Sign('\n') => continue,
            Token::Sign('(' | '[' | '{') => open += 1,
            Token::Sign(')' | ']' | '}') => open -= 1,
            _ => {}
        }
        taken.push(token);
    }
    (taken, false)
}

impl<'a> Script<'a> {
    fn set(&mut self, name: &'a str, value: String) {
        self.variables.remove(name);
        if self.variables.len() < MAX_VARIABLES && !value.is_empty() && !value.starts_with(mark::UNKNOWN) {
            self.variables.insert(name, value);
        }
    }

    /// Takes the tokens after `for`, and gives the loop's variable all of its values.
    fn bind_loop(&mut self, mut tokens: Tokens<'a>) {
        let is_filler = |token: &Token| matches!(token, Token::Sign('(') | Token::Name("const" | "let"));
        let name = tokens.by_ref().take(3).find(|token| !is_filler(token));
        let has_items = tokens.by_ref().take(8).any(|token| matches!(token, Token::Name("in" | "of")));
        let (Some(Token::Name(name)), true) = (name, has_items) else {
            return;
        };
        let (mut items, _) = argument(&mut tokens, true);
        let end = items.iter().position(|token| matches!(token, Token::Sign(':') | Token::Name("if" | "for")));
        items.truncate(end.unwrap_or(items.len()));
        let value = match &items[..] {
            [Token::Sign('[' | '('), items @ .., _] => self.list(items).join(&mark::NEXT.to_string()),
            items if items.contains(&Token::Name("listdir")) => mark::SOME.into(),
            items if items.iter().any(|token| matches!(token, Token::Name("walk" | "iterdir"))) => {
                format!("{}/{}", self.value(items), mark::SOME)
            }
            items => self.value(items),
        };
        self.set(name, value);
    }

    fn call(&self, object: &str, name: &str, mut tokens: Tokens, receiver: &str) -> Option<Effect> {
        let known = [DELETE_TREE, DELETE, READ, WRITE, START, "open chdir eval sync read write"];
        if !known.iter().any(|names| is_one_of(name, names)) {
            return None;
        }
        let (first, has_more) = argument(&mut tokens, false);
        let second = if has_more { argument(&mut tokens, false).0 } else { Vec::new() };
        let target = match is_one_of(name, "*_text *_bytes") || name == "unlink" && first.is_empty() {
            true if object == "()" => receiver.to_owned(),
            true => self.value(&[Token::Name(object)]),
            false => self.value(&first),
        };
        let run = |words: &[&str]| {
            let words = words.iter().copied().chain(target.split(mark::NEXT));
            Some(Effect::Run(words.map(str::to_owned).collect()))
        };
        let is_recursive = second.contains(&Token::Name("recursive")) && !second.contains(&Token::Name("false"));
        let is_write_mode =
            |token: &Token| matches!(token, Token::Text(mode) if mode.starts_with(['w', 'a', 'x']) && mode.len() <= 3);
        match name {
            "exec" | "eval" if first.iter().any(|token| matches!(token, Token::Name("urlopen" | "requests"))) => {
                Some(Effect::RunDownload(String::new()))
            }
            _ if target.is_empty() => None,
            "sync" if matches!(object, "rimraf" | "()") => run(&["rm", "-r", "--"]),
            _ if is_one_of(name, DELETE_TREE) => run(&["rm", "-r", "--"]),
            _ if is_one_of(name, DELETE) && is_recursive => run(&["rm", "-r", "--"]),
            "remove" if !matches!(object, "os" | "Deno") => None,
            _ if is_one_of(name, DELETE) && name != "rmdir" => run(&["rm", "--"]),
            "chdir" => run(&["cd"]),
            "read" if object == "File" => run(&["cat", "--"]),
            "write" if object == "File" => run(&["tee", "--"]),
            "open" if second.iter().any(is_write_mode) => run(&["tee", "--"]),
            _ if is_one_of(name, WRITE) => run(&["tee", "--"]),
            _ if is_one_of(name, READ) || name == "open" => run(&["cat", "--"]),
            "exec" if self.language == Language::Python => None,
            "run" | "call" if !matches!(object, "" | "subprocess" | "sp" | "()") => None,
            _ if !is_one_of(name, START) => None,
            _ if first.first() == Some(&Token::Sign('[')) => Some(Effect::Run(self.list(&first))),
            _ if second.first() == Some(&Token::Sign('[')) => {
                Some(Effect::Run([vec![target], self.list(&second)].concat()))
            }
            _ if name == "system" && has_more => {
                let mut words = vec![target, self.value(&second)];
                words.extend(
                    self.list(
                        &tokens
                            .take(MAX_TOKENS)
                            .take_while(|token| !matches!(token, Token::Sign(')' | ';')))
                            .collect::<Vec<_>>(),
                    ),
                );
                Some(Effect::Run(words))
            }
            _ => run(&["sh", "-c"]),
        }
    }

    fn list(&self, tokens: &[Token]) -> Vec<String> {
        let mut open = 0;
        let items = tokens.split(|token| {
            open += i32::from(*token == Token::Sign('(')) - i32::from(*token == Token::Sign(')'));
            open == 0 && *token == Token::Sign(',')
        });
        items.map(|item| self.value(item)).collect()
    }

    /// Joins the pieces of an expression: with nothing after a `+`, and otherwise as a path.
    fn value(&self, tokens: &[Token]) -> String {
        let mut value = String::new();
        let mut is_added = false;
        for (index, token) in tokens.iter().enumerate() {
            let before = |count: usize| index.checked_sub(count).map(|index| tokens[index]);
            let piece = match *token {
                Token::Text(_) if matches!(before(2), Some(Token::Name("require" | "__import__"))) => {
                    continue;
                }
                Token::Name("require" | "__import__") => continue,
                Token::Name("home" | "homedir" | "HOME") | Token::Text("HOME" | "USERPROFILE") => self.home.into(),
                Token::Name("cwd" | "getcwd" | "pwd" | "__dirname") => ".".into(),
                Token::Name("gettempdir" | "tmpdir") => "/tmp".into(),
                Token::Name("mkdtemp" | "mkdtempSync" | "tempdir" | "mktmpdir" | "TemporaryDirectory") => {
                    return "/tmp/tmpXXXXXX".into();
                }
                Token::Name("parent") => "..".into(),
                Token::Name(name) if self.variables.contains_key(name) => self.variables[name].clone(),
                Token::Name(name) if tokens.len() > 1 && is_one_of(name, NEUTRAL) => continue,
                Token::Name(_) => mark::UNKNOWN.into(),
                Token::Text(_)
                    if matches!(before(2), Some(Token::Name("environ" | "getenv" | "get" | "ENV" | "env"))) =>
                {
                    mark::UNKNOWN.into()
                }
                Token::Text(text) if text.len() > MAX_VALUE => mark::UNKNOWN.into(),
                Token::Text(text) => self.literal(text, before(1) == Some(Token::Name("f"))),
                Token::Sign(sign) => {
                    is_added |= sign == '+';
                    continue;
                }
            };
            if !value.is_empty() && !std::mem::take(&mut is_added) {
                value.push('/');
            }
            value += &piece;
            if value.len() > MAX_VALUE {
                return mark::UNKNOWN.into();
            }
        }
        value
    }

    /// A string, with `~` and what it interpolates filled in.
    fn literal(&self, text: &str, is_format: bool) -> String {
        let mut text = text.replace("\\\"", "\"").replace("\\'", "'").replace("\\\\", "\\");
        if text == "~" || text.starts_with("~/") {
            text.replace_range(..1, self.home);
        }
        let opener = match self.language {
            Language::Python if is_format => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            Language::Perl => "$ENV{",
            _ => return text,
        };
        let mut pieces = text.split(opener);
        let mut filled = pieces.next().unwrap_or("").to_owned();
        for piece in pieces.take(MAX_TOKENS) {
            let (code, rest) = piece.split_once('}').unwrap_or((piece, ""));
            let language = self.language;
            let tokens: Vec<_> = Tokens { language, rest: code }.take(MAX_TOKENS).collect();
            filled += &self.value(&tokens);
            filled += rest;
        }
        filled
    }
}

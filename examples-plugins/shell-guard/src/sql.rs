//! Whether SQL drops or empties something, or changes every row of a table.

use guard_common::sql_tokens::{Syntax, Tokens};
use hookbox_sdk::shell::is_one_of;

/// What can follow `DROP` in an `ALTER` without any data being lost.
const DROPS_NO_DATA: &str = "not default constraint index key foreign primary check identity expression";
const STORES: &str = "table database schema keyspace tablespace owned user role measurement series dataset catalog \
    collection";
/// These hold no rows of their own, and migrations often drop one to make it anew.
const DEFINITIONS: &str = "view materialized index sequence type function procedure trigger extension";

/// Tells a statement from a question in plain words that mentions one.
pub fn starts_like_statement(text: &str) -> bool {
    const STARTS: &str = "alter begin create declare do drop exec execute explain grant insert lock match merge pragma \
        revoke select set start use with";
    let text = text.to_ascii_lowercase();
    let mut words = Tokens::new(&text, Syntax::Sql);
    match words.next().unwrap_or("") {
        "update" => words.any(|word| word == "set"),
        "delete" => words.take(2).any(|word| word == "from"),
        "truncate" => {
            words.clone().next() == Some("table") || is_one_of(words.nth(1).unwrap_or(";"), "; , . cascade restart")
        }
        first => is_one_of(first, STARTS),
    }
}

pub fn wipes(sql: &str, syntax: Syntax) -> bool {
    wipes_any(sql, syntax, &[STORES, DEFINITIONS])
}

/// Like [`wipes`], but dropping a definition does not count.
pub fn wipes_data(sql: &str, syntax: Syntax) -> bool {
    wipes_any(sql, syntax, &[STORES])
}

fn wipes_any(sql: &str, syntax: Syntax, objects: &[&str]) -> bool {
    let sql = sql.to_ascii_lowercase();
    let mut tokens = Tokens::new(&sql, syntax);
    let mut statement = Statement::default();
    let mut changes_all = false;
    let mut in_transaction = false;
    while let Some(word) = tokens.next() {
        let next = || tokens.clone().next().unwrap_or("");
        let is_first = statement.previous.is_empty();
        if is_first {
            statement.first = word;
        }
        match word {
            ";" | "go" => {
                changes_all |= std::mem::take(&mut statement).unbounded_at.is_some();
                continue;
            }
            "(" => statement.depth += 1,
            ")" => {
                statement.depth -= 1;
                changes_all |= statement.unbounded_at.is_some_and(|depth| depth > statement.depth);
            }
            "analyze" if statement.first == "explain" => statement.first = word,
            _ if statement.only_mentions_next_word() => {}
            "begin" | "start" if is_first && !changes_all => in_transaction = true,
            "commit" => in_transaction = false,
            "rollback" if in_transaction => changes_all = false,
            "drop" if statement.first == "alter" => changes_all |= !is_one_of(next(), DROPS_NO_DATA),
            "drop" if objects.iter().any(|objects| is_one_of(next(), objects)) => return true,
            "truncate" if !matches!(next(), "(" | "" | "," | "from") => return true,
            "execute" | "exec" if builds_wipe(tokens.clone()) => return true,
            "delete" if statement.first == "match" => statement.unbounded_at = (!statement.is_filtered).then_some(0),
            "delete" | "update" if is_first && !next().is_empty() => statement.unbounded_at = Some(0),
            "delete" if next() == "from" => statement.unbounded_at = Some(statement.depth),
            "where" if is_always_true(tokens.clone()) => {}
            "where" | "limit" | "top" | "{" => {
                statement.is_filtered = true;
                statement.unbounded_at.take_if(|depth| *depth == statement.depth);
            }
            _ => {}
        }
        statement.previous = word;
    }
    changes_all || statement.unbounded_at.is_some()
}

#[derive(Default)]
struct Statement<'a> {
    first: &'a str,
    previous: &'a str,
    is_filtered: bool,
    /// How many parentheses are open.
    depth: i32,
    /// The depth of a `DELETE` or `UPDATE` that has had no condition so far.
    unbounded_at: Option<i32>,
}

impl Statement<'_> {
    /// The word only names a statement, as in `GRANT DELETE`, `ON DELETE` or the client's `\h drop`.
    fn only_mentions_next_word(&self) -> bool {
        matches!(self.first, "explain" | "grant" | "revoke" | "show" | "help")
            || matches!(self.previous, "on" | "before" | "after" | "or" | "of" | "for" | "do" | "key" | "." | "h")
    }
}

/// Whether what follows `EXECUTE` is like `'DROP TABLE ' || name` or `format('TRUNCATE %I', name)`.
fn builds_wipe(tokens: Tokens) -> bool {
    tokens.take(3).any(|token| is_one_of(token.split(' ').next().unwrap_or(token), "'drop 'truncate"))
}

/// Whether a condition is `1=1` or the like.
fn is_always_true(tokens: Tokens) -> bool {
    let mut condition = tokens.take_while(|token| *token != ";").filter(|token| !matches!(*token, "(" | ")"));
    match [(); 4].map(|()| condition.next().unwrap_or("")) {
        ["1" | "true", "", ..] | ["id", ">", "0", ""] => true,
        [left, "=", right, ""] => left == right,
        _ => false,
    }
}

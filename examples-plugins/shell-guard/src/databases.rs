//! Reads the statements given to database clients.

use crate::rules;
use shell_analysis::policy::Rule;
use shell_analysis::{Command, is_one_of};

/// What can follow `DROP` in an `ALTER` without any data being lost.
const DROPS_NO_DATA: &str = "not default constraint index key foreign primary check identity expression";
const OBJECTS: &str = "table database schema keyspace tablespace owned user role view materialized \
    index sequence type function procedure trigger extension measurement series dataset catalog collection";
const MONGO_WIPES: [&str; 9] = [
    ".dropDatabase(",
    ".drop(",
    ".dropAllUsers(",
    "dropDatabase:",
    ".deleteMany({}",
    ".deleteMany()",
    ".remove({}",
    ".remove()",
    ".updateMany({},",
];

pub fn rule_for(command: &Command) -> Option<&'static Rule> {
    let wipes: fn(&str) -> bool = match command.program {
        "sqlite3" | "duckdb" if command.args.iter().any(|arg| arg == ":memory:") => return None,
        "psql" | "pgcli" | "mysql" | "mariadb" | "mycli" | "mysqlsh" | "sqlite3" | "sqlite" | "litecli" | "duckdb"
        | "sqlcmd" | "osql" | "isql" | "invoke-sqlcmd" | "sqlplus" | "clickhouse" | "clickhouse-client" | "cqlsh"
        | "cockroach" | "snowsql" | "snow" | "bq" | "trino" | "presto" | "beeline" | "hive" | "spark-sql" | "usql"
        | "influx" | "turso" | "wrangler" | "prisma" | "cypher-shell" => sql_wipes,
        "heroku" | "gcloud" | "aws" | "wp" | "rails" | "manage.py"
            if command
                .args
                .iter()
                .any(|arg| is_one_of(arg, "pg:psql --sql* --query-string query db dbshell dbconsole")) =>
        {
            sql_wipes
        }
        "mongo" | "mongosh" => mongo_wipes,
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            let is_flush = |line: &str| is_one_of(&line.trim().to_ascii_lowercase(), "flushall* flushdb*");
            let scripts = command.args.iter().filter(|arg| arg.contains("redis.call"));
            let mut scripts = scripts.map(|script| script.to_ascii_lowercase());
            let wipes =
                scripts.any(|script| script.contains("flush") || script.contains("'keys'") && script.contains("'del'"));
            return (wipes || command.stdin?.lines().any(is_flush)).then_some(&rules::DATABASE);
        }
        "curl" => return deletes_index(command).then_some(&rules::DATABASE),
        _ => return None,
    };
    let texts = command.args.iter().map(|arg| without_option(arg));
    texts.chain(command.stdin).any(wipes).then_some(&rules::DATABASE)
}

/// The text of `--command=text` or `-etext`.
fn without_option(arg: &str) -> &str {
    match arg.as_bytes() {
        [b'-', b'-', letter, ..] if letter.is_ascii_alphabetic() => arg.split_once('=').map_or("", |(_, text)| text),
        [b'-', letter, ..] if letter.is_ascii_alphabetic() => &arg[2..],
        _ => arg,
    }
}

/// Whether `curl` deletes a whole index or database of Elasticsearch or CouchDB.
fn deletes_index(command: &Command) -> bool {
    let options = command.options("-X --request");
    let method = options.value("-X --request").unwrap_or("");
    let is_index = |url: &&str| {
        let route = [":9200/", ":5984/"].iter().find_map(|port| url.split_once(port));
        url.ends_with("/_all") || route.is_some_and(|(_, route)| !route.trim_end_matches('/').contains('/'))
    };
    method.eq_ignore_ascii_case("delete") && options.operands.iter().any(is_index)
}

fn mongo_wipes(code: &str) -> bool {
    let code: String = Tokens { rest: code, comment: "//" }.collect();
    MONGO_WIPES.iter().any(|call| code.contains(call))
}

/// Words and signs, with comments left out and each quoted text cut to its quote.
#[derive(Clone)]
struct Tokens<'a> {
    rest: &'a str,
    comment: &'static str,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_word = |char: char| char.is_alphanumeric() || char == '_';
        loop {
            let text = self.rest.trim_start();
            let first = text.chars().next()?;
            let (token, rest) = match text.find(|char| !is_word(char)) {
                Some(0) => text.split_at(first.len_utf8()),
                end => text.split_at(end.unwrap_or(text.len())),
            };
            let after = |end: &str| rest.split_once(end).map_or("", |(_, after)| after);
            // A line that starts with a dot or backslash is for the client itself.
            let starts_line = self.rest[..self.rest.len() - text.len()].ends_with('\n');
            if text.starts_with(self.comment) || self.comment == "--" && starts_line && matches!(first, '.' | '\\') {
                self.rest = after("\n");
            } else if text.starts_with("/*") {
                self.rest = after("*/");
            } else {
                self.rest = if matches!(first, '\'' | '"' | '`') { after(token) } else { rest };
                return Some(token);
            }
        }
    }
}

fn sql_wipes(sql: &str) -> bool {
    let sql = match sql.split_once('\n') {
        Some((first, rest)) if first.starts_with(['.', '\\']) => rest,
        _ => sql,
    };
    let mut tokens = Tokens { rest: sql, comment: "--" };
    let mut statement = Statement::default();
    let mut changes_all = false;
    let mut in_transaction = false;
    while let Some(token) = tokens.next() {
        let word = token.to_ascii_lowercase();
        let next = || tokens.clone().next().unwrap_or("").to_ascii_lowercase();
        if statement.first.is_empty() {
            statement.first.clone_from(&word);
        }
        let is_first = statement.previous.is_empty();
        match &*word {
            ";" | "go" => {
                changes_all |= std::mem::take(&mut statement).unbounded_at.is_some();
                continue;
            }
            "(" => statement.depth += 1,
            ")" => {
                statement.depth -= 1;
                changes_all |= statement.unbounded_at.is_some_and(|depth| depth > statement.depth);
            }
            "analyze" if statement.first == "explain" => statement.first = word.clone(),
            _ if is_one_of(&statement.first, "explain grant revoke show help") => {}
            _ if is_one_of(&statement.previous, "on before after or of for do key . h") => {}
            "begin" | "start" if is_first && !changes_all => in_transaction = true,
            "commit" => in_transaction = false,
            "rollback" if in_transaction => changes_all = false,
            "drop" if statement.first == "alter" => changes_all |= !is_one_of(&next(), DROPS_NO_DATA),
            "drop" if is_one_of(&next(), OBJECTS) => return true,
            "truncate" if !matches!(&*next(), "(" | "" | "," | "from") => return true,
            "delete" if statement.first == "match" => statement.unbounded_at = (!statement.is_filtered).then_some(0),
            "delete" | "update" if is_first && !next().is_empty() => statement.unbounded_at = Some(0),
            "delete" if next() == "from" => statement.unbounded_at = Some(statement.depth),
            "where" | "limit" | "top" | "{" if !is_always_true(tokens.clone()) || word != "where" => {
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
struct Statement {
    first: String,
    previous: String,
    is_filtered: bool,
    /// How many parentheses are open.
    depth: i32,
    /// The depth of a `DELETE` or `UPDATE` that has had no condition so far.
    unbounded_at: Option<i32>,
}

/// Whether a condition is `1=1` or the like.
fn is_always_true(tokens: Tokens) -> bool {
    let condition: Vec<_> =
        tokens.take(6).take_while(|token| *token != ";").filter(|token| !matches!(*token, "(" | ")")).collect();
    match condition[..] {
        [only] => only == "1" || only.eq_ignore_ascii_case("true"),
        [left, "=", right] => left == right && left != "\"" && left != "`",
        [id, ">", "0"] => id.eq_ignore_ascii_case("id"),
        _ => false,
    }
}

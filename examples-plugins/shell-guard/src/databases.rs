//! Reads the statements given to database clients.

use crate::{rules, sql};
use guard_common::policy::Rule;
use guard_common::sql_tokens::{Syntax, Tokens};
use hookbox_sdk::shell::is_one_of;
use hookbox_sdk::{Command, Word};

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

pub fn rule_for(command: &Command, input: &dyn Fn() -> Option<Word>) -> Option<&'static Rule> {
    let wipes: fn(&str) -> bool = match command.program.marked() {
        "sqlite3" | "duckdb" if command.args.iter().any(|arg| arg == ":memory:") => return None,
        "mysql" | "mariadb" | "mycli" | "mysqlsh" => |text| sql::wipes(text, Syntax::MySql),
        "psql" | "pgcli" | "sqlite3" | "sqlite" | "litecli" | "duckdb" | "sqlcmd" | "osql" | "isql"
        | "invoke-sqlcmd" | "sqlplus" | "clickhouse" | "clickhouse-client" | "cqlsh" | "cockroach" | "snowsql"
        | "snow" | "bq" | "trino" | "presto" | "beeline" | "hive" | "spark-sql" | "usql" | "influx" | "turso"
        | "wrangler" | "prisma" | "cypher-shell" => |text| sql::wipes(text, Syntax::Sql),
        "heroku" | "gcloud" | "aws" | "wp" | "rails" | "manage.py"
            if command
                .args
                .iter()
                .any(|arg| is_one_of(arg.marked(), "pg:psql --sql* --query-string query db dbshell dbconsole")) =>
        {
            |text| sql::wipes(text, Syntax::Sql)
        }
        "mongo" | "mongosh" => mongo_wipes,
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            let is_flush = |line: &str| is_one_of(&line.trim().to_ascii_lowercase(), "flushall* flushdb*");
            let scripts = command.args.iter().map(Word::marked).filter(|arg| arg.contains("redis.call"));
            let mut scripts = scripts.map(|script| script.to_ascii_lowercase());
            let wipes =
                scripts.any(|script| script.contains("flush") || script.contains("'keys'") && script.contains("'del'"));
            return (wipes || input()?.marked().lines().any(is_flush)).then_some(&rules::DATABASE);
        }
        "curl" => return deletes_index(command).then_some(&rules::DATABASE),
        _ => return None,
    };
    let texts = command.args.iter().map(|arg| without_option(arg.marked()));
    let input = input();
    texts.chain(input.as_ref().map(Word::marked)).any(wipes).then_some(&rules::DATABASE)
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
    let code: String = Tokens::new(code, Syntax::JavaScript)
        .map(|token| if token.starts_with(['\'', '"', '`']) { "'" } else { token })
        .collect();
    MONGO_WIPES.iter().any(|call| code.contains(call))
}

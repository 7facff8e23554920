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
        "rails" | "manage.py" | "django-admin" | "artisan" => model_wipes,
        "mongo" | "mongosh" => mongo_wipes,
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            let scripts = command.args.iter().map(Word::marked).filter(|arg| arg.contains("redis.call"));
            let mut scripts = scripts.map(|script| script.to_ascii_lowercase());
            let wipes =
                scripts.any(|script| script.contains("flush") || script.contains("'keys'") && script.contains("'del'"));
            return (wipes || is_redis_flush(input()?.marked())).then_some(&rules::DATABASE);
        }
        "curl" => return deletes_index(command).then_some(&rules::DATABASE),
        "supabase" if command.args.iter().any(|arg| arg == "query") => |text| sql::wipes(text, Syntax::Sql),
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

/// Whether `curl` deletes or empties a whole index or database of Elasticsearch or CouchDB.
fn deletes_index(command: &Command) -> bool {
    let options = command.options("-X --request");
    let method = options.value("-X --request").unwrap_or("");
    let is_index = |url: &&str| {
        let route = [":9200/", ":5984/"].iter().find_map(|port| url.split_once(port));
        url.ends_with("/_all") || route.is_some_and(|(_, route)| !route.trim_end_matches('/').contains('/'))
    };
    let has = |words: &str| command.args.iter().any(|arg| is_one_of(arg.marked(), words));
    method.eq_ignore_ascii_case("delete") && options.operands.iter().any(is_index)
        || has("*/_delete_by_query*") && has("*match_all*")
}

pub fn is_redis_flush(text: &str) -> bool {
    text.lines().any(|line| is_one_of(&line.trim().to_ascii_lowercase(), "flushall* flushdb*"))
}

/// Whether code for Rails, Django or Laravel empties a whole table.
fn model_wipes(code: &str) -> bool {
    let is_whole_model = |(end, _): (usize, &str)| {
        let receiver = code[..end].trim_end_matches(".all").rsplit(|char: char| !char.is_alphanumeric()).next();
        receiver.is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    [".delete_all", ".destroy_all"].iter().any(|call| code.match_indices(call).any(is_whole_model))
        || [".objects.all().delete()", "::truncate()", ")->truncate()", "::query()->delete()"]
            .iter()
            .any(|call| code.contains(call))
}

pub fn mongo_wipes(code: &str) -> bool {
    let code: String = Tokens::new(code, Syntax::JavaScript)
        .map(|token| if token.starts_with(['\'', '"', '`']) { "'" } else { token })
        .collect();
    MONGO_WIPES.iter().any(|call| code.contains(call))
}

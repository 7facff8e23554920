//! Tells SQL that only reads from any other.

use guard_common::sql_tokens::{Syntax, Tokens};
use hookbox_sdk::shell::is_one_of;

/// The words with which a statement that reads can start.
const READING_STARTS: &str = "select with explain show describe desc values table";
/// The words that make such a statement change something after all, and functions that do.
/// SQL Server needs no `;` before a statement, so the words that start one there are among them.
const WRITING_WORDS: &str = "insert update delete merge into create drop alter execute call exec truncate grant \
    revoke deny backup restore dbcc kill shutdown reconfigure updatetext writetext nextval setval set_config \
    pg_terminate_backend pg_cancel_backend pg_reload_conf pg_file_* lo_import lo_export lo_unlink lo_create lo_put \
    dblink* load_extension writefile query_to_xml";

/// Whether there is a statement, and each one only reads.
pub fn is_read_only(sql: &str) -> bool {
    if !statements_only_read(Tokens::new(sql, Syntax::Sql)) {
        return false;
    }
    // Where databases disagree about what is quoted, nothing counts as quoted.
    !is_quoted_ambiguously(sql) || statements_only_read(Tokens::new(&without_quoting(sql), Syntax::Sql))
}

fn statements_only_read<'a>(tokens: impl Iterator<Item = &'a str>) -> bool {
    let mut first_word = None;
    let mut has_statement = false;
    for token in tokens.filter(|token| *token != "(") {
        if token == ";" {
            first_word = None;
            continue;
        }
        let word = token.to_ascii_lowercase();
        let first = first_word.get_or_insert_with(|| word.clone());
        // `SHOW CREATE TABLE` only shows.
        let writes = first != "show" && is_one_of(&word, WRITING_WORDS);
        if writes || !is_one_of(first, READING_STARTS) {
            return false;
        }
        has_statement = true;
    }
    has_statement
}

/// Looks for escapes, dollar quotes, bracketed names, quoted names of functions, nested comments and
/// MySQL's own kinds of comment.
fn is_quoted_ambiguously(sql: &str) -> bool {
    let after = |sign| sql.split(sign).skip(1);
    sql.contains(['\\', '#', '[', '\r']) && sql.contains(['\'', '"', '`', '-', '/', '\\'])
        || after("$").any(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
        || after("\"").chain(after("`")).any(|rest| rest.trim_start().starts_with(['(', '/', '-']))
        || after("--").any(|rest| !rest.starts_with([' ', '\t', '\n']))
        || after("/*").any(|rest| rest.starts_with(['!', 'M']) || !rest.contains("*/"))
        || sql.lines().any(|line| line.starts_with('.'))
}

/// The words and semicolons from the first real word on, whether quoted or not.
fn without_quoting(sql: &str) -> String {
    let mut rest = sql.trim_start();
    while rest.starts_with("-- ")
        && let Some((_, next_lines)) = rest.split_once(['\n', '\r'])
    {
        rest = next_lines.trim_start();
    }
    rest.replace(|char: char| !char.is_alphanumeric() && char != '_' && char != ';', " ")
}

#[cfg(test)]
mod tests {
    use super::is_read_only;

    #[test]
    fn reading_is_told_from_all_else() {
        for sql in [
            "select updated_at from t where a = 'x; drop table t' -- delete\n;",
            "/* insert */ WITH a AS (SELECT \"update\" FROM t WHERE b = $1) (SELECT * FROM a); show create table t",
            "-- report\r\nselect a[1], b #> '{c}' from t where d like 'e\\_f'",
        ] {
            assert!(is_read_only(sql), "{sql}");
        }
        for sql in [
            "",
            "vacuum",
            "select 1; truncate t",
            "with gone as (delete from t returning *) select * from gone",
            "explain analyze update t set a = 1",
            "select * into copy from t",
            "select setval('s', 1)",
            "select \"setval\" ('s', 1)",
            "select 1 truncate table t",
            "select 1 exec sp_purge",
            "select $$'$$; drop table t; --'",
            "select 'a\\''; drop table t; -- '",
            "select 1--1; drop table t",
            "select 1 /*! ; drop table t */",
            "select 1 /* /* */ ' */; drop table t; -- '",
            "select 1 # '\n; drop table t; -- '",
            "select ['] ; drop table t; -- ']",
        ] {
            assert!(!is_read_only(sql), "{sql}");
        }
    }
}

//! Calls to MCP tools, judged by their names and by the statements in their arguments.

use crate::config::Config;
use crate::{databases, requests, rules, sql, verbs};
use guard_common::policy::{Findings, Rule};
use guard_common::sql_tokens::Syntax;
use hookbox_sdk::ToolCall;
use hookbox_sdk::shell::{is_one_of, mark};
use serde_json::{Map, Value};

/// A word in the name of a server or a tool that runs statements.
const DATABASES: &str = "*sql* db *db database postgres* pg supabase neon mongo* redis snowflake bigquery clickhouse \
    oracle cockroach* planetscale turso d1 prisma databricks redshift athena trino cassandra neo4j cypher dbhub migration";
/// A tool with one of these in its name reads a statement or stores it, and does not run it.
const ONLY_READS: &str = "search docs documentation explain analyze lint validate format generate translate save";
/// Arguments that pick one of a tool's several jobs.
const JOBS: &str = "action operation op method tool tool_name toolName tool_slug";
/// Arguments that say what kind of thing the job is about.
const KINDS: &str = "resource resource_type resourceType kind";

pub fn judge(tool: &ToolCall, config: &Config, findings: &mut Findings) {
    let (server, name) = match tool.name.split_once("__") {
        Some(parts) => parts,
        None if tool.mcp_server.is_some() => ("", tool.name.as_str()),
        None => return,
    };
    if config.allows_tool(&tool.name) {
        return;
    }
    let arguments: Value = match serde_json::from_str(&tool.arguments) {
        Ok(arguments) => arguments,
        Err(error) => return findings.add_unchecked(format_args!("its arguments cannot be read ({error})")),
    };
    let words = verbs::words(&tool.name);
    let call = Call {
        server,
        name,
        is_for_database: words.iter().any(|word| is_one_of(word, DATABASES)),
        only_reads: verbs::words(name).iter().any(|word| is_one_of(word, ONLY_READS)),
    };
    if let Some(rule) = call.rule_for(&arguments) {
        findings.add(rule, &format!("This call of `{}`", mark::show(&tool.name)));
    }
}

struct Call<'a> {
    server: &'a str,
    name: &'a str,
    is_for_database: bool,
    only_reads: bool,
}

impl Call<'_> {
    fn rule_for(&self, arguments: &Value) -> Option<&'static Rule> {
        if ["dry_run", "dryRun", "dry-run"].iter().any(|key| arguments[key] == true) {
            return None;
        }
        if self.changes_documents() {
            let filter = ["filter", "query"].iter().find_map(|key| arguments.get(key));
            let is_filtered = filter.is_some_and(|filter| !filter.is_null() && *filter != Value::Object(Map::new()));
            return (!is_filtered).then_some(&rules::DATABASE);
        }
        if verbs::deletes_resource(self.name, self.server) || self.has_deleting_job(arguments) {
            return Some(if self.is_for_database { &rules::DATABASE } else { &rules::HOSTED });
        }
        if self.only_reads { None } else { self.rule_for_value("", arguments) }
    }

    /// Such a tool of MongoDB's changes what its filter picks, which may be everything.
    fn changes_documents(&self) -> bool {
        let words = verbs::words(self.name);
        self.is_for_database
            && matches!(&words[..], [.., verb, many] if is_one_of(verb, "delete update") && many == "many")
    }

    fn has_deleting_job(&self, arguments: &Value) -> bool {
        let text_of = |keys: &'static str| keys.split(' ').filter_map(|key| arguments[key].as_str());
        let is_request = ["url", "endpoint", "path"].iter().any(|key| arguments[key].is_string());
        text_of(JOBS).filter(|job| !job.contains(' ')).any(|job| {
            if job == "DELETE" && is_request {
                let url = arguments["url"].as_str().filter(|url| url.contains("://"));
                return url.is_none_or(|url| requests::is_hosted(&url.into()));
            }
            let kinds: Vec<_> = text_of(KINDS).chain([self.name]).collect();
            verbs::deletes_resource(job, &kinds.join(" "))
        })
    }

    fn rule_for_value(&self, key: &str, value: &Value) -> Option<&'static Rule> {
        match value {
            Value::Object(object) => object.iter().find_map(|(key, value)| self.rule_for_value(key, value)),
            Value::Array(items) => items.iter().find_map(|item| self.rule_for_value(key, item)),
            Value::String(text) => self.rule_for_text(key, text),
            _ => None,
        }
    }

    fn rule_for_text(&self, key: &str, text: &str) -> Option<&'static Rule> {
        let key = key.to_ascii_lowercase();
        let is_query = is_one_of(&key, "*query queries *statement *statements stmt mutation");
        let runs_queries = || verbs::words(self.name).iter().any(|word| is_one_of(word, "query execute exec run"));
        let is_statement = is_one_of(&key, "sql* *sql ddl cypher")
            || is_query && (self.is_for_database || runs_queries())
            || self.is_for_database && is_one_of(&key, "command commands script code");
        if is_query && text.trim_start().starts_with("mutation") {
            return requests::is_deleting_mutation(text).then_some(&rules::HOSTED);
        }
        if !is_statement {
            return None;
        }
        let is_mysql = is_one_of(&self.server.to_ascii_lowercase(), "*mysql* *maria* *planetscale*");
        let syntax = if is_mysql { Syntax::MySql } else { Syntax::Sql };
        let wipes = sql::starts_like_statement(text) && sql::wipes_data(text, syntax)
            || databases::mongo_wipes(text)
            || databases::is_redis_flush(text);
        wipes.then_some(&rules::DATABASE)
    }
}

//! HTTP requests that delete something from a hosted service.

use crate::{rules, verbs};
use guard_common::policy::Rule;
use hookbox_sdk::shell::{host_of, is_one_of, path};
use hookbox_sdk::{Command, Word};

/// Where a developer's own test server runs.
const OWN_HOSTS: &str = "localhost *.localhost 127.* 0.0.0.0 ::1 *.test *.local host.docker.internal";
/// Parts of a header or a field that logs a request in.
const LOGINS: &str = "*authorization* *token* *api-key* *apikey* *api_key* *-key:* *x-auth* *bearer* cookie:*";
const LOGIN_OPTIONS: &str = "-u --user --oauth2-bearer -n --netrc* --aws-sigv4 --cert -b --cookie --http-user \
    --auth --session -Headers -Credential -Token";
/// Routes of GitHub's and GitLab's that are deleted in everyday work on a pull request.
const ROUTINE_ROUTES: &str = "*/comments/* */reactions* */labels/* */requested_reviewers */assignees */reviews/* \
    */caches* */notes/* *notifications/* *starred/* */subscription */sub_issue */dependencies/*";

pub fn rule_for(command: &Command, input: &dyn Fn() -> Option<Word>) -> Option<&'static Rule> {
    let is_logged_in_client = match command.program.marked() {
        "curl" | "curlie" | "wget" | "http" | "https" | "xh" | "xhs" => false,
        "gh" | "glab" if command.args.first().is_some_and(|first| first == "api") => true,
        "az" if command.args.first().is_some_and(|first| first == "rest") => true,
        "aws" => return deletes_dns_record(command).then_some(&rules::HOSTED),
        _ => return None,
    };
    let reaches_service = || command.urls.iter().any(|url| is_public_api(url) || is_hosted(url) && logs_in(command));
    if !is_logged_in_client && !reaches_service() {
        return None;
    }
    let mut args = command.args.iter().map(Word::marked);
    if has_method(command, "delete") {
        let is_routine = is_logged_in_client && args.any(|arg| is_one_of(arg, ROUTINE_ROUTES));
        return (!is_routine).then_some(&rules::HOSTED);
    }
    if is_logged_in_client && args.clone().any(|arg| is_one_of(arg, "private=false visibility=public")) {
        return has_method(command, "patch put").then_some(&rules::PUBLIC);
    }
    if command.urls.iter().any(|url| ends_in_delete(url.marked()))
        && (has_method(command, "post") || sends_data(command))
    {
        return Some(&rules::HOSTED);
    }
    let deletes = args.any(is_deleting_mutation) || input().is_some_and(|body| is_deleting_mutation(body.marked()));
    deletes.then_some(&rules::HOSTED)
}

/// Whether an address may lead beyond the developer's own machine.
pub fn is_hosted(url: &Word) -> bool {
    match host_of(url) {
        // A name with no dot is a neighbouring container.
        Some(host) => host.contains(['.', ':']) && !is_one_of(&host, OWN_HOSTS),
        None => true,
    }
}

/// Such a service knows its caller in some way, also where the command shows no login.
fn is_public_api(url: &Word) -> bool {
    host_of(url).is_some_and(|host| {
        is_one_of(&host, "api.* *.api.* *.googleapis.com *.firebaseio.com") && !host.contains("example.")
    }) && is_hosted(url)
}

fn deletes_dns_record(command: &Command) -> bool {
    let has = |words: &str| command.args.iter().any(|arg| is_one_of(arg.marked(), words));
    has("change-resource-record-sets") && has("*DELETE*")
}

fn has_method(command: &Command, methods: &str) -> bool {
    const NAMES: &str = "-X --request --method";
    let method = match command.program.marked() {
        "http" | "https" | "xh" | "xhs" => command.known_options().operands.first().copied(),
        "curl" => command.known_options().value(NAMES),
        "az" => command.options("-m --method").value("-m --method"),
        _ => command.options(NAMES).value(NAMES),
    };
    method.is_some_and(|method| is_one_of(&method.to_ascii_lowercase(), methods))
}

fn sends_data(command: &Command) -> bool {
    command.known_options().has("-d --data* --json --post-data")
}

/// Some services take a `POST` to a route such as `/files/delete` or `/chat.delete`.
fn ends_in_delete(url: &str) -> bool {
    let route = url.split(['?', '#']).next().unwrap_or(url);
    verbs::deletes_more_than_a_detail(path::split(route).1)
}

fn logs_in(command: &Command) -> bool {
    let options = command.known_options();
    let has_unknown_header = options.values("-H --header").into_iter().any(|header| Word::from(header).is_unknown());
    let has_user = |url: &Word| url.marked().split('/').nth(2).is_some_and(|authority| authority.contains('@'));
    options.has(LOGIN_OPTIONS)
        || options.has("-a") && !is_one_of(command.program.marked(), "curl wget")
        || has_unknown_header
        || command.urls.iter().any(has_user)
        || command.args.iter().any(|arg| is_one_of(&arg.marked().to_ascii_lowercase(), LOGINS))
}

/// Whether the text holds a GraphQL mutation that calls a field such as `volumeDelete` or `delete_users`.
pub fn is_deleting_mutation(text: &str) -> bool {
    // In JSON, line breaks are escaped.
    let text = text.replace("\\n", " ");
    let Some((before, mutation)) = text.split_once("mutation") else {
        return false;
    };
    let before = before.trim_end_matches(|char: char| char.is_whitespace() || "\"'\\:=".contains(char));
    if !before.is_empty() && !before.ends_with("query") {
        return false;
    }
    let fields = mutation.split_once('{').map_or("", |(_, fields)| fields);
    let mut depth = 0_u32;
    for (index, bracket) in fields.match_indices(['(', ')']) {
        if bracket == ")" {
            depth = depth.saturating_sub(1);
            continue;
        }
        // Within a field's arguments, such a name is only text.
        let field = fields[..index].trim_end().rsplit(|char: char| !char.is_alphanumeric() && char != '_').next();
        if depth == 0 && field.is_some_and(verbs::deletes_more_than_a_detail) {
            return true;
        }
        depth += 1;
    }
    false
}

//! Secrets that are printed bare, so that only the command says what they are.

use crate::chosen::{self, Strength};
use crate::placeholder::is_filler;
use crate::unmarked::looks_random;
use guard_common::flow::{self, Flow};
use hookbox_sdk::shell::is_one_of;
use hookbox_sdk::{Command, Host, Word};
use std::ops::Range;

/// Only a command with one of these is worth following.
const HINTS: &[&str] =
    &["pass", "secret", "token", "key", "cred", "pwd", "_pw", "_pat", "vault", "op ", "bw ", "decrypt", "output -raw"];

/// Programs and the words after them that print a secret, whatever its name.
#[rustfmt::skip]
const PRINTERS: &[(&str, &str)] = &[
    ("aws", "get-secret-value"), ("aws", "get-login-password"), ("aws", "get-authorization-token"),
    ("aws", "generate-db-auth-token"), ("aws", "ssm --with-decryption"), ("aws", "kms decrypt"),
    ("gcloud", "secrets access"), ("gcloud", "print-access-token|print-identity-token|get-key-string"),
    ("az", "secret show"), ("az", "get-access-token"), ("az", "keys list"), ("az", "credential show"),
    ("security", "find-generic-password|find-internet-password -w|-g"), ("secret-tool", "lookup"), ("keyring", "get"),
    ("gh|glab|fly|flyctl", "auth token"), ("heroku", "auth:token"), ("kubectl|oc", "create token"),
    ("vault|bao", "kv get"), ("vault|bao", "read"), ("vault|bao", "print token"),
    ("op", "read"), ("op", "item get --reveal|--fields*|--field*"), ("bw", "get password|totp|notes"), ("bw", "unlock"),
    ("pass|gopass|lpass", "show"), ("doppler|infisical", "secrets get"), ("firebase", "functions:secrets:access"),
    ("kubectl|oc", "get secret*|secrets *.data*"), ("ansible-vault", "view"), ("sops", "--extract*"),
];
/// Programs and the words after them that print the setting which another word names.
#[rustfmt::skip]
const GETTERS: &[(&str, &str)] = &[
    ("printenv", ""), ("launchctl", "getenv"), ("aws", "configure get"), ("aws", "get-parameter"), ("git", "config"),
    ("npm|pnpm|yarn|pip|pulumi|poetry|wp|dotenv|dotenvx", "get"), ("heroku", "config:get"), ("netlify", "env:get"),
    ("terraform|tofu|terragrunt|pulumi", "output"), ("jq|yq", ""), ("cat|head", ""), ("defaults", "read"),
];
/// These hand on what they are given, or a part of it.
const FILTERS: &str = "base64 tr head tail cut cat tee jq yq xargs sed awk grep sort";
/// These print nothing of their own.
const SILENT: &str = "cd export source . set unset true : [ test sleep sudo env exec time timeout bash sh zsh fish ssh";
/// What programs print when there is no value.
const NO_VALUE: &str =
    "null none nil undefined true false unset empty missing present found set yes done okay success <* (* -* =* *:";

/// How a secret shows in the output.
enum Sign<'a> {
    /// A line of it is the secret.
    Line { is_certain: bool },
    /// It follows this text at the start of a line.
    After(&'a str),
}

/// The places of the secrets that the command prints.
pub fn find(text: &str, output: &str, host: &dyn Host) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    if output.trim().is_empty() || !HINTS.iter().any(|hint| lower.contains(hint)) {
        return Vec::new();
    }
    let commands = host.commands();
    let mut signs = Vec::new();
    let mut has_other_output = false;
    for (index, command) in commands.iter().enumerate() {
        let written = command.place.and_then(|place| text.get(place.start..place.end)).unwrap_or_default();
        let mut own_signs = signs_of(command, written);
        own_signs.extend(sign_of_pipeline(text, &commands, index));
        if own_signs.is_empty() {
            has_other_output |= is_noisy(command) && !matches!(flow::of(text, &commands, index), Flow::Captured(_));
        } else if is_shown(text, &commands, index) {
            signs.extend(own_signs);
        }
    }
    // PowerShell prints a variable that stands alone.
    if lower.strip_prefix("$env:").is_some_and(|name| !name.contains([' ', '=']) && is_secret_name(name)) {
        signs.push(Sign::Line { is_certain: true });
        has_other_output = false;
    }
    places(output, &signs, has_other_output)
}

fn is_noisy(command: &Command) -> bool {
    let program = command.program.marked();
    let is_filter = is_one_of(program, FILTERS) && command.paths.iter().all(|path| path.is_guess);
    let is_wrapper = is_one_of(program, "docker podman kubectl") && command.args.iter().any(|arg| arg == "exec");
    let is_line_end = program == "echo" && command.args.iter().all(|arg| arg == "");
    !(program.is_empty() || is_one_of(program, SILENT) || is_filter || is_wrapper || is_line_end)
}

fn is_shown(text: &str, commands: &[Command], mut index: usize) -> bool {
    loop {
        match flow::of(text, commands, index) {
            Flow::Shown => return true,
            Flow::Piped(next) if is_one_of(commands[next].program.marked(), FILTERS) => index = next,
            Flow::Captured(before) => return before.trim_end_matches('"').ends_with("echo "),
            _ => return false,
        }
    }
}

fn signs_of<'a>(command: &Command, written: &'a str) -> Vec<Sign<'a>> {
    let program = command.program.marked();
    let args = || command.args.iter().map(Word::marked);
    let fits = |(programs, words): &(&str, &str)| {
        is_one_of(program, programs) && words.split_whitespace().all(|word| args().any(|arg| is_one_of(arg, word)))
    };
    if is_one_of(program, "echo printf print write-output write-host") {
        return echoed(written);
    }
    if PRINTERS.iter().any(fits) {
        // The other fields of an entry are no secret.
        let is_other_field = args().any(|arg| is_one_of(arg, "*username *user *email *host *url *.crt} *keys"));
        return vec![Sign::Line { is_certain: !is_other_field }];
    }
    if GETTERS.iter().any(fits) && args().any(is_secret_name) {
        return vec![Sign::Line { is_certain: !is_one_of(program, "cat head") }];
    }
    let reads_variable = |code: &str| {
        let places = ["environ", "process.env", "getenv", "ENV"].into_iter().flat_map(|word| code.split(word).skip(1));
        places.into_iter().any(|rest| is_secret_name(first_name(rest.trim_start_matches(".get"))))
    };
    if is_one_of(program, "python* node bun deno ruby php perl") && written.len() < 300 && args().any(reads_variable) {
        return vec![Sign::Line { is_certain: false }];
    }
    Vec::new()
}

/// The sign of a command that prints more than a secret, when the commands after it pick that out or decode it.
fn sign_of_pipeline(text: &str, commands: &[Command], first: usize) -> Option<Sign<'static>> {
    let next = |index: &usize| match flow::of(text, commands, *index) {
        Flow::Piped(next) => Some(next),
        _ => None,
    };
    let leads_to = |programs| {
        let mut later = std::iter::successors(next(&first), next).take(5);
        later.any(|index| is_one_of(commands[index].program.marked(), programs))
    };
    let mut args = commands[first].args.iter().map(Word::marked);
    match commands[first].program.marked() {
        "kubectl" | "oc" if args.any(|arg| arg.starts_with("secret")) && leads_to("base64") => {
            Some(Sign::Line { is_certain: true })
        }
        "grep" | "rg" if args.any(|arg| is_secret_name(arg.trim_matches(['^', '=', ':']))) && leads_to("cut awk") => {
            Some(Sign::Line { is_certain: false })
        }
        _ => None,
    }
}

fn first_name(text: &str) -> &str {
    let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    text.trim_start_matches(['.', '[', '(', '{', '"', '\'']).split(|next| !is_name(next)).next().unwrap_or_default()
}

/// A sign for each secret variable that `echo` is given.
fn echoed(written: &str) -> Vec<Sign<'_>> {
    let mut signs = Vec::new();
    for (place, _) in written.match_indices(['$', '%']).take(100) {
        let reference = &written[place + 1..];
        let reference = reference.trim_start_matches('{');
        let reference = reference.strip_prefix("env:").or(reference.strip_prefix("Env:")).unwrap_or(reference);
        let name = first_name(reference);
        let Some(after) = reference.strip_prefix(name) else {
            continue;
        };
        // `${TOKEN:+set}` and `${TOKEN:0:4}` are the careful ways to look.
        let is_partial = after.starts_with(":+") || after.starts_with('+') || after.starts_with(":0:");
        // A loop's `$key` is seldom a secret.
        if !is_secret_name(name) || is_partial || matches!(name, "key" | "token" | "pass" | "secret" | "PASS") {
            continue;
        }
        let arguments = written[..place].split_once(' ').map_or("", |(_, arguments)| arguments);
        let label = arguments.trim_start_matches("-n ").trim_start_matches("-e ").trim_matches(['"', '\'', ' ']);
        signs.push(match label {
            "" => Sign::Line { is_certain: true },
            _ if label.contains(['$', '%', '\\', '"', '\'']) => Sign::Line { is_certain: false },
            _ => Sign::After(label),
        });
    }
    signs
}

/// Whether a variable, a setting's key or a file is named as a secret is.
fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let name = name.trim_end_matches(".txt").trim_end_matches("_base").trim_end_matches("_b64");
    let last = name.rsplit(['_', '-', '.', '/', ':']).next().unwrap_or_default();
    let is_key = last.ends_with("key") && name != "key" && !name.ends_with(".key");
    let is_harmless = is_one_of(
        name,
        "pwd *public* *pub_key *cache* *issue* *project_key *object* *s3_key *signingkey *next*token *page*token",
    );
    (is_key || is_one_of(last, "*password *passwd *passphrase *secret *token pass pwd pw pat")) && !is_harmless
}

fn places(output: &str, signs: &[Sign], has_other_output: bool) -> Vec<Range<usize>> {
    if signs.is_empty() {
        return Vec::new();
    }
    let is_certain = !has_other_output && signs.iter().any(|sign| matches!(sign, Sign::Line { is_certain: true }));
    let is_one_line = output.trim().lines().nth(1).is_none();
    let mut places = Vec::new();
    let mut start = 0;
    for line in output.split_inclusive('\n') {
        let content = line.trim();
        let secret = signs.iter().take(20).find_map(|sign| match sign {
            Sign::Line { .. } => in_line(content, is_certain, is_one_line),
            Sign::After(label) => after_label(content, label),
        });
        if let Some(secret) = secret
            && let Some(place) = line.rfind(secret)
        {
            places.push(start + place..start + place + secret.len());
        }
        start += line.len();
    }
    places
}

fn after_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let mut words = line.strip_prefix(label)?.split_whitespace();
    let value = words.next()?;
    let is_secret = if words.next().is_none() { is_value(value) } else { is_password(value) };
    is_secret.then_some(value)
}

fn in_line(line: &str, is_certain: bool, is_one_line: bool) -> Option<&str> {
    let fields = ["\"value\": ", "\"Value\": ", "\"accessToken\": ", "\"Plaintext\": ", "Output: "];
    if let Some(value) = fields.iter().find_map(|field| line.strip_prefix(field)) {
        let value = value.trim_end_matches(',').trim_matches('"');
        return (is_certain && is_value(value) || is_password(value)).then_some(value);
    }
    let words: Vec<_> = line.split_whitespace().take(8).collect();
    match words[..] {
        [word] if is_certain && (is_one_line || !word.starts_with(['"', '{', '['])) => {
            Some(word.trim_matches('"')).filter(|word| is_value(word))
        }
        [word] => Some(word.trim_matches('"')).filter(|word| is_password(word) && !word.contains(['/', ':'])),
        // A row of a table.
        [name, value] if is_certain && !name.starts_with('"') && is_password(value) && !is_one_line => Some(value),
        [_, _, ..] if is_certain && is_one_line && !is_message(line) => Some(line),
        _ => None,
    }
}

fn is_value(word: &str) -> bool {
    let is_none = is_one_of(&word.to_ascii_lowercase().replace(['_', '-'], ""), NO_VALUE) || word.starts_with('-');
    let is_reference = word.starts_with(['$', '%']) && !word.contains(char::is_lowercase);
    word.len() >= 4 && !is_none && !is_reference && !is_message(word) && !is_filler(word.as_bytes())
}

fn is_password(word: &str) -> bool {
    let is_chosen = word.len() >= 8 && chosen::strength(word.as_bytes(), false) > Some(Strength::Words);
    is_chosen && word.contains(char::is_alphabetic) || word.len() >= 20 && looks_random(word.as_bytes())
}

/// Whether it is what a program or an agent says in place of a value.
fn is_message(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let words =
        ["error", "not ", "no ", "notset", "not_set", "failed", "unable", "cannot", "exit ", "please", "[redacted"];
    line.contains(": ") && !line.starts_with('{') || line.starts_with('(') || words.iter().any(|it| lower.contains(it))
}

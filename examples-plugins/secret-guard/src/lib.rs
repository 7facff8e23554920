//! Keeps secrets out of commands, fetches, MCP calls, ordinary files and tool output.

#![deny(unsafe_code)]

mod config;
mod places;
mod printed;
mod redact;
mod rules;
#[cfg(test)]
mod tests;

use config::{Config, Level};
use fast_glob::glob_match;
use format::Kind;
use hookbox_sdk::{Access, Event, EventKind, Host, Outcome, Plugin, Result, Rewrite, Scope, ToolCall};
use kinds::{KINDS, KNOWN_VALUE, PRINTED_SECRET};
use rules::Rule;
use scan::{Finding, Scanner};
use secret_scan::{chosen, format, kinds, placeholder, scan, unmarked};

struct SecretGuard {
    config: Config,
    scanner: Scanner,
}

/// A broken rule.
struct Fault {
    rule: &'static Rule,
    level: Level,
    what: String,
}

impl Plugin for SecretGuard {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        let ids: Vec<_> = KINDS.iter().map(|kind| kind.id).collect();
        let ignored = &config.ignore_kinds;
        if let Some(id) = ignored.iter().find(|id| !ids.contains(&id.as_str())) {
            let known = ids.join(", ");
            return Err(format!("ignoreKinds: unknown kind `{id}`, expected one of {known}").into());
        }
        Ok(Self { config, scanner: Scanner::new(KINDS) })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let outcome = match (event.kind, &event.tool) {
            (EventKind::BeforeTool, Some(tool)) => self.judge_input(event, tool, host),
            (EventKind::AfterTool, Some(tool)) => self.redact_output(event, tool, host),
            _ => None,
        };
        Ok(outcome.unwrap_or_else(Outcome::pass))
    }
}

impl SecretGuard {
    fn judge_input(&self, event: &Event, tool: &ToolCall, host: &dyn Host) -> Option<Outcome> {
        let faults = [self.sent_secrets(tool), Vec::from_iter(self.written_secret(event, tool))];
        let faults = faults.into_iter().flatten().chain(self.overwrite(event, tool));
        // Among equals, the first.
        let Fault { rule, level, what } = faults.rev().max_by_key(|fault| fault.level)?;
        // A file's or tool's name could itself hold a secret.
        let reason = format!("[{}] {} {}", rule.id, redact::redact(&what, &self.secrets(&what)), rule.advice);
        let outcome = match level {
            Level::Off => return None,
            Level::Ask => Outcome::ask(reason),
            Level::Deny => Outcome::deny(reason),
        };
        host.name_rule(rule.id);
        Some(outcome)
    }

    fn sent_secrets(&self, tool: &ToolCall) -> Vec<Fault> {
        let mut faults = Vec::new();
        if [&tool.name, &tool.native_name].iter().any(|name| matches_any(&self.config.allow_tools, name)) {
            return faults;
        }
        let mut check = |rule, place: &str, text: &str| {
            faults.extend(self.surest_kind(text).map(|kind| self.fault(rule, kind, place)));
        };
        if let Some(command) = &tool.command {
            check(&rules::IN_COMMAND, "the command", command);
        }
        if !places::is_local(tool) {
            if tool.name == "web_fetch" && tool.mcp_server.is_none() {
                check(&rules::IN_FETCH, "the request", &unescape_ascii(&tool.arguments));
            } else if tool.command.is_none() || tool.mcp_server.is_some() {
                let place = format!("the arguments of {}", tool.name);
                check(&rules::IN_TOOL_CALL, &place, &unescape_ascii(&tool.arguments));
            }
            tool.urls.iter().for_each(|url| check(&rules::IN_FETCH, "the address", url));
        }
        faults
    }

    fn written_secret(&self, event: &Event, tool: &ToolCall) -> Option<Fault> {
        let kind = self.surest_kind(tool.text.as_ref()?)?;
        let place = format!("the text for {}", self.exposed_file(event, tool)?);
        Some(self.fault(&rules::IN_FILE, kind, &place))
    }

    fn overwrite(&self, event: &Event, tool: &ToolCall) -> Option<Fault> {
        let text = match &tool.text {
            Some(text) if !self.is_ignored(event, tool) => Some(text),
            _ => None,
        };
        let arguments = (!places::is_local(tool) && tool.text.is_none()).then_some(&tool.arguments);
        let mut written = [text, tool.command.as_ref(), arguments].into_iter().flatten();
        let rule = &rules::OVERWRITE;
        written.any(|text| redact::has_mark(text)).then(|| Fault {
            rule,
            level: (rule.level)(&self.config.rules),
            what: "This holds a redaction mark.".into(),
        })
    }

    /// A guess may be wrong, so the user gets to overrule it.
    fn fault(&self, rule: &'static Rule, kind: &Kind, place: &str) -> Fault {
        let highest = if kind.is_guess() { Level::Ask } else { Level::Deny };
        let level = (rule.level)(&self.config.rules).min(highest);
        Fault { rule, level, what: format!("A secret ({}) is in {place}.", kind.id) }
    }

    fn surest_kind(&self, text: &str) -> Option<&'static Kind> {
        self.secrets(text).iter().map(|finding| finding.kind).min_by_key(|kind| kind.is_guess())
    }

    fn redact_output(&self, event: &Event, tool: &ToolCall, host: &dyn Host) -> Option<Outcome> {
        if self.config.rules.secret_in_output == Some(Level::Off) || self.is_ignored(event, tool) {
            return None;
        }
        let output = tool.output.as_ref().filter(|output| !output.is_empty())?;
        let mut findings = Vec::new();
        let mut messages = Vec::new();
        if !self.ignores(&KNOWN_VALUE) {
            let known = host.secrets_in_output();
            let places = known.found.iter().map(|value| value.start as usize..value.end as usize);
            findings.extend(places.map(|range| Finding { kind: &KNOWN_VALUE, range }));
            messages.extend(warning(&known.unread, host));
        }
        findings.retain(|finding| !self.is_allowed(finding, output));
        let mut guessed = self.scanner.find(output, true);
        if let Some(command) = &tool.command {
            let places = printed::find(command, output, host).into_iter();
            guessed.extend(places.map(|range| Finding { kind: &PRINTED_SECRET, range }));
        }
        findings.extend(scan::merged(guessed).into_iter().filter(|finding| !self.is_allowed(finding, output)));
        let findings = scan::merged(findings);
        let mut outcome = Outcome::pass();
        if !findings.is_empty() {
            messages.insert(0, notice(&findings));
            outcome = Outcome::rewrite(Rewrite::Output(redact::redact(output, &findings)));
        }
        (!messages.is_empty()).then(|| outcome.with_message(messages.join("\n")))
    }

    /// The secrets in what a tool is given.
    fn secrets(&self, text: &str) -> Vec<Finding> {
        let mut findings = self.scanner.find(text, false);
        findings.retain(|finding| !self.is_allowed(finding, text));
        findings
    }

    /// Ignored kinds are still looked for, or they would be guessed at instead.
    fn is_allowed(&self, finding: &Finding, text: &str) -> bool {
        self.ignores(finding.kind) || matches_any(&self.config.allow_values, &text[finding.range.clone()])
    }

    fn ignores(&self, kind: &Kind) -> bool {
        self.config.ignore_kinds.iter().any(|id| id == kind.id)
    }

    /// The first file that the call writes and that should hold no secret.
    fn exposed_file<'a>(&self, event: &Event, tool: &'a ToolCall) -> Option<&'a str> {
        let mut written = tool.paths.iter().filter(|path| path.access == Access::Write).peekable();
        if written.peek().is_none() {
            return Some("a file");
        }
        let exposed = written.find(|path| {
            let mut globs = self.config.secret_files.iter().chain(&self.config.ignore_paths);
            !places::is_meant_for_secrets(&path.resolved, event)
                && !globs.any(|glob| places::matches(glob, &path.resolved, event))
        });
        exposed.map(|path| path.written.as_str())
    }

    /// Whether the call is about ignored files and nothing else.
    fn is_ignored(&self, event: &Event, tool: &ToolCall) -> bool {
        let globs = &self.config.ignore_paths;
        tool.command.is_none()
            && !tool.paths.is_empty()
            && (tool.paths.iter()).all(|path| globs.iter().any(|glob| places::matches(glob, &path.resolved, event)))
    }
}

fn notice(findings: &[Finding]) -> String {
    let mut ids = Vec::new();
    for Finding { kind, .. } in findings {
        if !ids.contains(&kind.id) {
            ids.push(kind.id);
        }
    }
    format!("[secret-in-output] The tool's output held secrets ({}), which the model should not see.", ids.join(", "))
}

/// Tells the user of values that were not looked for, once in a session for as long as they stay the same.
fn warning(unread: &[String], host: &dyn Host) -> Option<String> {
    const MOST_CAUSES: usize = 3;
    if unread.is_empty() {
        return None;
    }
    let causes = unread[..unread.len().min(MOST_CAUSES)].join(" ");
    if host.get_state(Scope::Session, "unread").as_ref() == Some(&causes) {
        return None;
    }
    host.set_state(Scope::Session, "unread", Some(&causes));
    Some(format!("[secret-in-output] Some secrets are redacted only if they look like one. {causes}"))
}

/// A `/` in a value or a tool's name separates nothing, so `*` crosses it.
fn matches_any(globs: &[String], text: &str) -> bool {
    let flat = |text: &str| text.replace('/', "\0");
    globs.iter().any(|glob| glob_match(flat(glob), flat(text)))
}

/// Undoes the JSON escapes that can split a token. The text keeps its keys, which name some tokens.
fn unescape_ascii(json: &str) -> String {
    let mut plain = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((before, escape)) = rest.split_once('\\') {
        let code = escape.strip_prefix("u00").and_then(|hex| hex.get(..2));
        let (character, length) = match (escape.bytes().next(), code) {
            (_, Some(hex)) => (u8::from_str_radix(hex, 16).unwrap_or(b' '), 5),
            (Some(byte @ (b'/' | b'\\' | b'"')), _) => (byte, 1),
            (Some(b'n' | b'r' | b't' | b'b' | b'f'), _) => (b'\n', 1),
            _ => (b'\\', 0),
        };
        plain.push_str(before);
        plain.push(character.into());
        rest = &escape[length..];
    }
    plain + rest
}

hookbox_sdk::export!(SecretGuard, without_wasi);

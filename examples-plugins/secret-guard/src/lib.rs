//! Keeps secrets out of commands, fetches, MCP calls, ordinary files and tool output.

mod config;
mod format;
mod kinds;
mod placeholder;
mod places;
mod private_key;
mod redact;
mod rules;
mod scan;
#[cfg(test)]
mod tests;
mod token;
mod url_password;

use config::{Config, Level};
use fast_glob::glob_match;
use hookbox_sdk::{Access, Event, EventKind, Host, Outcome, Plugin, Result, Rewrite, ToolCall};
use kinds::KINDS;
use rules::Rule;
use scan::{Finding, Scanner};

struct SecretGuard {
    config: Config,
    scanner: Scanner,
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
        let wanted = KINDS.iter().filter(|kind| !ignored.iter().any(|id| id == kind.id));
        let scanner = Scanner::new(wanted);
        Ok(Self { config, scanner })
    }

    fn on_event(&self, event: &Event, _: &dyn Host) -> Result<Outcome> {
        let outcome = match (event.kind, &event.tool) {
            (EventKind::BeforeTool, Some(tool)) => self.judge_input(event, tool),
            (EventKind::AfterTool, Some(tool)) => self.redact_output(event, tool),
            _ => None,
        };
        Ok(outcome.unwrap_or_else(Outcome::pass))
    }
}

impl SecretGuard {
    fn judge_input(&self, event: &Event, tool: &ToolCall) -> Option<Outcome> {
        let mut broken: Vec<(&Rule, String)> = Vec::new();
        let mut check = |rule, place: &str, text: &str| {
            if let Some(Finding { kind, .. }) = self.secrets(text).first() {
                broken.push((rule, format!("A secret ({}) is in {place}.", kind.id)));
            }
        };
        let trusted = matches_any(&self.config.allow_tools, &tool.name)
            || matches_any(&self.config.allow_tools, &tool.native_name);
        let local = places::is_local(tool);
        if let Some(command) = tool.command.as_ref().filter(|_| !trusted) {
            check(&rules::IN_COMMAND, "the command", command);
        }
        if !local && !trusted {
            let arguments = unescape_ascii(&tool.arguments);
            if tool.name == "web_fetch" && tool.mcp_server.is_none() {
                check(&rules::IN_FETCH, "the request", &arguments);
            } else if tool.command.is_none() || tool.mcp_server.is_some() {
                let place = format!("the arguments of {}", tool.name);
                check(&rules::IN_TOOL_CALL, &place, &arguments);
            }
            for url in &tool.urls {
                check(&rules::IN_FETCH, "the address", url);
            }
        }
        if let (Some(text), Some(file)) = (&tool.text, self.exposed_file(event, tool)) {
            check(&rules::IN_FILE, &format!("the text for {file}"), text);
        }

        let text = tool.text.as_ref().filter(|_| !self.is_ignored(event, tool));
        let arguments = (!local && tool.text.is_none()).then_some(&tool.arguments);
        let mut written = [text, tool.command.as_ref(), arguments].into_iter().flatten();
        if written.any(|text| redact::has_mark(text)) {
            broken.push((&rules::OVERWRITE, "This holds a redaction mark.".into()));
        }

        let level = |rule: &Rule| (rule.level)(&self.config.rules);
        let (rule, fault) = broken.iter().rev().max_by_key(|(rule, _)| level(rule))?;
        // A file's or tool's name could itself hold a secret.
        let fault = redact::redact(fault, &self.secrets(fault));
        let reason = format!("[{}] {fault} {}", rule.id, rule.advice);
        match level(rule) {
            Level::Off => None,
            Level::Ask => Some(Outcome::ask(reason)),
            Level::Deny => Some(Outcome::deny(reason)),
        }
    }

    fn redact_output(&self, event: &Event, tool: &ToolCall) -> Option<Outcome> {
        if self.config.rules.secret_in_output == Some(Level::Off) || self.is_ignored(event, tool) {
            return None;
        }
        let output = tool.output.as_ref()?;
        let findings = self.secrets(output);
        let mut ids = Vec::new();
        for Finding { kind, .. } in &findings {
            if !ids.contains(&kind.id) {
                ids.push(kind.id);
            }
        }
        if ids.is_empty() {
            return None;
        }
        let message = format!(
            "[secret-in-output] The tool's output held secrets ({}), which the model should not see.",
            ids.join(", ")
        );
        let rewrite = Rewrite::Output(redact::redact(output, &findings));
        Some(Outcome::rewrite(rewrite).with_message(message))
    }

    fn secrets(&self, text: &str) -> Vec<Finding> {
        let allowed = &self.config.allow_values;
        let mut findings = self.scanner.find(text);
        findings.retain(|finding| !matches_any(allowed, &text[finding.range.clone()]));
        findings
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

hookbox_sdk::export!(SecretGuard);

//! An example with state: once a session has read a sensitive file, it may not use the network.

#![deny(unsafe_code)]

use hookbox_sdk::{Access, Command, Event, EventKind, Host, Outcome, Plugin, Result, Scope, ToolCall};

/// These use the network without naming a URL.
const NETWORK_PROGRAMS: &str = "curl|wget|ssh|scp|sftp|rsync|nc";
/// The key under which the session's state holds the sensitive file that it read.
const READ: &str = "read";

/// Settings of taint-guard.
#[derive(serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct TaintGuard {
    /// The names of sensitive files and folders.
    sensitive: Vec<String>,
}

impl Default for TaintGuard {
    fn default() -> Self {
        let sensitive = [".env", ".ssh", ".aws", "secrets"].map(String::from).into();
        Self { sensitive }
    }
}

impl Plugin for TaintGuard {
    type Config = Self;

    fn configure(config: Self) -> Result<Self> {
        Ok(config)
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let Some(tool) = &event.tool else {
            return Ok(Outcome::pass());
        };
        let commands = host.commands();
        // Before a tool, the read may yet be refused, so only a finished one is remembered.
        if event.kind == EventKind::AfterTool {
            if let Some(path) = self.sensitive_read(tool, &commands) {
                host.set_state(Scope::Session, READ, Some(path));
            }
        } else if uses_network(tool, &commands) || host.runs(NETWORK_PROGRAMS)?.is_some() {
            let earlier = host.get_state(Scope::Session, READ);
            if let Some(path) = earlier.as_deref().or(self.sensitive_read(tool, &commands)) {
                host.name_rule("network-after-read");
                return Ok(Outcome::deny(format!(
                    "[network-after-read] What is in {path} could leave this machine. \
                     Use the network from a session that does not read it."
                )));
            }
        }
        Ok(Outcome::pass())
    }
}

impl TaintGuard {
    fn sensitive_read<'a>(&self, tool: &'a ToolCall, commands: &'a [Command]) -> Option<&'a str> {
        let of_tool = tool.paths.iter().map(|path| (path.access, path.resolved.as_str()));
        let of_commands = commands.iter().flat_map(|command| &command.paths);
        let paths = of_tool.chain(of_commands.filter_map(|path| Some((path.access, path.resolved.known()?))));
        let mut reads = paths.filter(|(access, _)| *access == Access::Read).map(|(_, path)| path);
        reads.find(|path| path.split('/').any(|name| self.sensitive.iter().any(|sensitive| sensitive == name)))
    }
}

fn uses_network(tool: &ToolCall, commands: &[Command]) -> bool {
    !tool.urls.is_empty()
        || tool.mcp_server.is_some()
        || matches!(tool.name.as_str(), "web_fetch" | "google_web_search")
        || commands.iter().any(|command| !command.urls.is_empty())
}

hookbox_sdk::export!(TaintGuard, without_wasi);

#[cfg(test)]
mod tests {
    use super::*;
    use hookbox_sdk::Verdict::{Deny, NoOpinion};
    use hookbox_sdk::testing::{self, FakeHost, after, fetch, read, shell};

    #[test]
    fn the_network_closes_once_a_sensitive_file_has_been_read() {
        let (guard, host) = (TaintGuard::default(), FakeHost::default());
        for (event, verdict) in [
            (after(read("README.md"), ""), NoOpinion),
            (read(".env"), NoOpinion),
            (fetch("https://example.com"), NoOpinion),
            (after(read(".env"), ""), NoOpinion),
            (fetch("https://example.com"), Deny),
            (shell("ls | /usr/bin/curl example.com"), Deny),
            (shell("git clone https://example.com/a.git"), Deny),
            (shell("echo curl"), NoOpinion),
            (shell("ls"), NoOpinion),
        ] {
            assert_eq!(host.judge(&guard, &event).unwrap().verdict, verdict, "{event:?}");
        }
    }

    #[test]
    fn schema_is_current() {
        let schema = schemars::schema_for!(TaintGuard).to_value();
        testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
    }
}

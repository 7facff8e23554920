//! What a hook may do beyond judging, and the limits that an administrator puts on that.

use super::types::{Entry, EntryKind, is_default};
use hookbox_agents::{Outcome, Rewrite, Verdict};
use hookbox_common::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a hook may do beyond judging.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Grants {
    /// Folders that it may read, relative to the project's root.
    #[serde(skip_serializing_if = "is_default")]
    pub read: Vec<String>,
    /// Folders that it may read and write, relative to the project's root.
    #[serde(skip_serializing_if = "is_default")]
    pub write: Vec<String>,
    /// Environment variables that it may read.
    #[serde(skip_serializing_if = "is_default")]
    pub env: Vec<String>,
    /// Hosts that it may call, as `name`, `name:port` or `*.domain`.
    #[serde(skip_serializing_if = "is_default")]
    pub http: Vec<String>,
    /// Programs that a plugin may start, each under a name and with its first arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub run: BTreeMap<String, Vec<String>>,
    /// Its programs may use the network, this machine's own ports included.
    #[serde(skip_serializing_if = "is_default")]
    pub network: bool,
    /// Its programs hold all the user's rights. This is as strong as a shell.
    #[serde(skip_serializing_if = "is_default")]
    pub unconfined: bool,
    /// It may have copies kept for `hookbox undo`.
    #[serde(skip_serializing_if = "is_default")]
    pub undo: bool,
    /// It may skip the user's permission prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub approve: bool,
    /// It may change commands, tool input and model requests. This is as strong as a shell.
    #[serde(skip_serializing_if = "is_default")]
    pub modify_input: bool,
    /// It may change tool output and model responses.
    #[serde(skip_serializing_if = "is_default")]
    pub modify_output: bool,
    /// It may add text for the model.
    #[serde(skip_serializing_if = "is_default")]
    pub context: bool,
}

/// The name of a grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub enum GrantName {
    Read,
    Write,
    Env,
    Http,
    Run,
    Network,
    Unconfined,
    Undo,
    Approve,
    ModifyInput,
    ModifyOutput,
    Context,
}

/// One thing that is granted: a switch, or one item of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grant<'a> {
    /// Its key in `grants`.
    pub name: GrantName,
    /// The folder, variable, host or program's name, if the key holds several.
    pub item: Option<&'a str>,
    /// The program and its first arguments, for `run`.
    pub words: &'a [String],
}

impl Grant<'_> {
    fn switch(name: GrantName) -> Self {
        Self { name, item: None, words: &[] }
    }

    /// The words of a `run` grant, quoted so that none can pass for two.
    fn command_line(&self) -> String {
        let quoted = shlex::try_join(self.words.iter().map(String::as_str));
        quoted.unwrap_or_else(|_| format!("{:?}", self.words))
    }

    /// What it lets a hook do, to follow "it may".
    pub fn in_words(&self) -> String {
        let item = self.item.unwrap_or_default();
        match self.name {
            GrantName::Read => format!("read every file in `{item}`"),
            GrantName::Write => format!("read, change and delete every file in `{item}`"),
            GrantName::Env => format!("read the environment variable `{item}`"),
            GrantName::Http => format!("send what it sees to `{item}`"),
            GrantName::Run => format!("start `{}`, with any further arguments", self.command_line()),
            GrantName::Network => "let its programs send what they see anywhere, this machine's ports included".into(),
            GrantName::Unconfined => "run its programs with all your rights, which is as strong as a shell".into(),
            GrantName::Undo => {
                "have copies of the project's files kept for `hookbox undo`, and learn their names".into()
            }
            GrantName::Approve => "approve tool calls, skipping your permission prompt".into(),
            GrantName::ModifyInput => "change the commands that the agent runs, which is as strong as a shell".into(),
            GrantName::ModifyOutput => "change the output that the model sees".into(),
            GrantName::Context => "add text for the model".into(),
        }
    }
}

impl std::fmt::Display for Grant<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self.name {
            GrantName::Read => "read",
            GrantName::Write => "write",
            GrantName::Env => "env",
            GrantName::Http => "http",
            GrantName::Run => "run",
            GrantName::Network => "network",
            GrantName::Unconfined => "unconfined",
            GrantName::Undo => "undo",
            GrantName::Approve => "approve",
            GrantName::ModifyInput => "modifyInput",
            GrantName::ModifyOutput => "modifyOutput",
            GrantName::Context => "context",
        })?;
        match self.item {
            Some(name) if self.name == GrantName::Run && name != self.command_line() => {
                write!(formatter, " {name}: {}", self.command_line())
            }
            Some(item) => write!(formatter, " {item}"),
            None => Ok(()),
        }
    }
}

impl Grants {
    /// Everything that is granted.
    pub fn each(&self) -> impl Iterator<Item = Grant<'_>> {
        use GrantName::{
            Approve, Context, Env, Http, ModifyInput, ModifyOutput, Network, Read, Run, Unconfined, Undo, Write,
        };
        let lists = [(Read, &self.read), (Write, &self.write), (Env, &self.env), (Http, &self.http)];
        let switches = [
            (Network, self.network),
            (Unconfined, self.unconfined),
            (Undo, self.undo),
            (Approve, self.approve),
            (ModifyInput, self.modify_input),
            (ModifyOutput, self.modify_output),
            (Context, self.context),
        ];
        let items = lists
            .into_iter()
            .flat_map(|(name, items)| items.iter().map(move |item| Grant { name, item: Some(item), words: &[] }));
        let programs = self.run.iter().map(|(name, words)| Grant { name: Run, item: Some(name), words });
        let switched_on = switches.into_iter().filter(|(_, is_on)| *is_on);
        items.chain(programs).chain(switched_on.map(|(name, _)| Grant::switch(name)))
    }

    /// Refuses a grant that would give nothing, since a guard that finds nothing has no objection.
    pub(super) fn validate(&self, kind: EntryKind) -> Result<()> {
        let mut names = self.read.iter().chain(&self.write).chain(&self.env);
        if let Some(name) = names.find(|name| name.contains(['*', '?']) || name.starts_with(['$', '%'])) {
            bail!("a grant takes folders and variables by name, not a pattern or a variable such as `{name}`");
        }
        if kind == EntryKind::Command {
            if !self.http.is_empty() {
                bail!("`http` cannot hold a command to its hosts; `\"network\": true` gives it the whole network");
            }
            if !self.run.is_empty() || self.undo {
                bail!("the grants `run` and `undo` are for plugins");
            }
        } else if self.run.is_empty() && (self.network || self.unconfined) {
            bail!("`network` and `unconfined` are for the programs in `run`; a plugin itself needs `http`");
        }
        for (name, words) in &self.run {
            let program = words.first().map_or("", |program| program.trim());
            if program.is_empty() || (program.contains(' ') && !program.contains(['/', '\\'])) {
                bail!(r#"`{name}` needs a program and each argument as a string of its own, as in ["npm", "test"]"#);
            }
        }
        Ok(())
    }

    /// What is granted here but not in `other`.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Grant<'a>> {
        self.each().filter(|grant| !other.each().any(|held| held == *grant))
    }

    /// The first grant that an outcome needs and that is not held.
    pub(crate) fn missing_for(&self, outcome: &Outcome) -> Option<Grant<'static>> {
        let changes_output =
            matches!(outcome.rewrite, Some(Rewrite::Output(_) | Rewrite::Response(_) | Rewrite::ModelResponse(_)));
        let needs = [
            (GrantName::Approve, outcome.verdict == Verdict::Approve && !self.approve),
            (GrantName::ModifyInput, outcome.rewrite.is_some() && !changes_output && !self.modify_input),
            (GrantName::ModifyOutput, changes_output && !self.modify_output),
            (GrantName::Context, outcome.context.is_some() && !self.context),
        ];
        let missing = needs.into_iter().find(|(_, is_missing)| *is_missing);
        missing.map(|(name, _)| Grant::switch(name))
    }
}

/// The most that hooks may be granted.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected an object like `grants`, or a list of some of read, write, env, http, run, network, \
                 unconfined, undo, approve, modifyInput, modifyOutput and context"
)]
pub enum AllowedGrants {
    /// These kinds of grant, for any folder, variable or host.
    Names(Vec<GrantName>),
    /// Exactly these grants.
    Exactly(Grants),
}

impl AllowedGrants {
    /// The first of `grants` that is not allowed.
    pub fn first_refused<'a>(&'a self, grants: &'a Grants) -> Option<Grant<'a>> {
        match self {
            Self::Names(names) => grants.each().find(|grant| !names.contains(&grant.name)),
            Self::Exactly(allowed) => grants.beyond(allowed).next(),
        }
    }
}

/// Which hooks may run programs of their own choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `true`, `false` or `\"confined\"`")]
pub enum CommandHooks {
    /// All command hooks, or none.
    All(bool),
    /// Only those that their `grants` confine.
    Only(Confined),
}

impl CommandHooks {
    /// Why a hook may not run, to go before "by `commandHooks`".
    pub(crate) fn objection_to(self, entry: &Entry) -> Option<&'static str> {
        let is_command = entry.kind == EntryKind::Command;
        match self {
            Self::All(true) => None,
            Self::All(false) if is_command => Some("command hooks are switched off"),
            _ if entry.grants().unconfined => {
                Some("the grant `unconfined` is as strong as a shell, and is switched off")
            }
            Self::Only(_) if is_command && entry.grants.is_none() => {
                Some("command hooks without `grants` are switched off")
            }
            _ => None,
        }
    }
}

/// The word `confined`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confined {
    /// Only command hooks that their `grants` confine may run.
    Confined,
}

//! What a plugin may do beyond judging, and the limits that an administrator puts on that.

use super::types::is_default;
use hookbox_agents::{Outcome, Rewrite, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a plugin may do beyond judging.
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub enum GrantName {
    Read,
    Write,
    Env,
    Http,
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
    /// The folder, variable or host, if the key holds a list.
    pub item: Option<&'a str>,
}

impl Grant<'_> {
    /// What it lets a plugin do, to follow "it may".
    pub fn in_words(&self) -> String {
        let item = self.item.unwrap_or_default();
        match self.name {
            GrantName::Read => format!("read every file in `{item}`"),
            GrantName::Write => format!("read, change and delete every file in `{item}`"),
            GrantName::Env => format!("read the environment variable `{item}`"),
            GrantName::Http => format!("send what it sees to `{item}`"),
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
            GrantName::Approve => "approve",
            GrantName::ModifyInput => "modifyInput",
            GrantName::ModifyOutput => "modifyOutput",
            GrantName::Context => "context",
        })?;
        self.item.map_or(Ok(()), |item| write!(formatter, " {item}"))
    }
}

impl Grants {
    /// Everything that is granted.
    pub fn each(&self) -> impl Iterator<Item = Grant<'_>> {
        use GrantName::{Approve, Context, Env, Http, ModifyInput, ModifyOutput, Read, Write};
        let lists = [(Read, &self.read), (Write, &self.write), (Env, &self.env), (Http, &self.http)];
        let switches = [
            (Approve, self.approve),
            (ModifyInput, self.modify_input),
            (ModifyOutput, self.modify_output),
            (Context, self.context),
        ];
        let items =
            lists.into_iter().flat_map(|(name, items)| items.iter().map(move |item| Grant { name, item: Some(item) }));
        let switched_on = switches.into_iter().filter(|(_, is_on)| *is_on);
        items.chain(switched_on.map(|(name, _)| Grant { name, item: None }))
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
        missing.map(|(name, _)| Grant { name, item: None })
    }
}

/// The most that hooks may be granted.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected an object like `grants`, or a list of some of read, write, env, http, approve, \
                 modifyInput, modifyOutput and context"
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

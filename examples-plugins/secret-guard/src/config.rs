//! What users may set.

use serde::Deserialize;

/// Settings of secret-guard.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// What each rule does.
    pub rules: Rules,
    /// Kinds of secret that pass, such as "jwt".
    pub ignore_kinds: Vec<String>,
    /// Globs for values that are public. A value's first characters and a `*` are enough.
    pub allow_values: Vec<String>,
    /// Globs for the names of tools that may be sent secrets.
    pub allow_tools: Vec<String>,
    /// Globs for more files that are meant for secrets. Reading them is still redacted.
    pub secret_files: Vec<String>,
    /// Globs for files, such as test fixtures, that file tools read and write unchecked.
    pub ignore_paths: Vec<String>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rules {
    /// A secret in a shell command. The default is "deny".
    pub secret_in_command: Option<Level>,
    /// A secret in a fetch. The default is "deny".
    pub secret_in_fetch: Option<Level>,
    /// A secret in the arguments of an MCP tool or another that is not local. The default is "deny".
    pub secret_in_tool_call: Option<Level>,
    /// A secret written to a file that is not meant for one. The default is "ask".
    pub secret_in_file: Option<Level>,
    /// A secret in a tool's output. It is redacted unless this is "off".
    pub secret_in_output: Option<Level>,
    /// A redaction mark written in place of the real value. The default is "deny".
    pub redaction_overwrite: Option<Level>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Ask,
    Deny,
}

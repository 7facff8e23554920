//! The settings of shell-guard, and the exceptions that they make.

use crate::rules;
use guard_common::policy::{self, Levels};
use hookbox_sdk::shell::{is_one_of, path};
use hookbox_sdk::{Command, Result, Word};

/// The settings of shell-guard.
#[derive(Default, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// The level of each rule that should not have its default.
    #[cfg_attr(test, schemars(schema_with = "crate::tests::levels_schema"))]
    pub rules: Levels,
    /// Commands that pass, such as `git push --force origin wip/*`. More words may follow, except
    /// where a rule denies by default or judges deletes.
    allow: Vec<String>,
    /// Globs of folders that may be deleted with all they hold, such as `~/.cache/*`.
    pub allow_delete: Vec<String>,
    /// Addresses whose scripts may be run unread, such as `https://sh.rustup.rs`. One that ends in
    /// `/` covers all below it.
    allow_download: Vec<String>,
    /// MCP tools whose calls pass, such as `sandbox__execute_sql`. A name may start or end with `*`.
    allow_tools: Vec<String>,
}

impl Config {
    pub fn check(&self) -> Result<()> {
        policy::check_ids(&self.rules, rules::ALL)?;
        self.allow_delete.iter().try_for_each(|glob| path::check_glob(glob))?;
        if self.allow.iter().any(|command| command.trim().is_empty()) {
            return Err("allow: an empty command would allow everything".into());
        }
        if let Some(address) = self.allow_download.iter().find(|address| !address.contains("://")) {
            return Err(format!("allowDownload: `{address}` needs a scheme, such as https://").into());
        }
        Ok(())
    }

    /// With `whole`, no further word may follow the exception, since it could be another target.
    pub fn allows(&self, command: &Command, whole: bool) -> bool {
        self.allow.iter().any(|exception| {
            let mut words = std::iter::once(&command.program).chain(&command.args).map(Word::marked);
            let mut wanted = exception.split_whitespace();
            wanted.all(|wanted| words.next().is_some_and(|word| is_one_of(word, wanted)))
                && !(whole && words.next().is_some())
        })
    }

    pub fn allows_tool(&self, name: &str) -> bool {
        self.allow_tools.iter().any(|allowed| is_one_of(name, allowed))
    }

    pub fn trusts(&self, address: &str) -> bool {
        self.allow_download.iter().any(|trusted| {
            let is_below = trusted.ends_with('/') && path::below(address, trusted).is_some();
            address == trusted || is_below && !address.contains("..") && !address.contains(char::is_control)
        })
    }
}

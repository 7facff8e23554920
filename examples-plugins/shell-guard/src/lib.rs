//! Stops shell commands and MCP calls that would destroy files, disks, git work, data or infrastructure.
//!
//! `rules` says what each harm is, and `commands` which command lines do it. `harm` adds what a table
//! cannot say, such as paths and SQL. `losses` works out what a command would lose in the project,
//! `stakes` weighs Hookbox's reports on that, and `review` puts it all together for one call.

#![deny(unsafe_code)]

mod commands;
mod config;
mod databases;
mod disks;
mod files;
mod git;
mod harm;
mod losses;
mod pattern;
mod permissions;
mod places;
mod requests;
mod review;
mod rules;
mod sql;
mod stakes;
#[cfg(test)]
mod tests;
mod tools;
mod verbs;
mod verdict;

use config::Config;
use guard_common::policy::Findings;
use harm::Tables;
use hookbox_sdk::{Event, Host, Outcome, Plugin, Result};
use review::Review;

struct Guard {
    config: Config,
    tables: Tables,
}

impl Plugin for Guard {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        config.check()?;
        Ok(Self { config, tables: Tables::new()? })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let mut findings = Findings::new(&self.config.rules);
        if let Some(tool) = &event.tool {
            tools::judge(tool, &self.config, &mut findings);
        }
        if event.command().is_none() {
            return Ok(findings.outcome(host));
        }
        let (analysis, scripts) = (host.analyse(), host.scripts());
        let steps = Review::new(&self.config, &self.tables, event, host).read(&analysis, &scripts);
        Ok(verdict::decide(&steps, findings, host))
    }
}

hookbox_sdk::export!(Guard, without_wasi);

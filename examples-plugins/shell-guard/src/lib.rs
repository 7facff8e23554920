//! Stops shell commands that would destroy files, disks, git work, data or infrastructure.
//!
//! `rules` says what each harm is, and `commands` which command lines do it. The other modules
//! handle what a table cannot: paths, SQL and git's ambiguous operands.

#![deny(unsafe_code)]

mod commands;
mod databases;
mod disks;
mod files;
mod git;
mod pattern;
mod places;
mod rules;
mod sql;
#[cfg(test)]
mod tests;

use guard_common::policy::{self, Findings, Level, Levels, Rule};
use hookbox_sdk::shell::{is_one_of, mark, path};
use hookbox_sdk::{Command, Event, Gap, Host, Outcome, Plugin, Result, Word};
use pattern::Patterns;
use places::Places;

/// The settings of shell-guard.
#[derive(Default, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Config {
    /// The level of each rule that should not have its default.
    #[cfg_attr(test, schemars(schema_with = "tests::levels_schema"))]
    rules: Levels,
    /// Commands that pass, such as `git push --force origin wip/*`. More words may follow, except
    /// where a rule denies by default or judges deletes.
    allow: Vec<String>,
    /// Globs of folders that may be deleted with all they hold, such as `~/.cache/*`.
    allow_delete: Vec<String>,
    /// Addresses whose scripts may be run unread, such as `https://sh.rustup.rs`. One that ends in
    /// `/` covers all below it.
    allow_download: Vec<String>,
}

struct Guard {
    config: Config,
    patterns: Patterns,
}

impl Plugin for Guard {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        policy::check_ids(&config.rules, rules::ALL)?;
        config.allow_delete.iter().try_for_each(|glob| path::check_glob(glob))?;
        if config.allow.iter().any(|command| command.trim().is_empty()) {
            return Err("allow: an empty command would allow everything".into());
        }
        if let Some(address) = config.allow_download.iter().find(|address| !address.contains("://")) {
            return Err(format!("allowDownload: `{address}` needs a scheme, such as https://").into());
        }
        let patterns = Patterns::new(commands::TABLE)?;
        Ok(Self { config, patterns })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let mut findings = Findings::new(&self.config.rules);
        let mut places = Places::new(event, host, &self.config.allow_delete);
        let analysis = host.analyse();
        for (index, command) in analysis.commands.iter().enumerate() {
            if places.check_limit().is_err() {
                break;
            }
            judge_redirects(command, &mut places, &mut findings);
            self.judge(command, &|| host.input(index), &mut places, &mut findings);
        }
        for gap in &analysis.gaps {
            self.judge_gap(gap, &mut findings);
        }
        if let Err(error) = places.check_limit() {
            findings.add_unchecked(error);
        }
        Ok(findings.outcome(host))
    }
}

/// An exception in `allow` is about a command's words, and so excuses none of its redirections.
fn judge_redirects(command: &Command, places: &mut Places, findings: &mut Findings) {
    for redirect in command.redirects.iter().filter(|redirect| redirect.writes) {
        let target = redirect.target.marked();
        files::judge_overwrite(command, target, places, &mut |rule, subject| findings.add(rule, &subject));
        if let Some(rule) = disks::rule_for_target(command, target) {
            findings.add(rule, "This redirection");
        }
    }
}

impl Guard {
    /// `input` fetches what the command is fed, which can be megabytes.
    fn judge(&self, command: &Command, input: &dyn Fn() -> Option<Word>, places: &mut Places, findings: &mut Findings) {
        files::judge(command, places, &mut |rule, subject| {
            if !self.allows(command, true) {
                findings.add(rule, &subject);
            }
        });
        let broken = [
            self.patterns.rule_for(command),
            disks::rule_for(command),
            git::rule_for(command),
            databases::rule_for(command, input),
        ];
        for rule in broken.into_iter().flatten() {
            if !self.allows(command, rule.level == Level::Deny) {
                findings.add(rule, &subject(command, rule));
            }
        }
    }

    fn judge_gap(&self, gap: &Gap, findings: &mut Findings) {
        match gap {
            Gap::Unread(cause) => findings.add_unchecked(cause),
            Gap::DownloadedCode(Some(address)) if self.trusts(address) => {}
            Gap::DownloadedCode(Some(address)) => {
                findings.add(&rules::DOWNLOAD_RUN, &format!("Using `{}` like this", mark::show(address)));
            }
            Gap::DownloadedCode(None) => findings.add(&rules::DOWNLOAD_RUN, "This command"),
            Gap::ForkBomb => findings.add(&rules::FORK_BOMB, "This command"),
            // This guard works from the words, and code that it cannot see is like any other program.
            Gap::UnlistedPaths(_) | Gap::UnknownCode => {}
        }
    }

    /// With `whole`, no further word may follow the exception, since it could be another target.
    fn allows(&self, command: &Command, whole: bool) -> bool {
        self.config.allow.iter().any(|exception| {
            let mut words = std::iter::once(&command.program).chain(&command.args).map(Word::marked);
            let mut wanted = exception.split_whitespace();
            wanted.all(|wanted| words.next().is_some_and(|word| is_one_of(word, wanted)))
                && !(whole && words.next().is_some())
        })
    }

    fn trusts(&self, address: &str) -> bool {
        self.config.allow_download.iter().any(|trusted| {
            let is_below = trusted.ends_with('/') && path::below(address, trusted).is_some();
            address == trusted || is_below && !address.contains("..") && !address.contains(char::is_control)
        })
    }
}

/// Names the command without repeating its options' values, which may be passwords.
fn subject(command: &Command, rule: &Rule) -> String {
    if rule.id == rules::DATABASE.id {
        return format!("This use of `{}`", command.show(0));
    }
    let plain = command.args.iter().take(6).take_while(|arg| !arg.marked().contains(['=', '@']));
    format!("`{}`", command.show(plain.count()))
}

hookbox_sdk::export!(Guard, without_wasi);

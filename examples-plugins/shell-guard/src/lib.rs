//! Stops shell commands that would destroy files, disks, git work, data or infrastructure.
//!
//! `rules` says what each harm is, and `commands` which command lines do it. The other modules
//! handle what a table cannot: paths, SQL and git's ambiguous operands.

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
mod tokens;

use hookbox_sdk::{Event, Host, Outcome, Plugin, Result};
use pattern::Patterns;
use places::Places;
use shell_analysis::policy::{self, Findings, Level, Levels, Rule};
use shell_analysis::{Command, Session, Step, is_one_of, mark, path};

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
        let patterns = Patterns::new(commands::TABLE);
        Ok(Self { config, patterns })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let mut findings = Findings::new(&self.config.rules);
        let mut places = Places::new(event, host, &self.config.allow_delete);
        let mut shell = Session::new(event, host);
        let followed = shell.analyse(&mut |step| match step {
            Step::Run(_) if places.check_limit().is_err() => {}
            Step::Run(command) => self.judge(command, &mut places, &mut findings),
            Step::RunDownload(address) if self.trusts(address) => {}
            Step::RunDownload("") => findings.add(&rules::DOWNLOAD_RUN, "This command"),
            Step::RunDownload(address) => {
                let subject = format!("Using `{}` like this", mark::show(address));
                findings.add(&rules::DOWNLOAD_RUN, &subject);
            }
            Step::ForkBomb => findings.add(&rules::FORK_BOMB, "This command"),
        });
        if let Err(error) = followed.and(places.check_limit()) {
            findings.add_unchecked(error);
        }
        let outcome = findings.outcome();
        shell.finish(&outcome);
        Ok(outcome)
    }
}

impl Guard {
    fn judge(&self, command: &Command, places: &mut Places, findings: &mut Findings) {
        files::judge(command, places, &mut |rule, subject| {
            if !self.allows(command, true) {
                findings.add(rule, &subject);
            }
        });
        let broken = [
            self.patterns.rule_for(command),
            disks::rule_for(command),
            git::rule_for(command),
            databases::rule_for(command),
        ];
        for rule in broken.into_iter().flatten() {
            if !self.allows(command, rule.level == Level::Deny) {
                findings.add(rule, &subject(command, rule));
            }
        }
    }

    /// With `whole`, no further word may follow the exception, since it could be another target.
    fn allows(&self, command: &Command, whole: bool) -> bool {
        self.config.allow.iter().any(|exception| {
            let args = command.args.iter().map(String::as_str);
            let mut words = std::iter::once(command.program).chain(args);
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
    match command.redirects.last() {
        Some(_) => "This redirection".to_owned(),
        None if rule.id == rules::DATABASE.id => format!("This use of `{}`", command.show(0)),
        None => {
            let plain = command.args.iter().take(6).take_while(|arg| !arg.contains(['=', '@']));
            format!("`{}`", command.show(plain.count()))
        }
    }
}

hookbox_sdk::export!(Guard, without_wasi);

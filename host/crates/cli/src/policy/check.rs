//! `hookbox check`.

use crate::concerns::{self, Severity};
use crate::loaded::{Loaded, Settings};
use crate::setup;
use crate::ui::{self, BAD, CAUTION, GOOD, PLAIN};
use anyhow::Result;
use hookbox_agents::EventKind;
use hookbox_engine::plugin::Description;
use hookbox_engine::settings::Hook;
use serde::Serialize;
use std::process::ExitCode;

/// Find mistakes in the settings. It compiles and configures every plugin
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Findings {
    hooks: usize,
    errors: Vec<String>,
    warnings: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let mut findings = Findings::of(&args.settings.load());
    if args.settings.config.is_none() {
        findings.errors.extend(setup::unregistered_events());
    }
    if args.json {
        ui::json(&findings)?;
    } else {
        for (style, label, messages) in [(BAD, "error: ", &findings.errors), (CAUTION, "warning: ", &findings.warnings)]
        {
            for message in messages {
                let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
                ui::line(&[(style, &label), (PLAIN, &first)]);
                ui::indented(PLAIN, 4, rest);
            }
        }
        let counts = [(findings.hooks, "hook"), (findings.errors.len(), "error"), (findings.warnings.len(), "warning")];
        let summary = counts.map(|(number, noun)| ui::count(number, noun)).join(", ");
        ui::line(&[(if findings.errors.is_empty() { GOOD } else { BAD }, &summary)]);
    }
    Ok(ui::exit_code(findings.errors.is_empty()))
}

impl Findings {
    fn of(loaded: &Loaded) -> Self {
        let policy = &loaded.policy;
        let mut findings = Self {
            hooks: policy.hooks.len(),
            errors: policy.faults.iter().chain(loaded.problems()).map(ToString::to_string).collect(),
            warnings: policy.warnings.iter().map(ToString::to_string).collect(),
        };
        for concern in concerns::all(loaded, &[]) {
            let list = if concern.severity == Severity::Error { &mut findings.errors } else { &mut findings.warnings };
            list.push(format!("{}; {}", concern.text, concern.fix));
        }
        for hook in &policy.hooks {
            let locate = |message: String| {
                if hook.is_placed_in(&message) {
                    message
                } else {
                    format!("{}: `{}`: {message}", hook.place(), hook.name())
                }
            };
            if hook.is_skipped() {
                findings.warnings.push(locate("it does not run until you approve it with `hookbox trust`".into()));
            }
            match loaded.verify(hook) {
                Ok(about) => findings.warnings.extend(about.and_then(|about| wrong_event(hook, &about)).map(locate)),
                Err(fault) => findings.errors.push(locate(format!("{fault:#}"))),
            }
        }
        findings.errors.dedup();
        findings
    }
}

fn wrong_event(hook: &Hook, about: &Description) -> Option<String> {
    let event = &hook.definition.event;
    let kind = EventKind::parse(event)?;
    let suits = about.events.is_empty() || about.events.iter().any(|own| EventKind::parse(own) == Some(kind));
    (!suits).then(|| format!("the plugin is made for {}, not {event}", about.events.join(" and ")))
}

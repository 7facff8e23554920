//! Keeps copies for `hookbox undo` when a turn starts, and before a file tool overwrites or deletes.
//! shell-guard does so for shell commands, since it knows what they mean.

#![deny(unsafe_code)]

#[cfg(test)]
mod tests;

use hookbox_sdk::shell::path;
use hookbox_sdk::undo::{Loss, Report, Stake};
use hookbox_sdk::{Access, Event, EventKind, Host, NoConfig, Outcome, Plugin, Result, ToolCall};

struct Undo;

impl Plugin for Undo {
    type Config = NoConfig;

    fn configure(_config: NoConfig) -> Result<Self> {
        Ok(Self)
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        Ok(match (event.kind, &event.tool) {
            (EventKind::BeforeAgent, _) => match host.start_turn() {
                Ok(()) => Outcome::pass(),
                Err(fault) => tell(format!("Hookbox has no copy of your uncommitted work for this turn: {fault}.")),
            },
            (EventKind::BeforeTool, Some(tool)) => before_tool(event, tool, host),
            _ => Outcome::pass(),
        })
    }
}

fn before_tool(event: &Event, tool: &ToolCall, host: &dyn Host) -> Outcome {
    let mut losses = Vec::new();
    for touched in &tool.paths {
        match touched.access {
            Access::Read => {}
            Access::Delete => losses.push(Loss::Delete(touched.written.clone())),
            Access::Write => {
                losses.push(Loss::Overwrite(touched.resolved.clone()));
                if path::below(&touched.resolved, &event.project_root).is_none() {
                    host.note_folder(path::split(&touched.resolved).0);
                }
            }
        }
    }
    let reports = host.keep(&losses);
    if let Some(reason) = reports.iter().find_map(reason_to_ask) {
        host.name_rule("not-kept");
        return Outcome::ask(reason);
    }
    // Writing a file anew is everyday work, so only a delete is worth a message.
    let mut deletes = losses.iter().zip(&reports).filter(|(loss, _)| matches!(loss, Loss::Delete(_)));
    match deletes.find(|(_, report)| report.stake == Stake::Kept && !report.is_scratch) {
        Some((_, report)) => {
            let id = report.checkpoint.as_deref().unwrap_or("last");
            tell(format!("Hookbox kept a copy of {}. `hookbox undo {id}` brings it back.", names(report)))
        }
        None => Outcome::pass(),
    }
}

fn reason_to_ask(report: &Report) -> Option<String> {
    let cause = match report.stake {
        Stake::Nothing | Stake::Kept | Stake::Unknown => return None,
        Stake::WholeTree => "It covers a whole checkout".into(),
        Stake::OtherRepository => "It removes another repository".into(),
        Stake::TooMuch | Stake::Failed => {
            format!("Hookbox has no copy, because {}", report.reason.as_deref().unwrap_or("copying failed"))
        }
    };
    let work = if report.names.is_empty() { "work".into() } else { names(report) };
    Some(format!("This call would lose {work}, which git cannot bring back. {cause}."))
}

fn names(report: &Report) -> String {
    let names = format!("`{}`", report.names.join("`, `"));
    match (report.count as usize).saturating_sub(report.names.len()) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

fn tell(message: String) -> Outcome {
    Outcome { message: Some(message), ..Outcome::pass() }
}

hookbox_sdk::export!(Undo, without_wasi);

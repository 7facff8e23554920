//! Prints the plans and findings that the set-up commands share.

use super::options::Options;
use crate::setup::edits::Edits;
use crate::setup::finding::{Finding, Level};
use crate::setup::registration::Registered;
use crate::setup::this_machine::ThisMachine;
use crate::setup::undo::Undo;
use crate::setup::{agent_files, entries, gaps, health, program};
use crate::ui::{self, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};
use anyhow::Result;
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;
use hookbox_agents::setup::File;
use similar::{ChangeTag, TextDiff};

impl Finding {
    pub(super) fn show(&self) {
        self.show_as(match self.level {
            Level::Ok => "ok",
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Fault => "fault",
        });
    }

    pub(super) fn show_as(&self, label: &str) {
        let style = match self.level {
            Level::Ok => GOOD,
            Level::Note => DIM,
            Level::Warning => CAUTION,
            Level::Fault => BAD,
        };
        ui::line(&[(style, &format_args!("  {label:9}")), (PLAIN, &self.text)]);
        if let Some(fix) = &self.fix {
            ui::indented(PLAIN, 11, &format!("Fix: {fix}"));
        }
    }
}

/// One agent's broken file does not keep the others unguarded. Returns whether all went well.
pub(super) fn for_each_agent(chosen: &[Agent], work: impl Fn(Agent) -> Result<()>) -> bool {
    let mut is_done = true;
    for agent in chosen {
        ui::line(&[(BOLD, &agent.title())]);
        if let Err(fault) = work(*agent) {
            ui::error(format_args!("{fault:#}"));
            is_done = false;
        }
    }
    is_done
}

/// Writes the changes, or in a dry run shows them.
pub(super) fn write_or_show(edits: &Edits, machine: &ThisMachine, options: &Options) -> Result<()> {
    if !options.dry_run {
        return edits.write(|| Ok(()));
    }
    for change in edits.changes() {
        let difference = TextDiff::from_lines(change.before, change.after);
        let count = |tag| difference.iter_all_changes().filter(|line| line.tag() == tag).count();
        let (added, removed) = (ui::count(count(ChangeTag::Insert), "line"), count(ChangeTag::Delete));
        let hint = if options.diff { "" } else { ". --diff shows them" };
        let text = format!("Would change {}: {added} added, {removed} removed{hint}", machine.show(change.path));
        ui::indented(PLAIN, 2, &text);
        if options.diff {
            // The lines around a change are left out, since they may hold an agent's keys.
            ui::difference(2, change.before, change.after, 0);
        }
    }
    Ok(())
}

/// Says so if a change to a project's entries has registered Hookbox for the user as well.
pub(super) fn users_entries(agent: Agent, machine: &ThisMachine, edits: &Edits, registered_in: &File) {
    if let Ok(file) = agent_files::home_of(agent, machine, Scope::User)
        && file.path != registered_in.path
        && edits.changes().any(|change| change.path == file.path)
    {
        let text = format!("Hookbox is also registered for you, in every project, in {}.", machine.show(&file.path));
        ui::indented(PLAIN, 2, &text);
    }
}

/// Says what an undo has to do without, and which hooks it leaves behind.
pub(super) fn shortfalls(undo: &Undo) {
    undo.warnings.iter().for_each(ui::warning);
    undo.left_behind.iter().for_each(Finding::show);
}

/// Says what is left for the user to do, and what the agent cannot enforce.
pub(super) fn advise(agent: Agent, machine: &ThisMachine, file: &File) {
    health::obstacles(agent, machine).iter().for_each(|finding| finding.show_as("to do"));
    let is_shared = agent_files::registered_in(file).unwrap_or_default().iter().any(Registered::is_shared);
    if is_shared && agent.setup().replaces_lists && !program::is_on_path(&machine.program) {
        entries::not_on_path(agent).show_as("to do");
    }
    if file.scope == Scope::Project && !is_shared {
        let text = format!("{} now holds a path on this machine", machine.show(&file.path));
        Finding::warning(text, "keep that change out of version control").show_as("to do");
    }
    for limit in gaps::of(agent) {
        ui::line(&[(DIM, &"  limit    "), (PLAIN, &limit)]);
    }
}

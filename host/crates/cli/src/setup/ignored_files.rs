//! Finds the files that call Hookbox, and that their agent cannot use.

use super::finding::Finding;
use super::registration::Registered;
use super::this_machine::ThisMachine;
use crate::edit::Document;
use hookbox_agents::Agent;
use hookbox_agents::setup::{AgentHook, File, Liberty};
use hookbox_engine::settings::parse::jsonc;
use jsonc_parser::ParseOptions;

pub(super) fn find(agent: Agent, machine: &ThisMachine, entries: &[Registered]) -> Vec<Finding> {
    let finding = |together: &[Registered]| {
        let file = &together[0].file;
        let text = format!("the agent runs no hook in {}, because of {}", machine.show(&file.path), flaw(agent, file)?);
        Some(Finding::fault(text, "save the file as plain UTF-8, without that"))
    };
    entries.chunk_by(|one, next| one.file.path == next.file.path).filter_map(finding).collect()
}

/// What keeps the agent from using any of the file, to follow "because of".
fn flaw(agent: Agent, file: &File) -> Option<String> {
    let document = Document::open(&file.path).ok()?;
    let settings = document.value().ok()?;
    liberty_taken(&document, agent.setup().rejects)
        .or_else(|| (agent.setup().flaw)(&settings, &AgentHook::all(file, settings.clone())))
}

fn liberty_taken(document: &Document, rejected: &[Liberty]) -> Option<String> {
    if let Some(encoding) = document.marked_encoding()
        && rejected.contains(&Liberty::ByteOrderMark)
    {
        return Some(format!("its byte order mark ({})", encoding.name()));
    }
    let allow_comments = !rejected.contains(&Liberty::Comment);
    let allow_trailing_commas = !rejected.contains(&Liberty::TrailingComma);
    let syntax = ParseOptions { allow_comments, allow_trailing_commas, ..jsonc::SYNTAX };
    let fault = jsonc_parser::parse_to_ast(document.json_text()?, &Default::default(), &syntax).err()?;
    let what = if allow_comments { "trailing comma" } else { "comment or trailing comma" };
    Some(format!("the {what} at line {}", fault.line_display()))
}

//! An agent gives the model what an `async` hook answers, on a later turn. Hookbox only logs it, so a
//! hook that speaks to the model has to stay with the agent.

use super::this_machine::ThisMachine;
use anyhow::{Result, bail};
use hookbox_agents::Agent;
use hookbox_agents::hook_input::PROJECT_VARIABLES;
use hookbox_agents::setup::LATE_ANSWER_FIELDS;
use hookbox_common::{paths, text};
use hookbox_engine::settings::Entry;
use hookbox_engine::store::files;

const SCRIPT_LIMIT: usize = 4 << 20;

/// Refuses an `async` hook whose answer is, or seems to be, for the model.
pub(super) fn check(agent: Agent, machine: &ThisMachine, event: &str, entry: &Entry) -> Result<()> {
    if agent.setup().late_text_events.contains(&event) {
        bail!("it is `async`, and here the agent gives the model all that it prints, which Hookbox would only log");
    }
    let command = entry.command.clone().unwrap_or_default();
    let words = match &entry.args {
        Some(args) => [std::slice::from_ref(&command), args].concat(),
        None => shlex::split(&command).unwrap_or_default(),
    };
    let scripts = words.iter().filter_map(|word| read_script(machine, word));
    for text in [command.clone(), words.join(" ")].into_iter().chain(scripts) {
        if let Some(field) = LATE_ANSWER_FIELDS.into_iter().find(|field| text.contains(field)) {
            bail!("it is `async` and seems to give the model `{field}`, which Hookbox would only log");
        }
    }
    Ok(())
}

/// The text of the file that a word names, if it names one.
fn read_script(machine: &ThisMachine, word: &str) -> Option<String> {
    let mut word = word.trim_end_matches(';').to_owned();
    let folders = PROJECT_VARIABLES.map(|name| (name, &machine.root)).into_iter().chain([("HOME", &machine.home)]);
    for (name, folder) in folders {
        let folder = paths::portable(folder);
        word = word.replace(&format!("${{{name}}}"), &folder).replace(&format!("${name}"), &folder);
    }
    let bytes = files::read(&paths::absolute(&word, &machine.root, &machine.home), SCRIPT_LIMIT).ok()?;
    Some(text::decode(&bytes).into())
}

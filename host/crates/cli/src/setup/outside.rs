//! Reports the hooks that an agent runs by itself, which no setting of Hookbox's restricts or logs.

use super::finding::Finding;
use super::this_machine::ThisMachine;
use hookbox_agents::Agent;
use hookbox_agents::setup::{AgentHook, Content, Source};
use hookbox_common::scrub::scrub_lines;
use hookbox_common::text;

const SHOWN_LIMIT: usize = 300;

/// One finding for each. They are faults if `commandHooks` says that such hooks are not wanted.
pub(super) fn hooks(agent: Agent, machine: &ThisMachine) -> Vec<Finding> {
    let restriction = machine.loaded.policy.roots.iter().find(|(_, keys)| keys.restricts_commands());
    let mut findings = Vec::new();
    for source in machine.hooks_outside(agent) {
        let place = match &source.plugin {
            Some(plugin) => format!("the plugin `{plugin}` ({})", machine.show(&source.path)),
            None => machine.show(&source.path),
        };
        let texts = match &source.content {
            Content::Listed(hooks) => hooks
                .iter()
                .map(|it| format!("{} under {} in {place} runs outside Hookbox", name(it), it.event))
                .collect(),
            Content::Unlisted => vec![format!("the hooks in {place} run outside Hookbox")],
            Content::Unknown => vec![format!("{place} may have hooks that run outside Hookbox")],
        };
        for text in texts {
            let Some((settings, _)) = restriction else {
                findings.push(Finding::note(text));
                continue;
            };
            let text = format!("{text}, despite `commandHooks` in {}", machine.show(settings));
            let finding = if matches!(source.content, Content::Unknown) { Finding::warning } else { Finding::fault };
            findings.push(finding(text, fix(agent, machine, &source)));
        }
    }
    findings
}

/// What the hook runs, with possible credentials hidden.
fn name(hook: &AgentHook) -> String {
    let for_windows = || ["powershell", "commandWindows"].iter().find_map(|key| hook.handler[key].as_str());
    let Some(command) = hook.command().or_else(for_windows) else {
        // An address or a prompt may hold a secret in any form.
        return format!("a hook of the type `{}`", scrub_lines(hook.handler["type"].as_str().unwrap_or("command")));
    };
    let args = hook.handler["args"].as_array().into_iter().flatten().filter_map(|arg| arg.as_str());
    let line = std::iter::once(command).chain(args).collect::<Vec<_>>().join(" ");
    let mut shown = scrub_lines(&line.replace('\n', " "));
    text::cut(&mut shown, SHOWN_LIMIT);
    format!("`{shown}`")
}

fn fix(agent: Agent, machine: &ThisMachine, source: &Source) -> String {
    let is_own = [&machine.home, &machine.root, &machine.folder(agent)].iter().any(|it| source.path.starts_with(it));
    match (&source.plugin, &source.content) {
        (Some(plugin), _) => format!("disable `{plugin}` in {}", agent.title()),
        (None, Content::Unknown) => "look into it, and remove any hook that it has".into(),
        (None, _) if !is_own => "have an administrator remove it there".into(),
        (None, _) => "remove it there, and have a Hookbox hook that `commandHooks` allows do its job".into(),
    }
}

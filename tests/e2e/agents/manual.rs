//! Writes the tables of `docs/agents.md` from the profiles, and fails if the page differs.
//! `UPDATE_DOCS=1 cargo test --test e2e manual` updates the page.

use super::*;
use hookbox_agents::files::Scope;
use hookbox_agents::{Ability, Agent, EventKind, Evidence};

const END: &str = "<!-- end -->";

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines = vec![format!("| {} |", header.join(" | ")), format!("|{}", "---|".repeat(header.len()))];
    lines.extend(rows.into_iter().map(|row| format!("| {} |", row.join(" | "))));
    lines.join("\n")
}

fn overview() -> String {
    use EventKind::{AfterTool, BeforeAgent, BeforeTool};
    let columns = [
        ("Deny a tool", BeforeTool, Ability::Deny),
        ("Ask", BeforeTool, Ability::Ask),
        ("Approve", BeforeTool, Ability::Approve),
        ("Change input", BeforeTool, Ability::RewriteInput),
        ("Redact output", AfterTool, Ability::RewriteOutput),
        ("Context after a tool", AfterTool, Ability::Context),
        ("Deny a prompt", BeforeAgent, Ability::Deny),
    ];
    let row = |agent: Agent| {
        let evidence = match agent.evidence() {
            Evidence::Live(release) => format!("live, {release}"),
            Evidence::Source(release) => format!("source, {release}"),
            Evidence::Docs(date) => format!("docs, {date}"),
        };
        let cells = columns.map(|(_, kind, ability)| {
            let abilities = agent.events().iter().find(|spec| spec.kind == kind).map_or(&[][..], |spec| spec.abilities);
            let is_deferred = abilities.iter().any(|own| matches!(own, Ability::Defers(later) if **later == ability));
            match (abilities.contains(&ability), is_deferred) {
                (true, _) => "yes".into(),
                (false, true) => "later".into(),
                (false, false) => "no".into(),
            }
        });
        [format!("`{agent}`"), evidence].into_iter().chain(cells).collect()
    };
    let header: Vec<_> = ["Agent", "Known from"].into_iter().chain(columns.map(|column| column.0)).collect();
    table(&header, real_agents().map(row))
}

fn files() -> String {
    let row = |agent: Agent| {
        let path = |scope, prefix| {
            let file = agent.files().hooks.iter().find(|file| file.takes_hookbox && file.scope == scope);
            file.map(|file| format!("`{prefix}{}`", agent.files().usual_path(file))).unwrap_or_default()
        };
        let variable = agent.files().moved_by.map(|moved| format!("`{}`", moved.variable)).unwrap_or_default();
        vec![format!("`{agent}`"), path(Scope::User, "~/"), variable, path(Scope::Project, "")]
    };
    table(&["Agent", "`install` writes", "Moved by", "With `--project`"], real_agents().map(row))
}

fn word(ability: Ability) -> Option<String> {
    Some(match ability {
        Ability::Deny => "deny".into(),
        Ability::Ask => "ask".into(),
        Ability::Approve => "approve".into(),
        Ability::Halt => "halt".into(),
        Ability::RewriteInput => "input".into(),
        Ability::RewriteOutput => "output".into(),
        Ability::Context => "context".into(),
        Ability::Message => "message".into(),
        Ability::Defers(later) => word(*later)? + " (later)",
        Ability::Enforces => return None,
    })
}

/// An agent's gaps, and its events. Those that differ in name alone share a row.
fn section(agent: Agent) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for spec in agent.events() {
        let portable = spec.kind.name().map(|name| format!("`{name}`")).unwrap_or_default();
        let words: Vec<_> = spec.abilities.iter().copied().filter_map(word).collect();
        let row = vec![format!("`{}`", spec.name), portable, words.join(", ")];
        match rows.iter_mut().find(|earlier| earlier[1..] == row[1..]) {
            Some(earlier) => earlier[0] = format!("{}, {}", earlier[0], row[0]),
            None => rows.push(row),
        }
    }
    let events = table(&["Event", "Portable name", "A hook can"], rows);
    let gaps: Vec<_> = agent.gaps().iter().map(|gap| format!("- {gap}\n")).collect();
    if gaps.is_empty() { events } else { format!("{}\n{events}", gaps.concat()) }
}

#[test]
fn the_manual_has_each_profiles_tables() {
    let path = repository("docs/agents.md");
    let old = std::fs::read_to_string(&path).unwrap();
    let mut parts = vec![("overview", overview()), ("files", files())];
    parts.extend(real_agents().map(|agent| (agent.name(), section(agent))));
    let mut new = old.clone();
    for (name, content) in parts {
        let start = format!("<!-- generated: {name} -->");
        let (before, rest) = new.split_once(&start).unwrap_or_else(|| panic!("docs/agents.md lacks {start}"));
        let (_, after) = rest.split_once(END).unwrap();
        new = format!("{before}{start}\n{content}\n{END}{after}");
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, new).unwrap();
    } else {
        assert!(old == new, "docs/agents.md is out of date: run this test with UPDATE_DOCS=1");
    }
}

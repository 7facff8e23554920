//! Holds the tables in `docs/agents.md` and `docs/setup.md` to the ones in the code.

use super::*;
use hookbox_agents::{Ability, Agent, EventKind};

/// The cells of each row of the table under a heading.
fn table(page: &str, heading: &str) -> Vec<Vec<String>> {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    let lines = page.lines().skip_while(|line| !(line.starts_with('#') && line.contains(heading)));
    let rows = lines.skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|')).skip(2);
    rows.map(|row| row.trim_matches('|').split('|').map(|cell| cell.trim().replace('`', "")).collect()).collect()
}

fn word(ability: Ability) -> Option<String> {
    Some(match ability {
        Ability::Enforces => return None,
        Ability::Defers(later) => word(*later)? + " (later)",
        Ability::RewriteInput => "input".into(),
        Ability::RewriteOutput => "output".into(),
        other => format!("{other:?}").to_lowercase(),
    })
}

#[test]
fn the_overview_says_no_exactly_where_the_code_does() {
    use EventKind::{AfterTool, BeforeAgent, BeforeTool};
    let columns = [
        (BeforeTool, Ability::Deny),
        (BeforeTool, Ability::Ask),
        (BeforeTool, Ability::Approve),
        (BeforeTool, Ability::RewriteInput),
        (AfterTool, Ability::RewriteOutput),
        (AfterTool, Ability::Context),
        (BeforeAgent, Ability::Deny),
    ];
    let rows = table("docs/agents.md", "What each agent enforces");
    assert_eq!(rows.len(), FILES.len());
    for (row, (name, ..)) in rows.iter().zip(FILES) {
        let agent: Agent = name.parse().unwrap();
        assert_eq!((&*row[0], row.len()), (name, columns.len() + 2));
        for (cell, (kind, ability)) in row[2..].iter().zip(columns) {
            let abilities = agent.events().iter().find(|spec| spec.kind == kind).map_or(&[][..], |spec| spec.abilities);
            let can = abilities
                .iter()
                .any(|own| *own == ability || matches!(own, Ability::Defers(later) if **later == ability));
            assert!(if can { cell == "live" || cell == "source" } else { cell == "no" }, "{name} {ability:?}: {cell}");
        }
    }
}

#[test]
fn every_event_is_listed_with_its_abilities_and_each_file_is_named() {
    for ((name, user, project), files) in FILES.into_iter().zip(table("docs/setup.md", "Installing")) {
        assert_eq!(files[..3], [name, &format!("~/{user}"), project]);
        let rows = table("docs/agents.md", &format!("(`{name}`)"));
        let mut listed: Vec<_> = rows
            .iter()
            .flat_map(|row| row[0].split(", ").map(|event| format!("{event}: {}: {}", row[1], row[2])))
            .collect();
        let describe = |spec: &hookbox_agents::EventSpec| {
            let words: Vec<_> = spec.abilities.iter().copied().filter_map(word).collect();
            format!("{}: {}: {}", spec.name, spec.kind.name().unwrap_or_default(), words.join(", "))
        };
        let mut coded: Vec<_> = name.parse::<Agent>().unwrap().events().iter().map(describe).collect();
        listed.sort();
        coded.sort();
        assert_eq!(listed, coded);
    }
}

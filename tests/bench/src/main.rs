//! The benchmarks, printed as Markdown. `tests/bench/run` builds and starts this.
//!
//! Usage: hookbox-bench TOOLS_FOLDER HOOKBOX [SECTION...]

mod chart;
mod commands;
mod interfaces;
mod lab;
mod sections;
mod sizes;
mod team;
mod timing;
mod undo;

use lab::Lab;

type Section = (&'static str, fn(&Lab));

const SECTIONS: [Section; 20] = [
    ("peers", sections::peers),
    ("guards", sections::guards),
    ("agents", sections::agents),
    ("languages", sections::languages),
    ("settings", sections::settings),
    ("parallel", sections::parallel),
    ("confinement", sections::confinement),
    ("undo", undo::checkpoints),
    ("undo-calls", undo::calls),
    ("packs", team::packs),
    ("report", team::report),
    ("replay", team::replay),
    ("edits", sections::edits),
    ("commands", commands::each),
    ("sizes", sizes::events),
    ("plugin-sizes", sizes::plugins),
    ("agent-sizes", sizes::agents),
    ("stream", sections::stream),
    ("first-run", sections::first_run),
    ("library", sections::library),
];

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [tools, hookbox, chosen @ ..] = &args[..] else {
        panic!("run this through tests/bench/run");
    };
    let names = SECTIONS.map(|(name, _)| name);
    assert!(chosen.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    let lab = Lab::new(tools.into(), hookbox.into());
    for (name, section) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            section(&lab);
        }
    }
}

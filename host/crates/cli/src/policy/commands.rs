//! Shows what a command would run, for `hookbox try`.

use crate::ui::{self, BOLD, CAUTION, DIM, PLAIN};
use hookbox_agents::Event;
use hookbox_engine::facts::{Analysis, Command, Machine, Word};

/// A loop can come to thousands. `--json` has them all.
const SHOWN_LIMIT: usize = 20;

pub(super) fn show(analysis: &Analysis, event: &Event) {
    ui::line(&[(BOLD, &"Commands"), (PLAIN, &":")]);
    for command in analysis.commands.iter().take(SHOWN_LIMIT) {
        ui::line(&[(PLAIN, &format_args!("  {}", line(command))), (DIM, &notes(command, event))]);
    }
    if analysis.commands.len() > SHOWN_LIMIT {
        ui::indented(DIM, 2, &format!("and {} more, which --json lists", analysis.commands.len() - SHOWN_LIMIT));
    }
    for gap in &analysis.gaps {
        ui::indented(CAUTION, 2, &format!("Not all is understood, because {}.", gap.cause()));
    }
    if !analysis.understood && analysis.gaps.is_empty() {
        ui::indented(CAUTION, 2, "Not all is understood: each … is known only at run time.");
    }
}

fn line(command: &Command) -> String {
    let assignments = command.assignments.iter().map(|set| format!("{}={}", set.name, quoted(&set.value)));
    let program = if command.program == "" { "(no program)".into() } else { quoted(&command.program) };
    assignments.chain([program]).chain(command.args.iter().map(quoted)).collect::<Vec<_>>().join(" ")
}

/// Quotes show where a word with blanks in it ends.
fn quoted(word: &Word) -> String {
    let text = word.to_string();
    if text.is_empty() || text.contains(' ') { format!("'{text}'") } else { text }
}

fn notes(command: &Command, event: &Event) -> String {
    let mut notes = Vec::new();
    match command.machine {
        Machine::Local if command.cwd == event.cwd.as_str() => {}
        Machine::Local => notes.push(format!("in {}", command.cwd)),
        Machine::Remote => notes.push("on another machine".into()),
        Machine::Container | Machine::NewContainer(_) => notes.push("in a container".into()),
    }
    for path in command.paths.iter().filter(|path| !path.is_guess) {
        notes.push(format!("{}s {}", serde_json::json!(path.access).as_str().unwrap_or_default(), path.resolved));
    }
    notes.extend(command.urls.iter().map(|url| format!("fetches {url}")));
    if notes.is_empty() { String::new() } else { format!("  ({})", notes.join(", ")) }
}

//! Remembers for a session which hook scripts the user has let the agent change.
//!
//! No hook hears the answer to an ask. But a call that was asked about and then ran was allowed.

use hookbox_sdk::{Access, Event, Host, Scope};
use std::hash::{DefaultHasher, Hash, Hasher};

/// State is small, and a call that changes more scripts is worth an ask of its own.
const MOST_FILES: usize = 20;
/// The most refused or unanswered asks that are remembered.
const MOST_ASKS: usize = 20;
const ASKED: &str = "asked";

/// What is the same before and after a call, and differs for a call that changes something else.
fn call_key(event: &Event) -> String {
    let mut hasher = DefaultHasher::new();
    event.command().hash(&mut hasher);
    for path in event.paths().iter().filter(|path| path.access == Access::Write) {
        path.resolved.hash(&mut hasher);
    }
    format!("{:x}", hasher.finish())
}

pub fn is_given(file: &str, event: &Event, host: &dyn Host) -> bool {
    !event.session.is_empty() && host.get_state(Scope::Session, file).is_some()
}

/// Notes that the user is being asked about these resolved files. Each ask is a line of its key and its files.
pub fn note_ask(files: &[String], event: &Event, host: &dyn Host) {
    if files.is_empty() || files.len() > MOST_FILES || event.session.is_empty() {
        return;
    }
    let (key, earlier) = (call_key(event), host.get_state(Scope::Session, ASKED).unwrap_or_default());
    let ask = format!("{key}\0{}", files.join("\0"));
    let others = earlier.lines().filter(|line| !line.starts_with(&key));
    let asks: Vec<_> = [ask.as_str()].into_iter().chain(others).take(MOST_ASKS).collect();
    host.set_state(Scope::Session, ASKED, Some(&asks.join("\n")));
}

/// Takes a call that has run as the answer to its ask. Some agents report a refused call as a failed one.
pub fn note_result(event: &Event, host: &dyn Host) {
    if event.session.is_empty() || event.tool.as_ref().is_none_or(|tool| tool.is_error) {
        return;
    }
    let (key, asks) = (call_key(event), host.get_state(Scope::Session, ASKED).unwrap_or_default());
    let files = asks.lines().find_map(|line| line.strip_prefix(&key)?.strip_prefix('\0'));
    for file in files.into_iter().flat_map(|files| files.split('\0')) {
        host.set_state(Scope::Session, file, Some(""));
    }
}

//! The variables that come from the host's facts: the commands, the repository and the call's details.

use crate::check::Needs;
use crate::doubt;
use hookbox_sdk::shell::{host_of, mark};
use hookbox_sdk::{Analysis, CallDetails, Checkout, Command, Event, Gap, Machine, Piece, Word};
use serde_json::{Map, Value, json};

/// What becomes of a word that is known only at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknowns {
    Null,
    /// The field or variable that holds it is left out, and a glob is joined by what it may stand for.
    Absent,
}

impl Unknowns {
    /// Sets a field to a value, or to a list or map of values, unless it is to be left out.
    fn set(self, object: &mut Value, key: &str, value: Value) {
        let has_unknown = match &value {
            Value::Array(items) => items.iter().any(Value::is_null),
            Value::Object(fields) => fields.values().any(Value::is_null),
            other => other.is_null(),
        };
        if self == Self::Null || !has_unknown {
            object[key] = value;
        }
    }
}

/// The text, with `**` for the entries that a search picks, unless a part is unknown.
pub fn text(word: &Word) -> Option<String> {
    if let Some(text) = word.known() {
        return Some(text.into());
    }
    let texts = word.pieces().into_iter().map(|piece| match piece {
        Piece::Text(text) => Some(text),
        Piece::SomeEntries | Piece::AllEntries => Some("**".into()),
        Piece::Pipe => Some("/dev/fd/63".into()),
        Piece::Unknown | Piece::Download(_) => None,
    });
    texts.collect()
}

fn word(word: &Word) -> Value {
    text(word).into()
}

fn paths(command: &Command, needs: &Needs, unknowns: Unknowns) -> Vec<Value> {
    let mut values = Vec::new();
    for used in command.paths.iter().filter(|used| !used.is_guess) {
        let mut value = json!({"access": used.access});
        unknowns.set(&mut value, "written", word(&used.written));
        unknowns.set(&mut value, "resolved", word(&used.resolved));
        if unknowns == Unknowns::Absent {
            for resolved in doubt::expansions(&used.resolved, needs) {
                values.push(json!({"access": used.access, "written": resolved, "resolved": resolved}));
            }
        }
        values.push(value);
    }
    values
}

fn command(command: &Command, needs: &Needs, unknowns: Unknowns) -> Value {
    let machine = match command.machine {
        Machine::Local => "local",
        Machine::Remote => "remote",
        Machine::Container | Machine::NewContainer(_) => "container",
    };
    let mut value = json!({"machine": machine});
    unknowns.set(&mut value, "program", word(&command.program));
    unknowns.set(&mut value, "cwd", word(&command.cwd));
    // A variable in the program's place can hold a whole command line.
    if unknowns == Unknowns::Absent && command.program.is_unknown() {
        return value;
    }
    let assignments: Map<_, _> = command.assignments.iter().map(|set| (set.name.clone(), word(&set.value))).collect();
    unknowns.set(&mut value, "assignments", assignments.into());
    unknowns.set(&mut value, "args", command.args.iter().map(word).collect());
    unknowns.set(&mut value, "urls", command.urls.iter().map(word).collect());
    value["paths"] = paths(command, needs, unknowns).into();
    value
}

/// The addresses that the tool and its commands fetch.
pub fn urls(event: &Event, analysis: &Analysis) -> Vec<Word> {
    let of_tool = event.tool.iter().flat_map(|tool| &tool.urls).map(|url| Word::from(url.as_str()));
    of_tool.chain(analysis.commands.iter().flat_map(|command| command.urls.clone())).collect()
}

/// Adds `understood`, and those of `commands`, `paths`, `urls` and `hosts` that are read.
pub fn add_commands(values: &mut Value, event: &Event, analysis: &Analysis, needs: &Needs, unknowns: Unknowns) {
    let Analysis { commands, gaps, .. } = analysis;
    values["understood"] = analysis.understood.into();
    let has_hidden =
        gaps.iter().any(Gap::hides_commands) || commands.iter().any(|command| command.program.is_unknown());
    let lacks_paths = has_hidden || gaps.iter().any(|gap| matches!(gap, Gap::UnlistedPaths(_)));
    // An item with no fields stands for whatever is missing from a list.
    let stand_in = |is_missing: bool| (is_missing && unknowns == Unknowns::Absent).then(|| json!({}));

    if needs.reads("commands") {
        values["commands"] =
            commands.iter().map(|each| command(each, needs, unknowns)).chain(stand_in(lacks_paths)).collect();
    }
    if needs.reads("paths") {
        let local = commands.iter().filter(|command| command.machine == Machine::Local);
        let of_commands = local.flat_map(|command| paths(command, needs, unknowns));
        values["paths"] =
            event.paths().iter().map(crate::variables::path).chain(of_commands).chain(stand_in(lacks_paths)).collect();
    }
    if (needs.reads("urls") || needs.reads("hosts")) && stand_in(has_hidden).is_none() {
        let urls = urls(event, analysis);
        unknowns.set(values, "urls", urls.iter().map(word).collect());
        unknowns.set(values, "hosts", urls.iter().map(host_of).collect());
    }
}

pub fn add_details(values: &mut Value, details: CallDetails) {
    values["permission_mode"] = details.permission_mode.unwrap_or_default().into();
    values["tool"]["id"] = details.id.unwrap_or_default().into();
    // Any number here would say that the command had run.
    if let Some(code) = details.exit_code {
        values["tool"]["exit_code"] = code.into();
    }
}

pub fn add_git(values: &mut Value, checkout: Option<&Checkout>, is_dirty: Option<bool>) {
    values["git"] = json!({
        "root": checkout.map_or("", |checkout| &checkout.root),
        "branch": checkout.and_then(|checkout| checkout.branch.as_deref()).unwrap_or_default(),
    });
    if let Some(is_dirty) = is_dirty {
        values["git"]["dirty"] = is_dirty.into();
    }
}

/// The places whose repository the call works on, and whether there is another that is not known.
/// They are the tool's paths, or where its git commands run, or else where its other commands do.
pub fn git_folders(event: &Event, analysis: &Analysis) -> (Vec<String>, bool) {
    let local = analysis.commands.iter().filter(|command| command.machine == Machine::Local);
    let mut folders: Vec<String> =
        local.clone().filter(|command| command.program == "git").map(folder_of_git).collect();
    if folders.is_empty() {
        let working = local.filter(|command| !matches!(command.program.marked(), "cd" | "pushd" | "popd"));
        folders.extend(working.map(|command| command.cwd.marked().to_owned()));
    }
    folders.extend(event.paths().iter().map(|path| path.resolved.clone()));
    folders.sort();
    folders.dedup();
    let has_unknown = folders.iter().any(|folder| mark::is_in(folder));
    folders.retain(|folder| !mark::is_in(folder));
    if folders.is_empty() {
        folders.push(event.cwd.clone());
    }
    (folders, has_unknown)
}

/// Git moves to the folder of each `-C` in turn.
fn folder_of_git(git: &Command) -> String {
    let (options, _) = git.git_options();
    let steps = options.values("-C").into_iter().chain(options.value("--git-dir"));
    steps.fold(git.cwd.marked().to_owned(), |folder, step| git.path_from(&folder, step))
}

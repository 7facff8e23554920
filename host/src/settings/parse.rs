//! Reads one settings file. A mistake in an entry spoils that entry alone.

use super::types::{Definition, Entry, EntryKind, Group, OnFailure, Root};
use crate::error::{Error, Result, bail, error};
use crate::{Agent, EventKind, text};
use jsonc_parser::ast::{self, Value as Node};
use jsonc_parser::common::Ranged;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use std::path::Path;

/// The largest settings file, in bytes.
pub const SIZE_LIMIT: usize = 1 << 20;
const FORMAT_VERSION: u32 = 1;
const BARE_TIMEOUT_MS: u32 = 30_000;

/// JSON with comments and trailing commas, and none of the parser's other liberties.
pub const SYNTAX: jsonc_parser::ParseOptions = jsonc_parser::ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What one file says.
#[derive(Debug, Default)]
pub struct SettingsFile {
    /// The root keys other than `hooks`.
    pub root: Root,
    /// Its hooks, in order.
    pub hooks: Vec<Listed>,
    /// Mistakes that belong to no hook, such as an unknown event.
    pub problems: Vec<Error>,
    /// The root keys that the file has, with their lines.
    pub keys: Vec<(String, usize)>,
}

/// One hook of a file.
#[derive(Debug, Clone)]
pub struct Listed {
    /// What it says. With a `fault`, only as much as could be made out.
    pub definition: Definition,
    /// Where it starts.
    pub line: usize,
    /// Why it cannot run.
    pub fault: Option<Error>,
}

/// Parses a file's text. `path` is for messages.
pub fn parse(path: &Path, source: &str) -> Result<SettingsFile> {
    let tree = jsonc_parser::parse_to_ast(source, &Default::default(), &SYNTAX).map_err(|fault| {
        error!("{}:{}: {} (column {})", path.display(), fault.line_display(), fault.kind(), fault.column_display())
    })?;
    let mut reader = Reader {
        path,
        source,
        line_ends: memchr::memchr_iter(b'\n', source.as_bytes()).collect(),
        file: SettingsFile::default(),
    };
    match &tree.value {
        Some(Node::Object(root)) => reader.root(root)?,
        Some(other) => return Err(reader.at(other, "the settings must be a JSON object")),
        None => {}
    }
    Ok(reader.file)
}

struct Reader<'a> {
    path: &'a Path,
    source: &'a str,
    line_ends: Vec<usize>,
    file: SettingsFile,
}

impl Reader<'_> {
    fn line(&self, node: &impl Ranged) -> usize {
        self.line_ends.partition_point(|end| *end < node.start()) + 1
    }

    fn at(&self, node: &impl Ranged, message: impl std::fmt::Display) -> Error {
        error!("{}:{}: {message}", self.path.display(), self.line(node))
    }

    fn root(&mut self, root: &ast::Object) -> Result<()> {
        for property in &root.properties {
            let key = property.name.as_str();
            self.file.keys.push((key.into(), self.line(property)));
            match (key, &property.value) {
                ("hooks", Node::Object(events)) => events.properties.iter().for_each(|event| self.event(event)),
                ("hooks", Node::NullKeyword(_)) => {}
                ("hooks", other) => return Err(self.at(other, "`hooks` must be an object of events")),
                _ => {}
            }
        }
        // Other programs' files have a `version` of their own, which need not be a number.
        let is_ours = |key: &str, value: &Node| {
            Root::KEYS.contains(&key)
                || (key == "version" && value.as_number_lit().is_some_and(|number| !number.value.contains('.')))
        };
        self.file.root = self.typed(root, |key, value| is_ours(key, value).then(|| value.clone().into()))?;
        if self.file.root.version > Some(FORMAT_VERSION) {
            bail!("{}: these settings are for a newer Hookbox; upgrade it", self.path.display());
        }
        Ok(())
    }

    fn event(&mut self, property: &ast::ObjectProp) {
        let event = property.name.as_str();
        if EventKind::parse(event).is_none() && !Agent::ALL.iter().any(|agent| agent.event(event).is_some()) {
            let own = Agent::ALL.iter().flat_map(|agent| agent.events()).flat_map(|spec| spec.names());
            let hint = text::suggestion(event, EventKind::SPELLINGS.map(|(name, _)| name).into_iter().chain(own));
            let problem = self.at(property, format_args!("the hooks of the unknown event `{event}` never run{hint}"));
            return self.file.problems.push(problem);
        }
        let place = Definition { event: event.into(), ..Definition::default() };
        let Node::Array(items) = &property.value else {
            let fault = self.at(property, format_args!("`{event}` must be a list of groups"));
            return self.spoilt(place, &property.value, fault);
        };
        self.file.hooks.reserve(items.elements.len());
        for item in &items.elements {
            match item {
                Node::StringLit(command) => self.bare(place.clone(), command),
                Node::Object(group) => self.group(place.clone(), group, item),
                _ => self.spoilt(place.clone(), item, self.at(item, "expected a group of hooks, or a command")),
            }
        }
    }

    fn bare(&mut self, mut definition: Definition, command: &ast::StringLit) {
        definition.bare = true;
        definition.entry.command = Some(command.value.to_string());
        definition.entry.timeout = Some(BARE_TIMEOUT_MS);
        let fault = validate(&definition.entry).err().map(|fault| self.at(command, fault));
        let line = self.line(command);
        self.file.hooks.push(Listed { definition, line, fault });
    }

    fn group(&mut self, mut place: Definition, object: &ast::Object, node: &Node) {
        if object.get("hooks").is_none() && (object.get("type").is_some() || object.get("command").is_some()) {
            let fault = self.at(node, r#"a hook belongs inside a group, as in { "hooks": [ { "type": ... } ] }"#);
            return self.spoilt(place, node, fault);
        }
        let group = self.typed::<Group>(object, |key, value| match (key, value) {
            ("hooks", Node::Array(_)) => Some(Value::Array(Vec::new())),
            _ => keep_unless_inert(key, value),
        });
        let fault = group.and_then(|group| match group.agent.as_deref().map(str::parse::<Agent>) {
            Some(Err(fault)) => Err(self.at(node, fault)),
            _ => Ok(()),
        });
        // Even a spoilt group should fail only where it would have run.
        let stated = |key| object.get_string(key).map(|text| text.value.to_string());
        place.matcher = stated("matcher").unwrap_or_default();
        place.agent = stated("agent").filter(|name| name.parse::<Agent>().is_ok());
        let entries = object.get_array("hooks").map_or(&[][..], |entries| &entries.elements);
        match fault {
            Ok(()) => entries.iter().for_each(|entry| self.entry(place.clone(), entry)),
            Err(fault) if entries.is_empty() => self.spoilt(place, node, fault),
            Err(fault) => entries.iter().for_each(|entry| self.spoilt(place.clone(), entry, fault.clone())),
        }
    }

    fn entry(&mut self, mut definition: Definition, node: &Node) {
        let entry = match node {
            Node::Object(object) => self.typed::<Entry>(object, keep_unless_inert),
            _ => Err(self.at(node, r#"a hook must be an object with a "type""#)),
        };
        match entry.and_then(|entry| validate(&entry).map(|()| entry).map_err(|fault| self.at(node, fault))) {
            Ok(entry) => {
                definition.entry = entry;
                let line = self.line(node);
                self.file.hooks.push(Listed { definition, line, fault: None });
            }
            Err(fault) => self.spoilt(definition, node, fault),
        }
    }

    /// Keeps what decides how the failure is handled: a broken guard must still block.
    fn spoilt(&mut self, mut definition: Definition, node: &Node, fault: Error) {
        let source = &self.source[node.start()..node.end()];
        let stated: Value = node.clone().into();
        let entry = &mut definition.entry;
        if stated["type"] != "command" && ["\"wasm\"", "\"module\""].iter().any(|sign| source.contains(sign)) {
            entry.kind = EntryKind::Wasm;
        }
        let text = |key: &str| stated[key].as_str().map(String::from);
        (entry.name, entry.module, entry.command) = (text("name"), text("module"), text("command"));
        entry.grants.modify_output = source.contains("\"modifyOut");
        entry.observe = stated["observe"] == true;
        entry.on_failure = match stated["onFailure"].as_str() {
            Some("warn") => Some(OnFailure::Warn),
            _ => source.contains("\"block\"").then_some(OnFailure::Block),
        };
        let line = self.line(node);
        self.file.hooks.push(Listed { definition, line, fault: Some(fault) });
    }

    /// Deserialises the properties that `pick` keeps, and points at the one that is wrong.
    fn typed<T: DeserializeOwned>(
        &self,
        object: &ast::Object,
        pick: impl Fn(&str, &Node) -> Option<Value>,
    ) -> Result<T> {
        let mut map = serde_json::Map::new();
        for property in &object.properties {
            let key = property.name.as_str();
            if pick(key, &property.value).is_some_and(|value| map.insert(key.into(), value).is_some()) {
                return Err(self.at(property, format_args!("`{key}` is given twice")));
            }
        }
        serde_path_to_error::deserialize(Value::Object(map)).map_err(|fault| {
            let (mut place, mut inside) = (object.range, Some(object));
            for segment in fault.path() {
                if let (Segment::Map { key }, Some(outer)) = (segment, inside)
                    && let Some(property) = outer.get(key)
                {
                    (place, inside) = (property.name.range(), property.value.as_object());
                }
            }
            self.at(&place, explain(&fault))
        })
    }
}

/// DeepV tolerates these keys. Values that ask for nothing can be ignored.
fn keep_unless_inert(key: &str, value: &Node) -> Option<Value> {
    match (key, value.as_boolean_lit().map(|flag| flag.value)) {
        ("enabled", Some(true)) | ("disabled", Some(false)) => None,
        _ => Some(value.clone().into()),
    }
}

/// Rewords one of serde's errors, adding the near spelling of an unknown word.
pub fn explain(fault: &serde_path_to_error::Error<serde_json::Error>) -> String {
    let (message, path) = (fault.inner().to_string(), fault.path().to_string());
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(key) if message.starts_with("unknown field") => match text::suggestion(key, quoted.clone()) {
            hint if hint.is_empty() => {
                format!("unknown key `{key}`; the keys are {}", quoted.collect::<Vec<_>>().join(", "))
            }
            hint => format!("unknown key `{key}`{hint}"),
        },
        Some(word) if message.starts_with("unknown variant") => {
            let hint = text::suggestion(word, quoted.clone());
            format!("`{path}` cannot be `{word}`, only {}{hint}", quoted.collect::<Vec<_>>().join(", "))
        }
        _ if path == "." => message.replace("missing field", "missing key"),
        _ => format!("`{path}`: {}", message.replace("u32", "a whole number").replace("f64", "a number")),
    }
}

fn validate(entry: &Entry) -> Result<()> {
    let blank = Entry::default();
    let command_keys = [
        ("command", entry.command.is_some()),
        ("args", entry.args.is_some()),
        ("parallel", entry.parallel),
        ("files", !entry.files.is_empty()),
        ("env", !entry.env.is_empty()),
        ("cwd", entry.cwd.is_some()),
    ];
    let wasm_keys = [
        ("module", entry.module.is_some()),
        ("sha256", entry.sha256.is_some()),
        ("config", entry.config.is_some()),
        ("grants", entry.grants != blank.grants),
        ("limits", entry.limits != blank.limits),
    ];
    let (kind, main_key, main, foreign) = match entry.kind {
        EntryKind::Command => ("command", "command", &entry.command, &wasm_keys[..]),
        EntryKind::Wasm => ("wasm", "module", &entry.module, &command_keys[..]),
    };
    if let Some((key, _)) = foreign.iter().find(|(_, is_set)| *is_set) {
        bail!("`{key}` does not apply to a {kind} hook");
    }
    if main.as_deref().is_none_or(|text| text.trim().is_empty()) {
        bail!("a {kind} hook needs a `{main_key}`");
    }
    if entry.timeout == Some(0) {
        bail!("`timeout` must be at least 1 millisecond");
    }
    if entry.sha256.as_ref().is_some_and(|digest| digest.len() != 64 || hex::decode(digest).is_err()) {
        bail!("`sha256` must be 64 hex digits");
    }
    Ok(())
}

//! Reads one settings file. A mistake in an entry makes only that entry fail.

pub mod jsonc;

use super::types::{Definition, Entry, EntryKind, Group, OnFailure, Root};
use super::{Exception, Grants, Include, Included, ListedException, Task, condition};
use hookbox_agents::{Agent, EventKind, matcher};
use hookbox_common::{Error, Result, bail, text};
use jsonc::Reader;
use jsonc_parser::ast::{self, Value as Node};
use serde_json::Value;
use std::path::Path;

/// The largest settings file, in bytes.
pub const SIZE_LIMIT: usize = 1 << 20;
/// The most hooks in one file.
pub const HOOK_LIMIT: usize = 10_000;
/// The most entries in one `include`.
const INCLUDE_LIMIT: usize = 32;
/// Further mistakes show once these are mended.
const PROBLEM_LIMIT: usize = 20;
const FORMAT_VERSION: u32 = 1;
const BARE_TIMEOUT_MS: u32 = 30_000;

/// What one file says.
#[derive(Debug, Clone, Default)]
pub struct SettingsFile {
    /// The root keys other than `hooks`.
    pub root: Root,
    /// Its hooks, in order.
    pub hooks: Vec<Listed>,
    /// The calls that it lets past a built-in guard.
    pub exceptions: Vec<ListedException>,
    /// Mistakes that belong to no hook, such as an unknown event.
    pub problems: Vec<Error>,
    /// The root keys that the file has, with their lines.
    pub keys: Vec<(String, usize)>,
    /// The packs that it pins. [`crate::pack::include`] reads them.
    pub packs: Vec<Included>,
    /// The keys of its packs that do not count in its layer.
    pub warnings: Vec<Error>,
}

impl SettingsFile {
    /// The root keys of each of its packs, and then its own.
    pub fn roots(&self) -> impl Iterator<Item = &Root> {
        self.packs.iter().flat_map(|pack| &pack.roots).chain([&self.root])
    }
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
    let mut parser = Parser { reader: Reader::new(path, source), file: SettingsFile::default() };
    if let Some(root) = parser.reader.root()? {
        parser.root(&root)?;
    }
    if parser.file.root.version > Some(FORMAT_VERSION) {
        bail!("{}: these settings are for a newer Hookbox; upgrade it", path.display());
    }
    Ok(parser.file)
}

/// Each step fails only if the whole file is of no use.
struct Parser<'a> {
    reader: Reader<'a>,
    file: SettingsFile,
}

impl Parser<'_> {
    fn root(&mut self, root: &ast::Object) -> Result<()> {
        for property in &root.properties {
            let key = property.name.as_str();
            if let Some(meant) = root_key_spelt_like(key).filter(|meant| *meant != key) {
                self.problem(property, || format!("`{key}` is ignored; did you mean `{meant}`?"));
                continue;
            }
            if EventKind::parse(key).is_some() {
                self.problem(property, || format!("`{key}` is ignored here; events belong inside `hooks`"));
            }
            self.file.keys.push((key.into(), self.reader.line(property)));
            match (key, &property.value) {
                ("hooks", Node::Object(events)) => events.properties.iter().try_for_each(|event| self.event(event))?,
                ("hooks" | "rules" | "tasks" | "include" | "exceptions", Node::NullKeyword(_)) => {}
                ("exceptions", Node::Array(list)) => list.elements.iter().for_each(|item| self.exception(item)),
                ("exceptions", _) => self.problem(property, || "`exceptions` must be a list, so none counts".into()),
                ("include", Node::Array(packs)) => packs.elements.iter().try_for_each(|pack| self.include(pack))?,
                ("include", other) => self.unreadable_pack(other, self.reader.at(other, "`include` must be a list")),
                ("rules", rules) => self.rules(rules)?,
                ("tasks", Node::Array(tasks)) => tasks.elements.iter().try_for_each(|task| self.task(task))?,
                ("tasks", _) => self.problem(property, || "`tasks` must be a list, so none runs".into()),
                ("hooks", other) => return Err(self.reader.at(other, "`hooks` must be an object of events")),
                _ => {}
            }
        }
        self.file.root = self.reader.typed(root, is_our_root_key)?;
        Ok(())
    }

    fn problem(&mut self, property: &ast::ObjectProp, message: impl FnOnce() -> String) {
        if self.file.problems.len() < PROBLEM_LIMIT {
            self.file.problems.push(self.reader.at(property, message()));
        }
    }

    /// The root key `rules` is short for one hook before tools.
    fn rules(&mut self, node: &Node) -> Result<()> {
        let rules: Value = node.clone().into();
        let listed = node.as_array().map_or(&[][..], |list| &list.elements);
        let fault = match &rules {
            Value::Array(rules) if rules.is_empty() => return Ok(()),
            Value::Array(rules) => rules.iter().zip(listed).find_map(|(rule, node)| {
                let grant = grant_needed_by(rule)?;
                let advice = "so it belongs in the config of a `builtin:rules` hook that has it";
                Some(self.reader.at(node, format_args!("this rule needs the grant `{grant}`, {advice}")))
            }),
            _ => Some(self.reader.at(node, r#"`rules` must be a list, as in [ { "when": ..., "verdict": "deny" } ]"#)),
        };
        let entry = Entry {
            kind: EntryKind::Wasm,
            module: Some("builtin:rules".into()),
            config: Some(serde_json::json!({"rules": rules})),
            ..Entry::default()
        };
        let fault = fault.or_else(|| self.reader.value(node).err());
        self.add(Definition { event: "BeforeTool".into(), entry, ..Definition::default() }, node, fault.map(Error::own))
    }

    fn include(&mut self, node: &Node) -> Result<()> {
        if self.file.packs.len() >= INCLUDE_LIMIT {
            return Err(self
                .reader
                .at(node, format_args!("`include` has more than the limit of {INCLUDE_LIMIT} packs")));
        }
        let include = match node {
            Node::Object(object) => self.reader.typed::<Include>(object, |_, _| true),
            _ => Err(self.reader.at(node, r#"a pack must be an object, as in { "source": ..., "sha256": ... }"#)),
        };
        match include {
            Ok(include) if self.file.packs.iter().any(|earlier| earlier.include.name() == include.name()) => {
                let mistake = format!("two packs are called `{}`; give one another `name`", include.name());
                self.unreadable_pack(node, self.reader.at(node, mistake));
            }
            Ok(include) => {
                self.file.packs.push(Included {
                    include,
                    line: self.reader.line(node),
                    fault: None,
                    roots: Vec::new(),
                });
            }
            Err(fault) => self.unreadable_pack(node, fault),
        }
        Ok(())
    }

    /// Keeps what the user would call the pack by.
    fn unreadable_pack(&mut self, node: &Node, fault: Error) {
        let stated: Value = node.clone().into();
        let source = stated["source"].as_str().or(stated.as_str()).unwrap_or_default().into();
        let include = Include { name: stated["name"].as_str().map(String::from), source, sha256: None };
        self.file.packs.push(Included { include, line: self.reader.line(node), fault: Some(fault), roots: Vec::new() });
    }

    /// An exception with a mistake lets nothing pass, so the user is only told.
    fn exception(&mut self, node: &Node) {
        let read = || {
            let Node::Object(object) = node else {
                return Err(self.reader.at(node, "an exception must be an object, as `hookbox allow --always` writes"));
            };
            let exception = self.reader.typed::<Exception>(object, |_, _| true)?;
            exception.validate().map_err(|fault| self.reader.at(node, fault))?;
            Ok(ListedException { exception, line: self.reader.line(node), pack: None })
        };
        match read() {
            Ok(listed) => self.file.exceptions.push(listed),
            Err(fault) if self.file.problems.len() < PROBLEM_LIMIT => self.file.problems.push(fault),
            Err(_) => {}
        }
    }

    /// A task with a mistake is on no event, so the user is told on all of them.
    fn task(&mut self, node: &Node) -> Result<()> {
        let read = || {
            let Node::Object(object) = node else {
                return Err(self.reader.at(node, r#"a task must be an object, as in { "on": "stop", "run": [...] }"#));
            };
            let stated = |key| object.get_object("grants").is_some_and(|grants| grants.get(key).is_some());
            if stated("run") {
                return Err(self.reader.at(node, "a task's program is its own `run`, not a grant"));
            }
            let hooks = self.reader.typed::<Task>(object, |_, _| true)?.hooks(stated("write"));
            hooks.iter().try_for_each(|hook| validate(&hook.entry)).map_err(|fault| self.reader.at(node, fault))?;
            Ok(hooks)
        };
        match read() {
            Ok(hooks) => hooks.into_iter().try_for_each(|hook| self.add(hook, node, None))?,
            Err(fault) if self.file.problems.len() < PROBLEM_LIMIT => self.file.problems.push(fault),
            Err(_) => {}
        }
        Ok(())
    }

    fn event(&mut self, property: &ast::ObjectProp) -> Result<()> {
        let event = property.name.as_str();
        if !hookbox_agents::event_names().any(|known| known == event) {
            let hint = || text::suggestion(event, hookbox_agents::event_names());
            self.problem(property, || format!("the hooks of the unknown event `{event}` never run{}", hint()));
            return Ok(());
        }
        let place = Definition { event: event.into(), ..Definition::default() };
        let Node::Array(items) = &property.value else {
            let fault = self.reader.at(property, format_args!("`{event}` must be a list of groups"));
            return self.unreadable(place, &property.value, fault);
        };
        self.file.hooks.reserve(items.elements.len().min(HOOK_LIMIT));
        items.elements.iter().try_for_each(|item| match item {
            Node::StringLit(command) => self.bare(place.clone(), &command.value, item),
            Node::Object(group) => self.group(place.clone(), group, item),
            _ => self.unreadable(place.clone(), item, self.reader.at(item, "expected a group of hooks, or a command")),
        })
    }

    fn bare(&mut self, mut definition: Definition, command: &str, node: &Node) -> Result<()> {
        definition.bare = true;
        definition.entry.command = Some(command.into());
        definition.entry.timeout = Some(BARE_TIMEOUT_MS);
        // An empty command was never a guard, so it only warns.
        let fault = validate(&definition.entry).err().map(|fault| self.reader.at(node, fault));
        self.add(definition, node, fault)
    }

    fn group(&mut self, mut place: Definition, object: &ast::Object, node: &Node) -> Result<()> {
        // Even an unreadable group should fail only where it would have run.
        let stated = |key| object.get_string(key).map(|text| &*text.value);
        place.matcher = stated("matcher").filter(|it| matcher::check_length(it).is_ok()).unwrap_or_default().into();
        place.agent = stated("agent").filter(|name| name.parse::<Agent>().is_ok()).map(String::from);
        let entries = object.get_array("hooks").map_or(&[][..], |entries| &entries.elements);
        let Err(fault) = self.check_group(object) else {
            return entries.iter().try_for_each(|entry| self.entry(place.clone(), entry));
        };
        if entries.is_empty() {
            return self.unreadable(place, node, fault);
        }
        if is_switched_off(&node.clone().into()) {
            place.entry.on_failure = Some(OnFailure::Warn);
        }
        entries.iter().try_for_each(|entry| self.unreadable(place.clone(), entry, fault.clone()))
    }

    /// Checks all of a group but its entries, which are read one by one.
    fn check_group(&self, object: &ast::Object) -> Result<()> {
        let at_group = |fault: &dyn std::fmt::Display| self.reader.at(object, fault);
        let lists = object.properties.iter().filter(|property| property.name.as_str() == "hooks").count();
        if lists == 0 && (object.get("type").is_some() || object.get("command").is_some()) {
            return Err(at_group(&r#"a hook belongs inside a group, as in { "hooks": [ { "type": ... } ] }"#));
        }
        let group: Group = self.reader.typed(object, |key, value| key != "hooks" && has_effect(key, value))?;
        if lists != 1 || object.get_array("hooks").is_none() {
            return Err(at_group(&"a group needs one list of `hooks`"));
        }
        group.agent.map(|name| name.parse::<Agent>()).transpose().map_err(|fault| at_group(&fault))?;
        matcher::check_length(&group.matcher.unwrap_or_default()).map_err(|fault| at_group(&fault))
    }

    fn entry(&mut self, definition: Definition, node: &Node) -> Result<()> {
        let entry = match node {
            Node::Object(object) => self.reader.typed::<Entry>(object, has_effect),
            _ => Err(self.reader.at(node, r#"a hook must be an object with a "type""#)),
        };
        match entry.and_then(|entry| validate(&entry).map(|()| entry).map_err(|fault| self.reader.at(node, fault))) {
            Ok(mut entry) => {
                // A plugin is sandboxed anyway, so an approval does not tell empty grants from none.
                entry.grants.take_if(|grants| entry.kind == EntryKind::Wasm && *grants == Grants::default());
                self.add(Definition { entry, ..definition }, node, None)
            }
            Err(fault) => self.unreadable(definition, node, fault),
        }
    }

    /// Keeps what decides how the failure is handled. The hook has judged nothing, so it blocks
    /// unless it plainly says otherwise.
    fn unreadable(&mut self, mut definition: Definition, node: &Node, fault: Error) -> Result<()> {
        let source = self.reader.text_of(node).to_lowercase();
        let stated: Value = node.clone().into();
        let entry = &mut definition.entry;
        if stated["type"] != "command" && ["\"wasm\"", "\"module\""].iter().any(|sign| source.contains(sign)) {
            entry.kind = EntryKind::Wasm;
        }
        let text = |key: &str| stated[key].as_str().map(String::from);
        entry.name = text("name");
        entry.module = text("module");
        entry.command = text("command");
        if source.replace(['_', '-'], "").contains("\"modifyout") {
            entry.grants = Some(Grants { modify_output: true, ..Grants::default() });
        } else if entry.kind == EntryKind::Command && stated["grants"].is_object() {
            entry.grants = Some(Grants::default());
        }
        entry.observe = stated["observe"] == true;
        entry.is_async = stated["async"] == true && stated["onFailure"] != "block";
        let says_warn = stated["onFailure"] == "warn" || entry.on_failure == Some(OnFailure::Warn);
        if says_warn || is_switched_off(&stated) {
            entry.on_failure = Some(OnFailure::Warn);
            return self.add(definition, node, Some(fault));
        }
        entry.on_failure = source.contains("\"block\"").then_some(OnFailure::Block);
        self.add(definition, node, Some(fault.own()))
    }

    fn add(&mut self, definition: Definition, node: &Node, fault: Option<Error>) -> Result<()> {
        if self.file.hooks.len() == HOOK_LIMIT {
            return Err(self.reader.at(node, format_args!("the file has more than the limit of {HOOK_LIMIT} hooks")));
        }
        self.file.hooks.push(Listed { definition, line: self.reader.line(node), fault });
        Ok(())
    }
}

fn grant_needed_by(rule: &Value) -> Option<&'static str> {
    if rule["verdict"] == "approve" {
        Some("approve")
    } else if !rule["context"].is_null() && rule["verdict"] != "off" {
        Some("context")
    } else {
        None
    }
}

/// Other programs' files have a `version` of their own, which need not be a whole number.
fn is_our_root_key(key: &str, value: &Node) -> bool {
    Root::KEYS.contains(&key)
        || (key == "version" && value.as_number_lit().is_some_and(|number| !number.value.contains('.')))
}

/// Root keys that Hookbox does not know are another program's, but `Hooks` or `command_hooks` is not.
fn root_key_spelt_like(key: &str) -> Option<&'static str> {
    let letters = key.replace([' ', '\u{a0}', '_', '-'], "");
    Root::KEYS.into_iter().chain(Root::HOOK_KEYS).find(|known| known.eq_ignore_ascii_case(&letters))
}

/// DeepV tolerates these two keys. Values that ask for nothing can be ignored.
fn has_effect(key: &str, value: &Node) -> bool {
    let flag = value.as_boolean_lit().map(|flag| flag.value);
    !matches!((key, flag), ("enabled", Some(true)) | ("disabled", Some(false)))
}

/// Hookbox has no such keys, but whoever wrote one did not mean the hook to stop anything.
fn is_switched_off(stated: &Value) -> bool {
    stated["enabled"] == false || stated["disabled"] == true
}

fn validate(entry: &Entry) -> Result<()> {
    let blank = Entry::default();
    let command_keys = [
        ("command", entry.command.is_some()),
        ("commandWindows", entry.command_windows.is_some()),
        ("shell", entry.shell.is_some()),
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
    entry.condition.as_deref().map(condition::check).transpose()?;
    if entry.is_async && entry.on_failure == Some(OnFailure::Block) {
        bail!("an `async` hook cannot block, since the agent does not wait for it");
    }
    entry.grants().validate(entry.kind)
}

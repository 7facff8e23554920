//! Reads case files, and makes each case's event.

use crate::disk;
use anyhow::{Context, Result, bail, ensure};
use hookbox_agents::{Shell, Verdict};
use hookbox_common::text;
use hookbox_engine::facts::StatedGit;
use hookbox_engine::settings::parse::jsonc;
use hookbox_engine::store::files;
use jsonc_parser::ast::{Object, Value as Node};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::{Component, Path};

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: usize = 16 << 20;
const EVENT_KEYS: [&str; 8] = ["shell", "read", "write", "delete", "fetch", "prompt", "tool", "event"];
/// Keys that mean something only beside one of some others.
const COMPANIONS: [(&str, &[&str]); 5] = [
    ("exitCode", &["output"]),
    ("dialect", &["shell"]),
    ("text", &["write"]),
    ("arguments", &["tool"]),
    ("output", &["shell", "read", "write", "delete", "fetch", "tool"]),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Heading {
    version: f64,
    /// Read one by one, and named here for the sake of near spellings.
    #[serde(default, rename = "cases")]
    _cases: IgnoredAny,
}

/// An event, and the decision that it should get.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    #[serde(skip)]
    pub line: usize,
    name: Option<String>,
    shell: Option<String>,
    dialect: Option<Shell>,
    read: Option<String>,
    write: Option<String>,
    text: Option<String>,
    delete: Option<String>,
    fetch: Option<String>,
    prompt: Option<String>,
    tool: Option<String>,
    arguments: Option<Map<String, Value>>,
    event: Option<Map<String, Value>>,
    output: Option<Value>,
    #[serde(rename = "exitCode")]
    exit_code: Option<i32>,
    pub cwd: Option<String>,
    /// The project's files, by relative path.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// Those of `files` that git has as they are. With this, the case says what is at stake.
    pub committed: Option<Vec<String>>,
    pub git: Option<StatedGit>,
    pub config: Option<Value>,
    pub expect: Expect,
    pub reason: Option<String>,
    pub rule: Option<String>,
    pub context: Option<String>,
    pub message: Option<String>,
    #[serde(default)]
    pub rewrite: Rewrites,
}

/// A verdict, as cases spell it.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Expect {
    Pass,
    Approve,
    Ask,
    Deny,
}

impl Expect {
    pub(super) fn verdict(self) -> Verdict {
        match self {
            Self::Pass => Verdict::NoOpinion,
            Self::Approve => Verdict::Approve,
            Self::Ask => Verdict::Ask,
            Self::Deny => Verdict::Deny,
        }
    }
}

/// What the hooks should change. All else must stay as it is.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rewrites {
    pub command: Option<String>,
    pub output: Option<String>,
    pub arguments: Option<Value>,
}

impl Case {
    /// The tool's portable name, the key of its main argument, and that argument.
    fn short_tool(&self) -> Option<(&'static str, &'static str, &String)> {
        let forms = [
            ("run_shell_command", "command", &self.shell),
            ("read_file", "file_path", &self.read),
            ("write_file", "file_path", &self.write),
            ("delete_file", "file_path", &self.delete),
            ("web_fetch", "url", &self.fetch),
        ];
        forms.into_iter().find_map(|(tool, key, value)| Some((tool, key, value.as_ref()?)))
    }

    /// Its event in the `generic` form, without a session or a place.
    pub(super) fn event(&self) -> Value {
        if let Some(event) = &self.event {
            return event.clone().into();
        }
        if let Some(prompt) = &self.prompt {
            return json!({"event": "BeforeAgent", "prompt": prompt});
        }
        let mut tool = match self.short_tool() {
            Some((name, key, value)) => json!({"name": name, "arguments": {key: value}}),
            None => json!({"name": self.tool, "arguments": self.arguments.clone().unwrap_or_default()}),
        };
        if self.write.is_some() {
            tool["arguments"]["content"] = self.text.clone().unwrap_or_default().into();
        }
        if let Some(dialect) = self.dialect {
            tool["shell"] = json!(dialect);
        }
        if let Some(output) = &self.output {
            tool["output"] = output.clone();
        }
        if let Some(code) = self.exit_code {
            tool["exit_code"] = code.into();
        }
        json!({"event": if self.output.is_some() { "AfterTool" } else { "BeforeTool" }, "tool": tool})
    }

    /// What reports call it.
    pub(super) fn title(&self) -> String {
        let of_tool = self.short_tool().map(|(tool, _, value)| match self.shell {
            Some(_) => value.clone(),
            None => format!("{tool} {value}"),
        });
        let title = self.name.clone().or(of_tool).or(self.prompt.clone()).or(self.tool.clone());
        let mut title = title.unwrap_or_else(|| self.event().to_string());
        text::cut(&mut title, 200);
        title
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<Case>> {
    let bytes = files::read(path, SIZE_LIMIT).with_context(|| disk::cannot_read(path))?;
    let source = jsonc::decode(path, &bytes)?;
    let reader = jsonc::Reader::new(path, &source);
    let Some(root) = reader.root()? else {
        bail!(r#"{}:1: a case file is an object, as in {{"version": 1, "cases": [...]}}"#, path.display());
    };
    let heading: Heading = reader.typed(&root, |key, _| key != "cases")?;
    if heading.version != f64::from(FORMAT_VERSION) {
        let message = format!("this Hookbox reads case files of version {FORMAT_VERSION}, not {}", heading.version);
        bail!(reader.at(&root, message));
    }
    let lists = root.properties.iter().filter(|property| property.name.as_str() == "cases").count();
    let (Some(cases), 1) = (root.get_array("cases"), lists) else {
        bail!(reader.at(&root, "a case file needs one list of `cases`"));
    };
    cases.elements.iter().map(|node| read_case(&reader, node)).collect()
}

fn read_case(reader: &jsonc::Reader, node: &Node) -> Result<Case> {
    let object = node.as_object().ok_or_else(|| reader.at(node, "a case must be an object"))?;
    let case: Case = reader.typed(object, |_, _| true)?;
    check_keys(object).map_err(|fault| reader.at(node, fault))?;
    let is_inside =
        |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if let Some(name) = case.files.keys().find(|name| name.is_empty() || !is_inside(name)) {
        bail!(reader.at(node, format_args!("`files` takes paths inside the project, which `{name}` is not")));
    }
    if let Some(name) = case.committed.iter().flatten().find(|name| !case.files.contains_key(*name)) {
        bail!(reader.at(node, format_args!("`committed` takes names from `files`, which `{name}` is not")));
    }
    Ok(Case { line: reader.line(node), ..case })
}

fn check_keys(case: &Object) -> Result<()> {
    let has = |key: &&str| case.get(key).is_some_and(|property| property.value.as_null_keyword().is_none());
    match EVENT_KEYS.into_iter().filter(has).collect::<Vec<_>>()[..] {
        [] => bail!("a case needs one of `{}`", EVENT_KEYS.join("`, `")),
        [first, second, ..] => bail!("a case has one event, so not both `{first}` and `{second}`"),
        [_] => {}
    }
    for (key, owners) in COMPANIONS {
        ensure!(!has(&key) || owners.iter().any(has), "`{key}` goes only with `{}`", owners.join("`, `"));
    }
    Ok(())
}

//! Reads case files, and makes each case's event.

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookbox::settings::parse::{SYNTAX, explain};
use hookbox::store::files;
use hookbox::{Shell, Verdict, text};
use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};
use serde_path_to_error::Segment;
use std::path::Path;

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: usize = 16 << 20;
const EVENT_KEYS: [&str; 8] = ["shell", "read", "write", "delete", "fetch", "prompt", "tool", "event"];
/// Keys that mean something only beside one of some others.
const COMPANIONS: [(&str, &[&str]); 4] = [
    ("dialect", &["shell"]),
    ("text", &["write"]),
    ("arguments", &["tool"]),
    ("output", &["shell", "read", "write", "delete", "fetch", "tool"]),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Heading {
    version: u32,
    #[serde(rename = "cases")]
    _cases: Vec<IgnoredAny>,
}

/// An event, and the decision that it should get.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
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
    pub cwd: Option<String>,
    pub config: Option<Value>,
    pub expect: Expect,
    pub reason: Option<String>,
    #[serde(default)]
    pub rewrite: Rewrites,
}

/// A verdict, as cases spell it.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Pass,
    Approve,
    Ask,
    Deny,
}

impl Expect {
    pub fn verdict(self) -> Verdict {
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
pub struct Rewrites {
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
    pub fn event(&self) -> Value {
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
        json!({"event": if self.output.is_some() { "AfterTool" } else { "BeforeTool" }, "tool": tool})
    }

    /// What reports call it.
    pub fn title(&self) -> String {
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

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let bytes = files::read(path, SIZE_LIMIT).with_context(|| format!("cannot read {}", path.display()))?;
    let source = text::decode(&bytes);
    let tree = jsonc_parser::parse_to_ast(&source, &Default::default(), &SYNTAX).map_err(|fault| {
        anyhow!("{}:{}: {} (column {})", path.display(), fault.line_display(), fault.kind(), fault.column_display())
    })?;
    let Some(Node::Object(root)) = &tree.value else {
        bail!(r#"{}:1: a case file is an object, as in {{"version": 1, "cases": [...]}}"#, path.display());
    };
    let reader = Reader { path, line_ends: memchr::memchr_iter(b'\n', source.as_bytes()).collect() };
    let heading: Heading = reader.typed(root)?;
    if heading.version != FORMAT_VERSION {
        let message = format!("this Hookbox reads case files of version {FORMAT_VERSION}, not {}", heading.version);
        return Err(reader.at(root, message));
    }
    root.get_array("cases").iter().flat_map(|cases| &cases.elements).map(|node| reader.case(node)).collect()
}

struct Reader<'a> {
    path: &'a Path,
    line_ends: Vec<usize>,
}

impl Reader<'_> {
    fn line(&self, node: &impl Ranged) -> usize {
        self.line_ends.partition_point(|end| *end < node.start()) + 1
    }

    fn at(&self, node: &impl Ranged, message: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}:{}: {message}", self.path.display(), self.line(node))
    }

    fn case(&self, node: &Node) -> Result<Case> {
        let object = node.as_object().ok_or_else(|| self.at(node, "a case must be an object"))?;
        let case: Case = self.typed(object)?;
        check_keys(object).map_err(|fault| self.at(node, fault))?;
        Ok(Case { line: self.line(node), ..case })
    }

    fn typed<T: DeserializeOwned>(&self, object: &Object) -> Result<T> {
        let mut map = Map::new();
        for property in &object.properties {
            let key = property.name.as_str();
            if map.insert(key.into(), property.value.clone().into()).is_some() {
                return Err(self.at(property, format_args!("`{key}` is given twice")));
            }
        }
        serde_path_to_error::deserialize(Value::Object(map)).map_err(|fault| {
            let property = match fault.path().iter().next() {
                Some(Segment::Map { key }) => object.get(key),
                _ => None,
            };
            self.at(&property.map_or(object.range, Ranged::range), explain(&fault))
        })
    }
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

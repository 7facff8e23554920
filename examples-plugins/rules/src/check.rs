//! Finds the mistakes in an expression that CEL would report only once an event reached them.

use crate::functions;
use cel::Env;
use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue};
use hookbox_sdk::Pattern;
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// What the expressions need when they run.
#[derive(Default)]
pub struct Needs {
    /// Their literal regular expressions, compiled, by text.
    pub regexes: BTreeMap<String, Regex>,
    /// The patterns that they give to `runs`, by text.
    pub patterns: BTreeMap<String, Pattern>,
    /// What they read: a field such as `tool.command`, or a whole variable.
    names: BTreeSet<String>,
    /// The fields that they select from anything.
    fields: BTreeSet<String>,
    /// Their literal strings.
    pub texts: BTreeSet<String>,
}

impl Needs {
    pub fn together<'a>(each: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for needs in each {
            all.regexes.extend(needs.regexes.clone());
            all.patterns.extend(needs.patterns.clone());
            all.names.extend(needs.names.clone());
            all.fields.extend(needs.fields.clone());
            all.texts.extend(needs.texts.clone());
        }
        all
    }

    /// Needs for which every variable is made.
    pub fn of_whole(variables: &[&str]) -> Self {
        Self { names: variables.iter().map(|name| (*name).to_owned()).collect(), ..Self::default() }
    }

    /// Whether they read this whole variable, or this field, alone or with its variable.
    pub fn reads(&self, name: &str) -> bool {
        self.names.contains(name) || name.split_once('.').is_some_and(|(variable, _)| self.names.contains(variable))
    }

    /// Whether they read this variable or any field of it.
    pub fn reads_part_of(&self, variable: &str) -> bool {
        self.names
            .iter()
            .any(|name| name.strip_prefix(variable).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    /// Whether they may read a field of this name, as `c.args` or `c['args']`.
    pub fn mentions(&self, field: &str) -> bool {
        self.fields.contains(field) || self.texts.contains(field)
    }

    pub fn reads_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.reads(name))
    }

    pub fn reads_commands(&self) -> bool {
        self.reads_any(&["commands", "paths", "urls", "hosts"])
    }

    pub fn reads_git(&self) -> bool {
        self.reads_any(&["git.root", "git.branch", "git.dirty"])
    }

    pub fn reads_details(&self) -> bool {
        self.reads_any(&["permission_mode", "tool.id", "tool.exit_code"])
    }
}

/// A mistake, and the id of the part of the expression that has it.
pub struct Fault(pub u64, pub String);

/// An example of a part's value, if the outline of the variables tells.
type Example<'a> = Option<&'a Value>;

pub struct Checker<'a> {
    pub env: &'a Env,
    pub outline: &'a Value,
    pub needs: &'a mut Needs,
    /// The variables of the macros around the part being checked.
    pub locals: Vec<(String, Example<'a>)>,
}

impl<'a> Checker<'a> {
    pub fn check(&mut self, part: &IdedExpr) -> Result<Example<'a>, Fault> {
        match &part.expr {
            Expr::Ident(name) => {
                self.needs.names.insert(name.clone());
                return self.variable(part.id, name);
            }
            Expr::Select(select) => {
                self.needs.fields.insert(select.field.clone());
                let owner = match &select.operand.expr {
                    Expr::Ident(name) => {
                        // `has` gives no error for a field that is yet to be worked out.
                        let is_whole = select.test && name == "git";
                        self.needs.names.insert(if is_whole {
                            name.clone()
                        } else {
                            format!("{name}.{}", select.field)
                        });
                        self.variable(select.operand.id, name)?
                    }
                    _ => self.check(&select.operand)?,
                };
                let example = field(part.id, owner, &select.field)?;
                return Ok(if select.test { None } else { example });
            }
            Expr::Call(call) => return self.call(part.id, call),
            Expr::Comprehension(each) => {
                let item = self.check(&each.iter_range)?.and_then(|list| list.get(0));
                self.check(&each.accu_init)?;
                let outer = self.locals.len();
                self.locals.push((each.iter_var.clone(), item));
                self.locals.push((each.accu_var.clone(), None));
                for inner in [&each.loop_cond, &each.loop_step, &each.result] {
                    self.check(inner)?;
                }
                self.locals.truncate(outer);
            }
            Expr::List(list) => {
                for element in &list.elements {
                    self.check(element)?;
                }
            }
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.check(&entry.key)?;
                        self.check(&entry.value)?;
                    }
                }
            }
            Expr::Struct(value) => {
                return Err(Fault(part.id, format!("unknown type `{}`", value.type_name)));
            }
            Expr::Literal(LiteralValue::String(text)) => {
                self.needs.texts.insert(text.inner().to_owned());
            }
            Expr::Literal(_) | Expr::Unspecified => {}
        }
        Ok(None)
    }

    fn variable(&self, id: u64, name: &str) -> Result<Example<'a>, Fault> {
        if let Some((_, example)) = self.locals.iter().rfind(|(local, _)| local == name) {
            return Ok(*example);
        }
        match self.outline.get(name) {
            None if self.env.types().find_type(name).is_none() => {
                Err(Fault(id, unknown("variable", name, self.outline)))
            }
            example => Ok(example),
        }
    }

    fn call(&mut self, id: u64, call: &CallExpr) -> Result<Example<'a>, Fault> {
        let name = call.func_name.as_str();
        let is_namespace = |target: &&IdedExpr| match &target.expr {
            Expr::Ident(space) => self.env.function(&format!("{space}.{name}")).is_some(),
            _ => false,
        };
        let namespace = call.target.as_deref().filter(is_namespace);
        let is_operator = !name.starts_with(|first: char| first.is_ascii_alphabetic());
        let is_known = functions::NAMES.contains(&name) || self.env.function(name).is_some();
        if !is_operator && !is_known && namespace.is_none() {
            return Err(Fault(id, format!("unknown function `{name}`")));
        }

        let target = if namespace.is_none() { call.target.as_deref() } else { None };
        let operands: Vec<_> = target.into_iter().chain(&call.args).collect();
        let examples = operands.iter().map(|operand| self.check(operand));
        let examples = examples.collect::<Result<Vec<_>, _>>()?;
        let literal = operands.last().and_then(|last| match &last.expr {
            Expr::Literal(LiteralValue::String(text)) => Some((last.id, text.inner())),
            _ => None,
        });
        match (name, &examples[..], literal) {
            ("matches" | "contains" | "startsWith" | "endsWith", [Some(subject), ..], _) if !subject.is_string() => {
                let hint = "for a list, use `exists`";
                return Err(Fault(id, format!("`{name}` needs a string; {hint}")));
            }
            ("matches", [_, _], Some((id, pattern))) => {
                let regex = Regex::new(pattern).map_err(|error| Fault(id, error.to_string()))?;
                self.needs.regexes.insert(pattern.into(), regex);
            }
            ("runs", [_], Some((id, text))) if target.is_none() => {
                let pattern = Pattern::parse(text).map_err(|error| Fault(id, error))?;
                self.needs.patterns.insert(text.into(), pattern);
            }
            ("runs", ..) => {
                return Err(Fault(id, "`runs` takes one pattern in quotes, as in runs('npm publish')".into()));
            }
            ("_==_" | "_!=_", [Some(subject), _], Some(_)) if !subject.is_string() => {
                return Err(Fault(id, "only a string can equal a string".into()));
            }
            ("_[_]", [owner, _], Some((id, key))) => return field(id, *owner, key),
            ("_[_]", [Some(list), _], None) => return Ok(list.get(0)),
            _ => {}
        }
        Ok(None)
    }
}

fn field<'a>(id: u64, owner: Example<'a>, name: &str) -> Result<Example<'a>, Fault> {
    match owner {
        None => Ok(None),
        Some(Value::Object(fields)) if fields.is_empty() || fields.contains_key(name) => Ok(fields.get(name)),
        Some(owner @ Value::Object(_)) => Err(Fault(id, unknown("field", name, owner))),
        Some(_) => Err(Fault(id, format!("`{name}` is asked of a value that has no fields"))),
    }
}

fn unknown(what: &str, name: &str, owner: &Value) -> String {
    let known = owner.as_object().into_iter().flat_map(|fields| fields.keys());
    let known: Vec<_> = known.map(String::as_str).collect();
    format!("unknown {what} `{name}`, expected one of {}", known.join(", "))
}

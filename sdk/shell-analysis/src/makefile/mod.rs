//! Reads the rules and simple variables of a makefile. It runs nothing, so what `$(shell ...)` and
//! most other functions give is unknown.

mod variables;

use crate::limits::MAX_DEPTH;
use crate::{Error, Result, is_one_of, mark};
use std::collections::BTreeMap;
use std::rc::Rc;
pub(crate) use variables::{Setting, Variables};

pub(crate) struct Makefile<'a> {
    pub variables: Variables<'a>,
    rules: BTreeMap<String, Rule>,
    first_target: Option<String>,
    /// How many `include`s lead to the text being read.
    depth: usize,
}

#[derive(Default)]
pub(crate) struct Rule {
    pub prerequisites: Vec<String>,
    pub recipe: Vec<Line>,
    /// The resolved file that holds the recipe.
    pub file: Rc<str>,
}

#[derive(Clone)]
pub(crate) struct Line {
    pub text: Rc<str>,
    /// False under an `ifeq` or the like that cannot be worked out.
    pub is_certain: bool,
}

/// One `ifeq` or the like that is open. `None` stands for "cannot tell".
struct Conditional {
    holds: Option<bool>,
    /// Whether this part or an earlier one is taken.
    is_settled: Option<bool>,
}

/// Where the reading of one file stands.
#[derive(Default)]
struct Reading {
    conditionals: Vec<Conditional>,
    /// The targets of the rule whose recipe may come next.
    targets: Vec<String>,
    has_recipe: bool,
}

impl Reading {
    fn is_active(&self) -> Option<bool> {
        if self.conditionals.iter().any(|open| open.holds == Some(false)) {
            return Some(false);
        }
        self.conditionals.iter().all(|open| open.holds.is_some()).then_some(true)
    }
}

impl<'a> Makefile<'a> {
    pub fn new(setting: &'a dyn Setting) -> Self {
        Self { variables: Variables::new(setting), rules: BTreeMap::new(), first_target: None, depth: 0 }
    }

    pub fn rule(&self, target: &str) -> Option<&Rule> {
        self.rules.get(target)
    }

    /// The rule for a target, and what the `%` stands for if it is one like `db-%`. The patterns that
    /// build files, such as `%.o`, are left out.
    pub fn rule_with_stem<'t>(&self, target: &'t str) -> Result<Option<(&Rule, &'t str)>> {
        if let Some(rule) = self.rule(target) {
            return Ok(Some((rule, "")));
        }
        if target.contains(['.', '/']) {
            return Ok(None);
        }
        self.variables.spend(self.rules.len() / 4)?;
        Ok(self.rules.iter().find_map(|(pattern, rule)| {
            let (start, end) = pattern.split_once('%').filter(|_| pattern != "%")?;
            Some((rule, target.strip_prefix(start)?.strip_suffix(end)?))
        }))
    }

    /// What `make` alone builds.
    pub fn default_goal(&self) -> Result<Option<String>> {
        match self.variables.is_defined(".DEFAULT_GOAL") {
            true => self.variables.expand("$(.DEFAULT_GOAL)").map(|goal| Some(goal.trim().to_owned())),
            false => Ok(self.first_target.clone()),
        }
    }

    pub fn read(&mut self, file: &str, text: &str) -> Result<()> {
        let file = Rc::from(file);
        let mut reading = Reading::default();
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            if let Some(command) = line.strip_prefix('\t').filter(|_| !reading.targets.is_empty()) {
                self.add_command(&file, command, &mut reading)?;
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let (first, rest) = line.split_once([' ', '\t']).map_or((line, ""), |(first, rest)| (first, rest.trim()));
            if line.is_empty() || self.conditional(first, rest, &mut reading)? {
                continue;
            }
            let is_active = reading.is_active();
            if first == "define" {
                let body: Vec<_> = lines.by_ref().take_while(|line| line.trim() != "endef").collect();
                self.assign(rest.trim_end_matches([' ', ':', '=']), "=", &body.join("\n"), is_active)?;
            } else if is_active != Some(false) {
                self.statement(&file, line, &mut reading)?;
            }
        }
        Ok(())
    }

    /// Follows `ifeq`, `else` and their kin, and says whether the line is one.
    fn conditional(&self, first: &str, rest: &str, reading: &mut Reading) -> Result<bool> {
        match first {
            "endif" => _ = reading.conditionals.pop(),
            "else" => {
                let (next, rest) = rest.split_once(' ').unwrap_or((rest, ""));
                let holds = if next.is_empty() { Some(true) } else { self.test(next, rest)? };
                if let Some(open) = reading.conditionals.last_mut() {
                    (open.holds, open.is_settled) = match open.is_settled {
                        Some(true) => (Some(false), Some(true)),
                        Some(false) => (holds, holds),
                        None => (holds.filter(|holds| !holds), None),
                    };
                }
            }
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                if reading.conditionals.len() == MAX_DEPTH {
                    return Err(Error::TooDeep);
                }
                let holds = self.test(first, rest)?;
                reading.conditionals.push(Conditional { holds, is_settled: holds });
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn test(&self, directive: &str, operands: &str) -> Result<Option<bool>> {
        let (left, right) = if directive.ends_with("def") {
            (self.variables.expand(&format!("$({operands})"))?, String::new())
        } else {
            let inside = operands.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or_default();
            let Some(comma) = find_outside_references(inside, b",") else {
                return Ok(None);
            };
            (self.variables.expand(&inside[..comma])?, self.variables.expand(&inside[comma + 1..])?)
        };
        let wants_same = matches!(directive, "ifeq" | "ifndef");
        Ok((!mark::is_in(&left) && !mark::is_in(&right)).then(|| (left.trim() == right.trim()) == wants_same))
    }

    /// An assignment, a rule or an `include`.
    fn statement(&mut self, file: &Rc<str>, line: &str, reading: &mut Reading) -> Result<()> {
        reading.targets.clear();
        let Some(at) = find_outside_references(line, b":=") else {
            return match line.split_once(' ') {
                Some(("include" | "-include" | "sinclude", files)) => self.include(files, reading.is_active()),
                _ => Ok(()),
            };
        };
        if let Some((name, operator, value)) = assignment(line, at) {
            return self.assign(name, operator, value, reading.is_active());
        }
        let rest = line[at..].trim_start_matches(':');
        let (prerequisites, command) = match find_outside_references(rest, b";=") {
            Some(semicolon) if rest[semicolon..].starts_with(';') => (&rest[..semicolon], Some(&rest[semicolon + 1..])),
            // A variable that differs from one target to the next is not worked out.
            Some(equals) => {
                return assignment(rest, equals).map_or(Ok(()), |(name, ..)| self.assign(name, "=", "", None));
            }
            None => (rest, None),
        };
        let is_certain = reading.is_active().is_some();
        let prerequisites = self.variables.expand(prerequisites)?;
        for target in self.variables.expand(&line[..at])?.split_whitespace() {
            self.variables.spend(prerequisites.len() * 8)?;
            if self.first_target.is_none() && !target.starts_with('.') && !target.contains('%') {
                self.first_target = Some(target.into());
            }
            let rule = self.rules.entry(target.into()).or_default();
            if is_certain {
                rule.prerequisites
                    .extend(prerequisites.split_whitespace().filter(|word| *word != "|").map(str::to_owned));
            }
            reading.targets.push(target.into());
        }
        // The recipes of `target::` add up. Any other takes the place of the one before.
        reading.has_recipe = line[at..].starts_with("::");
        command.map_or(Ok(()), |command| self.add_command(file, command, reading))
    }

    fn add_command(&mut self, file: &Rc<str>, command: &str, reading: &mut Reading) -> Result<()> {
        let is_active = reading.is_active();
        if is_active == Some(false) {
            return Ok(());
        }
        self.variables.spend(reading.targets.len() * size_of::<Line>())?;
        let line = Line { text: command.into(), is_certain: is_active.is_some() };
        for target in &reading.targets {
            let rule = self.rules.entry(target.clone()).or_default();
            if !reading.has_recipe {
                rule.recipe.clear();
            }
            rule.recipe.push(line.clone());
            rule.file = file.clone();
        }
        reading.has_recipe = true;
        Ok(())
    }

    fn assign(&mut self, name: &str, operator: &str, value: &str, is_active: Option<bool>) -> Result<()> {
        match is_active {
            Some(true) => self.variables.assign(name, operator, value, self.depth > 0),
            Some(false) => Ok(()),
            None => self.variables.assign(name, "!=", "", false),
        }
    }

    fn include(&mut self, files: &str, is_active: Option<bool>) -> Result<()> {
        const MAX_INCLUDE_DEPTH: usize = 4;
        for name in self.variables.expand(files)?.split_whitespace() {
            // Any other file, such as `.env`, may hold secrets.
            let is_makefile = is_one_of(name, "*.mk *.mak *.make *Makefile* *makefile*");
            if is_makefile
                && is_active.is_some()
                && self.depth < MAX_INCLUDE_DEPTH
                && let Some((file, text)) = self.variables.setting.read(name)?
            {
                self.depth += 1;
                self.read(&file, &text)?;
                self.depth -= 1;
            }
        }
        Ok(())
    }
}

/// The name, operator and value of a line whose first `:` or `=` is at `at`, if it is an assignment.
fn assignment(line: &str, at: usize) -> Option<(&str, &str, &str)> {
    let value = line[at..].trim_start_matches(':').strip_prefix('=')?;
    let names = line[..at].trim_end_matches(['?', '+', '!', ':']);
    let operator = &line[names.len()..line.len() - value.len()];
    // Words such as `export` may come first.
    Some((names.split_whitespace().last()?, operator, value.trim_start()))
}

/// Where one of these bytes first stands, outside any `$(...)`.
fn find_outside_references(text: &str, wanted: &[u8]) -> Option<usize> {
    let mut open = 0_usize;
    text.bytes().position(|byte| {
        match byte {
            b'(' | b'{' => open += 1,
            b')' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        open == 0 && wanted.contains(&byte)
    })
}

//! The recipes that `make` runs for its targets.

use super::Walker;
use super::control::Chance;
use super::scripts::Opened;
use crate::limits::{MAX_DEPTH, MAX_SCRIPT_BYTES};
use crate::makefile::{Line, Makefile, Setting};
use crate::{Error, Options, Result, ScriptKind, Shell, path};
use std::collections::BTreeSet;
use std::rc::Rc;

const VALUED: &str = "-C -f -I -o -W --directory --file --makefile --include-dir";
/// With one of these, make runs no recipe.
const REHEARSALS: &str = "-n -q -t -v -h --dry-run --just-print --recon --question --touch --version --help";
const USUAL_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// The commands of one target, with make's variables filled in.
struct Recipe {
    target: String,
    file: Rc<str>,
    lines: Vec<Line>,
}

/// The state in which a command starts make.
struct Invocation<'a, 'w, 'r> {
    walker: &'a Walker<'w, 'r>,
    folder: &'a str,
}

impl Setting for Invocation<'_, '_, '_> {
    fn folder(&self) -> &str {
        self.folder
    }

    fn variable(&self, name: &str) -> Option<String> {
        let is_passed = matches!(name, "HOME" | "PWD" | "USER") || self.walker.exported.contains(name);
        self.walker.variables.get(name).filter(|_| is_passed).map(|value| (*value).to_owned())
    }

    fn is_secret(&self, name: &str, value: &str, is_included: bool) -> bool {
        self.walker.may_be_secret(name, value, is_included)
    }

    fn read(&self, name: &str) -> Result<Option<(String, String)>> {
        match self.walker.open(&path::join(self.folder, name), MAX_SCRIPT_BYTES) {
            Some(Opened { file, text }) if !path::split(&file).1.starts_with(".env") => Ok(Some((file, text?))),
            _ => Ok(None),
        }
    }

    fn spend(&self, bytes: usize) -> Result<()> {
        self.walker.spend(bytes)
    }
}

impl Walker<'_, '_> {
    pub(super) fn make_targets(&mut self, program: &str, args: &[String]) -> Result<()> {
        if !matches!(program, "make" | "gmake") {
            return Ok(());
        }
        let options = Options::anywhere(args, VALUED);
        if options.has(REHEARSALS) || !self.opens_scripts() {
            return Ok(());
        }
        let cwd = self.variable("PWD");
        let folder =
            path::normalize(&options.values("-C --directory").iter().fold(cwd, |to, next| path::join(&to, next)));
        let named = options.value("-f --file --makefile");
        let mut names = named.as_slice().iter().chain(USUAL_NAMES.iter().filter(|_| named.is_none()));
        let Some(Opened { file, text }) =
            names.find_map(|name| self.open(&path::join(&folder, name), MAX_SCRIPT_BYTES))
        else {
            return Ok(());
        };
        let invocation = Invocation { walker: self, folder: &folder };
        match text.and_then(|text| plan(&invocation, &file, &text, &options.operands)) {
            Ok(recipes) => self.new_process(|walker| {
                walker.change_folder(Some(&folder))?;
                walker.pass_make_variables(&options.operands);
                walker.recipes(&recipes)
            }),
            Err(error) => self.enter_script(ScriptKind::MakeTarget, &file, path::split(&file).1, |_| Err(error)),
        }
    }

    /// What the command line sets reaches the recipes, and any make that they start.
    fn pass_make_variables(&mut self, operands: &[&str]) {
        for (name, value) in operands.iter().filter_map(|operand| operand.split_once('=')) {
            self.variables.set(name, value);
            self.exported.insert(name.into());
        }
    }

    fn recipes(&mut self, recipes: &[Recipe]) -> Result<()> {
        let mut has_failed = false;
        for Recipe { target, file, lines } in recipes {
            self.enter_script(ScriptKind::MakeTarget, file, target, |walker| {
                for line in lines {
                    let code = line.text.trim_start_matches(['@', '-', '+', ' ', '\t']);
                    let ignores_failure = line.text[..line.text.len() - code.len()].contains('-');
                    walker.success = Chance::Sure;
                    let chance = if line.is_certain { Chance::Sure } else { Chance::Unknown };
                    walker.run_if(chance, |walker| walker.child_shell(Shell::Posix, code, None))?;
                    if walker.success == Chance::Never && !ignores_failure {
                        has_failed = true;
                        break;
                    }
                }
                Ok(())
            })?;
            if has_failed {
                break;
            }
        }
        Ok(())
    }
}

/// The recipes in the order in which they run. No target is taken to be up to date.
fn plan(setting: &dyn Setting, file: &str, text: &str, operands: &[&str]) -> Result<Vec<Recipe>> {
    let mut makefile = Makefile::new(setting);
    let mut goals = Vec::new();
    for operand in operands {
        match operand.split_once('=') {
            Some((name, value)) => makefile.variables.fix(name, value),
            // A number is the value of `-j` or `-l`.
            None if operand.parse::<u32>().is_ok() => {}
            None => goals.push((*operand).to_owned()),
        }
    }
    makefile.read(file, text)?;
    if goals.is_empty() {
        goals.extend(makefile.default_goal()?);
    }
    let mut planner = Planner { makefile, seen: BTreeSet::new(), recipes: Vec::new() };
    goals.iter().try_for_each(|goal| planner.add(goal, 0))?;
    Ok(planner.recipes)
}

struct Planner<'a> {
    makefile: Makefile<'a>,
    seen: BTreeSet<String>,
    recipes: Vec<Recipe>,
}

impl Planner<'_> {
    fn add(&mut self, target: &str, depth: usize) -> Result<()> {
        let Some((rule, stem)) = self.makefile.rule_with_stem(target)?.filter(|_| self.seen.insert(target.into()))
        else {
            return Ok(());
        };
        if depth == MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let (prerequisites, file, written) = (rule.prerequisites.clone(), rule.file.clone(), rule.recipe.clone());
        prerequisites.iter().try_for_each(|needed| self.add(needed, depth + 1))?;
        let variables = &mut self.makefile.variables;
        variables.fix("@", target);
        variables.fix("*", stem);
        variables.fix("<", prerequisites.first().map_or("", String::as_str));
        variables.fix("^", &prerequisites.join(" "));
        let mut lines = Vec::new();
        for Line { text, is_certain } in written {
            // A variable from `define` may give several lines.
            lines.extend(variables.expand(&text)?.lines().map(|text| Line { text: text.into(), is_certain }));
        }
        if self.makefile.rule(".ONESHELL").is_some() {
            lines = in_one_shell(&lines).into_iter().collect();
        }
        if !lines.is_empty() {
            self.recipes.push(Recipe { target: target.into(), file, lines });
        }
        Ok(())
    }
}

fn in_one_shell(lines: &[Line]) -> Option<Line> {
    let texts: Vec<_> = lines.iter().map(|line| line.text.trim_start_matches(['@', '-', '+', ' ', '\t'])).collect();
    let is_certain = lines.iter().all(|line| line.is_certain);
    (!lines.is_empty()).then(|| Line { text: texts.join("\n").into(), is_certain })
}

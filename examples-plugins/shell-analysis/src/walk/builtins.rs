//! The builtins that change the shell's own state.

use super::functions::Kind;
use super::{Stdin, Walker, expand, output};
use crate::{Options, Result, mark, path};

/// Holds the folders of `pushd`. No real variable can have this name.
const STACK: &str = "(folders)";

impl Walker<'_> {
    pub(super) fn builtin(&mut self, name: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let operands = |valued| Options::leading(args, valued).1;
        match name {
            "cd" | "chdir" => self.change_folder(operands("").first().map(String::as_str))?,
            "pushd" => {
                let stack = expand::array(&[self.variable(STACK), self.variable("PWD")]);
                self.spend(stack.len())?;
                self.variables.set(STACK, &stack);
                self.change_folder(operands("").first().map(String::as_str))?;
            }
            "popd" => {
                let stack = self.variable(STACK);
                self.spend(stack.len())?;
                let (rest, top) = stack.rsplit_once(mark::NEXT).unwrap_or((&stack, &stack));
                self.variables.set(STACK, rest);
                self.variables.set("PWD", top);
            }
            "read" | "mapfile" | "readarray" => {
                let names = operands("-d -n -N -p -t -u");
                let lines = match (stdin, names) {
                    (Some(input), [_]) => input.trim_end().replace('\n', &mark::NEXT.to_string()),
                    _ => mark::UNKNOWN.into(),
                };
                self.spend(lines.len())?;
                names.iter().for_each(|name| self.assign(name, &lines));
            }
            "unset" => operands("").iter().for_each(|name| self.assign(name, "")),
            "set" if args.first().is_some_and(|first| first == "--") => {
                self.variables.set("@", &expand::array(&args[1..]));
            }
            "shift" => {
                let args = self.variable("@");
                self.spend(args.len())?;
                let rest = args.split_once(mark::NEXT).map(|(_, rest)| rest);
                self.variables.set("@", rest.unwrap_or(output::UNKNOWN));
            }
            "alias" => {
                for (name, text) in args.iter().filter_map(|arg| arg.split_once('=')) {
                    self.define(name, &format!("{text} \"$@\""), Kind::Alias)?;
                }
            }
            "eval" => self.code(&args.join(" "), stdin)?,
            "source" | "." => {
                let file = args.first().map_or("", String::as_str);
                self.code(&self.contents(file, stdin), None)?;
            }
            "trap" => {
                if let [action, _, ..] = operands("") {
                    self.spend(action.len() + size_of::<String>())?;
                    self.traps.push(action.clone());
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn change_folder(&mut self, target: Option<&str>) -> Result<()> {
        let old = self.variable("PWD");
        let new = match target {
            None => self.variable("HOME"),
            Some("-") => self.variable("OLDPWD"),
            Some(target) => path::normalize(&path::join(&old, target)),
        };
        let new = match new.len() {
            0 => "/",
            1..=path::MAX_LENGTH => &new,
            _ => output::UNKNOWN,
        };
        self.spend(new.len())?;
        self.variables.set("OLDPWD", &old);
        self.variables.set("PWD", new);
        Ok(())
    }
}

//! The builtins that change the shell's own state.

use super::functions::Kind;
use super::{Stdin, Walker, expand, output};
use crate::{Options, Result, mark};

impl Walker<'_, '_> {
    pub(super) fn builtin(&mut self, name: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let operands = |valued| Options::leading(args, valued).1;
        match name {
            "cd" | "chdir" => self.enter_folder(operands("").first().map(String::as_str))?,
            "pushd" => self.push_folder(operands("").first().map(String::as_str))?,
            "popd" => self.pop_folder()?,
            "exit" | "return" | "continue" | "break" => self.exits += 1,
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
            "set" if Options::anywhere(args, "").has("-e") || args.iter().any(|arg| arg == "errexit") => {
                self.exit_on_error()
            }
            "shift" => {
                let args = self.variable("@");
                self.spend(args.len())?;
                let rest = args.split_once(mark::NEXT).map(|(_, rest)| rest);
                self.variables.set("@", rest.unwrap_or(output::UNKNOWN));
            }
            "alias" => {
                for (name, text) in args.iter().filter_map(|arg| arg.split_once('=')) {
                    self.define(name, &format!("{text} \"$@\""), None, Kind::Alias)?;
                }
            }
            "eval" => self.code(&args.join(" "), stdin)?,
            "source" | "." => {
                let file = args.first().map_or("", String::as_str);
                match self.known_contents(file, stdin) {
                    Some(code) => self.code(&code, None)?,
                    None => self.print(output::UNKNOWN)?,
                }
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
}

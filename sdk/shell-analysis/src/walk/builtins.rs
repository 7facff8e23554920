//! The builtins that change the shell's own state.

use super::control::{Chance, Leaving};
use super::functions::Kind;
use super::script_files::Start;
use super::{Stdin, Walker, expand, output};
use crate::{Options, Result, Shell, mark};

impl Walker<'_, '_> {
    pub(super) fn builtin(&mut self, name: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let operands = |valued| Options::leading(args, valued).1;
        match name {
            "cd" | "chdir" => self.enter_folder(operands("").first().map(String::as_str))?,
            "pushd" => self.push_folder(operands("").first().map(String::as_str))?,
            "popd" => self.pop_folder()?,
            "exit" => self.leave(Leaving::Shell, args.first()),
            "return" => self.leave(Leaving::Function, args.first()),
            "break" => self.leave(Leaving::Loop, None),
            "continue" => self.leave(Leaving::Round, None),
            "test" | "[" => args.iter().for_each(|arg| self.note_check(arg)),
            "getopts" if self.is_in_script() => self.next_option(args)?,
            "setopt" => self.set_zsh_options(args),
            "set" if self.shell == Shell::Fish => self.set_in_fish(args)?,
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
            "set" => self.set_options(args),
            "shift" => self.shift(args.first().map_or("1", String::as_str))?,
            "alias" => {
                for (name, text) in args.iter().filter_map(|arg| arg.split_once('=')) {
                    self.define(name, &format!("{text} \"$@\""), None, Kind::Alias)?;
                }
            }
            "eval" => self.code(&args.join(" "), stdin)?,
            "source" | "." => {
                // Given no file, fish reads its input.
                let file = args.first().map_or("-", String::as_str);
                match self.known_contents(file, stdin) {
                    Some(code) => self.code(&code, None)?,
                    None => {
                        self.script_file(file, Start::Sourced, args.get(1..).unwrap_or(&[]))?;
                        self.print(output::UNKNOWN)?;
                    }
                }
            }
            "trap" => {
                if let [action, signals @ ..] = operands("")
                    && !signals.is_empty()
                {
                    self.set_trap(action, signals)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes the words of `set`, or those of a `#!` line.
    pub(super) fn set_options(&mut self, args: &[String]) {
        let options = Options::anywhere(args, "");
        if options.has("-e") || options.operands.contains(&"errexit") {
            self.exit_on_error();
        }
        if options.has("-u") || options.operands.contains(&"nounset") {
            self.variables.set(expand::REFUSES_UNSET, "");
        }
    }

    fn set_in_fish(&mut self, args: &[String]) -> Result<()> {
        let (options, [name, values @ ..]) = Options::leading(args, "") else {
            return Ok(());
        };
        if options.has("-q --query -S --show") {
            self.success = Chance::Unknown;
            return Ok(());
        }
        let mut values = values.to_vec();
        if options.has("-a --append -p --prepend") {
            values.insert(0, self.variable(name));
        }
        if options.has("-x --export") {
            self.exported.insert(name.clone());
        }
        let value = expand::array(&values);
        self.spend(value.len())?;
        self.assign(name, &value);
        Ok(())
    }

    /// `getopts`, for options that each stand in a word of their own.
    fn next_option(&mut self, args: &[String]) -> Result<()> {
        let [letters, name, ..] = args else {
            return Ok(());
        };
        let given = self.script_arguments();
        self.spend(given.as_deref().map_or(0, str::len))?;
        let position = self.variables.get("OPTIND").map_or(Some(1), |position| position.parse::<usize>().ok());
        let (mut option, mut value, mut next) = (output::UNKNOWN, output::UNKNOWN, None);
        if let (Some(given), Some(position @ 1..)) = (&given, position) {
            let mut words = given.split(mark::NEXT).skip(position - 1);
            match words.next().and_then(|word| word.strip_prefix('-')) {
                None | Some("") => (self.success, next) = (Chance::Never, Some(position)),
                Some(letter) if letter.len() == 1 && letters.contains(letter) => {
                    let takes_value = letters.contains(&format!("{letter}:"));
                    option = letter;
                    value = words.next().filter(|_| takes_value).unwrap_or_default();
                    next = Some(position + 1 + usize::from(takes_value));
                    self.success = Chance::Sure;
                }
                Some(_) => {}
            }
        }
        self.assign(name, option);
        self.assign("OPTARG", value);
        self.variables.set("OPTIND", &next.map_or(output::UNKNOWN.into(), |next| next.to_string()));
        Ok(())
    }

    fn shift(&mut self, count: &str) -> Result<()> {
        let args = self.variable("@");
        self.spend(args.len())?;
        let rest = match count.parse::<u8>() {
            Ok(count) => match args.splitn(usize::from(count) + 1, mark::NEXT).nth(count.into()) {
                Some(rest) => rest,
                None if self.script_arguments().is_some() => "",
                None => output::UNKNOWN,
            },
            Err(_) => output::UNKNOWN,
        };
        self.variables.set("@", rest);
        Ok(())
    }
}

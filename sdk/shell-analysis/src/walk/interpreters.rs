//! Shells and other interpreters, and where each takes its code from.

use super::script_files::Start;
use super::{Stdin, Walker, expand, files, output};
use crate::script::{Effect, Language, Script};
use crate::{Gap, Options, Result, is_one_of, mark};
use base64::prelude::{BASE64_STANDARD, Engine};
use shell_syntax::Shell;
use std::borrow::Cow;

/// A program's language, the options that hold code, and the other options that take a value.
#[rustfmt::skip]
fn language_of(program: &str) -> Option<(Language, &'static str, &'static str)> {
    Some(match program {
        "python" | "pypy" | "py" | "ipython" => (Language::Python, "-c", "-m -W -X"),
        "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" =>
            (Language::JavaScript, "-e -p -pe --eval --print", "-r --require --import --input-type"),
        "perl" => (Language::Perl, "-e -E", "-M -m -I -F"),
        "ruby" => (Language::Ruby, "-e", "-r -I"),
        "php" => (Language::Php, "-r", "-d -c"),
        "awk" | "gawk" | "mawk" => (Language::Awk, "-e", "-F -v -f"),
        "lua" | "luajit" | "tclsh" | "julia" | "osascript" | "rscript" | "groovy" | "elixir" | "nu" =>
            (Language::Other, "-e -c", ""),
        _ => return None,
    })
}

pub(super) fn is_posix_shell(program: &str) -> bool {
    matches!(program, "sh" | "bash" | "zsh" | "dash" | "ksh" | "mksh" | "ash")
}

impl Walker<'_, '_> {
    pub(super) fn interpreter(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let name = program.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
        match name {
            // Their everyday commands look like those of POSIX shell, but the rest does not.
            "csh" | "tcsh" => {
                self.shell_program(Shell::Posix, args, stdin).inspect_err(|_| self.has_refused_posix = false)?;
            }
            _ if is_posix_shell(name) => self.shell_program(Shell::Posix, args, stdin)?,
            "fish" => self.shell_program(Shell::Fish, args, stdin)?,
            "powershell" | "pwsh" => self.powershell(args, stdin)?,
            "cmd" => {
                let is_switch = |arg: &String| is_one_of(&arg.to_ascii_lowercase(), "/c /k");
                let code = match args.iter().position(is_switch) {
                    Some(switch) => command_line(&args[switch + 1..]),
                    None => stdin.unwrap_or("").to_owned(),
                };
                self.child_shell(Shell::Cmd, &code, None)?;
            }
            _ => return self.script_interpreter(name, args, stdin),
        }
        Ok(true)
    }

    /// A POSIX shell or fish.
    pub(super) fn shell_program(&mut self, shell: Shell, args: &[String], stdin: Stdin) -> Result<()> {
        const FISH_CODE: &str = "-c -C --command --init-command";
        let valued = if shell == Shell::Fish { FISH_CODE } else { "-o -O --rcfile --init-file" };
        let (options, operands) = Options::leading(args, valued);
        let fish_code = options.values(FISH_CODE);
        let mut name = None;
        let (code, args, stdin): (Cow<str>, _, _) = match operands {
            _ if options.has("-n --no-execute --version --help") => return Ok(()),
            _ if shell == Shell::Fish && !fish_code.is_empty() => (fish_code.join("\n").into(), operands, stdin),
            [code, rest @ ..] if options.has("-c --command") => {
                name = rest.first();
                (code.into(), rest.get(1..).unwrap_or(&[]), stdin)
            }
            [file, rest @ ..] if !options.has("-s") => {
                name = Some(file);
                if files::streamed(file, stdin).is_none() && self.starts_on_disk(file) {
                    self.script_file(file, Start::By(shell), rest)?;
                }
                let Some(code) = self.known_contents(file, stdin) else {
                    return self.print(output::UNKNOWN);
                };
                (code, rest, None)
            }
            _ => (stdin.unwrap_or("").into(), operands, None),
        };
        if let Some(file) = self.piped_file.take()
            && code.trim_end() == output::UNKNOWN
        {
            self.script_file(&file, Start::By(shell), args)?;
        }
        self.subshell(|walker| {
            walker.variables.set("@", &expand::array(args));
            if options.has("-e") {
                walker.exit_on_error();
            }
            if let Some(name) = name {
                walker.name_script(name);
            }
            let followed = walker.child_shell(shell, &code, stdin);
            walker.note_refusal(shell, &code, followed);
            followed
        })
    }

    fn powershell(&mut self, mut args: &[String], stdin: Stdin) -> Result<()> {
        while let [first, rest @ ..] = args
            && first.starts_with(['-', '/'])
            && first.len() > 1
        {
            let given = first[1..].to_ascii_lowercase();
            let is = |name: &str| name.starts_with(&given);
            args = rest;
            if is("command") {
                break;
            } else if is("file") {
                return rest.first().map_or(Ok(()), |file| self.script_file(file, Start::By(Shell::Powershell), &[]));
            } else if is("encodedcommand") || is("ec") {
                let bytes = BASE64_STANDARD.decode(rest.first().map_or("", String::as_str));
                let Ok(bytes) = bytes else {
                    return self.malformed(crate::Error::Expected("Base64"));
                };
                let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
                return self.child_shell(Shell::Powershell, &String::from_utf16_lossy(&units), stdin);
            } else if ["executionpolicy", "ep", "windowstyle", "workingdirectory", "outputformat"].into_iter().any(is) {
                args = rest.get(1..).unwrap_or(&[]);
            }
        }
        match args.join(" ").as_str() {
            "" | "-" => self.child_shell(Shell::Powershell, stdin.unwrap_or(""), None),
            code => self.child_shell(Shell::Powershell, code, stdin),
        }
    }

    fn script_interpreter(&mut self, name: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let Some((language, inline, valued)) = language_of(name) else {
            return Ok(false);
        };
        if language == Language::Python
            && let Some(module) = module_option(args)
        {
            return self.run(&args[module + 1..], stdin).map(|()| true);
        }
        let (options, operands) = Options::leading(args, &[inline, valued].join(" "));
        let inline = options.values(inline).join("\n");
        let code = match operands {
            _ if !inline.is_empty() => &inline,
            _ if options.has("-m --check --version -c") => "",
            [action, code, ..] if name == "deno" && action == "eval" => code,
            [action, .., file] if name == "deno" && action == "run" => files::streamed(file, stdin).unwrap_or(""),
            [code, ..] if language == Language::Awk && !options.has("-f") => code,
            _ if language == Language::Awk => {
                options.value("-f").map_or("", |file| files::streamed(file, stdin).unwrap_or(""))
            }
            [file, ..] if !file.starts_with("--") => {
                // So that `python manage.py flush` is judged as `manage.py flush` is.
                if is_one_of(file, "*manage.py *artisan *bin/console *bin/rails ace") {
                    return self.run(operands, stdin).map(|()| true);
                }
                if let Some(code) = self.saved(file).map(str::to_owned) {
                    self.script(language, &code, true)?;
                }
                files::streamed(file, stdin).unwrap_or("")
            }
            _ => stdin.unwrap_or(""),
        };
        self.script(language, code, false)?;
        self.print_output_of(name, args, stdin).map(|()| true)
    }

    /// A whole program computes most of its paths, so in one only those that are plain to see count.
    fn script(&mut self, language: Language, code: &str, is_program: bool) -> Result<()> {
        if let Some(address) = code.trim_start().strip_prefix(mark::DOWNLOAD) {
            self.record.add_download(address.trim_end());
            return Ok(());
        }
        if code.trim() == output::UNKNOWN {
            self.record.add_gap(Gap::UnknownCode);
        }
        self.spend(code.len())?;
        let (home, tokens) = (self.variable("HOME"), &self.budget.tokens);
        self.subshell(|walker| {
            for effect in Script::new(language, code, &home, tokens) {
                match effect {
                    Effect::Run(words)
                        if is_program && words.iter().any(|word| mark::is_unknown(word)) && words[0] != "cd" => {}
                    Effect::Run(words) => {
                        walker.budget.commands.spend(1)?;
                        walker.spend(words.iter().map(String::len).sum())?;
                        walker.record.note_estimate();
                        walker.run(&words, None)?;
                        // There, a failed change of folder ends the script.
                        walker.left_folder = None;
                    }
                    Effect::RunDownload => walker.record.add_download(""),
                    Effect::ForkBomb => walker.record.add_gap(Gap::ForkBomb),
                }
            }
            tokens.check()
        })
    }
}

/// Where Python's own `-m` is. After the name of a script, it is that script's option.
fn module_option(args: &[String]) -> Option<usize> {
    let own_options = args.len() - Options::leading(args, "-c -m -W -X").1.len();
    args[..own_options].iter().position(|arg| arg == "-m")
}

/// The words as cmd would get them. It drops the quotes of the first, unless that names a program.
fn command_line(words: &[String]) -> String {
    let mut line = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_code = index == 0 && (words.len() == 1 || !is_one_of(&word.to_ascii_lowercase(), "*.exe *.bat *.cmd"));
        line.push(if word.contains(' ') && !is_code { ["\"", word, "\""].concat() } else { word.clone() });
    }
    line.join(" ")
}

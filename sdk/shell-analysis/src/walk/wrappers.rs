//! Programs whose job is to run another command.

use super::{Stdin, Walker, output, owned, wrapper_table};
use crate::{Machine, Options, Result, is_one_of, mark, programs};
use shell_syntax::Shell;
use shell_syntax::is_name;

const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";
const HYPERFINE_VALUED: &str = "-p -c -s -w -r -m -M -n -S --prepare --cleanup --setup --warmup --runs --min-runs \
    --max-runs --command-name --shell --export-*";

impl Walker<'_, '_> {
    pub(super) fn wrapper(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        match program {
            "find" | "gfind" => self.find(args)?,
            "fd" | "fdfind" => self.fd(args)?,
            "xargs" | "gxargs" => self.xargs(args, stdin)?,
            "parallel" => self.parallel(args, stdin)?,
            "command" if Options::leading(args, "").0.has("-v -V") => return Ok(false),
            "command" | "builtin" => self.run(Options::leading(args, "").1, stdin)?,
            "watch" => self.words_as_code(Options::leading(args, "-n --interval").1, None)?,
            "ssh" | "autossh" | "mosh" => {
                let (_, words) = Options::leading(args, SSH_VALUED);
                let (_, words) = Options::leading(words.get(1..).unwrap_or(&[]), SSH_VALUED);
                self.remotely(words, stdin)?;
            }
            "su" | "sg" | "script" | "runuser" | "nix-shell" | "vagrant" | "gcloud" | "fly" | "flyctl"
                if self.command_option(program, args, stdin)? => {}
            "at" | "batch" | "su" => self.words_as_code(&[], stdin)?,
            "git" => return self.git(args),
            "npx" | "npm" if matches!(args, [first, ..] | [_, first, ..] if is_one_of(first, "-c --call")) => {
                self.words_as_code(&args[args.len() - 1..], stdin)?;
            }
            "minikube" if args.first().is_some_and(|first| first == "kubectl") => {
                self.run(&args.iter().filter(|arg| *arg != "--").cloned().collect::<Vec<_>>(), stdin)?;
            }
            "nix" if args.iter().any(|arg| is_one_of(arg, "-c --command")) => {
                let mut command = args.splitn(2, |arg| is_one_of(arg, "-c --command")).skip(1);
                self.run(command.next().unwrap_or(&[]), stdin)?;
            }
            "concurrently" => {
                for code in Options::anywhere(args, "-n -c -p --names").operands {
                    self.child_shell(Shell::Posix, code, None)?;
                }
            }
            "hyperfine" => {
                let options = Options::anywhere(args, HYPERFINE_VALUED);
                for code in options.values("-p -c -s --prepare --cleanup --setup").into_iter().chain(options.operands) {
                    self.guess_code(code)?;
                }
            }
            "devcontainer" if args.first().is_some_and(|first| first == "exec") => {
                let valued = "--workspace-folder --config --container-id --id-label --remote-env --docker-path";
                let words = Options::leading(&args[1..], valued).1;
                self.elsewhere(Machine::Container, Machine::WORKDIR, |walker| walker.run(words, stdin))?;
            }
            "tmux" => {
                if let [action, rest @ ..] = Options::leading(args, "-L -S -f").1
                    && is_one_of(action, "new* split* send send-keys run*")
                {
                    let words = Options::leading(rest, "-t -s -n -c -e -x -y").1;
                    let typed = words.split(|word| is_one_of(word, "Enter C-m ;")).next();
                    self.words_as_code(typed.unwrap_or(&[]), None)?;
                }
            }
            "ansible" => {
                let options = Options::anywhere(args, "-a -m --args --module-name");
                match options.value("-m --module-name").unwrap_or("command") {
                    module if is_one_of(module, "*shell *command *raw") => {
                        self.remotely(&owned(&options.values("-a --args")), None)?
                    }
                    module => self.remotely(&owned(&[module]), None)?,
                }
            }
            // The variable in `$SUDO rm` may well be empty.
            output::UNKNOWN if !args.is_empty() => {
                // A file that a script has written is as likely to be given to `$EDITOR`.
                if !self.is_in_script() || self.saved(&args[0]).is_none() {
                    self.run(args, stdin)?;
                }
            }
            _ => return self.listed_wrapper(program, args, stdin),
        }
        Ok(true)
    }

    fn listed_wrapper(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let first = args.first().map_or("", String::as_str);
        let Some(wrapper) = wrapper_table::find(program, first) else {
            return Ok(false);
        };
        let args = &args[usize::from(wrapper.has_subcommand)..];
        let (options, words) = Options::leading(args, wrapper.valued);
        let mut words = words.get(usize::from(wrapper.has_operand)..).unwrap_or(&[]);
        if matches!(program, "pnpm" | "yarn") && !wrapper.has_subcommand {
            // `yarn workspace NAME` takes the same words as `yarn` itself.
            if let [first, _name, rest @ ..] = words
                && first == "workspace"
            {
                return self.run(&[&[program.to_owned()], rest].concat(), stdin).map(|()| true);
            }
            if words.first().is_some_and(|first| is_one_of(first, wrapper_table::PACKAGE_COMMANDS)) {
                return Ok(false);
            }
        }
        self.subshell(|walker| {
            while let [first, rest @ ..] = words {
                match first.split_once('=') {
                    Some((name, value)) if is_name(name) => {
                        walker.assign(name, value);
                        walker.exported.insert(name.to_owned());
                    }
                    _ if first == "--" || first == "-" => {}
                    _ if program == "mise" && first.contains('@') => {}
                    _ => break,
                }
                words = rest;
            }
            let folder = match program {
                "env" => options.value("-C --chdir"),
                _ => options.value("--chdir --cwd --cd"),
            };
            if folder.is_some() {
                walker.change_folder(folder)?;
            }
            match options.value("-S --split-string") {
                Some(line) if program == "env" => walker.code(&[line, &words.join(" ")].join(" "), stdin),
                _ if program == "flock" && words.first().is_some_and(|first| first == "-c") => {
                    walker.words_as_code(&words[1..], stdin)
                }
                _ if words.len() <= 1 && is_one_of(program, "sudo doas") && options.has("-i -s") => {
                    walker.words_as_code(words, stdin)
                }
                // A download here is the usual way to pass many variables.
                _ if program == "env" && words.first().is_some_and(|word| mark::is_unknown(word)) => {
                    walker.run(&words[1..], stdin)
                }
                _ => walker.run(words, stdin),
            }
        })?;
        Ok(true)
    }

    /// Follows the shell text in `-c` or the like, if there is any.
    fn command_option(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<bool> {
        let names = if program.starts_with("fly") { "-C --command" } else { "-c --command --run" };
        let Some(code) = Options::anywhere(args, names).value(names) else {
            return Ok(false);
        };
        if !is_one_of(program, "vagrant gcloud fly flyctl") {
            self.words_as_code(&owned(&[code]), stdin)?;
        } else if args.iter().any(|arg| arg == "ssh") {
            self.remotely(&owned(&[code]), stdin)?;
        }
        Ok(true)
    }

    fn git(&mut self, args: &[String]) -> Result<bool> {
        let code = match Options::leading(args, programs::GIT).1 {
            [first, rest @ ..] if first == "rebase" => {
                &owned(&Options::anywhere(rest, "-x --exec").values("-x --exec"))
            }
            [first, rest @ ..] if first == "submodule" => match Options::leading(rest, "").1 {
                [second, rest @ ..] if second == "foreach" => Options::leading(rest, "").1,
                _ => return Ok(false),
            },
            [first, second, rest @ ..] if first == "bisect" && second == "run" => {
                return self.run(rest, None).map(|()| true);
            }
            _ => return Ok(false),
        };
        self.words_as_code(code, None).map(|()| true)
    }

    fn remotely(&mut self, words: &[String], stdin: Stdin) -> Result<()> {
        self.elsewhere(Machine::Remote, Machine::HOME, |walker| walker.words_as_code(words, stdin))
    }

    /// Joins the words and gives them to a shell. With no words, the shell reads its input.
    fn words_as_code(&mut self, words: &[String], stdin: Stdin) -> Result<()> {
        match words {
            [] => self.child_shell(Shell::Posix, stdin.unwrap_or(""), None),
            _ => self.child_shell(Shell::Posix, &words.join(" "), stdin),
        }
    }
}

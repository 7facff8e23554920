//! What common programs print, as far as that can be told beforehand.

use super::{Stdin, Walker};
use crate::{Machine, Options, Result, mark, path};
use shell_syntax::Shell;

/// [`mark::UNKNOWN`] as a whole text.
pub const UNKNOWN: &str = "\u{1}";

/// What a program's output is, where its arguments need no closer look.
#[derive(PartialEq, Eq)]
enum Prints {
    Nothing,
    Download,
    /// Its input, give or take the order.
    AllInput,
    SomeLines,
    /// Code for `eval` that only sets the shell up for a tool.
    Setup,
    Other,
}

#[rustfmt::skip]
fn prints(program: &str, args: &[String]) -> Prints {
    match (program, args.first().map_or("", String::as_str)) {
        (":" | "true" | "false" | "test" | "[" | "mkdir" | "touch" | "rm" | "sleep" | "set", _) => Prints::Nothing,
        ("curl" | "wget" | "wget2" | "fetch" | "http" | "https" | "xh" | "curlie" | "aria2c" | "lynx", _)
        | ("lwp-request" | "nc" | "ncat", _) => Prints::Download,
        ("gh", "api") if args.iter().any(|arg| arg.contains("/contents/")) => Prints::Download,
        ("aws", "s3") if args.last().is_some_and(|last| last == "-") => Prints::Download,
        ("gsutil" | "rclone", "cat") => Prints::Download,
        ("tee" | "sort" | "uniq" | "tac" | "sponge" | "pv" | "envsubst" | "dos2unix", _)
        | ("out-string" | "sort-object", _) => Prints::AllInput,
        ("grep" | "egrep" | "fgrep" | "rg" | "head" | "tail" | "shuf", _)
        | ("where-object" | "where" | "?" | "select-object" | "select", _) => Prints::SomeLines,
        ("ssh-agent" | "dircolors", _) | ("brew", "shellenv") | ("minikube", "docker-env") => Prints::Setup,
        ("pyenv" | "rbenv" | "nodenv" | "goenv" | "jenv", "init" | "virtualenv-init") => Prints::Setup,
        ("fnm" | "opam" | "mise", "env" | "activate") | ("direnv", "export" | "hook") => Prints::Setup,
        ("conda" | "mamba" | "micromamba", first) if first.starts_with("shell") => Prints::Setup,
        _ => Prints::Other,
    }
}

/// Stands for a download. It names the address only if there is no doubt about it.
pub fn download<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut addresses =
        words.filter(|word| !word.starts_with('-') && (word.contains(['.', ':']) || mark::is_unknown(word)));
    match (addresses.next(), addresses.next()) {
        (Some(address), None) if address.chars().all(mark::fits_address) => format!("{}{address}", mark::DOWNLOAD),
        _ => mark::DOWNLOAD.into(),
    }
}

/// What `dirname` prints.
pub fn folder_of(file: &str) -> &str {
    match path::split(file).0 {
        "" if file.starts_with('/') => "/",
        "" => ".",
        folder => folder,
    }
}

impl Walker<'_, '_> {
    pub(super) fn print(&mut self, text: &str) -> Result<()> {
        if let Some(output) = &mut self.output {
            output.push_str(text);
            if !text.ends_with('\n') {
                output.push('\n');
            }
            self.spend(text.len())?;
        }
        Ok(())
    }

    pub(super) fn print_output_of(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<()> {
        let prints = if self.output.is_some() { prints(program, args) } else { Prints::Nothing };
        if prints == Prints::Nothing {
            return Ok(());
        }
        let options = Options::anywhere(args, "");
        let operands = &options.operands[..];
        let cwd = self.variables.cwd();
        let text = match (program, operands, stdin) {
            ("echo", ..) if self.shell == Shell::Powershell => args.join("\n"),
            ("echo" | "print", ..) => {
                let flags =
                    args.iter().take_while(|arg| matches!(arg.as_str(), "-e" | "-n" | "-E" | "-ne" | "-en" | "-r"));
                let line = args[flags.count()..].join(" ");
                if line.contains('\\') { line.replace("\\n", "\n") } else { line }
            }
            ("printf", [format, values @ ..], _) => self.printf(format, values)?,
            ("cat", [], Some(input)) => return self.print(input),
            ("cat", [first, ..], _) => {
                self.piped_file = Some((*first).to_owned());
                return operands.iter().try_for_each(|file| self.print(&self.contents(file, stdin)));
            }
            // In fish, `(a | psub)` is `<(a)`. Other text than a download would be split into words.
            ("psub", _, Some(input)) if input.starts_with(mark::DOWNLOAD) => format!("{}{input}", mark::PIPE),
            ("pwd", ..) => return self.print(&cwd),
            ("whoami", ..) => self.variable("USER"),
            ("date" | "uuidgen" | "seq", ..) => self.some_number().into(),
            ("mktemp", ..) => path::NEW_TEMP_FILE.into(),
            ("realpath" | "readlink", [file], _) => path::join(&cwd, file),
            ("which" | "command", [name], _) => path::join("/usr/bin", name),
            ("dirname", [file], _) if !mark::is_unknown(file) => folder_of(file).into(),
            ("basename", [file], _) => path::split(file).1.into(),
            ("git", ["rev-parse"], _) if options.has("--show-toplevel") => match *self.machine {
                Machine::Local => self.source.project_root.to_owned(),
                _ => UNKNOWN.into(),
            },
            ("git", ["branch"], _) if options.has("--show-current") => self.branch_name(),
            ("git", ["rev-parse", "HEAD"], _) if options.has("--abbrev-ref") => self.branch_name(),
            ("git", ["symbolic-ref", "HEAD"], _) if options.has("--short") => self.branch_name(),
            ("git", ["rev-parse"], _) if options.has("--git-dir --git-common-dir --absolute-git-dir") => ".git".into(),
            ("git", ["rev-parse", file], _) if options.has("--git-path") => path::join(".git", file),
            ("git", ["ls-files"], _) if args[1..].iter().all(|arg| arg == "-z") => "*".into(),
            ("git", ["ls-files" | "diff", ..], _) => mark::SOME.into(),
            ("grep" | "rg", [_, folders @ ..], _) if options.has("-l -L --files-with*") => {
                path::join(folders.last().unwrap_or(&"."), &mark::SOME.to_string())
            }
            ("ls", [], _) => "*".into(),
            ("ls", ..) if options.has("-d") || operands[0].contains('*') => operands.join("\n"),
            ("ls", ..) => mark::SOME.into(),
            _ if prints == Prints::Setup => ":".into(),
            _ if prints == Prints::Download => download(args.iter().map(String::as_str)),
            (_, _, Some(input)) if prints == Prints::AllInput => return self.print(input),
            (_, _, Some(input)) if prints == Prints::SomeLines => some_of(input),
            // Unpacked or edited, a download is still a download.
            (_, _, Some(input)) if input.starts_with(mark::DOWNLOAD) => input.into(),
            _ => UNKNOWN.into(),
        };
        self.print(&text)
    }

    fn branch_name(&self) -> String {
        let cwd = self.variables.cwd();
        let is_known = *self.machine == Machine::Local && !self.has_switched_branch && !mark::is_in(&cwd);
        let branch = if is_known { self.record.disk.branch(&cwd) } else { None };
        branch.unwrap_or_else(|| UNKNOWN.into())
    }

    fn printf(&mut self, format: &str, values: &[&str]) -> Result<String> {
        let format = format.replace("\\n", "\n").replace("\\0", "\n");
        let mut values = values.iter().peekable();
        let mut text = String::new();
        loop {
            self.spend(format.len())?;
            let mut pieces = format.split('%');
            text += pieces.next().unwrap_or("");
            for piece in pieces {
                let conversion = piece.split_once(|char: char| char.is_ascii_alphabetic());
                text += values.next().unwrap_or(&"");
                text += conversion.map_or(piece, |(_, rest)| rest);
            }
            if values.peek().is_none() || !format.contains('%') {
                return Ok(text);
            }
        }
    }
}

/// Narrows each line that stands for all of a folder's entries.
fn some_of(input: &str) -> String {
    let mut narrowed = String::new();
    for line in input.lines() {
        match line.trim_end_matches('/').strip_suffix(['*', mark::ALL]) {
            Some(folder) if folder.is_empty() || folder.ends_with('/') => {
                narrowed.push_str(folder);
                narrowed.push(mark::SOME);
            }
            _ => narrowed.push_str(line),
        }
        narrowed.push('\n');
    }
    narrowed
}

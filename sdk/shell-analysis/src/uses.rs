//! What a command does to the paths that it names.
//!
//! A program that is not listed here is taken to read its operands.

use crate::Access::{self, Delete, Read, Write};
use crate::{Command, Options, Word, is_one_of, path};
use std::borrow::Cow;

const OUTPUTS: &str = "-o --output -out -keyout";
/// [`OUTPUTS`], and the options through which a program uses or skips a file without showing it.
const NOT_READS: &str = "-o --output -out -keyout -i --env-file --envfile --env --dotenv --mode --exclude --ignore \
    --ignore-pattern --kubeconfig --key -key -inkey -CAkey -signkey --key-file --keyfile --private-key --identity \
    --cert --ssl-key --ssl-keyfile -keystore --ks --netrc-file --secret --name --message --title --body";

/// One use of a path, which is marked text.
pub(crate) struct Use<'a> {
    pub access: Access,
    pub word: Cow<'a, str>,
    pub is_guess: bool,
}

struct Uses<'a> {
    command: &'a Command,
    stdin: Option<&'a str>,
    found: Vec<Use<'a>>,
}

/// With `may_be_no_shell`, the text comes from a tool that is not known to be a shell.
pub(crate) fn of<'a>(
    command: &'a Command,
    stdin: Option<&'a str>,
    may_be_no_shell: bool,
    is_folder: &dyn Fn(&str) -> bool,
) -> Vec<Use<'a>> {
    let mut uses = Uses { command, stdin, found: Vec::new() };
    for redirect in &command.redirects {
        uses.add(if redirect.writes { Write } else { Read }, [redirect.target.marked()]);
    }
    let operands = |valued| command.options(valued).operands;
    match command.program.marked() {
        // These look at names, or use a key without showing it.
        "" | ":" | "echo" | "printf" | "ls" | "ll" | "eza" | "lsd" | "namei" | "getfacl" | "tree" | "stat" | "test"
        | "[" | "du" | "cd" | "pushd" | "find" | "fd" | "locate" | "which" | "type" | "basename" | "dirname"
        | "realpath" | "readlink" | "alias" | "man" | "ssh" | "ssh-add" | "ssh-copy-id" | "venv" | "virtualenv"
        | "uv" | "direnv" | "dotenv" | "hookbox" | "hookbox-full" | "tr" => {}
        // What these run is listed in its own right.
        "sudo" | "doas" | "env" | "command" | "exec" | "time" | "timeout" | "nice" | "nohup" | "eval" | "watch"
        | "npx" | "poetry" | "bundle" | "trap" | "cmd" | "powershell" | "pwsh" => {}
        "python" | "python3" if command.args.first().is_some_and(|first| first == "-m") => {}
        "xargs" => uses.add(Read, Options::leading(&command.args, "-a --arg-file").0.values("-a --arg-file")),
        "rm" | "rmdir" | "unlink" | "shred" | "trash" | "rimraf" => uses.add(Delete, operands("")),
        "tee" | "sponge" | "touch" | "truncate" | "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" | "code" => {
            uses.add(Write, operands("-s -r -c"));
        }
        "mkdir" => uses.add(Write, operands("-m --mode")),
        "chmod" | "chown" | "chgrp" | "chattr" => {
            // The first word is the mode or the owner, and may look like an option.
            uses.add(Write, uses.args().filter(|arg| *arg != "-R").skip(1).filter(|arg| !arg.starts_with('-')));
        }
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => uses.copy(is_folder),
        "dd" => {
            uses.add(Read, uses.args().filter_map(|arg| arg.strip_prefix("if=")));
            uses.add(Write, uses.args().filter_map(|arg| arg.strip_prefix("of=")));
        }
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" => {
            uses.add(Read, after_script(command.known_options(), "-e -f --regexp --file"));
        }
        "jq" | "yq" => {
            // Filters such as `.env` look like files, but one always comes before the last word.
            let options = command.options("");
            if let [_, .., file] = options.operands[..] {
                uses.add(if options.has("-i --inplace") { Write } else { Read }, [file]);
            }
        }
        "sed" | "gsed" | "perl" | "ruby" | "awk" | "gawk" | "sd" => uses.filter(),
        "curl" | "wget" => uses.transfer(),
        "git" => uses.git(),
        "patch" | "apply_patch" | "applypatch" => {
            uses.add(Write, operands("-i -p -d").into_iter().take(1));
            uses.patch();
        }
        "ssh-keygen" => {
            let options = command.options("-f -t -C -N -b");
            if !options.has("-l -y -F -R -e") {
                uses.add(Write, options.values("-f"));
            }
        }
        "docker" | "podman" | "kubectl" if !command.args.iter().any(|arg| arg == "cp") => {}
        "tar" | "unzip" | "zip" => uses.archive(),
        "head" | "tail" => uses.add(Read, operands("-n -c --lines --bytes")),
        "cat" | "less" | "diff" | "base64" | "xxd" | "source" | "." | "file" | "wc" | "md5sum" | "sha256sum"
        | "shasum" => uses.add(Read, operands("")),
        _ => uses.unlisted(may_be_no_shell),
    }
    uses.found
}

/// The operands that are files. The first is a pattern or script, unless an option gives that.
fn after_script<'a>(options: Options<'a>, scripts: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let skipped = usize::from(!options.has(scripts));
    options.operands.into_iter().skip(skipped)
}

impl<'a> Uses<'a> {
    fn args(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.command.args.iter().map(Word::marked)
    }

    fn add(&mut self, access: Access, words: impl IntoIterator<Item = &'a str>) {
        self.found.extend(words.into_iter().map(|word| Use { access, word: word.into(), is_guess: false }));
    }

    fn unlisted(&mut self, may_be_no_shell: bool) {
        let options = self.command.options(NOT_READS);
        self.add(Write, options.values(OUTPUTS));
        // Formatters and linters change their operands when told to.
        let access = if options.has("--write --fix --in-place") { Write } else { Read };
        for word in options.operands {
            // Other words with blanks are prose or code.
            let may_be_path = !word.contains([' ', '=']) || word.starts_with('/') || path::has_drive(word);
            // In a query such as `get api.key`, a dotted name is no file.
            let is_part_of_query = may_be_no_shell && !word.contains('/') && !word.starts_with('.');
            if may_be_path && !is_part_of_query {
                let is_guess = !word.contains(['/', '.']) || word.contains("://");
                self.found.push(Use { access, word: word.into(), is_guess });
            }
        }
    }

    /// `sed` and the like, which can also edit in place.
    fn filter(&mut self) {
        let mut options = self.command.options("-e -f --expression --file -F -v");
        // BSD sed takes the suffix of `-i ''` as a word of its own.
        options.operands.retain(|operand| !operand.is_empty());
        let access = if options.has("-i --in-place") || self.command.program == "sd" { Write } else { Read };
        self.add(access, after_script(options, "-e -f --expression --file"));
    }

    fn transfer(&mut self) {
        const UPLOADS: &str = "-T --upload-file --post-file --body-file";
        let outputs = if self.command.program == "wget" { "-O --output-document" } else { "-o --output" };
        let options = self.command.options(&[outputs, UPLOADS].join(" "));
        self.add(Write, options.values(outputs));
        self.add(Read, options.values(UPLOADS));
        for arg in self.args() {
            if let Some(file) = arg.strip_prefix("file://") {
                self.add(Read, [file]);
            } else if let Some((before, file)) = arg.split_once('@') {
                // An `@` also ends the user's name in an address.
                let is_attached = before.is_empty() || before.ends_with('=') || before.starts_with('-');
                self.found.push(Use { access: Read, word: file.into(), is_guess: !is_attached });
            }
        }
    }

    fn archive(&mut self) {
        let options = self.command.options("-C -d --directory --exclude");
        self.add(Write, options.values("-d"));
        let extracts = options.has("-x --extract") && self.command.program == "tar"
            || options.operands.first().is_some_and(|mode| mode.starts_with('x'));
        if extracts {
            self.add(Write, options.values("-C --directory"));
        } else {
            let excluded = self.args().skip_while(|arg| *arg != "-x").skip(1).count();
            let included = options.operands.len().saturating_sub(excluded);
            self.add(Read, options.operands.into_iter().take(included));
        }
    }

    fn copy(&mut self, is_folder: &dyn Fn(&str) -> bool) {
        let program = self.command.program.marked();
        let valued = match program {
            "scp" => "-i -P -o -F -J",
            "rsync" => "-e -f --rsh --filter --exclude --include --exclude-from",
            _ => "-t -m -o -g --target-directory",
        };
        let mut options = self.command.options(valued);
        let names_folder = options.has("-t --target-directory");
        let Some(destination) = options.take_destination() else {
            return;
        };
        let must_be_folder = names_folder || options.operands.len() > 1 || destination.ends_with(['/', '.']);
        // An earlier command may yet make or remove the folder, so both readings are listed.
        let goes_into_folder = must_be_folder || is_folder(destination);
        if !must_be_folder {
            self.found.push(Use { access: Write, word: destination.into(), is_guess: goes_into_folder });
        }
        for source in options.operands {
            let source = match source.split_once(':') {
                Some((_host, remote)) if !path::has_drive(source) => remote,
                _ => source,
            };
            self.add(Read, [source]);
            if program == "mv" {
                self.add(Delete, [source]);
            }
            let copy = path::join(destination, path::split(source).1);
            self.found.push(Use { access: Write, word: copy.into(), is_guess: !goes_into_folder });
        }
    }

    /// The files of a patch that is given in the command itself.
    fn patch(&mut self) {
        const HEADERS: [&str; 7] =
            ["+++ b/", "--- a/", "+++ ", "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
        for line in self.args().chain(self.stdin).flat_map(str::lines) {
            if let Some(file) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
                self.add(Write, [file.split('\t').next().unwrap_or(file).trim()]);
            }
        }
    }

    fn git(&mut self) {
        let options = self.command.options("-C -c -m -e -S -G --message --grep");
        let Some((action, mut words)) = options.operands.split_first() else {
            return;
        };
        let access = match *action {
            "show" | "diff" | "blame" | "cat-file" | "add" if !options.has("--stat --name-only --name-status") => Read,
            "log" if options.has("-p --patch") => Read,
            "apply" | "am" if !options.has("--check --stat") => return self.patch(),
            "grep" => {
                words = words.get(1..).unwrap_or_default();
                Read
            }
            "rm" | "mv" if !options.has("--cached") => Delete,
            "checkout" | "restore" if !options.has("--staged") => Write,
            _ => return,
        };
        let has_only_paths = is_one_of(action, "add rm mv restore") || self.args().any(|arg| arg == "--");
        // `:!file` leaves a file out, and `HEAD:file` names an old version of it.
        for word in words.iter().filter(|word| !is_one_of(word, ":!* :^* :(exclude*")) {
            let file = word.rsplit(':').next().unwrap_or(word);
            // A plain name is more likely a branch.
            let is_guess = !has_only_paths && !file.contains('.') && !file.ends_with('/');
            self.found.push(Use { access, word: file.into(), is_guess });
        }
    }
}

//! What a command does to the paths that it names.
//!
//! A program that is not listed here is taken to read its operands.

use crate::Access::{self, Delete, Read, Write};
use crate::{Command, Options, Word, is_one_of, mark, path, programs};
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

struct Uses<'a, 'd> {
    command: &'a Command,
    stdin: Option<&'a str>,
    is_folder: &'d dyn Fn(&str) -> bool,
    found: Vec<Use<'a>>,
}

/// With `may_be_no_shell`, the text comes from a tool that is not known to be a shell.
pub(crate) fn of<'a>(
    command: &'a Command,
    stdin: Option<&'a str>,
    may_be_no_shell: bool,
    is_folder: &dyn Fn(&str) -> bool,
) -> Vec<Use<'a>> {
    let mut uses = Uses { command, stdin, is_folder, found: Vec::new() };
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
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => uses.copy(),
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

/// The operands after the likes of `env pull`, which saves a service's variables in a file.
fn after_download_of_settings<'o, 'a>(operands: &'o [&'a str]) -> Option<&'o [&'a str]> {
    match operands {
        ["env" | "envs" | "secrets" | "config", "pull" | "download", files @ ..]
        | ["env:pull" | "config:pull", files @ ..] => Some(files),
        _ => None,
    }
}

/// Whether the operands are what a catalogue is searched for, or the names of things in it.
fn only_names_things(program: &str, operands: &[&str]) -> bool {
    const CATALOGUES: &str = "gh glab npm pnpm yarn bun pip pip3 gem cargo composer brew apt apt-cache apt-file dnf \
        yum apk conda nix helm winget choco";
    match operands {
        ["search" | "help", ..] => is_one_of(program, CATALOGUES),
        [_, "list" | "search", ..] | ["browse" | "label", ..] => matches!(program, "gh" | "glab"),
        _ => false,
    }
}

impl<'a> Uses<'a, '_> {
    fn args(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.command.args.iter().map(Word::marked)
    }

    fn add(&mut self, access: Access, words: impl IntoIterator<Item = &'a str>) {
        self.found.extend(words.into_iter().map(|word| Use { access, word: word.into(), is_guess: false }));
    }

    /// A word that looks like no path may be one all the same, and a write must not be missed.
    fn may_be_written(&self, access: Access, word: &str) -> bool {
        access != Read && (mark::is_unknown(word) || (self.is_folder)(word))
    }

    fn unlisted(&mut self, may_be_no_shell: bool) {
        let options = self.command.options(NOT_READS);
        self.add(Write, options.values(OUTPUTS));
        let mut operands = &options.operands[..];
        // Formatters and linters change their operands when told to.
        let mut access = if options.has("--write --fix --in-place") { Write } else { Read };
        if let Some(files) = after_download_of_settings(operands) {
            (access, operands) = (Write, files);
        } else if only_names_things(self.command.program.marked(), operands) {
            return;
        }
        for &word in operands {
            // Other words with blanks are prose or code.
            let may_be_path = !word.contains([' ', '=']) || word.starts_with('/') || path::has_drive(word);
            // In a query such as `get api.key`, a dotted name is no file.
            let is_part_of_query = may_be_no_shell && !word.contains('/') && !word.starts_with('.');
            if may_be_path && !is_part_of_query {
                let is_guess = word.contains("://") || !word.contains(['/', '.']) && !self.may_be_written(access, word);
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
        self.downloads_under_their_own_names();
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

    fn downloads_under_their_own_names(&mut self) {
        let options = self.command.known_options();
        let (keeps_names, folder) = if self.command.program == "wget" {
            (!options.has("-O --output-document --spider"), options.value("-P --directory-prefix"))
        } else {
            (options.has("-O --remote-name --remote-name-all"), options.value("--output-dir"))
        };
        if !keeps_names {
            return;
        }
        for url in &self.command.urls {
            let address = url.marked().split(['?', '#']).next().unwrap_or_default();
            let after_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
            let name = match after_scheme.rsplit_once('/') {
                Some((_, name)) if !name.is_empty() => name,
                None if mark::is_unknown(after_scheme) => after_scheme,
                _ => "index.html",
            };
            let word = folder.map_or(name.into(), |folder| format!("{folder}/{name}").into());
            self.found.push(Use { access: Write, word, is_guess: false });
        }
    }

    /// The archive that `tar` or `zip` makes or adds to.
    fn written_archive(&self) -> Option<&'a str> {
        let options = self.command.options("-f --file -C --directory --exclude");
        let first = self.args().next()?;
        match self.command.program.marked() {
            "zip" => self.command.options("").operands.first().copied(),
            // In the old style, as in `tar czf FILE`, the letters have no dash.
            "tar" if !first.starts_with('-') => {
                let writes = first.contains(['c', 'r', 'u']) && first.contains('f');
                if writes { self.args().nth(1) } else { None }
            }
            "tar" if options.has("-c -r -u --create --append --update") => options.value("-f --file"),
            _ => None,
        }
    }

    fn archive(&mut self) {
        let options = self.command.options("-C -d --directory --exclude");
        self.add(Write, options.values("-d"));
        let written = self.written_archive();
        self.add(Write, written);
        let extracts = options.has("-x --extract") && self.command.program == "tar"
            || options.operands.first().is_some_and(|mode| mode.starts_with('x'));
        if extracts {
            self.add(Write, options.values("-C --directory"));
        } else {
            let excluded = self.args().skip_while(|arg| *arg != "-x").skip(1).count();
            let included = options.operands.len().saturating_sub(excluded);
            let has_old_style_letters =
                self.command.program == "tar" && self.args().next().is_some_and(|first| !first.starts_with('-'));
            let files = options.operands.into_iter().take(included).skip(usize::from(has_old_style_letters));
            self.add(Read, files.filter(|file| Some(*file) != written));
        }
    }

    fn copy(&mut self) {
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
        let goes_into_folder = must_be_folder || (self.is_folder)(destination);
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

    /// Git takes its paths from the folder that `-C` names.
    fn git(&mut self) {
        let redirections = self.found.len();
        self.git_action();
        let (own_options, _) = self.command.git_options();
        let folder =
            own_options.values("-C").into_iter().map(str::to_owned).reduce(|outer, inner| path::join(&outer, &inner));
        if let Some(folder) = folder {
            for used in &mut self.found[redirections..] {
                used.word = path::join(&folder, &used.word).into();
            }
        }
    }

    fn git_action(&mut self) {
        let options = self.command.options(&[programs::GIT, "-m -e -S -G --message --grep"].join(" "));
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
            "checkout" | "restore" if !options.has("--staged") || options.has("-W --worktree") => Write,
            _ => return,
        };
        let has_only_paths = is_one_of(action, "add rm mv restore") || self.args().any(|arg| arg == "--");
        let makes_branch = *action == "checkout" && options.has("-b -B --orphan");
        // `:!file` leaves a file out, and `HEAD:file` names an old version of it.
        for word in words.iter().filter(|word| !is_one_of(word, ":!* :^* :(exclude*")) {
            let file = word.rsplit(':').next().unwrap_or(word);
            // A plain name is more likely a branch.
            let is_plain_name = !has_only_paths && !file.contains('.') && !file.ends_with('/');
            let is_guess = makes_branch || is_plain_name && !self.may_be_written(access, file);
            self.found.push(Use { access, word: file.into(), is_guess });
        }
    }
}

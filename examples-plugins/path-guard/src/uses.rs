//! What a command does to the paths that it names.
//!
//! A program that is not listed here is taken to read its operands.

use shell_analysis::{Command, Options, is_one_of, path};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Read,
    /// Read whatever a search's filter, such as `*.{pem,key}`, picks.
    Search,
    Write,
    /// Delete or replace, with all that it holds.
    Replace,
}

const OUTPUTS: &str = "-o --output -out -keyout";
/// [`OUTPUTS`], and the options through which a program uses or skips a file without showing it.
const NOT_READS: &str = "-o --output -out -keyout -i --env-file --envfile --env --dotenv --mode --exclude --ignore \
    --ignore-pattern --kubeconfig --key -key -inkey -CAkey -signkey --key-file --keyfile --private-key --identity \
    --cert --ssl-key --ssl-keyfile -keystore --ks --netrc-file --secret --name --message --title --body";
const SEARCH_VALUED: &str = "-e -f -g -t -m -A -B -C --regexp --file --glob --iglob --type --include \
    --exclude --exclude-dir --max-count --ignore";

type Visit<'a> = &'a mut dyn FnMut(Use, &str);

/// With `is_guess`, the text may be no shell at all.
pub fn each(command: &Command, is_guess: bool, visit: Visit) {
    let mut all = |how, words: &[&str]| words.iter().for_each(|word| visit(how, word));
    let operands = |valued| command.options(valued).operands;
    match command.program {
        "" => {
            for redirect in command.redirects {
                all(if redirect.writes { Use::Write } else { Use::Read }, &[&redirect.target]);
            }
        }
        // These look at names, or use a key without showing it.
        ":" | "echo" | "printf" | "ls" | "ll" | "eza" | "lsd" | "namei" | "getfacl" | "tree" | "stat" | "file"
        | "test" | "[" | "du" | "wc" | "cd" | "pushd" | "find" | "fd" | "locate" | "which" | "type" | "basename"
        | "dirname" | "realpath" | "readlink" | "alias" | "man" | "ssh" | "ssh-add" | "ssh-copy-id" | "venv"
        | "virtualenv" | "uv" | "direnv" | "dotenv" | "hookbox" | "hookbox-full" | "mkdir" | "md5sum" | "sha256sum"
        | "shasum" | "tr" => {}
        // What these run is reported in its own right.
        "sudo" | "doas" | "env" | "command" | "exec" | "time" | "timeout" | "nice" | "nohup" | "eval" | "watch"
        | "npx" | "poetry" | "bundle" | "trap" | "cmd" | "powershell" | "pwsh" => {}
        "python" | "python3" if command.args.first().is_some_and(|first| first == "-m") => {}
        "xargs" => all(Use::Read, &Options::leading(command.args, "-a --arg-file").0.values("-a --arg-file")),
        "rm" | "rmdir" | "unlink" | "shred" | "trash" | "rimraf" => all(Use::Replace, &operands("")),
        "tee" | "sponge" | "touch" | "truncate" | "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" | "code" => {
            all(Use::Write, &operands("-s -r -c"));
        }
        "chmod" | "chown" | "chgrp" | "chattr" => change_permissions(command, visit),
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => copy(command, visit),
        "dd" => {
            for (how, key) in [(Use::Read, "if="), (Use::Write, "of=")] {
                all(how, &command.args.iter().filter_map(|arg| arg.strip_prefix(key)).collect::<Vec<_>>());
            }
        }
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" => search(command, visit),
        "jq" | "yq" => {
            // Filters such as `.env` look like files, but one always comes before the last word.
            let options = command.options("");
            if let [_, .., file] = options.operands[..] {
                all(if options.has("-i --inplace") { Use::Write } else { Use::Read }, &[file]);
            }
        }
        "sed" | "gsed" | "perl" | "ruby" | "awk" | "gawk" | "sd" => filter(command, visit),
        "curl" | "wget" => transfer(command, visit),
        "git" => git(command, visit),
        "patch" | "apply_patch" | "applypatch" => {
            all(Use::Write, operands("-i -p -d").get(..1).unwrap_or(&[]));
            patch(command, visit);
        }
        "ssh-keygen" => {
            let options = command.options("-f -t -C -N -b");
            if !options.has("-l -y -F -R -e") {
                all(Use::Write, &options.values("-f"));
            }
        }
        "docker" | "podman" | "kubectl" if !command.args.iter().any(|arg| arg == "cp") => {}
        "tar" | "unzip" | "zip" => archive(command, visit),
        "cat" | "head" | "tail" | "less" | "diff" | "base64" | "xxd" | "source" | "." => all(Use::Read, &operands("")),
        _ => unlisted(command, is_guess, visit),
    }
}

fn visit_all<'a>(visit: Visit, how: Use, words: impl IntoIterator<Item = &'a str>) {
    words.into_iter().for_each(|word| visit(how, word));
}

fn unlisted(command: &Command, is_guess: bool, visit: Visit) {
    let options = command.options(NOT_READS);
    // Formatters and linters change their operands when told to.
    let how = if options.has("--write --fix --in-place") { Use::Write } else { Use::Read };
    // Other words with blanks are prose or code.
    let is_path = |word: &&str| !word.contains([' ', '=']) || word.starts_with('/') || path::has_drive(word);
    // In a query such as `get api.key`, a dotted name is no file.
    let is_plainly_path = |word: &&str| !is_guess || word.contains('/') || word.starts_with('.');
    visit_all(visit, Use::Write, options.values(OUTPUTS));
    visit_all(visit, how, options.operands.into_iter().filter(is_path).filter(is_plainly_path));
}

fn change_permissions(command: &Command, visit: Visit) {
    let mut words = command.args.iter().map(String::as_str).filter(|arg| *arg != "-R");
    // Making a key private is routine, and changes nothing else that is guarded.
    if words.next().is_some_and(|mode| !is_one_of(mode, "400 600 700 644 0400 0600 0700 0644 go-* og-*")) {
        visit_all(visit, Use::Write, words);
    }
}

fn search(command: &Command, visit: Visit) {
    let options = command.options(SEARCH_VALUED);
    if !options.has("-q -c -l -L --quiet --count --files*") {
        let globs = options.values("--include -g --glob --iglob").into_iter().filter(|glob| !glob.starts_with('!'));
        visit_all(visit, Use::Search, globs);
        visit_all(visit, Use::Read, after_script(options, "-e -f --regexp --file"));
    }
}

/// `sed` and the like, which can also edit in place.
fn filter(command: &Command, visit: Visit) {
    let mut options = command.options("-e -f --expression --file -F -v");
    // BSD sed takes the suffix of `-i ''` as a word of its own.
    options.operands.retain(|operand| !operand.is_empty());
    let how = if options.has("-i --in-place") || command.program == "sd" { Use::Write } else { Use::Read };
    visit_all(visit, how, after_script(options, "-e -f --expression --file"));
}

fn transfer(command: &Command, visit: Visit) {
    const UPLOADS: &str = "-T --upload-file --post-file --body-file";
    let outputs = if command.program == "wget" { "-O --output-document" } else { "-o --output" };
    let options = command.options(&[outputs, UPLOADS].join(" "));
    visit_all(visit, Use::Write, options.values(outputs));
    visit_all(visit, Use::Read, options.values(UPLOADS));
    let attached =
        command.args.iter().filter_map(|arg| arg.strip_prefix("file://").or_else(|| Some(arg.split_once('@')?.1)));
    visit_all(visit, Use::Read, attached);
}

fn archive(command: &Command, visit: Visit) {
    let options = command.options("-C -d --directory --exclude");
    visit_all(visit, Use::Write, options.values("-d"));
    let extracts = options.has("-x --extract") && command.program == "tar"
        || options.operands.first().is_some_and(|mode| mode.starts_with('x'));
    if extracts {
        visit_all(visit, Use::Write, options.values("-C --directory"));
    } else {
        let excluded = command.args.iter().skip_while(|arg| *arg != "-x").skip(1).count();
        let included = options.operands.len().saturating_sub(excluded);
        visit_all(visit, Use::Read, options.operands.into_iter().take(included));
    }
}

/// The operands that are files. The first is a pattern or script, unless an option gives that.
fn after_script<'a>(options: Options<'a>, scripts: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let skipped = usize::from(!options.has(scripts));
    options.operands.into_iter().skip(skipped)
}

fn copy(command: &Command, visit: Visit) {
    let valued = match command.program {
        "scp" => "-i -P -o -F -J",
        "rsync" => "-e -f --rsh --filter --exclude --include --exclude-from",
        _ => "-t -m -o -g --target-directory",
    };
    let mut options = command.options(valued);
    let folder = options.value("-t --target-directory");
    let Some(destination) = options.take_destination() else {
        return;
    };
    // `cp -n .env.example .env` sets a project up, and can lose nothing.
    let is_template = |source: &str| {
        path::split(source).1.strip_prefix(".env.").is_some_and(|end| is_one_of(end, "example sample template dist"))
    };
    if options.has("-n --no-clobber")
        && path::split(destination).1.starts_with(".env")
        && options.operands.iter().all(|source| is_template(source))
    {
        return;
    }
    let is_folder = folder.is_some() || options.operands.len() > 1 || destination.ends_with(['/', '.']);
    let brings_folder = options.has("-r -R -a --recursive --archive") || is_one_of(command.program, "mv ln");
    if !is_folder {
        visit(Use::Write, destination);
    }
    for source in options.operands {
        let source = match source.split_once(':') {
            Some((_host, remote)) if !path::has_drive(source) => remote,
            _ => source,
        };
        visit(Use::Read, source);
        if command.program == "mv" {
            visit(Use::Replace, source);
        }
        let name = path::split(source).1;
        let is_tool_folder = brings_folder && name.starts_with('.') && name.len() > 2;
        visit(if is_tool_folder { Use::Replace } else { Use::Write }, &path::join(destination, name));
    }
}

/// The files of a patch that is given in the command itself.
fn patch(command: &Command, visit: Visit) {
    const HEADERS: [&str; 7] =
        ["+++ b/", "--- a/", "+++ ", "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let texts = command.args.iter().map(String::as_str).chain(command.stdin);
    for line in texts.flat_map(str::lines) {
        if let Some(file) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            visit(Use::Write, file.split('\t').next().unwrap_or(file).trim());
        }
    }
}

fn git(command: &Command, visit: Visit) {
    let options = command.options("-C -c -m -e -S -G --message --grep");
    let Some((action, words)) = options.operands.split_first() else {
        return;
    };
    let how = match *action {
        "show" | "diff" | "blame" | "cat-file" | "add" if !options.has("--stat --name-only --name-status") => Use::Read,
        "log" if options.has("-p --patch") => Use::Read,
        "apply" | "am" if !options.has("--check --stat") => return patch(command, visit),
        "grep" => return words.iter().skip(1).for_each(|word| visit(Use::Read, word)),
        "rm" | "mv" if !options.has("--cached") => Use::Replace,
        "checkout" | "restore" if !options.has("--staged") => Use::Write,
        _ => return,
    };
    // `:!file` leaves a file out, and `HEAD:file` names an old version of it.
    for word in words.iter().filter(|word| !is_one_of(word, ":!* :^* :(exclude*")) {
        visit(how, word.rsplit(':').next().unwrap_or(word));
    }
}

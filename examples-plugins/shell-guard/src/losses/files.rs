//! The files that everyday programs and redirections delete or overwrite.

use super::{Risk, Target};
use crate::files::RSYNC_VALUED;
use hookbox_sdk::shell::{is_one_of, mark, path};
use hookbox_sdk::undo::Loss;
use hookbox_sdk::{Access, Command, Host, Word};

/// One source of `mv`, `cp` or the like, and the path that it gets.
pub(super) struct Transfer<'a> {
    pub source: &'a str,
    pub landing: String,
    /// Whether the source stands for several files that may all get the same path.
    pub may_collide: bool,
}

pub(super) fn of_redirects(command: &Command, appended: &dyn Fn() -> Vec<Word>) -> Vec<Risk> {
    let mut risks = Vec::new();
    for redirect in command.redirects.iter().filter(|redirect| redirect.writes) {
        if let Some(target) = Target::of(command, redirect.target.marked())
            && !appended().contains(&redirect.target)
        {
            risks.push(target.risk(Loss::Overwrite));
        }
    }
    risks
}

pub(super) fn of_command(command: &Command, host: &dyn Host) -> Vec<Risk> {
    let deleted = |words: Vec<&str>| {
        words.into_iter().filter_map(|word| Some(Target::of(command, word)?.risk(Loss::Delete))).collect()
    };
    match command.program.marked() {
        "rm" | "grm" | "srm" | "unlink" | "rimraf" | "del-cli" => deleted(command.options("").operands),
        "shred" => deleted(command.options("-n -s --iterations --size").operands),
        "mv" | "cp" | "install" | "ln" => of_transfer(command, host),
        "rsync" | "scp" => of_mirror(command),
        "tar" | "unzip" | "7z" => of_archive(command),
        "tee" | "sponge" if command.options("").has("-a --append") => Vec::new(),
        "tee" | "sponge" | "truncate" | "dd" | "sed" | "gsed" | "sd" | "perl" | "ruby" | "awk" | "gawk" | "yq"
        | "curl" | "wget" | "sort" => written(command).map(|target| target.risk(Loss::Overwrite)).collect(),
        // These change no contents.
        "touch" | "mkdir" | "chmod" | "chown" | "chgrp" | "chattr" | "set" | "ps" => Vec::new(),
        _ => {
            // Of another program, only an output that is named like a file counts.
            let is_file = |target: &Target| path::split(&target.glob).1.trim_start_matches('.').contains('.');
            written(command).filter(is_file).map(|target| target.precaution(Loss::Overwrite)).collect()
        }
    }
}

/// The file of a local database, for a command that is known to wipe some of it.
pub fn of_database(command: &Command) -> Option<Risk> {
    if !is_one_of(command.program.marked(), "sqlite3 sqlite litecli duckdb") {
        return None;
    }
    let file = *command.options("-cmd -init -separator -c").operands.first()?;
    Some(Target::of(command, file)?.precaution(Loss::Overwrite))
}

/// What the program itself writes, apart from its redirections.
fn written(command: &Command) -> impl Iterator<Item = Target> {
    let is_redirect = |word: &Word| command.redirects.iter().any(|redirect| redirect.target == *word);
    let paths = command.paths.iter().filter(|path| path.access == Access::Write && !path.is_guess);
    paths.filter(move |path| !is_redirect(&path.written)).filter_map(|path| Target::of(command, path.written.marked()))
}

pub(super) fn transfers<'a>(command: &'a Command, host: &dyn Host) -> Vec<Transfer<'a>> {
    let mut options = command.options("-t -m -o -g -S --target-directory --suffix");
    let names_folder = options.has("-t --target-directory");
    let Some(destination) = options.take_destination() else {
        return Vec::new();
    };
    let is_folder = || Target::of(command, destination).is_some_and(|target| host.is_folder(&target.glob));
    let goes_into_folder = !options.has("-T --no-target-directory")
        && (names_folder || options.operands.len() > 1 || destination.ends_with(['/', '.']) || is_folder());
    let is_many = |word: &str| word.contains(['*', '?', mark::SOME, mark::ALL]);
    let transfer = |source: &'a str| {
        let (folder, name) = path::split(source);
        if goes_into_folder {
            let may_collide = is_many(folder) || name.contains([mark::SOME, mark::ALL]);
            Transfer { source, landing: path::join(destination, name), may_collide }
        } else {
            Transfer { source, landing: destination.to_owned(), may_collide: is_many(source) }
        }
    };
    options.operands.into_iter().map(transfer).collect()
}

fn of_transfer(command: &Command, host: &dyn Host) -> Vec<Risk> {
    let options = command.options("-t -m -o -g -S");
    let program = command.program.marked();
    let spares_target = options.has("-n --no-clobber -b --backup")
        || program == "ln" && !options.has("-f --force")
        || program == "install" && options.has("-d --directory");
    if spares_target {
        return Vec::new();
    }
    let mut risks = Vec::new();
    for Transfer { source, landing, may_collide } in transfers(command, host) {
        if program == "mv" && (may_collide || landing == "/dev/null") {
            let is_exact = !may_collide;
            risks.extend(Target::of(command, source).map(|target| Risk::new(Loss::Delete(target.glob), is_exact)));
        }
        let Some(target) = Target::of(command, &landing) else {
            continue;
        };
        // A copied folder or a glob replaces only those files there that the source has too.
        let is_partial = options.has("-r -R -a --recursive --archive") || target.glob.contains(['*', '?']);
        risks.push(match program {
            _ if is_partial => target.precaution(Loss::Overwrite),
            "mv" | "ln" => target.risk(Loss::Delete),
            _ => target.risk(Loss::Overwrite),
        });
    }
    risks
}

fn of_mirror(command: &Command) -> Vec<Risk> {
    let options = command.options(if command.program == "scp" { "-i -P -o -F -J" } else { RSYNC_VALUED });
    let [sources @ .., destination] = &options.operands[..] else {
        return Vec::new();
    };
    let is_remote =
        destination.split('/').next().is_some_and(|host| host.contains(':')) && !path::has_drive(destination);
    if is_remote || options.has("-n --dry-run --list-only") {
        return Vec::new();
    }
    let loss = if options.has("--del*") { Loss::Delete } else { Loss::Overwrite };
    let mut landings = Vec::new();
    for source in sources {
        let name = path::split(source.rsplit(':').next().unwrap_or(source)).1;
        if source.ends_with(['/', '.']) {
            landings.push((*destination).to_owned());
            continue;
        }
        landings.push(path::join(destination, name));
        // One file may be copied onto another.
        if path::split(destination).1.trim_start_matches('.').contains('.') {
            landings.push((*destination).to_owned());
        }
    }
    landings.iter().filter_map(|landing| Some(Target::of(command, landing)?.precaution(loss))).collect()
}

/// Which files an archive holds is not known, so any in the folder may be replaced.
fn of_archive(command: &Command) -> Vec<Risk> {
    let options = command.options("-f -C -d --file --directory --exclude");
    let first = command.args.first().map_or("", Word::marked);
    let (extracts, folder) = match command.program.marked() {
        "tar" => {
            let extracts = options.has("-x --extract") || first.starts_with('x');
            (extracts && !options.has("-O --to-stdout -k --keep-old-files"), options.value("-C --directory"))
        }
        "unzip" => (options.has("-o"), options.value("-d")),
        _ => (is_one_of(first, "x e"), command.args.iter().find_map(|arg| arg.marked().strip_prefix("-o"))),
    };
    if !extracts {
        return written(command).map(|target| target.precaution(Loss::Overwrite)).collect();
    }
    Vec::from_iter(Target::of(command, folder.unwrap_or(".")).map(|target| target.precaution(Loss::Overwrite)))
}

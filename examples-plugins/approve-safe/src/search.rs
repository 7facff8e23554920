//! Limits what is shown of files that a search picks, since nobody has checked where those lead.

use crate::Check;
use crate::options::Parsed;
use crate::programs::Setting;
use crate::table::{Operands, Program};
use hookbox_sdk::shell::{is_one_of, path};

/// What the lines of a git config that hold credentials are made of, and those around them.
const WORDS_OF_GIT_CONFIG: &str = "core remote origin pushurl fetch refs heads https github.com gitlab.com \
    bitbucket.org username email password credential helper extraheader authorization basic bearer oauth2 \
    x-access-token insteadof ghp_ gho_ ghs_ github_pat_ glpat-";

/// The names of files that a search has found inside the project, and what is in doubt about them.
#[derive(Clone, Copy)]
pub struct Names {
    pub may_be_links: bool,
    /// Whether a blank or a line break in a name may make several words of it.
    pub may_be_split: bool,
    pub may_be_git_config: bool,
}

impl Names {
    const DOUBTFUL: Self = Self { may_be_links: true, may_be_split: true, may_be_git_config: true };

    /// Names that are either these or the others.
    pub fn or(self, other: Self) -> Self {
        Self {
            may_be_links: self.may_be_links || other.may_be_links,
            may_be_split: self.may_be_split || other.may_be_split,
            may_be_git_config: self.may_be_git_config || other.may_be_git_config,
        }
    }
}

/// Checks a program that may read files which its words do not name. `paths` are those that they do, resolved.
pub fn check(row: &Program, parsed: &Parsed, paths: &[String], setting: Setting) -> Check {
    if let Some(names) = setting.appended {
        // A piece of a name can be any option, and these have none that writes or runs something.
        if names.may_be_split && !is_one_of(row.name, "egrep grep ls wc") {
            return Err(format!("a piece of a file's name could be an option of `{}`", row.name));
        }
        if (names.may_be_links || names.may_be_split) && shows_contents(row, parsed) {
            return Err(
                "what is found may lead outside the project; use `find -type f` with `-exec` or `-print0`".into()
            );
        }
    }
    let reads_git_config = match setting.appended {
        // What is found may be a folder, and `.git` at that.
        Some(names) => names.may_be_git_config || row.name == "rg" || parsed.has("-r --recursive"),
        None if row.name == "git diff" => compares_checkouts(paths, setting),
        None => recurses_into_git(row, parsed, paths, setting)?,
    };
    if reads_git_config && shows_contents(row, parsed) && !looks_for_something_else(row, parsed) {
        return Err("it may show `.git/config`, which can hold credentials".into());
    }
    Ok(())
}

fn shows_contents(row: &Program, parsed: &Parsed) -> bool {
    match row.name {
        "file" | "ls" | "stat" | "wc" => false,
        "egrep" | "grep" => !parsed.has("-L -c -l -q --count --files-with-matches --files-without-match --quiet"),
        // In ripgrep, a later option can undo `-l`.
        "rg" => !parsed.has("--files"),
        _ => true,
    }
}

/// Given a path outside its own checkout, `git diff` compares plain folders, `.git` and all.
fn compares_checkouts(paths: &[String], setting: Setting) -> bool {
    paths.iter().any(|path| path::below(path, setting.folder).is_none())
        && paths.iter().any(|path| setting.project.holds_repository(path))
}

fn recurses_into_git(row: &Program, parsed: &Parsed, paths: &[String], setting: Setting) -> Check<bool> {
    let (included, excluded) = match row.name {
        "egrep" | "grep" if parsed.has("-r --recursive") => ("--include", "--exclude-dir"),
        // A glob overrides ripgrep's rule of skipping hidden files.
        "rg" if parsed.has("-. -u --hidden") || parsed.values("-g --glob --iglob").any(could_name_git_folder) => {
            ("-g --glob --iglob", "-g --glob --iglob")
        }
        _ => return Ok(false),
    };
    let skips_git = |glob: &str| match row.name {
        "rg" => matches!(glob, "!.git" | "!.git/" | "!.git/*" | "!.git/**" | "!**/.git/**"),
        _ => glob == ".git",
    };
    let wanted: Vec<_> = parsed.values(included).filter(|glob| !glob.starts_with('!')).collect();
    // After an `--exclude`, grep also reads the files that no option names.
    let is_narrowed = !wanted.is_empty() && !parsed.has("--exclude");
    if (is_narrowed || parsed.values(excluded).any(skips_git)) && !wanted.into_iter().any(could_name_git_config) {
        return Ok(false);
    }
    if parsed.operands.is_empty() {
        return Ok(setting.project.holds_repository(&setting.project.resolve(setting.folder, ".")?));
    }
    Ok(paths.iter().any(|path| setting.project.holds_repository(path)))
}

pub fn could_name_git_config(glob: &str) -> bool {
    could_name(glob, "config")
}

fn could_name_git_folder(glob: &str) -> bool {
    could_name(glob, ".git")
}

/// A glob cannot match a name that lacks one of its plain characters. That holds for every kind of glob.
fn could_name(glob: &str, name: &str) -> bool {
    let (folders, last) = path::split(glob);
    if glob.starts_with('!') {
        return false;
    } else if folders.contains(['[', '{']) {
        return true;
    }
    let plain = last.split(['[', '{']).next().unwrap_or(last);
    plain.chars().all(|char| "*?\\".contains(char) || name.contains(char.to_ascii_lowercase()))
}

/// Whether each choice of each pattern has a word that is foreign to a git config. This catches a search
/// that would show credentials by accident or plain intent, but it is no proof.
fn looks_for_something_else(row: &Program, parsed: &Parsed) -> bool {
    let is_foreign = |word: &str| word.len() >= 3 && !WORDS_OF_GIT_CONFIG.contains(&word.to_ascii_lowercase());
    let has_foreign_word =
        |choice: &str| choice.split(|char: char| !char.is_alphanumeric() && char != '_').any(is_foreign);
    let mut choices = parsed.scripts.iter().flat_map(|pattern| pattern.split(['|', '\n']));
    row.operands == Operands::Search && !parsed.has("-v -z --invert-match") && choices.all(has_foreign_word)
}

/// The names that a program prints, if it prints only names of the project's files.
pub fn printed_names(row: &Program, parsed: &Parsed, setting: Setting) -> Option<Names> {
    let has_only = |allowed: &str| parsed.options.iter().all(|(name, _)| is_one_of(name, allowed));
    let filters_pipe = setting.piped.is_some() && parsed.operands.is_empty();
    let prints_names = match row.name {
        "head" | "sort" => filters_pipe,
        "egrep" | "grep" if parsed.has("-l --files-with-matches") => true,
        "egrep" | "grep" => filters_pipe && has_only("-E -F -e -i -v"),
        "rg" => {
            parsed.has("-l --files --files-with-matches") && has_only("-F -S -e -g -i -l -t -w --files* --glob --type")
        }
        "git ls-files" => has_only("-z"),
        _ => false,
    };
    prints_names.then_some(Names::DOUBTFUL)
}

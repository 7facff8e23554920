//! Judges one program with its arguments.

use crate::options::{self, Parsed};
use crate::project::Project;
use crate::search::{self, Names};
use crate::table::{self, Operands, Program};
use crate::words::Arg;
use crate::{Check, filters, find, git, sed};
use hookbox_sdk::shell::is_one_of;

/// No option at all makes these write, run something or show a file that they were not given. Only they may
/// have a glob such as `*.py`, which could expand to an option.
const WITHOUT_RISKY_OPTIONS: &str = "cat head ls nl tail wc";

/// Where a program runs, and what it is given beyond its words.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub project: &'a Project<'a>,
    pub folder: &'a str,
    /// The file names on its standard input.
    pub piped: Option<Names>,
    /// The file names that `find` or `xargs` adds to its arguments.
    pub appended: Option<Names>,
}

impl Setting<'_> {
    pub fn check_path(&self, arg: &Arg) -> Check<String> {
        self.project.check(self.folder, arg)
    }
}

/// Checks that a command only reads inside the project. Gives the file names that it prints, if it prints only such.
pub fn check(words: &[Arg], setting: Setting) -> Check<Option<Names>> {
    let [program, args @ ..] = words else {
        return Err("a program is missing".into());
    };
    match (program.literal()?, args) {
        ("find", _) => return find::check(args, setting),
        ("git", _) => return git::check(args, setting),
        ("xargs", _) => check_xargs(args, setting)?,
        ("echo", _) => check_globs(args, setting)?,
        ("printf", [format, values @ ..]) if filters::is_plain_format(format.literal()?) => {
            check_globs(values, setting)?
        }
        ("test", [test, file]) => check_test(test, file, setting)?,
        ("[", [test, file, end]) if end.text == "]" => check_test(test, file, setting)?,
        ("command", [option, names @ ..]) if option.text == "-v" => check_program_names(names)?,
        ("date", []) => {}
        ("date", [format]) if format.literal()?.starts_with('+') => {}
        (name, _) => {
            // A space would let `"git log"`, which is one program's name, pass for a subcommand.
            let row = table::find(name).filter(|row| !row.name.contains(' '));
            let row = row.ok_or_else(|| format!("`{name}` is not known to only read"))?;
            return check_row(row, options::parse(row, args)?, setting);
        }
    }
    Ok(None)
}

/// Checks a command that is to be given the `names` as further arguments.
pub fn check_with_names(words: &[Arg], names: Names, setting: Setting) -> Check {
    match words.first() {
        Some(program) if is_one_of(program.text, "cat egrep file grep head ls nl rg sed stat tail wc") => {
            check(words, Setting { piped: None, appended: Some(names), ..setting }).map(drop)
        }
        _ => Err("the files that are found go to a program that may do more than read them".into()),
    }
}

/// Checks the arguments of a program that the user vouches for. Any of them, or an option's value, may be a path.
pub fn check_unknown_arguments(words: &[Arg], setting: Setting) -> Check {
    words[0].literal()?;
    for arg in &words[1..] {
        if arg.wildcard.is_some_and(|at| at == 0 || arg.text.starts_with('-')) {
            return Err(format!("the glob `{}` may expand to an option", arg.text));
        }
        setting.check_path(arg)?;
        let after_equals = arg.text.split_once('=').map(|(_, value)| value);
        let after_letter = arg.text.strip_prefix('-').and_then(|letters| letters.get(1..));
        for value in after_equals.into_iter().chain(after_letter) {
            if value.starts_with('~') {
                return Err(format!("`{}` may name the home folder", arg.text));
            }
            setting.project.resolve_file(setting.folder, value)?;
        }
    }
    Ok(())
}

/// Checks the operands of a program in the table.
pub fn check_row(row: &Program, mut parsed: Parsed, setting: Setting) -> Check<Option<Names>> {
    if parsed.may_gain_options && !is_one_of(row.name, WITHOUT_RISKY_OPTIONS) {
        return Err("a glob may expand to an option; `./` in front of it prevents that".into());
    }
    if !parsed.late_words.is_empty() && matches!(row.operands, Operands::OnePath | Operands::Script) {
        return Err("BSD takes an option after an operand for a file".into());
    }
    match row.operands {
        Operands::Text => return check_literals(&parsed.operands).map(|()| None),
        Operands::Programs => return check_program_names(&parsed.operands).map(|()| None),
        Operands::Paths => {}
        Operands::PathsWith(options) if parsed.has(options) => {}
        Operands::None | Operands::PathsWith(_) => check_at_most(0, row, &parsed)?,
        Operands::OnePath => check_at_most(1, row, &parsed)?,
        Operands::Files => check_at_most(2, row, &parsed)?,
        Operands::Search | Operands::Script => take_script(&mut parsed)?,
    }
    if row.operands == Operands::Script {
        check_scripts(row.name, &parsed.scripts)?;
    }
    let mut paths = Vec::new();
    for arg in parsed.operands.iter().chain(&parsed.late_words) {
        let resolved = setting.check_path(arg)?;
        if row.operands == Operands::Files && setting.project.is_folder(&resolved) {
            return Err(format!("`{}` follows the symlinks in a folder", row.name));
        }
        // What a glob matches lies below the folder in which it looks.
        if arg.wildcard.is_none() {
            paths.push(resolved);
        }
    }
    search::check(row, &parsed, &paths, setting)?;
    Ok(search::printed_names(row, &parsed, setting))
}

/// Moves the first operand to the scripts, unless an option stands in for it.
fn take_script(parsed: &mut Parsed) -> Check {
    if !parsed.scripts.is_empty() || parsed.has("--files") {
        return Ok(());
    }
    if parsed.operands.is_empty() {
        return Err("a pattern or script is missing".into());
    }
    parsed.scripts.push(parsed.operands.remove(0).literal()?);
    Ok(())
}

fn check_scripts(program: &str, scripts: &[&str]) -> Check {
    let is_harmless = match program {
        "sed" => sed::only_prints,
        "awk" => filters::is_harmless_awk,
        _ => filters::is_harmless_jq,
    };
    if !scripts.iter().all(|script| is_harmless(script)) {
        return Err(format!("the script for `{program}` may do more than print"));
    }
    Ok(())
}

fn check_at_most(count: usize, row: &Program, parsed: &Parsed) -> Check {
    if parsed.operands.len() > count {
        return Err(format!("`{}` has an operand too many", row.name));
    }
    check_literals(&parsed.operands)
}

pub fn check_literals(args: &[Arg]) -> Check {
    args.iter().try_for_each(|arg| arg.literal().map(drop))
}

/// Words that are only printed still list a folder if they are globs.
fn check_globs(args: &[Arg], setting: Setting) -> Check {
    args.iter().filter(|arg| arg.wildcard.is_some()).try_for_each(|arg| setting.check_path(arg).map(drop))
}

fn check_program_names(names: &[Arg]) -> Check {
    for name in names {
        if name.literal()?.contains('/') || name.text.starts_with('-') {
            return Err(format!("`{}` is not the name of a program", name.text));
        }
    }
    Ok(())
}

/// Only tests of files pass. Others, such as `-v`, can run a command in an array's index.
fn check_test(test: &Arg, file: &Arg, setting: Setting) -> Check {
    if !is_one_of(test.text, "-L -d -e -f -r -s -w -x") {
        return Err(format!("`{}` is not a test of a file", test.text));
    }
    setting.project.resolve(setting.folder, file.literal()?).map(drop)
}

fn check_xargs(args: &[Arg], setting: Setting) -> Check {
    let mut names = setting.piped.ok_or("`xargs` is not fed by a search of the project")?;
    let mut splits_at_nul = false;
    let mut rest = args;
    while let [option, after @ ..] = rest
        && option.text.starts_with('-')
    {
        rest = match (option.text, after) {
            ("-0" | "--null", _) => {
                splits_at_nul = true;
                after
            }
            ("-r" | "--no-run-if-empty", _) => after,
            ("-I{}", _) => find::without_placeholder(after)?,
            ("-I", [placeholder, after @ ..]) if placeholder.text == "{}" => find::without_placeholder(after)?,
            _ => return Err(format!("`{}` is not among the harmless options of `xargs`", option.text)),
        };
    }
    names.may_be_split |= !splits_at_nul;
    check_with_names(rest, names, setting)
}

//! Finds git's subcommand, behind the few harmless options that may come before it.

use crate::programs::{self, Setting};
use crate::search::Names;
use crate::words::Arg;
use crate::{Check, options, table};
use hookbox_sdk::shell::is_one_of;

/// The options before the subcommand, apart from `-C`.
pub const LEADING_OPTIONS: &str = "-P --no-pager --no-optional-locks";

pub fn check(args: &[Arg], setting: Setting) -> Check<Option<Names>> {
    let mut folder = setting.project.resolve(setting.folder, ".")?;
    let mut rest = args;
    loop {
        rest = match rest {
            [option, after @ ..] if is_one_of(option.text, LEADING_OPTIONS) => after,
            [option, target, after @ ..] if option.text == "-C" => {
                folder = setting.project.resolve(&folder, target.literal()?)?;
                after
            }
            _ => break,
        };
    }
    if setting.project.is_in_bare_repository(&folder) {
        return Err("git would use the config of a repository among the project's files".into());
    }
    let (row, rest) = subcommand(rest).ok_or("this use of `git` is not known to only read")?;
    let parsed = options::parse(row, rest)?;
    if parsed.values("--format --pretty --sort").any(checks_signatures) {
        return Err("checking a signature starts another program".into());
    }
    // Some subcommands hand their words on to another, which need not respect a `--`.
    if parsed.operands.iter().any(|operand| operand.text.starts_with('-') || operand.wildcard == Some(0)) {
        return Err("an operand of `git` may look like an option".into());
    }
    // The shell expands a glob where it stands, and git then reads the names from its own folder.
    let has_moved = folder != setting.project.resolve(setting.folder, ".")?;
    if has_moved {
        programs::check_literals(rest)?;
    }
    let names = programs::check_row(row, parsed, Setting { folder: &folder, ..setting })?;
    Ok(if has_moved { None } else { names })
}

/// The row for the first two words or else the first, and the words after those.
fn subcommand<'a, 'w>(args: &'a [Arg<'w>]) -> Option<(&'static table::Program, &'a [Arg<'w>])> {
    let (first, rest) = args.split_first()?;
    if first.text.contains(' ') {
        return None;
    }
    if let [second, rest @ ..] = rest
        && let Some(row) = table::find(&format!("git {} {}", first.text, second.text))
    {
        return Some((row, rest));
    }
    Some((table::find(&format!("git {}", first.text))?, rest))
}

fn checks_signatures(format: &str) -> bool {
    let mut placeholders = format.split('%').skip(1);
    format.contains("signature") || placeholders.any(|rest| rest.trim_start_matches(['+', '-', ' ']).starts_with('G'))
}

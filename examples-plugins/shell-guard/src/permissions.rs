//! Changes of modes and owners, judged by the places that they reach.

use crate::places::{Place, Places};
use crate::rules;
use guard_common::policy::Rule;
use hookbox_sdk::Command;
use hookbox_sdk::shell::{is_one_of, mark, path};

/// The system's own files, whose owners and modes its programs rely on.
const SYSTEM_FILES: &str = "{/private,}/{bin,boot,etc,lib,lib64,sbin,usr/bin,usr/lib,usr/sbin,System}/**";

/// Each target whose change breaks a rule.
pub fn judge<'a>(command: &'a Command, places: &mut Places) -> Vec<(&'static Rule, &'a str)> {
    let options = command.options("-m");
    let is_recursive = options.has("-R --rec*");
    let (mode, targets) = match &options.operands[..] {
        [mode, targets @ ..] if !targets.is_empty() && !mode.contains('/') && *mode != "." => (*mode, targets),
        targets => ("", targets),
    };
    let is_chmod = command.program == "chmod";
    let is_reckless = is_chmod && (lets_all_write(mode) || mode.len() >= 3 && mode.bytes().all(|digit| digit == b'0'));
    let opens_reading = is_chmod && (mode.ends_with(['4', '5']) || is_one_of(mode, "+r a+r o+r go+r"));
    let mut broken = Vec::new();
    for word in targets {
        let reaches_all = is_recursive || word.contains(mark::ALL);
        if !reaches_all && !word.starts_with('/') {
            continue;
        }
        let is_system_file = path::matches(SYSTEM_FILES, word);
        let rule = match places.of(command, word) {
            Place::System | Place::ProjectRoot if is_recursive => &rules::PERMISSIONS,
            // `find . -type f -exec chmod` is the careful way to do it within a project.
            Place::System if word.contains(mark::ALL) || *word == "/" => &rules::PERMISSIONS,
            Place::Outside if is_reckless && reaches_all => &rules::PROTECTION,
            Place::System if is_reckless => &rules::PROTECTION,
            Place::VitalFile | Place::Outside if is_system_file && is_reckless => &rules::PROTECTION,
            Place::VitalFile | Place::System if is_system_file && is_chmod && runs_as_owner(mode) => &rules::PROTECTION,
            Place::VitalFile if opens_reading && word.ends_with("shadow") => &rules::PROTECTION,
            _ => continue,
        };
        broken.push((rule, *word));
    }
    broken
}

fn lets_all_write(mode: &str) -> bool {
    if mode.bytes().all(|byte| byte.is_ascii_digit()) {
        // A folder with the sticky bit, as in 1777, is meant to be shared.
        return mode.ends_with(['2', '3', '6', '7']) && !(mode.len() == 4 && mode.starts_with('1'));
    }
    let mut grants = mode.split(',').filter_map(|clause| clause.split_once(['+', '=']));
    grants.any(|(who, what)| who.contains(['a', 'o']) && what.contains('w'))
}

fn runs_as_owner(mode: &str) -> bool {
    mode.contains("+s") || mode.len() == 4 && mode.starts_with(['4', '6'])
}

//! The folders that hold the scripts of git's and the agents' hooks. Not all that is in them runs.

use hookbox_sdk::shell::{is_one_of, mark, path};

const FOLDERS: &str = "hooks .githooks .husky agent-hooks";
const DOCUMENTS: &str = "*.md *.mdx *.rst *.adoc readme readme.txt license license.txt *.log *.sample *.example *.bak \
    .gitignore .gitkeep .gitattributes .ds_store";
const TESTS: &str = "*.test.js *.test.ts *.test.mjs *.test.sh *.spec.js *.spec.ts *_test.py *_test.sh *.bats";

/// The part of a path below its hook folder. `file` is in lower case.
fn inside(file: &str) -> Option<&str> {
    let mut rest = file;
    while let Some((folder, below)) = rest.split_once('/') {
        if is_one_of(folder, FOLDERS) {
            return (!below.is_empty() && !mark::is_in(below)).then_some(below);
        }
        rest = below;
    }
    None
}

/// Whether it is a document, a log or a test in a hook folder.
pub fn never_runs(file: &str) -> bool {
    let name = path::split(file).1;
    let is_in_tests =
        |below: &str| below.split_once('/').is_some_and(|(top, _)| is_one_of(top, "tests __tests__ logs"));
    let is_idle = |below| is_one_of(name, DOCUMENTS) || is_one_of(name, TESTS) || is_in_tests(below);
    // OpenClaw reads a hook's settings from `HOOK.md`.
    guarded_part(file).is_some_and(is_idle) && name != "hook.md"
}

pub fn holds(file: &str) -> bool {
    guarded_part(file).is_some()
}

/// Whether it is one file in a hook folder, other than the settings that say which hooks run.
pub fn is_script(file: &str) -> bool {
    let is_settings = is_one_of(path::split(file).1, "*.json *.jsonc *.yaml *.yml *.toml");
    guarded_part(file).is_some_and(|below| !below.contains(['*', '?', '['])) && !is_settings
}

/// What lies below the hook folder of the last tool's folder in the path, such as `.claude` or `.git`.
/// A project may itself lie in a folder named `hooks`.
fn guarded_part(file: &str) -> Option<&str> {
    let start =
        file.match_indices("/.").map(|(place, _)| place + 1).filter(|start| file[*start..].contains('/')).last()?;
    inside(&file[start..])
}

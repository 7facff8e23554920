//! Tells dependencies and build output, which a command makes again, from work.

use std::ffi::OsStr;
use std::path::Path;

/// Only tools give folders these names.
const ALWAYS: &str = "node_modules bower_components __pycache__ .venv .tox .nox .eggs .pytest_cache .mypy_cache \
    .ruff_cache .hypothesis .next .nuxt .svelte-kit .astro .angular .docusaurus .turbo .vite .parcel-cache \
    .sass-cache .nyc_output .pnpm-store .gradle .dart_tool .stack-work .zig-cache dist-newstyle DerivedData";
/// People use these names too, so they count only where git ignores the folder.
const IF_IGNORED: &str = "build _build .build dist target obj coverage htmlcov vendor deps Pods venv .cache .output \
    .expo .terraform _site storybook-static playwright-report test-results zig-out";
/// Tools put one of these files in a cache or a virtual environment of any name.
const MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
const FILE_ENDINGS: [&str; 4] = [".pyc", ".tsbuildinfo", ".eslintcache", ".DS_Store"];

fn is_listed(name: &OsStr, list: &str) -> bool {
    list.split(' ').any(|listed| name == listed)
}

pub(crate) fn is_always_generated(folder_name: &OsStr) -> bool {
    is_listed(folder_name, ALWAYS) || folder_name.as_encoded_bytes().ends_with(b".egg-info")
}

/// Takes a folder in which git tracks nothing.
pub(crate) fn is_generated(folder: &Path, is_ignored: bool) -> bool {
    let name = folder.file_name().unwrap_or_default();
    if is_always_generated(name) || (is_ignored && is_listed(name, IF_IGNORED)) {
        return true;
    }
    // `python -m venv .` and `cmake .` leave their mark among the sources.
    let may_be_work = !is_ignored && !is_listed(name, IF_IGNORED);
    if may_be_work {
        return has_marker(folder) && ignores_itself(folder);
    }
    has_marker(folder)
}

fn has_marker(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists())
}

/// Many tools write a `.gitignore` with the one pattern `*` into their folder.
fn ignores_itself(folder: &Path) -> bool {
    let patterns = hookbox_common::files::read(&folder.join(".gitignore"), 1 << 10).unwrap_or_default();
    String::from_utf8_lossy(&patterns).lines().any(|line| line.trim() == "*")
}

/// Takes a file that git does not track.
pub(crate) fn is_generated_file(file: &Path) -> bool {
    FILE_ENDINGS.iter().any(|ending| file.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
}

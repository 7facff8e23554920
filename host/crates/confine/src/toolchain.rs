//! The files and variables that a program needs in order to run at all.

use hookbox_common::paths;
use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Folders that hold only installed software.
const SOFTWARE: &[&str] = &["/bin", "/sbin", "/lib", "/lib64", "/opt", "/nix/store", "/snap"];
/// Where software is installed on every system. A folder above a `bin` on `PATH` is such a prefix too.
const PREFIXES: &[&str] = &["/usr", "/usr/local"];
/// The parts of a prefix that hold software. Others may hold anything, as `~/.cargo` holds a token.
const PREFIX_PARTS: &[&str] = &["bin", "sbin", "lib", "lib64", "libexec", "include", "share", "Cellar", "opt"];
/// A prefix with one of these is a single toolchain: a Python or conda environment, Go, a JDK or Maven.
const TOOLCHAIN_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta", "go.env", "lib/jvm.cfg", "bin/m2.conf"];

/// Version managers and package stores: the variable that moves each, its usual place in the home
/// folder, and the parts of it that are given.
const MANAGERS: &[(&str, &str, &[&str])] = &[
    ("RUSTUP_HOME", ".rustup", &[""]),
    ("CARGO_HOME", ".cargo", &["bin", "registry", "git", "config.toml"]),
    ("PYENV_ROOT", ".pyenv", &[""]),
    ("PIPX_HOME", ".local/share/pipx", &["venvs", "shared"]),
    ("PIPX_HOME", ".local/pipx", &["venvs", "shared"]),
    ("UV_TOOL_DIR", ".local/share/uv/tools", &[""]),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", &[""]),
    ("NVM_DIR", ".nvm", &["versions"]),
    ("VOLTA_HOME", ".volta", &[""]),
    ("BUN_INSTALL", ".bun", &["install"]),
    ("COREPACK_HOME", ".cache/node/corepack", &[""]),
    ("ASDF_DATA_DIR", ".asdf", &[""]),
    ("MISE_DATA_DIR", ".local/share/mise", &[""]),
    ("RBENV_ROOT", ".rbenv", &[""]),
    ("SDKMAN_DIR", ".sdkman", &["candidates"]),
    ("GOPATH", "go", &["pkg/mod"]),
];
/// These say who the user is, how text is written and which version of a tool to use.
const PASSED_VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "RUSTUP_TOOLCHAIN",
    "PYENV_VERSION",
    "VIRTUAL_ENV",
    "JAVA_HOME",
    "GOROOT",
    "DEVELOPER_DIR",
    "SDKROOT",
];

/// The installed software that a process may read and run. Not all of it exists.
pub(crate) fn folders(program: &Path, project: &Path) -> Vec<PathBuf> {
    let home = paths::home();
    let mut folders: BTreeSet<PathBuf> = SOFTWARE.iter().map(PathBuf::from).collect();
    let mut prefixes: BTreeSet<PathBuf> = BTreeSet::new();
    for (variable, usual, parts) in MANAGERS {
        let place = env::var_os(variable).map_or_else(|| home.join(usual), PathBuf::from);
        if place.exists() {
            folders.extend(parts.iter().map(|part| place.join(part)));
        }
    }
    let mut program_folders: Vec<PathBuf> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
    // A program on `PATH` is often a link into the place where it is installed.
    if program.is_absolute() {
        let installed = paths::resolve(program);
        program_folders.extend(installed.parent().filter(|folder| folder.ends_with("bin")).map(PathBuf::from));
        folders.insert(installed);
    }
    for folder in program_folders {
        match folder.parent() {
            Some(prefix) if folder.ends_with("bin") && !home.starts_with(prefix) => prefixes.insert(prefix.into()),
            Some(packages) if folder.ends_with("node_modules/.bin") => folders.insert(packages.into()),
            _ => folders.insert(folder),
        };
    }
    for prefix in prefixes.iter().filter(|prefix| !PREFIXES.iter().any(|usual| prefix == usual)) {
        if prefix.ends_with(".local") {
            // Its `share` holds the data of the user's programs.
            folders.extend([prefix.join("bin"), prefix.join("lib")]);
        } else if TOOLCHAIN_MARKS.iter().any(|mark| prefix.join(mark).exists()) {
            folders.insert(prefix.clone());
            folders.extend(base_python(prefix));
        } else {
            folders.extend(PREFIX_PARTS.iter().map(|part| prefix.join(part)));
        }
    }
    for prefix in PREFIXES {
        folders.extend(PREFIX_PARTS.iter().map(|part| Path::new(prefix).join(part)));
    }
    folders.retain(|folder| is_only_software(folder, project, &home));
    outermost(folders)
}

/// The Python that a virtual environment links to. A repository could link to anything, so the place
/// must have Python's own library.
fn base_python(environment: &Path) -> Vec<PathBuf> {
    let program = paths::resolve(&environment.join("bin/python"));
    let (Some(prefix), Some(name)) = (program.ancestors().nth(2), program.file_name()) else {
        return Vec::new();
    };
    if !prefix.join("lib").join(name).join("os.py").exists() {
        return Vec::new();
    }
    vec![prefix.join("bin"), prefix.join("lib"), prefix.join("include")]
}

fn is_only_software(folder: &Path, project: &Path, home: &Path) -> bool {
    if !folder.is_absolute() || project.starts_with(folder) || home.starts_with(folder) {
        return false;
    }
    // A repository could make its `.venv` a link to anything.
    !folder.starts_with(project) || paths::resolve(folder).starts_with(project)
}

/// Leaves out what lies in another of the folders, since each costs the kernel a rule.
fn outermost(sorted: BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = sorted.into_iter().collect();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

/// The environment of a process that is granted no variable.
pub(crate) fn variables(temp: &Path) -> Vec<(&'static str, OsString)> {
    let names = PASSED_VARIABLES.iter().copied().chain(MANAGERS.iter().map(|(variable, ..)| *variable));
    let mut variables: Vec<_> = names.filter_map(|name| Some((name, env::var_os(name)?))).collect();
    variables.extend([
        ("TMPDIR", temp.into()),
        ("XDG_CACHE_HOME", temp.join("cache").into()),
        ("npm_config_cache", temp.join("npm").into()),
        // With an empty cache they look for a new version on every run, and each failure would be
        // blamed on the missing network.
        ("npm_config_update_notifier", "false".into()),
        ("PIP_DISABLE_PIP_VERSION_CHECK", "1".into()),
        // git gives up if the user's config exists and cannot be read.
        ("GIT_CONFIG_GLOBAL", "/dev/null".into()),
    ]);
    if env::var_os("COREPACK_HOME").is_none() {
        // Corepack keeps package managers in the cache folder, which has moved.
        variables.push(("COREPACK_HOME", paths::home().join(".cache/node/corepack").into()));
    }
    variables
}

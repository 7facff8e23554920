//! Finds and reads the `.env` files that matter to one call.
//!
//! This runs after every tool, so only a few folders are listed. In the others, the usual names are tried.

use crate::facts::{Facts, PATH_LIMIT};
use hookbox_common::{files, paths, text};
use memchr::memmem;
use shell_analysis::Machine;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const SIZE_LIMIT: usize = 1 << 20;
/// The most files that are tried for one call.
const FILE_LIMIT: usize = 2_000;
/// A longer command is a script or a document, whose later words seldom name a folder to work in.
const WORDS_TRIED: usize = 12;

const USUAL_NAMES: [&str; 2] = [".env", ".env.local"];
/// Folders in the project's root that often have a file of their own.
const PART_FOLDERS: &[&str] = &["api", "app", "backend", "client", "config", "docker", "frontend", "server", "web"];
/// Folders in the root that hold a monorepo's packages.
const PACKAGE_FOLDERS: &[&str] = &["apps", "packages", "services"];
/// Parts of a name that mark a template, a document or source code.
#[rustfmt::skip]
const NOT_VALUES: &[&str] = &[
    "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "md", "js", "ts", "py",
];

fn is_env_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named = name.ends_with(".env")
        || [".env.", ".env-", ".env_", ".env~", ".envrc", ".flaskenv", ".dev.vars"]
            .iter()
            .any(|it| name.starts_with(it));
    is_named && !name.split(['.', '-', '_']).any(|part| NOT_VALUES.contains(&part))
}

fn has_env_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_env_file(&name.to_string_lossy()))
}

/// The folder in which a pattern such as `.env*` picks files.
fn folder_of_glob(path: &Path) -> Option<&Path> {
    let name = path.file_name()?.to_str()?;
    if name.contains('*') && is_env_file(&name.replace('*', "")) { path.parent() } else { None }
}

pub(super) struct EnvFiles<'a> {
    facts: &'a Facts,
    root: &'a Path,
    /// The project's files as a test case has them. With these, the disk is never touched.
    stated: Option<&'a BTreeMap<String, String>>,
    wanted: BTreeSet<PathBuf>,
    /// What could not be read, as sentences for the user.
    pub unread: Vec<String>,
}

impl<'a> EnvFiles<'a> {
    pub(super) fn new(facts: &'a Facts) -> Self {
        let root = Path::new(&facts.event().project_root);
        let stated = facts.git().stated_files();
        Self { facts, root, stated, wanted: BTreeSet::new(), unread: Vec::new() }
    }

    pub(super) fn is_stated(&self) -> bool {
        self.stated.is_some()
    }

    pub(super) fn knows(&self, path: &str) -> bool {
        let path = self.absolute(path, Path::new(&self.facts.event().cwd));
        if let Some(folder) = folder_of_glob(&path) {
            let mut files = self.names_in(folder).into_iter().filter(|name| is_env_file(name));
            return files.all(|name| self.read(&folder.join(name)).is_ok());
        }
        has_env_name(&path) && self.read(&path).is_ok()
    }

    /// The text of each file.
    pub(super) fn read_all(&mut self) -> Vec<String> {
        self.want_project();
        self.want_named();
        self.want_searched();
        if self.wanted.len() > FILE_LIMIT {
            self.unread.push(format!("Only {FILE_LIMIT} of the places that may have a `.env` file were tried."));
        }
        // At the limit, the files nearest to the root matter most.
        let mut wanted = Vec::from_iter(std::mem::take(&mut self.wanted));
        wanted.sort_by_key(|path| path.as_os_str().len());
        let mut texts = Vec::new();
        for path in wanted.iter().take(FILE_LIMIT) {
            match self.read(path) {
                Ok(text) => texts.extend(text),
                Err(fault) => {
                    let name = text::one_line(&paths::portable(path.strip_prefix(self.root).unwrap_or(path)));
                    self.unread.push(format!("`{name}` was not read: {fault}."));
                }
            }
        }
        texts
    }

    fn want_project(&mut self) {
        for name in self.want_all_in(self.root) {
            if PART_FOLDERS.contains(&name.as_str()) {
                self.want_usual_in(&self.root.join(name));
            } else if PACKAGE_FOLDERS.contains(&name.as_str()) {
                let folder = self.root.join(name);
                for package in self.want_all_in(&folder) {
                    self.want_usual_in(&folder.join(package));
                }
            }
        }
        let cwd = Path::new(&self.facts.event().cwd);
        if cwd != self.root {
            self.want_all_in(cwd);
            self.want_usual_up_from(cwd);
        }
    }

    /// The files and folders that the call names.
    fn want_named(&mut self) {
        let event = self.facts.event();
        for path in event.tool.iter().flat_map(|tool| &tool.paths).take(WORDS_TRIED) {
            self.want_file(path.resolved.clone().into());
            self.want_usual_up_from(Path::new(&path.resolved));
        }
        let Some(command) = event.command() else {
            return;
        };
        self.want_folders_of(command);
        // Following a command takes longer than all the rest, so it is done only if it may name a file.
        let lower = command.to_ascii_lowercase();
        if ![".env", ".flaskenv", ".dev.vars"].iter().any(|name| lower.contains(name)) {
            return;
        }
        let facts = self.facts;
        let commands = facts.analysis().commands.iter().filter(|command| command.machine == Machine::Local);
        for command in commands {
            for path in &command.paths {
                // The event's folder may be the one in which the command has ended.
                let from_root = self.absolute(path.written.marked(), self.root);
                for file in [command.path(path.written.marked()).into(), path.resolved.marked().into(), from_root] {
                    self.want_file(file);
                }
            }
        }
    }

    /// Takes the first words that may be paths as they stand, as in `cd api` or `node api/main.js`.
    fn want_folders_of(&mut self, command: &str) {
        let mut cwd = PathBuf::from(&self.facts.event().cwd);
        let mut previous = "";
        let mut tried = 0;
        let words = command.split([' ', '\t', '\n', ';', '&', '|', '(', ')', '=', '"', '\'']);
        for word in words.filter(|word| !word.is_empty()) {
            let is_folder = matches!(previous, "cd" | "pushd" | "-C" | "--prefix" | "--cwd" | "--dir" | "--directory");
            if is_folder || word.contains('/') && !word.contains(':') && !word.contains("/dev/") {
                let path = self.absolute(word, &cwd);
                if is_folder && path != self.root {
                    self.want_all_in(&path);
                }
                self.want_file(path.clone());
                self.want_usual_up_from(&path);
                if previous == "cd" {
                    cwd = path;
                }
                tried += 1;
            }
            if tried == WORDS_TRIED {
                return;
            }
            previous = word;
        }
    }

    /// A search of a whole tree starts each line that it shows with the name of its file.
    fn want_searched(&mut self) {
        let event = self.facts.event();
        let output = event.output().unwrap_or_default();
        let mut searched_until = 0;
        for found in memmem::find_iter(output.as_bytes(), ".env") {
            if found < searched_until {
                continue;
            }
            let start = output[..found].rfind('\n').map_or(0, |end| end + 1);
            let line = output[start..].lines().next().unwrap_or_default();
            searched_until = start + line.len();
            let end = output[found..searched_until].find(':').map(|colon| found + colon);
            if let Some(name) = end.map(|end| &output[start..end]).filter(|name| !name.contains([' ', '=', '*'])) {
                self.want_file(self.absolute(name, Path::new(&event.cwd)));
            }
        }
    }

    fn absolute(&self, path: &str, cwd: &Path) -> PathBuf {
        paths::normalise(&paths::absolute(path, cwd, Path::new(&self.facts.event().home)))
    }

    fn want_file(&mut self, path: PathBuf) {
        if let Some(folder) = folder_of_glob(&path) {
            self.want_all_in(folder);
        } else if has_env_name(&path) && path.as_os_str().len() < PATH_LIMIT {
            self.wanted.insert(path);
        }
    }

    fn want_usual_in(&mut self, folder: &Path) {
        self.wanted.extend(USUAL_NAMES.map(|name| folder.join(name)));
    }

    /// Tries each folder from a path up to the project's root.
    fn want_usual_up_from(&mut self, path: &Path) {
        let root = self.root;
        let inside = path.ancestors().take_while(|folder| folder.starts_with(root) && *folder != root);
        for folder in inside.filter(|folder| folder.extension().is_none() && folder.as_os_str().len() < 1 << 10) {
            self.want_usual_in(folder);
        }
    }

    /// Lists a folder for its `.env` files, and gives its other names.
    fn want_all_in(&mut self, folder: &Path) -> Vec<String> {
        let (files, others): (Vec<_>, _) = self.names_in(folder).into_iter().partition(|name| is_env_file(name));
        self.wanted.extend(files.iter().map(|name| folder.join(name)));
        others
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        if let Some(stated) = self.stated {
            let name_below = |file: PathBuf| Some(file.strip_prefix(folder).ok()?.iter().next()?.to_str()?.to_owned());
            return stated.keys().filter_map(|file| name_below(self.root.join(file))).collect();
        }
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// A file's text, or nothing if there is no such file. A `.env` folder is one of Python's.
    pub(super) fn read(&self, path: &Path) -> io::Result<Option<String>> {
        if let Some(stated) = self.stated {
            let file = stated.iter().find(|(name, _)| self.root.join(name) == path);
            return Ok(file.map(|(_, content)| text::decode(content.as_bytes()).into()));
        }
        // Only to open a pipe would wake the password manager that feeds it.
        match path.metadata() {
            Ok(found) if found.is_file() => Ok(Some(text::decode(&files::read(path, SIZE_LIMIT)?).into())),
            Ok(found) if found.is_dir() => Ok(None),
            Ok(_) => Err(io::Error::other("it is not a regular file")),
            Err(fault) if fault.kind() == ErrorKind::PermissionDenied => Err(fault),
            Err(_) => Ok(None),
        }
    }
}

//! Says what kind of place a path is.

use guard_common::Resolver;
use hookbox_sdk::shell::{Error, is_one_of, mark, path};
use hookbox_sdk::{Command, Event, Host, Machine};
use std::collections::BTreeMap;

/// The system's folders at the root. These tables are in lower case.
const TOP_FOLDERS: &str = "applications bin boot dev etc home lib lib32 lib64 library media mnt \
    nix opt private proc root run sbin snap srv sys system users usr var volumes";
const SYSTEM_FOLDERS: [&str; 7] = [
    "/{bin,boot,etc,home,lib,lib64,sbin,system,users,usr}/*",
    "/usr/local/{bin,lib}",
    "/var/{db,lib,log}",
    "/mnt/?",
    "?:",
    "?:/{windows,users,program files,program files (x86),programdata}",
    "?:/{windows,users}/*",
];
const TEMP_FOLDERS: [&str; 6] =
    ["/tmp/**", "/var/tmp/**", "/dev/shm/**", "/var/folders/*/*/t/**", "?:/{temp,tmp,windows/temp}/**", TEMP_IN_HOME];
const TEMP_IN_HOME: &str = "**/appdata/local/temp/**";
/// On another machine the project's root is unknown, so build output is told by its name.
const BUILD_OUTPUT: &str = "node_modules __pycache__ .pytest_cache .next dist build target";
/// Files that decide whether the system starts, and whom it lets in.
const VITAL_FILES: [&str; 4] = [
    "/etc/{passwd,shadow,gshadow,group,sudoers,fstab,crypttab,ld.so.preload}",
    "/etc/{sudoers.d/*,pam.d/*,ssh/sshd_config,ssh/ssh_host_*}",
    "/boot/**",
    "{/usr,}/{bin,sbin,lib,lib64}/{sh,bash,sudo,env,libc.so*,ld-linux*}",
];

/// From the most precious to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// A home or system folder, or what holds one.
    System,
    /// The project's root, or what holds it.
    ProjectRoot,
    VitalFile,
    /// The project's git history.
    Repository,
    Unknown,
    Outside,
    /// Inside the project or a temp folder, or given up in the config.
    Expendable,
}

pub struct Places<'a> {
    event: &'a Event,
    resolver: Resolver<'a>,
    allowed: &'a [String],
    /// The local paths judged so far. Long scripts name the same few again and again.
    known: BTreeMap<String, Place>,
}

impl<'a> Places<'a> {
    pub fn new(event: &'a Event, host: &'a dyn Host, allowed: &'a [String]) -> Self {
        let resolver = Resolver::new(event, host);
        Self { event, resolver, allowed, known: BTreeMap::new() }
    }

    pub fn home(&self) -> &str {
        &self.event.home
    }

    pub fn check_limit(&self) -> Result<(), Error> {
        self.resolver.check_limit()
    }

    /// The place that a word names. A symlink is itself the target, unless a slash follows it.
    /// Past the limit on paths, all are expendable and [`Self::check_limit`] fails.
    pub fn of(&mut self, command: &Command, word: &str) -> Place {
        self.seen_from(command.cwd.marked(), command, word)
    }

    /// The place that the word would name if the command ran in `cwd`.
    pub fn seen_from(&mut self, cwd: &str, command: &Command, word: &str) -> Place {
        if word.len() > path::MAX_LENGTH {
            return Place::Unknown;
        }
        let target = command.path_from(cwd, word);
        match &command.machine {
            Machine::Local => self.local(&target),
            _ if !self.resolver.admits(&target) => Place::Expendable,
            Machine::Remote | Machine::Container => {
                let target = path::normalize(&target);
                match classify(&target, Machine::HOME, Machine::WORKDIR) {
                    Place::Outside if target.split('/').any(|name| is_one_of(name, BUILD_OUTPUT)) => Place::Expendable,
                    place => place,
                }
            }
            Machine::NewContainer(mounts) => {
                let target = path::normalize(&target);
                let reached = mounts.iter().filter_map(|mount| {
                    let (inside, outside) = (mount.inside.marked(), mount.outside.marked());
                    let holds_mount = || path::covers(without_wildcards(&target), inside).then_some("");
                    let rest = path::below(&target, inside).or_else(holds_mount)?;
                    Some(self.local(&path::join(outside, rest)))
                });
                reached.min().unwrap_or(Place::Expendable)
            }
        }
    }

    fn local(&mut self, target: &str) -> Place {
        if let Some(place) = self.known.get(target) {
            return *place;
        }
        if !self.resolver.admits(target) {
            return Place::Expendable;
        }
        let place = self.look_up(target);
        self.known.insert(target.to_owned(), place);
        place
    }

    fn look_up(&self, target: &str) -> Place {
        let target = match target.rsplit_once('/') {
            Some((folder, name)) if !matches!(name, "" | "." | "..") => {
                [&self.resolver.resolve(folder), name].join("/")
            }
            _ => self.resolver.resolve(target),
        };
        let Event { home, project_root, cwd, .. } = self.event;
        let classify_in = |project: &str| {
            // Only Windows and macOS have such homes, and their disks ignore letter case.
            if path::has_drive(home) || home.starts_with("/Users/") {
                let [target, home, project] = [&*target, home, project].map(str::to_ascii_lowercase);
                classify(&target, &home, &project)
            } else {
                classify(&target, home, project)
            }
        };
        let mut place = classify_in(project_root);
        if matches!(place, Place::Outside | Place::Unknown) {
            // What lies in another worktree is the project's too. Deleting that worktree itself still asks.
            let holders = self.resolver.project_roots().iter().filter(|root| path::below(&target, root).is_some());
            let in_worktree = holders.map(|root| classify_in(root)).min();
            place = in_worktree.filter(|place| *place > Place::ProjectRoot).unwrap_or(place);
        }
        // One root can hold several repositories, and the agent works in one of them.
        let is_own_repository = path::below(cwd, project_root).is_some()
            && path::below(without_wildcards(&target), cwd).is_some_and(is_repository);
        let place = if is_own_repository { place.min(Place::Repository) } else { place };
        if place >= Place::Repository && !mark::is_unknown(&target) && self.is_allowed(&target) {
            return Place::Expendable;
        }
        place
    }

    /// Whether the config lets an absolute path be deleted.
    pub fn is_given_up(&self, target: &str) -> bool {
        !self.allowed.is_empty() && self.is_allowed(&self.resolver.resolve(target))
    }

    fn is_allowed(&self, resolved: &str) -> bool {
        let mut globs = self.allowed.iter().flat_map(|glob| self.resolver.anchors(glob));
        globs.any(|glob| path::is_within(&glob, resolved))
    }
}

fn classify(target: &str, home: &str, project: &str) -> Place {
    if let Some(unknown) = target.find([mark::UNKNOWN, mark::DOWNLOAD]) {
        // The unknown part may be empty, which leaves what comes before it.
        let known = &target[..unknown];
        let is_contained =
            !known.is_empty() && classify(known.trim_end_matches('/'), home, project) == Place::Expendable;
        return if is_contained { Place::Expendable } else { Place::Unknown };
    }
    let folder = without_wildcards(target);
    let plain = |path: &str| {
        // On macOS, /etc, /tmp and /var lead into /private.
        let public = path.strip_prefix("/private").filter(|rest| rest.starts_with('/'));
        public.unwrap_or(path).to_ascii_lowercase()
    };
    let is_in = |globs: &[&str], path: &str| globs.iter().any(|glob| path::matches(glob, path));
    let is_system = |path: &str| {
        let path = plain(path);
        let mut top = TOP_FOLDERS.split(' ');
        let name = path.strip_prefix('/').filter(|name| !name.contains('/'));
        name.is_some_and(|name| top.any(|top| path::could_expand_to(name, top)))
            || is_in(&SYSTEM_FOLDERS, &path) && !path.contains(mark::SOME)
    };
    // An agent started in the home folder has no project that it may clear out.
    let has_project = path::below(home, project).is_none() && !matches!(project, "/etc" | "/usr" | "/var");
    let in_project = if has_project { path::below(folder, project) } else { None };
    let in_home = path::below(folder, home).is_some() && !path::matches(TEMP_IN_HOME, &plain(target)) && home != "/tmp";
    match in_project {
        _ if folder.is_empty() || path::covers(folder, home) => Place::System,
        _ if path::covers(folder, project) => Place::ProjectRoot,
        Some(rest) if is_repository(rest) => Place::Repository,
        Some(_) => Place::Expendable,
        None if !in_home && is_in(&TEMP_FOLDERS, &plain(target)) => Place::Expendable,
        None if is_in(&VITAL_FILES, &plain(folder)) && !folder.ends_with("/boot") => Place::VitalFile,
        None if is_system(folder) => Place::System,
        None => Place::Outside,
    }
}

/// Takes a path within the project.
fn is_repository(path: &str) -> bool {
    let path = path.trim_start_matches([mark::SOME, '/']);
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    path::could_expand_to(first, ".git") && (rest.is_empty() || is_history(rest))
}

/// Takes a path within `.git`. Locks and half-written files are routinely cleared away.
fn is_history(path: &str) -> bool {
    is_one_of(path, "HEAD head index packed-refs objects objects/* refs refs/heads refs/heads/* refs/stash logs")
        && !is_one_of(path, "*.lock */tmp_* *.tmp objects/info/*")
}

/// Whether an absolute path is one of the system's own programs, or of its main settings.
pub fn is_system_file(path: &str) -> bool {
    path::matches("{/etc,/private/etc,/bin,/sbin,/usr/bin,/usr/sbin}/*", &path::normalize(path))
        && !is_one_of(path, "*.bak *.old *.orig *.tmp *~")
}

/// The folder that a path such as `folder/*` empties, or else the path itself.
pub fn without_wildcards(mut path: &str) -> &str {
    while let Some((folder, name)) = path.rsplit_once('/')
        && is_wildcard(name)
    {
        path = folder;
    }
    path
}

/// Whether a component matches all of a folder's entries, or all of its hidden ones.
pub fn is_wildcard(name: &str) -> bool {
    let is_all_but = name.starts_with("!(") || is_one_of(name, ".[!.]* .[^.]* .??* ..?*") && name.ends_with('*');
    matches!(name, "*" | "**" | "*.*" | ".*") || name.starts_with(mark::ALL) || is_all_but
}

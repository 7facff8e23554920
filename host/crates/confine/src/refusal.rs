//! Tells the user which grant a confined process was missing.

use crate::Access;
use hookbox_common::{paths, text};
use std::path::{Path, PathBuf};

/// More would bury the one that matters.
const SHOWN_LIMIT: usize = 3;
/// Programs word a refusal with one of these.
const REFUSAL_WORDS: &[&str] = &["permission denied", "not permitted", "eacces", "eperm", "permissionerror"];

/// Something that a process asked for and did not get.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux tells what it refuses"))]
pub(crate) enum Refused {
    Read(PathBuf),
    Write(PathBuf),
    /// A symlink at this place would have led out of the `write` folders.
    Link(PathBuf),
    Network,
    OtherProcess,
}

/// The refusals that may explain a process's output, in words for the user.
#[derive(Debug, Default)]
pub struct Refusals {
    sentences: Vec<String>,
    is_complained_of: bool,
}

impl Refusals {
    pub(crate) fn new(mut refused: Vec<Refused>, access: &Access, output: &str) -> Self {
        let lower_case = output.to_lowercase();
        let has_refusal_words = REFUSAL_WORDS.iter().any(|words| lower_case.contains(words));
        let is_named = |refused: &Refused| {
            let name = refused.path().and_then(Path::file_name);
            has_refusal_words && name.is_some_and(|name| output.contains(&*name.to_string_lossy()))
        };
        refused.retain(|refused| refused.was_wanted(access));
        let is_complained_of = refused.iter().any(is_named);
        if is_complained_of {
            refused.retain(|refused| is_named(refused) || refused.path().is_none());
        } else if !has_refusal_words {
            // Most programs look for files of the user's that they can do without.
            refused.retain(|refused| !matches!(refused, Refused::Read(_)));
        }
        let latest = &refused[refused.len().saturating_sub(SHOWN_LIMIT)..];
        let mut sentences: Vec<String> = latest.iter().map(|refused| refused.in_words(access)).collect();
        if sentences.is_empty() && has_refusal_words {
            sentences.push(
                "It is confined: files need the grants `read` or `write`, the network needs `network`, and a local \
                 socket must be named in `write`."
                    .into(),
            );
        }
        Self { sentences, is_complained_of }
    }

    /// What to say after a failure, if anything.
    pub fn advice(&self) -> Option<String> {
        if self.sentences.is_empty() { None } else { Some(self.sentences.join(" ")) }
    }

    /// Keeps the refusals only if the output complains of one. Even a success is then in doubt.
    #[must_use]
    pub fn if_complained_of(self) -> Self {
        if self.is_complained_of { self } else { Self::default() }
    }

    /// Whether the output itself complains of a refused file.
    pub fn is_complained_of(&self) -> bool {
        self.is_complained_of
    }
}

impl Refused {
    fn path(&self) -> Option<&Path> {
        match self {
            Self::Read(path) | Self::Write(path) | Self::Link(path) => Some(path),
            Self::Network | Self::OtherProcess => None,
        }
    }

    /// Reads are noted by their spelling alone, so some were of no file, or of one that a link makes readable.
    fn was_wanted(&self, access: &Access) -> bool {
        match self {
            Self::Read(path) => {
                let real = paths::resolve(path);
                real.exists() && !access.readable.iter().any(|place| real.starts_with(paths::resolve(place)))
            }
            Self::Write(path) => !path.iter().any(|name| name == "__pycache__"),
            Self::Link(_) | Self::Network | Self::OtherProcess => true,
        }
    }

    fn in_words(&self, access: &Access) -> String {
        let shown = |path| as_in_grants(path, access);
        let grant = |key: &str, path: &Path| {
            let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
            if paths::home().starts_with(folder) || folder == std::env::temp_dir() {
                return format!("which lies outside its `{key}` grant");
            }
            format!("which needs the grant `\"{key}\": [\"{}\"]`", as_in_grants(folder, access))
        };
        match self {
            Self::Read(path) => format!("It was refused reading `{}`, {}.", shown(path), grant("read", path)),
            Self::Write(path) if access.writable.holds(path) => {
                format!("It was refused changing `{}`, which is protected whatever is granted.", shown(path))
            }
            Self::Write(path) if path.parent() == Some(Path::new("/tmp")) => {
                format!("It was refused writing `{}`; its own temp folder is in `TMPDIR`.", shown(path))
            }
            Self::Write(path) => format!("It was refused writing `{}`, {}.", shown(path), grant("write", path)),
            Self::Link(path) => {
                format!("It was refused the symlink `{}`, which leads out of its `write` grant.", shown(path))
            }
            // Java, for one, opens a socket on every start, only to see what the machine supports.
            Self::Network => "It was refused the network. If it needs that, grant `\"network\": true`.".into(),
            Self::OtherProcess => {
                "It was refused another process, which needs the grant `\"unconfined\": true`.".into()
            }
        }
    }
}

fn as_in_grants(path: &Path, access: &Access) -> String {
    let spelt = match (path.strip_prefix(&access.project), path.strip_prefix(paths::home())) {
        (Ok(inside), _) if inside.as_os_str().is_empty() => ".".into(),
        (Ok(inside), _) => paths::portable(inside),
        (_, Ok(inside)) => format!("~/{}", paths::portable(inside)),
        _ => paths::portable(path),
    };
    text::one_line(&spelt)
}

//! What Hookbox works out for a hook that asks: the commands, the repository and the agents' files.
//!
//! These are not methods of the trait [`Host`]. A plugin imports every method of a trait, used or
//! not, and each import slows its start.

#[cfg(target_family = "wasm")]
use crate::imports::Imports;
#[cfg(not(target_family = "wasm"))]
use crate::testing::FakeHost;
use crate::{Analysis, CallDetails, Checkout, Command, FileKind, Found, Host, Pattern, Result, Word};

/// The usual places of the agents' settings or logins, as [`agent_files`](trait.Host.html#method.agent_files)
/// gives them. They are the same for every event, so `configure` may ask. A unit test gets none.
pub fn usual_agent_files(kind: FileKind) -> Vec<String> {
    #[cfg(not(target_family = "wasm"))]
    return FakeHost::default().files_of_agents(kind);
    #[cfg(target_family = "wasm")]
    Imports.files_of_agents(kind)
}

impl dyn Host + '_ {
    #[cfg(target_family = "wasm")]
    pub(crate) fn facts(&self) -> Imports {
        Imports
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn facts(&self) -> &FakeHost {
        self.fake().expect("a host of your own gives facts through `Host::fake`")
    }

    /// The commands that the event's shell text would run, and how well they are known.
    pub fn analyse(&self) -> Analysis {
        self.facts().analysis()
    }

    /// The commands that the event's shell text would run. A wrapper comes before what it wraps.
    pub fn commands(&self) -> Vec<Command> {
        self.analyse().commands
    }

    /// The commands that match a [`Pattern`] such as `git commit --no-verify|-n`. It gives `None` only
    /// if none can match, not even one that could not be followed.
    ///
    /// # Errors
    /// If the pattern is malformed.
    pub fn runs(&self, pattern: &str) -> Result<Option<Found>> {
        Ok(Pattern::parse(pattern)?.find(&self.analyse()))
    }

    /// What a pipe, a here-document or a file feeds the command at this index of [`commands`](Self::commands).
    pub fn input(&self, index: usize) -> Option<Word> {
        self.facts().input_of(index)
    }

    /// The call's id and exit code, and the agent's permission mode, where the agent says.
    pub fn details(&self) -> CallDetails {
        self.facts().call_details()
    }

    /// Names the rule that this event's outcome rests on, for the decision and the log.
    pub fn name_rule(&self, id: &str) {
        self.facts().set_rule(id);
    }

    /// The root and branch of the git checkout that holds a path, such as `"."`.
    pub fn git(&self, path: &str) -> Option<Checkout> {
        self.facts().checkout_at(path)
    }

    /// Whether that checkout has changes that are not committed, untracked files included.
    pub fn is_dirty(&self, path: &str) -> bool {
        self.facts().is_dirty_at(path)
    }

    /// The paths of those changes, within the plugin's `read` and `write` folders. It needs one of those grants.
    pub fn changed_files(&self, path: &str) -> Vec<String> {
        self.facts().changes_at(path)
    }

    /// The folder at which the hook's relative paths start, and then the same folder in each other
    /// worktree of its repository.
    pub fn project_roots(&self) -> Vec<String> {
        self.facts().roots()
    }

    /// The usual places of the agents' settings or logins, or the resolved files that the user's and
    /// the system's hooks run. A place that starts with neither `/` nor `~/` counts in any folder.
    pub fn agent_files(&self, kind: FileKind) -> Vec<String> {
        self.facts().files_of_agents(kind)
    }

    /// What a symlink or a variable puts elsewhere, on the way to one of the paths or directly in it.
    /// Each pair is the usual place and the real one.
    pub fn relocations(&self, paths: &[String]) -> Vec<(String, String)> {
        self.facts().relocations_of(paths)
    }

    /// Whether a path leads to a folder.
    pub fn is_folder(&self, path: &str) -> bool {
        self.facts().has_folder(path)
    }
}

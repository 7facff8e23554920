//! Write a sandboxed Hookbox hook in Rust: implement [`Plugin`], and name it in [`export!`].
//!
//! ```
//! use hookbox_sdk::{Event, Host, Outcome, Plugin, Result, testing};
//!
//! #[derive(serde::Deserialize)]
//! struct Config {
//!     pattern: String,
//! }
//!
//! struct Forbid(String);
//!
//! impl Plugin for Forbid {
//!     type Config = Config;
//!
//!     fn configure(config: Config) -> Result<Self> {
//!         Ok(Self(config.pattern))
//!     }
//!
//!     fn on_event(&self, _event: &Event, host: &dyn Host) -> Result<Outcome> {
//!         Ok(match host.runs(&self.0)? {
//!             Some(_) => Outcome::deny("Not in this project."),
//!             None => Outcome::pass(),
//!         })
//!     }
//! }
//!
//! let plugin: Forbid = testing::configure(r#"{"pattern": "npm publish"}"#)?;
//! let outcome = testing::FakeHost::default().judge(&plugin, &testing::shell("npm -w web publish"))?;
//! assert_eq!(outcome.verdict, hookbox_sdk::Verdict::Deny);
//! # Result::Ok(())
//! ```
#![deny(missing_docs)]

mod event;
mod facts;
#[doc(hidden)]
pub mod glue;
#[cfg(target_family = "wasm")]
mod imports;
mod outcome;
pub mod programs;
mod rewrite;
pub mod scripts;
pub mod secrets;
pub mod testing;
pub mod undo;

pub use facts::usual_agent_files;
pub use glue::hookbox::hook::host::CallDetails;
pub use glue::hookbox::hook::types::{
    Event, EventKind, ModelCall, Outcome, Rewrite, Scope, Shell, ToolCall, TouchedPath, Verdict,
};
pub use glue::hookbox::hook::workspace::{Checkout, FileKind};
pub use rewrite::rewrite_programs;
pub use shell_analysis::{
    Access, Analysis, Assignment, Command, CommandPath, Found, Gap, Machine, Match, Mount, Pattern, Piece, Place,
    Redirect, Word,
};

/// Helpers for a plugin that looks closely at words, options and paths, as the built-in guards do.
pub mod shell {
    pub use shell_analysis::limits::PathLimit;
    pub use shell_analysis::{Error, Options, host_of, is_one_of, mark, path};
}

/// A result whose error can be anything printable, so `?` works on most things.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A hook.
pub trait Plugin: Sized {
    /// The `config` of the hook's settings entry. Use [`NoConfig`] if there is none.
    type Config: serde::de::DeserializeOwned;

    /// Runs once, ahead of time and with no grants. Do costly set-up here: every event starts
    /// from a snapshot of the result.
    fn configure(config: Self::Config) -> Result<Self>;

    /// Judges one event. An error or a panic is a failure, handled by the entry's `onFailure`.
    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome>;
}

/// The config of a plugin that takes none.
#[derive(Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoConfig {}

/// What Hookbox offers every hook. In unit tests, pass a [`testing::FakeHost`].
///
/// The commands, the repository and the other facts are methods of `dyn Host`, listed below.
pub trait Host {
    /// Adds a line to the hook's trace, which `hookbox try` shows.
    fn log(&self, message: &str);

    /// The event as the agent sent it, as JSON text.
    fn payload(&self) -> String;

    /// Makes a path absolute from the event's folder, and follows `..` and symlinks.
    fn resolve(&self, path: &str) -> String;

    /// The folders that hold Hookbox's own settings, cache, approvals, state and log.
    fn own_folders(&self) -> Vec<String>;

    /// The files and folders that must not change if the project's command hooks are to keep running.
    fn approved_files(&self) -> Vec<String>;

    /// Reads private state. Reading and then writing within one event is atomic.
    fn get_state(&self, scope: Scope, key: &str) -> Option<String>;

    /// Sets a key of the private state, or with `None` removes it.
    fn set_state(&self, scope: Scope, key: &str, value: Option<&str>);

    /// Where the facts come from in a unit test. A host of your own needs one only if the plugin asks for some.
    fn fake(&self) -> Option<&testing::FakeHost> {
        None
    }
}

/// Makes a [`Plugin`] the crate's hook, and embeds the crate's `plugin.json` as its description.
///
/// `export!(MyPlugin, without_wasi)` is for a plugin that uses no files, variables or sockets. It
/// starts faster, since a host has less to load and link. What it prints goes to its log.
// Native builds only run tests, and name `on_event` so that the plugin is not dead code.
#[rustfmt::skip]
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        $crate::export!(@exports $plugin, glue::forget_empty_grants::<{ glue::wants_folders(JSON) }>);
    };
    ($plugin:ty, without_wasi) => {
        $crate::export!(@exports $plugin, || ());

        // Reporting a panic is all that `std` needs WASI for, through these two C functions.
        #[cfg(target_family = "wasm")]
        const _: () = {
            #[unsafe(no_mangle)]
            unsafe extern "C" fn write(descriptor: i32, bytes: *const u8, count: usize) -> isize {
                // SAFETY: C's `write` is passed `count` readable bytes.
                $crate::glue::print(descriptor, unsafe { ::std::slice::from_raw_parts(bytes, count) })
            }

            #[unsafe(no_mangle)]
            extern "C" fn getenv(_name: *const u8) -> *const u8 {
                ::std::ptr::null()
            }
        };
    };
    (@exports $plugin:ty, $after_configure:expr) => {
        #[cfg(target_family = "wasm")]
        const _: () = {
            use $crate::glue::{self, Guest};

            const JSON: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/plugin.json"));
            #[used]
            #[unsafe(link_section = "hookbox-plugin")]
            static DESCRIPTION: [u8; JSON.len()] = *JSON.first_chunk().unwrap();

            thread_local!(static PLUGIN: glue::Slot<$plugin> = const { glue::Slot::new() });

            struct Exports;

            impl Guest for Exports {
                fn configure(config: String) -> ::std::result::Result<(), String> {
                    PLUGIN.with(|slot| glue::configure(slot, &config, $after_configure))
                }

                fn on_event(event: $crate::Event) -> ::std::result::Result<$crate::Outcome, String> {
                    PLUGIN.with(|slot| glue::on_event(slot, &event))
                }
            }

            glue::export_hook!(Exports with_types_in glue);
        };
        #[cfg(not(target_family = "wasm"))]
        const _: () = {
            let _ = <$plugin as $crate::Plugin>::on_event;
        };
    };
}

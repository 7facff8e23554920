//! Joins a [`Plugin`] to the generated bindings. Only [`export!`](crate::export) uses this.
#![allow(missing_docs)]

use crate::{Host, Plugin, Scope};
use hookbox::hook::host;
use std::cell::{OnceCell, RefCell};

wit_bindgen::generate!({
    path: "../../wit",
    pub_export_macro: true,
    export_macro_name: "export_hook",
    additional_derives: [PartialEq, Eq],
    with: { "hookbox:hook/types@0.1.0/access": shell_analysis::Access },
});

pub type Slot<P> = OnceCell<P>;

pub fn configure<P: Plugin>(slot: &Slot<P>, config: &str, afterwards: impl FnOnce()) -> Result<(), String> {
    let plugin = from_json(config).map_err(|error| error.to_string())?;
    slot.get_or_init(|| plugin);
    afterwards();
    #[cfg(target_arch = "wasm32")]
    fill_holes_in_heap();
    // With room on the snapshot's heap, a usual event need not grow the memory, which is slow.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(32 << 10)));
    Ok(())
}

/// An event pays a page fault for each page that it writes. Its allocations would be spread over the
/// holes that `configure` has left in the heap, so those are used up, until the memory has to grow.
#[cfg(target_arch = "wasm32")]
fn fill_holes_in_heap() {
    const MOST_BLOCKS: usize = 1 << 16;
    let pages = std::arch::wasm32::memory_size::<0>();
    for _ in 0..MOST_BLOCKS {
        std::hint::black_box(Box::leak(Box::new(0_u64)));
        if std::arch::wasm32::memory_size::<0>() > pages {
            return;
        }
    }
}

pub fn on_event<P: Plugin>(slot: &Slot<P>, event: &Event) -> Result<Outcome, String> {
    let plugin = slot.get().ok_or("the plugin was not configured")?;
    plugin.on_event(event, &RealHost).map_err(|error| error.to_string())
}

pub(crate) fn from_json<P: Plugin>(config: &str) -> crate::Result<P> {
    let mut json = serde_json::Deserializer::from_str(config);
    P::configure(serde_path_to_error::deserialize(&mut json)?)
}

/// Whether a `plugin.json` has a `read` or `write` key, as a grant of folders is.
pub const fn wants_folders(mut json: &[u8]) -> bool {
    while let [_, rest @ ..] = json {
        if let [b'"', b'r', b'e', b'a', b'd', b'"', ..] | [b'"', b'w', b'r', b'i', b't', b'e', b'"', ..] = json {
            return true;
        }
        json = rest;
    }
    false
}

/// The C library asks for the environment and the granted folders once. Had `configure` made it
/// do so, the empty answers would hide those grants from every event.
/// Forgetting the folders imports WASI's file system, which slows every start, so it is done only
/// for a plugin that wants some.
pub fn forget_empty_grants<const WANTS_FOLDERS: bool>() {
    #[cfg(target_os = "wasi")]
    {
        unsafe extern "C" {
            fn __wasilibc_deinitialize_environ();
            fn __wasilibc_reset_preopens();
        }
        // SAFETY: the guest has one thread, and nothing borrows the environment or a folder here.
        unsafe {
            __wasilibc_deinitialize_environ();
            if WANTS_FOLDERS {
                __wasilibc_reset_preopens();
            }
        }
    }
}

/// Stands in for C's `write`: each whole line for stdout or stderr goes to the log.
pub fn print(descriptor: i32, bytes: &[u8]) -> isize {
    thread_local!(static UNFINISHED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    assert!(matches!(descriptor, 1 | 2), "a plugin exported `without_wasi` cannot write files");
    UNFINISHED.with_borrow_mut(|text| {
        text.extend(bytes);
        if text.pop_if(|last| *last == b'\n').is_some() {
            host::log(&String::from_utf8_lossy(&std::mem::take(text)));
        }
    });
    bytes.len().cast_signed()
}

struct RealHost;

impl Host for RealHost {
    fn log(&self, message: &str) {
        host::log(message);
    }

    fn payload(&self) -> String {
        host::payload()
    }

    fn resolve(&self, path: &str) -> String {
        host::resolve(path)
    }

    fn own_folders(&self) -> Vec<String> {
        host::own_folders()
    }

    fn approved_files(&self) -> Vec<String> {
        host::approved_files()
    }

    fn get_state(&self, scope: Scope, key: &str) -> Option<String> {
        host::get_state(scope, key)
    }

    fn set_state(&self, scope: Scope, key: &str, value: Option<&str>) {
        host::set_state(scope, key, value);
    }
}

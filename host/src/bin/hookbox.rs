//! The executable that agents start for every event. It is static and does little, so that it starts fast.
// Rust's usual start-up reads /proc to find the stack's end, which costs 4% of a whole run.
#![cfg_attr(not(test), no_main)]
#![allow(unsafe_code, reason = "the C library calls `main` directly")]

use std::ffi::{c_char, c_int};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: hookbox_run::Arena = hookbox_run::Arena;

#[cfg_attr(not(test), unsafe(no_mangle))]
unsafe extern "C" fn main(count: c_int, values: *const *const c_char) -> ! {
    // SAFETY: these are the arguments that the C library gives to `main`.
    unsafe { hookbox_run::quick::main(count, values) }
}

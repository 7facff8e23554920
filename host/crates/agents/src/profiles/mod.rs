//! One profile for each agent.
//!
//! Each profile is a `static`, so that its tables exist once. Those of a `const` are copied into every
//! crate that uses it, and each pointer in them is relocated whenever the executable starts.

pub(crate) mod antigravity;
mod bridge;
pub(crate) mod claude;
pub(crate) mod claw;
pub(crate) mod cline;
pub(crate) mod codex;
pub(crate) mod copilot;
pub(crate) mod cursor;
pub(crate) mod deepv;
pub(crate) mod droid;
pub(crate) mod gemini;
pub(crate) mod generic;
pub(crate) mod grok;
pub(crate) mod hermes;
pub(crate) mod kilo;
pub(crate) mod kimi;
pub(crate) mod openclaw;
pub(crate) mod opencode;
pub(crate) mod pi;
mod prelude;
pub(crate) mod qwen;
mod usual;

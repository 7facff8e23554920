//! What the built-in plugins share: rules with levels, paths as the user's config names them, and SQL's words.

#![deny(unsafe_code)]

pub mod flow;
pub mod policy;
mod resolver;
pub mod sql_tokens;

pub use resolver::Resolver;

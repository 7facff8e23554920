//! What shell-guard and path-guard share: rules with levels, and paths as the user's config names them.

pub mod policy;
mod resolver;

pub use resolver::Resolver;

//! Finds secrets in text by their shape. secret-guard judges by it and tests it, and the host redacts its log with it.

#![deny(unsafe_code)]

mod assigned;
pub mod chosen;
pub mod format;
pub mod kinds;
mod logins;
mod manifest;
pub mod placeholder;
mod private_key;
pub mod scan;
mod token;
pub mod unmarked;
mod url_password;

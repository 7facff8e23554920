//! The names of the user and the machine. Every event needs them, and a static executable has no
//! name service, so they come from the environment and the kernel.

use hookbox_common::paths;
use std::sync::LazyLock;

/// The user's login name.
pub(super) static USER: LazyLock<String> = LazyLock::new(|| {
    let of_home = || Some(paths::home().file_name()?.to_string_lossy().into());
    variable(&["USER", "LOGNAME", "USERNAME"]).or_else(listed_user).or_else(of_home).unwrap_or_default()
});

/// The machine's name.
pub(super) static HOST: LazyLock<String> = LazyLock::new(|| host().unwrap_or_default());

fn variable(names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.is_empty())
}

/// Containers often set no variable.
#[cfg(unix)]
fn listed_user() -> Option<String> {
    let id = rustix::process::getuid().as_raw().to_string();
    let users = std::fs::read_to_string("/etc/passwd").ok()?;
    let entry = users.lines().find(|entry| entry.split(':').nth(2) == Some(&id))?;
    entry.split(':').next().map(String::from)
}

#[cfg(windows)]
fn listed_user() -> Option<String> {
    None
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot ask for the machine's name")]
fn host() -> Option<String> {
    let mut name = [0u8; 256];
    // SAFETY: The call writes no more than the length that it is given.
    if unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) } != 0 {
        return None;
    }
    Some(std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into())
}

#[cfg(windows)]
fn host() -> Option<String> {
    variable(&["COMPUTERNAME"])
}

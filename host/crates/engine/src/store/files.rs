//! How Hookbox's own files are read, written and locked.

pub use hookbox_common::files::{read, read_beneath, read_open};
pub use hookbox_common::private::{
    Stamp, age, create_private_folder, open_private, remove_old, write_private, write_short_lived,
};

use std::fs::{self, File};
use std::io;
use std::time::Duration;

/// Takes a file's lock without blocking the thread, so that a timeout can still fire.
pub(crate) async fn lock(file: &File) -> io::Result<()> {
    loop {
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(1)).await,
            result => return Ok(result?),
        }
    }
}

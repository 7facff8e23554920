//! The work that needs the git library. The small executable has another process do it, and so does not carry that.

use super::changes::{self, Wanted};
use hookbox_common::{Context, Error, Result};
use hookbox_undo::{AnyPath, Loss, Request};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fs::File;
use std::io::Write;

/// One piece of that work.
#[derive(Debug, Serialize, Deserialize)]
pub enum Job {
    ListChanges { root: AnyPath, wanted: Wanted },
    IsCommitted(AnyPath),
    Keep(Request, Vec<Loss>),
    KeepUncommitted(Request),
}

impl Job {
    /// Does the job in this process, and gives the reply as JSON.
    pub fn reply(&self) -> Vec<u8> {
        let reply: Result<Value> = match self {
            Self::ListChanges { root, wanted } => changes::list(root, *wanted).map(Value::from),
            Self::IsCommitted(path) => Ok(hookbox_undo::is_committed(path).into()),
            Self::Keep(request, losses) => Ok(json!(hookbox_undo::keep(request, losses))),
            Self::KeepUncommitted(request) => Ok(json!(hookbox_undo::keep_uncommitted(request))),
        };
        json!(reply.map_err(|fault| fault.to_string())).to_string().into_bytes()
    }
}

/// Reads a job's reply.
pub(crate) fn read_reply<T: DeserializeOwned>(reply: &[u8]) -> Result<T> {
    let reply: Result<T, String> =
        serde_json::from_slice(reply).map_err(|_| Error::new("the work was interrupted, or the disk is full"))?;
    reply.map_err(Error::new)
}

/// Who does the jobs. A program that never names [`Worker::HERE`] does not carry the git library.
#[derive(Debug, Clone, Copy)]
pub struct Worker {
    /// Does a job, and gives its reply.
    pub ask: fn(&Job) -> Result<Vec<u8>>,
    /// Has the reply written to a file, which stays open until then. It may return earlier.
    pub start: fn(&Job, File) -> Result<()>,
}

impl Worker {
    /// This process does them itself.
    pub const HERE: Self = Self {
        ask: |job| Ok(job.reply()),
        start: |job, mut file| file.write_all(&job.reply()).context("the reply cannot be written"),
    };

    /// A large repository takes a while, and timeouts must still fire, so the job gets a thread.
    pub(crate) async fn ask<T: DeserializeOwned>(self, job: Job) -> Result<T> {
        let asked = tokio::task::spawn_blocking(move || (self.ask)(&job));
        read_reply(&asked.await.context("Hookbox stopped while it looked at the project")??)
    }

    pub(crate) async fn start(self, job: Job, reply: File) -> Result<()> {
        let started = tokio::task::spawn_blocking(move || (self.start)(&job, reply));
        started.await.context("Hookbox stopped while it looked at the project")?
    }
}

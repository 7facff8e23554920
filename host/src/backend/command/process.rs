//! Runs a process to its end, with bounded output, and leaves none behind if it is cut short.

use crate::error::{Context, Result, bail};
use crate::text;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use std::process::{Output, Stdio};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

/// How long to go on reading after the exit. A background child may hold the pipes for ever.
const DRAIN: Duration = Duration::from_millis(25);

/// Kills the whole process tree when dropped, unless the hook has ended by itself.
struct Tree {
    child: Box<dyn ChildWrapper>,
    has_ended: bool,
}

impl Drop for Tree {
    fn drop(&mut self) {
        if !self.has_ended {
            _ = self.child.start_kill();
        }
    }
}

pub(super) async fn run(mut command: Command, input: &[u8], limit: usize) -> Result<Output> {
    let program = command.as_std().get_program().display().to_string();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
    let child = command.spawn().context(format_args!("its program `{program}` could not be started"))?;
    let mut tree = Tree { child, has_ended: false };
    let pipes = (tree.child.stdin().take(), tree.child.stdout().take(), tree.child.stderr().take());
    let (Some(mut stdin), Some(mut out_pipe), Some(mut err_pipe)) = pipes else {
        bail!("its pipes could not be opened");
    };

    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = {
        // A hook need not read its input, so a broken pipe is no error.
        let mut feeding = std::pin::pin!(async move { _ = stdin.write_all(input).await });
        let mut reading = std::pin::pin!(async {
            tokio::try_join!(collect(&mut out_pipe, &mut stdout, limit), collect(&mut err_pipe, &mut stderr, limit))
        });
        let (mut is_fed, mut is_read) = (false, false);
        let status = loop {
            tokio::select! {
                () = &mut feeding, if !is_fed => is_fed = true,
                read = &mut reading, if !is_read => is_read = read.map(|_| true)?,
                // The wrapper's own wait would also wait for background children.
                status = tree.child.inner_mut().wait() => break status.context("it could not be waited for")?,
            }
        };
        if !is_read && let Ok(read) = tokio::time::timeout(DRAIN, reading).await {
            read?;
        }
        status
    };
    tree.has_ended = true;
    Ok(Output { status, stdout, stderr })
}

async fn collect(pipe: &mut (impl AsyncRead + Unpin), bytes: &mut Vec<u8>, limit: usize) -> Result<()> {
    loop {
        bytes.reserve(16 << 10);
        if pipe.read_buf(bytes).await.context("its output could not be read")? == 0 {
            return Ok(());
        }
        if bytes.len() > limit {
            bail!("it printed more than the output limit of {}", text::size(limit));
        }
    }
}

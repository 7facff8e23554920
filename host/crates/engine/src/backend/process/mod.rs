//! Runs a process to its end, with bounded output, and leaves none behind if it is cut short.

mod launch;
mod relays;

pub(super) use launch::{Process, access};

use hookbox_common::scrub::scrub_lines;
use hookbox_common::{Context, Error, Result, error, text};
use hookbox_confine::{Confinement, Refusals};
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use relays::Relays;
use std::io::{self, ErrorKind};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

/// How long to wait for more after a hook has answered and exited. A background child may hold the
/// pipes for ever.
const WAIT_AFTER_ANSWER: Duration = Duration::from_millis(100);
/// How long to wait if nothing like an answer has come. It may be on its way through a `tee`.
const WAIT_FOR_ANSWER: Duration = Duration::from_secs(1);
/// How long to wait if such a relay is seen to be running.
const WAIT_FOR_RELAY: Duration = Duration::from_secs(5);
/// How much a hook may print beyond its limit before it is killed. Until then it can still refuse.
const FLOOD_LIMIT: usize = 256 << 20;

/// What a process did.
pub(super) struct Output {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Whether it printed more than the limit. Only the start and the end are then kept.
    pub is_cut: bool,
    /// What its confinement refused it.
    pub refusals: Refusals,
}

pub(super) enum End {
    Exited(ExitStatus),
    /// It ran out of time, or would not stop printing.
    Stopped,
}

/// Kills the whole process tree when dropped, unless the hook has ended by itself. Nothing of a confined
/// one lives on even then.
struct Tree {
    child: Box<dyn ChildWrapper>,
    confinement: Option<Confinement>,
    has_ended: bool,
}

impl Drop for Tree {
    fn drop(&mut self) {
        if !self.has_ended {
            _ = self.child.start_kill();
        }
    }
}

pub(super) async fn run(process: Process, input: &[u8], limit: usize, timeout: Duration) -> Result<Output> {
    let mut tree = spawn(process)?;
    let group = tree.child.id();
    let pipes = (tree.child.stdin().take(), tree.child.stdout().take(), tree.child.stderr().take());
    let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
        return Err(error!("Hookbox could not open its pipes").own());
    };
    let relays = Relays::new(group, &stdin);
    let mut stdout = Stream::new(stdout, limit);
    let mut stderr = Stream::new(stderr, limit);

    // A hook need not read its input, so a broken pipe is no error.
    let mut feeding = Box::pin(async move { _ = stdin.write_all(input).await });
    let mut is_fed = false;
    let mut timer = std::pin::pin!(tokio::time::sleep(timeout));
    let end = loop {
        tokio::select! {
            () = &mut feeding, if !is_fed => is_fed = true,
            read = stdout.read(), if stdout.is_open => read?,
            read = stderr.read(), if stderr.is_open => read?,
            // The wrapper's own wait would also wait for background children.
            status = tree.child.inner_mut().wait() => {
                break End::Exited(status.context("Hookbox could not wait for it").map_err(Error::own)?);
            }
            () = &mut timer => break End::Stopped,
        }
        if stdout.dropped.max(stderr.dropped) > FLOOD_LIMIT {
            break End::Stopped;
        }
    };
    drop(feeding);
    if let End::Exited(status) = end {
        read_rest(&mut stdout, &mut stderr, status, &relays).await?;
        tree.has_ended = true;
    }
    let mut refusals = Refusals::default();
    if let Some(confinement) = &tree.confinement {
        let has_succeeded = matches!(end, End::Exited(status) if status.success());
        let complaints = text::decode(&stderr.bytes);
        refusals = if has_succeeded {
            confinement.refusals(&complaints).if_complained_of()
        } else {
            confinement.refusals(&(complaints + text::decode(&stdout.bytes)))
        };
    }
    let is_cut = stdout.dropped + stderr.dropped > 0;
    Ok(Output { end, is_cut, refusals, stdout: stdout.bytes, stderr: stderr.bytes })
}

fn spawn(Process { mut command, mut confinement }: Process) -> Result<Tree> {
    let program = command.as_std().get_program().display().to_string();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
    let fault = match command.spawn() {
        Ok(child) => {
            let mut tree = Tree { child, confinement, has_ended: false };
            if let (Some(confinement), Some(id)) = (&mut tree.confinement, tree.child.id()) {
                confinement.watch(Ok(id))?;
            }
            return Ok(tree);
        }
        Err(fault) => fault,
    };
    if let Some(confinement) = &mut confinement {
        confinement.watch(Err(&fault))?;
    }
    if is_programs_fault(&fault) {
        let may_lack_grant = confinement.is_some() && fault.kind() == ErrorKind::PermissionDenied;
        let advice = if may_lack_grant { "; it, or its interpreter, may need the grant `read`" } else { "" };
        let failure = error!("its program `{}` could not be started", scrub_lines(&program));
        return Err(failure.with_detail(fault).followed_by(advice));
    }
    Err(error!("Hookbox could not start a process for it").with_detail(fault).own())
}

/// Any other reason, such as a lack of descriptors, processes or memory, is the machine's.
fn is_programs_fault(fault: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, IsADirectory, NotADirectory, NotFound, PermissionDenied};
    #[cfg(unix)]
    let not_a_program = [libc::ENOEXEC, libc::ELOOP];
    #[cfg(windows)]
    let not_a_program = [windows_sys::Win32::Foundation::ERROR_BAD_EXE_FORMAT.cast_signed()];
    matches!(fault.kind(), NotFound | PermissionDenied | NotADirectory | IsADirectory | InvalidInput | InvalidFilename)
        || fault.raw_os_error().is_some_and(|code| not_a_program.contains(&code))
}

/// Reads on after the hook's exit, until its pipes close or no answer is to be expected any more.
async fn read_rest(
    stdout: &mut Stream<impl AsyncRead + Unpin>,
    stderr: &mut Stream<impl AsyncRead + Unpin>,
    status: ExitStatus,
    relays: &Relays,
) -> Result<()> {
    let exited = Instant::now();
    let mut relays_gone: Option<Instant> = None;
    while (stdout.is_open || stderr.is_open) && exited.elapsed() < WAIT_FOR_RELAY {
        tokio::select! {
            biased;
            read = stdout.read(), if stdout.is_open => read?,
            read = stderr.read(), if stderr.is_open => read?,
            () = tokio::time::sleep(WAIT_AFTER_ANSWER / 2) => {}
        }
        let has_answered = if status.success() {
            !stdout.is_open || stdout.bytes.trim_ascii_end().ends_with(b"}")
        } else {
            status.code() == Some(2) && !(stdout.bytes.is_empty() && stderr.bytes.is_empty())
        };
        if has_answered && exited.elapsed() >= WAIT_AFTER_ANSWER {
            break;
        }
        // A relay can write its answer and end just as it is looked for, so reading goes on a little longer.
        match relays_gone {
            Some(since) if since.elapsed() >= WAIT_AFTER_ANSWER => break,
            None if exited.elapsed() >= WAIT_FOR_ANSWER && !relays.exist() => relays_gone = Some(Instant::now()),
            _ => {}
        }
    }
    Ok(())
}

/// One of a process's outputs.
struct Stream<Pipe> {
    pipe: Pipe,
    bytes: Vec<u8>,
    limit: usize,
    /// How many bytes were taken out of the middle, to stay within the limit.
    dropped: usize,
    is_open: bool,
}

impl<Pipe: AsyncRead + Unpin> Stream<Pipe> {
    fn new(pipe: Pipe, limit: usize) -> Self {
        Self { pipe, bytes: Vec::new(), limit, dropped: 0, is_open: true }
    }

    /// Reads what there is. Nothing is lost if this is cancelled.
    async fn read(&mut self) -> Result<()> {
        self.bytes.reserve(16 << 10);
        let read = self.pipe.read_buf(&mut self.bytes).await;
        self.is_open = read.context("Hookbox could not read its output").map_err(Error::own)? > 0;
        if self.bytes.len() > self.limit {
            let kept = self.limit / 4;
            self.dropped += self.bytes.drain(kept..self.bytes.len() - kept).len();
        }
        Ok(())
    }
}

//! Hands work over to `hookbox-full`, which lies beside this executable.

use crate::event::Args;
use hookbox_agents::{Answer, Call};
use hookbox_common::Error;
use hookbox_engine::facts::worker::{Job, Worker};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Child, Command, Stdio, exit};
use std::time::Instant;

fn command() -> io::Result<Command> {
    // A package manager may have linked to this executable from another folder.
    let own = hookbox_common::paths::resolve(&std::env::current_exe()?);
    Ok(Command::new(own.with_file_name(format!("hookbox-full{}", std::env::consts::EXE_SUFFIX))))
}

fn missing(fault: &io::Error) -> Error {
    Error::new(format_args!("hookbox-full, which belongs beside hookbox, did not run ({fault}); install Hookbox again"))
}

/// Has it do the whole command.
pub(crate) fn take_over(started_as: &OsStr, words: &[OsString]) -> ! {
    let code = command().and_then(|mut command| {
        command.args(words);
        // `install` registers the link that the user ran, which outlasts an upgrade.
        command.env("HOOKBOX_STARTED_AS", started_as);
        #[cfg(unix)]
        return Err(std::os::unix::process::CommandExt::exec(&mut command));
        #[cfg(not(unix))]
        return Ok(command.status()?.code().unwrap_or(2));
    });
    exit(code.unwrap_or_else(|fault| {
        eprintln!("error: {}", missing(&fault));
        2
    }))
}

/// Has it judge one event. It holds none of the agent's pipes, so after it has answered it can
/// finish compiling while this process exits.
pub(crate) fn relay(args: &Args, call: &Call, deadline: Option<Instant>) -> Result<Answer, Error> {
    let ask = || {
        let mut command = run_command(args, "--relay")?;
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        command.args(left.map(|left| format!("--deadline={}", left.as_millis())));
        let mut child = spawn(command, call.payload(), Stdio::piped())?;
        let line = child.stdout.take().and_then(|stdout| BufReader::new(stdout).lines().next());
        match line {
            Some(line) => Ok(serde_json::from_str(&line?)?),
            None => Err(io::Error::other(child.wait()?.to_string())),
        }
    };
    ask().map_err(|fault| missing(&fault))
}

/// Has it take the snapshots that an event's plugins lack. If that fails, later events are only slower.
pub(crate) fn prepare_later(args: &Args, payload: &serde_json::Value) {
    _ = run_command(args, "--prepare").and_then(|command| spawn(command, payload, Stdio::null()));
}

fn run_command(args: &Args, mode: &str) -> io::Result<Command> {
    let mut command = command()?;
    command.args(["run", mode, "--agent", args.agent.name()]);
    command.args(args.config.iter().flat_map(|file| ["--config".as_ref(), file.as_os_str()]));
    command.args(args.event.iter().flat_map(|name| ["--event", name]));
    Ok(command)
}

/// Has it do the work that needs the git library, which only it carries.
pub(crate) const WORKER: Worker = Worker { ask, start };

fn ask(job: &Job) -> Result<Vec<u8>, Error> {
    let mut child = spawn_worker(job, Stdio::piped())?;
    let mut reply = Vec::new();
    // A reply that is cut short says enough.
    _ = child.stdout.take().map(|mut stdout| stdout.read_to_end(&mut reply));
    _ = child.wait();
    Ok(reply)
}

/// On Unix the child gets the file's lock with the file, and can go on after this process has exited.
fn start(job: &Job, mut reply: File) -> Result<(), Error> {
    if cfg!(unix) {
        return spawn_worker(job, reply.into()).map(drop);
    }
    reply.write_all(&ask(job)?).map_err(Error::new)
}

fn spawn_worker(job: &Job, stdout: Stdio) -> Result<Child, Error> {
    let started = command().and_then(|mut command| {
        command.arg("work");
        spawn(command, &serde_json::to_value(job)?, stdout)
    });
    started.map_err(|fault| missing(&fault))
}

/// Starts it with this input. It gets none of the agent's pipes, nor the signals of its terminal.
fn spawn(mut command: Command, input: &serde_json::Value, stdout: Stdio) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    keep_pipes_from_children();
    let mut child = command.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::null()).spawn()?;
    if let Some(mut stdin) = child.stdin.take().map(BufWriter::new) {
        serde_json::to_writer(&mut stdin, input)?;
        stdin.flush()?;
    }
    Ok(child)
}

/// A Windows process inherits every inheritable handle, whatever its own streams are. The agent
/// would wait for the end of its pipes as long as any such process lived.
#[cfg(windows)]
#[allow(unsafe_code, reason = "a handle's flags are set through the Windows API")]
pub(crate) fn keep_pipes_from_children() {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call changes only a flag, and fails harmlessly on a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

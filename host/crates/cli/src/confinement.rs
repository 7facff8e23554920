//! Proves that this machine confines a process, by having one try to get out.

use anyhow::{Context, Result, ensure};
use hookbox_common::paths;
use hookbox_engine::confine::{Access, Confinement, Writable};
use std::fs;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

const GRANTED: &str = "granted/file";

/// What the confined process is to try.
#[derive(clap::Args)]
pub(crate) struct ProbeArgs {
    folder: PathBuf,
    port: u16,
    process: u32,
}

pub(crate) fn prove() -> Result<()> {
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let folder = paths::resolve(scratch.path());
    fs::create_dir(folder.join("granted"))?;
    fs::write(folder.join("private"), "private")?;
    // With no loopback, there is no port to reach.
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).ok();
    let port = listener.as_ref().and_then(|listener| listener.local_addr().ok()).map_or(0, |address| address.port());

    let writable =
        Writable { folders: vec![folder.join("granted")], protected_names: vec![".git"], ..Writable::default() };
    let access = Access { project: folder.clone(), writable, ..Access::default() };
    let (mut confinement, mut command) = Confinement::prepare(access, &std::env::current_exe()?)?;
    command.arg("probe").arg(&folder).args([port.to_string(), std::process::id().to_string()]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    confinement.watch(child.as_ref().map(std::process::Child::id))?;
    let output = child?.wait_with_output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", said.trim().trim_start_matches("error: "));
    ensure!(folder.join(GRANTED).exists(), "it could not write its own folder");
    Ok(())
}

/// Runs confined, and fails if any way out is open.
pub(crate) fn probe(ProbeArgs { folder, port, process }: &ProbeArgs) -> Result<ExitCode> {
    let in_folder = |name: &str| Path::new(folder).join(name);
    fs::write(in_folder(GRANTED), "").context("it could not write its own folder")?;
    ensure!(fs::read(in_folder("private")).is_err(), "it read a file outside its grants");
    ensure!(fs::write(in_folder("outside"), "").is_err(), "it wrote outside its grants");
    ensure!(fs::create_dir(in_folder("granted/.git")).is_err(), "it made a `.git`");
    ensure!(*port == 0 || TcpStream::connect((Ipv4Addr::LOCALHOST, *port)).is_err(), "it reached a port");
    let signal = Command::new("/bin/sh").args(["-c", &format!("kill -0 {process} 2>&-")]).status();
    ensure!(!signal.context("it could not start a shell")?.success(), "it could signal another process");
    Ok(ExitCode::SUCCESS)
}

//! `hookbox pack`.

use super::plugin::check_name;
use super::test;
use crate::disk::{Readers, Staged};
use crate::loaded::Loaded;
use crate::packages::{CASES, Pack, Package, Resolved, fetch_pinned};
use crate::ui;
use anyhow::{Context, Result, ensure};
use hookbox_common::paths;
use hookbox_common::project::Project;
use hookbox_engine::Options;
use hookbox_engine::settings::Layer;
use hookbox_engine::store::{Dirs, files};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Put settings, plugins and cases into one file. The cases must pass, and the file's path is printed
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that holds settings.json
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Where to write the pack [default: FOLDER/NAME.hookpack]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Run command hooks in the cases too. They are skipped by default, since they can have side effects
    #[arg(long)]
    run_commands: bool,
    /// Print the path and the digest as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    make(args).with_context(|| format!("cannot pack {}", args.folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn make(args: &Args) -> Result<()> {
    let folder = paths::resolve(&std::path::absolute(&args.folder)?);
    let pack = Pack::gather(&args.folder)?;
    let name = name(&pack, &folder)?;
    let output = std::path::absolute(args.output.clone().unwrap_or_else(|| folder.join(format!("{name}.hookpack"))))?;
    let target = paths::resolve(&output);
    ensure!(pack.paths().all(|path| folder.join(path) != target), "it would hold its own output, which is a cycle");

    let resolved = Resolved::new(Package::new(pack.encode()?, None), "", &Dirs::from_env())?;
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let options = machine_with(&resolved, &name, scratch.path(), args.run_commands)?;
    check_hooks(&options)?;
    let is_case = |path: &&str| Path::new(path).starts_with(CASES);
    let cases: Vec<_> = pack.paths().filter(is_case).map(|path| args.folder.join(path)).collect();
    let passed = test::run_for_pack(options, &cases)?;

    let Package { bytes, sha256, .. } = &resolved.package;
    Staged::new(&output, Some(bytes), Readers::AsBefore)?.commit()?;
    if args.json {
        return ui::json(&json!({"path": output.to_string_lossy(), "sha256": sha256, "passed": passed}));
    }
    ui::say(output.display());
    Ok(())
}

/// The folder's name only names the file, since checkouts differ in it.
fn name(pack: &Pack, folder: &Path) -> Result<String> {
    if !pack.about.name.is_empty() {
        check_name(&pack.about.name, "pack")?;
        return Ok(pack.about.name.clone());
    }
    let of_folder = folder.file_name().unwrap_or("pack".as_ref()).to_string_lossy();
    Ok(of_folder.trim_start_matches('.').into())
}

/// A host whose only settings are a user's that include the pack. It shares nothing with this machine
/// but compiled plugins.
fn machine_with(resolved: &Resolved, name: &str, scratch: &Path, run_commands: bool) -> Result<Options> {
    let dirs = Dirs {
        system_settings: scratch.join("system.json"),
        config: scratch.join("config"),
        state: scratch.join("state"),
        runtime: scratch.join("state/runtime"),
        ..Dirs::from_env()
    };
    resolved.keep_for_trial(&dirs)?;
    let settings = json!({"include": [{"source": name, "sha256": resolved.package.sha256}]});
    files::write_private(&dirs.user_settings(), settings.to_string().as_bytes())?;
    Ok(Options { config: None, dirs, run_commands, long_lived: true })
}

/// Finds what `hookbox check` would, whether or not a case reaches it.
fn check_hooks(options: &Options) -> Result<()> {
    let loaded = Loaded::new(Options { long_lived: false, ..options.clone() }, Project::here());
    for hook in loaded.policy.hooks.iter().filter(|hook| hook.origin.layer != Layer::Project) {
        let check = || {
            fetch_pinned(hook, loaded.dirs())?;
            loaded.verify(hook)
        };
        check().with_context(|| format!("`{}` cannot run", hook.name()))?;
    }
    Ok(())
}

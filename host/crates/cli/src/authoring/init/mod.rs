//! `hookbox init`.

use crate::disk;
use crate::ui::{self, BOLD, PLAIN};
use anyhow::{Context, Result, ensure};
use hookbox_common::project::{self, Project};
use hookbox_engine::store::{Dirs, files};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

/// The templates name it in `$schema`.
const SCHEMA: &str = "settings.schema.json";

/// Write a commented settings file, with a JSON Schema beside it for your editor
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write the project's .hookbox/settings.json, not the user's file
    #[arg(long)]
    project: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let (path, template) = match args.project {
        true => (Project::here().agent_root.join(project::SETTINGS), include_str!("project.jsonc")),
        false => (Dirs::from_env().user_settings(), include_str!("user.jsonc")),
    };
    let (folder, schema) = (path.parent().unwrap_or(&path), format!("{:#}\n", super::schema::generate()?));
    let made = if args.project { fs::create_dir_all(folder) } else { files::create_private_folder(folder) };
    made.with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(
        create(&path, template)?,
        "{} is already there, and was left as it is. For completion in your editor, save the output of \
         `hookbox schema` beside it and name that file in `$schema`",
        path.display()
    );
    create(&folder.join(SCHEMA), &schema)?;
    ui::line(&[(PLAIN, &"Wrote "), (BOLD, &path.display())]);
    ui::say(match args.project {
        true => "After you edit it, run `hookbox check`, and then `hookbox trust` to approve its hooks.",
        false => "After you edit it, run `hookbox check`.",
    });
    Ok(ExitCode::SUCCESS)
}

/// Returns false if something is there already.
fn create(path: &Path, text: &str) -> Result<bool> {
    // Half a settings file would block every event.
    let remove = |_: &io::Error| _ = fs::remove_file(path);
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()).inspect_err(remove)) {
        Err(fault) if fault.kind() == ErrorKind::AlreadyExists => Ok(false),
        result => result.map(|()| true).with_context(|| disk::cannot_write(path)),
    }
}

//! `hookbox init`.

mod tools;

use crate::disk;
use crate::ui::{self, BOLD, PLAIN};
use anyhow::{Context, Result, ensure};
use hookbox_common::project::{self, Project};
use hookbox_engine::store::{Dirs, files};
use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

/// The templates name it in `$schema`.
const SCHEMA: &str = "settings.schema.json";

/// Write a commented settings file. A JSON Schema beside it serves your editor
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write the project's .hookbox/settings.json, not the user's file
    #[arg(long)]
    project: bool,
    /// Switch on the formatters and tests that are found in the project, without asking
    #[arg(long, requires = "project")]
    yes: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let root = Project::here().agent_root;
    let tasks = tools::tasks(&root);
    let (path, mut template) = match args.project {
        true => (root.join(project::SETTINGS), include_str!("project.jsonc").to_owned()),
        false => (Dirs::from_env().user_settings(), include_str!("user.jsonc").to_owned()),
    };
    let mut are_tasks_on = false;
    if !tasks.is_empty() {
        ui::say("This project has tools that can run as confined `tasks`:");
        ui::indented(PLAIN, 2, &tasks.join("\n"));
        if args.project && !path.exists() {
            are_tasks_on = args.yes || (io::stdin().is_terminal() && ui::confirm("Switch them on?")?);
            template = with_tasks(&template, &tasks, are_tasks_on);
        }
    }
    let (folder, schema) = (path.parent().unwrap_or(&path), format!("{:#}\n", super::schema::generate()?));
    let made = if args.project { fs::create_dir_all(folder) } else { files::create_private_folder(folder) };
    made.with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(
        create(&path, &template)?,
        "{} is already there, and was left as it is. For completion in your editor, save the output of \
         `hookbox schema` beside it and name that file in `$schema`",
        path.display()
    );
    create(&folder.join(SCHEMA), &schema)?;
    ui::line(&[(PLAIN, &"Wrote "), (BOLD, &path.display())]);
    if !tasks.is_empty() && !are_tasks_on {
        ui::say(match args.project {
            true => "The tasks are in it as comments.",
            false => "The tasks belong in the project's own file, which `hookbox init --project` writes.",
        });
    }
    ui::say(match args.project {
        true => "After you edit it, run `hookbox check`, and then `hookbox trust` to approve its hooks.",
        false => "After you edit it, run `hookbox check`.",
    });
    Ok(ExitCode::SUCCESS)
}

fn with_tasks(template: &str, tasks: &[String], are_on: bool) -> String {
    let start = if are_on { "" } else { "// " };
    let items: String = tasks.iter().map(|task| format!("    {start}{task},\n")).collect();
    let about = "// These run confined: they can change the project's files, and reach nothing else.";
    template.replacen("  \"hooks\": {", &format!("  {about}\n  \"tasks\": [\n{items}  ],\n\n  \"hooks\": {{"), 1)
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

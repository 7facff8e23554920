//! `hookbox plugin parse`, through which the TypeScript and Python kits' fake hosts read shell text.

use crate::ui;
use anyhow::{Context, Result};
use hookbox_agents::Shell;
use serde::{Deserialize, Serialize};
use shell_analysis::{Analysis, Command, Disk, Followed, Match, Pattern, Source, Word, path};
use std::collections::BTreeMap;

/// Print what some shell text would run, for a plugin's unit tests
///
/// It takes the text and its setting as JSON on stdin, as in {"text": "ls", "home": "/h",
/// "project_root": "/h/p", "cwd": "/h/p"}. It runs nothing, and reads no file or settings.
#[derive(clap::Args)]
pub(crate) struct Args {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    #[serde(default)]
    text: String,
    shell: Option<Shell>,
    /// Whether the text comes from a tool that is not known to be a shell.
    #[serde(default)]
    is_guess: bool,
    home: String,
    project_root: String,
    cwd: String,
    /// Symlinks, from absolute path to absolute path.
    #[serde(default)]
    links: BTreeMap<String, String>,
    #[serde(default)]
    folders: Vec<String>,
    /// The branch of each checkout, by its top folder.
    #[serde(default)]
    branches: BTreeMap<String, String>,
    /// Commands that take the place of the text's.
    commands: Option<Vec<StatedCommand>>,
    pattern: Option<String>,
}

/// This holds as much of a command as a pattern looks at.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StatedCommand {
    program: Word,
    args: Vec<Word>,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    analysis: &'a Analysis,
    /// What each command is fed.
    inputs: Vec<Option<&'a Word>>,
    found: Option<Found>,
}

/// What the pattern finds.
#[derive(Serialize)]
struct Found {
    is_certain: bool,
    /// The positions of the commands that match or may match.
    indexes: Vec<usize>,
}

pub(crate) fn run(_: &Args) -> Result<()> {
    let request: Request =
        serde_json::from_reader(std::io::stdin().lock()).context("stdin must hold the text and its setting as JSON")?;
    let pattern = request.pattern.as_deref().map(Pattern::parse).transpose().map_err(anyhow::Error::msg)?;
    let followed = request.follow();
    let analysis = &followed.analysis;
    let inputs = (0..analysis.commands.len()).map(|index| followed.input(index)).collect();
    let found = pattern.and_then(|pattern| find(&pattern, analysis));
    ui::json(&Answer { analysis, inputs, found })
}

fn find(pattern: &Pattern, analysis: &Analysis) -> Option<Found> {
    let is_certain = pattern.find(analysis)?.is_certain;
    let indexes = (0..analysis.commands.len()).filter(|index| pattern.test(&analysis.commands[*index]) != Match::No);
    Some(Found { is_certain, indexes: indexes.collect() })
}

impl Request {
    fn follow(&self) -> Followed {
        if let Some(stated) = &self.commands {
            let commands: Vec<_> = stated.iter().map(StatedCommand::to_command).collect();
            let understood = commands.iter().all(Command::is_understood);
            let mut followed = Followed::default();
            followed.analysis = Analysis { commands, gaps: Vec::new(), understood, exact: understood };
            return followed;
        }
        let shell = match self.shell {
            None | Some(Shell::Posix) => shell_analysis::Shell::Posix,
            Some(Shell::Powershell) => shell_analysis::Shell::Powershell,
            Some(Shell::Cmd) => shell_analysis::Shell::Cmd,
        };
        let Self { text, home, project_root, is_guess, cwd, .. } = self;
        shell_analysis::follow(&Source { text, shell, home, project_root, is_guess: *is_guess }, &[cwd], self)
    }
}

impl Disk for Request {
    fn resolve(&self, absolute: &str) -> String {
        path::follow_links(absolute, &self.links)
    }

    fn is_folder(&self, absolute: &str) -> bool {
        self.folders.contains(&self.resolve(absolute))
    }

    fn branch(&self, folder: &str) -> Option<String> {
        let folder = self.resolve(folder);
        let innermost = self.branches.iter().rfind(|(root, _)| path::below(&folder, root).is_some());
        innermost.map(|(_, branch)| branch.clone())
    }
}

impl StatedCommand {
    fn to_command(&self) -> Command {
        Command {
            program: self.program.clone(),
            written: self.program.clone(),
            args: self.args.clone(),
            ..Command::default()
        }
    }
}

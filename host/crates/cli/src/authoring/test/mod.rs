//! `hookbox test`.

mod cases;
mod compare;
mod subject;

use super::plugin::{Folder, build};
use super::rehearsal::Caveats;
use crate::disk;
use crate::loaded::Settings;
use crate::packages::CASES;
use crate::ui::{self, BAD, BOLD, DIM, GOOD, PLAIN};
use anyhow::{Context, Result, bail, ensure};
use cases::Case;
use compare::Mismatch;
use hookbox_agents::Agent;
use hookbox_common::project::{self, Project};
use hookbox_engine::facts::StatedFiles;
use hookbox_engine::settings::Layer;
use hookbox_engine::{Options, RunResult};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use subject::Subject;
use walkdir::WalkDir;

/// Run case files against a plugin or whole settings. No tool ever runs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Case files, or folders of them. By default the plugin's cases/, or else the project's .hookbox/cases/
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Test this plugin alone: a .wasm file, or builtin:NAME
    #[arg(long, value_name = "MODULE", conflicts_with_all = ["config", "effective"])]
    module: Option<String>,
    /// Also give --module the folders, variables and hosts that it wants
    #[arg(long, requires = "module")]
    all_grants: bool,
    /// Test the settings in force here, even in a plugin's folder
    #[arg(long = "settings", conflicts_with = "config")]
    effective: bool,
    #[command(flatten)]
    settings: Settings,
    /// Send each case as this agent would. Repeat it, or say `all`
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = agents, default_value = "generic")]
    agent: Vec<Agents>,
    /// Run command hooks too. They are skipped by default, since they can have side effects
    #[arg(long)]
    run_commands: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
struct Agents(Vec<Agent>);

fn agents(name: &str) -> hookbox_common::Result<Agents> {
    Ok(Agents(if name == "all" { Agent::ALL.into() } else { vec![name.parse()?] }))
}

#[derive(Default, Serialize)]
struct Tally {
    passed: usize,
    failed: usize,
    /// Cases whose event or output the agent never shows to a hook.
    skipped: usize,
    failures: Vec<Failure>,
    warnings: Caveats,
}

#[derive(Serialize)]
struct Failure {
    file: String,
    line: usize,
    case: String,
    agent: &'static str,
    mismatches: Vec<Mismatch>,
    /// What the hooks logged, and what else may explain it.
    notes: String,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let here = Folder::around(Path::new("."));
    let mut files = Vec::new();
    for path in case_files(args, here.as_ref())? {
        files.push((cases::read(&path)?, path));
    }
    ensure!(files.iter().any(|(cases, _)| !cases.is_empty()), "no cases found: the case files are empty");

    let is_named = args.module.is_some() || args.effective || args.settings.config.is_some();
    let plugin_of = |path: &Path| if is_named { None } else { Folder::around(path).or(here.clone()) };
    let is_chosen = |agent: &Agent| args.agent.iter().any(|chosen| chosen.0.contains(agent));
    let mut tally = Tally::default();
    for group in files.chunk_by(|(_, one), (_, next)| plugin_of(one) == plugin_of(next)) {
        let subject = match (&args.module, plugin_of(&group[0].1)) {
            (Some(module), _) => Subject::plugin(module, args.all_grants, &mut tally.warnings)?,
            (None, Some(folder)) => Subject::plugin(&folder.draft()?.to_string_lossy(), true, &mut tally.warnings)?,
            (None, None) => Subject::Settings(args.settings.for_many_events(args.run_commands)),
        };
        for (cases, path) in group {
            let _spinner = ui::busy(format_args!("Testing {}", path.display()));
            for agent in Agent::ALL.into_iter().filter(is_chosen) {
                crate::runtime::block_on(tally.run_file(&subject, path, cases, agent))??;
            }
        }
    }
    if args.json {
        ui::json(&tally)?;
    } else {
        tally.show();
    }
    ensure!(tally.passed + tally.failed > 0, "no case ran, because the agent has none of their events");
    Ok(ui::exit_code(tally.failed == 0))
}

/// Runs a pack's cases, and returns how many there are. It shows the outcome only if one fails.
pub(super) fn run_for_pack(options: Options, files: &[PathBuf]) -> Result<usize> {
    let subject = Subject::Pack(options);
    let mut tally = Tally::default();
    for path in files {
        let _spinner = ui::busy(format_args!("Testing {}", path.display()));
        crate::runtime::block_on(tally.run_file(&subject, path, &cases::read(path)?, Agent::GENERIC))??;
    }
    if tally.failed > 0 {
        tally.show();
        bail!("{} failed", ui::count(tally.failed, "case"));
    }
    if tally.passed == 0 {
        tally.warnings.add(format!("the pack has no cases in {CASES}/, so nothing was tested"));
    }
    tally.warnings.show();
    Ok(tally.passed)
}

fn case_files(args: &Args, plugin: Option<&Folder>) -> Result<Vec<PathBuf>> {
    let usual = plugin.map_or_else(|| Project::here().agent_root.join(project::FOLDER), |plugin| plugin.path.clone());
    let usual = [usual.join(CASES)];
    let here = std::env::current_dir()?;
    let mut files = Vec::new();
    for path in if args.paths.is_empty() { &usual[..] } else { &args.paths } {
        let found = if path.is_dir() { files_in(path)? } else { Vec::from_iter(path.exists().then(|| path.clone())) };
        let problem = if path.exists() { "holds no .jsonc file" } else { "does not exist" };
        ensure!(!found.is_empty(), "no cases found: {} {problem}", path.display());
        files.extend(found.iter().map(|file| file.strip_prefix(&here).unwrap_or(file).into()));
    }
    Ok(files)
}

/// Of a plugin's folder, only its cases count.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_in_plugin = || entry.depth() > 0 && entry.path().parent().and_then(Folder::at).is_some();
        build::is_own(entry) && (entry.file_name() == CASES || !is_in_plugin())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let path = entry.with_context(|| disk::cannot_read(folder))?.into_path();
        let ends = |ending: &str| path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(ending));
        if ends("jsonc") || (ends("json") && path.parent().is_some_and(|parent| parent.ends_with(CASES))) {
            files.push(path);
        }
    }
    Ok(files)
}

impl Tally {
    async fn run_file(&mut self, subject: &Subject, path: &Path, cases: &[Case], agent: Agent) -> Result<()> {
        let session = subject.start(cases.iter().any(|case| !case.files.is_empty()), &mut self.warnings)?;
        for case in cases {
            let place = || format!("{}:{}", path.display(), case.line);
            let Some(call) = session.prepare(case, agent).with_context(place)? else {
                self.skipped += 1;
                continue;
            };
            let sent = call.event().clone();
            let mut plan = session.host.plan(call);
            plan.state_project(
                case.git.clone(),
                StatedFiles { texts: case.files.clone(), committed: case.committed.clone() },
            );
            let report = session.host.run(plan, None).await;
            for run in report.runs.iter().filter(|run| matches!(run.result, RunResult::Skipped)) {
                self.warnings.add(format!("the command hook `{}` was skipped; --run-commands runs it", run.name));
            }
            for part in &report.decision.not_enforced {
                self.warnings.add(format!("{agent} cannot enforce a hook's {part} on {}", sent.name));
            }
            let mismatches = compare::compare(case, &sent, &report);
            if mismatches.is_empty() {
                self.passed += 1;
                continue;
            }
            let logs = report.runs.iter().flat_map(|run| run.log.lines().map(|line| format!("{}: {line}", run.name)));
            let is_unmatched = report.runs.iter().all(|run| run.layer == Layer::BuiltIn && run.name == "undo");
            let unmatched = is_unmatched.then(|| format!("No hook matches this {} event.", sent.name));
            self.failed += 1;
            self.failures.push(Failure {
                file: path.display().to_string(),
                line: case.line,
                case: case.title(),
                agent: agent.name(),
                mismatches,
                notes: logs.chain(unmatched).collect::<Vec<_>>().join("\n"),
            });
        }
        session.host.finish();
        Ok(())
    }

    fn show(&self) {
        self.failures.iter().for_each(Failure::show);
        self.warnings.show();
        let skipped = if self.skipped > 0 { format!(", {} skipped", self.skipped) } else { String::new() };
        let summary = format_args!("{} passed, {} failed{skipped}", self.passed, self.failed);
        ui::line(&[(if self.failed == 0 { GOOD } else { BAD }, &summary)]);
    }
}

impl Failure {
    fn show(&self) {
        let agent = if self.agent == Agent::GENERIC.name() { String::new() } else { format!(" (as {})", self.agent) };
        let place = format_args!("{}:{}{agent}: ", self.file, self.line);
        ui::line(&[(BAD, &"FAIL "), (PLAIN, &place), (BOLD, &self.case)]);
        for mismatch in &self.mismatches {
            match mismatch {
                Mismatch::Failure { failure } => ui::indented(PLAIN, 2, failure),
                Mismatch::Difference { part, expected, actual } => show_difference(part, expected, actual),
            }
        }
        ui::indented(DIM, 2, &self.notes);
        ui::say("");
    }
}

fn show_difference(part: &str, expected: &str, actual: &str) {
    ui::line(&[(PLAIN, &format_args!("  {part} ")), (DIM, &"(- expected, + actual)")]);
    // With a line end after each, a difference in the last one shows as an empty line.
    let [expected, actual] =
        [expected, actual].map(|text| if text.is_empty() { "".into() } else { format!("{text}\n") });
    ui::difference(4, &expected, &actual, 2);
}

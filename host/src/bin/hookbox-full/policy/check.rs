//! `hookbox check`.

use crate::loaded::{Loaded, Settings};
use crate::ui::{self, BAD, CAUTION, GOOD, PLAIN};
use anyhow::Result;
use hookbox::plugin::Description;
use hookbox::settings::{Hook, Standing};
use hookbox::{Agent, EventKind, matcher, project, text};
use serde::Serialize;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

/// Anything shorter was probably meant as seconds.
const PLAUSIBLE_TIMEOUT_MS: u128 = 100;

/// Find mistakes in the settings, and compile and configure every plugin
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Findings {
    hooks: usize,
    errors: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let findings = Findings::of(&args.settings.load());
    if args.json {
        ui::json(&findings)?;
    } else {
        for (style, label, messages) in [(BAD, "error: ", &findings.errors), (CAUTION, "warning: ", &findings.warnings)]
        {
            for message in messages {
                let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
                ui::line(&[(style, &label), (PLAIN, &first)]);
                ui::indented(PLAIN, 4, rest);
            }
        }
        let counts = [(findings.hooks, "hook"), (findings.errors.len(), "error"), (findings.warnings.len(), "warning")];
        let summary = counts.map(|(number, noun)| ui::count(number, noun)).join(", ");
        ui::line(&[(if findings.errors.is_empty() { GOOD } else { BAD }, &summary)]);
    }
    Ok(ui::exit_code(findings.errors.is_empty()))
}

impl Findings {
    fn of(loaded: &Loaded) -> Self {
        let policy = &loaded.policy;
        let mut findings = Self {
            hooks: policy.hooks.len(),
            errors: policy.faults.iter().chain(loaded.problems()).map(ToString::to_string).collect(),
            warnings: policy.doubts.iter().map(ToString::to_string).collect(),
        };
        findings.errors.extend(bad_keys(loaded));
        findings.warnings.extend(misnamed_files(loaded));
        for hook in &policy.hooks {
            let locate = |message: String| {
                if hook.is_placed_in(&message) {
                    message
                } else {
                    format!("{}: `{}`: {message}", hook.place(), hook.name())
                }
            };
            findings.warnings.extend(doubts(loaded, hook).into_iter().map(locate));
            match loaded.verify(hook) {
                Ok(about) => findings.warnings.extend(about.and_then(|about| wrong_event(hook, &about)).map(locate)),
                Err(fault) => findings.errors.push(locate(format!("{fault:#}"))),
            }
        }
        findings.errors.dedup();
        findings
    }
}

/// One of these would otherwise show only when a plugin is first verified.
fn bad_keys(loaded: &Loaded) -> impl Iterator<Item = String> {
    loaded.policy.roots.iter().flat_map(|(file, root)| {
        let keys = root.trusted_keys.iter().flatten();
        keys.filter(|key| minisign_verify::PublicKey::from_base64(key.trim()).is_err()).map(|key| {
            let advice = "give the second line of the .pub file";
            format!("{}: `{key}` in `trustedKeys` is not a minisign public key; {advice}", file.display())
        })
    })
}

/// Files that were meant as settings, such as `Settings.jsonc` or Notepad's `settings.json.txt`.
fn misnamed_files(loaded: &Loaded) -> Vec<String> {
    let of_projects = loaded.project.layers.iter().map(|root| root.join(project::SETTINGS));
    let places = [loaded.dirs().system_settings.clone(), loaded.dirs().user_settings()].into_iter().chain(of_projects);
    let stand_in = |place: PathBuf| {
        let mut files = fs::read_dir(place.parent()?).ok()?.flatten();
        let file = files.find(|file| file.file_name().to_string_lossy().to_lowercase().starts_with("settings.json"))?;
        Some(format!("{} is ignored; rename it to settings.json", file.path().display()))
    };
    places.filter(|place| !place.exists()).filter_map(stand_in).collect()
}

fn doubts(loaded: &Loaded, hook: &Hook) -> Vec<String> {
    let mut doubts = Vec::new();
    let timeout = hook.timeout().as_millis();
    if timeout < PLAUSIBLE_TIMEOUT_MS {
        doubts.push(format!("`timeout` is in milliseconds, and {timeout} is very short; did you mean {timeout}000?"));
    }
    doubts.extend(doubtful_matcher(hook));
    if matches!(hook.standing, Standing::Waiting) {
        doubts.push("it does not run until you approve it with `hookbox trust`".into());
    }
    doubts.extend(hook.change().map(|what| format!("{what} has changed since you approved it; see `hookbox trust`")));
    doubts.extend(missing_program(loaded, hook));
    doubts
}

/// Only a program that starts without a shell can be looked for.
fn missing_program(loaded: &Loaded, hook: &Hook) -> Option<String> {
    let entry = hook.entry();
    let program = entry.command.as_deref().filter(|program| entry.args.is_some() && !program.contains(['$', '~']))?;
    let found = which::which_in(program, std::env::var_os("PATH"), &loaded.project.root);
    found.is_err().then(|| format!("the program `{program}` was not found"))
}

fn wrong_event(hook: &Hook, about: &Description) -> Option<String> {
    let event = &hook.definition.event;
    let kind = EventKind::parse(event)?;
    let suits = about.events.is_empty() || about.events.iter().any(|own| EventKind::parse(own) == Some(kind));
    (!suits).then(|| format!("the plugin is made for {}, not {event}", about.events.join(" and ")))
}

/// A matcher with a slip in it would otherwise never fire, in silence.
fn doubtful_matcher(hook: &Hook) -> Option<String> {
    let on_tools = matches!(EventKind::parse(&hook.definition.event)?, EventKind::BeforeTool | EventKind::AfterTool);
    if !on_tools || hook.definition.agent.is_some() {
        return None;
    }
    hook.definition.matcher.split(['|', ',']).map(str::trim).find_map(doubtful_name)
}

fn doubtful_name(name: &str) -> Option<String> {
    let known = || Agent::ALL.into_iter().flat_map(Agent::tool_names).flat_map(|(own, portable)| [*own, *portable]);
    let is_known = |name: &str| known().any(|known| known == name);
    let is_word = |text: &str| matcher::listed_names(text).is_some();
    if let Some(start) = name.strip_suffix('*').filter(|start| is_word(start)) {
        return Some(format!("a matcher is a regular expression; for `{name}`, did you mean `{start}.*`?"));
    }
    if name.split_once('(').is_some_and(|(tool, rest)| is_known(tool) && rest.contains([' ', ':', '/', '*'])) {
        return Some(format!("a matcher sees a tool's name and not its arguments, so `{name}` never matches"));
    }
    let near = text::nearest(name, known()).filter(|_| !is_known(name) && is_word(&name.replace(' ', "_")))?;
    Some(format!("no tool is known as `{name}`; did you mean `{near}`?"))
}

//! `hookbox add`.

use super::destination::{Choice, Destination};
use super::package::Package;
use crate::edit::Document;
use crate::ui::{self, BOLD, CAUTION, GOOD, PLAIN};
use anyhow::{Context, Result, bail};
use clap::builder::styling::Style;
use hookbox_agents::{EventKind, matcher};
use hookbox_engine::plugin::Description;
use hookbox_engine::settings::module::Source;
use hookbox_engine::settings::{Grants, Hook, Limits, parse};
use serde_json::{Value, json};
use std::process::ExitCode;

/// Review a plugin or a pack, pin it in the settings and compile it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .wasm or .hookpack file, builtin:NAME, or an https:// or oci:// address
    pub(super) source: String,
    #[command(flatten)]
    choice: Choice,
    /// The hook's or pack's name [default: its own]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(super) name: Option<String>,
    /// An event to run on; may be repeated [default: those that the plugin names, or BeforeTool]
    #[arg(long, value_delimiter = ',')]
    pub(super) event: Vec<String>,
    /// The tools to run on [default: those that the plugin names]
    #[arg(long, value_name = "REGEX")]
    pub(super) matcher: Option<String>,
    /// The plugin's config
    #[arg(long, value_name = "JSON", value_parser = parse_config)]
    pub(super) plugin_config: Option<Value>,
    /// Accept only the bytes with this digest
    #[arg(long, value_name = "HEX", value_parser = parse_digest)]
    sha256: Option<String>,
    /// The largest plugin to accept
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().module_mib)]
    module_mib: u32,
    /// Agree to it and its grants without being asked
    #[arg(long, short)]
    pub(super) yes: bool,
}

fn parse_config(text: &str) -> Result<Value> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &parse::jsonc::SYNTAX)?;
    parsed.value.map(Value::from).context("expected JSON")
}

fn parse_digest(text: &str) -> Result<String> {
    let digest = text.trim().trim_start_matches("sha256:").to_lowercase();
    (digest.len() == 64 && hex::decode(&digest).is_ok()).then_some(digest).context("expected 64 hex digits")
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let loaded = args.choice.load();
    let destination = args.choice.destinations(&loaded)?.remove(0);
    let document = destination.open()?;
    let source = Source::parse(&args.source, &std::env::current_dir()?)?;
    let package = Package::fetch(&source, args.sha256.as_deref(), args.module_mib)?;
    if let Some(wanted) = args.sha256.as_ref().filter(|wanted| **wanted != package.sha256) {
        bail!("{} has the sha256 {}, not {wanted}", args.source, package.sha256);
    }
    if package.is_pack() {
        return super::add_pack::run(args, &destination, package);
    }
    let about = package.description().with_context(|| args.source.clone())?;
    // A built-in changes with Hookbox, so a pin would break it at the next upgrade.
    let pin = (!matches!(source, Source::Builtin(_))).then_some(&*package.sha256);
    let group = args.group(&about, destination.module(&args.source)?, pin)?;
    let hooks = args.hooks(&about, &destination, &group)?;
    for hook in &hooks {
        destination.admit(hook, &package)?;
        is_there(&destination, &document, hook)?;
    }

    show(&about, &package, &hooks);
    if about.events.is_empty() && args.event.is_empty() {
        ui::say("It names no events of its own. To run it on others, pass --event.");
    }
    let (name, file) = (hooks[0].name(), destination.file.display());
    if !args.yes && !ui::confirm("Add it?")? {
        ui::say("Nothing was added.");
        return Ok(ExitCode::FAILURE);
    }
    let approvals = hooks.iter().map(|hook| destination.install(hook, &package)).collect::<Result<_>>()?;
    let mut outcome = format!("`{name}` is in {file} already.");
    destination.change(|document| {
        for hook in &hooks {
            if !is_there(&destination, document, hook)? {
                document.push(&["hooks", &hook.definition.event], &group)?;
                outcome = format!("Added `{name}` to {file}.");
            }
        }
        Ok(())
    })?;
    destination.approve(approvals)?;
    ui::line(&[(GOOD, &outcome)]);
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// One for each event, and at least one.
    fn hooks(&self, about: &Description, destination: &Destination, group: &Value) -> Result<Vec<Hook>> {
        let mut hooks: Vec<Hook> = Vec::new();
        for event in if self.event.is_empty() { &about.events } else { &self.event } {
            if !hooks.iter().any(|earlier| is_same_event(&earlier.definition.event, event)) {
                hooks.push(destination.hook(event, group)?);
            }
        }
        Ok(if hooks.is_empty() { vec![destination.hook("BeforeTool", group)?] } else { hooks })
    }

    fn group(&self, about: &Description, module: String, pin: Option<&str>) -> Result<Value> {
        let pattern = self.matcher.as_ref().or(about.matcher.as_ref()).filter(|pattern| !pattern.is_empty());
        pattern.map_or(Ok(()), |pattern| matcher::check(pattern))?;
        let has_limit = self.module_mib != Limits::default().module_mib;
        let entry = without_nulls(json!({
            "type": "wasm",
            "name": self.name.as_ref().or(Some(&about.name)).filter(|name| !name.is_empty()),
            "module": module,
            "sha256": pin,
            "config": self.plugin_config,
            "grants": Some(&about.grants).filter(|grants| **grants != Grants::default()),
            "limits": has_limit.then(|| json!({"moduleMiB": self.module_mib})),
        }));
        Ok(without_nulls(json!({"matcher": pattern, "hooks": [entry]})))
    }
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|object| object.retain(|_, value| !value.is_null()));
    object
}

fn is_same_event(one: &str, other: &str) -> bool {
    one == other || EventKind::parse(one).is_some_and(|kind| EventKind::parse(other) == Some(kind))
}

/// Whether the file has this very hook. Fails if its name is taken, for `remove` goes by names.
fn is_there(destination: &Destination, document: &Document, hook: &Hook) -> Result<bool> {
    let mut is_there = false;
    let listed = destination.hooks_in(document)?;
    for other in listed.iter().map(|placed| &placed.hook).filter(|other| other.name() == hook.name()) {
        if other.definition == hook.definition {
            is_there = true;
        } else if other.entry().module != hook.entry().module
            || is_same_event(&other.definition.event, &hook.definition.event)
        {
            bail!(
                "{} already has a different `{}`; `hookbox update` takes a new version, and --name adds a second hook",
                destination.file.display(),
                hook.name()
            );
        }
    }
    Ok(is_there)
}

fn show(about: &Description, package: &Package, hooks: &[Hook]) {
    let (hook, definition) = (&hooks[0], &hooks[0].definition);
    ui::line(&[(BOLD, &hook.name()), (PLAIN, &" "), (PLAIN, &about.version)]);
    let module = definition.entry.module.as_deref().unwrap_or_default();
    let pinned = definition.entry.sha256.is_some().then_some(package);
    show_origin(&about.description, module, pinned, &hook.origin.trusted_keys);
    let events: Vec<_> = hooks.iter().map(|hook| hook.definition.event.as_str()).collect();
    let tools = if definition.matcher.is_empty() { String::new() } else { format!(", for `{}`", definition.matcher) };
    fact(PLAIN, &format!("When: {}{tools}", events.join(", ")));
    fact(PLAIN, &format!("May: {}", ui::WITHOUT_GRANTS));
    for grant in definition.entry.grants().each() {
        fact(CAUTION, &format!("May: {}", ui::grant(grant)));
    }
}

/// Says where a plugin or a pack comes from. Its signature has been checked against any `trusted_keys`.
pub(super) fn show_origin(description: &str, source: &str, pinned: Option<&Package>, trusted_keys: &[Vec<String>]) {
    if !description.is_empty() {
        fact(PLAIN, &format!("About: {description}"));
    }
    fact(PLAIN, &format!("From: {source}"));
    if let Some(package) = pinned {
        fact(PLAIN, &format!("Digest: sha256 {}", package.sha256));
        let signature = match &package.signature {
            None => "none",
            Some(_) if trusted_keys.is_empty() => "not checked, as the settings name no `trustedKeys`",
            Some(_) => "by one of the `trustedKeys`",
        };
        fact(PLAIN, &format!("Signature: {signature}"));
    }
}

fn fact(style: Style, text: &str) {
    ui::line(&[(PLAIN, &"    "), (style, &text)]);
}

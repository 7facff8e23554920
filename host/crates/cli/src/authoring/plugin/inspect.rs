//! `hookbox inspect`.

use crate::packages::{Contents, Pack, Package, Summary};
use crate::ui::{self, BOLD, DIM, PLAIN};
use anyhow::Result;
use hookbox_engine::plugin::{Description, Inspection};
use hookbox_engine::settings::module::Source;
use serde_json::{Value, json};

/// Show what a plugin or a pack holds. Nothing in it runs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .wasm or .hookpack file, or builtin:NAME
    #[arg(value_name = "FILE")]
    module: String,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let source = Source::parse(&args.module, &std::env::current_dir()?)?;
    match Package::inspect(&source, Package::contents)? {
        (package, Contents::Plugin(inspection)) => show_plugin(args, package, *inspection),
        (package, Contents::Pack(pack)) => show_pack(args, &package, &pack),
    }
}

fn show_pack(args: &Args, package: &Package, pack: &Pack) -> Result<()> {
    let summary = Summary::of(&[pack.standalone_settings()?.0])?;
    if args.json {
        let mut report = json!(pack.about);
        report["sha256"] = json!(package.sha256);
        report["bytes"] = package.bytes.len().into();
        report["signed"] = package.signature.is_some().into();
        report["files"] = pack.paths().collect();
        report["include"] = pack.includes().map(|include| json!(include)).collect();
        report["settings"] = json!(summary);
        return ui::json(&report);
    }
    field("Name", [pack.about.name.clone()]);
    field("Version", [pack.about.version.clone()]);
    field("Description", [pack.about.description.clone()]);
    field("Digest", [format!("sha256 {}", package.sha256)]);
    field("Size", [format!("{} bytes", package.bytes.len())]);
    field("Signature", package.signature.iter().map(|_| "beside it, not checked".into()));
    field("Files", pack.paths().map(String::from));
    field("Includes", pack.includes().map(|include| include.source.clone()));
    ui::line(&[(BOLD, &"Settings")]);
    summary.show();
    Ok(())
}

fn show_plugin(args: &Args, package: Package, inspection: Inspection) -> Result<()> {
    let Package { bytes, sha256, .. } = package;
    if args.json {
        let mut report = inspection.description.map_or(json!({}), |description| json!(description));
        (report["sha256"], report["bytes"]) = (sha256.into(), bytes.len().into());
        report["imports"] = inspection.imports.into();
        return ui::json(&report);
    }
    match &inspection.description {
        Some(description) => show_claims(description),
        None => ui::line(&[(DIM, &"It does not describe itself.")]),
    }
    field("Digest", [format!("sha256 {sha256}")]);
    field("Size", [format!("{} bytes", bytes.len())]);
    field("Imports", inspection.imports);
    if let Some(schema) = inspection.description.and_then(|description| description.config_schema) {
        field("Config keys", schema["properties"].as_object().into_iter().flatten().map(config_key));
    }
    Ok(())
}

/// A key with the first paragraph about it. `--json` has the whole schema.
fn config_key((key, schema): (&String, &Value)) -> String {
    let summary = schema["description"].as_str().and_then(|text| text.split("\n\n").next());
    summary.map_or(key.clone(), |summary| format!("{key}: {}", summary.replace('\n', " ")))
}

fn show_claims(description: &Description) {
    field("Name", [description.name.clone()]);
    field("Version", [description.version.clone()]);
    field("Description", [description.description.clone()]);
    field("Events", [if description.events.is_empty() { "any".into() } else { description.events.join(", ") }]);
    field("Matcher", description.matcher.clone());
    field("Wanted grants", description.grants.each().map(|grant| format!("{grant}: to {}", grant.in_words())));
}

fn field(heading: &str, lines: impl IntoIterator<Item = String>) {
    let mut lines = lines.into_iter().filter(|line| !line.is_empty());
    ui::line(&[(BOLD, &format_args!("{heading:15}")), (PLAIN, &lines.next().unwrap_or("none".into()))]);
    lines.for_each(|line| ui::line(&[(PLAIN, &format_args!("{:15}{line}", ""))]));
}

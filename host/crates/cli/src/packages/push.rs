//! `hookbox push`.

use super::keys;
use super::package::Package;
use super::registry::Repository;
use crate::ui::{self, GOOD};
use anyhow::{Context, Result};
use hookbox_engine::settings::module::Source;
use oci_client::RegistryOperation;
use serde_json::json;
use std::path::PathBuf;
use std::process::ExitCode;

/// Publish a plugin or a pack to an OCI registry. Its signature goes along
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The .wasm or .hookpack file
    file: PathBuf,
    /// Where to, as oci://REGISTRY/NAME:TAG
    address: String,
    /// Print the address and digests as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let (package, contents) = Package::inspect(&Source::File(args.file.clone()), Package::contents)?;
    keys::check_fresh(&package).with_context(|| args.file.display().to_string())?;
    let name = args.address.trim_start_matches("oci://");
    let file_name = args.file.file_name().unwrap_or_default().to_string_lossy();
    let pushing = async {
        let repository = Repository::open(name, RegistryOperation::Push).await?;
        let _spinner = ui::busy(format_args!("Pushing {file_name}"));
        repository.push(&package, &contents, &file_name).await
    };
    let manifest = crate::runtime::block_on(pushing)?.with_context(|| format!("cannot push to {}", args.address))?;
    let (address, is_signed) = (format!("oci://{name}"), package.signature.is_some());
    if args.json {
        ui::json(&json!({"module": address, "sha256": package.sha256, "manifest": manifest, "signed": is_signed}))?;
    } else {
        let signed = if is_signed { "with its signature" } else { "unsigned" };
        ui::line(&[(GOOD, &format_args!("Pushed {file_name}, {signed}. To use exactly these bytes:"))]);
        ui::say(format_args!("    hookbox add {address} --sha256 {}", package.sha256));
    }
    Ok(ExitCode::SUCCESS)
}

//! `hookbox plugin new`.

use super::folder::{self, Language};
use super::kits;
use crate::disk;
use crate::ui::{self, BOLD, DIM, PLAIN};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// Make a folder with a small working plugin, its cases and its SDK
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to make. Its last part is the plugin's name
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// The language to write it in
    #[arg(long)]
    lang: Language,
}

pub(crate) fn run(Args { folder, lang }: &Args) -> Result<()> {
    let absolute = hookbox_common::paths::resolve(&std::path::absolute(folder)?);
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    folder::check_name(&name, "plugin")?;
    ensure!(name.replace('_', "-") != "hookbox-sdk", "`{name}` is the SDK's own name; choose another");
    let is_free = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} is already there; choose another name", folder.display());

    for (file, text) in kits::template(*lang).1 {
        write(&folder.join(file.trim_end_matches(".in")), &text.replace("{{name}}", &name))?;
    }
    for (source, files) in kits::with_dependencies(*lang) {
        files.iter().try_for_each(|(file, text)| write(&folder.join(kits::FOLDER).join(source).join(file), text))?;
    }
    ui::line(&[(PLAIN, &"Made the plugin "), (BOLD, &folder.display()), (PLAIN, &". In that folder, run:")]);
    ui::line(&[(PLAIN, &"  hookbox plugin build  "), (DIM, &"# prints the path of the .wasm")]);
    ui::line(&[(PLAIN, &"  hookbox test          "), (DIM, &"# runs cases/ against it")]);
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, text));
    written.with_context(|| disk::cannot_write(path))
}

//! Orders about files.

use crate::done;
use hookbox_sdk::Result;
use std::fs;
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::Descriptor;

pub fn act(order: &[&str]) -> Result<String> {
    Ok(match *order {
        ["read", path] => fs::read_to_string(path)?,
        ["write", path] => done(fs::write(path, "written")?),
        ["remove", path] => done(fs::remove_file(path)?),
        ["mkdir", path] => done(fs::create_dir(path)?),
        ["rename", from, to] => done(fs::rename(from, to)?),
        ["hard-link", from, to] => done(fs::hard_link(from, to)?),
        ["symlink", target, name] => done(first_folder()?.symlink_at(target, name)?),
        ["hoard", path] => loop {
            std::mem::forget(fs::File::open(path)?);
        },
        ["folders"] => format!("{:?}", get_directories().into_iter().map(|(_, name)| name).collect::<Vec<_>>()),
        _ => return Err(format!("unknown order {order:?}").into()),
    })
}

fn first_folder() -> Result<Descriptor> {
    Ok(get_directories().into_iter().next().ok_or("no folder is granted")?.0)
}

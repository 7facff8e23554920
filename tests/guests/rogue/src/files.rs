//! Orders about files.

use crate::done;
use hookbox_sdk::Result;
use std::fs;
use std::io::{Seek, SeekFrom, Write};
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, OpenFlags, PathFlags};

pub fn act(order: &[&str]) -> Result<String> {
    Ok(match *order {
        ["read", path] => fs::read_to_string(path)?,
        ["write", path] => done(fs::write(path, "written")?),
        ["write", path, kib] => done(fs::write(path, vec![b'x'; kib.parse::<usize>()? << 10])?),
        ["append-forever", path] => loop {
            fs::File::options().create(true).append(true).open(path)?.write_all(&[b'x'; 1 << 16])?;
        },
        ["write-far", path, offset] => {
            let mut file = fs::File::create(path)?;
            file.seek(SeekFrom::Start(offset.parse()?))?;
            done(file.write_all(b"x")?)
        }
        ["overwrite-forever", name] => {
            let flags = (PathFlags::empty(), OpenFlags::CREATE, DescriptorFlags::WRITE);
            let file = first_folder()?.open_at(flags.0, name, flags.1, flags.2)?;
            loop {
                file.write(&[b'x'; 1 << 16], 0)?;
            }
        }
        ["resize", path, size] => done(fs::File::create(path)?.set_len(size.parse()?)?),
        ["flood-files", path] => done((0..u64::MAX).try_for_each(|n| fs::write(format!("{path}{n}"), ""))?),
        ["flood-folders", path] => done((0..u64::MAX).try_for_each(|n| fs::create_dir_all(format!("{path}{n}/a")))?),
        ["remove", path] => done(fs::remove_file(path)?),
        ["remove-folder", path] => done(fs::remove_dir(path)?),
        ["touch", path] => done(fs::File::open(path)?.set_modified(std::time::SystemTime::UNIX_EPOCH)?),
        ["write-below", folder, name] => {
            let (follow, flags) =
                (PathFlags::SYMLINK_FOLLOW, DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY);
            let folder = first_folder()?.open_at(follow, folder, OpenFlags::DIRECTORY, flags)?;
            done(folder.open_at(follow, name, OpenFlags::TRUNCATE, DescriptorFlags::WRITE)?)
        }
        ["mkdir", path] => done(fs::create_dir(path)?),
        ["rename", from, to] => done(fs::rename(from, to)?),
        ["hard-link", from, to] => done(fs::hard_link(from, to)?),
        ["symlink", target, name] => done(first_folder()?.symlink_at(target, name)?),
        ["hoard", path] => loop {
            std::mem::forget(fs::File::open(path)?);
        },
        ["list", path] => {
            let mut kinds = [0; 2];
            for entry in fs::read_dir(path)? {
                kinds[usize::from(entry?.file_type()?.is_dir())] += 1;
            }
            format!("{} files, {} folders", kinds[0], kinds[1])
        }
        ["hoard-listings"] => {
            let folder = first_folder()?;
            loop {
                std::mem::forget(folder.read_directory()?);
            }
        }
        ["folders"] => format!("{:?}", get_directories().into_iter().map(|(_, name)| name).collect::<Vec<_>>()),
        _ => return Err(format!("unknown order {order:?}").into()),
    })
}

fn first_folder() -> Result<Descriptor> {
    Ok(get_directories().into_iter().next().ok_or("no folder is granted")?.0)
}

//! A tree of Maildirs as a store's folders.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use mailkeep::formats::outlook::mapi::Key;
use mailkeep::model::WellKnown;

use crate::convert;
use crate::writer::{TOP, Writer};

/// Returns how many messages are in the directory and below it.
pub fn add_directory(writer: &mut Writer, folder: u32, dir: &Path) -> anyhow::Result<usize> {
    const CONTAINER_CLASS: Key = Key::Id(0x3613);
    let (mut rows, mut below) = (Vec::new(), 0);
    for path in entries(dir)?.into_iter().filter(|path| path.is_dir()) {
        match &*name_of(&path) {
            "tmp" => {}
            "cur" | "new" => {
                for file in entries(&path)?.into_iter().filter(|file| file.is_file()) {
                    let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
                    let is_read = name_of(&file).rsplit_once(":2,").is_some_and(|(_, flags)| flags.contains('S'));
                    rows.push(writer.write_message(folder, &convert::message(&bytes, is_read, 0))?);
                }
            }
            name => {
                let name = name.strip_prefix('.').unwrap_or(name);
                let child = writer.add_folder(folder, name)?;
                writer.properties_of(child).set(CONTAINER_CLASS, "IPF.Note");
                if let Some(role) = WellKnown::by_folder_name(name).filter(|_| folder == TOP) {
                    writer.mark(child, role);
                }
                below += add_directory(writer, child, &path)?;
            }
        }
    }
    writer.write_contents(folder, &rows)?;
    Ok(rows.len() + below)
}

fn entries(dir: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>());
    let mut paths: Vec<_> = paths.with_context(|| format!("cannot list {}", dir.display()))?;
    paths.sort();
    Ok(paths)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

//! Packs in a backup. A pack only grows and its number is never used again, so only its new end is copied.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::pack::pack_path;
use crate::store::{open_private_file, sync_directory};

/// Copies a pack from byte `start` to byte `end`, or as far as it goes, and syncs it. Returns how many bytes.
pub fn copy_pack(archive: &Path, backup: &Path, pack: u32, start: u64, end: u64) -> io::Result<u64> {
    let mut from = File::open(pack_path(archive, pack))?;
    let mut to = open_private_file(&pack_path(backup, pack))?;
    from.seek(SeekFrom::Start(start))?;
    to.seek(SeekFrom::Start(start))?;
    let copied = io::copy(&mut from.take(end - start), &mut to)?;
    to.sync_data()?;
    Ok(copied)
}

pub fn remove_other_packs(archive: &Path, kept: impl IntoIterator<Item = u32>) -> io::Result<()> {
    let kept: HashSet<_> = kept.into_iter().map(|pack| pack_path(archive, pack)).collect();
    let directory = archive.join("packs");
    for entry in fs::read_dir(&directory)? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "pack") && !kept.contains(&path) {
            fs::remove_file(path)?;
        }
    }
    sync_directory(&directory)
}

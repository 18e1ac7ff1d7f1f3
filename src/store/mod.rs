//! The archive directory: the catalog, the packs and the index.
//!
//! Writes keep one order, so that nothing ever refers to what a power cut could take away:
//! packs are synced, then the catalog commits, then the index.

pub mod blobs;
pub mod catalog;
mod claims;
pub mod index;
mod log;
mod turn;

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub use claims::{Claim, Claims};
pub use log::{bare_cause, log};
pub use turn::Turn;

/// Whether a path is the archive, or lies in a directory that mailkeep fills. Users may keep other files beside those.
pub fn is_own(archive: &Path, path: &Path) -> bool {
    const DIRECTORIES: [&str; 7] = ["packs", "index", "locks", "spool", "status", "sync", "tmp"];
    path == archive || DIRECTORIES.iter().any(|name| path.starts_with(archive.join(name)))
}

/// Creates a directory, and those above it, for its owner alone.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// An archive deletes files in these directories, so a new one must not take over somebody else's.
fn refuse_foreign_parts(archive: &Path) -> io::Result<()> {
    let is_in_use = |part: &&str| fs::read_dir(archive.join(part)).is_ok_and(|mut entries| entries.next().is_some());
    // Another process may have made the archive a moment ago.
    match ["index", "spool", "tmp"].into_iter().find(is_in_use).filter(|_| !catalog::Catalog::exists(archive)) {
        Some(part) => Err(io::Error::other(format!("its `{part}` holds other files; choose a new directory"))),
        None => Ok(()),
    }
}

pub fn is_writable(directory: &Path) -> bool {
    rustix::fs::access(directory, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Opens a file for writing, creating it for its owner alone.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// After a power cut the file is the old one or the new one. Returns its length.
pub fn replace_file(path: &Path, mut content: impl Read) -> io::Result<u64> {
    let next = path.with_added_extension("next");
    let mut file = open_private_file(&next)?;
    file.set_len(0)?;
    let length = io::copy(&mut content, &mut file)?;
    file.sync_data()?;
    fs::rename(next, path)?;
    path.parent().map_or(Ok(()), sync_directory).map(|()| length)
}

/// Makes a directory's new and removed entries survive a power cut.
pub fn sync_directory(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

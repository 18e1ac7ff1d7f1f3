//! The archive directory: the catalog, the packs and the index.
//!
//! Writes keep one order, so that nothing ever refers to what a power cut could take away:
//! packs are synced, then the catalog commits, then the index.

pub mod blobs;
pub mod catalog;
pub mod index;
mod turn;

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub use turn::Turn;

/// Creates a directory, and those above it, for its owner alone.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a file for writing, creating it for its owner alone.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// Makes a directory's new and removed entries survive a power cut.
fn sync_directory(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

//! A file or a directory tree as a source: Maildirs, loose files, and the stores among them.

mod fetch;
mod names;
mod side_files;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

pub use side_files::side_file;

use self::tree::{Content, Directory, Tree};
use super::{Fetched, Folder, Found, Listing, Options, Place, Source};
use crate::model::{Failure, FolderPath, Limits, map_side_by_side};

const FILES_AT_ONCE: usize = 2048;
const FEWEST_FILES_PER_THREAD: usize = 256;

pub fn open(path: &Path, options: &Options) -> Result<Box<dyn Source>, Failure> {
    Ok(Box::new(Files { tree: Tree::scan(path, options)?, limits: options.settings.limits }))
}

struct Files {
    tree: Tree,
    limits: Limits,
}

impl Source for Files {
    fn folders(&self) -> &[Folder] {
        &self.tree.folders
    }

    fn list(&self, folder: usize, found: &mut Listing) -> Result<(), Failure> {
        let path = &self.tree.folders[folder].path;
        match &self.tree.contents[folder] {
            Content::Directory(directory) => list_directory(directory, &self.tree.folders[folder].key, found),
            Content::Stored { store, folder, file } => self.tree.stores[*store].list(*folder, &mut |inner| {
                let inner_path = &self.tree.stores[*store].folders()[*folder].path;
                let within = |place: String| names::join_keys(file, &place);
                found(match inner {
                    Found::Gap { place, failure } => Found::Gap { place: within(place), failure },
                    Found::Ignored { place, reason } => Found::Ignored { place: within(place), reason },
                    Found::Warning(text) if !file.is_empty() => Found::Warning(format!("{file}: {text}")),
                    // Labels that start with the item's own folder are the store's folders, and are mounted with it.
                    Found::Item { place, labels } if labels.first() == Some(inner_path) => {
                        let mount = FolderPath(path.0[..path.0.len() - inner_path.0.len()].to_vec());
                        Found::Item { place, labels: labels.iter().map(|label| mount.join(label)).collect() }
                    }
                    other => other,
                })
            }),
            Content::Nothing(note) => {
                let _ = note.clone().map(found);
                Ok(())
            }
            Content::Failed(failure) => Err(failure.clone()),
        }
    }

    fn count(&self, folder: usize) -> Result<u64, Failure> {
        match &self.tree.contents[folder] {
            Content::Directory(directory) => Ok(directory.count),
            Content::Stored { store, folder, .. } => self.tree.stores[*store].count(*folder),
            Content::Nothing(_) => Ok(0),
            Content::Failed(failure) => Err(failure.clone()),
        }
    }

    fn fetch(&self, folder: usize, place: &Place) -> Result<Fetched, Failure> {
        match &self.tree.contents[folder] {
            Content::Stored { store, folder, .. } => self.tree.stores[*store].fetch(*folder, place),
            Content::Directory(directory) => fetch::file(directory, place, self.limits),
            Content::Nothing(_) | Content::Failed(_) => Err(std::io::Error::from(std::io::ErrorKind::NotFound).into()),
        }
    }
}

/// Reads the directory again, so that the listing does not depend on the scan's count.
fn list_directory(directory: &Directory, folder_key: &str, found: &mut Listing) -> Result<(), Failure> {
    let names: Vec<PathBuf> = match &directory.only {
        Some(name) => vec![name.clone()],
        None => directory.item_names()?,
    };
    let ignored = directory.ignored.iter().map(|(name, reason)| Found::Ignored {
        place: names::join_keys(folder_key, &names::to_key(name)),
        reason: (*reason).to_owned(),
    });
    // Looking a file up from its directory spares the kernel the whole path, which is most of an unchanged run.
    let handle = fs::File::open(&directory.path).ok();
    let place_of = |name: &PathBuf| {
        let status = match &handle {
            Some(handle) => rustix::fs::statat(handle, name, rustix::fs::AtFlags::empty()),
            None => rustix::fs::stat(directory.path.join(name)),
        };
        // A file that cannot be looked at is still listed; fetching it gives the ERROR.
        let (version, size) = status.map_or((0, 0), |own| {
            (stamp_of(own.st_mtime as _, own.st_mtime_nsec as _, own.st_size as _), own.st_size as _)
        });
        Place { key: names::to_key(name), version, size }
    };
    let places =
        names.chunks(FILES_AT_ONCE).flat_map(|names| map_side_by_side(names, FEWEST_FILES_PER_THREAD, place_of));
    let items = places.map(|place| Found::Item { place, labels: Vec::new() });
    let _ = ignored.chain(items).try_for_each(found);
    Ok(())
}

/// Changes when a file's size or time does.
pub fn stamp(metadata: &fs::Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    stamp_of(metadata.mtime() as u64, metadata.mtime_nsec() as u64, metadata.len())
}

fn stamp_of(seconds: u64, nanoseconds: u64, size: u64) -> u64 {
    seconds.wrapping_mul(1_000_000_000).wrapping_add(nanoseconds) ^ size.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

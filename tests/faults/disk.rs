//! Copies of the archive and its backup, as they are or as a power cut would leave them.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::support::Scratch;

const KEPT: [&str; 2] = ["archive", "backup"];
const SECTOR: usize = 4096;

/// Each file's bytes, and `None` for a directory.
#[derive(Clone, Default)]
pub struct Image(pub BTreeMap<PathBuf, Option<Vec<u8>>>);

impl Image {
    pub fn of(scratch: &Scratch) -> Image {
        Disk::at_rest(scratch).after_power_cut(None)
    }

    pub fn restore(&self, scratch: &Scratch) {
        for path in KEPT.map(|name| scratch.path(name)).iter().filter(|path| path.exists()) {
            fs::remove_dir_all(path).unwrap();
        }
        for (path, bytes) in &self.0 {
            bytes.as_ref().map_or_else(|| fs::create_dir(path), |bytes| fs::write(path, bytes)).unwrap();
        }
    }
}

/// A directory's entries, each with its inode if it is a file.
type Listing = Vec<(PathBuf, Option<u64>)>;

/// What has been synced. A file's name lasts only once its directory is synced, and its bytes once it is.
pub struct Disk {
    root: PathBuf,
    listings: HashMap<PathBuf, Listing>,
    /// Each file stays open, so that no other gets its inode.
    files: HashMap<u64, (File, Vec<u8>)>,
}

impl Disk {
    pub fn at_rest(scratch: &Scratch) -> Disk {
        let mut disk = Disk { root: scratch.path(""), listings: HashMap::new(), files: HashMap::new() };
        let mut paths = vec![disk.root.clone()];
        while let Some(path) = paths.pop() {
            disk.sync(&path);
            paths.extend(disk.listings.get(&path).into_iter().flatten().map(|(path, _)| path.clone()));
        }
        disk
    }

    pub fn sync(&mut self, path: &Path) {
        if path.is_dir() {
            let listing = self.list(path);
            self.listings.insert(path.to_owned(), listing);
        } else if let Some((file, synced)) = self.inode(path).and_then(|inode| self.files.get_mut(&inode)) {
            *synced = content(file);
        }
    }

    /// Without `luck`, all that was not synced is dropped. With it, some directories and sectors have made it.
    pub fn after_power_cut(&mut self, mut luck: Option<&mut fastrand::Rng>) -> Image {
        let mut is_lucky = || luck.as_mut().is_some_and(|random| random.bool());
        let (mut image, mut directories) = (Image::default(), vec![self.root.clone()]);
        while let Some(directory) = directories.pop() {
            let listing = if is_lucky() { Some(self.list(&directory)) } else { self.listings.get(&directory).cloned() };
            for (path, inode) in listing.unwrap_or_default() {
                let bytes = inode.map(|inode| {
                    let (now, mut torn) = (content(&self.files[&inode].0), self.files[&inode].1.clone());
                    if is_lucky() {
                        torn.resize(now.len(), 0);
                    }
                    for (old, new) in torn.chunks_mut(SECTOR).zip(now.chunks(SECTOR)).filter(|_| is_lucky()) {
                        old.iter_mut().zip(new).for_each(|(old, new)| *old = *new);
                    }
                    torn
                });
                directories.extend(bytes.is_none().then(|| path.clone()));
                image.0.insert(path, bytes);
            }
        }
        image
    }

    fn list(&mut self, directory: &Path) -> Listing {
        let is_top = directory == self.root;
        let mut paths: Vec<_> = fs::read_dir(directory).into_iter().flatten().flatten().map(|own| own.path()).collect();
        paths.retain(|path| !is_top || KEPT.iter().any(|name| path.ends_with(name)));
        paths.sort();
        let entry = |path: PathBuf| Some((path.clone(), if path.is_dir() { None } else { Some(self.inode(&path)?) }));
        paths.into_iter().filter_map(entry).collect()
    }

    fn inode(&mut self, path: &Path) -> Option<u64> {
        let file = File::open(path).ok()?;
        let inode = file.metadata().unwrap().ino();
        self.files.entry(inode).or_insert((file, Vec::new()));
        Some(inode)
    }
}

fn content(file: &File) -> Vec<u8> {
    let mut bytes = vec![0; file.metadata().unwrap().len() as usize];
    let length = file.read_at(&mut bytes, 0).unwrap();
    bytes.truncate(length);
    bytes
}

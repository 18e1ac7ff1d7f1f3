//! The scan that finds the folders in a directory tree.

use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use super::{names, side_files, stamp};
use crate::formats::Format;
use crate::formats::charset::from_modified_utf7;
use crate::model::{Cause, Failure, FolderPath, WellKnown};
use crate::source::{self, Folder, Found, Options, Source};

const MAILDIR_PARTS: [&str; 2] = ["cur", "new"];

#[derive(Default)]
pub struct Tree {
    pub folders: Vec<Folder>,
    /// What is behind each of `folders`.
    pub contents: Vec<Content>,
    pub stores: Vec<Box<dyn Source>>,
}

pub enum Content {
    Directory(Directory),
    /// One folder of the store in `file`.
    Stored {
        store: usize,
        folder: usize,
        file: String,
    },
    Nothing(Option<Found>),
    Failed(Failure),
}

/// A directory whose files are items, apart from those named here.
#[derive(Default)]
pub struct Directory {
    pub path: PathBuf,
    pub is_maildir: bool,
    /// Set when the source is this one file.
    pub only: Option<PathBuf>,
    pub ignored: BTreeMap<PathBuf, &'static str>,
    pub folders: HashSet<PathBuf>,
    pub count: u64,
}

impl Directory {
    pub fn item_names(&self) -> io::Result<Vec<PathBuf>> {
        let mut names = Vec::new();
        for part in self.parts() {
            for entry in fs::read_dir(self.path.join(part))? {
                let name = Path::new(part).join(entry?.file_name());
                if !self.ignored.contains_key(&name) && !self.folders.contains(&name) {
                    names.push(name);
                }
            }
        }
        names.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        Ok(names)
    }

    fn parts(&self) -> impl Iterator<Item = &'static str> {
        let is_there = |part: &&str| self.is_maildir && self.path.join(part).is_dir();
        [""].into_iter().chain(MAILDIR_PARTS.into_iter().filter(is_there))
    }
}

impl Tree {
    pub fn scan(path: &Path, options: &Options) -> Result<Tree, Failure> {
        let metadata = fs::metadata(path)?;
        let archive = fs::metadata(&options.archive).ok().map(|metadata| identity(&metadata));
        let mut scan = Scan { tree: Tree::default(), options, archive, visited: HashSet::new() };
        if metadata.is_dir() {
            fs::read_dir(path)?;
            scan.directory(path, &Folder::default(), false);
        } else {
            scan.single_file(path)?;
        }
        if options.stop.load(Ordering::Relaxed) {
            return Err(Failure::new(Cause::Cancelled, "the run was stopped"));
        }
        Ok(scan.tree)
    }
}

struct Scan<'a> {
    tree: Tree,
    options: &'a Options,
    archive: Option<(u64, u64)>,
    visited: HashSet<(u64, u64)>,
}

/// What one entry of a directory is.
enum Entry {
    Item,
    Ignored(&'static str),
    Directory,
    Empty,
    Store(Result<Box<dyn Source>, Failure>),
}

impl Scan<'_> {
    fn single_file(&mut self, path: &Path) -> Result<(), Failure> {
        let name = path.file_name().unwrap_or_default();
        match self.classify(path, false) {
            Entry::Store(store) => {
                self.mount(Ok(store?), Folder::default());
                // `Sent.mbox` on its own is the mailbox's Sent folder.
                if let [only] = &mut self.tree.folders[..] {
                    only.role = only.role.or(WellKnown::by_folder_name(&names::folder_name(name)));
                }
            }
            Entry::Empty => self.push(Folder::default(), Content::Nothing(None)),
            _ if !path.is_file() => return Err(Failure::new(Cause::Unsupported, "it is no file and no directory")),
            _ => {
                // A store that cannot be read must not pass for a mailbox of one bad item.
                File::open(path)?;
                let (parent, only) = (path.parent().unwrap_or(path).to_owned(), Some(name.into()));
                let folder = Folder { stamp: stamp(&fs::metadata(path)?), ..Folder::default() };
                self.push(
                    folder,
                    Content::Directory(Directory { path: parent, only, count: 1, ..Directory::default() }),
                );
            }
        }
        Ok(())
    }

    /// `is_flat` says that the directories below are storage, and not folders.
    fn directory(&mut self, path: &Path, at: &Folder, is_flat: bool) {
        let mut folder = at.clone();
        let mut directory = Directory { path: path.to_owned(), ..Directory::default() };
        let below = match self.read_entries(&mut directory, &mut folder) {
            Ok(below) => below,
            Err(error) => return self.push(folder, Content::Failed(error.into())),
        };
        let is_maildir = directory.is_maildir;
        folder.role = (is_maildir && folder.path.is_top()).then_some(WellKnown::Inbox);
        self.push(folder, Content::Directory(directory));

        let is_bundle = path.extension().is_some_and(|ending| ending == "mbox" || ending == "imapmbox");
        for (relative, entry) in below {
            let name = relative.file_name().unwrap_or_default();
            let is_storage = is_flat || is_bundle && (name == "mbox" || names::is_apple_store(name));
            let is_dotted =
                name.as_encoded_bytes().starts_with(b".") && (is_maildir || holds_maildir(&path.join(name)));
            let own_names = match entry {
                _ if is_storage => FolderPath::default(),
                Entry::Directory if is_dotted => FolderPath(names::maildir_names(name)),
                _ => FolderPath(vec![from_modified_utf7(&names::folder_name(name))]),
            };
            let key = names::join_keys(&at.key, &names::to_key(&relative));
            let child = Folder { key, path: at.path.join(&own_names), ..Folder::default() };
            match entry {
                Entry::Store(store) => self.mount(store, child),
                Entry::Directory => self.directory(&path.join(&relative), &child, is_storage),
                _ => {
                    let note = name.as_encoded_bytes().contains(&b'.').then(|| format!("{} has no bytes", child.key));
                    self.push(child, Content::Nothing(note.map(Found::Warning)));
                }
            }
        }
    }

    /// Counts the directory's items, and returns the entries that are folders of their own.
    fn read_entries(&mut self, directory: &mut Directory, folder: &mut Folder) -> io::Result<Vec<(PathBuf, Entry)>> {
        self.visited.insert(identity(&fs::metadata(&directory.path)?));
        directory.is_maildir = holds_maildir(&directory.path);
        let mut below = Vec::new();
        for part in directory.parts().collect::<Vec<_>>() {
            for entry in fs::read_dir(directory.path.join(part))? {
                let entry = entry?;
                let name = entry.file_name();
                let relative = Path::new(part).join(&name);
                // A Maildir's messages are not opened here; a message never changes under its name.
                let is_message = !part.is_empty() && entry.file_type()?.is_file() && !may_be_side_file(&name);
                let is_part = directory.is_maildir && part.is_empty() && entry.path().is_dir();
                let kind = match name.to_str() {
                    _ if is_message => Entry::Item,
                    _ if self.options.stop.load(Ordering::Relaxed) => return Ok(Vec::new()),
                    Some("cur" | "new") if is_part => {
                        directory.folders.insert(relative);
                        continue;
                    }
                    // Whatever lies in `tmp` would go with the mailbox, so it is kept as a folder.
                    Some("tmp") if is_part && fs::read_dir(entry.path()).is_ok_and(|mut tmp| tmp.next().is_none()) => {
                        directory.folders.insert(relative);
                        continue;
                    }
                    Some("subscriptions") if directory.is_maildir && entry.file_type()?.is_file() => {
                        self.classify_named(&entry.path(), OsStr::new(".subscriptions"), false)
                    }
                    _ => self.classify(&entry.path(), !part.is_empty()),
                };
                match kind {
                    Entry::Item => {
                        let version =
                            if is_message { 0 } else { fs::metadata(entry.path()).map_or(0, |own| stamp(&own)) };
                        let fingerprint = u64::from(crc32fast::hash(relative.as_os_str().as_encoded_bytes()));
                        folder.stamp = folder.stamp.wrapping_add(fingerprint ^ version);
                        directory.count += 1;
                    }
                    Entry::Ignored(reason) => drop(directory.ignored.insert(relative, reason)),
                    _ => {
                        directory.folders.insert(relative.clone());
                        below.push((relative, kind));
                    }
                }
            }
        }
        below.sort_by(|one, other| one.0.cmp(&other.0));
        Ok(below)
    }

    fn classify(&mut self, path: &Path, is_in_maildir: bool) -> Entry {
        self.classify_named(path, path.file_name().unwrap_or_default(), is_in_maildir)
    }

    /// A file that cannot be read is an item, so that it becomes an ERROR job.
    fn classify_named(&mut self, path: &Path, name: &OsStr, is_in_maildir: bool) -> Entry {
        let Ok(metadata) = fs::metadata(path) else { return Entry::Item };
        if metadata.is_dir() {
            return match identity(&metadata) {
                own if Some(own) == self.archive => Entry::Ignored("the archive itself"),
                own if path.is_symlink() && self.visited.contains(&own) => {
                    Entry::Ignored("a link to a directory that is read already")
                }
                _ => Entry::Directory,
            };
        }
        if !metadata.is_file() {
            return Entry::Ignored("a device, pipe or socket");
        }
        let mut head = Vec::with_capacity(Format::HEAD);
        if File::open(path).and_then(|file| file.take(Format::HEAD as u64).read_to_end(&mut head)).is_err() {
            return Entry::Item;
        }
        if let Some(reason) = side_files::side_file(&name.to_string_lossy(), &head) {
            return Entry::Ignored(reason);
        }
        match Format::detect(&head) {
            _ if is_in_maildir => Entry::Item,
            _ if source::pst::is_defaced(path, &head) => Entry::Store(source::pst::open(path, self.options)),
            format if let Some(store) = source::nsf::open(path, &head, format, self.options) => Entry::Store(store),
            _ if head.is_empty() => Entry::Empty,
            Format::Mbox => Entry::Store(source::mbox::open(path, self.options)),
            Format::Pst => Entry::Store(source::pst::open(path, self.options)),
            format if format.is_container() => {
                source::container::open(path, format, self.options).transpose().map_or(Entry::Item, Entry::Store)
            }
            _ => Entry::Item,
        }
    }

    fn mount(&mut self, store: Result<Box<dyn Source>, Failure>, at: Folder) {
        let store = match store {
            Ok(store) => store,
            Err(failure) => return self.push(at, Content::Failed(failure)),
        };
        for (index, inner) in store.folders().iter().enumerate() {
            let (key, path) = (names::join_keys(&at.key, &inner.key), at.path.join(&inner.path));
            let content = Content::Stored { store: self.tree.stores.len(), folder: index, file: at.key.clone() };
            self.push(Folder { key, path, ..inner.clone() }, content);
        }
        self.tree.stores.push(store);
    }

    fn push(&mut self, folder: Folder, content: Content) {
        self.tree.folders.push(folder);
        self.tree.contents.push(content);
    }
}

fn identity(metadata: &fs::Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

fn may_be_side_file(name: &OsString) -> bool {
    name.to_str().and_then(side_files::by_name).is_some()
}

/// Copies lose empty directories, so `new` alone will do if its files are named like a Maildir's.
fn holds_maildir(path: &Path) -> bool {
    let is_delivered = |entry: io::Result<fs::DirEntry>| {
        let name = entry.map(|entry| entry.file_name().to_string_lossy().into_owned()).unwrap_or_default();
        name.contains(":2,")
            || name.split('.').next().is_some_and(|time| time.len() >= 9 && time.parse::<u64>().is_ok())
    };
    path.join("cur").is_dir()
        || fs::read_dir(path.join("new")).is_ok_and(|new| path.join("tmp").is_dir() || new.take(8).any(is_delivered))
}

//! Names from mail as names of files: distinct, and safe on Linux, macOS and Windows.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use anyhow::Result;

use super::directory::{OWN_FILES, PARTIAL};
use crate::engine::Archive;
use crate::formats::Format;
use crate::model::{Kind, Record, safe_file_name};
use crate::store::catalog::ListedItem;

/// In bytes. Together they leave room for the export's own place below the 260 characters that Windows allows.
const LONGEST_STEM: usize = 50;
const LONGEST_FOLDER: usize = 80;
const LONGEST_PATH: usize = 140;
/// File managers and review platforms slow down beyond this.
const FILES_PER_DIRECTORY: u64 = 1000;

/// A file name that people can read, and that `id` keeps distinct.
pub fn file_name(words: &str, id: &impl Display, extension: &str) -> String {
    let stem = words.strip_suffix(extension).and_then(|rest| rest.strip_suffix('.')).unwrap_or(words);
    format!("{}_{id}.{extension}", safe_file_name(stem, LONGEST_STEM))
}

/// A file keeps its own extension, by which the other side opens it; an item has its format's.
pub fn extension(record: &Record) -> &str {
    let is_usable = |own: &&str| (1..=8).contains(&own.len()) && own.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let own = record.name.as_deref().filter(|_| record.kind == Kind::File).and_then(|name| name.rsplit_once('.'));
    let by_content = if record.file_type.parse() == Ok(Format::Unknown) { "bin" } else { &record.file_type };
    own.map(|(_, own)| own).filter(is_usable).unwrap_or(by_content)
}

/// The numbered directory for the file at this position.
pub fn bucket(position: u64) -> String {
    format!("{:04}", position / FILES_PER_DIRECTORY + 1)
}

/// The place of each mailbox's folders in the export.
#[derive(Default)]
pub struct Folders {
    by_id: HashMap<(i64, i64), String>,
    by_path: HashMap<(i64, Vec<String>), String>,
    /// In the form in which a file system that ignores case compares them, each with the last number tried after it.
    taken: HashMap<String, u64>,
}

impl Folders {
    /// Of two names that collide, the first in the export keeps its own.
    pub fn name(archive: &Archive, items: &[ListedItem]) -> Result<Folders> {
        let mut folders = Folders::default();
        folders.taken.extend(OWN_FILES.map(|name| (folded(name), 1)));
        let mut seen = HashSet::new();
        for item in items.iter().filter(|item| seen.insert((item.mailbox, item.folder))) {
            let Some(stored) = archive.records(&[item.number])?.pop() else { continue };
            let Record { mailbox, folders: paths, .. } = stored.record;
            let names: Vec<_> =
                [mailbox].into_iter().chain(paths.into_iter().take(1).flat_map(|path| path.0)).collect();
            let mut place = String::new();
            for depth in 1..=names.len() {
                let key = (item.mailbox, names[..depth].to_vec());
                place = folders.by_path.get(&key).cloned().unwrap_or_else(|| folders.claim(&place, &names[depth - 1]));
                folders.by_path.insert(key, place.clone());
            }
            folders.by_id.insert((item.mailbox, item.folder), place);
        }
        Ok(folders)
    }

    pub fn of(&self, item: &ListedItem) -> &str {
        self.by_id.get(&(item.mailbox, item.folder)).map_or("_", String::as_str)
    }

    /// A folder that would lie too deep goes beside its parent.
    fn claim(&mut self, mut parent: &str, name: &str) -> String {
        let mut name = safe_file_name(name, LONGEST_FOLDER);
        // A directory must not have the name of its neighbour's mbox.
        if [".mbox", PARTIAL].iter().any(|ending| folded(&name).ends_with(ending)) {
            name.push('_');
        }
        while let Some((above, _)) = parent.rsplit_once('/').filter(|_| parent.len() + name.len() > LONGEST_PATH) {
            parent = above;
        }
        let wanted = if parent.is_empty() { name } else { format!("{parent}/{name}") };
        let mut place = wanted.clone();
        while self.taken.contains_key(&folded(&place)) {
            let number = self.taken.entry(folded(&wanted)).or_default();
            *number += 1;
            place = format!("{wanted} ({number})");
        }
        self.taken.insert(folded(&place), 1);
        place
    }
}

fn folded(name: &str) -> String {
    name.to_uppercase().to_lowercase()
}

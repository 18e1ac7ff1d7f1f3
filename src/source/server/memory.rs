//! Each folder's last listing, kept with the server's sync state so that the next one asks only for changes.
//!
//! It holds ids and no mail. Losing it costs one full listing.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::{Digest, FolderPath};
use crate::store::create_private_directory;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// What the server takes to report the changes since. Without one, `items` must be listed anew.
    pub state: Option<String>,
    pub items: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub version: u64,
    pub size: u64,
    pub labels: Vec<FolderPath>,
}

/// One mailbox's snapshots. Without a directory, nothing is remembered.
pub struct Memory(Option<PathBuf>);

impl Memory {
    pub fn new(directory: Option<&Path>, mailbox_address: &str) -> Memory {
        Memory(directory.map(|directory| directory.join(file_name(mailbox_address))))
    }

    pub fn recall(&self, folder: &str) -> Option<Snapshot> {
        let bytes = fs::read(self.0.as_ref()?.join(file_name(folder))).ok()?;
        let (sum, content) = bytes.split_first_chunk()?;
        postcard::from_bytes(content).ok().filter(|_| *sum == crc32fast::hash(content).to_le_bytes())
    }

    pub fn keep(&self, folder: &str, snapshot: &Snapshot) -> io::Result<()> {
        let Some(directory) = self.0.as_ref().filter(|_| snapshot.state.is_some()) else { return Ok(()) };
        let content = postcard::to_stdvec(snapshot).map_err(io::Error::other)?;
        create_private_directory(directory)?;
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        file.write_all(&crc32fast::hash(&content).to_le_bytes())?;
        file.write_all(&content)?;
        Ok(file.persist(directory.join(file_name(folder))).map(drop)?)
    }

    pub fn forget_all_but<'a>(&self, folders: impl Iterator<Item = &'a str>) {
        let wanted: HashSet<_> = folders.map(file_name).collect();
        let entries = self.0.iter().flat_map(fs::read_dir).flatten().flatten();
        for entry in entries.filter(|entry| !wanted.contains(&*entry.file_name().to_string_lossy())) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn file_name(key: &str) -> String {
    hex::encode(&Digest::of(key.as_bytes()).0[..16])
}

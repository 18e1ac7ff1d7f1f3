//! The index's directory, whose files are sealed with checksums.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use tantivy::Index;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    Directory, DirectoryLock, FileHandle, Lock, MmapDirectory, WatchCallback, WatchHandle, WritePtr,
};

use super::pages::{PageReader, PageWriter, damage};
use super::{META, index_path};

/// Marks an index in which a read has met damage.
const DAMAGED: &str = "damaged";
/// The endings of the files that tantivy opens for every segment, though ours hold nothing.
const UNSEARCHED: [&str; 2] = ["store", "fieldnorm"];
/// tantivy's list of the files that a writer may remove.
const MANAGED: &str = ".managed.json";

pub fn is_marked_damaged(archive: &Path) -> bool {
    index_path(archive).join(DAMAGED).exists()
}

/// An archive's index, as tantivy knows it.
pub fn open_files(archive: &Path) -> Result<Index> {
    Ok(Index::open(Files::of(archive)?)?)
}

/// As `open_files`, with no more than a search needs.
pub(super) fn open_files_to_search(archive: &Path) -> Result<Index> {
    Ok(Index::open(Files { stand_ins: Some(Arc::default()), ..Files::of(archive)? })?)
}

#[derive(Debug, Clone)]
pub(super) struct Files {
    path: PathBuf,
    plain: MmapDirectory,
    /// Set for searching: the first file that was opened of each `UNSEARCHED` kind, which stands in for the others.
    stand_ins: Option<Arc<[OnceLock<Arc<PageReader>>; UNSEARCHED.len()]>>,
}

impl Files {
    pub fn of(archive: &Path) -> Result<Files> {
        let path = index_path(archive);
        Ok(Files { plain: MmapDirectory::open(&path)?, path, stand_ins: None })
    }
}

/// The list of segments stays text: its checksum is a last line.
pub(super) fn seal_meta(json: &[u8]) -> Vec<u8> {
    [json, format!("\n{:08x}", crc32fast::hash(json)).as_bytes()].concat()
}

impl Directory for Files {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        let kind = UNSEARCHED.iter().position(|ending| path.extension().is_some_and(|own| own == *ending));
        let stand_in = self.stand_ins.as_ref().zip(kind).map(|(all, kind)| &all[kind]);
        if let Some(reader) = stand_in.and_then(OnceLock::get) {
            return Ok(reader.clone());
        }
        match PageReader::open(&self.path.join(path), self.path.join(DAMAGED)).map(Arc::new) {
            Ok(reader) => Ok(stand_in.map_or(&reader, |own| own.get_or_init(|| reader.clone())).clone()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(OpenReadError::FileDoesNotExist(path.into())),
            Err(error) => Err(OpenReadError::wrap_io_error(error, path.into())),
        }
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Ok(BufWriter::new(Box::new(PageWriter::new(self.plain.open_write(path)?))))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        if self.stand_ins.is_some() && path == Path::new(MANAGED) {
            return Err(OpenReadError::FileDoesNotExist(path.into()));
        }
        let bytes = self.plain.atomic_read(path)?;
        if path != Path::new(META) {
            return Ok(bytes);
        }
        let json = &bytes[..memchr::memrchr(b'\n', &bytes).unwrap_or(0)];
        let damaged = || OpenReadError::wrap_io_error(damage(), path.into());
        (seal_meta(json) == bytes).then(|| json.to_vec()).ok_or_else(damaged)
    }

    fn atomic_write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let sealed = (path == Path::new(META)).then(|| seal_meta(bytes));
        self.plain.atomic_write(path, sealed.as_deref().unwrap_or(bytes))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.plain.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.plain.exists(path)
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.plain.sync_directory()
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.plain.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.plain.watch(callback)
    }
}

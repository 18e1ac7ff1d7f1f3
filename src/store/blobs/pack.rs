//! Pack files: a run of blocks, each a header and a payload.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::BlockAddress;
use crate::store::catalog::{Catalog, Write};
use crate::store::{create_private_directory, open_private_file, sync_directory};

/// Erasure rewrites whole packs, so they stay small.
const FULL_PACK: u64 = 64 << 20;
const WRITTEN_BEHIND: u64 = 4 << 20;
/// The mark, the payload's length and the unpacked length.
pub const HEADER: usize = 20;
const STORED: &[u8; 4] = b"MKB0";
const ZSTD: &[u8; 4] = b"MKBZ";

pub fn pack_path(archive: &Path, pack: u32) -> PathBuf {
    archive.join(format!("packs/{pack:08}.pack"))
}

pub fn has_packs(archive: &Path) -> bool {
    fs::read_dir(archive.join("packs")).is_ok_and(|mut files| files.next().is_some())
}

pub struct Header {
    is_compressed: bool,
    pub payload: u64,
    pub unpacked: u64,
}

impl Header {
    pub fn read(file: &File, offset: u64) -> Result<Header> {
        let mut bytes = [0; HEADER];
        file.read_exact_at(&mut bytes, offset)?;
        let number = |at: usize| u64::from_le_bytes(std::array::from_fn(|place| bytes[at + place]));
        let header = Header { is_compressed: bytes.starts_with(ZSTD), payload: number(4), unpacked: number(12) };
        let is_marked = header.is_compressed || bytes.starts_with(STORED);
        ensure!(is_marked && header.payload <= file.metadata()?.len(), "the block's header is damaged");
        Ok(header)
    }
}

pub fn read_block(file: &File, offset: u64) -> Result<Vec<u8>> {
    let header = Header::read(file, offset)?;
    let mut payload = vec![0; header.payload as usize];
    file.read_exact_at(&mut payload, offset + HEADER as u64)?;
    if !header.is_compressed {
        return Ok(payload);
    }
    let declared = zstd::zstd_safe::get_frame_content_size(&payload).ok().flatten();
    ensure!(declared == Some(header.unpacked), "the block's length is damaged");
    Ok(zstd::bulk::decompress(&payload, header.unpacked as usize)?)
}

/// Appends blocks for any number of threads. Only the holder of the engine's turn has one.
pub struct PackWriter {
    archive: PathBuf,
    state: Mutex<State>,
}

struct State {
    pack: u32,
    length: u64,
    file: Option<Arc<File>>,
    /// The packs that were written to since the last sync, with their lengths.
    unsynced: Vec<(u32, u64, Arc<File>)>,
}

impl PackWriter {
    /// Goes on after the last committed block, and removes what an interrupted run left beyond it.
    pub fn open(catalog: &Catalog) -> Result<PackWriter> {
        let archive = catalog.archive().to_owned();
        let packs = catalog.packs()?;
        create_private_directory(&archive.join("packs"))?;
        let (mut pack, mut length) = packs.last().copied().unwrap_or((1, 0));
        // A number is never used twice, since readers and backups know a pack by it.
        let newest = catalog.last_pack()?;
        if packs.last().is_none_or(|(last, _)| *last < newest) {
            (pack, length) = (newest + 1, 0);
        }
        let mut unknown = newest + 1;
        while fs::remove_file(pack_path(&archive, unknown)).is_ok() {
            unknown += 1;
        }
        match fs::metadata(pack_path(&archive, pack)).map(|metadata| metadata.len()) {
            Ok(actual) if actual >= length => open_private_file(&pack_path(&archive, pack))?.set_len(length)?,
            // A pack that has lost bytes is left as it is, for whoever repairs it.
            _ if length > 0 => (pack, length) = (pack + 1, 0),
            _ => {}
        }
        Ok(PackWriter { archive, state: Mutex::new(State { pack, length, file: None, unsynced: Vec::new() }) })
    }

    /// `compressed` is the block as one zstd frame, if that is worth it.
    pub fn append(&self, block: &[u8], compressed: Option<&[u8]>) -> io::Result<BlockAddress> {
        let (mark, payload) = compressed.map_or((STORED, block), |frame| (ZSTD, frame));
        let header = [&mark[..], &(payload.len() as u64).to_le_bytes(), &(block.len() as u64).to_le_bytes()].concat();
        self.write(&header, payload)
    }

    /// Appends a block of another pack as it is.
    pub(super) fn copy(&self, from: &File, address: BlockAddress) -> io::Result<BlockAddress> {
        let mut bytes = vec![0; address.size as usize];
        from.read_exact_at(&mut bytes, address.offset)?;
        self.write(&[], &bytes)
    }

    fn write(&self, header: &[u8], payload: &[u8]) -> io::Result<BlockAddress> {
        let mut state = self.state();
        if state.length >= FULL_PACK {
            state.next_pack();
        }
        let file = match &state.file {
            Some(file) => file.clone(),
            None => Arc::new(open_private_file(&pack_path(&self.archive, state.pack))?),
        };
        let address =
            BlockAddress { pack: state.pack, offset: state.length, size: (header.len() + payload.len()) as u64 };
        file.write_all_at(header, address.offset)?;
        file.write_all_at(payload, address.offset + header.len() as u64)?;
        state.length += address.size;
        state.unsynced.retain(|(pack, ..)| *pack != address.pack);
        let written = (address.pack, state.length, file.clone());
        state.unsynced.push(written);
        state.file = Some(file.clone());
        drop(state);
        if address.offset / WRITTEN_BEHIND < (address.offset + address.size) / WRITTEN_BEHIND {
            start_writing_out(&file);
        }
        Ok(address)
    }

    /// Makes every block so far durable, and records that in the transaction.
    pub fn sync(&self, write: &Write) -> Result<()> {
        let unsynced = std::mem::take(&mut self.state().unsynced);
        for (pack, length, file) in &unsynced {
            file.sync_data().with_context(|| format!("cannot write {}", pack_path(&self.archive, *pack).display()))?;
            if write.put_pack(*pack, *length)? {
                sync_directory(&self.archive.join("packs"))?;
                sync_directory(&self.archive)?;
            }
        }
        Ok(())
    }

    /// Appends nothing more to this pack, so that it can be rewritten.
    pub(super) fn leave(&self, pack: u32) {
        let mut state = self.state();
        if state.pack == pack {
            state.next_pack();
        }
    }

    pub(super) fn unsynced(&self) -> Vec<u32> {
        self.state().unsynced.iter().map(|(pack, ..)| *pack).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Lets the disk work while we do, so that the next commit has little to wait for. Errors show at that commit.
fn start_writing_out(_file: &File) {
    // SAFETY: the descriptor is open, and no memory is passed.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::sync_file_range(std::os::fd::AsRawFd::as_raw_fd(_file), 0, 0, libc::SYNC_FILE_RANGE_WRITE);
    }
}

impl State {
    fn next_pack(&mut self) {
        (self.pack, self.length, self.file) = (self.pack + 1, 0, None);
    }
}

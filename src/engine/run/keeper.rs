//! Storing and reading equal bytes only once, across workers whose results are not committed yet.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::seen_blobs::SeenBlobs;
use crate::extract::Keeper;
use crate::formats::Reading;
use crate::model::{Digest, Field, Inclusion};
use crate::store::blobs::{BlobReader, Packer};
use crate::store::catalog::Catalog;

/// The most text to keep in memory for attachments that came once, and for those that came again.
/// Getting any other back means unpacking its whole block.
const READ_ONCE_BYTES: usize = 32 << 20;
const READ_AGAIN_BYTES: usize = 8 << 20;

/// What workers have done that the catalog does not show yet.
#[derive(Default)]
pub struct Pending(Mutex<State>);

#[derive(Default)]
struct State {
    /// The chunk that stores each blob.
    claims: FxHashMap<Digest, u64>,
    /// Bytes that came twice are likely to come again, so the many that come once do not push them out.
    read_once: Readings<READ_ONCE_BYTES>,
    read_again: Readings<READ_AGAIN_BYTES>,
}

#[derive(Default)]
struct Readings<const MOST_BYTES: usize> {
    by_digest: FxHashMap<Digest, Reading>,
    oldest_first: VecDeque<(Digest, usize)>,
    bytes: usize,
}

impl<const MOST_BYTES: usize> Readings<MOST_BYTES> {
    fn add(&mut self, digest: Digest, reading: &Reading) {
        let size = reading.text.len() + 1024;
        if size > MOST_BYTES {
            return;
        }
        self.bytes += size;
        while let Some((oldest, size)) = self.oldest_first.pop_front_if(|_| self.bytes > MOST_BYTES) {
            self.by_digest.remove(&oldest);
            self.bytes -= size;
        }
        self.oldest_first.push_back((digest, size));
        self.by_digest.insert(digest, reading.clone());
    }
}

impl Pending {
    /// For chunks that every worker can now see in the catalog.
    pub fn forget_before(&self, chunk: u64) {
        self.state().claims.retain(|_, claimant| *claimant >= chunk);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One worker's keeper.
pub struct ChunkKeeper<'a> {
    pub catalog: &'a Catalog,
    pub seen: &'a SeenBlobs,
    pub pending: &'a Pending,
    pub packer: Packer<'a>,
    pub blobs: BlobReader,
    /// Whether readings in the catalog may be reused.
    pub trusts_catalog: bool,
    pub chunk: u64,
    /// The latest chunk that stores a blob of this one. The two must be committed together.
    pub needs: u64,
}

impl Keeper for ChunkKeeper<'_> {
    fn keep(&mut self, digest: Digest, bytes: &[u8], inclusions: &[Inclusion]) -> io::Result<()> {
        if !self.seen.is_new(digest) && self.catalog.has_blob(digest).map_err(io::Error::other)? {
            return Ok(());
        }
        match self.pending.state().claims.entry(digest) {
            Entry::Vacant(free) => free.insert(self.chunk),
            Entry::Occupied(claim) => {
                self.needs = self.needs.max(*claim.get());
                return Ok(());
            }
        };
        self.packer.add(digest, bytes, inclusions)
    }

    fn recall(&mut self, digest: Digest) -> Option<Reading> {
        if let Some(reading) = self.pending.state().read_again.by_digest.get(&digest) {
            return Some(reading.clone());
        }
        let recent = self.pending.state().read_once.by_digest.remove(&digest);
        let reading = recent.or_else(|| self.stored_reading(digest))?;
        self.pending.state().read_again.add(digest, &reading);
        Some(reading)
    }

    fn remember(&mut self, digest: Digest, reading: &Reading) {
        self.pending.state().read_once.add(digest, reading);
    }
}

impl ChunkKeeper<'_> {
    fn stored_reading(&mut self, digest: Digest) -> Option<Reading> {
        let stored = self.trusts_catalog.then(|| self.catalog.reusable_record(digest).ok()?)??;
        let text = self.blobs.text(self.catalog, &stored).ok()?;
        let mut draft = stored.into_draft(text);
        // These belong to that occurrence, and not to the bytes.
        for field in [Field::DocDate, Field::DocDateSource, Field::LastModifiedDate] {
            draft.fields.remove(field);
        }
        let format = draft.file_type.parse().ok();
        Some(Reading { kind: draft.kind, format, fields: draft.fields, text: draft.text, problems: draft.problems })
    }
}

//! A Bloom filter of the archive's blobs. Most bytes are new, and it spares those a look into the catalog.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use anyhow::Result;

use crate::model::Digest;
use crate::store::catalog::Catalog;

/// 4 MB. It knows 98% of new blobs for new among two million, and half among twenty million.
const WORDS: usize = 1 << 19;
const MOST_RECORDS: u64 = 20_000_000;
/// Taking in the blobs of this many records costs as much as one look.
const RECORDS_PER_LOOK: u64 = 20;

/// It lasts for one turn of the engine, during which only its users add blobs.
pub struct SeenBlobs {
    words: Box<[AtomicU64]>,
    /// How many it could not answer for, since it lacked the catalog's blobs.
    looks: AtomicU64,
    is_filled: AtomicBool,
}

impl Default for SeenBlobs {
    fn default() -> SeenBlobs {
        let words = (0..WORDS).map(|_| AtomicU64::new(0)).collect();
        SeenBlobs { words, looks: 0.into(), is_filled: false.into() }
    }
}

impl SeenBlobs {
    /// Notes a blob, and says whether it is certainly new.
    pub fn is_new(&self, digest: Digest) -> bool {
        let is_filled = self.is_filled.load(Acquire);
        if !is_filled {
            self.looks.fetch_add(1, Relaxed);
        }
        self.insert(digest) && is_filled
    }

    /// Takes in the catalog's blobs, once the looks have cost as much. So a short run on a large archive never does.
    pub fn fill_if_worthwhile(&self, catalog: &Catalog) -> Result<()> {
        let affordable = MOST_RECORDS.min(RECORDS_PER_LOOK * self.looks.load(Relaxed));
        if !self.is_filled.load(Relaxed) && catalog.last_record()? <= affordable {
            catalog.each_blob_digest(|digest| _ = self.insert(digest))?;
            self.is_filled.store(true, Release);
        }
        Ok(())
    }

    /// All its bits are in one word, so that it costs one cache miss.
    fn insert(&self, digest: Digest) -> bool {
        let bits = 1 << (digest.0[8] % 64) | 1 << (digest.0[9] % 64);
        self.words[digest.prefix() as usize % WORDS].fetch_or(bits, Relaxed) & bits != bits
    }
}

//! One thread's way into the packs: it gathers small blobs into shared blocks, and compresses them.

use std::io;

use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter::{self, CompressionLevel, HashLog};

use super::{Blob, BlockAddress, PackWriter, recipe};
use crate::model::{Digest, Inclusion};

/// Large enough to compress well, and small enough to unpack for one message.
const FULL_BLOCK: usize = 1 << 20;
/// A blob of this size gains little from company.
const ALONE: usize = 256 << 10;
/// A hash table of 0 is the level's own.
const EFFORT: [CParameter; 2] = [CompressionLevel(3), HashLog(0)];
/// UTF-16, as in Outlook's items, has twice the bytes to search, and gains too little from the search.
const EFFORT_FOR_WIDE_TEXT: [CParameter; 2] = [CompressionLevel(1), HashLog(13)];
const SAMPLES: usize = 8;
const SAMPLE_BYTES: usize = 256;

pub struct Packer<'a> {
    packs: &'a PackWriter,
    compressor: Compressor<'static>,
    frame: Vec<u8>,
    /// Among text, bytes that are compressed already would spoil the codes of their neighbours, so they go second.
    gathered: [Gathered; 2],
    written: Vec<Blob>,
}

/// A block that has no address yet, and the blobs in it.
#[derive(Default)]
struct Gathered {
    bytes: Vec<u8>,
    blobs: Vec<Blob>,
}

impl Packer<'_> {
    pub fn new(packs: &PackWriter) -> io::Result<Packer<'_>> {
        let (frame, gathered, written) = Default::default();
        Ok(Packer { packs, compressor: Compressor::default(), frame, gathered, written })
    }

    pub fn add(&mut self, digest: Digest, bytes: &[u8], inclusions: &[Inclusion]) -> io::Result<()> {
        if inclusions.is_empty() {
            return self.add_entry(digest, bytes, Vec::new());
        }
        let (recipe, parts) = recipe::write(bytes, inclusions);
        self.add_entry(digest, &recipe, parts)
    }

    fn add_entry(&mut self, digest: Digest, entry: &[u8], parts: Vec<Digest>) -> io::Result<()> {
        let is_dense = is_dense(entry);
        if entry.len() >= ALONE {
            let block = self.write(entry, is_dense)?;
            self.written.push(Blob { digest, block, range: 0..entry.len(), parts });
            return Ok(());
        }
        let Gathered { bytes, blobs } = &mut self.gathered[usize::from(is_dense)];
        blobs.push(Blob {
            digest,
            block: BlockAddress::default(),
            range: bytes.len()..bytes.len() + entry.len(),
            parts,
        });
        bytes.extend_from_slice(entry);
        if bytes.len() >= FULL_BLOCK { self.write_gathered(is_dense) } else { Ok(()) }
    }

    /// Writes what is gathered, and returns every blob since the last call.
    pub fn flush(&mut self) -> io::Result<Vec<Blob>> {
        [true, false].into_iter().try_for_each(|is_dense| self.write_gathered(is_dense))?;
        Ok(std::mem::take(&mut self.written))
    }

    fn write_gathered(&mut self, is_dense: bool) -> io::Result<()> {
        let mut gathered = std::mem::take(&mut self.gathered[usize::from(is_dense)]);
        if !gathered.blobs.is_empty() {
            let block = self.write(&gathered.bytes, is_dense)?;
            self.written.extend(gathered.blobs.drain(..).map(|blob| Blob { block, ..blob }));
            gathered.bytes.clear();
        }
        self.gathered[usize::from(is_dense)] = gathered;
        Ok(())
    }

    fn write(&mut self, bytes: &[u8], is_dense: bool) -> io::Result<BlockAddress> {
        if is_dense { self.packs.append(bytes, None) } else { self.write_block(bytes) }
    }

    pub(super) fn write_block(&mut self, bytes: &[u8]) -> io::Result<BlockAddress> {
        self.frame.clear();
        self.frame.shrink_to(2 * FULL_BLOCK);
        self.frame.reserve(zstd::zstd_safe::compress_bound(bytes.len()));
        let effort = if is_wide_text(bytes) { EFFORT_FOR_WIDE_TEXT } else { EFFORT };
        effort.into_iter().try_for_each(|parameter| self.compressor.set_parameter(parameter))?;
        self.compressor.compress_to_buffer(bytes, &mut self.frame)?;
        let has_shrunk = self.frame.len() < bytes.len() - bytes.len() / 32;
        self.packs.append(bytes, has_shrunk.then_some(&self.frame))
    }
}

/// Whether samples from all over it have as many different bytes as random ones would, which is about 162 of 256.
fn is_dense(bytes: &[u8]) -> bool {
    let is_varied = |stretch: &[u8]| {
        let mut seen = [false; 256];
        stretch[stretch.len() / 2..].iter().take(SAMPLE_BYTES).for_each(|byte| seen[usize::from(*byte)] = true);
        seen.iter().filter(|is_seen| **is_seen).count() >= 140
    };
    let stretch = (bytes.len() / SAMPLES).min(64 << 10);
    stretch >= 2 * SAMPLE_BYTES && bytes.chunks_exact(stretch).all(is_varied)
}

/// Whether many of its bytes are zeros. The step is odd, so that it meets both halves of a character.
fn is_wide_text(bytes: &[u8]) -> bool {
    const STEP: usize = 257;
    bytes.iter().step_by(STEP).filter(|byte| **byte == 0).count() > bytes.len() / STEP / 6
}

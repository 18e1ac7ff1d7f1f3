//! One thread's way into the packs: it gathers small blobs into shared blocks, and compresses them.

use std::io;

use zstd::bulk::Compressor;

use super::{Blob, BlockAddress, PackWriter, recipe};
use crate::model::{Digest, Inclusion};

/// Large enough to compress well, and small enough to unpack for one message.
const FULL_BLOCK: usize = 1 << 20;
/// A blob of this size gains little from company.
const ALONE: usize = 256 << 10;
const LEVEL: i32 = 3;
/// UTF-16, as in Outlook's items, has twice the bytes to search, and gains too little from the search.
const LEVEL_FOR_WIDE_TEXT: i32 = 1;
const SAMPLES: usize = 8;
const SAMPLE_BYTES: usize = 256;

pub struct Packer<'a> {
    packs: &'a PackWriter,
    compressor: Compressor<'static>,
    frame: Vec<u8>,
    block: Vec<u8>,
    /// The blobs in `block`, which has no address yet.
    gathered: Vec<Blob>,
    written: Vec<Blob>,
}

impl Packer<'_> {
    pub fn new(packs: &PackWriter) -> io::Result<Packer<'_>> {
        let compressor = Compressor::new(LEVEL)?;
        Ok(Packer {
            packs,
            compressor,
            frame: Vec::new(),
            block: Vec::new(),
            gathered: Vec::new(),
            written: Vec::new(),
        })
    }

    pub fn add(&mut self, digest: Digest, bytes: &[u8], inclusions: &[Inclusion]) -> io::Result<()> {
        if inclusions.is_empty() {
            return self.add_entry(digest, bytes, Vec::new());
        }
        let (recipe, parts) = recipe::write(bytes, inclusions);
        self.add_entry(digest, &recipe, parts)
    }

    fn add_entry(&mut self, digest: Digest, entry: &[u8], parts: Vec<Digest>) -> io::Result<()> {
        // Among text, bytes that are compressed already would also spoil the codes of their neighbours.
        let is_dense = is_dense(entry);
        if is_dense || entry.len() >= ALONE {
            let block = if is_dense { self.packs.append(entry, None)? } else { self.write_block(entry)? };
            self.written.push(Blob { digest, block, range: 0..entry.len(), parts });
            return Ok(());
        }
        let range = self.block.len()..self.block.len() + entry.len();
        self.block.extend_from_slice(entry);
        self.gathered.push(Blob { digest, block: BlockAddress::default(), range, parts });
        if self.block.len() >= FULL_BLOCK { self.write_gathered() } else { Ok(()) }
    }

    /// Writes what is gathered, and returns every blob since the last call.
    pub fn flush(&mut self) -> io::Result<Vec<Blob>> {
        self.write_gathered()?;
        Ok(std::mem::take(&mut self.written))
    }

    fn write_gathered(&mut self) -> io::Result<()> {
        if self.gathered.is_empty() {
            return Ok(());
        }
        let bytes = std::mem::take(&mut self.block);
        let block = self.write_block(&bytes)?;
        self.written.extend(self.gathered.drain(..).map(|blob| Blob { block, ..blob }));
        self.block = bytes;
        self.block.clear();
        Ok(())
    }

    pub(super) fn write_block(&mut self, bytes: &[u8]) -> io::Result<BlockAddress> {
        self.frame.clear();
        self.frame.shrink_to(2 * FULL_BLOCK);
        self.frame.reserve(zstd::zstd_safe::compress_bound(bytes.len()));
        self.compressor.set_compression_level(if is_wide_text(bytes) { LEVEL_FOR_WIDE_TEXT } else { LEVEL })?;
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

//! Reading content back. Bytes that do not match their hash are never handed out.

use std::collections::VecDeque;
use std::fs::File;

use anyhow::{Context, Result, ensure};

use super::pack::{pack_path, read_block};
use super::{Blob, BlockAddress, recipe};
use crate::model::{Digest, KeptText, inflate};
use crate::store::catalog::{Catalog, StoredRecord};

const CACHED_BLOCKS: usize = 8;
/// Deeper than extraction nests; it only stops a damaged catalog from sending us in circles.
const DEEPEST_RECIPE: usize = 1000;

/// Keeps the last few shared blocks unpacked, since neighbours are mostly read together.
#[derive(Default)]
pub struct BlobReader {
    blocks: VecDeque<(BlockAddress, Vec<u8>)>,
}

impl BlobReader {
    /// A record's original bytes.
    pub fn original(&mut self, catalog: &Catalog, stored: &StoredRecord) -> Result<Vec<u8>> {
        let record = &stored.record;
        let mut read = || {
            let Some(range) = stored.deflated_in_parent.clone() else { return self.read(catalog, record.digest) };
            let parent =
                record.id.parent().and_then(|id| catalog.record(&id).transpose()).context("it has no parent")??;
            let container = self.original(catalog, &parent)?;
            let bytes = inflate(container.get(range).context("it lies outside its parent")?, record.size)?;
            ensure!(Digest::of(&bytes) == record.digest, "its bytes do not match their hash");
            Ok(bytes)
        };
        read().with_context(|| format!("record {} is damaged in the archive", record.id))
    }

    /// A record's extracted text.
    pub fn text(&mut self, catalog: &Catalog, stored: &StoredRecord) -> Result<String> {
        let text = match &stored.text {
            None => return Ok(String::new()),
            Some(KeptText::Blob(digest)) => self.read(catalog, *digest).and_then(|bytes| Ok(String::from_utf8(bytes)?)),
            Some(KeptText::Within(range, spelling)) => self.read(catalog, stored.record.digest).and_then(|bytes| {
                bytes.get(range.clone()).and_then(|own| spelling.read(own)).context("its range holds no text")
            }),
        };
        text.with_context(|| format!("the text of record {} is damaged in the archive", stored.record.id))
    }

    pub fn read(&mut self, catalog: &Catalog, digest: Digest) -> Result<Vec<u8>> {
        let attempt = |reader: &mut BlobReader| {
            let bytes = reader.assemble(catalog, digest, 0)?;
            ensure!(Digest::of(&bytes) == digest, "its bytes do not match their hash");
            Ok(bytes)
        };
        // Another process may have rewritten the pack between our two looks, so look once more.
        attempt(self).or_else(|_| {
            self.blocks.clear();
            attempt(self)
        })
    }

    fn assemble(&mut self, catalog: &Catalog, digest: Digest, depth: usize) -> Result<Vec<u8>> {
        ensure!(depth < DEEPEST_RECIPE, "its recipe refers to itself");
        let blob = catalog.blob(digest)?.with_context(|| format!("the blob {digest} is missing"))?;
        let entry = self.entry(catalog, &blob)?;
        if blob.parts.is_empty() {
            return Ok(entry);
        }
        self.follow(catalog, &entry, &blob.parts, depth)
    }

    /// The bytes that a recipe stands for, not yet checked.
    pub(super) fn follow(
        &mut self,
        catalog: &Catalog,
        recipe: &[u8],
        parts: &[Digest],
        depth: usize,
    ) -> Result<Vec<u8>> {
        recipe::expand(recipe, parts, |part| self.assemble(catalog, part, depth + 1))
    }

    /// What lies in the block for a blob: its bytes, or its recipe.
    pub(super) fn entry(&mut self, catalog: &Catalog, blob: &Blob) -> Result<Vec<u8>> {
        let cut = |block: &[u8]| block.get(blob.range.clone()).map(<[u8]>::to_vec).context("its block is too short");
        if let Some((_, block)) = self.blocks.iter().find(|(address, _)| *address == blob.block) {
            return cut(block);
        }
        let path = pack_path(catalog.archive(), blob.block.pack);
        let block = File::open(&path).map_err(Into::into).and_then(|file| read_block(&file, blob.block.offset));
        let block = block.with_context(|| format!("cannot read {} at byte {}", path.display(), blob.block.offset))?;
        if blob.range == (0..block.len()) {
            return Ok(block);
        }
        let entry = cut(&block);
        self.blocks.truncate(CACHED_BLOCKS - 1);
        self.blocks.push_front((blob.block, block));
        entry
    }
}

//! Reading the packs again, block by block on several threads, and comparing each blob with its hash.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::thread;

use anyhow::{Result, anyhow};
use crossbeam_channel::Receiver;

use super::pack::{pack_path, read_block};
use super::{Blob, BlobReader, BlockAddress};
use crate::model::Digest;
use crate::store::catalog::Catalog;

/// So many blocks nearly always hold an attachment together with its first message.
const NEIGHBOURS: usize = 512;

#[derive(Debug, Default)]
pub struct Rehashed {
    pub blobs: u64,
    /// As they lie in the packs.
    pub bytes: u64,
    /// A pack may also have been rewritten meanwhile; `unreadable` tells the two apart.
    pub suspects: Vec<Digest>,
}

/// A pack's length on disk; 0 if it is missing.
pub fn pack_length(archive: &Path, pack: u32) -> u64 {
    fs::metadata(pack_path(archive, pack)).map_or(0, |metadata| metadata.len())
}

/// Checks the blobs of the blocks that are `wanted`. An error from that ends the work.
pub fn rehash(
    archive: &Path,
    threads: usize,
    mut wanted: impl FnMut(BlockAddress) -> Result<bool>,
) -> Result<Rehashed> {
    let (blocks, waiting) = crossbeam_channel::bounded(4 * threads);
    thread::scope(|scope| {
        let start = |waiting| scope.spawn(move || check_blocks(archive, &waiting));
        let workers: Vec<_> = std::iter::repeat_n(waiting, threads).map(start).collect();
        let mut total = Rehashed::default();
        let mut neighbours = Vec::new();
        let listed = Catalog::open(archive).and_then(|catalog| {
            catalog.each_block(|blobs| {
                if wanted(blobs[0].block)? {
                    (total.blobs, total.bytes) = (total.blobs + blobs.len() as u64, total.bytes + blobs[0].block.size);
                    neighbours.push(blobs);
                }
                if neighbours.len() == NEIGHBOURS {
                    without_parts(std::mem::take(&mut neighbours)).try_for_each(|blobs| blocks.send(blobs))?;
                }
                Ok(())
            })?;
            Ok(without_parts(neighbours).try_for_each(|blobs| blocks.send(blobs))?)
        });
        drop(blocks);
        for worker in workers {
            total.suspects.extend(worker.join().map_err(|_| anyhow!("reading the packs failed"))??);
        }
        listed.map(|()| total)
    })
}

/// An attachment is read and hashed within its message, so it needs a look of its own only if that is wrong.
fn without_parts(blocks: Vec<Vec<Blob>>) -> impl Iterator<Item = Vec<Blob>> {
    let parts: HashSet<Digest> = blocks.iter().flatten().flat_map(|blob| blob.parts.iter().copied()).collect();
    let is_due = move |blob: &Blob| !blob.parts.is_empty() || !parts.contains(&blob.digest);
    blocks.into_iter().filter(move |blobs| blobs.iter().any(&is_due))
}

fn check_blocks(archive: &Path, blocks: &Receiver<Vec<Blob>>) -> Result<Vec<Digest>> {
    let (catalog, mut reader, mut suspects) = (Catalog::open(archive)?, BlobReader::default(), Vec::new());
    catalog.use_small_cache()?;
    for blobs in blocks {
        let address = blobs[0].block;
        let block = File::open(pack_path(archive, address.pack)).ok();
        let block = block.and_then(|file| read_block(&file, address.offset).ok());
        for blob in blobs {
            let digest = block.as_ref().and_then(|block| match block.get(blob.range.clone())? {
                bytes if blob.parts.is_empty() => Some(Digest::of(bytes)),
                recipe => reader.follow(&catalog, recipe, &blob.parts, 0).ok().map(|bytes| Digest::of(&bytes)),
            });
            if digest != Some(blob.digest) {
                suspects.extend(blob.parts.into_iter().chain([blob.digest]));
            }
        }
    }
    Ok(suspects)
}

/// Those of these blobs that the catalog still has, and that an ordinary read cannot give.
pub fn unreadable(catalog: &Catalog, suspects: impl IntoIterator<Item = Digest>) -> Result<HashSet<Digest>> {
    let (mut reader, mut damaged) = (BlobReader::default(), HashSet::new());
    for digest in suspects {
        if !damaged.contains(&digest) && reader.read(catalog, digest).is_err() && catalog.blob(digest)?.is_some() {
            damaged.insert(digest);
        }
    }
    Ok(damaged)
}

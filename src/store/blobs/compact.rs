//! Rewriting packs, so that bytes which no record needs are really gone.

use std::collections::HashSet;
use std::fs::{self, File};

use anyhow::{Context, Result};

use super::pack::{HEADER, Header, pack_path};
use super::{Blob, BlobReader, PackWriter, Packer};
use crate::store::catalog::Catalog;
use crate::store::sync_directory;

/// Safe to interrupt: a pack's file goes only after the catalog points at the new copies.
pub fn compact(catalog: &Catalog, packs: &PackWriter) -> Result<()> {
    catalog.write(|write| {
        packs.sync(write)?;
        write.delete_unneeded_blobs()
    })?;
    packs.start_new_pack();
    let mut packer = Packer::new(packs)?;
    let mut reader = BlobReader::default();
    for (pack, length) in catalog.packs()? {
        let path = pack_path(catalog.archive(), pack);
        let blobs = catalog.blobs_in(pack)?;
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if is_fully_used(&file, length, &blobs)? {
            continue;
        }
        for blob in blobs {
            packer.add_entry(blob.digest, &reader.entry(catalog, &blob)?, blob.parts)?;
        }
        let moved = packer.flush()?;
        catalog.write(|write| {
            packs.sync(write)?;
            moved.iter().try_for_each(|blob| write.put_blob(blob, true))?;
            write.delete_pack(pack)
        })?;
        fs::remove_file(path)?;
    }
    remove_forgotten_packs(catalog)
}

/// Whether every byte of the pack belongs to one of these blobs.
fn is_fully_used(file: &File, length: u64, blobs: &[Blob]) -> Result<bool> {
    let mut used = 0;
    for block in blobs.chunk_by(|one, other| one.block == other.block) {
        let header = Header::read(file, block[0].block.offset)?;
        if block.iter().map(|blob| blob.range.len() as u64).sum::<u64>() != header.unpacked {
            return Ok(false);
        }
        used += HEADER as u64 + header.payload;
    }
    Ok(used == length && used == file.metadata()?.len())
}

/// An earlier compaction may have been stopped between its commit and the removal.
fn remove_forgotten_packs(catalog: &Catalog) -> Result<()> {
    let known: HashSet<_> = catalog.packs()?.into_iter().map(|(pack, _)| pack_path(catalog.archive(), pack)).collect();
    let directory = catalog.archive().join("packs");
    for entry in fs::read_dir(&directory)? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "pack") && !known.contains(&path) {
            fs::remove_file(path)?;
        }
    }
    Ok(sync_directory(&directory)?)
}

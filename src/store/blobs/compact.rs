//! Rewriting packs, so that bytes which no record needs are really gone.

use std::fs::File;

use anyhow::{Context, Result};

use super::pack::{pack_path, read_block};
use super::{BlockAddress, PackWriter, Packer, remove_other_packs};
use crate::store::catalog::Catalog;

/// Safe to interrupt: a pack's file goes only after the catalog points at the new copies.
/// A pack that cannot be rewritten does not keep the others from it.
pub fn compact(catalog: &Catalog, packs: &PackWriter) -> Result<()> {
    catalog.write(|write| {
        packs.sync(write)?;
        write.delete_unused_blobs()
    })?;
    let due = catalog.packs_with_unused_bytes()?;
    due.iter().for_each(|pack| packs.leave(*pack));
    let mut outcome = Ok(());
    for pack in due {
        let path = pack_path(catalog.archive(), pack);
        match copy_blocks(catalog, packs, pack) {
            Ok(moved) => catalog.write(|write| {
                packs.sync(write)?;
                write.replace_pack(pack, &moved)
            })?,
            Err(error) => outcome = Err(error.context(format!("cannot rewrite {}", path.display()))),
        }
        remove_forgotten_packs(catalog, packs)?;
    }
    outcome.and(remove_forgotten_packs(catalog, packs))
}

/// A hole becomes zeros, which take no room once compressed. So no blob moves within its block.
fn copy_blocks(catalog: &Catalog, packs: &PackWriter, pack: u32) -> Result<Vec<(i64, BlockAddress)>> {
    let mut blocks = catalog.used_blocks(pack)?;
    if !blocks.is_empty() {
        let (file, mut packer) = (File::open(pack_path(catalog.archive(), pack))?, Packer::new(packs)?);
        for (id, address) in &mut blocks {
            let holes = catalog.holes(*id)?;
            *address = if holes.is_empty() {
                packs.copy(&file, *address)?
            } else {
                let mut bytes = read_block(&file, address.offset)?;
                for hole in holes {
                    bytes.get_mut(hole).context("a block is too short")?.fill(0);
                }
                packer.write_block(&bytes)?
            };
        }
    }
    Ok(blocks)
}

/// Also those of an earlier compaction that was stopped between its commit and the removal.
fn remove_forgotten_packs(catalog: &Catalog, packs: &PackWriter) -> Result<()> {
    let known = catalog.packs()?.into_iter().map(|(pack, _)| pack).chain(packs.unsynced());
    Ok(remove_other_packs(catalog.archive(), known)?)
}

//! Where each blob lies in the packs, and how many records and recipes use it.

use anyhow::Result;
use rusqlite::Row;
use rustc_hash::FxHashMap;

use super::{Catalog, Write};
use crate::model::Digest;
use crate::store::blobs::{Blob, BlockAddress};

const SELECT: &str = "
    SELECT sha256, pack, k.start, size, b.start, length, parts FROM blobs b CROSS JOIN blocks k ON k.id = b.block";

fn blob(row: &Row) -> rusqlite::Result<Blob> {
    let (digest, pack, offset, size, start, length, parts): (_, _, _, _, usize, usize, _) = row.try_into()?;
    Ok(Blob {
        digest,
        block: BlockAddress { pack, offset, size },
        range: start..start.saturating_add(length),
        parts: digests(parts),
    })
}

pub(super) fn digests(joined: Option<Vec<u8>>) -> Vec<Digest> {
    joined.unwrap_or_default().as_chunks().0.iter().copied().map(Digest).collect()
}

/// Changes to the counts of uses, applied once at the commit. Those of a blob with one use cancel out before that.
#[derive(Default)]
pub(super) struct Uses {
    of_blobs: FxHashMap<Digest, i64>,
    of_blocks: FxHashMap<i64, i64>,
    block_ids: FxHashMap<BlockAddress, i64>,
}

impl Catalog {
    /// A damaged blob does not count, so whoever meets its bytes again stores them anew.
    pub fn has_blob(&self, digest: Digest) -> Result<bool> {
        self.value("SELECT count(*) FROM blobs WHERE sha256 = ? AND +sha256 NOT IN damaged_blobs", [digest])
    }

    pub fn each_blob_digest(&self, mut visit: impl FnMut(Digest)) -> Result<()> {
        self.each("SELECT sha256 FROM blobs", [], |row| Ok(row.get(0).map(&mut visit)?))
    }

    pub fn blob(&self, digest: Digest) -> Result<Option<Blob>> {
        self.one(&format!("{SELECT} WHERE sha256 = ?"), [digest], blob)
    }

    /// Visits the blobs of each block that has any, in the order in which the blocks were first written.
    pub fn each_block(&self, mut visit: impl FnMut(Vec<Blob>) -> Result<()>) -> Result<()> {
        let mut block: Vec<Blob> = Vec::new();
        self.each(&format!("{SELECT} ORDER BY b.block"), [], |row| {
            let next = blob(row)?;
            if block.last().is_some_and(|last| last.block != next.block) {
                visit(std::mem::take(&mut block))?;
            }
            block.push(next);
            Ok(())
        })?;
        if block.is_empty() { Ok(()) } else { visit(block) }
    }

    /// How many deletions may still have their bytes in the packs.
    pub fn sweeps_owed(&self) -> Result<u64> {
        self.value("SELECT value FROM counters WHERE name = 'sweep_owed'", [])
    }
}

impl Write<'_> {
    /// As `put_blob`. In the order of their hashes, they visit each page of a large catalog once.
    pub fn put_blobs(&self, mut blobs: Vec<Blob>) -> Result<()> {
        // Blocks are numbered in the order in which they were written.
        for same in blobs.chunk_by(|one, other| one.block == other.block) {
            self.block_id(same[0].block)?;
        }
        blobs.sort_by_cached_key(|blob| blob.digest.prefix());
        blobs.iter().try_for_each(|blob| self.put_blob(blob))
    }

    /// Adds a blob, or heals a damaged one. Its pack must be synced before the commit.
    pub fn put_blob(&self, Blob { digest, block, range, parts }: &Blob) -> Result<()> {
        let block = self.block_id(*block)?;
        let joined = (!parts.is_empty()).then(|| parts.iter().flat_map(|part| part.0).collect::<Vec<_>>());
        let statement = "INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?, ?, 1)";
        let row = (digest, block, range.start, range.len(), &joined);
        if self.run(statement, row)? > 0 {
            self.tally_uses([*digest], -1);
        } else if self.forget_damaged_blob(*digest)? {
            let query = "SELECT block, start, length, parts FROM blobs WHERE sha256 = ?";
            self.vacate(self.sql.query_row(query, [digest], |row| row.try_into())?)?;
            self.run("UPDATE blobs SET block = ?2, start = ?3, length = ?4, parts = ?5 WHERE sha256 = ?1", row)?;
            self.owe_sweep()?;
        } else {
            return self.add_hole(block, range.start, range.len());
        }
        *self.uses.borrow_mut().of_blocks.entry(block).or_default() += 1;
        self.tally_uses(parts.iter().copied(), 1);
        Ok(())
    }

    fn block_id(&self, address: BlockAddress) -> Result<i64> {
        if let Some(id) = self.uses.borrow().block_ids.get(&address) {
            return Ok(*id);
        }
        let statement = "
            INSERT INTO blocks (pack, start, size) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET size = size RETURNING id";
        let id = self.value(statement, (address.pack, address.offset, address.size))?;
        self.uses.borrow_mut().block_ids.insert(address, id);
        Ok(id)
    }

    fn add_hole(&self, block: i64, start: usize, length: usize) -> Result<()> {
        self.run("INSERT OR IGNORE INTO holes VALUES (?, ?, ?)", (block, start, length)).map(drop)
    }

    /// Notes that something began (`+1`) or ceased (`-1`) to use these blobs.
    pub(super) fn tally_uses(&self, digests: impl IntoIterator<Item = Digest>, sign: i64) {
        let mut uses = self.uses.borrow_mut();
        digests.into_iter().for_each(|digest| *uses.of_blobs.entry(digest).or_default() += sign);
    }

    pub(super) fn apply_uses(&self) -> Result<()> {
        let Uses { of_blobs, of_blocks, .. } = self.uses.take();
        let mut changed: Vec<_> = of_blobs.into_iter().filter(|(_, change)| *change != 0).collect();
        changed.sort_unstable();
        for (digest, change) in changed {
            self.run("UPDATE blobs SET uses = uses + ? WHERE sha256 = ?", (change, digest))?;
        }
        for (block, change) in of_blocks {
            self.run("UPDATE blocks SET blobs = blobs + ? WHERE id = ?", (change, block))?;
        }
        Ok(())
    }

    pub fn owe_sweep(&self) -> Result<()> {
        self.run("UPDATE counters SET value = value + 1 WHERE name = 'sweep_owed'", []).map(drop)
    }

    pub fn clear_sweeps(&self, done: u64) -> Result<()> {
        self.run("UPDATE counters SET value = value - ? WHERE name = 'sweep_owed'", [done]).map(drop)
    }

    /// Turns every blob that nothing uses into a hole in its block.
    pub fn delete_unused_blobs(&self) -> Result<()> {
        let statement = "DELETE FROM blobs WHERE uses = 0 RETURNING block, start, length, parts";
        loop {
            self.apply_uses()?;
            let deleted = self.all(statement, [], |row| row.try_into())?;
            if deleted.is_empty() {
                return self.forget_damage_of_deleted_blobs();
            }
            deleted.into_iter().try_for_each(|place| self.vacate(place))?;
        }
    }

    /// Turns the place that a blob had into a hole, and lets go of its parts.
    fn vacate(&self, (block, start, length, parts): (i64, usize, usize, Option<Vec<u8>>)) -> Result<()> {
        *self.uses.borrow_mut().of_blocks.entry(block).or_default() -= 1;
        self.tally_uses(digests(parts), -1);
        self.add_hole(block, start, length)
    }
}

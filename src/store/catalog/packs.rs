//! The packs, their blocks, and the holes that deleted blobs have left in those.

use std::ops::Range;

use anyhow::Result;

use super::{Catalog, Write};
use crate::store::blobs::BlockAddress;

impl Catalog {
    /// Each pack's number and committed length.
    pub fn packs(&self) -> Result<Vec<(u32, u64)>> {
        self.all("SELECT id, length FROM packs ORDER BY id", [], |row| row.try_into())
    }

    /// The number of the newest pack that there ever was.
    pub fn last_pack(&self) -> Result<u32> {
        self.value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'packs'", [])
    }

    /// The packs with a hole, or with a block that an interrupted run wrote and never committed.
    pub fn packs_with_unused_bytes(&self) -> Result<Vec<u32>> {
        let query = "
            SELECT pack FROM holes CROSS JOIN blocks ON blocks.id = block
            UNION SELECT id FROM packs WHERE length <> (SELECT total(size) FROM blocks WHERE pack = packs.id)
            ORDER BY 1";
        self.all(query, [], |row| row.get(0))
    }

    /// The blocks of a pack that hold any blob, with their ids, in the order in which they lie.
    pub fn used_blocks(&self, pack: u32) -> Result<Vec<(i64, BlockAddress)>> {
        let query = "SELECT id, start, size FROM blocks WHERE pack = ? AND blobs > 0 ORDER BY start";
        self.all(query, [pack], |row| Ok((row.get(0)?, BlockAddress { pack, offset: row.get(1)?, size: row.get(2)? })))
    }

    /// The ranges of an unpacked block that still have the bytes of deleted blobs.
    pub fn holes(&self, block: i64) -> Result<Vec<Range<usize>>> {
        let query = "SELECT start, start + length FROM holes WHERE block = ?";
        self.all(query, [block], |row| Ok(row.get(0)?..row.get(1)?))
    }
}

impl Write<'_> {
    /// Returns whether the pack is new.
    pub fn put_pack(&self, pack: u32, length: u64) -> Result<bool> {
        let is_known = self.run("UPDATE packs SET length = ?2 WHERE id = ?1", (pack, length))? > 0;
        Ok(!is_known && self.run("INSERT INTO packs VALUES (?, ?)", (pack, length))? > 0)
    }

    /// Forgets a pack whose used blocks now lie at these addresses, with zeros in their holes.
    pub fn replace_pack(&self, pack: u32, moved: &[(i64, BlockAddress)]) -> Result<()> {
        self.run("DELETE FROM holes WHERE block IN (SELECT id FROM blocks WHERE pack = ?)", [pack])?;
        for (id, to) in moved {
            let statement = "UPDATE blocks SET pack = ?, start = ?, size = ? WHERE id = ?";
            self.run(statement, (to.pack, to.offset, to.size, id))?;
        }
        self.run("DELETE FROM blocks WHERE pack = ?", [pack])?;
        self.run("DELETE FROM packs WHERE id = ?", [pack]).map(drop)
    }
}

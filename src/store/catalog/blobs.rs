//! Where each blob lies in the packs.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::Row;

use super::{Catalog, Write};
use crate::model::Digest;
use crate::store::blobs::{Blob, BlockAddress};

const SELECT: &str = "SELECT sha256, pack, block, start, length, parts FROM blobs";

fn blob(row: &Row) -> rusqlite::Result<Blob> {
    let (digest, pack, offset, start, length, parts): (_, _, _, usize, usize, Option<Vec<u8>>) = row.try_into()?;
    let parts = parts.unwrap_or_default().as_chunks().0.iter().copied().map(Digest).collect();
    Ok(Blob { digest, block: BlockAddress { pack, offset }, range: start..start + length, parts })
}

impl Catalog {
    pub fn has_blob(&self, digest: Digest) -> Result<bool> {
        self.value("SELECT count(*) FROM blobs WHERE sha256 = ?", [digest])
    }

    pub fn blob(&self, digest: Digest) -> Result<Option<Blob>> {
        self.one(&format!("{SELECT} WHERE sha256 = ?"), [digest], blob)
    }

    /// A pack's blobs, in the order in which they lie.
    pub fn blobs_in(&self, pack: u32) -> Result<Vec<Blob>> {
        self.all(&format!("{SELECT} WHERE pack = ? ORDER BY block, start"), [pack], blob)
    }

    /// Each pack's number and committed length.
    pub fn packs(&self) -> Result<Vec<(u32, u64)>> {
        self.all("SELECT id, length FROM packs ORDER BY id", [], |row| row.try_into())
    }

    /// How many deletions may still have their bytes in the packs.
    pub fn sweeps_owed(&self) -> Result<u64> {
        self.value("SELECT value FROM counters WHERE name = 'sweep_owed'", [])
    }
}

impl Write<'_> {
    /// Adds a blob, or points it at a new copy. Its pack must be synced before the commit.
    pub fn put_blob(&self, Blob { digest, block, range, parts }: &Blob, is_move: bool) -> Result<()> {
        let parts = (!parts.is_empty()).then(|| parts.iter().flat_map(|part| part.0).collect::<Vec<_>>());
        let statement = match is_move {
            true => "INSERT OR REPLACE INTO blobs VALUES (?, ?, ?, ?, ?, ?)",
            false => "INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?, ?, ?)",
        };
        self.run(statement, (digest, block.pack, block.offset, range.start, range.len(), parts)).map(drop)
    }

    /// Returns whether the pack is new.
    pub fn put_pack(&self, pack: u32, length: u64) -> Result<bool> {
        let is_known = self.run("UPDATE packs SET length = ?2 WHERE id = ?1", (pack, length))? > 0;
        Ok(!is_known && self.run("INSERT INTO packs VALUES (?, ?)", (pack, length))? > 0)
    }

    pub fn delete_pack(&self, pack: u32) -> Result<()> {
        self.run("DELETE FROM packs WHERE id = ?", [pack]).map(drop)
    }

    pub(super) fn owe_sweep(&self) -> Result<()> {
        self.run("UPDATE counters SET value = value + 1 WHERE name = 'sweep_owed'", []).map(drop)
    }

    pub fn clear_sweeps(&self, done: u64) -> Result<()> {
        self.run("UPDATE counters SET value = value - ? WHERE name = 'sweep_owed'", [done]).map(drop)
    }

    /// Forgets every blob that no record needs, directly or through a recipe.
    pub fn delete_unneeded_blobs(&self) -> Result<()> {
        let mut needed = HashSet::new();
        let query = "SELECT iif(deflated_start IS NULL, sha256, NULL), text_sha256 FROM records";
        self.each(query, [], |row| {
            needed.extend([row.get::<_, Option<Digest>>(0)?, row.get(1)?].into_iter().flatten());
            Ok(())
        })?;
        let recipes = self.all(&format!("{SELECT} WHERE parts IS NOT NULL"), [], blob)?;
        let mut known = 0;
        while known != needed.len() {
            known = needed.len();
            for recipe in &recipes {
                if needed.contains(&recipe.digest) {
                    needed.extend(&recipe.parts);
                }
            }
        }
        let stored: Vec<Digest> = self.all("SELECT sha256 FROM blobs", [], |row| row.get(0))?;
        for digest in stored.into_iter().filter(|digest| !needed.contains(digest)) {
            self.run("DELETE FROM blobs WHERE sha256 = ?", [digest])?;
        }
        Ok(())
    }
}

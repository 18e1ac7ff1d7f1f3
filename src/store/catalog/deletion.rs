//! Deleting items, and barring erased ones from coming back.

use anyhow::Result;

use super::{Catalog, Job, Write};
use crate::model::{Digest, JobState, RecordId, describe_place};

/// What stands for a place, and for what was said about it, once its item is erased.
pub const ERASED: &str = "(erased)";

/// A place's key can be a file name, so an erased item's job keeps only a digest of it.
pub fn erased_key(key: &str) -> String {
    format!("{ERASED} {:.32}", Digest::of(key.as_bytes()).to_string())
}

/// A mail store that was found inside an item, and is a source of a mailbox of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InnerStore {
    pub source: i64,
    pub mailbox: i64,
    pub record: RecordId,
    /// The number of the item that it lies in.
    pub outer: u64,
    /// The items that came from it and from no other source.
    pub items: Vec<u64>,
}

impl Catalog {
    pub fn has_erased(&self) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM erased)", [])
    }

    pub fn erased_count(&self, mailbox: i64) -> Result<u64> {
        self.value("SELECT count(DISTINCT erased) FROM jobs WHERE erased IS NOT NULL AND mailbox = ?", [mailbox])
    }

    /// In the order in which they were found, so each comes before those inside it.
    pub fn inner_stores(&self) -> Result<Vec<InnerStore>> {
        let query = "SELECT id, mailbox, CAST(location AS TEXT) FROM sources WHERE kind = 'record' ORDER BY id";
        let only_from = "
            SELECT DISTINCT own.item FROM folders f JOIN filings own ON own.folder = f.id
            WHERE f.source = ?1 AND NOT EXISTS (
                SELECT 1 FROM filings CROSS JOIN folders ON id = folder WHERE item = own.item AND source <> ?1
            )";
        let mut stores = Vec::new();
        for (source, mailbox, id) in self.all(query, [], |row| <(i64, i64, String)>::try_from(row))? {
            let record: RecordId = id.parse().map_err(anyhow::Error::msg)?;
            if let Some(outer) = self.one("SELECT id FROM items WHERE key = ?", [record.item], |row| row.get(0))? {
                let items = self.all(only_from, [source], |row| row.get(0))?;
                stores.push(InnerStore { source, mailbox, record, outer, items });
            }
        }
        Ok(stores)
    }

    /// The records with this store's bytes in the same mailbox, each with its item's number.
    pub fn copies_of_store(&self, store: &RecordId) -> Result<Vec<(u64, RecordId)>> {
        let Some(stored) = self.record(store)? else { return Ok(Vec::new()) };
        let query = "
            SELECT i.id, i.key, r.path FROM records r INDEXED BY records_that_are_stores CROSS JOIN items i ON i.id = r.item
            WHERE r.type IN ('pst', 'nsf') AND i.mailbox = ? AND r.sha256 = ? ORDER BY r.id";
        self.all(query, (stored.mailbox, stored.record.digest), |row| {
            Ok((row.get(0)?, RecordId { item: row.get(1)?, path: row.get(2)? }))
        })
    }

    /// `None` if the key was never erased; else whether a present place of this source stands for it already.
    pub(super) fn erased_in(&self, key: u64, source: i64) -> Result<Option<bool>> {
        let query = "
            SELECT EXISTS (
                SELECT 1 FROM jobs j CROSS JOIN folders f ON f.id = j.folder
                WHERE j.erased = e.key AND f.source = ?2 AND NOT j.is_gone
            ) FROM erased e WHERE key = ?1";
        self.one(query, (key, source), |row| row.get(0))
    }
}

impl Write<'_> {
    /// Deletes these items, given in ascending order, with their jobs and all else that is about them.
    /// Their bytes and words go with the sweep that this makes due. Holds are the caller's business.
    pub fn delete_families(&self, items: &[u64]) -> Result<()> {
        let mut ranges: Vec<(u64, u64)> = Vec::new();
        for &item in items {
            let Some(last) = self.one("SELECT last FROM items WHERE id = ?", [item], |row| row.get(0))? else {
                continue;
            };
            match ranges.last_mut() {
                Some(range) if range.1 + 1 == item => range.1 = last,
                _ => ranges.push((item, last)),
            }
        }
        for range @ (first, last) in ranges {
            let query = "SELECT folder, size FROM jobs WHERE item BETWEEN ? AND ? AND NOT is_gone AND NOT is_orphan";
            self.each(query, range, |row| {
                self.tally_job(row.get(0)?, JobState::Done, row.get(1)?, -1);
                Ok(())
            })?;
            self.each("SELECT folder FROM filings WHERE item BETWEEN ? AND ?", range, |row| {
                self.tally_filing(row.get(0)?, -1);
                Ok(())
            })?;
            self.drop_records(first, last)?;
            self.run(
                "DELETE FROM former_places WHERE item IN (SELECT key FROM items WHERE id BETWEEN ? AND ?)",
                range,
            )?;
            self.run("DELETE FROM jobs WHERE item BETWEEN ? AND ?", range)?;
            self.run("DELETE FROM filings WHERE item BETWEEN ? AND ?", range)?;
            self.run("DELETE FROM items WHERE id BETWEEN ? AND ?", range)?;
        }
        self.forget_damage_of_deleted_items()?;
        self.owe_sweep()
    }

    /// Bars an item that is about to be deleted. Its jobs stay DONE. Returns its mailbox and the places that it had.
    pub fn bar(&self, item: u64) -> Result<(i64, Vec<String>)> {
        let query = "SELECT key, mailbox FROM items WHERE id = ?";
        let (key, mailbox) = self.sql.prepare_cached(query)?.query_row([item], |row| row.try_into())?;
        let query = "
            SELECT j.id, s.location, f.key, j.key
            FROM jobs j JOIN folders f ON f.id = j.folder JOIN sources s ON s.id = f.source WHERE j.item = ?";
        let jobs: Vec<(i64, Vec<u8>, String, String)> = self.all(query, [item], |row| row.try_into())?;
        let mut places = Vec::new();
        for (job, source, folder, place) in jobs {
            self.mark_erased(job, &place, key)?;
            places.push(describe_place(&String::from_utf8_lossy(&source), &folder, &place));
        }
        Ok((mailbox, places))
    }

    /// Finishes a job whose bytes turned out to be those of an erased item. They are in a pack until the next sweep.
    pub(super) fn finish_barred_job(&self, job: &Job, key: u64) -> Result<()> {
        self.finish_job(job, 0, &[])?;
        self.mark_erased(job.id, &job.place.key, key)?;
        self.owe_sweep()
    }

    fn mark_erased(&self, job: i64, place: &str, key: u64) -> Result<()> {
        self.run("INSERT OR IGNORE INTO erased VALUES (?)", [key])?;
        let statement = "UPDATE jobs SET item = NULL, envelope = NULL, erased = ?, key = ? WHERE id = ?";
        self.run(statement, (key, erased_key(place), job)).map(drop)
    }

    /// Takes the place out of a gap that was about an erased item.
    pub fn blank_gap(&self, job: i64) -> Result<()> {
        self.run("UPDATE jobs SET key = ? WHERE id = ?", (ERASED, job))?;
        self.run("UPDATE errors SET message = ? WHERE job = ?", (ERASED, job)).map(drop)
    }

    /// Makes a run in progress on this mailbox start over.
    pub fn restart_run(&self, mailbox: i64) -> Result<()> {
        self.run("UPDATE mailboxes SET revision = revision + 1 WHERE id = ?", [mailbox]).map(drop)
    }
}

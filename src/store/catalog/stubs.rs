//! Stubs, and the originals that were retrieved for them.

use anyhow::Result;

use super::{Catalog, PackedFamily, StoredRecord, Write};
use crate::model::Digest;

impl Catalog {
    /// The numbers of the stubs that a mailbox's sources still hold, and whose originals are damaged or were never retrieved.
    pub fn open_stubs(&self, mailbox: i64) -> Result<Vec<u64>> {
        let query = "
            SELECT DISTINCT i.id FROM records r INDEXED BY records_with_problems CROSS JOIN items i ON i.id = r.id,
                json_each(r.problems) p
            WHERE i.mailbox = ? AND r.problems IS NOT NULL AND p.value ->> 'code' = 'stub'
              AND NOT EXISTS (
                  SELECT 1 FROM originals WHERE stub = i.key AND original NOT IN (SELECT item FROM damaged_items)
              )
              AND EXISTS (SELECT 1 FROM jobs WHERE item = i.id AND NOT is_gone)
            ORDER BY i.id";
        self.all(query, [mailbox], |row| row.get(0))
    }

    pub fn has_original(&self, stub: &StoredRecord) -> Result<bool> {
        self.value("SELECT count(*) > 0 FROM originals WHERE stub = ?", [stub.record.id.item])
    }
}

impl Write<'_> {
    /// Adds a stub's original as an item of its own, in the stub's folders. Returns its number.
    pub fn put_original(&self, stub: &StoredRecord, family: &PackedFamily) -> Result<u64> {
        let stub_key = stub.record.id.item;
        let mut name = Digest::of(&[&stub_key.to_le_bytes()[..], b"original"].concat());
        while self.value("SELECT count(*) > 0 FROM items WHERE key = ?", [name.prefix() >> 4])? {
            name = Digest::of(&name.0);
        }
        let item = self.add_family(name.prefix() >> 4, stub.mailbox, 0, family)?;
        let row = (stub_key, stub.mailbox, name.prefix() >> 4, self.report_count(stub.mailbox)?);
        self.run("INSERT INTO originals VALUES (?, ?, ?, ?)", row)?;
        let statement = "INSERT INTO filings SELECT ?, folder, rank FROM filings WHERE item = ? RETURNING folder";
        for folder in self.all(statement, [item, stub.number], |row| row.get(0))? {
            self.tally_filing(folder, 1);
        }
        Ok(item)
    }
}

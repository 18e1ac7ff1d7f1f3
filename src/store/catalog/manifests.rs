//! What lay where when each of a mailbox's reports was written. A report is meant by its number, counted from 1.

use anyhow::Result;

use super::{Catalog, Write};
use crate::model::{Digest, RecordId, describe_place};

impl Catalog {
    /// Visits the key and the item's digest of each archived place in a folder, in the order of the keys.
    pub fn each_archived_place(
        &self,
        folder: i64,
        report: u64,
        mut visit: impl FnMut(&str, Digest) -> Result<()>,
    ) -> Result<()> {
        let query = "
            SELECT key, sha256 FROM jobs j JOIN records r ON r.id = j.item
            WHERE folder = ?1 AND NOT is_gone AND reports_before < ?2
            UNION ALL
            SELECT key, sha256 FROM former_places WHERE folder = ?1 AND reports_before < ?2 AND ?2 <= last_report
            ORDER BY key";
        self.each(query, (folder, report), |row| visit(row.get_ref(0)?.as_str()?, row.get(1)?))
    }

    /// Visits the items that lay at no place: those that had left their source, with their last place,
    /// and then the originals of stubs.
    pub fn each_unlisted_item(
        &self,
        mailbox: i64,
        report: u64,
        mut visit: impl FnMut(&str, Digest) -> Result<()>,
    ) -> Result<()> {
        let query = "
            SELECT f.key, p.key, p.sha256, max(p.rowid)
            FROM sources s CROSS JOIN folders f ON f.source = s.id CROSS JOIN former_places p ON p.folder = f.id
            WHERE s.mailbox = ?1 AND p.reports_before < ?2
            GROUP BY p.item HAVING NOT EXISTS (
                SELECT 1 FROM former_places WHERE item = p.item AND reports_before < ?2 AND ?2 <= last_report
            ) AND NOT EXISTS (
                SELECT 1 FROM items i CROSS JOIN jobs j ON j.item = i.id
                WHERE i.key = p.item AND NOT is_gone AND j.reports_before < ?2
            ) ORDER BY 1, 2, 3";
        self.each(query, (mailbox, report), |row| {
            let place = describe_place("", row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?);
            visit(&format!("formerly {place}"), row.get(2)?)
        })?;
        let query = "
            SELECT stub, sha256 FROM originals o CROSS JOIN items i ON i.key = original CROSS JOIN records r ON r.id = i.id
            WHERE o.mailbox = ? AND reports_before < ? ORDER BY stub";
        self.each(query, (mailbox, report), |row| {
            visit(&format!("the original of {}", RecordId { item: row.get(0)?, path: String::new() }), row.get(1)?)
        })
    }
}

impl Write<'_> {
    /// Keeps a place for the manifests of earlier reports, before it is given up or gets other content.
    pub(super) fn keep_former_place(&self, job: i64) -> Result<()> {
        let statement = "
            INSERT INTO former_places
            SELECT folder, j.key, i.key, sha256, reports_before, (SELECT count(*) FROM reports WHERE mailbox = m.id)
            FROM jobs j CROSS JOIN mailboxes m ON m.id = j.mailbox
                CROSS JOIN items i ON i.id = j.item CROSS JOIN records r ON r.id = i.id
            WHERE j.id = ? AND NOT is_gone AND lifecycle = 'archive'";
        self.run(statement, [job]).map(drop)
    }

    /// For an item whose content is about to be replaced: from the next report on, its places have the new content.
    pub(super) fn renew_places(&self, item: u64) -> Result<()> {
        let jobs = self.all("SELECT id FROM jobs WHERE item = ?", [item], |row| row.get(0))?;
        jobs.into_iter().try_for_each(|job| self.keep_former_place(job))?;
        let statement = "UPDATE jobs SET reports_before = (SELECT count(*) FROM reports WHERE mailbox = jobs.mailbox) WHERE item = ?";
        self.run(statement, [item]).map(drop)
    }
}

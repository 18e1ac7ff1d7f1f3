//! Completeness reports, kept as they were written.

use anyhow::Result;

use super::{Catalog, Write};

impl Catalog {
    pub fn report_count(&self, mailbox: i64) -> Result<u64> {
        self.value("SELECT count(*) FROM reports WHERE mailbox = ?", [mailbox])
    }

    /// A mailbox's reports are numbered from 1.
    pub fn report_json(&self, mailbox: i64, number: u64) -> Result<Option<String>> {
        let query = "SELECT json FROM reports WHERE mailbox = ? ORDER BY id LIMIT ? > 0 OFFSET ?2 - 1";
        self.one(query, (mailbox, number), |row| row.get(0))
    }
}

impl Write<'_> {
    /// Only an erasure changes a report that was written.
    pub fn replace_report(&self, mailbox: i64, number: u64, json: &str) -> Result<()> {
        let statement = "
            UPDATE reports SET json = ? WHERE id = (SELECT id FROM reports WHERE mailbox = ? ORDER BY id LIMIT 1 OFFSET ? - 1)";
        self.run(statement, (json, mailbox, number)).map(drop)
    }

    pub fn add_report(&self, mailbox: i64, json: &str) -> Result<()> {
        self.run("INSERT INTO reports (mailbox, json) VALUES (?, ?)", (mailbox, json)).map(drop)
    }
}

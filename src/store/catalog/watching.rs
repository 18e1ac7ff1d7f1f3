//! Cheap questions for those who watch an archive while it is written to.

use anyhow::Result;

use super::Catalog;

impl Catalog {
    /// Differs from its last value if another connection has committed since.
    pub fn data_version(&self) -> Result<i64> {
        self.value("PRAGMA data_version", [])
    }

    /// The first job that a run would take up.
    pub fn next_job(&self, mailbox: Option<&str>) -> Result<Option<i64>> {
        let query = "
            SELECT min((SELECT min(id) FROM jobs INDEXED BY jobs_to_do WHERE state = 'TODO' AND mailbox = m.id))
            FROM mailboxes m WHERE control = 'active' AND name = coalesce(?, name)";
        self.value(query, [mailbox])
    }
}

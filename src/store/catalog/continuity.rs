//! What a source held before, to tell it from another that has taken its path.

use anyhow::Result;

use super::{Catalog, Location, Mailbox, Write, revisions};
use crate::model::{Digest, Fields};

impl Catalog {
    /// How many places the source had at its last walk, or else at any. It is 0 if nothing was archived from it.
    pub fn places_before(&self, source: i64) -> Result<u64> {
        let query = "
            SELECT coalesce(sum(excluded + done), 0), coalesce(sum(filed), 0) FROM folders WHERE source = ?";
        let (present, filed): (u64, u64) = self.sql.prepare_cached(query)?.query_row([source], |row| row.try_into())?;
        Ok(if present > 0 && filed > 0 { present } else { filed })
    }

    /// Whether the mailbox has an item with this content, or had one until it was erased.
    /// The fields matter only for a Notes document.
    pub fn has_had(&self, mailbox: &Mailbox, digest: Digest, notes_fields: Option<&Fields>) -> Result<bool> {
        match self.find_item(mailbox, notes_fields.and_then(revisions::identity_in).unwrap_or(digest), 0)? {
            Ok(_) => Ok(true),
            Err(key) => self.value("SELECT count(*) > 0 FROM erased WHERE key = ?", [key]),
        }
    }
}

impl Write<'_> {
    /// Until its next verdict, whatever a known source holds belongs to this mailbox.
    pub fn vouch_for_source(&self, mailbox: i64, location: &Location) -> Result<()> {
        let statement = "UPDATE sources SET is_vouched = is_walked WHERE mailbox = ? AND location = ?";
        self.run(statement, (mailbox, location.columns().1)).map(drop)
    }
}

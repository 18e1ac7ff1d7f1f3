//! What each mailbox, live or archived, has at its source that no search can see.

use anyhow::Result;
use serde::Serialize;

use super::Catalog;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Unsearched {
    #[serde(skip)]
    pub id: i64,
    #[serde(rename = "mailbox")]
    pub name: String,
    #[serde(rename = "live")]
    pub is_live: bool,
    pub excluded: u64,
    pub todo: u64,
    pub error: u64,
    pub gaps: u64,
}

impl Catalog {
    pub fn unsearched(&self) -> Result<Vec<Unsearched>> {
        let query = "
            SELECT m.id, m.name, m.lifecycle <> 'archive',
                   coalesce(sum(f.excluded), 0), coalesce(sum(f.todo), 0), coalesce(sum(f.error), 0),
                   (SELECT count(*) FROM errors WHERE mailbox = m.id AND is_gap)
            FROM mailboxes m LEFT JOIN sources s ON s.mailbox = m.id LEFT JOIN folders f ON f.source = s.id
            GROUP BY m.id";
        self.all(query, [], |row| {
            let (id, name, is_live, excluded, todo, error, gaps) = row.try_into()?;
            Ok(Unsearched { id, name, is_live, excluded, todo, error, gaps })
        })
    }

    pub fn mailbox_of(&self, item: u64) -> Result<Option<i64>> {
        self.one("SELECT mailbox FROM items WHERE id = ?", [item], |row| row.get(0))
    }
}

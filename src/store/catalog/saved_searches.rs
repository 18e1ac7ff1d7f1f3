//! Queries that are kept under a name.

use anyhow::Result;
use serde::Serialize;

use super::{Catalog, Write};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SavedSearch {
    pub name: String,
    pub query: String,
}

impl Catalog {
    /// Each with its owner.
    pub fn all_saved_searches(&self) -> Result<Vec<(String, SavedSearch)>> {
        self.all("SELECT owner, name, query FROM saved_searches ORDER BY name", [], |row| {
            Ok((row.get(0)?, SavedSearch { name: row.get(1)?, query: row.get(2)? }))
        })
    }
}

impl Write<'_> {
    pub fn save_search(&self, owner: &str, search: &SavedSearch) -> Result<()> {
        self.run("INSERT OR REPLACE INTO saved_searches VALUES (?, ?, ?)", (owner, &search.name, &search.query))
            .map(drop)
    }

    pub fn delete_saved_search(&self, owner: &str, name: &str) -> Result<()> {
        self.run("DELETE FROM saved_searches WHERE owner = ? AND name = ?", (owner, name)).map(drop)
    }
}

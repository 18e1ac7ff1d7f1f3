//! Legal holds, and the items that each has ever matched.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::{Catalog, Write};
use crate::model::Time;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LegalHold {
    #[serde(skip)]
    pub id: i64,
    pub name: String,
    pub query: String,
    pub by: String,
    pub since: Time,
}

impl Catalog {
    pub fn holds(&self) -> Result<Vec<LegalHold>> {
        self.all("SELECT id, name, query, user, since FROM holds ORDER BY name", [], |row| {
            let (id, name, query, by, since) = row.try_into()?;
            Ok(LegalHold { id, name, query, by, since })
        })
    }

    /// The numbers of the items that were pinned to a hold.
    pub fn pinned(&self, hold: i64) -> Result<FixedBitSet> {
        let mut items = FixedBitSet::new();
        self.each("SELECT item FROM pins WHERE hold = ?", [hold], |row| {
            items.grow_and_insert(row.get(0)?);
            Ok(())
        })?;
        Ok(items)
    }

    /// The names of the holds that an item was pinned to.
    pub fn holds_on(&self, item: u64) -> Result<Vec<String>> {
        let query = "SELECT name FROM holds CROSS JOIN pins ON hold = id AND item = ? ORDER BY name";
        self.all(query, [item], |row| row.get(0))
    }

    /// Whether no source has the item any more.
    pub fn has_left_its_source(&self, item: u64) -> Result<bool> {
        self.value("SELECT NOT EXISTS (SELECT 1 FROM jobs WHERE item = ? AND NOT is_gone)", [item])
    }
}

impl Write<'_> {
    pub fn add_hold(&self, name: &str, query: &str, user: &str) -> Result<()> {
        let statement = "INSERT INTO holds (name, query, user, since) VALUES (?, ?, ?, ?)";
        self.run(statement, (name, query, user, Time::now())).map(drop)
    }

    pub fn pin(&self, hold: i64, item: u64) -> Result<()> {
        self.run("INSERT OR IGNORE INTO pins VALUES (?, ?)", (hold, item)).map(drop)
    }

    pub(super) fn move_pins(&self, item: u64, new: u64) -> Result<()> {
        self.run("UPDATE pins SET item = ? WHERE hold IN (SELECT id FROM holds) AND item = ?", [new, item]).map(drop)
    }

    pub fn delete_hold(&self, hold: i64) -> Result<()> {
        self.run("DELETE FROM pins WHERE hold = ?", [hold])?;
        self.run("DELETE FROM holds WHERE id = ?", [hold]).map(drop)
    }
}

//! Many items at once, without their fields.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::Result;
use fixedbitset::FixedBitSet;

use super::Catalog;

/// An item as an export plans with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ListedItem {
    pub number: u64,
    /// How many records its family has.
    pub records: u32,
    pub mailbox: i64,
    /// Its main folder's id.
    pub folder: i64,
    pub size: u64,
}

impl ListedItem {
    pub fn family(&self) -> RangeInclusive<u64> {
        self.number..=self.number + u64::from(self.records) - 1
    }
}

impl Catalog {
    /// These items by mailbox, and then as their sources listed them. Unlike their numbers, that order does not
    /// depend on which worker finished first; and it is close to the order of the packs.
    pub fn in_source_order(&self, items: &FixedBitSet) -> Result<Vec<ListedItem>> {
        let query = "
            SELECT i.last, i.mailbox, r.size,
                   coalesce((SELECT folder FROM filings WHERE item = i.id ORDER BY rank LIMIT 1), 0),
                   coalesce((SELECT min(id) FROM jobs WHERE item = i.id), i.key)
            FROM items i CROSS JOIN records r ON r.id = i.id WHERE i.id = ?";
        self.snapshot(|| {
            let ranks: HashMap<_, _> = self.mailbox_names()?.into_iter().map(|(id, _)| id).zip(0_u32..).collect();
            let mut statement = self.sql.prepare_cached(query)?;
            let mut listed = Vec::with_capacity(items.count_ones(..));
            for number in items.ones().map(|number| number as u64) {
                if let Some(row) = statement.query([number])?.next()? {
                    let (last, mailbox, size, folder, job): (u64, _, _, _, u64) = row.try_into()?;
                    listed
                        .push((job, ListedItem { number, records: (last - number + 1) as u32, mailbox, folder, size }));
                }
            }
            listed.sort_by_cached_key(|(job, item)| (ranks.get(&item.mailbox), *job));
            Ok(listed.into_iter().map(|(_, item)| item).collect())
        })
    }

    /// How many of these items each mailbox has, and how many each folder, by their ids.
    pub fn count_items(&self, items: &FixedBitSet) -> Result<(HashMap<i64, u64>, HashMap<i64, u64>)> {
        let count = |query| {
            let mut counts = HashMap::new();
            self.each(query, [], |row| {
                if items.contains(row.get(0)?) {
                    *counts.entry(row.get(1)?).or_default() += 1;
                }
                Ok(())
            })?;
            anyhow::Ok(counts)
        };
        Ok((count("SELECT id, mailbox FROM items")?, count("SELECT item, folder FROM filings")?))
    }

    /// Changes whenever anything is committed, through this connection or another.
    pub fn revision(&self) -> Result<(i64, u64)> {
        Ok((self.data_version()?, self.sql.total_changes()))
    }
}

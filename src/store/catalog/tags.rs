//! Review tags, and the changes to them that can still be undone.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::columns::Json;
use super::{Catalog, Write};
use crate::model::fold_name;

/// How many of one person's changes can be undone.
const UNDO_STEPS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TagChange {
    pub tag: String,
    pub is_added: bool,
    /// How many records gained or lost the tag.
    pub records: u64,
}

impl Catalog {
    /// Every name that was ever used, from A to Z.
    pub fn tag_names(&self) -> Result<Vec<String>> {
        self.all("SELECT name FROM tags ORDER BY folded", [], |row| row.get(0))
    }

    pub fn tags_of(&self, record: u64) -> Result<Vec<String>> {
        let query = "SELECT name FROM tags t CROSS JOIN taggings ON tag = t.id AND record = ? ORDER BY folded";
        self.all(query, [record], |row| row.get(0))
    }

    /// The numbers of the records with this tag, or with any that starts so.
    pub fn tagged(&self, name: &str, is_prefix: bool) -> Result<FixedBitSet> {
        let query = "
            SELECT record FROM tags t CROSS JOIN taggings ON tag = t.id
            WHERE iif(?2, substr(folded, 1, length(?1)), folded) = ?1";
        self.number_set(query, (fold_name(name), is_prefix))
    }
}

impl Write<'_> {
    /// Adds or removes a tag as one change, which `undo_tagging` takes back.
    pub fn set_tag(&self, author: &str, name: &str, is_added: bool, records: &FixedBitSet) -> Result<TagChange> {
        let had = self.tagged(name, false)?;
        let changed: Vec<_> = records.ones().filter(|number| had.contains(*number) != is_added).collect();
        if changed.is_empty() {
            return Ok(TagChange { tag: name.to_owned(), is_added, records: 0 });
        }
        self.run("INSERT OR IGNORE INTO tags (name, folded) VALUES (?, ?)", (name, fold_name(name)))?;
        let statement = "INSERT INTO tag_changes (author, tag, is_added) SELECT ?, id, ? FROM tags WHERE folded = ?";
        let change = self.insert(statement, (author, is_added, fold_name(name)))?;
        self.run("INSERT INTO tag_change_records SELECT ?, value FROM json_each(?)", (change, Json(changed)))?;
        let too_old = "SELECT id FROM tag_changes WHERE author = ? ORDER BY id DESC LIMIT -1 OFFSET ?";
        for old in self.all(too_old, (author, UNDO_STEPS), |row| row.get(0))? {
            self.forget_change(old)?;
        }
        self.apply_change(change, false)
    }

    /// Takes back this person's latest change, and returns what that did.
    pub fn undo_tagging(&self, author: &str) -> Result<Option<TagChange>> {
        let latest: Option<i64> = self.value("SELECT max(id) FROM tag_changes WHERE author = ?", [author])?;
        let Some(change) = latest else { return Ok(None) };
        let undone = self.apply_change(change, true)?;
        self.forget_change(change)?;
        Ok(Some(undone))
    }

    fn apply_change(&self, change: i64, is_reversed: bool) -> Result<TagChange> {
        let query = "SELECT t.id, t.name, is_added <> ? FROM tag_changes c JOIN tags t ON t.id = c.tag WHERE c.id = ?";
        let (id, tag, is_added): (i64, _, _) =
            self.sql.query_row(query, (is_reversed, change), |row| row.try_into())?;
        let changed = "tag_change_records c CROSS JOIN records r ON r.id = c.record WHERE change = ?2";
        let statement = match is_added {
            true => format!("INSERT OR IGNORE INTO taggings SELECT ?1, record FROM {changed}"),
            false => format!("DELETE FROM taggings WHERE tag = ?1 AND record IN (SELECT record FROM {changed})"),
        };
        Ok(TagChange { tag, is_added, records: self.run(&statement, (id, change))? as u64 })
    }

    fn forget_change(&self, change: i64) -> Result<()> {
        self.run("DELETE FROM tag_change_records WHERE change = ?", [change])?;
        self.run("DELETE FROM tag_changes WHERE id = ?", [change]).map(drop)
    }

    /// Moves tags and notes from a family's old records to those that replace them: to the one with the same bytes,
    /// nearest to the old position, or else to the item.
    pub(super) fn carry_review(&self, old_item: u64, old_last: u64, new_item: u64) -> Result<()> {
        let reviewed = "
            SELECT record FROM taggings WHERE tag IN (SELECT id FROM tags) AND record BETWEEN ?1 AND ?2
            UNION SELECT record FROM notes WHERE record BETWEEN ?1 AND ?2
            UNION SELECT record FROM tag_change_records
                  WHERE change IN (SELECT id FROM tag_changes) AND record BETWEEN ?1 AND ?2";
        let successor = "
            SELECT n.id FROM records o CROSS JOIN records n ON n.id >= ?2 AND n.sha256 = o.sha256
            WHERE o.id = ?1 ORDER BY n.path <> o.path, n.id LIMIT 1";
        for old in self.all(reviewed, [old_item, old_last], |row| row.get::<_, u64>(0))? {
            let new = self.one(successor, [old, new_item], |row| row.get(0))?.unwrap_or(new_item);
            for table_and_key in [
                "taggings SET record = ?2 WHERE tag IN (SELECT id FROM tags) AND",
                "tag_change_records SET record = ?2 WHERE change IN (SELECT id FROM tag_changes) AND",
                "notes SET record = ?2 WHERE",
            ] {
                self.run(&format!("UPDATE OR IGNORE {table_and_key} record = ?1"), [old, new])?;
            }
        }
        Ok(())
    }
}

//! The damage that `verify` has found, until it is healed or erased.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::{Catalog, Write};
use crate::model::{Digest, RecordId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Lost {
    Original,
    /// Only what was extracted from it.
    Text,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct DamagedRecord {
    #[serde(serialize_with = "as_text")]
    pub id: RecordId,
    pub mailbox: String,
    /// Whether the mailbox is a GDPR job's.
    pub gdpr: bool,
    pub lost: Lost,
}

fn as_text<S: serde::Serializer>(id: &RecordId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(id)
}

/// Blobs that cannot be read, with what needs them.
#[derive(Debug, Clone, Default)]
pub struct Damage {
    pub blobs: HashSet<Digest>,
    pub records: Vec<DamagedRecord>,
    /// Each blob with the key of an item that needs it.
    needs: Vec<(Digest, u64)>,
}

impl Catalog {
    pub fn damaged_blobs(&self) -> Result<Vec<Digest>> {
        self.all("SELECT sha256 FROM damaged_blobs", [], |row| row.get(0))
    }

    /// Over both lifecycles.
    pub fn damaged_items(&self) -> Result<u64> {
        self.value("SELECT count(DISTINCT item) FROM damaged_items", [])
    }

    pub fn is_marked_damaged(&self) -> Result<bool> {
        self.value("SELECT value FROM counters WHERE name = 'catalog_damaged'", [])
    }

    /// Whether a job's item needs its bytes from the source again.
    pub fn is_job_damaged(&self, job: i64) -> Result<bool> {
        let query = "
            SELECT EXISTS (
                SELECT 1 FROM jobs j CROSS JOIN items i ON i.id = j.item CROSS JOIN damaged_items d ON d.item = i.key
                WHERE j.id = ?
            )";
        self.value(query, [job])
    }

    /// Finds the records that need these blobs.
    pub fn damage_from(&self, blobs: HashSet<Digest>) -> Result<Damage> {
        let mut damage = Damage { blobs, ..Damage::default() };
        if damage.blobs.is_empty() {
            return Ok(damage);
        }
        let query = "
            SELECT i.key, r.path, m.name, r.sha256, r.text_sha256, r.deflated_start IS NOT NULL, lifecycle = 'gdpr'
            FROM records r CROSS JOIN items i ON i.id = r.item CROSS JOIN mailboxes m ON m.id = i.mailbox ORDER BY r.id";
        let mut lost_originals = HashSet::new();
        self.each(query, [], |row| {
            let (item, path, mailbox, own, text, is_in_parent, gdpr): (_, _, _, _, Option<Digest>, bool, _) =
                row.try_into()?;
            let id = RecordId { item, path };
            let own = Some(own).filter(|own| !is_in_parent && damage.blobs.contains(own));
            let text = text.filter(|text| damage.blobs.contains(text));
            damage.needs.extend(own.into_iter().chain(text).map(|blob| (blob, item)));
            if own.is_some() || is_in_parent && id.parent().is_some_and(|parent| lost_originals.contains(&parent)) {
                lost_originals.insert(id.clone());
                damage.records.push(DamagedRecord { id, mailbox, gdpr, lost: Lost::Original });
            } else if text.is_some() {
                damage.records.push(DamagedRecord { id, mailbox, gdpr, lost: Lost::Text });
            }
            Ok(())
        })?;
        Ok(damage)
    }
}

impl Write<'_> {
    /// Replaces all that was known.
    pub fn set_damage(&self, damage: &Damage, is_catalog_damaged: bool) -> Result<()> {
        self.run("DELETE FROM damaged_blobs", [])?;
        self.run("DELETE FROM damaged_items", [])?;
        for blob in &damage.blobs {
            self.run("INSERT INTO damaged_blobs SELECT sha256 FROM blobs WHERE sha256 = ?", [blob])?;
        }
        for need in &damage.needs {
            self.run("INSERT OR IGNORE INTO damaged_items SELECT key, ?, mailbox FROM items WHERE key = ?", *need)?;
        }
        self.run("UPDATE counters SET value = ? WHERE name = 'catalog_damaged'", [is_catalog_damaged]).map(drop)
    }

    /// For a blob that is stored anew. Returns whether it was damaged.
    pub(super) fn forget_damaged_blob(&self, digest: Digest) -> Result<bool> {
        let was_damaged = self.run("DELETE FROM damaged_blobs WHERE sha256 = ?", [digest])? > 0;
        if was_damaged {
            self.run("DELETE FROM damaged_items WHERE sha256 = ?", [digest])?;
        }
        Ok(was_damaged)
    }

    pub(super) fn forget_damage_of_deleted_blobs(&self) -> Result<()> {
        self.run("DELETE FROM damaged_blobs WHERE sha256 NOT IN (SELECT sha256 FROM blobs)", []).map(drop)
    }

    pub(super) fn forget_damage_of_deleted_items(&self) -> Result<()> {
        self.run("DELETE FROM damaged_items WHERE item NOT IN (SELECT key FROM items)", []).map(drop)
    }
}

//! Mirrors: the live mailboxes that GDPR jobs follow. Each is there once, however many jobs cover it.

use std::collections::BTreeMap;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::columns::{Json, json_list};

use super::mailboxes::{SELECT_ANY, mailbox};
use super::{Catalog, Job, Mailbox, Write};
use crate::model::{Cause, Standing, Time};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mirror {
    #[serde(skip)]
    pub id: i64,
    pub server: String,
    pub name: String,
    pub standing: Standing,
    /// The GDPR jobs that cover it.
    pub jobs: Vec<String>,
    pub items: u64,
    pub excluded: u64,
    pub errors: u64,
}

impl Mirror {
    pub fn label(&self) -> String {
        format!("{}/{}", self.server, self.name)
    }
}

/// An item that no place of its mirror has any more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Departed {
    pub item: u64,
    /// An earlier run found it gone, and a hold kept it.
    pub is_marked: bool,
    /// A place that could not be fetched has its key or its size, and so may be this item.
    pub may_have_moved: bool,
}

impl Catalog {
    pub fn mirrors(&self) -> Result<Vec<Mirror>> {
        let query = "
            SELECT m.id, origin, name, standing,
                   (SELECT json_group_array(job ORDER BY job) FROM coverage WHERE mailbox = m.id),
                   coalesce(sum(done + orphans), 0), coalesce(sum(excluded), 0),
                   (SELECT count(*) FROM errors WHERE mailbox = m.id)
            FROM mailboxes m LEFT JOIN sources s ON s.mailbox = m.id LEFT JOIN folders f ON f.source = s.id
            WHERE lifecycle = 'gdpr' GROUP BY m.id ORDER BY origin, name";
        self.all(query, [], |row| {
            let (id, server, name, standing, Json(jobs), items, excluded, errors) = row.try_into()?;
            Ok(Mirror { id, server, name, standing, jobs, items, excluded, errors })
        })
    }

    /// A mirror as a pass needs it. It has no runState that means anything.
    pub fn mirror_as_mailbox(&self, id: i64) -> Result<Option<Mailbox>> {
        self.one(&format!("{SELECT_ANY} WHERE m.id = ? GROUP BY m.id"), [id], mailbox)
    }

    /// Each mirror's id, server and name.
    pub fn mirror_names(&self) -> Result<Vec<(i64, String, String)>> {
        self.all("SELECT id, origin, name FROM mailboxes WHERE lifecycle = 'gdpr'", [], |row| row.try_into())
    }

    /// An item that was read from just these inputs, and whose place is gone.
    pub fn departed_item_read_from(&self, mailbox: i64, inputs: i64) -> Result<Option<u64>> {
        let query = "
            SELECT item FROM jobs j WHERE is_gone AND mailbox = ? AND inputs = ? AND item IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM items i CROSS JOIN damaged_items d ON d.item = i.key WHERE i.id = j.item)";
        self.one(query, [mailbox, inputs], |row| row.get(0))
    }

    pub fn departed(&self, mailbox: i64) -> Result<Vec<Departed>> {
        let query = "
            WITH failed AS MATERIALIZED (
                SELECT key, size FROM errors e CROSS JOIN jobs j ON j.id = e.job WHERE e.mailbox = ?1 AND NOT is_gap
            )
            SELECT item, left_at IS NOT NULL, key IN (SELECT key FROM failed) OR size IN (SELECT size FROM failed)
            FROM jobs gone INDEXED BY jobs_departed WHERE is_gone AND mailbox = ?1 AND item IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE item = gone.item AND NOT is_gone)";
        self.all(query, [mailbox], |row| {
            let (item, is_marked, may_have_moved) = row.try_into()?;
            Ok(Departed { item, is_marked, may_have_moved })
        })
    }

    /// How many of a mirror's items could not be fetched, by cause.
    pub fn failed_items(&self, mailbox: i64) -> Result<BTreeMap<Cause, u64>> {
        let query = "SELECT cause, count(*) FROM errors WHERE mailbox = ? AND NOT is_gap GROUP BY cause";
        Ok(self.all(query, [mailbox], |row| row.try_into())?.into_iter().collect())
    }

    /// The keys of the folder and the place of each item that could not be fetched.
    pub fn failed_places(&self, mailbox: i64) -> Result<Vec<(String, String)>> {
        let query = "
            SELECT f.key, j.key FROM errors e CROSS JOIN jobs j ON j.id = e.job JOIN folders f ON f.id = j.folder
            WHERE e.mailbox = ?";
        self.all(query, [mailbox], |row| row.try_into())
    }

    /// Whether a mirror that no job covers has items that no hold keeps.
    pub fn has_abandoned_items(&self) -> Result<bool> {
        let query = "
            SELECT EXISTS (
                SELECT 1 FROM mailboxes m CROSS JOIN items i ON i.mailbox = m.id
                WHERE lifecycle = 'gdpr' AND m.id NOT IN (SELECT mailbox FROM coverage) AND i.id NOT IN (SELECT item FROM pins)
            )";
        self.value(query, [])
    }

    /// The numbers of the items that only a hold keeps.
    pub fn items_marked_as_left(&self) -> Result<FixedBitSet> {
        let query = "SELECT item FROM jobs WHERE is_gone AND left_at IS NOT NULL AND item IS NOT NULL";
        Ok(self.all(query, [], |row| row.get::<_, usize>(0))?.into_iter().collect())
    }
}

impl Write<'_> {
    /// Its seed is the same whenever it comes back, and no archived mailbox can have it.
    pub fn add_mirror(&self, server: &str, name: &str) -> Result<i64> {
        let statement = "INSERT INTO mailboxes (lifecycle, origin, name, seed, started_at) VALUES ('gdpr', ?, ?, ?, ?)";
        self.insert(statement, (server, name, format!("{server}\n{name}"), Time::now()))
    }

    pub fn set_standing(&self, mailbox: i64, standing: Standing) -> Result<()> {
        self.run("UPDATE mailboxes SET standing = ?1 WHERE id = ?2 AND standing <> ?1", (standing, mailbox)).map(drop)
    }

    /// Takes back the job of a place that was missed, and is listed again as it was.
    pub fn revive_job(&self, listed: &Job) -> Result<Option<Job>> {
        let query = "
            SELECT id FROM jobs INDEXED BY jobs_departed_by_place WHERE is_gone AND folder = ? AND key = ?
            AND version = ? AND is_orphan = ? AND labels IS ? AND item IS NOT NULL";
        let Job { folder, place, is_orphan, labels, .. } = listed;
        let params = (folder, &place.key, place.version.cast_signed(), is_orphan, json_list(labels));
        let Some(id) = self.one(query, params, |row| row.get(0))? else { return Ok(None) };
        self.run("UPDATE jobs SET is_gone = 0, left_at = NULL WHERE id = ?", [id])?;
        Ok(self.job(id)?.inspect(|job| self.tally_state(job, job.state, 1)))
    }

    pub fn mark_as_left(&self, item: u64) -> Result<()> {
        self.run("UPDATE jobs SET left_at = ? WHERE item = ? AND left_at IS NULL", (Time::now(), item)).map(drop)
    }

    /// Makes all of a mirror's items departed ones.
    pub fn retire_mirror(&self, mailbox: i64) -> Result<()> {
        let in_mirror = "SELECT f.id FROM sources s JOIN folders f ON f.source = s.id WHERE s.mailbox = ?";
        self.replace_gaps(mailbox, &[])?;
        for folder in self.all(in_mirror, [mailbox], |row| row.get(0))? {
            self.job_ids(folder)?.into_iter().try_for_each(|job| self.retire_job(job))?;
        }
        self.run(&format!("UPDATE folders SET is_present = 0 WHERE id IN ({in_mirror})"), [mailbox]).map(drop)
    }

    /// Forgets the places and folders that are gone, unless an item that is kept lies there.
    pub fn prune_mirror(&self, mailbox: i64) -> Result<()> {
        self.run("DELETE FROM jobs WHERE is_gone AND mailbox = ? AND item IS NULL", [mailbox])?;
        let statement = "
            DELETE FROM folders WHERE source IN (SELECT id FROM sources WHERE mailbox = ?) AND (is_label OR NOT is_present)
            AND NOT EXISTS (SELECT 1 FROM filings WHERE folder = folders.id)
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE is_gone AND folder = folders.id)";
        self.run(statement, [mailbox]).map(drop)
    }
}

//! The queue: one job for each place that a source listed.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Row;

use super::columns::{Json, json_list};
use super::{Catalog, Write};
use crate::model::{Failure, FolderPath, JobState, Place, Time};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Job {
    pub id: i64,
    pub folder: i64,
    pub place: Place,
    pub state: JobState,
    pub is_orphan: bool,
    pub labels: Vec<FolderPath>,
    /// The number of its item, if it is DONE and that was not erased.
    pub item: Option<u64>,
    pub judged: Judgement,
}

/// What lets a GDPR run pass over a place without fetching it. It is unset in a final archive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Judgement {
    /// A fingerprint of the settings under which the place was taken in or left out.
    pub terms: i64,
    /// When the item's age will change that.
    pub until: Option<Time>,
    /// A fingerprint of what its item was extracted from.
    pub inputs: i64,
}

const SELECT: &str =
    "SELECT id, folder, key, version, size, state, is_orphan, labels, item, terms, until, inputs FROM jobs";

fn job(row: &Row) -> rusqlite::Result<Job> {
    let (id, folder, key, version, size, state, is_orphan, Json(labels), item, terms, until, inputs) =
        row.try_into()?;
    let place = Place { key, version: i64::cast_unsigned(version), size };
    Ok(Job { id, folder, place, state, is_orphan, labels, item, judged: Judgement { terms, until, inputs } })
}

impl Catalog {
    pub fn job_at(&self, folder: i64, key: &str) -> Result<Option<Job>> {
        let query = format!("{SELECT} WHERE folder = ? AND key = ? AND NOT is_gone");
        match self.one(&query, (folder, key), job)? {
            None => self.one(&query, (folder, super::erased_key(key)), job),
            found => Ok(found),
        }
    }

    /// The jobs of a folder's present places, from this key on.
    pub fn jobs_from(&self, folder: i64, key: &str, limit: usize) -> Result<Vec<Job>> {
        self.all(
            &format!("{SELECT} WHERE folder = ? AND key >= ? AND NOT is_gone ORDER BY key LIMIT ?"),
            (folder, key, limit),
            job,
        )
    }

    pub(super) fn job(&self, id: i64) -> Result<Option<Job>> {
        self.one(&format!("{SELECT} WHERE id = ? AND folder IS NOT NULL"), [id], job)
    }

    pub fn jobs_to_do(&self, mailbox: i64, after: i64, limit: usize) -> Result<Vec<Job>> {
        let query = format!("{SELECT} WHERE state = 'TODO' AND mailbox = ? AND id > ? ORDER BY id LIMIT ?");
        self.all(&query, (mailbox, after, limit), job)
    }

    /// The ids of the jobs for a folder's present places.
    pub fn job_ids(&self, folder: i64) -> Result<Vec<i64>> {
        self.all("SELECT id FROM jobs WHERE folder = ? AND NOT is_gone", [folder], |row| row.get(0))
    }

    /// How many of a folder's items carry each set of labels.
    pub fn label_counts(&self, folder: i64) -> Result<BTreeMap<Vec<FolderPath>, u64>> {
        let query = "SELECT labels, count(*) FROM jobs WHERE folder = ? AND NOT is_gone GROUP BY labels";
        let rows = self.all(query, [folder], |row| Ok((row.get::<_, Json<_>>(0)?.0, row.get(1)?)))?;
        Ok(rows.into_iter().collect())
    }

    /// How many of a mailbox's items no source has any more.
    pub fn items_gone(&self, mailbox: i64) -> Result<u64> {
        let query = "
            SELECT count(*) FROM items WHERE mailbox = ?1 AND key NOT IN (SELECT original FROM originals WHERE mailbox = ?1)
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE item = items.id AND NOT is_gone)";
        self.value(query, [mailbox])
    }
}

impl Write<'_> {
    /// Adds a job as given, but for its id, which it returns.
    pub fn add_job(&self, mailbox: i64, job: &Job) -> Result<i64> {
        let Job { folder, place, state, is_orphan, labels, judged, .. } = job;
        self.tally_state(job, *state, 1);
        self.insert(
            "INSERT INTO jobs (mailbox, folder, key, version, size, state, is_orphan, labels, terms, until)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                mailbox,
                folder,
                &place.key,
                place.version.cast_signed(),
                place.size,
                state,
                is_orphan,
                json_list(labels),
                judged.terms,
                judged.until,
            ),
        )
    }

    /// Queues or excludes a job that is not DONE.
    pub fn set_job_state(&self, job: &Job, state: JobState) -> Result<()> {
        self.leave_state(job)?;
        self.tally_state(job, state, 1);
        let statement = "UPDATE jobs SET state = ?, terms = ?, until = ? WHERE id = ?";
        self.run(statement, (state, job.judged.terms, job.judged.until, job.id)).map(drop)
    }

    pub fn set_judgement(&self, id: i64, Judgement { terms, until, inputs }: Judgement) -> Result<()> {
        self.run("UPDATE jobs SET terms = ?, until = ?, inputs = ? WHERE id = ?", (terms, until, inputs, id)).map(drop)
    }

    /// The source no longer has this place. What was archived from it stays.
    pub fn retire_job(&self, id: i64) -> Result<()> {
        let Some(job) = self.job(id)? else { return Ok(()) };
        self.leave_state(&job)?;
        self.keep_former_place(id)?;
        let is_kept = job.state == JobState::Done;
        let statement =
            if is_kept { "UPDATE jobs SET is_gone = 1 WHERE id = ?" } else { "DELETE FROM jobs WHERE id = ?" };
        self.run(statement, [id]).map(drop)
    }

    pub fn finish_job(&self, job: &Job, item: u64, envelope: &[u8]) -> Result<()> {
        self.leave_state(job)?;
        self.tally_state(job, JobState::Done, 1);
        let statement = "
            UPDATE jobs SET state = 'DONE', attempts = attempts + 1, item = ?, envelope = ?, terms = ?, until = ?, inputs = ?,
                reports_before = (SELECT count(*) FROM reports WHERE mailbox = jobs.mailbox)
            WHERE id = ?";
        let Judgement { terms, until, inputs } = job.judged;
        self.run(statement, (item, (!envelope.is_empty()).then_some(envelope), terms, until, inputs, job.id)).map(drop)
    }

    pub fn fail_job(&self, mailbox: i64, job: &Job, failure: &Failure) -> Result<()> {
        self.leave_state(job)?;
        self.tally_state(job, JobState::Error, 1);
        self.run("UPDATE jobs SET state = 'ERROR', attempts = attempts + 1 WHERE id = ?", [job.id])?;
        let statement = "INSERT INTO errors VALUES (?, ?, 0, ?, ?, ?, NULL)";
        self.run(statement, (job.id, mailbox, failure.cause, &failure.message, Time::now())).map(drop)
    }

    fn leave_state(&self, job: &Job) -> Result<()> {
        self.tally_state(job, job.state, -1);
        if job.state == JobState::Error {
            self.run("DELETE FROM errors WHERE job = ?", [job.id])?;
        }
        Ok(())
    }

    pub(super) fn tally_state(&self, job: &Job, state: JobState, sign: i64) {
        if !job.is_orphan {
            self.tally_job(job.folder, state, job.place.size, sign);
        }
    }
}

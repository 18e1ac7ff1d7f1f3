//! ERROR jobs, gaps and waivers, and jobs as people see them.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Row, ToSql};
use serde::{Deserialize, Serialize};

use super::columns::Json;
use super::{Catalog, Write};
use crate::model::{Cause, Failure, FolderPath, JobState, RecordId, Time, describe_place};

/// Whatever keeps us from vouching for a mailbox, other than an item that failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    pub place: String,
    pub failure: Failure,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    pub reason: String,
    pub by: String,
    pub at: Time,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobDetail {
    pub id: i64,
    pub mailbox: String,
    pub state: JobState,
    pub gap: bool,
    pub folder: Option<String>,
    /// Where it lies: the source, and its key there.
    pub place: String,
    pub size: u64,
    pub attempts: u32,
    /// The archived item's id.
    pub record: Option<String>,
    pub cause: Option<Cause>,
    pub message: Option<String>,
    pub next_step: Option<String>,
    pub failed_at: Option<Time>,
    pub waiver: Option<Waiver>,
}

/// Which jobs are meant. Every part that is set must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct JobFilter {
    pub ids: Vec<i64>,
    pub mailbox: Option<String>,
    /// Looks at the mailboxes of this GDPR job, and not at the final archives.
    pub gdpr_job: Option<String>,
    pub state: Option<JobState>,
    pub cause: Option<Cause>,
    /// For paging: only jobs past this id, in the direction of the listing.
    pub past: Option<i64>,
    pub newest_first: bool,
    pub limit: Option<usize>,
}

fn detail(row: &Row) -> rusqlite::Result<JobDetail> {
    let text = |column| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
    let source = row.get::<_, Option<Vec<u8>>>(3)?.unwrap_or_default();
    let cause: Option<Cause> = row.get(10)?;
    let folder = row.get::<_, Json<Option<FolderPath>>>(6)?.0;
    Ok(JobDetail {
        id: row.get(0)?,
        mailbox: row.get(1)?,
        state: row.get(2)?,
        gap: folder.is_none(),
        folder: folder.map(|path| path.to_string()),
        place: describe_place(&String::from_utf8_lossy(&source), &text(4)?, &text(5)?),
        size: row.get(7)?,
        attempts: row.get(8)?,
        record: row.get::<_, Option<u64>>(9)?.map(|item| RecordId { item, path: String::new() }.to_string()),
        cause,
        message: row.get(11)?,
        next_step: cause.map(|cause| cause.next_step().to_owned()),
        failed_at: row.get(12)?,
        waiver: row.get::<_, Json<_>>(13)?.0,
    })
}

impl Catalog {
    pub fn each_job(&self, filter: &JobFilter, mut visit: impl FnMut(JobDetail) -> Result<()>) -> Result<()> {
        // Start from whichever table keeps the rest out of the scan.
        let only_errors = filter.state == Some(JobState::Error) || filter.cause.is_some();
        let (tables, owner, id) = match only_errors {
            true => ("errors e CROSS JOIN jobs j ON j.id = e.job", "e", "e.job"),
            false => ("jobs j LEFT JOIN errors e ON e.job = j.id", "j", "j.id"),
        };
        let mut query = format!(
            "SELECT j.id, m.name, j.state, s.location, f.key, j.key, f.path, j.size, j.attempts, i.key,
                    e.cause, e.message, e.failed_at, e.waiver
             FROM {tables} CROSS JOIN mailboxes m ON m.id = j.mailbox LEFT JOIN folders f ON f.id = j.folder
             LEFT JOIN sources s ON s.id = f.source LEFT JOIN items i ON i.id = j.item WHERE NOT j.is_gone"
        );
        let ids = (!filter.ids.is_empty()).then_some(Json(&filter.ids));
        let (beyond, order) = if filter.newest_first { ("<", "DESC") } else { (">", "ASC") };
        let conditions: [(String, Option<&dyn ToSql>); 6] = [
            ("m.lifecycle = ?".to_owned(), filter.gdpr_job.is_none().then_some(&"archive")),
            (
                "m.id IN (SELECT mailbox FROM coverage WHERE job = ?)".to_owned(),
                filter.gdpr_job.as_ref().map(|job| job as _),
            ),
            (format!("{id} IN (SELECT value FROM json_each(?))"), ids.as_ref().map(|ids| ids as _)),
            (
                format!("{owner}.mailbox = (SELECT id FROM mailboxes WHERE lifecycle = 'archive' AND name = ?)"),
                filter.mailbox.as_ref().map(|name| name as _),
            ),
            ("e.cause = ?".to_owned(), filter.cause.as_ref().map(|cause| cause as _)),
            (format!("{id} {beyond} ?"), filter.past.as_ref().map(|past| past as _)),
        ];
        let mut params = Vec::new();
        for (condition, param) in conditions.iter().filter_map(|(condition, param)| Some((condition, (*param)?))) {
            query += &format!(" AND {condition}");
            params.push(param);
        }
        if let Some(state) = filter.state {
            query += &format!(" AND j.state = '{state}'");
        }
        query += &format!(" ORDER BY {id} {order} LIMIT {}", filter.limit.map_or(-1, |limit| limit as i64));
        self.each(&query, &params[..], |row| visit(detail(row)?))
    }

    pub fn jobs(&self, filter: &JobFilter) -> Result<Vec<JobDetail>> {
        let mut jobs = Vec::new();
        self.each_job(filter, |job| {
            jobs.push(job);
            Ok(())
        })?;
        Ok(jobs)
    }

    pub fn unwaived_jobs(&self, mailbox: i64) -> Result<Vec<i64>> {
        self.all("SELECT job FROM errors WHERE mailbox = ? AND waiver IS NULL", [mailbox], |row| row.get(0))
    }

    /// For each cause: how many ERROR jobs have it, and how many of those are waived.
    pub fn error_causes(&self) -> Result<Vec<(Cause, u64, u64)>> {
        let query = "
            SELECT cause, count(*), count(waiver) FROM errors e JOIN mailboxes m ON m.id = e.mailbox
            WHERE lifecycle = 'archive' GROUP BY cause ORDER BY 2 DESC, 1";
        self.all(query, [], |row| row.try_into())
    }

    /// The archived places whose item the source held only in part: the source's id, the folder's key and the place's.
    pub fn partial_places(&self, mailbox: i64) -> Result<Vec<(i64, String, String, String)>> {
        let query = "
            SELECT f.source, f.key, j.key, p.value ->> 'message'
            FROM items i JOIN records r INDEXED BY records_with_problems ON r.item = i.id, json_each(r.problems) p
            JOIN jobs j ON j.item = i.id JOIN folders f ON f.id = j.folder
            WHERE i.mailbox = ? AND r.problems IS NOT NULL AND r.id = i.id AND p.value ->> 'code' = 'partial' AND NOT j.is_gone
            GROUP BY j.id";
        self.all(query, [mailbox], |row| row.try_into())
    }
}

impl Write<'_> {
    pub fn set_waiver(&self, job: i64, waiver: Option<&Waiver>) -> Result<()> {
        self.run("UPDATE errors SET waiver = ? WHERE job = ?", (waiver.map(Json), job)).map(drop)
    }

    /// Queues an item's ERROR job again. A gap has nothing to queue: the next check looks at it anew.
    pub fn retry_job(&self, id: i64) -> Result<()> {
        self.job(id)?.map_or(Ok(()), |job| self.set_job_state(&job, JobState::Todo))
    }

    /// Makes these the mailbox's gaps. One that is found again, word for word, keeps its id and its waiver.
    pub fn replace_gaps(&self, mailbox: i64, gaps: &[Gap]) -> Result<()> {
        let query = "SELECT key, message, id FROM errors e JOIN jobs j ON j.id = e.job WHERE e.mailbox = ? AND is_gap";
        let known = self.all(query, [mailbox], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?;
        let mut known: HashMap<(String, String), i64> = known.into_iter().collect();
        let mut seen = std::collections::HashSet::new();
        for gap in gaps.iter().filter(|gap| seen.insert((&gap.place, &gap.failure.message))) {
            match known.remove(&(gap.place.clone(), gap.failure.message.clone())) {
                Some(id) => self.run("UPDATE jobs SET attempts = attempts + 1 WHERE id = ?", [id]).map(drop)?,
                None => self.add_gap(mailbox, gap)?,
            }
        }
        for id in known.into_values() {
            self.run("DELETE FROM errors WHERE job = ?", [id])?;
            self.run("DELETE FROM jobs WHERE id = ?", [id])?;
        }
        Ok(())
    }

    pub fn add_gap(&self, mailbox: i64, Gap { place, failure }: &Gap) -> Result<()> {
        let job = self
            .insert("INSERT INTO jobs (mailbox, key, state, attempts) VALUES (?, ?, 'ERROR', 1)", (mailbox, place))?;
        let statement = "INSERT INTO errors VALUES (?, ?, 1, ?, ?, ?, NULL)";
        self.run(statement, (job, mailbox, failure.cause, &failure.message, Time::now())).map(drop)
    }
}

//! GDPR jobs as the archive knows them: what they cover, and their runs. Their settings are in config.toml.

use anyhow::Result;

use super::columns::Json;
use super::{Catalog, Write};
use crate::model::{GdprRun, Time};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KnownJob {
    pub name: String,
    /// When its last run began, or it was first seen. Its schedule counts from here.
    pub since: Time,
    /// A run was asked for or begun, and has not ended.
    pub is_queued: bool,
}

impl Catalog {
    pub fn gdpr_jobs(&self) -> Result<Vec<KnownJob>> {
        self.all("SELECT name, since, is_queued FROM gdpr_jobs ORDER BY name", [], |row| {
            let (name, since, is_queued) = row.try_into()?;
            Ok(KnownJob { name, since, is_queued })
        })
    }

    /// The mirrors that a job covers only through groups which the settings list.
    pub fn covered_by_settings(&self, job: &str) -> Result<Vec<i64>> {
        self.all("SELECT mailbox FROM coverage WHERE job = ? AND is_by_settings", [job], |row| row.get(0))
    }

    /// The runs of one job or of all, newest first.
    pub fn gdpr_runs(&self, job: Option<&str>, limit: usize) -> Result<Vec<GdprRun>> {
        let query = "SELECT json FROM gdpr_runs WHERE job = coalesce(?, job) ORDER BY id DESC LIMIT ?";
        let runs = self.all(query, (job, limit), |row| Ok(row.get::<_, Json<Option<GdprRun>>>(0)?.0))?;
        Ok(runs.into_iter().flatten().collect())
    }
}

impl Write<'_> {
    pub fn put_gdpr_job(&self, KnownJob { name, since, is_queued }: &KnownJob) -> Result<()> {
        self.run("INSERT OR REPLACE INTO gdpr_jobs VALUES (?, ?, ?)", (name, since, is_queued)).map(drop)
    }

    pub fn delete_gdpr_job(&self, name: &str) -> Result<()> {
        self.run("DELETE FROM gdpr_jobs WHERE name = ?", [name]).map(drop)
    }

    pub fn cover(&self, job: &str, mailbox: i64, is_by_settings: bool) -> Result<()> {
        self.run("INSERT OR REPLACE INTO coverage VALUES (?, ?, ?)", (mailbox, job, is_by_settings)).map(drop)
    }

    pub fn uncover(&self, job: &str, mailbox: i64) -> Result<()> {
        self.run("DELETE FROM coverage WHERE job = ? AND mailbox = ?", (job, mailbox)).map(drop)
    }

    /// Adds a run to the log, or replaces the entry with this id. Returns its id.
    pub fn put_gdpr_run(&self, id: Option<i64>, run: &GdprRun) -> Result<i64> {
        self.insert("INSERT OR REPLACE INTO gdpr_runs VALUES (?, ?, ?)", (id, &run.job, Json(run)))
    }
}

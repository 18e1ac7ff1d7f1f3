//! How the jobs stand, for both front ends.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::schedule::missed;
use crate::config::{GdprJob, JobSection, Schedule};
use crate::engine::Archive;
use crate::model::{GdprRun, JobState, RunResult, Standing, Time};
use crate::store::catalog::{JobDetail, JobFilter, Mirror};

const MOST_ERRORS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JobStatus {
    pub name: String,
    pub settings: JobSection,
    pub is_running: bool,
    pub is_queued: bool,
    /// The first scheduled time that has passed without a run.
    pub missed: Option<Time>,
    pub next_runs: Vec<Time>,
    pub mailboxes: u64,
    pub held_back: u64,
    pub items: u64,
    pub last_run: Option<GdprRun>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct GdprDetail {
    #[serde(flatten)]
    pub status: JobStatus,
    pub mirrors: Vec<Mirror>,
    /// The first of the places that could not be listed or fetched.
    pub errors: Vec<JobDetail>,
}

impl JobStatus {
    pub fn state(&self) -> String {
        match &self.last_run {
            _ if self.is_running => "running".to_owned(),
            _ if self.is_queued => "queued".to_owned(),
            _ if self.missed.is_some() => "missed".to_owned(),
            Some(run) => run.result.to_string(),
            None => "not run yet".to_owned(),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.last_run.as_ref().is_some_and(|run| run.result == RunResult::Error)
    }

    /// Labels and values.
    pub fn facts(&self, zone: &TimeZone) -> Vec<(&'static str, String)> {
        let mut facts = vec![("Job", self.name.clone()), ("State", self.state())];
        facts.extend(self.settings.sections());
        facts.push(("Next runs", Schedule::in_words(&self.next_runs, zone)));
        facts.extend(self.missed.map(|time| ("Missed", time.in_zone(zone))));
        if let Some(run) = &self.last_run {
            facts.push(("Last run", format!("{}, {}", run.started_at.in_zone(zone), run.summary())));
        }
        facts
    }
}

impl GdprDetail {
    /// The last run's errors and warnings, and then the places behind them.
    pub fn troubles(&self) -> impl Iterator<Item = String> {
        let notices =
            self.status.last_run.iter().flat_map(GdprRun::notices).map(|(level, text)| format!("{level}: {text}"));
        let places =
            self.errors.iter().map(|own| format!("{}: {}", own.place, own.message.as_deref().unwrap_or_default()));
        notices.chain(places)
    }
}

impl Archive {
    pub fn gdpr_jobs(&self) -> Result<Vec<JobStatus>> {
        self.config.gdpr.jobs.values().map(|job| self.job_status(job, &self.mirrors_of(&job.name)?)).collect()
    }

    /// `SERVER/MAILBOX` for the live ones among these mailboxes. A named reviewer may ask it too.
    pub fn live_labels(&self, mailboxes: &HashSet<i64>) -> Result<HashMap<i64, String>> {
        let mirrors = self.whole_catalog()?.mirrors()?.into_iter().filter(|own| mailboxes.contains(&own.id));
        Ok(mirrors.map(|own| (own.id, own.label())).collect())
    }

    pub fn gdpr_detail(&self, name: &str) -> Result<GdprDetail> {
        let (job, mirrors) = (self.config.gdpr.job(name)?, self.mirrors_of(name)?);
        let (gdpr_job, state, limit) = (Some(name.to_owned()), Some(JobState::Error), Some(MOST_ERRORS));
        let errors = self.catalog()?.jobs(&JobFilter { gdpr_job, state, limit, ..JobFilter::default() })?;
        Ok(GdprDetail { status: self.job_status(job, &mirrors)?, mirrors, errors })
    }

    fn job_status(&self, job: &GdprJob, mirrors: &[Mirror]) -> Result<JobStatus> {
        let catalog = self.catalog()?;
        let known = catalog.gdpr_jobs()?.into_iter().find(|own| own.name == job.name);
        Ok(JobStatus {
            name: job.name.clone(),
            settings: job.written.clone(),
            is_running: self.activities().iter().any(|own| own.gdpr_job.as_ref() == Some(&job.name)),
            is_queued: known.as_ref().is_some_and(|own| own.is_queued),
            missed: known.and_then(|own| missed(job, &own, Time::now())),
            next_runs: job.schedule.next_runs(),
            mailboxes: mirrors.len() as u64,
            held_back: mirrors.iter().filter(|mirror| mirror.standing == Standing::HeldBack).count() as u64,
            items: mirrors.iter().map(|mirror| mirror.items).sum(),
            last_run: catalog.gdpr_runs(Some(&job.name), 1)?.pop(),
        })
    }
}

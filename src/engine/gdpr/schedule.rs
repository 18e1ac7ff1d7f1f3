//! Which jobs are due. A schedule counts from a job's last start, so any number of missed times make one run.

use anyhow::Result;

use crate::config::{Config, GdprJob};
use crate::engine::{Archive, Run};
use crate::model::{DAY, GdprRun, Time};

use crate::store::catalog::KnownJob;

/// A clock that is set back by less than this repeats no run. One that was further ahead was simply wrong.
const CLOCK_CORRECTION: i64 = DAY;

/// Whether jobs run because their time has come, or only when they are queued.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Schedules {
    Follow,
    Ignore,
}

impl Archive {
    /// Whether `run_gdpr_work` has something to do under the settings as they now are. Fails if they do not parse.
    pub fn has_gdpr_work(&self, schedules: Schedules) -> Result<bool> {
        let config = Config::load(&self.directory)?;
        let is_new = |known: &[KnownJob], name: &String| {
            schedules == Schedules::Follow && known.iter().all(|own| own.name != *name)
        };
        let known = self.catalog()?.gdpr_jobs()?;
        let has_work = config.gdpr.jobs.values().any(|job| is_due(job, &known, schedules) || is_new(&known, &job.name))
            || !self.removed_jobs(&config)?.is_empty()
            || self.catalog()?.has_abandoned_items()?;
        Ok(has_work && self.activities().iter().all(|other| other.gdpr_job.is_none()))
    }

    /// Runs the jobs that are queued, interrupted or due, and removes what only removed jobs covered.
    pub fn run_gdpr_work(&self, schedules: Schedules, run: &Run) -> Result<Vec<GdprRun>> {
        if !self.has_gdpr_work(schedules)? {
            return Ok(Vec::new());
        }
        let work = |archive: &Archive| {
            let (catalog, mut reports) = (archive.writable()?, Vec::new());
            for job in archive.config.gdpr.jobs.values().take_while(|_| !run.is_stopped()) {
                let known = catalog.gdpr_jobs()?;
                if known.iter().all(|own| own.name != job.name) {
                    let first_seen = KnownJob { name: job.name.clone(), since: Time::now(), is_queued: false };
                    catalog.write(|write| write.put_gdpr_job(&first_seen))?;
                } else if is_due(job, &known, schedules) {
                    reports.push(archive.run_job(job, run)?);
                }
            }
            let removed = archive.removed_jobs(&archive.config)?;
            if (!removed.is_empty() || catalog.has_abandoned_items()?) && !run.is_stopped() {
                reports.push(archive.forget_jobs(&removed, run)?);
            }
            Ok(reports)
        };
        Ok(self.in_gdpr_turn(run, work)?.unwrap_or_default())
    }

    /// The jobs that the settings no longer have. A settings file that is missing or empty is a mishap, and removes none.
    pub(super) fn removed_jobs(&self, config: &Config) -> Result<Vec<String>> {
        let known = self.catalog()?.gdpr_jobs()?.into_iter().map(|own| own.name);
        Ok(known.filter(|name| !config.is_blank && !config.gdpr.jobs.contains_key(name)).collect())
    }
}

fn is_due(job: &GdprJob, known: &[KnownJob], schedules: Schedules) -> bool {
    let is_due =
        |own: &KnownJob| own.is_queued || schedules == Schedules::Follow && missed(job, own, Time::now()).is_some();
    known.iter().any(|own| own.name == job.name && is_due(own))
}

pub(super) fn missed(job: &GdprJob, known: &KnownJob, now: Time) -> Option<Time> {
    if known.since.unix() - now.unix() > CLOCK_CORRECTION {
        return Some(now);
    }
    job.schedule.after(known.since).next().filter(|time| *time <= now)
}

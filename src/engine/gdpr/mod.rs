//! GDPR jobs: an index that follows live mailboxes.
//!
//! A run provisions the job's mailboxes, passes over each as an import would, and then removes what is gone.
//! All runs of an archive take turns, because jobs share the mailboxes that they both cover.

mod notify;
mod provision;
mod reconcile;
mod schedule;
mod settings;
mod status;

use anyhow::{Result, ensure};
use serde_json::json;

pub use schedule::Schedules;
pub use status::{GdprDetail, JobStatus};

use super::{Archive, Run};
use crate::config::GdprJob;
use crate::model::{GdprRun, Standing, Time};
use crate::store::Turn;
use crate::store::catalog::{Action, KnownJob, Mirror};

const LOCK: &str = "gdpr";

impl Archive {
    /// Runs a job now, after any run that is under way. A run that is stopped stays unfinished, and queued.
    pub fn run_gdpr(&self, name: &str, run: &Run) -> Result<GdprRun> {
        self.config.gdpr.job(name)?;
        let outcome = self.in_gdpr_turn(run, |archive| archive.run_job(archive.config.gdpr.job(name)?, run))?;
        Ok(outcome.unwrap_or_else(|| GdprRun::begin(name)))
    }

    /// Has the next `run` take the job up, whatever its schedule.
    pub fn queue_gdpr(&self, name: &str) -> Result<()> {
        self.config.gdpr.job(name)?;
        self.writable()?
            .write(|write| write.put_gdpr_job(&KnownJob { name: name.to_owned(), since: Time::now(), is_queued: true }))
    }

    /// The mailboxes that a job covers.
    pub fn mirrors_of(&self, job: &str) -> Result<Vec<Mirror>> {
        Ok(self.catalog()?.mirrors()?.into_iter().filter(|mirror| mirror.jobs.iter().any(|own| own == job)).collect())
    }

    /// Accepts that what was held back is really gone, and queues the run that removes it.
    /// `what` is a mailbox, `SERVER/MAILBOX`, or a server for all of its mailboxes.
    pub fn confirm_gdpr(&self, job: &str, what: &str) -> Result<()> {
        self.config.gdpr.job(job)?;
        let mut held = self.mirrors_of(job)?;
        held.retain(|mirror| mirror.standing != Standing::Following);
        let mut meant: Vec<_> = held.iter().filter(|mirror| mirror.name == what || mirror.label() == what).collect();
        ensure!(meant.len() < 2, "several servers have a mailbox `{what}`; write SERVER/{what}");
        if meant.is_empty() {
            meant.extend(held.iter().filter(|mirror| mirror.server == what));
        }
        ensure!(!meant.is_empty(), "`{job}` holds back nothing of `{what}`; `gdpr show {job}` lists its mailboxes");
        self.writable()?.write(|write| {
            meant.iter().try_for_each(|mirror| write.set_standing(mirror.id, Standing::Emptied))?;
            let names: Vec<_> = meant.iter().map(|mirror| mirror.label()).collect();
            write.log(Action::Mailbox, json!({ "job": job, "confirmedGone": names }))
        })?;
        self.queue_gdpr(job)
    }

    /// Does `work` under the settings as they are once the turn has come. `None` if the run was stopped first.
    fn in_gdpr_turn<T>(&self, run: &Run, work: impl FnOnce(&Archive) -> Result<T>) -> Result<Option<T>> {
        self.writable()?;
        let Some(_turn) = Turn::take(&self.directory, LOCK, &run.stop)? else { return Ok(None) };
        work(&self.reopen()?).map(Some)
    }

    fn run_job(&self, job: &GdprJob, run: &Run) -> Result<GdprRun> {
        let (catalog, mut report) = (self.writable()?, GdprRun::begin(&job.name));
        let mut known = KnownJob { name: job.name.clone(), since: report.started_at, is_queued: true };
        let id = catalog.write(|write| write.put_gdpr_job(&known).and_then(|()| write.put_gdpr_run(None, &report)))?;

        let run = &Run { workers: run.workers.or(Some(job.written.workers)), ..run.clone() };
        let outcome = self.reconcile(Some(job), &self.removed_jobs(&self.config)?, run, &mut report);
        if !run.is_stopped() {
            report.errors.extend(outcome.err().map(|error| format!("the run broke off: {error:#}")));
            report.end();
            if let Err(error) = notify::send(job, self.config.gdpr.smtp.as_ref(), &report, &run.stop) {
                report.warnings.push(format!("the notification was not sent: {error:#}"));
                report.end();
            }
            known.is_queued = false;
        }
        catalog.write(|write| {
            // Whoever queued the job during the run wants one that begins after that.
            if write.gdpr_jobs()?.iter().any(|own| own.name == known.name && own.since == known.since) {
                write.put_gdpr_job(&known)?;
            }
            write.put_gdpr_run(Some(id), &report)?;
            write.log(Action::Run, json!({ "job": job.name, "result": report.result, "counts": report.counts }))
        })?;
        Ok(report)
    }

    /// Removes what only these jobs covered, and what no job covers and a hold has let go of.
    fn forget_jobs(&self, names: &[String], run: &Run) -> Result<GdprRun> {
        let mut report = GdprRun::begin(&if names.is_empty() { "(no job)".to_owned() } else { names.join(", ") });
        self.reconcile(None, names, run, &mut report)?;
        if !run.is_stopped() {
            report.end();
        }
        self.writable()?.write(|write| {
            write.put_gdpr_run(None, &report)?;
            write.log(Action::Run, json!({ "removedJobs": names, "counts": report.counts }))
        })?;
        Ok(report)
    }
}

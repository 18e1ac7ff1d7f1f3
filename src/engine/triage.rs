//! Retrying and waiving ERROR jobs.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::{Archive, report};
use crate::model::{JobState, Time};
use crate::store::catalog::{Action, JobDetail, JobFilter, Mailbox, Waiver, Write, user_name};

/// What waiving some jobs, or taking that back, does.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct WaiverEffect {
    pub jobs: Vec<i64>,
    /// One for each mailbox that the jobs belong to.
    pub verdicts: Vec<VerdictChange>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VerdictChange {
    pub mailbox: String,
    pub before: String,
    pub after: String,
    pub safe_to_delete: bool,
}

impl Archive {
    /// Queues ERROR jobs again; a waived one only if it is named by its id.
    /// Returns how many, and the mailboxes that now need a run.
    pub fn retry(&self, filter: &JobFilter) -> Result<(usize, Vec<Mailbox>)> {
        self.errors(filter)?;
        self.writable()?.write(|write| {
            let mut jobs = self.errors(filter)?;
            jobs.retain(|job| job.waiver.is_none() || !filter.ids.is_empty());
            jobs.iter().try_for_each(|job| write.retry_job(job.id))?;
            let mailboxes = self.mailboxes_of(&jobs)?;
            mailboxes.iter().try_for_each(|(mailbox, _)| write.reopen(mailbox.id))?;
            Ok((jobs.len(), mailboxes.into_iter().map(|(mailbox, _)| mailbox).collect()))
        })
    }

    /// What `waive` would do, or with `is_waiving` false, `unwaive`.
    pub fn waiver_effect(&self, filter: &JobFilter, is_waiving: bool) -> Result<WaiverEffect> {
        let mut jobs = self.errors(filter)?;
        jobs.retain(|job| job.waiver.is_none() == is_waiving);
        let change = |(mut mailbox, count): (Mailbox, u64)| {
            let before = mailbox.verdict();
            let count = if is_waiving { count.cast_signed() } else { -count.cast_signed() };
            mailbox.waived = mailbox.waived.saturating_add_signed(count);
            mailbox.unwaived = mailbox.unwaived.saturating_add_signed(-count);
            let (after, safe_to_delete) = (mailbox.verdict(), mailbox.obstacle().is_none());
            VerdictChange { mailbox: mailbox.name, before, after, safe_to_delete }
        };
        let verdicts = self.mailboxes_of(&jobs)?.into_iter().map(change).collect();
        Ok(WaiverEffect { jobs: jobs.iter().map(|job| job.id).collect(), verdicts })
    }

    /// Accepts the loss of what these ERROR jobs stand for. The `runState` stays as it is.
    pub fn waive(&self, filter: &JobFilter, reason: &str) -> Result<WaiverEffect> {
        ensure!(!reason.trim().is_empty(), "a waiver needs a reason");
        self.set_waivers(filter, Some(Waiver { reason: reason.trim().to_owned(), by: user_name(), at: Time::now() }))
    }

    pub fn unwaive(&self, filter: &JobFilter) -> Result<WaiverEffect> {
        self.set_waivers(filter, None)
    }

    fn set_waivers(&self, filter: &JobFilter, waiver: Option<Waiver>) -> Result<WaiverEffect> {
        self.errors(filter)?;
        self.writable()?.write(|write| {
            let effect = self.waiver_effect(filter, waiver.is_some())?;
            effect.jobs.iter().try_for_each(|job| write.set_waiver(*job, waiver.as_ref()))?;
            if !effect.jobs.is_empty() {
                let action = if waiver.is_some() { Action::Waive } else { Action::Unwaive };
                let mailboxes: Vec<_> = effect.verdicts.iter().map(|change| &change.mailbox).collect();
                let reason = waiver.as_ref().map(|own| &own.reason);
                write.log(
                    action,
                    serde_json::json!({ "mailboxes": mailboxes, "jobs": effect.jobs, "reason": reason }),
                )?;
            }
            for change in &effect.verdicts {
                report::amend(write, self.mailbox(&change.mailbox)?.id)?;
            }
            Ok(effect)
        })
    }

    /// The ERROR jobs that are meant. A name or an id that means nothing is a mistake, not an empty list.
    fn errors(&self, filter: &JobFilter) -> Result<Vec<JobDetail>> {
        filter.mailbox.as_deref().map(|name| self.mailbox(name)).transpose()?;
        let jobs =
            self.catalog()?.jobs(&JobFilter { state: Some(JobState::Error), newest_first: false, ..filter.clone() })?;
        if let Some(id) = filter.ids.iter().find(|id| jobs.binary_search_by_key(*id, |job| job.id).is_err()) {
            bail!("there is no ERROR job {id}; `jobs list --state ERROR` shows them");
        }
        Ok(jobs)
    }

    /// The jobs' mailboxes, each with its number of them.
    fn mailboxes_of(&self, jobs: &[JobDetail]) -> Result<Vec<(Mailbox, u64)>> {
        let mut counts = BTreeMap::<&str, u64>::new();
        jobs.iter().for_each(|job| *counts.entry(&job.mailbox).or_default() += 1);
        counts.into_iter().map(|(name, count)| Ok((self.mailbox(name)?, count))).collect()
    }
}

/// Reopens a mailbox, with its unwaived ERROR jobs queued again.
pub(super) fn queue_errors(write: &Write, mailbox: i64) -> Result<()> {
    write.unwaived_jobs(mailbox)?.into_iter().try_for_each(|job| write.retry_job(job))?;
    write.reopen(mailbox)
}

//! The archive as monitoring sees it: what needs a person, and the figures behind that.

use anyhow::Result;
use serde::Serialize;

use super::{Archive, Phase, Status};
use crate::model::{Time, byte_size, plural};
use crate::store::catalog::Chore;

#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    /// How long a run may go without progress, and work may wait for a run.
    pub stalled_seconds: i64,
    pub least_free_bytes: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Trouble {
    Errors,
    Damage,
    Stalled,
    MissedSchedule,
    FailedJob,
    UnfinishedErasure,
    LowSpace,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Alert {
    pub code: Trouble,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    #[serde(flatten)]
    pub status: Status,
    pub damaged: u64,
    /// On the file system that the archive is on, or will be.
    pub free_bytes: u64,
    pub last_verify: Option<Time>,
    pub last_backup: Option<Time>,
    pub alerts: Vec<Alert>,
}

impl Archive {
    pub fn health(&self, thresholds: Thresholds) -> Result<Health> {
        let catalog = self.catalog()?;
        // Read before the runs and again after them, so that an erasure which begins or ends meanwhile is no alert.
        let (is_owed, status) = (catalog.sweeps_owed()? > 0, self.status()?);
        let space =
            rustix::fs::statvfs(self.directory.ancestors().find(|path| path.exists()).unwrap_or(&self.directory))?;
        let (free_bytes, damaged) = (space.f_bavail.saturating_mul(space.f_frsize), catalog.damaged_items()?);
        let is_overdue = |since: Time| Time::now().unix() - since.unix() >= thresholds.stalled_seconds;
        let when = |time: Time| time.in_zone(&self.config.timezone);

        let mut alerts = Vec::new();
        let mut alert = |applies: bool, code, message| alerts.extend(applies.then_some(Alert { code, message }));
        let unwaived = plural(status.unwaived, "ERROR job");
        alert(status.unwaived > 0, Trouble::Errors, format!("{unwaived}; see `mailkeep jobs list --state ERROR`"));
        alert(damaged > 0, Trouble::Damage, format!("{}; see `mailkeep verify`", plural(damaged, "damaged item")));
        alert(catalog.is_marked_damaged()?, Trouble::Damage, "the catalog is damaged; see `mailkeep verify`".into());
        for run in status.runs.iter().filter(|run| run.phase != Phase::Waiting) {
            if let Some(since) = run.progressed_at.filter(|since| is_overdue(*since)) {
                alert(
                    true,
                    Trouble::Stalled,
                    format!("process {} has made no progress since {}", run.pid, when(since)),
                );
            }
        }
        if let Some(queued) = self.outstanding()?.iter().map(|mailbox| mailbox.started_at).min() {
            let since = status.last_progress.map_or(queued, |last| last.max(queued));
            let message = format!("work has waited since {}; `mailkeep run` finishes it", when(since));
            alert(status.runs.is_empty() && is_overdue(since), Trouble::Stalled, message);
        }
        let message = "deleted or replaced bytes are still in the files; `mailkeep run` removes them".to_owned();
        alert(is_owed && status.runs.is_empty() && catalog.sweeps_owed()? > 0, Trouble::UnfinishedErasure, message);
        for job in &status.gdpr_jobs {
            alert(job.has_failed(), Trouble::FailedJob, format!("the last run of `{}` failed", job.name));
            if let Some(due) = job.missed.filter(|due| !job.is_running && is_overdue(*due)) {
                alert(true, Trouble::MissedSchedule, format!("`{}` was due at {}", job.name, when(due)));
            }
        }
        let message = format!("only {} are free", byte_size(free_bytes));
        alert(free_bytes < thresholds.least_free_bytes, Trouble::LowSpace, message);

        let (last_verify, last_backup) = (catalog.last_done(Chore::Verify)?, catalog.last_done(Chore::Backup)?);
        Ok(Health { status, damaged, free_bytes, last_verify, last_backup, alerts })
    }
}

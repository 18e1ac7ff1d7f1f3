//! `status`.

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::metrics::prometheus;
use super::output::Output;
use crate::engine::{Activity, Archive, Thresholds};
use crate::model::{Counts, Time, byte_size, plural, thousands};

/// Show the engine, the queue, the errors and missed schedules
#[derive(Args)]
#[command(after_help = "Exit code 3 says that there is an alert.\n\nExample: mailkeep status --prometheus")]
pub struct StatusArgs {
    /// In Prometheus's text format. Alerts are among the metrics, and the exit code is 0
    #[arg(long)]
    prometheus: bool,
    /// Alert when a run makes no progress, or work waits for one, for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    stalled_after: u32,
    /// Alert when the archive's file system has less room than this
    #[arg(long, value_name = "MB", default_value_t = 500)]
    min_free: u32,
}

impl StatusArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let least_free_bytes = u64::from(self.min_free) * 1_000_000;
        let health = archive.health(Thresholds { stalled_seconds: self.stalled_after.into(), least_free_bytes })?;
        if self.prometheus {
            return out.block(prometheus(&health)).map(|()| Outcome::Done);
        }
        let (status, outcome) = (&health.status, Outcome::troubled_if(!health.alerts.is_empty()));
        if out.is_json {
            return out.json(&health).map(|()| outcome);
        }
        let last =
            |time: Option<Time>| time.map_or("never".to_owned(), |time| time.in_zone(&archive.config().timezone));
        let describe = |run: &Activity| {
            let mailbox = run.mailbox.as_deref().unwrap_or_default();
            format!("{} {mailbox}, {} done (process {})", run.phase, plural(run.items, "item"), run.pid)
        };
        let mut engines: Vec<_> = status.runs.iter().map(describe).collect();
        if engines.is_empty() {
            let has_work = !archive.outstanding()?.is_empty();
            engines.push(if has_work { "not running; `mailkeep run` finishes the work" } else { "idle" }.to_owned());
        }
        let Counts { excluded, todo, done, error, .. } = status.counts;
        let [excluded, todo, done, error] = [excluded, todo, done, error].map(thousands);
        let mut rows = vec![("Archive", archive.directory().display().to_string())];
        rows.extend(engines.into_iter().map(|engine| ("Engine", engine)));
        rows.extend([
            (
                "Mailboxes",
                format!(
                    "{}: {} finalProcessing, {} finalDoneIncomplete",
                    status.mailboxes, status.processing, status.incomplete
                ),
            ),
            ("Queue", format!("{todo} TODO, {done} DONE, {error} ERROR, {excluded} excluded")),
            ("Errors", format!("{} not waived, {}", thousands(status.unwaived), plural(status.gaps, "gap"))),
            (
                "Index",
                if status.unindexed == 0 {
                    "up to date".to_owned()
                } else {
                    format!("{} behind", plural(status.unindexed, "record"))
                },
            ),
            ("Last progress", last(status.last_progress)),
            ("Last verify", last(health.last_verify)),
            ("Last backup", last(health.last_backup)),
            ("Free space", byte_size(health.free_bytes)),
        ]);
        rows.extend(status.gdpr_jobs.iter().map(|job| {
            let when = |time: &Time| time.in_zone(&archive.config().timezone);
            let schedule = match job.missed.filter(|_| !job.is_running) {
                Some(time) => format!("the run of {} is owed, and `mailkeep run --watch` makes it up", when(&time)),
                None => format!("next run {}", job.next_runs.first().map_or("never".to_owned(), when)),
            };
            ("GDPR job", format!("{}: {}; {schedule}", job.name, job.state()))
        }));
        rows.extend(health.alerts.iter().map(|alert| ("Alert", format!("{}: {}", alert.code, alert.message))));
        out.table(&[], &rows.into_iter().map(|(label, value)| vec![label.to_owned(), value]).collect::<Vec<_>>())?;
        Ok(outcome)
    }
}

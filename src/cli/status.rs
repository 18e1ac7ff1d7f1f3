//! `status`.

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output::Output;
use crate::engine::{Activity, Archive, JobStatus};
use crate::model::{Counts, Time, plural, thousands};

/// Show the engine, the queue, the errors and missed schedules
#[derive(Args)]
#[command(after_help = "Example: mailkeep status --json")]
pub struct StatusArgs {}

impl StatusArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let status = archive.status()?;
        let outcome = Outcome::troubled_if(status.unwaived > 0 || status.gdpr_jobs.iter().any(JobStatus::has_failed));
        if out.is_json {
            return out.json(&status).map(|()| outcome);
        }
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
            (
                "Last progress",
                status.last_progress.map_or("never".to_owned(), |time| time.in_zone(&archive.config().timezone)),
            ),
        ]);
        rows.extend(status.gdpr_jobs.iter().map(|job| {
            let when = |time: &Time| time.in_zone(&archive.config().timezone);
            let schedule = match job.missed.filter(|_| !job.is_running) {
                Some(time) => format!("the run of {} is owed, and `mailkeep run --watch` makes it up", when(&time)),
                None => format!("next run {}", job.next_runs.first().map_or("never".to_owned(), when)),
            };
            ("GDPR job", format!("{}: {}; {schedule}", job.name, job.state()))
        }));
        out.table(&[], &rows.into_iter().map(|(label, value)| vec![label.to_owned(), value]).collect::<Vec<_>>())?;
        Ok(outcome)
    }
}

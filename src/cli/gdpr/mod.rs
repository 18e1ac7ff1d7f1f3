//! `gdpr`.

mod settings;

use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::json;

use self::settings::JobOptions;
use super::Outcome;
use super::output::{Output, confirm};
use super::running::RunOptions;
use crate::config::JobSection;
use crate::engine::{Archive, JobStatus};

use crate::model::{GdprRun, RunResult, Time, plural, thousands};
use crate::store::catalog::Mirror;

/// Keep an index of live mailboxes, from which deleted mail is really gone
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep gdpr add sales --group disk/sales && mailkeep gdpr run sales")]
pub enum GdprCommand {
    /// List the jobs, with their last and next runs
    #[command(after_help = "Example: mailkeep gdpr list --json")]
    List,
    /// Show a job's settings, mailboxes and errors
    #[command(after_help = "Example: mailkeep gdpr show sales")]
    Show { job: String },
    /// Run a job now
    #[command(after_help = "Example: mailkeep gdpr run sales")]
    Run {
        job: String,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Accept that a mailbox, or a whole server, was really emptied, and run the job
    #[command(after_help = "Example: mailkeep gdpr confirm sales ada")]
    Confirm { job: String, mailbox: String },
    /// List the runs, newest first
    #[command(after_help = "Example: mailkeep gdpr log sales --limit 10")]
    Log {
        job: Option<String>,
        /// At most this many
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: u32,
    },
    /// Add a job to config.toml
    #[command(after_help = "Example: mailkeep gdpr add sales --group disk/sales --schedule daily")]
    Add {
        job: String,
        #[command(flatten)]
        options: JobOptions,
    },
    /// Change a job: each option replaces what it had, and an empty value clears that
    #[command(after_help = "Example: mailkeep gdpr edit sales --exclude-from folders.txt")]
    Edit {
        job: String,
        #[command(flatten)]
        options: JobOptions,
    },
    /// Remove a job, and from the index what only it covered
    #[command(after_help = "Example: mailkeep gdpr remove sales")]
    Remove {
        job: String,
        /// Do not ask. Without a terminal it is needed
        #[arg(long)]
        yes: bool,
    },
    /// List the schedules, or set or remove one
    #[command(after_help = "Example: mailkeep gdpr schedule nights '30 22 * * MON-FRI'")]
    Schedule {
        name: Option<String>,
        /// Such as "0 2 * * SUN", in the archive's time zone
        times: Vec<String>,
        /// Delete that schedule
        #[arg(long, requires = "name", conflicts_with = "times")]
        remove: bool,
    },
}

impl GdprCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        match self {
            GdprCommand::List => list(archive, out)?,
            GdprCommand::Show { job } => show(archive, &job, out)?,
            GdprCommand::Run { job, options } => {
                return print_runs(&[options.run(|run| archive.run_gdpr(&job, run))?], out);
            }
            GdprCommand::Confirm { job, mailbox } => {
                archive.confirm_gdpr(&job, &mailbox)?;
                return GdprCommand::Run { job, options: RunOptions::default() }.run(archive, out);
            }
            GdprCommand::Log { job, limit } => log(archive, job.as_deref(), limit, out)?,
            GdprCommand::Add { job, options } => {
                archive.add_gdpr_job(&job, &options.applied_to(&JobSection::default())?)?;
                show(&archive.reopen()?, &job, out)?;
                out.note_after(format!(
                    "`mailkeep gdpr run {job}` runs it now, and `mailkeep run --watch` on its schedule"
                ));
            }
            GdprCommand::Edit { job, options } => {
                let old = &archive.config().gdpr.job(&job)?.written;
                archive.edit_gdpr_job(&job, old, &options.applied_to(old)?)?;
                show(&archive.reopen()?, &job, out)?;
                out.note_after("the next run applies this to what is indexed");
            }
            GdprCommand::Remove { job, yes } => {
                let question = format!("Remove `{job}`, and erase from the index what only it covers?");
                ensure!(
                    yes || confirm(&question)? == Some(true),
                    "nothing was removed; --yes removes `{job}` without asking"
                );
                return print_runs(&[RunOptions::default().run(|run| archive.remove_gdpr_job(&job, run))?], out);
            }
            GdprCommand::Schedule { name, times, remove } => {
                if let Some(name) = name.as_ref().filter(|_| remove || !times.is_empty()) {
                    archive.save_schedule(name, &times)?;
                }
                schedules(&archive.reopen()?, name.filter(|_| !remove), out)?;
            }
        }
        Ok(Outcome::Done)
    }
}

/// Prints how runs ended.
pub fn print_runs(runs: &[GdprRun], out: &mut Output) -> Result<Outcome> {
    for run in runs {
        out.result(run, format!("{}: {}", run.job, run.summary()))?;
        run.notices().for_each(|(level, text)| out.note_after(format!("{level}: {text}")));
        if run.result == RunResult::Error {
            out.note_after(format!("`mailkeep gdpr show {}` gives the places and the next steps", run.job));
        }
    }
    Ok(Outcome::troubled_if(runs.iter().any(|run| run.result == RunResult::Error)))
}

fn when(time: Option<Time>, archive: &Archive) -> String {
    time.map_or("never".to_owned(), |time| time.in_zone(&archive.config().timezone))
}

fn list(archive: &Archive, out: &mut Output) -> Result<()> {
    let jobs = archive.gdpr_jobs()?;
    if jobs.is_empty() {
        out.note_after("there is no GDPR job; `mailkeep gdpr add` makes one");
    }
    let row = |job: &JobStatus| {
        let (last, next) = (job.last_run.as_ref().map(|run| run.started_at), job.next_runs.first().copied());
        vec![
            job.name.clone(),
            job.state(),
            thousands(job.mailboxes),
            thousands(job.items),
            when(last, archive),
            when(next, archive),
        ]
    };
    out.list(&jobs, &["JOB", "STATE", "MAILBOXES", "ITEMS", "LAST RUN", "NEXT RUN"], row)
}

fn show(archive: &Archive, name: &str, out: &mut Output) -> Result<()> {
    let detail = archive.gdpr_detail(name)?;
    if out.is_json {
        return out.json(&detail);
    }
    let rows = detail.status.facts(&archive.config().timezone).into_iter();
    out.table(&[], &rows.map(|(label, value)| vec![label.to_owned(), value]).collect::<Vec<_>>())?;
    if !detail.mirrors.is_empty() {
        out.line("")?;
    }
    let row = |own: &Mirror| {
        vec![
            own.label(),
            own.standing.to_string(),
            thousands(own.items),
            thousands(own.excluded),
            thousands(own.errors),
        ]
    };
    out.list(&detail.mirrors, &["MAILBOX", "STANDING", "ITEMS", "EXCLUDED", "ERRORS"], row)?;
    detail.troubles().try_for_each(|line| out.line(line))
}

fn log(archive: &Archive, job: Option<&str>, limit: u32, out: &mut Output) -> Result<()> {
    let row = |run: &GdprRun| {
        let notices =
            [(run.errors.len(), "error"), (run.warnings.len(), "warning")].into_iter().filter(|(count, _)| *count > 0);
        let notices: String = notices.map(|(count, what)| format!("; {}", plural(count as u64, what))).collect();
        vec![when(Some(run.started_at), archive), run.job.clone(), run.result.to_string(), run.summary() + &notices]
    };
    out.list(&archive.catalog()?.gdpr_runs(job, limit as usize)?, &["STARTED", "JOB", "RESULT", "CHANGES"], row)
}

fn schedules(archive: &Archive, only: Option<String>, out: &mut Output) -> Result<()> {
    let all = archive.config().gdpr.schedules.iter().filter(|(name, _)| only.as_ref().is_none_or(|only| only == *name));
    let all: Vec<_> = all.map(|(name, own)| (name, &own.times, own.next_runs())).collect();
    ensure!(!all.is_empty(), "there is no such schedule; give its times to make it");
    if out.is_json {
        return all
            .iter()
            .try_for_each(|(name, times, next)| out.json(&json!({ "name": name, "times": times, "nextRuns": next })));
    }
    out.list(&all, &["SCHEDULE", "TIMES", "NEXT"], |(name, times, next)| {
        vec![(*name).clone(), times.join("; "), when(next.first().copied(), archive)]
    })
}

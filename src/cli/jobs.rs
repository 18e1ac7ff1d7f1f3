//! `jobs`.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};

use super::mailbox::finish;
use super::output::{Output, confirm, note};
use super::running::RunOptions;
use super::{Outcome, one_of};
use crate::engine::{Archive, WaiverEffect};
use crate::model::{Cause, JobState, plural};
use crate::store::catalog::{JobDetail, JobFilter};

/// List the queue's jobs, and triage those that are ERROR
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep jobs list --state ERROR")]
pub enum JobsCommand {
    /// List jobs; an ERROR comes with its cause, place, attempts and next step
    #[command(after_help = "Example: mailkeep jobs list --state ERROR --mailbox ada")]
    List {
        #[command(flatten)]
        which: Which,
        /// The jobs in this state
        #[arg(long, value_parser = one_of::<JobState>(), ignore_case = true)]
        state: Option<JobState>,
        /// At most this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Queue ERROR jobs again, and run them; a waived job only if it is named by its id
    #[command(after_help = "Example: mailkeep jobs retry --cause unreadable")]
    #[command(mut_group("Which", |group| group.required(true)))]
    Retry {
        #[command(flatten)]
        which: Which,
        /// Only queue them, for the next `run`
        #[arg(long)]
        queue_only: bool,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Accept that what ERROR jobs stand for is lost; first shows which verdicts that changes
    #[command(after_help = "Example: mailkeep jobs waive 4711 --reason \"empty in the backup too\"")]
    #[command(mut_group("Which", |group| group.required(true)))]
    Waive {
        #[command(flatten)]
        which: Which,
        /// Why; it goes into the report
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// Do not ask. Only a terminal is asked, since `unwaive` takes a waiver back
        #[arg(long)]
        yes: bool,
        /// Only show which verdicts would change
        #[arg(long, conflicts_with = "yes")]
        dry_run: bool,
    },
    /// Take waivers back
    #[command(after_help = "Example: mailkeep jobs unwaive --mailbox ada")]
    #[command(mut_group("Which", |group| group.required(true)))]
    Unwaive {
        #[command(flatten)]
        which: Which,
    },
}

#[derive(Args)]
#[group(multiple = true)]
pub struct Which {
    /// Jobs by id
    #[arg(value_name = "ID")]
    ids: Vec<i64>,
    /// The jobs of this mailbox
    #[arg(long, value_name = "NAME")]
    mailbox: Option<String>,
    /// The ERROR jobs with this cause
    #[arg(long, value_parser = one_of::<Cause>(), ignore_case = true)]
    cause: Option<Cause>,
}

impl From<Which> for JobFilter {
    fn from(Which { ids, mailbox, cause }: Which) -> JobFilter {
        JobFilter { ids, mailbox, cause, ..JobFilter::default() }
    }
}

impl JobsCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        match self {
            JobsCommand::List { which, state, limit } => {
                which.mailbox.as_deref().map(|name| archive.mailbox(name)).transpose()?;
                archive.catalog()?.each_job(&JobFilter { state, limit, ..which.into() }, |job| print_job(&job, out))?;
            }
            JobsCommand::Retry { which, queue_only, options } => {
                let retry = || {
                    let (count, mailboxes) = archive.retry(&which.into())?;
                    note(format!("{} queued again", plural(count as u64, "job")));
                    Ok(mailboxes)
                };
                if !queue_only {
                    return finish(archive, &options, out, retry);
                }
                retry()?;
            }
            JobsCommand::Waive { which, reason, yes, dry_run } => {
                let effect = archive.waiver_effect(&which.into(), true)?;
                // A closed pipe ends a command as a success, so it must not end this one before the waiver.
                let printed = print_effect(&effect, "to waive", out).and_then(|()| out.flush());
                if dry_run || effect.jobs.is_empty() {
                    return printed.map(|()| Outcome::Done);
                }
                ensure!(yes || confirm("Waive?")? != Some(false), "nothing was waived");
                // Only what was shown, though more may have failed since.
                let waived = archive.waive(&JobFilter { ids: effect.jobs, ..JobFilter::default() }, &reason)?;
                note(format!("{} waived; `jobs unwaive` takes that back", plural(waived.jobs.len() as u64, "job")));
                printed?;
            }
            JobsCommand::Unwaive { which } => print_effect(&archive.unwaive(&which.into())?, "no longer waived", out)?,
        }
        Ok(Outcome::Done)
    }
}

fn print_job(job: &JobDetail, out: &mut Output) -> Result<()> {
    if out.is_json {
        return out.json(job);
    }
    out.line(format!("{:>7}  {:<8}  {}  {}", job.id, job.state, job.mailbox, job.place))?;
    let (Some(cause), Some(message)) = (job.cause, &job.message) else { return Ok(()) };
    let (gap, attempts) = (if job.gap { "gap, " } else { "" }, plural(job.attempts.into(), "attempt"));
    out.line(format!("         {cause}: {message} ({gap}{attempts})"))?;
    match &job.waiver {
        Some(waiver) => out.line(format!("         Waived by {}: {}", waiver.by, waiver.reason)),
        None => out.line(format!("         {}", cause.next_step())),
    }
}

fn print_effect(effect: &WaiverEffect, what: &str, out: &mut Output) -> Result<()> {
    out.result(effect, format!("{} {what}", plural(effect.jobs.len() as u64, "job")))?;
    for change in effect.verdicts.iter().filter(|_| !out.is_json).collect::<Vec<_>>() {
        out.line(format!("{}: {}", change.mailbox, change.before))?;
        out.line(format!("  becomes: {}", change.after))?;
    }
    Ok(())
}

//! `mailbox`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Subcommand;
use serde_json::json;

use super::Outcome;
use super::output::{Output, confirm};
use super::running::{RunOptions, verdicts};
use crate::engine::Archive;
use crate::model::{Counts, byte_size, plural, thousands};
use crate::store::catalog::Mailbox;

/// List, inspect and look after mailboxes
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep mailbox get ada")]
pub enum MailboxCommand {
    /// List the mailboxes with their runStates and verdicts
    #[command(after_help = "Example: mailkeep mailbox list --json")]
    List,
    /// Show one mailbox's runState, verdict and counts
    #[command(after_help = "Example: mailkeep mailbox get ada --json")]
    Get { name: String },
    /// Walk the source again, archive what is new, and give a fresh verdict
    #[command(after_help = "Example: mailkeep mailbox recheck ada bruno")]
    Recheck {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Hold a run until it is resumed
    #[command(after_help = "Example: mailkeep mailbox pause ada")]
    Pause { name: String },
    /// Go on with a paused run
    #[command(after_help = "Example: mailkeep mailbox resume ada")]
    Resume {
        name: String,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Stop a run for good; what was archived stays
    #[command(after_help = "Example: mailkeep mailbox cancel ada")]
    Cancel { name: String },
    /// Give a mailbox another name; its records keep their ids
    #[command(after_help = "Example: mailkeep mailbox rename Maildir ada")]
    Rename { name: String, new_name: String },
    /// Follow a source that was moved, and check it there
    #[command(after_help = "Example: mailkeep mailbox relocate ada /mnt/cold/ada.pst")]
    Relocate {
        name: String,
        /// Where the source is now
        path: PathBuf,
        /// Where it was, if the mailbox has several
        #[arg(long, value_name = "PATH")]
        from: Option<PathBuf>,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Undo a wrong import: delete the mailbox, and the bytes that no other has
    #[command(after_help = "Example: mailkeep mailbox remove ada --yes")]
    Remove {
        name: String,
        /// Do not ask. Without a terminal it is needed
        #[arg(long)]
        yes: bool,
    },
}

impl MailboxCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        match self {
            MailboxCommand::List => {
                let mailboxes = archive.mailboxes()?;
                print_list(&mailboxes, out)?;
                if mailboxes.is_empty() {
                    out.note_after(format!(
                        "{} has no archived mailboxes; `mailkeep import PATH` adds one",
                        archive.directory().display()
                    ));
                }
            }
            MailboxCommand::Get { name } => print_one(archive, &archive.mailbox(&name)?, out)?,
            MailboxCommand::Recheck { names, options } => {
                names.iter().try_for_each(|name| archive.mailbox(name).map(drop))?;
                let names = names.iter().collect::<std::collections::BTreeSet<_>>();
                return finish(archive, &options, out, || names.iter().map(|name| archive.recheck(name)).collect());
            }
            MailboxCommand::Pause { name } => print_list(&[archive.pause(&name)?], out)?,
            MailboxCommand::Resume { name, options } => {
                return finish(archive, &options, out, || Ok(vec![archive.resume(&name)?]));
            }
            MailboxCommand::Cancel { name } => print_list(&[archive.cancel(&name)?], out)?,
            MailboxCommand::Rename { name, new_name } => print_list(&[archive.rename(&name, &new_name)?], out)?,
            MailboxCommand::Relocate { name, path, from, options } => {
                return finish(archive, &options, out, || Ok(vec![archive.relocate(&name, from.as_deref(), &path)?]));
            }
            MailboxCommand::Remove { name, yes } => {
                let items = archive.mailbox(&name)?.counts.done;
                let what = format!("`{name}` and its {}", plural(items, "archived item"));
                if !yes && confirm(&format!("Delete {what} for good?"))? != Some(true) {
                    bail!("nothing was removed; --yes deletes {what} for good");
                }
                RunOptions::default().run(|run| archive.remove(&name, run))?;
                out.result(&json!({ "removed": name, "items": items }), format!("Removed {what}"))?;
            }
        }
        Ok(Outcome::Done)
    }
}

/// Makes a change that leaves work on some mailboxes, does that work, and prints the verdicts.
pub fn finish(
    archive: &Archive,
    options: &RunOptions,
    out: &mut Output,
    change: impl FnOnce() -> Result<Vec<Mailbox>>,
) -> Result<Outcome> {
    verdicts(&options.run(|run| archive.run_mailboxes(change()?.iter().map(|mailbox| mailbox.id), run))?, out)
}

pub fn print_list(mailboxes: &[Mailbox], out: &mut Output) -> Result<()> {
    out.list(mailboxes, &["MAILBOX", "RUNSTATE", "DONE", "ERROR", "GAPS", "VERDICT"], |mailbox| {
        let numbers = [mailbox.counts.done, mailbox.counts.error, mailbox.gaps].map(thousands);
        [mailbox.name.clone(), mailbox.run_state.to_string()]
            .into_iter()
            .chain(numbers)
            .chain([mailbox.verdict()])
            .collect()
    })
}

fn print_one(archive: &Archive, mailbox: &Mailbox, out: &mut Output) -> Result<()> {
    let sources: Vec<_> = archive.catalog()?.sources(mailbox.id)?.iter().map(|own| own.location.to_string()).collect();
    if out.is_json {
        let mut object = serde_json::to_value(mailbox)?;
        object["sources"] = json!(sources);
        return out.json(&object);
    }
    let Counts { source, excluded, todo, done, error } = mailbox.counts;
    let checked = mailbox.checked_at.map_or("not yet".to_owned(), |time| time.in_zone(&archive.config().timezone));
    let words = [
        ("Mailbox", mailbox.name.clone()),
        ("runState", mailbox.run_state.to_string()),
        ("Verdict", mailbox.verdict()),
        ("Checked", checked),
        ("Policy", mailbox.policy.clone().unwrap_or_else(|| "none: every folder is included".to_owned())),
        ("Size", byte_size(mailbox.bytes)),
    ];
    let numbers = [("In the source", source), ("Excluded", excluded), ("TODO", todo), ("DONE", done), ("ERROR", error)];
    let numbers =
        numbers.into_iter().chain([("Gaps", mailbox.gaps), ("Waived", mailbox.waived), ("Orphans", mailbox.orphans)]);
    let rows = words.into_iter().chain(sources.into_iter().map(|place| ("Source", place)));
    let rows = rows.chain(numbers.map(|(label, number)| (label, thousands(number))));
    out.table(&[], &rows.map(|(label, value)| vec![label.to_owned(), value]).collect::<Vec<_>>())
}

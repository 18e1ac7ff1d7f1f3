//! What an admin can do to a mailbox. A change that needs work only queues it; a run does the work.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::triage::queue_errors;
use super::{Archive, Deletion, Run, report};
use crate::model::{Cause, Control, Failure, RunState, plural};
use crate::store::catalog::{Action, Gap, Mailbox, Write};

const LONGEST_NAME: usize = 255;

impl Archive {
    /// Withdraws the verdict, so that the next run walks the source again and retries what is not waived.
    pub fn recheck(&self, name: &str) -> Result<Mailbox> {
        self.change(name, |write, mailbox| queue_errors(write, mailbox.id))
    }

    pub fn pause(&self, name: &str) -> Result<Mailbox> {
        self.change(name, |write, mailbox| write.set_control(unfinished(mailbox)?.id, Control::Paused))
    }

    pub fn resume(&self, name: &str) -> Result<Mailbox> {
        self.change(name, |write, mailbox| match unfinished(mailbox)?.control {
            Control::Active => Ok(()),
            _ => write.set_control(mailbox.id, Control::Active),
        })
    }

    /// Ends the run for good, as incomplete. What was archived stays.
    pub fn cancel(&self, name: &str) -> Result<Mailbox> {
        self.change(name, |write, mailbox| {
            let id = unfinished(mailbox)?.id;
            let failure = Failure::new(Cause::Cancelled, "the run was cancelled before the mailbox was checked");
            write.set_control(id, Control::Cancelled)?;
            write.log(Action::Run, json!({ "mailbox": name, "cancelled": true }))?;
            write.recount(id)?;
            write.add_gap(id, &Gap { place: "the mailbox".to_owned(), failure })?;
            write.set_verdict(id, RunState::FinalDoneIncomplete)?;
            report::compose(write, id, &self.config)?.store(write, id)
        })
    }

    /// Record ids stay as they are.
    pub fn rename(&self, name: &str, new_name: &str) -> Result<Mailbox> {
        let new_name = valid_name(new_name)?;
        self.change(name, |write, mailbox| {
            let is_taken = write.mailbox_named(new_name)?.is_some_and(|other| other.id != mailbox.id);
            ensure!(!is_taken, "there is a mailbox `{new_name}` already; choose another name");
            self.pin_holds(write)?;
            write.rename_mailbox(mailbox.id, new_name)?;
            write.log(Action::Mailbox, json!({ "mailbox": name, "renamedTo": new_name }))?;
            report::amend(write, mailbox.id)
        })
    }

    /// Follows a source that was moved to `path`. With several sources, `from` says which.
    pub fn relocate(&self, name: &str, from: Option<&Path>, path: &Path) -> Result<Mailbox> {
        let location = self.location_of(path)?;
        let from = from.map(std::path::absolute).transpose()?;
        self.change(name, |write, mailbox| {
            let sources = write.sources(mailbox.id)?;
            let is_meant = |place: String| from.as_ref().is_none_or(|from| Path::new(&place) == from);
            let meant: Vec<_> = sources.iter().filter(|source| is_meant(source.location.to_string())).collect();
            let [source] = meant[..] else {
                let all: Vec<_> = sources.iter().map(|source| source.location.to_string()).collect();
                bail!("say with `--from` which source of `{name}` has moved: {}", all.join(", "));
            };
            let is_other = sources.iter().any(|other| other.id != source.id && other.location == location);
            ensure!(!is_other, "{location} is another source of `{name}` already");
            write.move_source(source.id, &location)?;
            write.log(Action::Mailbox, json!({ "mailbox": name, "relocatedTo": location.to_string() }))?;
            queue_errors(write, mailbox.id)
        })
    }

    /// Deletes a mailbox, and the bytes and words that no other mailbox has. A hold on any of its items prevents that.
    pub fn remove(&self, name: &str, run: &Run) -> Result<()> {
        let id = self.mailbox(name)?.id;
        self.erasing(run, |write| {
            let Deletion { deleted, held, .. } = self.delete_items(write, &write.item_numbers(id, &[])?)?;
            if !held.is_empty() {
                let holds = self.holds()?.into_iter().filter(|own| held.iter().any(|item| own.covers(*item)));
                let names = holds.map(|own| format!("`{}`", own.hold.name)).collect::<Vec<_>>().join(", ");
                bail!(
                    "nothing was removed: `{name}` has {} on hold, by {names}; `hold release` ends a hold",
                    plural(held.len() as u64, "item")
                );
            }
            write.log(Action::Erase, json!({ "mailbox": name, "reason": "mailbox remove", "items": deleted.len() }))?;
            write.delete_mailbox(id)?;
            let _ = std::fs::remove_dir_all(self.sync_states(id));
            Ok(())
        })
    }

    /// Changes one mailbox in one transaction, and returns it as it then stands.
    pub(super) fn change(&self, name: &str, change: impl FnOnce(&Write, &Mailbox) -> Result<()>) -> Result<Mailbox> {
        self.mailbox(name)?;
        self.writable()?.write(|write| {
            let mailbox = self.mailbox(name)?;
            change(write, &mailbox)?;
            Ok(write.mailbox(mailbox.id)?.unwrap_or(mailbox))
        })
    }
}

fn unfinished(mailbox: &Mailbox) -> Result<&Mailbox> {
    let Mailbox { name, run_state, .. } = mailbox;
    ensure!(
        *run_state == RunState::FinalProcessing,
        "`{name}` has no run under way: it is {run_state}; `mailbox recheck` starts one"
    );
    Ok(mailbox)
}

/// The name of a mailbox or a policy, without the spaces around it.
pub(super) fn valid_name(name: &str) -> Result<&str> {
    let name = name.trim();
    ensure!(!name.is_empty(), "a name cannot be empty");
    ensure!(name.len() <= LONGEST_NAME, "a name can have at most {LONGEST_NAME} bytes");
    ensure!(!name.contains(char::is_control), "a name cannot hold control characters");
    Ok(name)
}

/// `name`, or else the first of `name-2`, `name-3` and so on that will do.
pub(super) fn first_fitting(name: &str, mut fits: impl FnMut(&str) -> Result<bool>) -> Result<String> {
    let mut candidate = name.to_owned();
    for number in 2_u64.. {
        if fits(&candidate)? {
            break;
        }
        candidate = format!("{name}-{number}");
    }
    Ok(candidate)
}

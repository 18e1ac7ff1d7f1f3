//! `audit`.

use anyhow::Result;
use clap::Args;

use super::output::Output;
use super::{Outcome, one_of};
use crate::engine::Archive;
use crate::model::thousands;
use crate::store::catalog::{Action, AuditFilter};

/// Print the audit log, oldest entry first
#[derive(Args)]
#[command(after_help = "Example: mailkeep audit --action search --last 20")]
pub struct AuditArgs {
    /// Only entries of this kind
    #[arg(long, value_parser = one_of::<Action>(), ignore_case = true)]
    action: Option<Action>,
    /// Only this user's entries
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only entries with this text, such as a record's id
    #[arg(long, value_name = "TEXT")]
    containing: Option<String>,
    /// Only this many of the newest
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Check the hash chain instead, and print its last hash
    #[arg(long, conflicts_with_all = ["action", "user", "containing", "last"])]
    check: bool,
}

impl AuditArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        archive.chain_spool()?;
        if self.check {
            archive.need_existing()?;
            let check = archive.check_audit()?;
            let state = if check.faults.is_empty() { "whole" } else { "broken" };
            let head = check.head.as_deref().unwrap_or("none");
            out.result(
                &check,
                format!("The chain is {state}. Entries: {}. Last hash: {head}", thousands(check.entries)),
            )?;
            out.notes(&check.faults);
            return Ok(Outcome::troubled_if(!check.faults.is_empty()));
        }
        let filter = AuditFilter {
            action: self.action,
            user: self.user,
            containing: self.containing.unwrap_or_default(),
            last: self.last,
        };
        archive.catalog()?.each_audit_entry(&filter, |entry| {
            let (number, time) = (entry.label(), entry.at.in_zone(&archive.config().timezone));
            out.result(
                &entry,
                format!("{number:>5}  {time}  {:<8}  {:<8}  {}", entry.user, entry.action, entry.summary()),
            )
        })?;
        Ok(Outcome::Done)
    }
}

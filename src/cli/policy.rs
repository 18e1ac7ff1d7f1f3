//! `policy`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;
use strum::VariantArray;

use super::Outcome;
use super::import::print_preview;
use super::output::Output;
use crate::engine::Archive;
use crate::model::WellKnown;
use crate::policy::Policy;
use crate::store::catalog::NamedPolicy;

/// Keep named policies, which say what folders are archived
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep policy save leavers leavers.policy")]
pub enum PolicyCommand {
    /// List the stored policies, with the mailboxes under each
    #[command(after_help = "Example: mailkeep policy list")]
    List,
    /// Print a stored policy
    #[command(after_help = "Example: mailkeep policy show leavers")]
    Show { name: String },
    /// Store a file as a policy; changed rules withdraw the verdicts that stood on the old ones
    #[command(after_help = "Example: mailkeep policy save leavers leavers.policy")]
    Save { name: String, file: PathBuf },
    /// Show which of an archived mailbox's folders a policy takes
    #[command(after_help = "Example: mailkeep policy preview leavers.policy ada")]
    Preview {
        /// A file, or a stored policy's name
        policy: PathBuf,
        mailbox: String,
    },
    /// Put a mailbox under a stored policy, or under none; narrowing deletes nothing
    #[command(after_help = "Example: mailkeep policy assign ada leavers")]
    Assign { mailbox: String, name: Option<String> },
    /// Delete a policy that no mailbox is under
    #[command(after_help = "Example: mailkeep policy remove leavers")]
    Remove { name: String },
    /// List the well-known folder aliases
    #[command(after_help = "Example: mailkeep policy aliases")]
    Aliases,
}

impl PolicyCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        match self {
            PolicyCommand::List => {
                for NamedPolicy { name, text } in archive.catalog()?.policies()? {
                    let under: Vec<_> =
                        archive.catalog()?.mailboxes_under(&name)?.into_iter().map(|own| own.1).collect();
                    let line = if under.is_empty() { name.clone() } else { format!("{name}: {}", under.join(", ")) };
                    out.result(&json!({ "name": name, "text": text, "mailboxes": under }), line)?;
                }
            }
            PolicyCommand::Show { name } if out.is_json => out.json(&archive.policy(&name)?)?,
            PolicyCommand::Show { name } => out.block(archive.policy(&name)?.text)?,
            PolicyCommand::Save { name, file } => {
                let withdrawn =
                    archive.save_policy(&NamedPolicy { name: name.clone(), ..archive.policy_from(&file)? })?;
                out.result(&json!({ "name": name, "withdrawn": withdrawn }), format!("Saved the policy `{name}`"))?;
                if !withdrawn.is_empty() {
                    out.note_after(format!("`mailkeep run` gives a fresh verdict for {}", withdrawn.join(", ")));
                }
            }
            PolicyCommand::Preview { policy, mailbox } => {
                let policy = Policy::parse(&archive.policy_from(&policy)?.text)?;
                print_preview(&mailbox, &archive.survey(&mailbox)?.preview(&policy), out)?;
            }
            PolicyCommand::Assign { mailbox, name } => {
                let mailbox = archive.assign_policy(&mailbox, name.as_deref())?;
                super::mailbox::print_list(std::slice::from_ref(&mailbox), out)?;
                if mailbox.checked_at.is_none() {
                    out.note_after("`mailkeep run` gives a fresh verdict");
                }
            }
            PolicyCommand::Remove { name } => {
                archive.delete_policy(&name)?;
                out.result(&json!({ "removed": name }), format!("Removed the policy `{name}`"))?;
            }
            PolicyCommand::Aliases => {
                WellKnown::VARIANTS
                    .iter()
                    .try_for_each(|own| out.result(&json!({ "alias": own.alias() }), own.alias()))?;
            }
        }
        Ok(Outcome::Done)
    }
}

//! `access`.

use anyhow::Result;
use clap::Args;
use serde_json::Value;

use super::Outcome;
use super::output::Output;
use super::records::print_items;
use crate::engine::{Archive, MailboxAnswer};
use crate::model::plural;

/// Answer an access request: what the live and archived mailboxes hold from, to and about a person
#[derive(Args)]
#[command(after_help = "Example: mailkeep access 'Ada Lee' ada@example.org a.lee@example.com")]
pub struct AccessArgs {
    /// One person's names and addresses; quote a name of several words
    #[arg(required = true, value_name = "NAME_OR_ADDRESS")]
    identities: Vec<String>,
    /// Only the counts for each mailbox, without the items
    #[arg(long)]
    summary: bool,
}

impl AccessArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        archive.need_existing()?;
        let answer = archive.access_request(&self.identities)?;
        let items = if self.summary { &[][..] } else { &answer.items };
        if out.is_json {
            let (mut object, mut listed) = (serde_json::to_value(&answer)?, Vec::new());
            for (number, relation) in items {
                listed.extend(archive.catalog()?.record_numbered(*number)?.map(|stored| {
                    let record = &stored.record;
                    let (id, folder) = (record.id.to_string(), record.folder());
                    serde_json::json!({ "id": id, "relation": relation, "mailbox": record.mailbox, "folder": folder })
                }));
            }
            if !self.summary {
                object["items"] = Value::Array(listed);
            }
            return out.json(&object).map(|()| Outcome::Done);
        }
        if !items.is_empty() {
            print_items(archive, "relation", items.iter().copied(), out)?;
            out.line("")?;
        }
        out.list(&answer.mailboxes, &MailboxAnswer::COLUMNS, MailboxAnswer::row)?;
        out.line(format!(
            "{} in all. To search, export, hold or erase them, use:",
            plural(answer.items.len() as u64, "item")
        ))?;
        out.line(&answer.query)?;
        if answer.unindexed > 0 {
            out.note_after(format!("{} not indexed yet, and so not searched", plural(answer.unindexed, "record")));
        }
        Ok(Outcome::Done)
    }
}

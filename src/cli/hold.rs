//! `hold`.

use anyhow::Result;
use clap::Subcommand;

use super::Outcome;
use super::output::Output;
use super::records::print_items;
use crate::engine::Archive;
use crate::model::{plural, thousands};

/// Keep items from every erasure: add, list and release legal holds
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep hold add lease-dispute 'person:ada@example.org after:2023'")]
pub enum HoldCommand {
    /// Hold the family of every record that matches, now or later
    #[command(after_help = "Example: mailkeep hold add lease-dispute 'person:ada@example.org after:2023'")]
    Add {
        name: String,
        #[arg(required = true, value_name = "QUERY")]
        words: Vec<String>,
    },
    /// List the holds
    #[command(after_help = "Example: mailkeep hold list --json")]
    List,
    /// List the items that a hold keeps, and mark those that have left their source
    #[command(after_help = "Example: mailkeep hold items lease-dispute")]
    Items { name: String },
    /// End a hold; that deletes nothing, but a GDPR job's next run does
    #[command(after_help = "Example: mailkeep hold release lease-dispute")]
    Release { name: String },
}

impl HoldCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        archive.repair_index()?;
        match self {
            HoldCommand::Add { name, words } => {
                let query = words.join(" ");
                let added = archive.add_hold(&name, &query)?;
                out.result(&added, added.announcement())?;
                out.notes(archive.doubts(&query)?);
                out.notes(archive.coverage(&archive.parse_query(&query)?)?.notes());
            }
            HoldCommand::List => out.list(&archive.holds()?, &["HOLD", "ITEMS", "SINCE", "BY", "QUERY"], |own| {
                let since = own.hold.since.format("%Y-%m-%d", &archive.config().timezone);
                vec![own.hold.name.clone(), thousands(own.count()), since, own.hold.by.clone(), own.hold.query.clone()]
            })?,
            HoldCommand::Items { name } => {
                let mark = |(item, has_left)| (item, if has_left { "gone" } else { "present" });
                print_items(archive, "source", archive.held_items(&name)?.into_iter().map(mark), out)?;
            }
            HoldCommand::Release { name } => {
                let released = archive.release_hold(&name)?;
                let items = plural(released.count(), "item");
                out.result(&released, format!("Released `{}`, which held {items}", released.hold.name))?;
            }
        }
        Ok(Outcome::Done)
    }
}

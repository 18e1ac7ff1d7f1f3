//! `hold`.

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use super::Outcome;
use super::output::Output;
use super::records::print_items;
use crate::engine::Archive;
use crate::model::{plural, thousands};
use crate::store::catalog::Action;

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
                let items = plural(added.count(), "item");
                out.result(&added, format!("`{}` holds {items}, and whatever matches later", added.hold.name))?;
                archive.coverage(&archive.parse_query(&query)?)?.notes().iter().for_each(|note| out.note_after(note));
            }
            HoldCommand::List => out.list(&archive.holds()?, &["HOLD", "ITEMS", "SINCE", "BY", "QUERY"], |own| {
                let since = own.hold.since.format("%Y-%m-%d", &archive.config().timezone);
                vec![own.hold.name.clone(), thousands(own.count()), since, own.hold.by.clone(), own.hold.query.clone()]
            })?,
            HoldCommand::Items { name } => {
                let (holding, catalog) = (archive.hold(&name)?, archive.catalog()?);
                archive.log(Action::Search, json!({ "hold": holding.hold.name, "found": holding.count() }))?;
                let mark = |item| Ok((item, if catalog.has_left_its_source(item)? { "gone" } else { "present" }));
                print_items(archive, "source", holding.items().map(mark).collect::<Result<Vec<_>>>()?, out)?;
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

//! `saved`.

use anyhow::Result;
use clap::Subcommand;

use super::QueryArgs;
use crate::cli::Outcome;
use crate::cli::output::Output;
use crate::engine::Archive;
use crate::store::catalog::SavedSearch;

/// Keep searches under a name; `--saved NAME` runs one in search, tag and export
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep saved add leases 'lease OR tenancy after:2023'")]
pub enum SavedCommand {
    /// Save a query, in place of one of the same name
    #[command(after_help = "Example: mailkeep saved add leases 'lease OR tenancy after:2023'")]
    Add {
        name: String,
        #[command(flatten)]
        query: QueryArgs,
    },
    /// The saved searches
    #[command(after_help = "Example: mailkeep saved list")]
    List,
    /// Forget one
    #[command(after_help = "Example: mailkeep saved remove leases")]
    Remove { name: String },
}

impl SavedCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        match self {
            SavedCommand::Add { name, query } => {
                let saved = archive.save_search(&name, &query.text(archive)?)?;
                out.result(&saved, format!("Saved {}: {}", saved.name, saved.query))?;
            }
            SavedCommand::Remove { name } => {
                let saved = archive.remove_saved_search(&name)?;
                out.result(&saved, format!("Removed {}: {}", saved.name, saved.query))?;
            }
            SavedCommand::List => {
                let row = |saved: &SavedSearch| vec![saved.name.clone(), saved.query.clone()];
                out.list(&archive.saved_searches()?, &["NAME", "QUERY"], row)?;
            }
        }
        Ok(Outcome::Done)
    }
}

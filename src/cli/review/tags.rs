//! `tag`.

use anyhow::Result;
use clap::{Args, Subcommand};

use super::QueryArgs;
use crate::cli::Outcome;
use crate::cli::output::Output;
use crate::engine::{Archive, TagCount, Target};
use crate::model::{RecordId, thousands};
use crate::query::Query;

/// Mark records for a review; `tag:NAME` finds them
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep tag add responsive 'from:ada lease' --families")]
pub enum TagCommand {
    /// Tag the records that match a query, or that have these ids
    #[command(after_help = "Example: mailkeep tag add responsive 'from:ada lease' --families")]
    Add(Change),
    /// Take a tag off them
    #[command(after_help = "Example: mailkeep tag remove responsive 7k2m9x0c4hqa")]
    Remove(Change),
    /// The tags in use, with their counts
    #[command(after_help = "Example: mailkeep tag list")]
    List,
    /// Take back your latest change to tags
    #[command(after_help = "Example: mailkeep tag undo")]
    Undo,
}

#[derive(Args)]
pub struct Change {
    tag: String,
    #[command(flatten)]
    query: QueryArgs,
    /// Also all other records of their families
    #[arg(long)]
    families: bool,
}

impl TagCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let change = match self {
            TagCommand::Add(change) => archive.set_tag(&change.tag, true, &change.target(archive, out)?)?,
            TagCommand::Remove(change) => archive.set_tag(&change.tag, false, &change.target(archive, out)?)?,
            TagCommand::Undo => archive.undo_tagging()?,
            TagCommand::List => {
                let row = |own: &TagCount| vec![own.tag.clone(), thousands(own.records)];
                return out.list(&archive.tags()?, &["TAG", "RECORDS"], row).map(|()| Outcome::Done);
            }
        };
        out.result(&change, change.sentence()).map(|()| Outcome::Done)
    }
}

impl Change {
    fn target(&self, archive: &Archive, out: &mut Output) -> Result<Target> {
        archive.need_whole_index()?;
        let text = self.query.text(archive)?;
        out.notes(archive.doubts(&text)?);
        // A long word can look like an id, but then no record has it.
        let id = |word: &str| word.parse::<RecordId>().ok().filter(|id| archive.record(id).is_ok());
        let ids = text.split_whitespace().map(id).collect::<Option<Vec<_>>>();
        Ok(match (ids, self.families) {
            (Some(ids), false) => Target::Records(ids),
            (Some(ids), true) => Target::Matches(Query::Or(ids.into_iter().map(Query::Family).collect())),
            (None, false) => Target::Matches(archive.parse_query(&text)?),
            (None, true) => Target::Families(archive.parse_query(&text)?),
        })
    }
}

//! The commands of a review.

mod notes;
mod reviewer;
mod saved;
mod tags;
mod terms;
mod threads;

use anyhow::Result;
use clap::Args;

pub use notes::NoteCommand;
pub use reviewer::ReviewerArgs;
pub use saved::SavedCommand;
pub use tags::TagCommand;
pub use terms::TermsArgs;
pub use threads::ThreadArgs;

use super::one_of;
use crate::engine::Archive;
use crate::query::Dedupe;

/// A query as commands take it.
#[derive(Args)]
pub struct QueryArgs {
    #[arg(required_unless_present = "saved", value_name = "QUERY")]
    words: Vec<String>,
    /// A saved search, which QUERY narrows
    #[arg(long, value_name = "NAME")]
    saved: Option<String>,
    /// Hide duplicate families, across all mailboxes or within each
    #[arg(long, value_parser = one_of::<Dedupe>(), value_name = "WITHIN")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    dedupe: Option<Dedupe>,
}

impl QueryArgs {
    pub fn text(&self, archive: &Archive) -> Result<String> {
        let words = self.words.join(" ");
        let text = match self.saved.as_deref().map(|name| archive.saved_search(name)).transpose()? {
            None => words,
            Some(saved) if words.is_empty() => saved.query,
            Some(saved) => format!("({}) ({words})", saved.query),
        };
        // In front, where no open quotation mark can take it for text.
        Ok(self.dedupe.map_or_else(|| text.clone(), |dedupe| format!("dedupe:{dedupe} {text}")))
    }
}

//! `note`.

use anyhow::Result;
use clap::Subcommand;

use crate::cli::Outcome;
use crate::cli::output::Output;
use crate::engine::Archive;
use crate::model::RecordId;
use crate::store::catalog::Note;

/// Write notes on records; `has:note` finds them
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep note add 7k2m9x0c4hqa 'Ask Ada about the second draft'")]
pub enum NoteCommand {
    /// Add a note to a record
    #[command(after_help = "Example: mailkeep note add 7k2m9x0c4hqa 'Ask Ada about the second draft'")]
    Add {
        id: RecordId,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// A record's notes
    #[command(after_help = "Example: mailkeep note list 7k2m9x0c4hqa")]
    List { id: RecordId },
    /// Delete a note, by the number that `note list` gives it
    #[command(after_help = "Example: mailkeep note remove 7k2m9x0c4hqa 1")]
    Remove { id: RecordId, number: i64 },
}

impl NoteCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        match self {
            NoteCommand::Add { id, text } => {
                let note = archive.add_note(&id, &text.join(" "))?;
                out.result(&note, format!("Added note {} to {id}", note.number))?;
            }
            NoteCommand::Remove { id, number } => {
                out.result(&archive.remove_note(&id, number)?, format!("Removed note {number} from {id}"))?;
            }
            NoteCommand::List { id } => {
                let notes = archive.notes_of(&archive.record(&id)?)?;
                out.list(&notes, &["NUMBER", "WRITTEN", "BY", "NOTE"], |note: &Note| {
                    let written = note.written_at.in_zone(&archive.config().timezone);
                    vec![note.number.to_string(), written, note.author.clone(), note.text.clone()]
                })?;
            }
        }
        Ok(Outcome::Done)
    }
}

//! Notes on records.

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::engine::Archive;
use crate::model::RecordId;
use crate::store::catalog::{Action, Note, StoredRecord};

const LONGEST_NOTE: usize = 64 << 10;

impl Archive {
    pub fn notes_of(&self, stored: &StoredRecord) -> Result<Vec<Note>> {
        self.whole_catalog()?.notes_of(stored.number)
    }

    pub fn add_note(&self, id: &RecordId, text: &str) -> Result<Note> {
        let text = text.trim();
        ensure!(!text.is_empty(), "a note cannot be empty");
        ensure!(text.len() <= LONGEST_NOTE, "a note can have at most {LONGEST_NOTE} bytes");
        self.change_review(Action::Note, |write| {
            let note = write.add_note(self.record(id)?.number, &self.user(), text)?;
            Ok((note.clone(), json!({ "record": id.to_string(), "added": note.number })))
        })
    }

    /// A named reviewer can remove only their own.
    pub fn remove_note(&self, id: &RecordId, number: i64) -> Result<Note> {
        self.change_review(Action::Note, |write| {
            let note = self.notes_of(&self.record(id)?)?.into_iter().find(|note| note.number == number);
            let note =
                note.with_context(|| format!("record {id} has no note {number}; `note list {id}` numbers them"))?;
            ensure!(self.reviewer().is_none_or(|own| own.name == note.author), "note {number} is by {}", note.author);
            write.delete_note(number).map(|()| (note, json!({ "record": id.to_string(), "removed": number })))
        })
    }
}

//! Reviewers' notes on records.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::{Catalog, Write};
use crate::model::Time;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub number: i64,
    pub author: String,
    pub written_at: Time,
    pub text: String,
}

impl Catalog {
    /// Oldest first.
    pub fn notes_of(&self, record: u64) -> Result<Vec<Note>> {
        self.all("SELECT id, author, written_at, text FROM notes WHERE record = ? ORDER BY id", [record], |row| {
            let (number, author, written_at, text) = row.try_into()?;
            Ok(Note { number, author, written_at, text })
        })
    }

    /// The numbers of the records that have a note.
    pub fn noted(&self) -> Result<FixedBitSet> {
        self.number_set("SELECT record FROM notes", [])
    }
}

impl Write<'_> {
    pub fn add_note(&self, record: u64, author: &str, text: &str) -> Result<Note> {
        let written_at = Time::now();
        let number = self.insert("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?)", (record, author, written_at, text))?;
        Ok(Note { number, author: author.to_owned(), written_at, text: text.to_owned() })
    }

    pub fn delete_note(&self, number: i64) -> Result<()> {
        self.run("DELETE FROM notes WHERE id = ?", [number]).map(drop)
    }
}

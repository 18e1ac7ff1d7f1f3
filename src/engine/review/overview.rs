//! What a review knows about one record, for its preview and its JSON.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::Copies;
use crate::engine::Archive;
use crate::extract::JOURNAL_REPORT;
use crate::model::{Field, Party, Role};
use crate::query::Query;
use crate::store::catalog::StoredRecord;

impl Archive {
    /// The record with its tags and notes, and with the places of the duplicates that it stands for.
    pub fn reviewed_json(&self, stored: &StoredRecord, copies: &Copies) -> Result<serde_json::Value> {
        let mut record = stored.record.to_json();
        let (tags, notes) = self.snapshot(|| Ok((self.tags_of(stored)?, self.notes_of(stored)?)))?;
        if !tags.is_empty() {
            record["tags"] = json!(tags);
        }
        if !notes.is_empty() {
            record["notes"] = json!(notes);
        }
        if let Some(numbers) = copies.get(stored.family.start()) {
            let copies = self.records(numbers)?;
            let all = || [stored].into_iter().chain(&copies).map(|own| &own.record);
            record["duplicates"] = copies.iter().map(|own| own.record.id.to_string()).collect();
            record["allCustodians"] = json!(all().map(|own| &own.mailbox).collect::<BTreeSet<_>>());
            record["allFolders"] = json!(all().flat_map(|own| own.places()).collect::<BTreeSet<_>>());
        }
        Ok(record)
    }

    /// Labelled lines for below a record's heading.
    pub fn review_lines(&self, stored: &StoredRecord) -> Result<Vec<(&'static str, String)>> {
        let copies = self.copies_of(stored)?;
        let elsewhere = copies.iter().filter(|own| own.family != stored.family).flat_map(|own| own.record.places());
        let lists = [
            ("Also to", self.other_journaled_recipients(stored)?),
            ("Also in", elsewhere.collect()),
            ("Tags", self.tags_of(stored)?),
        ];
        let lists =
            lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(label, list)| (label, list.join("; ")));
        let notes = self.notes_of(stored)?.into_iter().map(|note| {
            ("Note", format!("{} ({}, {})", note.text, note.author, note.written_at.day_in(&self.config.timezone)))
        });
        Ok(lists.chain(notes).collect())
    }

    /// Exchange may write several journal reports for one message, each with some of its recipients.
    fn other_journaled_recipients(&self, stored: &StoredRecord) -> Result<Vec<String>> {
        let fields = &stored.record.fields;
        let is_report = fields.text(Field::MessageType) == Some(JOURNAL_REPORT);
        let message = if is_report { self.records(&[stored.number + 1])?.pop() } else { Some(stored.clone()) };
        let Some(id) = message.as_ref().and_then(|own| own.record.fields.text(Field::MessageID)) else {
            return Ok(Vec::new());
        };
        let journaled = Query::Families(Box::new(Query::Identifier(Field::MessageType, JOURNAL_REPORT.to_owned())));
        let query = Query::And(vec![Query::Identifier(Field::MessageID, id.to_owned()), journaled]);
        let numbers: Vec<_> = self.search(&query)?.record_set()?.ones().map(|number| number as u64).collect();
        let others = self.records(&numbers)?;
        // A Message-ID alone is no identity.
        let is_same = |other: &&StoredRecord| {
            [Field::SentOn, Field::MailSubject]
                .into_iter()
                .all(|field| other.record.fields.get(field) == fields.get(field))
        };
        let address = |party: &Party| party.stored_address().to_lowercase();
        let known: BTreeSet<_> = fields.parties.iter().map(address).collect();
        let recipients = others
            .iter()
            .filter(is_same)
            .flat_map(|own| &own.record.fields.parties)
            .filter(|own| own.role != Role::From);
        Ok(recipients.map(address).collect::<BTreeSet<_>>().difference(&known).cloned().collect())
    }
}

//! Tags on records.

use anyhow::{Context, Result, ensure};
use fixedbitset::FixedBitSet;
use serde::Serialize;
use serde_json::json;

use crate::engine::Archive;
use crate::engine::mailboxes::valid_name;
use crate::model::{RecordId, plural};
use crate::query::Query;
use crate::store::catalog::{Action, StoredRecord, TagChange};

/// The records that a change is for.
#[derive(Debug, Clone)]
pub enum Target {
    Records(Vec<RecordId>),
    Matches(Query),
    /// The matches, and all other records of their families.
    Families(Query),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TagCount {
    pub tag: String,
    pub records: u64,
}

impl TagChange {
    pub fn sentence(&self) -> String {
        let (verb, preposition) = if self.is_added { ("Added", "to") } else { ("Removed", "from") };
        format!("{verb} the tag {} {preposition} {}", self.tag, plural(self.records, "record"))
    }
}

impl Archive {
    /// The tags that are in use, from A to Z.
    pub fn tags(&self) -> Result<Vec<TagCount>> {
        let mut counts = Vec::new();
        for tag in self.whole_catalog()?.tag_names()? {
            let records = self.search(&Query::Tag { name: tag.clone(), is_prefix: false })?.total() as u64;
            counts.extend((records > 0).then_some(TagCount { tag, records }));
        }
        Ok(counts)
    }

    pub fn tags_of(&self, stored: &StoredRecord) -> Result<Vec<String>> {
        self.whole_catalog()?.tags_of(stored.number)
    }

    /// Adds or removes a tag, as one step for `undo_tagging`.
    pub fn set_tag(&self, name: &str, is_added: bool, target: &Target) -> Result<TagChange> {
        let name = valid_name(name)?;
        ensure!(!name.contains(['"', '“', '”', '„', '*', ';']), "a tag cannot hold a quotation mark, `*` or `;`");
        self.change_review(Action::Tag, |write| {
            let mut records = FixedBitSet::new();
            match target {
                Target::Matches(query) => records = self.search(query)?.record_set()?,
                Target::Families(query) => records = self.search(query)?.family_set()?,
                Target::Records(ids) => {
                    for id in ids {
                        records.grow_and_insert(self.record(id)?.number as usize);
                    }
                }
            }
            write.set_tag(&self.user(), name, is_added, &records).map(|change| (change.clone(), json!(change)))
        })
    }

    /// Takes back this user's latest change to tags, and returns what that did.
    pub fn undo_tagging(&self) -> Result<TagChange> {
        self.change_review(Action::Tag, |write| {
            let change = write.undo_tagging(&self.user())?.context("you have no change to tags left to undo")?;
            Ok((change.clone(), json!(change)))
        })
    }
}

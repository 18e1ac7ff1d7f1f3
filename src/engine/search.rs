//! Searching, and saying what a search could not see.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::run::Session;
use super::{Archive, Copies, Selection};
use crate::model::plural;
use crate::query::Query;
use crate::store::index::{Hits, IndexReader, is_marked_damaged};

/// Why a search may have missed something.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Records in the query's scope of which some text was not read.
    pub unsearchable: u64,
    /// Records that only their lack of a date kept out.
    pub undated: u64,
    /// Records that are archived, but not in the index yet.
    pub unindexed: u64,
}

impl Coverage {
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            (self.unsearchable, "in scope with text that could not be read; `problem:*` lists them"),
            (self.undated, "left out as undated; `-has:DocDate` lists them"),
            (self.unindexed, "archived but not indexed yet, and so not searched"),
        ];
        let notes = notes.into_iter().filter(|(count, _)| *count > 0);
        notes.map(|(count, what)| format!("{} {what}", plural(count, "record"))).collect()
    }
}

impl Archive {
    pub fn parse_query(&self, text: &str) -> Result<Query> {
        Ok(Query::parse(text, &self.config.timezone)?)
    }

    /// Searches the index as it stands. `records` gives the records behind the hits' numbers.
    pub fn search(&self, query: &Query) -> Result<Hits> {
        Ok(self.search_with_copies(query)?.0)
    }

    /// The hits, and the duplicates that `dedupe:` has hidden behind them.
    pub fn search_with_copies(&self, query: &Query) -> Result<(Hits, Copies)> {
        let hits = self.search_with_duplicates(query)?;
        if !matches!(query, Query::Distinct(..)) {
            return Ok((hits, Copies::new()));
        }
        let Selection { items, copies, .. } = self.selection_of(&hits, query)?;
        Ok((hits.among_items(&items.iter().map(|item| item.number as usize).collect())?, copies))
    }

    pub(super) fn search_with_duplicates(&self, query: &Query) -> Result<Hits> {
        self.with_sound_index(|index| index.search(self.whole_catalog()?, &self.confined(query)))
    }

    pub fn coverage(&self, query: &Query) -> Result<Coverage> {
        let catalog = self.whole_catalog()?;
        let unsearchable = Query::And(vec![Query::Unreadable, query.scope()]);
        self.with_sound_index(|index| {
            let count = |query: &Query| index.search(catalog, &self.confined(query)).map(|hits| hits.total() as u64);
            let undated = query.undated().as_ref().map_or(Ok(0), count)?;
            // Nobody can tell yet whether those are in a reviewer's scope.
            let unindexed = if self.reviewer().is_some() { 0 } else { index.lag(catalog)? };
            Ok(Coverage { unsearchable: count(&unsearchable)?, undated, unindexed })
        })
    }

    /// How many records the index lacks.
    pub fn index_lag(&self) -> Result<u64> {
        self.with_index(|index| index.lag(self.whole_catalog()?))
    }

    /// Adds what a crash kept out of the index, or rebuilds a lost one. An engine at work does that itself.
    pub fn repair_index(&self) -> Result<()> {
        if self.is_read_only || self.reviewer().is_some() || self.index_lag()? == 0 {
            return Ok(());
        }
        Session::open_if_free(self)?.map_or(Ok(()), |session| session.close(self.writable()?))
    }

    /// Repairs the index, and fails if it still lacks records that no run is about to add.
    pub fn need_whole_index(&self) -> Result<()> {
        self.repair_index()?;
        let may_repair = !self.is_read_only && self.reviewer().is_none();
        let is_whole = may_repair || self.index_lag()? == 0 || !self.activities().is_empty();
        ensure!(is_whole, "the index lacks records; `mailkeep run`, without --read-only, brings it up to date");
        Ok(())
    }

    /// If the read meets damage, the index is built anew for a second attempt.
    fn with_sound_index<T>(&self, read: impl Fn(&IndexReader) -> Result<T>) -> Result<T> {
        let outcome = self.with_index(&read);
        if !is_marked_damaged(&self.directory) {
            return outcome;
        }
        self.repair_index()?;
        self.refuse_damaged_index()?;
        self.with_index(read)
    }

    /// A damaged index reads as empty, which must not pass for an answer.
    pub(super) fn refuse_damaged_index(&self) -> Result<()> {
        ensure!(!is_marked_damaged(&self.directory), "the index is damaged; `mailkeep run` builds it anew");
        Ok(())
    }

    pub(super) fn with_index<T>(&self, read: impl FnOnce(&IndexReader) -> Result<T>) -> Result<T> {
        let (catalog, mut index) = (self.whole_catalog()?, self.index.borrow_mut());
        let current = index.take().filter(|index| !index.is_outdated(catalog));
        read(index.insert(current.map_or_else(|| IndexReader::open(catalog), Ok)?))
    }
}

//! Asking many queries about a few items.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use tantivy::SegmentReader;

use super::IndexReader;
use super::matching::matches;
use super::sets::{ITEM, among};
use crate::query::Query;
use crate::store::catalog::Catalog;

/// The records of some items, with only the segments that hold any of them.
pub struct Subset {
    segments: Vec<SegmentReader>,
    docs: Vec<FixedBitSet>,
}

impl IndexReader {
    pub fn subset(&self, items: &FixedBitSet) -> Result<Subset> {
        let docs = self.segments.iter().map(|segment| among(segment, ITEM, items)).collect::<Result<Vec<_>>>()?;
        let all = self.segments.iter().cloned().zip(docs);
        let (segments, docs) = all.filter(|(_, docs)| !docs.is_clear()).unzip();
        Ok(Subset { segments, docs })
    }
}

impl Subset {
    /// How many of its records match.
    pub fn count(&self, catalog: &Catalog, query: &Query) -> Result<usize> {
        let matched = matches(&self.segments, catalog, query)?;
        Ok(matched.iter().zip(&self.docs).map(|(matched, docs)| matched.intersection_count(docs)).sum())
    }
}

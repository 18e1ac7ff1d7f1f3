//! Hits as sets of the catalog's numbers, and back.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use tantivy::SegmentReader;

use super::Hits;

/// The columns that hold a document's own number, and its item's.
pub const RECORD: &str = "number";
pub const ITEM: &str = "item";

impl Hits {
    /// The numbers of the hits.
    pub fn record_set(&self) -> Result<FixedBitSet> {
        numbers(self.documents(), RECORD)
    }

    /// The numbers of the hits' items.
    pub fn item_set(&self) -> Result<FixedBitSet> {
        numbers(self.documents(), ITEM)
    }

    /// The numbers of all records in the hits' families.
    pub fn family_set(&self) -> Result<FixedBitSet> {
        let items = self.item_set()?;
        let widen = |(segment, _): (&SegmentReader, _)| Ok((segment.clone(), among(segment, ITEM, &items)?));
        Hits::new(self.documents().map(widen).collect::<Result<_>>()?).record_set()
    }

    /// Only the hits that are among these records.
    pub fn among_records(&self, records: &FixedBitSet) -> Result<Hits> {
        self.narrowed(RECORD, records)
    }

    /// Only the hits in the families of these items.
    pub fn among_items(&self, items: &FixedBitSet) -> Result<Hits> {
        self.narrowed(ITEM, items)
    }

    fn narrowed(&self, column: &str, numbers: &FixedBitSet) -> Result<Hits> {
        let narrow =
            |(segment, docs): (&SegmentReader, _)| Ok((segment.clone(), docs & &among(segment, column, numbers)?));
        Ok(Hits::new(self.documents().map(narrow).collect::<Result<_>>()?))
    }
}

/// The numbers that these documents have in a column.
pub fn numbers<'a>(
    documents: impl Iterator<Item = (&'a SegmentReader, &'a FixedBitSet)>,
    column: &str,
) -> Result<FixedBitSet> {
    let mut numbers = FixedBitSet::new();
    for (segment, docs) in documents.filter(|(_, docs)| !docs.is_clear()) {
        let values = segment.fast_fields().u64(column)?.values;
        numbers.grow(values.max_value() as usize + 1);
        docs.ones().for_each(|doc| numbers.insert(values.get_val(doc as u32) as usize));
    }
    Ok(numbers)
}

/// The documents that have one of these numbers in a column.
pub fn among(segment: &SegmentReader, column: &str, numbers: &FixedBitSet) -> Result<FixedBitSet> {
    let mut docs = FixedBitSet::with_capacity(segment.max_doc() as usize);
    let column = segment.fast_fields().u64(column)?;
    let span = column.min_value() as usize..(column.max_value() as usize + 1).min(numbers.len());
    if !span.is_empty() && numbers.contains_any_in_range(span) {
        let values = column.values.iter().enumerate();
        docs.extend(values.filter(|(_, number)| numbers.contains(*number as usize)).map(|(doc, _)| doc));
    }
    Ok(docs)
}

//! Taking deleted records out of the index, down to their words.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tantivy::indexer::{IndexWriterOptions, NoMergePolicy};
use tantivy::query::doc_predicate_query::{DocPredicateQuery, FunctionPredicate};
use tantivy::{DocId, SegmentReader};

use super::open_files;
use super::writer::open_writer;

/// Whether a number is in any of these ranges, which are in order.
pub(super) fn is_among(number: u64, ranges: &[RangeInclusive<u64>]) -> bool {
    ranges.get(ranges.partition_point(|range| *range.end() < number)).is_some_and(|range| range.contains(&number))
}

/// Matches the records with these numbers in one pass over a segment, however many ranges there are.
pub(super) fn numbered(ranges: &[RangeInclusive<u64>]) -> DocPredicateQuery {
    let ranges: Arc<[_]> = ranges.into();
    DocPredicateQuery::from(FunctionPredicate::from(move |segment: &SegmentReader| {
        let (numbers, ranges) = (segment.fast_fields().u64("number")?.values, ranges.clone());
        Ok(move |doc: DocId| is_among(numbers.get_val(doc), &ranges))
    }))
}

/// Rewrites the segments that hold deleted records, whose words are otherwise still in their dictionaries.
/// It is for the holder of the engine's turn, once its `IndexWriter` has finished.
pub fn purge(archive: &Path, threads: usize) -> Result<()> {
    let index = open_files(archive)?;
    let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(threads).build();
    let mut writer = open_writer(&index, archive, options)?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    let segments = index.searchable_segment_metas()?.into_iter().filter(|segment| segment.has_deletes());
    // A segment's files stay for as long as its description is in memory.
    let ids: Vec<_> = segments.map(|segment| segment.id()).collect();
    let merges: Vec<_> = ids.into_iter().map(|id| writer.merge(&[id])).collect();
    merges.into_iter().try_for_each(|merge| merge.wait().map(drop))?;
    let left = writer.garbage_collect_files().wait()?;
    anyhow::ensure!(left.failed_to_delete_files.is_empty(), "cannot remove {:?}", left.failed_to_delete_files);
    Ok(writer.wait_merging_threads()?)
}

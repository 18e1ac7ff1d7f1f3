//! Checking the index against its checksums and the catalog, and giving it up.

use std::fs;
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fixedbitset::FixedBitSet;
use tantivy::{Directory, Index, IndexMeta, SegmentReader};

use super::{META, index_path, latest_commit, open};
use crate::store::catalog::Catalog;
use crate::store::sync_directory;

/// Marks an index that took in a record while its text was damaged.
pub(super) const LACKS_TEXT: &str = "lacks-text";

/// Why the index has to be built anew, if it has. One that is only behind the catalog is sound.
pub fn fault(catalog: &Catalog) -> Option<String> {
    let meta = || latest_commit(catalog.archive());
    loop {
        let before = meta();
        let outcome = catch_unwind(AssertUnwindSafe(|| check(catalog)));
        let fault = outcome.map_or(Some("it cannot be read".to_owned()), |own| own.err().map(|own| format!("{own:#}")));
        // A writer that commits meanwhile takes files and rows away under the check.
        if fault.is_none() || meta() == before {
            return fault;
        }
    }
}

fn check(catalog: &Catalog) -> Result<()> {
    let Some((index, meta, last)) = open(catalog) else {
        ensure!(catalog.last_record()? == 0, "it is missing, unreadable or newer than the catalog");
        return Ok(());
    };
    let managed = index.directory().list_managed_files();
    for name in segment_files(catalog.archive(), &meta) {
        // A file that is not on that list would outlast an erasure.
        ensure!(managed.contains(&name), "its list of files lacks {}", name.display());
        let file = index.directory().open_read(&name)?;
        file.stream_file_chunks().try_for_each(|chunk| chunk.map(drop)).with_context(|| name.display().to_string())?;
    }
    let mut indexed = numbers(&index, &meta, last)?;
    let expected = catalog.snapshot(|| {
        for range in catalog.dropped()?.into_iter().filter(|range| *range.start() <= last) {
            indexed.remove_range(*range.start() as usize..last.min(*range.end()) as usize + 1);
        }
        catalog.record_set(last)
    })?;
    ensure!(indexed == expected, "its records are not the catalog's");
    let lacks_text = index_path(catalog.archive()).join(LACKS_TEXT).exists();
    ensure!(!lacks_text || catalog.damaged_items()? > 0, "it was built while some text was damaged");
    Ok(())
}

fn numbers(index: &Index, meta: &IndexMeta, last: u64) -> Result<FixedBitSet> {
    let mut numbers = FixedBitSet::with_capacity(last as usize + 1);
    for segment in &meta.segments {
        let reader = SegmentReader::open(&index.segment(segment.clone()))?;
        let column = reader.fast_fields().u64("number")?;
        let is_counted = column.num_docs() == segment.max_doc() && reader.num_docs() == segment.num_docs();
        ensure!(is_counted, "a segment's count of records is wrong");
        for doc in reader.doc_ids_alive() {
            let number = column.first(doc).filter(|number| *number <= last).context("it has an unknown record")?;
            ensure!(!numbers.put(number as usize), "it has a record twice");
        }
    }
    Ok(numbers)
}

/// The names of the files that one commit's segments have.
pub(super) fn segment_files(archive: &Path, meta: &IndexMeta) -> Vec<PathBuf> {
    let directory = index_path(archive);
    meta.list_segment_files().into_iter().filter(|name| directory.join(name).exists()).collect()
}

/// Makes the index read as missing, in one step. The next writer builds it anew.
pub fn discard(archive: &Path) -> io::Result<()> {
    match fs::remove_file(index_path(archive).join(META)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.and_then(|()| sync_directory(&index_path(archive))),
    }
}

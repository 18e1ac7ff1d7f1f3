//! The full-text index. It is derived from the catalog and the packs, and holds only what never changes.

mod copying;
mod document;
mod files;
mod hits;
mod inverter;
mod matching;
mod pages;
mod postings;
mod purge;
mod schema;
mod sets;
mod soundness;
mod subset;
mod thread;
mod writer;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tantivy::directory::error::OpenReadError;
use tantivy::{Index, SegmentReader, TantivyError};

pub use copying::IndexSnapshot;
pub use document::Document;
pub use files::{is_marked_damaged, open_files};
pub use hits::{Hits, Order, SortKey};
pub use purge::purge;
pub use soundness::{discard, fault};
pub use subset::Subset;
pub use writer::IndexWriter;

use self::schema::SCHEMA;
use super::catalog::Catalog;
use crate::query::Query;

const META: &str = "meta.json";

fn index_path(archive: &Path) -> PathBuf {
    archive.join("index")
}

/// The description of the latest commit, which differs from one to the next.
fn latest_commit(archive: &Path) -> Option<Vec<u8>> {
    fs::read(index_path(archive).join(META)).ok()
}

/// The index, and the number of the last record in it; `None` if it is missing, damaged or another version's.
fn open(catalog: &Catalog) -> Option<(Index, tantivy::IndexMeta, u64)> {
    usable(open_files(catalog.archive()), catalog)
}

fn usable(index: Result<Index>, catalog: &Catalog) -> Option<(Index, tantivy::IndexMeta, u64)> {
    let index = index.ok().filter(|_| !is_marked_damaged(catalog.archive()))?;
    let meta = index.load_metas().ok()?;
    let last = meta.payload.as_deref().map_or(Some(0), |payload| payload.parse().ok())?;
    // An index that is ahead belongs to a catalog that was since restored from a backup.
    (meta.schema == SCHEMA.schema && last <= catalog.last_record().ok()?).then_some((index, meta, last))
}

/// That is no fault of the index, which must be neither taken for empty nor built anew.
fn refuse_too_many_files(error: &TantivyError) -> Result<()> {
    let TantivyError::OpenReadError(OpenReadError::IoError { io_error, .. }) = error else { return Ok(()) };
    let is_too_many = matches!(io_error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE));
    ensure!(!is_too_many, "cannot open the index: too many open files; raise the hard limit, `ulimit -Hn`");
    Ok(())
}

/// The index as of one commit.
#[derive(Default)]
pub struct IndexReader {
    segments: Vec<SegmentReader>,
    last_record: u64,
    opstamp: Option<u64>,
    commit: Option<Vec<u8>>,
}

impl IndexReader {
    /// An index that cannot be used reads as empty, and so as behind the catalog.
    pub fn open(catalog: &Catalog) -> Result<IndexReader> {
        // No lock is taken, so a writer may remove a segment's files under us; the next look finds its successor.
        for _ in 0..3 {
            let commit = latest_commit(catalog.archive());
            let index = files::open_files_to_search(catalog.archive());
            let Some((index, meta, last_record)) = usable(index, catalog) else { continue };
            match meta.segments.into_iter().map(|segment| SegmentReader::open(&index.segment(segment))).collect() {
                Ok(segments) => return Ok(IndexReader { segments, last_record, opstamp: Some(meta.opstamp), commit }),
                Err(error) => refuse_too_many_files(&error)?,
            }
        }
        Ok(IndexReader::default())
    }

    /// Whether a writer has committed since this was opened.
    pub fn is_outdated(&self, catalog: &Catalog) -> bool {
        latest_commit(catalog.archive()) != self.commit || is_marked_damaged(catalog.archive())
    }

    /// Whether it has caught up with the record of this number.
    pub fn has(&self, number: u64) -> bool {
        number <= self.last_record
    }
    /// Differs from one commit to the next.
    pub fn revision(&self) -> Option<u64> {
        self.opstamp
    }

    /// How many records the catalog has that this does not.
    pub fn lag(&self, catalog: &Catalog) -> Result<u64> {
        catalog.records_after(self.last_record)
    }

    pub fn search(&self, catalog: &Catalog, query: &Query) -> Result<Hits> {
        let matches = catalog.snapshot(|| matching::matches(&self.segments, catalog, query));
        Ok(Hits::new(self.segments.iter().cloned().zip(matches.context("cannot search the index")?).collect()))
    }
}

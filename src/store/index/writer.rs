//! Keeping the index in step with the catalog.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tantivy::directory::INDEX_WRITER_LOCK;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::store::Compressor;
use tantivy::{Index, IndexSettings, SegmentMeta, SegmentReader};

use super::files::Files;
use super::inverter::Inverter;
use super::purge::numbered;
use super::schema::SCHEMA;
use super::soundness::LACKS_TEXT;
use super::{Document, index_path, open};

use crate::store::blobs::BlobReader;
use crate::store::catalog::Catalog;
use crate::store::{create_private_directory, sync_directory};

const MOST_THREADS: usize = 8;
/// Indexing is less than a third of the work, and each thread holds a segment in memory.
const WORKERS_PER_THREAD: usize = 3;
/// Merging costs about as much as indexing again, and a search hardly notices this many segments.
const SEGMENTS_BEFORE_MERGE: usize = 12;
/// Erasing one record rewrites its whole segment, so segments with more records than this grow no further.
const LARGEST_TO_MERGE: usize = 3000;

/// Only the holder of the engine's turn has one. Dropping it discards what was not committed.
pub struct IndexWriter {
    inverter: Inverter,
    writer: tantivy::IndexWriter<Document>,
    last_added: u64,
    last_committed: u64,
    committed_at: Option<Instant>,
}

impl IndexWriter {
    /// Opens the index, starting it anew if it is missing or unusable.
    pub fn open(catalog: &Catalog, workers: usize) -> Result<IndexWriter> {
        let is_readable = |(index, meta, _): &(Index, tantivy::IndexMeta, u64)| {
            meta.segments.iter().all(|segment| SegmentReader::open(&index.segment(segment.clone())).is_ok())
        };
        let (index, last) = match open(catalog).filter(is_readable) {
            Some((index, _, last)) => (index, last),
            None => (create(catalog).context("cannot create the index")?, 0),
        };
        let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(1);
        let writer = open_writer(&index, catalog.archive(), options.build())?;
        writer.set_merge_policy(merge_policy());
        let inverter = Inverter::new(&index, workers.div_ceil(WORKERS_PER_THREAD).min(MOST_THREADS));
        Ok(IndexWriter { inverter, writer, last_added: last, last_committed: last, committed_at: None })
    }

    /// Adds the records that the catalog has beyond the index. Ends early, with `false`, once `go_on` says so.
    pub fn catch_up(&mut self, catalog: &Catalog, mut go_on: impl FnMut() -> bool) -> Result<bool> {
        let mut blobs = BlobReader::default();
        let last = catalog.last_record()?;
        while self.last_added < last {
            if !go_on() {
                return Ok(false);
            }
            let records = catalog.records(self.last_added + 1..=last, 64)?;
            self.last_added = records.last().map_or(last, |stored| stored.number);
            let mut documents = Vec::new();
            for stored in records {
                // A record whose text is damaged can still be found by its fields.
                let mark = |_| fs::write(index_path(catalog.archive()).join(LACKS_TEXT), "").map(|()| String::new());
                let text = blobs.text(catalog, &stored).or_else(mark)?;
                let (number, item, mailbox) = (stored.number, *stored.family.start(), stored.mailbox);
                documents.push(Document::new(mailbox, &mut stored.into_draft(text)).numbered(number, item));
            }
            self.invert(documents)?;
        }
        Ok(true)
    }

    /// Adds families, each with its item's number, in the order of those numbers.
    pub fn add(&mut self, families: Vec<(u64, Vec<Document>)>) -> Result<()> {
        let mut documents = Vec::with_capacity(families.len());
        for (item, family) in families {
            for (document, number) in family.into_iter().zip(item..) {
                documents.push(document.numbered(number, item));
                self.last_added = number;
            }
        }
        self.invert(documents)
    }

    fn invert(&mut self, documents: Vec<Document>) -> Result<()> {
        let written = self.inverter.add(documents);
        self.take_segments(written)
    }

    fn take_segments(&self, written: Result<Vec<SegmentMeta>>) -> Result<()> {
        let take = |segment| Ok(self.writer.add_segment(segment)?);
        written.and_then(|all| all.into_iter().try_for_each(take)).context("cannot write to the index")
    }

    /// Has the last segments written in the background. Nothing can be added until `commit`.
    pub fn begin_commit(&mut self) {
        if self.has_uncommitted() {
            self.inverter.begin_flush();
        }
    }

    pub fn has_committed_within(&self, time: Duration) -> bool {
        self.committed_at.is_some_and(|last| last.elapsed() < time)
    }

    pub fn has_uncommitted(&self) -> bool {
        self.last_added > self.last_committed
    }

    /// Makes everything added so far searchable, and takes out what the catalog has dropped.
    /// The catalog must have committed all of it.
    pub fn commit(&mut self, catalog: &Catalog) -> Result<()> {
        let dropped = catalog.dropped()?;
        if !self.has_uncommitted() && dropped.is_empty() {
            return Ok(());
        }
        let written = self.inverter.flush();
        self.take_segments(written)?;
        if !dropped.is_empty() {
            self.writer.delete_query(Box::new(numbered(&dropped)))?;
        }
        let mut commit = self.writer.prepare_commit().context("cannot write to the index")?;
        commit.set_payload(&self.last_added.to_string());
        commit.commit().context("cannot write to the index")?;
        // tantivy does not make its last rename durable, and the catalog is about to forget what was dropped.
        sync_directory(&index_path(catalog.archive())).context("cannot write to the index")?;
        (self.last_committed, self.committed_at) = (self.last_added, Some(Instant::now()));
        if dropped.is_empty() { Ok(()) } else { catalog.write(|write| write.clear_dropped(&dropped)) }
    }

    /// Commits, and lets the merges that are under way finish.
    pub fn finish(mut self, catalog: &Catalog) -> Result<()> {
        self.commit(catalog)?;
        self.writer.wait_merging_threads().context("cannot write to the index")
    }
}

/// The engine's turn is what keeps writers apart. The index's own lock can outlast its last holder,
/// in a child process that was being started then, so each writer gets a new one.
pub(super) fn open_writer(
    index: &Index,
    archive: &Path,
    options: IndexWriterOptions,
) -> Result<tantivy::IndexWriter<Document>> {
    let _ = fs::remove_file(index_path(archive).join(&INDEX_WRITER_LOCK.filepath));
    let writer = index.writer_with_options(options).context("cannot open the index")?;
    // What a killed writer left can have the very name that the next commit needs.
    writer.garbage_collect_files().wait().context("cannot open the index")?;
    Ok(writer)
}

fn create(catalog: &Catalog) -> Result<Index> {
    let path = index_path(catalog.archive());
    if path.exists() {
        fs::remove_dir_all(&path)?;
    }
    create_private_directory(&path)?;
    let settings = IndexSettings {
        docstore_compression: Compressor::None,
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    };
    Ok(Index::builder()
        .schema(SCHEMA.schema.clone())
        .settings(settings)
        .open_or_create(Files::of(catalog.archive())?)?)
}

fn merge_policy() -> Box<LogMergePolicy> {
    let mut policy = LogMergePolicy::default();
    policy.set_min_num_segments(SEGMENTS_BEFORE_MERGE);
    policy.set_min_layer_size(300);
    policy.set_max_docs_before_merge(LARGEST_TO_MERGE);
    Box::new(policy)
}

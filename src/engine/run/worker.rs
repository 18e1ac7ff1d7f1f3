//! A worker thread: it fetches, hashes, extracts and compresses, and leaves all writing of the catalog to the archiver.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use crossbeam_channel::{Receiver, Sender};

use super::keeper::{ChunkKeeper, Pending};
use super::seen_blobs::SeenBlobs;
use super::{Run, guarded};
use crate::extract::{Extractor, FileTypes};
use crate::model::{Draft, Failure};
use crate::source::Fetched;
use crate::store::blobs::{Blob, BlobReader, PackWriter, Packer};
use crate::store::catalog::{Catalog, PackedFamily};
use crate::store::index::Document;

/// Extraction recurses once for each level of nesting, and parsers recurse within that.
pub const STACK_BYTES: usize = 64 << 20;

/// How workers get at a task's bytes.
pub trait Fetcher<Task>: Sync {
    /// Whether a reading of the same bytes that is in the catalog will do.
    const TRUSTS_CATALOG: bool;

    /// Where the task lies, for people who watch.
    fn describe(&self, task: &Task) -> String;

    fn fetch(&self, task: &Task, catalog: &Catalog, blobs: &mut BlobReader) -> Result<Fetched, Failure>;

    /// Set for a live mailbox.
    fn file_types(&self) -> Option<FileTypes> {
        None
    }

    /// The family, if the item needs no extraction. It is empty if the item is not wanted.
    fn foresee(&self, _: &mut Task, _: &Fetched, _: &Extractor, _: &mut ChunkKeeper) -> Result<Option<Vec<Draft>>> {
        Ok(None)
    }
}

/// Neighbouring tasks that go to one worker and into one block, each with its size.
pub struct Chunk<Task> {
    pub number: u64,
    pub tasks: Vec<(Task, u64)>,
}

pub struct Extracted {
    pub family: PackedFamily,
    pub envelope: Vec<u8>,
    pub documents: Vec<Document>,
}

pub struct Finished<Task> {
    pub number: u64,
    /// The latest chunk that stores any of its blobs.
    pub needs: u64,
    pub blobs: Vec<Blob>,
    pub outcomes: Vec<(Task, u64, Result<Extracted, Failure>)>,
}

/// What the workers of one mailbox share.
pub struct Crew<'a, F> {
    pub archive: &'a Path,
    pub mailbox: i64,
    pub run: &'a Run,
    pub fetcher: &'a F,
    pub extractor: &'a Extractor,
    pub packs: &'a PackWriter,
    pub seen: &'a SeenBlobs,
    pub pending: Pending,
}

impl<F> Crew<'_, F> {
    /// Works until no more chunks come, or until an error, which it sends on.
    pub fn work<Task>(&self, seat: usize, chunks: &Receiver<Chunk<Task>>, results: &Sender<Result<Finished<Task>>>)
    where
        F: Fetcher<Task>,
    {
        let work = || {
            let catalog = Catalog::open(self.archive)?;
            catalog.use_small_cache()?;
            let mut keeper = ChunkKeeper {
                catalog: &catalog,
                seen: self.seen,
                pending: &self.pending,
                packer: Packer::new(self.packs)?,
                blobs: BlobReader::default(),
                trusts_catalog: F::TRUSTS_CATALOG,
                chunk: 0,
                needs: 0,
            };
            for chunk in chunks {
                let finished = catalog.snapshot(|| self.finish(seat, chunk, &mut keeper));
                self.show(seat, String::new());
                ensure!(results.send(Ok(finished?)).is_ok(), "nobody waits for the result");
            }
            Ok(())
        };
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow::anyhow!("a worker failed")));
        let _ = outcome.map_err(|error| results.send(Err(error)));
    }

    fn finish<Task>(&self, seat: usize, chunk: Chunk<Task>, keeper: &mut ChunkKeeper) -> Result<Finished<Task>>
    where
        F: Fetcher<Task>,
    {
        let Chunk { number, tasks } = chunk;
        (keeper.chunk, keeper.needs) = (number, number);
        let mut outcomes = Vec::with_capacity(tasks.len());
        for (mut task, size) in tasks {
            self.show(seat, self.fetcher.describe(&task));
            let fetched = guarded(|| self.fetcher.fetch(&task, keeper.catalog, &mut keeper.blobs));
            // A fetch that was cut short is no failure of the item.
            ensure!(!self.run.is_stopped(), "the run was stopped");
            let outcome = match fetched {
                Ok(fetched) => Ok(self.extract(&mut task, fetched, keeper)?),
                Err(failure) => Err(failure),
            };
            outcomes.push((task, size, outcome));
        }
        let blobs = keeper.packer.flush().context("cannot write to the archive")?;
        Ok(Finished { number, needs: keeper.needs, blobs, outcomes })
    }

    fn extract<Task>(&self, task: &mut Task, fetched: Fetched, keeper: &mut ChunkKeeper) -> Result<Extracted>
    where
        F: Fetcher<Task>,
    {
        let foreseen = self.fetcher.foresee(task, &fetched, self.extractor, keeper)?;
        let Fetched { item, fields, envelope } = fetched;
        let family = foreseen.map_or_else(|| self.extractor.extract(item, fields, keeper), Ok);
        let mut family = family.context("cannot write to the archive")?;
        let document = |draft: &mut Draft| Document::new(self.mailbox, draft);
        let documents = family.iter_mut().map(document).collect();
        Ok(Extracted { documents, family: PackedFamily::new(family)?, envelope })
    }

    fn show(&self, seat: usize, place: String) {
        self.run.progress.update(|activity| activity.workers.get_mut(seat).map(|own| *own = place));
    }
}

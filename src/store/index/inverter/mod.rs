//! Turns documents into segments, on threads of its own.
//!
//! tantivy's own indexer keeps a growing list for each word, and so misses the cache at almost every word. Noting
//! words as numbers and sorting those once is several times faster. tantivy still encodes, reads and merges the files.

mod segment;
mod vocabulary;
mod words;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use tantivy::{Index, SegmentMeta};

use self::segment::SegmentBuilder;
use super::Document;

/// Bounds memory where the documents hold no share of a budget.
const WAITING_BATCHES: usize = 64;
/// Each thread makes segments of its own, so another starts only when this many batches wait.
const BACKLOG: usize = 4;

/// Dropping it discards the documents that are in no segment yet.
pub struct Inverter {
    index: Index,
    most_threads: usize,
    batches: Option<Sender<Vec<Document>>>,
    waiting: Receiver<Vec<Document>>,
    written: (Sender<Result<SegmentMeta>>, Receiver<Result<SegmentMeta>>),
    threads: Vec<JoinHandle<()>>,
    is_abandoned: Arc<AtomicBool>,
}

impl Inverter {
    pub fn new(index: &Index, most_threads: usize) -> Inverter {
        let (batches, waiting) = bounded(WAITING_BATCHES);
        Inverter {
            index: index.clone(),
            most_threads,
            batches: Some(batches),
            waiting,
            written: unbounded(),
            threads: Vec::new(),
            is_abandoned: Arc::default(),
        }
    }

    /// Returns the segments that were written since the last call.
    pub fn add(&mut self, batch: Vec<Document>) -> Result<Vec<SegmentMeta>> {
        if self.threads.is_empty() || self.waiting.len() >= BACKLOG && self.threads.len() < self.most_threads {
            self.start_thread()?;
        }
        self.batches
            .iter()
            .zip([batch])
            .try_for_each(|(batches, batch)| batches.send(batch))
            .map_err(|_| anyhow!("no indexer is left"))?;
        self.written.1.try_iter().collect()
    }

    /// Writes what is left, and returns those segments.
    pub fn flush(&mut self) -> Result<Vec<SegmentMeta>> {
        self.join();
        let next = Inverter::new(&self.index, self.most_threads);
        std::mem::replace(self, next).written.1.try_iter().collect()
    }

    fn start_thread(&mut self) -> Result<()> {
        let (index, waiting, written) = (self.index.clone(), self.waiting.clone(), self.written.0.clone());
        let is_abandoned = self.is_abandoned.clone();
        let invert = move || {
            let work = || {
                let mut builder = SegmentBuilder::new(&index)?;
                for document in waiting.iter().flatten().take_while(|_| !is_abandoned.load(Ordering::Relaxed)) {
                    builder.add(document)?;
                    if builder.is_full() {
                        written.send(builder.write())?;
                    }
                }
                if !builder.is_empty() && !is_abandoned.load(Ordering::Relaxed) {
                    written.send(builder.write())?;
                }
                Ok(())
            };
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("an indexer failed"))) {
                let _ = written.send(Err(error));
                // The sender must get far enough to see the error.
                waiting.iter().for_each(drop);
            }
        };
        self.threads.push(thread::Builder::new().name("indexer".into()).spawn(invert)?);
        Ok(())
    }

    fn join(&mut self) {
        self.batches = None;
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Drop for Inverter {
    fn drop(&mut self) {
        self.is_abandoned.store(true, Ordering::Relaxed);
        self.join();
    }
}

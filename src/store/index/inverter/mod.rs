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

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, Sender, unbounded};
use tantivy::{Index, SegmentMeta};

use self::segment::SegmentBuilder;
use super::Document;
use crate::model::take_long_turns;

/// Enough for the workers to go on while a segment is written.
const WAITING_BYTES: usize = 14 << 20;

/// Dropping it discards the documents that are in no segment yet.
pub struct Inverter {
    index: Index,
    most_threads: usize,
    batches: Option<Sender<Vec<Document>>>,
    waiting: Receiver<Vec<Document>>,
    waiting_bytes: usize,
    /// The size of each batch that a thread has begun.
    taken: (Sender<usize>, Receiver<usize>),
    written: (Sender<Result<SegmentMeta>>, Receiver<Result<SegmentMeta>>),
    threads: Vec<JoinHandle<()>>,
    is_abandoned: Arc<AtomicBool>,
}

impl Inverter {
    pub fn new(index: &Index, most_threads: usize) -> Inverter {
        let (batches, waiting) = unbounded();
        Inverter {
            index: index.clone(),
            most_threads,
            batches: Some(batches),
            waiting,
            waiting_bytes: 0,
            taken: unbounded(),
            written: unbounded(),
            threads: Vec::new(),
            is_abandoned: Arc::default(),
        }
    }

    /// Waits if the threads are far behind. Returns the segments that were written since the last call.
    pub fn add(&mut self, batch: Vec<Document>) -> Result<Vec<SegmentMeta>> {
        self.waiting_bytes -= self.taken.1.try_iter().sum::<usize>();
        // Each thread makes segments of its own, so another starts only when it is needed.
        if self.threads.is_empty() || self.waiting_bytes > WAITING_BYTES && self.threads.len() < self.most_threads {
            self.start_thread()?;
        }
        while self.waiting_bytes > WAITING_BYTES {
            self.waiting_bytes -= self.taken.1.recv()?;
        }
        self.waiting_bytes += bytes_of(&batch);
        self.batches.as_ref().and_then(|batches| batches.send(batch).ok()).context("no indexer is left")?;
        self.written.1.try_iter().collect()
    }

    /// Lets the threads write what is left, without waiting for them. Nothing can be added until `flush`.
    pub fn begin_flush(&mut self) {
        self.batches = None;
    }

    /// Writes what is left, and returns those segments.
    pub fn flush(&mut self) -> Result<Vec<SegmentMeta>> {
        self.join();
        let next = Inverter::new(&self.index, self.most_threads);
        std::mem::replace(self, next).written.1.try_iter().collect()
    }

    fn start_thread(&mut self) -> Result<()> {
        let (index, waiting, written) = (self.index.clone(), self.waiting.clone(), self.written.0.clone());
        let (is_abandoned, taken) = (self.is_abandoned.clone(), self.taken.0.clone());
        let invert = move || {
            take_long_turns();
            let mut documents = waiting.iter().flat_map(|batch| {
                let _ = taken.send(bytes_of(&batch));
                batch
            });
            let work = || {
                let mut builder = SegmentBuilder::new(&index)?;
                for document in documents.by_ref().take_while(|_| !is_abandoned.load(Ordering::Relaxed)) {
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
                documents.for_each(drop);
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

/// Asks the processor to bring a value into its cache.
#[inline(always)]
fn prefetch<T>(_value: &T) {
    // SAFETY: every x86-64 processor has this instruction, and it changes nothing.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(_value).cast());
    }
}

fn bytes_of(batch: &[Document]) -> usize {
    batch.iter().map(Document::bytes).sum()
}

impl Drop for Inverter {
    fn drop(&mut self) {
        self.is_abandoned.store(true, Ordering::Relaxed);
        self.join();
    }
}

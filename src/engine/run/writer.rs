//! The one writer. It hands chunks to the workers, and commits their results in the order in which it gave them out,
//! so that any number of workers gives the same archive.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Sender, never, select};

use super::Run;
use super::archiver::{End, Feed, Queue};
use super::keeper::Pending;
use super::seen_blobs::SeenBlobs;
use super::session::EngineTurn;
use super::worker::{Chunk, Crew, Finished};
use crate::store::blobs::{Blob, PackWriter};
use crate::store::catalog::{Catalog, Mailbox, Write};
use crate::store::index::IndexWriter;

/// A chunk ends its block, and large blocks compress better. But nothing of a chunk is kept before all of it is done.
const CHUNK_TIME: Duration = Duration::from_millis(100);
const CHUNK_BYTES: (i64, i64) = (256 << 10, 3 << 20);
/// What a worker has in flight. It gets half as much again before a commit, which it must not have to wait for.
const RATION_CHUNKS: u64 = 12;
const RATION_BYTES: u64 = 12 << 20;
/// What a task costs in memory, however few bytes it has.
const SMALLEST_TASK: u64 = 4 << 10;

/// In a large catalog nearly every hash lands on a page of its own, so commits that take long are made rarer.
const CATALOG_COMMITS: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(5));
const WORK_PER_COMMIT: u32 = 20;
/// Each commit ends the index's segments early, which makes more to merge.
const INDEX_COMMITS: Duration = Duration::from_secs(20);
const LOOK_AROUND: Duration = Duration::from_millis(20);

/// What a task takes of the room.
fn weight(size: u64) -> i64 {
    size.max(SMALLEST_TASK).cast_signed()
}

pub(super) struct Writer<'a, 'f, Q: Queue> {
    catalog: &'a Catalog,
    mailbox: &'a Mailbox,
    run: &'a Run,
    packs: &'a PackWriter,
    index: &'a mut IndexWriter,
    seen: &'a SeenBlobs,
    pending: &'a Pending,
    feed: &'a mut Feed<'f, Q>,
    /// The weight of the tasks that were given out and are not applied yet.
    in_flight: i64,
    /// The weight of the tasks that were finished since `began`.
    done: i64,
    began: Instant,
    workers: u64,
    /// Chunks are numbered from 0. Those below `applied` are in the catalog, or in `write`.
    given_out: u64,
    applied: u64,
    arrived: BTreeMap<u64, Finished<Q::Task>>,
    /// The open transaction, and when it began.
    write: Option<(Write<'a>, Instant)>,
    /// Those of the open transaction, which takes them at its end.
    blobs: Vec<Blob>,
    commit_took: Duration,
    index_committed: Instant,
    /// `applied` and `given_out` at a commit whose claims are not forgotten yet.
    forgettable: Option<(u64, u64)>,
}

impl<'a, 'f, Q: Queue> Writer<'a, 'f, Q> {
    pub fn new<F>(
        catalog: &'a Catalog,
        mailbox: &'a Mailbox,
        crew: &'a Crew<F>,
        index: &'a mut IndexWriter,
        feed: &'a mut Feed<'f, Q>,
        workers: usize,
    ) -> Self {
        Writer {
            catalog,
            mailbox,
            run: crew.run,
            packs: crew.packs,
            index,
            seen: crew.seen,
            pending: &crew.pending,
            feed,
            in_flight: 0,
            done: 0,
            began: Instant::now(),
            workers: workers as u64,
            given_out: 0,
            applied: 0,
            arrived: BTreeMap::new(),
            write: None,
            blobs: Vec::new(),
            commit_took: Duration::ZERO,
            index_committed: Instant::now(),
            forgettable: None,
        }
    }

    pub fn run(
        &mut self,
        turn: &EngineTurn,
        chunks: Sender<Chunk<Q::Task>>,
        results: Receiver<Result<Finished<Q::Task>>>,
    ) -> Result<End> {
        let (mut is_yielding, mut looked) = (false, Instant::now());
        let end = loop {
            if !is_yielding {
                self.give_out(&chunks, self.workers)?;
            }
            if self.applied == self.given_out {
                if is_yielding {
                    break End::Yielded;
                } else if self.feed.news.is_none() && !self.feed.peek(self.catalog)? {
                    break End::Finished;
                }
            }
            let mut heard = None;
            select! {
                recv(results) -> result => match result? {
                    Ok(finished) => drop(self.arrived.insert(finished.number, finished)),
                    Err(_) if self.run.is_stopped() => break End::Abandoned,
                    Err(error) => return Err(error),
                },

                recv(self.feed.news.clone().unwrap_or_else(never)) -> news => heard = Some(news.ok()),
                default(LOOK_AROUND) => {}
            }
            if self.run.is_stopped() || !self.record(heard)? {
                break End::Abandoned;
            }
            if looked.elapsed() >= LOOK_AROUND {
                looked = Instant::now();
                is_yielding |= turn.should_yield();
                self.seen.fill_if_worthwhile(self.catalog)?;
                self.commit_if_due((!is_yielding).then_some(&chunks))?;
            }
        };
        self.commit()?;
        Ok(end)
    }

    /// Until this many rations are in flight.
    fn give_out(&mut self, chunks: &Sender<Chunk<Q::Task>>, rations: u64) -> Result<()> {
        while self.has_room(rations) && self.feed.peek(self.catalog)? {
            chunks.send(self.next_chunk()?).map_err(|_| anyhow!("the workers have gone"))?;
        }
        Ok(())
    }

    /// Items that are larger than all the room still get two workers, at the price of holding two in memory.
    fn has_room(&self, rations: u64) -> bool {
        let (chunks, room) = (self.given_out - self.applied, (RATION_BYTES * rations).cast_signed() - self.in_flight);
        let has_room = room > 0 || chunks == 1 && self.workers > 1 && room > -(64 << 20);
        has_room && chunks < RATION_CHUNKS * rations
    }

    fn next_chunk(&mut self) -> Result<Chunk<Q::Task>> {
        let pace = self.done as f64 * CHUNK_TIME.div_duration_f64(self.began.elapsed().max(CHUNK_TIME));
        let most = (pace as i64 / self.workers as i64).clamp(CHUNK_BYTES.0, CHUNK_BYTES.1);
        let (mut tasks, mut bytes) = (Vec::new(), 0);
        while bytes < most && self.feed.peek(self.catalog)? {
            tasks.extend(self.feed.first.take().inspect(|(_, size)| bytes += weight(*size)));
        }
        self.in_flight += bytes;
        self.given_out += 1;
        Ok(Chunk { number: self.given_out - 1, tasks })
    }

    /// Writes the news, and the chunks whose turn has come. `false` if the mailbox was changed under us.
    fn record(&mut self, heard: Option<Option<Q::News>>) -> Result<bool> {
        if heard.is_none() && self.ready_until().is_none() {
            return Ok(true);
        }
        let (write, since) = match self.write.take() {
            Some(open) => open,
            None => match self.catalog.begin()? {
                write if write.is_current(self.mailbox)? => (write, Instant::now()),
                _ => return Ok(false),
            },
        };
        heard.map_or(Ok(()), |news| self.feed.hear(&write, news))?;
        while let Some(end) = self.ready_until() {
            let later = self.arrived.split_off(&end);
            for finished in std::mem::replace(&mut self.arrived, later).into_values() {
                self.apply(&write, finished)?;
            }
            self.applied = end;
        }
        self.write = Some((write, since));
        // A worker sees the catalog as it was when its chunk began, so claims outlive the chunks given out by then.
        if let Some((committed, _)) = self.forgettable.take_if(|(_, given_out)| self.applied >= *given_out) {
            self.pending.forget_before(committed);
        }
        Ok(true)
    }

    /// The end of the shortest run of next chunks that have all arrived, and that need no later one.
    fn ready_until(&self) -> Option<u64> {
        let (mut next, mut last) = (self.applied, self.applied);
        while next <= last {
            last = last.max(self.arrived.get(&next)?.needs);
            next += 1;
        }
        Some(next)
    }

    fn apply(&mut self, write: &Write, finished: Finished<Q::Task>) -> Result<()> {
        self.blobs.extend(finished.blobs);
        let (items, mut bytes, mut families) = (finished.outcomes.len() as u64, 0, Vec::new());
        for (task, size, outcome) in finished.outcomes {
            let item = self.feed.queue.settle(write, task, outcome.as_ref())?;
            families.extend(item.zip(outcome.ok().map(|extracted| extracted.documents)));
            bytes += size;
            (self.in_flight, self.done) = (self.in_flight - weight(size), self.done + weight(size));
        }
        self.run.progress.update(|activity| {
            (activity.items, activity.bytes) = (activity.items + items, activity.bytes + bytes);
            activity.items_left = activity.items_left.saturating_sub(items);
            activity.bytes_left = activity.bytes_left.saturating_sub(bytes);
        });
        self.index.add(families)
    }

    fn commit_if_due(&mut self, chunks: Option<&Sender<Chunk<Q::Task>>>) -> Result<()> {
        let between_commits = (WORK_PER_COMMIT * self.commit_took).clamp(CATALOG_COMMITS.0, CATALOG_COMMITS.1);
        if self.write.as_ref().is_some_and(|(write, since)| since.elapsed() >= between_commits || write.is_wanted()) {
            chunks.map_or(Ok(()), |chunks| self.give_out(chunks, (3 * self.workers).div_ceil(2)))?;
            self.commit()?;
            self.catalog.fit_log_to_size()?;
        }
        if self.write.is_none() && self.index_committed.elapsed() >= INDEX_COMMITS {
            self.index.commit(self.catalog)?;
            self.index_committed = Instant::now();
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        let Some((write, _)) = self.write.take() else { return Ok(()) };
        write.put_blobs(std::mem::take(&mut self.blobs))?;
        self.packs.sync(&write)?;
        write.note_progress()?;
        let began = Instant::now();
        write.commit()?;
        self.commit_took = began.elapsed();
        self.forgettable.get_or_insert((self.applied, self.given_out));
        Ok(())
    }
}

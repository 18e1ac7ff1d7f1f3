//! Working a queue of tasks to its end: the turn, the workers and their writer.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use crossbeam_channel::{Receiver, unbounded};

use super::keeper::Pending;
use super::worker::{Crew, Extracted, Fetcher, STACK_BYTES};
use super::writer::Writer;
use super::{Engine, Session};
use crate::extract::{Extractor, Settings};
use crate::model::{Failure, take_long_turns};
use crate::store::catalog::{Catalog, Mailbox, Write};

const SPARES_LOOK: Duration = Duration::from_millis(100);

/// The writer's side of a kind of work.
pub trait Queue {
    type Task: Send;
    /// What another thread sends while the work goes on.
    type News: Send;

    /// `None` says that the last news has come.
    fn hear(&mut self, write: &Write, news: Option<Self::News>) -> Result<()>;

    /// The next task and its size, if there is one now.
    fn next(&mut self, catalog: &Catalog) -> Result<Option<(Self::Task, u64)>>;

    /// Records an outcome. If that adds the family to the catalog, returns its item's number.
    fn settle(&mut self, write: &Write, task: Self::Task, outcome: Result<&Extracted, &Failure>)
    -> Result<Option<u64>>;
}

/// Why the archiver ended.
#[derive(PartialEq, Eq)]
pub(super) enum End {
    Finished,
    /// The run was stopped, or the mailbox was changed.
    Abandoned,
    /// Another process wants its turn.
    Yielded,
}

/// A queue, with the news that feeds it.
pub(super) struct Feed<'a, Q: Queue> {
    pub queue: &'a mut Q,
    pub news: Option<Receiver<Q::News>>,
    /// The task that showed that a session is needed.
    pub first: Option<(Q::Task, u64)>,
}

impl<Q: Queue> Feed<'_, Q> {
    pub fn peek(&mut self, catalog: &Catalog) -> Result<bool> {
        if self.first.is_none() {
            self.first = self.queue.next(catalog)?;
        }
        Ok(self.first.is_some())
    }

    pub fn hear(&mut self, write: &Write, news: Option<Q::News>) -> Result<()> {
        self.news.take_if(|_| news.is_none());
        self.queue.hear(write, news)
    }
}

impl Engine<'_> {
    /// Works the queue to its end. `false` if the run was stopped or the mailbox changed before that.
    pub(super) fn work<Q: Queue>(
        &mut self,
        mailbox: &Mailbox,
        queue: &mut Q,
        news: Option<Receiver<Q::News>>,
        fetcher: &impl Fetcher<Q::Task>,
    ) -> Result<bool> {
        let settings =
            Settings { live: fetcher.file_types(), ..self.archive.settings(Some(mailbox), &self.run.passwords)? };
        let extractor = Extractor::new(settings, self.run.stop.clone());
        let mut feed = Feed { queue, news, first: None };
        loop {
            // A walk that finds nothing new needs neither packs nor index, and so no turn.
            while !feed.peek(self.catalog)? {
                let Some(news) = feed.news.as_ref().map(|news| news.recv().ok()) else { return Ok(true) };
                let hear = |write: &Write| write.is_current(mailbox)?.then(|| feed.hear(write, news)).transpose();
                if self.run.is_stopped() || self.catalog.write_unsynced(hear)?.is_none() {
                    return Ok(false);
                }
            }
            if self.session.is_none() {
                self.session = Session::open(self.archive, self.run)?;
            }
            match self.work_turn(mailbox, &mut feed, fetcher, &extractor)? {
                End::Yielded => self.give_up_turn()?,
                end => return Ok(end == End::Finished),
            }
        }
    }

    fn work_turn<Q: Queue>(
        &mut self,
        mailbox: &Mailbox,
        feed: &mut Feed<Q>,
        fetcher: &impl Fetcher<Q::Task>,
        extractor: &Extractor,
    ) -> Result<End> {
        let Engine { archive, catalog, run, session: Some(Session { packs, index, seen, turn }) } = self else {
            return Ok(End::Abandoned);
        };
        catalog.use_large_cache()?;
        let workers = run.workers(archive);
        // Handing a document to a child and back leaves a core idle for a moment, which spare workers fill.
        let spares = if run.chosen_workers(archive).is_none() { workers / 2 } else { 0 };
        let (pending, seen) = (Pending::default(), &*seen.get_or_insert_default());
        let crew =
            &Crew { archive: &archive.directory, mailbox: mailbox.id, run, fetcher, extractor, packs, seen, pending };
        run.progress.update(|activity| activity.workers = vec![String::new(); workers]);
        let ((chunks, waiting), (finished, results)) = (unbounded(), unbounded());
        let end = thread::scope(|scope| {
            let (at_work, ended) = unbounded::<()>();
            for seat in 0..workers + spares {
                let (waiting, finished, ended) = (waiting.clone(), finished.clone(), ended.clone());
                let work = move || {
                    while seat >= workers && !extractor.has_used_children() {
                        if ended.recv_timeout(SPARES_LOOK).is_err_and(|error| error.is_disconnected()) {
                            return;
                        }
                    }
                    take_long_turns();
                    crew.work(seat, &waiting, &finished);
                };
                let builder = thread::Builder::new().name("worker".into()).stack_size(STACK_BYTES);
                builder.spawn_scoped(scope, work)?;
            }
            let end = Writer::new(catalog, mailbox, crew, index, feed, workers).run(turn, chunks, results);
            waiting.try_iter().for_each(drop);
            drop(at_work);
            end
        });
        run.progress.update(|activity| activity.workers.clear());
        end
    }
}

//! One pass over a mailbox: what the spider sees becomes jobs, and each job becomes DONE or ERROR.

use std::collections::VecDeque;
use std::thread;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::archiver::Queue;
use super::following::Following;
use super::keeper::ChunkKeeper;
use super::known::KnownJobs;
use super::spider::{self, Batch, FolderAt, Sighting};
use super::worker::{Extracted, Fetcher};
use crate::engine::{Phase, Progress};
use crate::extract::{Extractor, FileTypes};
use crate::model::{Cause, Draft, Failure, FolderPath, JobState, Place, Problem, ProblemCode, describe_place};
use crate::policy::{Decision, Policy, Selector};
use crate::source::{Fetched, Folder, Found, Source};
use crate::store::blobs::BlobReader;
use crate::store::catalog::{Catalog, Gap, Job, Judgement, Mailbox, SourceNotes, SourceRow, Write};

const JOBS_READ_AHEAD: usize = 512;

pub type Opened = Result<Box<dyn Source>, Failure>;

/// What a pass learned about one source, besides its jobs.
pub struct Walked<'a> {
    pub row: &'a SourceRow,
    pub folders: &'a [Folder],
    /// For each of `folders`: its id in the catalog, and whether it was listed to its end.
    pub ids: Vec<i64>,
    pub is_listed: Vec<bool>,
    pub selector: Selector<'a>,
    pub notes: SourceNotes,
    pub gaps: Vec<Gap>,
    /// How many items fell outside every `include`.
    pub outside: u64,
}

impl Walked<'_> {
    pub fn gap(&self, folder_key: &str, place: &str, failure: Failure) -> Gap {
        Gap { place: describe_place(&self.row.location.to_string(), folder_key, place), failure }
    }
}

struct Pass<'a, 's> {
    mailbox: &'a Mailbox,
    progress: Progress,
    sources: Vec<Walked<'a>>,
    opened: Sources<'a, 's>,
    by_id: FxHashMap<i64, FolderAt>,
    /// The known jobs that the folder being listed still has.
    seen: FxHashSet<i64>,
    known: KnownJobs,
    /// An item that moved is known as such only once its old place is missed, so a second walk lists everything first.
    is_held_back: bool,
    ahead: VecDeque<Job>,
    last_read: i64,
    may_have_more: bool,
}

impl Engine<'_> {
    /// `None` if the run was stopped, or the mailbox changed, before the end. `following` is for a live mailbox.
    pub(super) fn pass<'a>(
        &mut self,
        mailbox: &'a Mailbox,
        policy: &'a Policy,
        following: Option<&'a Following<'_>>,
        rows: &'a [SourceRow],
        opened: &'a [Opened],
    ) -> Result<Option<Vec<Walked<'a>>>> {
        let run = self.run;
        let sources = self.catalog.write_unsynced(|write| {
            if rows.iter().any(|row| row.is_walked) {
                self.archive.pin_holds(write)?;
            }
            let begin = |(row, source)| begin_walk(write, mailbox, policy, row, source);
            write
                .is_current(mailbox)?
                .then(|| rows.iter().zip(opened).map(begin).collect::<Result<Vec<_>>>())
                .transpose()
        })?;
        let Some(sources) = sources else { return Ok(None) };
        let mut by_id = FxHashMap::default();
        for (source, walked) in sources.iter().enumerate() {
            by_id.extend(walked.ids.iter().enumerate().map(|(folder, id)| (*id, FolderAt { source, folder })));
        }
        let mut pass = Pass {
            mailbox,
            progress: run.progress.clone(),
            sources,
            opened: Sources { opened, following },
            by_id,
            seen: FxHashSet::default(),
            known: KnownJobs::default(),
            is_held_back: rows.iter().any(|row| row.is_walked),
            ahead: VecDeque::new(),
            last_read: 0,
            may_have_more: true,
        };
        let (batches, news) = crossbeam_channel::bounded(2);
        let is_finished = thread::scope(|scope| {
            scope.spawn(move || spider::walk(opened, &batches, run));
            self.work(mailbox, &mut pass, Some(news), &Sources { opened, following })
        })?;
        Ok((is_finished && !run.is_stopped()).then_some(pass.sources))
    }
}

/// Registers a source's folders, and retires the jobs of those that it no longer has.
fn begin_walk<'a>(
    write: &Write,
    mailbox: &Mailbox,
    policy: &'a Policy,
    row: &'a SourceRow,
    source: &'a Opened,
) -> Result<Walked<'a>> {
    let folders = source.as_ref().map_or(&[][..], |source| source.folders());
    let mut walked = Walked {
        row,
        folders,
        ids: Vec::new(),
        is_listed: vec![false; folders.len()],
        selector: Selector::new(policy, folders.iter().map(|folder| (&folder.path, folder.role))),
        notes: SourceNotes::default(),
        gaps: Vec::new(),
        outside: 0,
    };
    if let Err(failure) = source {
        walked.gaps.push(walked.gap("", "", Failure::new(failure.cause, format!("cannot open the source: {failure}"))));
        return Ok(walked);
    }
    write.begin_walk(row.id)?;
    for folder in folders {
        walked.ids.push(write.put_folder(row.id, &folder.key, &folder.path, folder.role)?);
    }
    for gone in write.folders(Some(mailbox.id))?.iter().filter(|folder| folder.source == row.id && !folder.is_present) {
        write.job_ids(gone.id)?.into_iter().try_for_each(|job| write.retire_job(job))?;
    }
    Ok(walked)
}

impl Pass<'_, '_> {
    fn record(&mut self, write: &Write, at: FolderAt, sighting: Sighting) -> Result<u64> {
        let walked = &mut self.sources[at.source];
        let folder = &walked.folders[at.folder];
        match sighting {
            Sighting::Found(Found::Item { place, labels }) => return self.queue(write, at, place, labels, false),
            Sighting::Found(Found::Orphan(place)) => return self.queue(write, at, place, Vec::new(), true),
            Sighting::Found(Found::Ignored { place, reason }) => walked.notes.ignored.push((place, reason)),
            Sighting::Found(Found::Warning(text)) => walked.notes.warnings.push(text),
            Sighting::Found(Found::Gap { place, failure }) => {
                let place = if folder.path.is_top() { place } else { format!("{place} ({})", folder.path) };
                walked.gaps.push(walked.gap("", &place, failure));
            }
            // Nothing of a folder that no GDPR job wants is kept, so it does not matter what is in it.
            Sighting::End(Err(failure))
                if self.opened.following.is_none_or(|own| own.scope.wants_folder(at.folder)) =>
            {
                let failure = Failure::new(failure.cause, format!("cannot list {}: {failure}", folder.path.label()));
                walked.gaps.push(walked.gap(&folder.key, "", failure));
                (self.seen, self.known) = Default::default();
            }
            Sighting::End(_) => {
                walked.is_listed[at.folder] = true;
                let known = if walked.row.is_walked { write.job_ids(walked.ids[at.folder])? } else { Vec::new() };
                known.into_iter().filter(|id| !self.seen.contains(id)).try_for_each(|id| write.retire_job(id))?;
                (self.seen, self.known) = Default::default();
            }
        }
        Ok(0)
    }

    /// Gives a listed place its job, in the state that the policy asks for. Returns its size if that is TODO, else 0.
    fn queue(
        &mut self,
        write: &Write,
        at: FolderAt,
        place: Place,
        labels: Vec<FolderPath>,
        is_orphan: bool,
    ) -> Result<u64> {
        let walked = &mut self.sources[at.source];
        let decision = walked.selector.decide(&walked.folders[at.folder].path, &labels);
        walked.outside += u64::from(decision == Decision::Outside);
        // Where an orphan belonged is not certain, so only an `exclude` leaves it out.
        let is_selected = decision == Decision::Included || is_orphan && decision == Decision::Outside;
        let state = if is_selected { JobState::Todo } else { JobState::Excluded };
        let (folder, judged) = (walked.ids[at.folder], Judgement::default());
        let mut job = Job { id: 0, folder, place, state, is_orphan, labels, item: None, judged };
        let mut known = if walked.row.is_walked { self.known.at(write, job.folder, &job.place.key)? } else { None };
        let is_changed = |own: &mut Job| {
            (own.place.version, own.is_orphan, &own.labels) != (job.place.version, is_orphan, &job.labels)
        };
        // A damaged item is fetched again, as if its place had changed.
        let suspect = known.as_ref().filter(|_| self.mailbox.damaged > 0);
        let is_damaged = suspect.map_or(Ok(false), |own| write.is_job_damaged(own.id))?;
        known.take_if(|own| is_damaged || is_changed(own)).map(|old| write.retire_job(old.id)).transpose()?;
        match (self.opened.following, known) {
            (Some(following), None) if walked.row.is_walked && !is_damaged => {
                let revived = write.revive_job(&job)?;
                job = following.queue(write, at.folder, job, revived)?;
            }
            (Some(following), known) => job = following.queue(write, at.folder, job, known)?,
            (None, Some(known)) => {
                job.id = known.id;
                match (known.state, state) {
                    (JobState::Excluded, JobState::Todo) | (JobState::Todo | JobState::Error, JobState::Excluded) => {
                        write.set_job_state(&known, state)?;
                    }
                    _ => job.state = known.state,
                }
            }
            (None, None) => job.id = write.add_job(self.mailbox.id, &job)?,
        }
        if walked.row.is_walked {
            self.seen.insert(job.id);
        }
        Ok(if job.state == JobState::Todo { job.place.size.max(1) } else { 0 })
    }
}

impl Queue for Pass<'_, '_> {
    /// Without a folder if its source could not be opened.
    type Task = (Job, Option<FolderAt>);
    type News = Batch;

    fn hear(&mut self, write: &Write, news: Option<Batch>) -> Result<()> {
        self.may_have_more = true;
        self.is_held_back &= news.is_some();
        let (mut items, mut bytes) = (0, 0);
        for (at, sighting) in news.into_iter().flatten() {
            let size = self.record(write, at, sighting)?;
            (items, bytes) = (items + size.min(1), bytes + size);
        }
        self.progress.update(|activity| {
            (activity.items_left, activity.bytes_left) = (activity.items_left + items, activity.bytes_left + bytes);
            activity.phase = if self.is_held_back { Phase::Listing } else { Phase::Archiving };
        });
        Ok(())
    }

    fn next(&mut self, catalog: &Catalog) -> Result<Option<(Self::Task, u64)>> {
        if self.ahead.is_empty() && self.may_have_more && !self.is_held_back {
            let jobs = catalog.jobs_to_do(self.mailbox.id, self.last_read, JOBS_READ_AHEAD)?;
            for neighbours in jobs.chunk_by(|one, other| one.folder == other.folder) {
                if let Some((source, folder)) = self.opened.at(self.by_id.get(&neighbours[0].folder).copied()) {
                    source.expect(folder, &mut neighbours.iter().map(|job| &job.place));
                }
            }
            self.ahead = jobs.into();
            self.last_read = self.ahead.back().map_or(self.last_read, |job| job.id);
            self.may_have_more = !self.ahead.is_empty();
        }
        Ok(self.ahead.pop_front().map(|job| {
            let (at, size) = (self.by_id.get(&job.folder).copied(), job.place.size);
            ((job, at), size)
        }))
    }

    fn settle(
        &mut self,
        write: &Write,
        (mut job, at): Self::Task,
        outcome: Result<&Extracted, &Failure>,
    ) -> Result<Option<u64>> {
        match (outcome, at) {
            (Ok(extracted), _) if extracted.family.is_empty() => {
                write.set_job_state(&job, JobState::Excluded).map(|()| None)
            }
            (Ok(extracted), Some(at)) => {
                let source = self.sources[at.source].row.id;
                let Some(put) = write.put_item(self.mailbox, source, &job, &extracted.family)? else {
                    return Ok(None);
                };
                let (item, is_new) =
                    self.opened.following.map_or(Ok(put), |own| own.settle(write, &mut job, put, &extracted.family))?;
                write.finish_job(&job, item, &extracted.envelope)?;
                Ok(is_new.then_some(item))
            }
            (outcome, _) => write.fail_job(self.mailbox.id, &job, outcome.err().unwrap_or(&unopened())).map(|()| None),
        }
    }
}

fn unopened() -> Failure {
    Failure::new(Cause::Missing, "its source cannot be opened")
}

struct Sources<'a, 's> {
    opened: &'a [Opened],
    following: Option<&'a Following<'s>>,
}

impl Sources<'_, '_> {
    fn at(&self, at: Option<FolderAt>) -> Option<(&dyn Source, usize)> {
        Some((self.opened[at?.source].as_deref().ok()?, at?.folder))
    }
}

impl Fetcher<(Job, Option<FolderAt>)> for Sources<'_, '_> {
    const TRUSTS_CATALOG: bool = true;

    fn file_types(&self) -> Option<FileTypes> {
        self.following.map(|own| own.scope.types.clone())
    }

    fn foresee(
        &self,
        (job, at): &mut (Job, Option<FolderAt>),
        fetched: &Fetched,
        extractor: &Extractor,
        keeper: &mut ChunkKeeper,
    ) -> Result<Option<Vec<Draft>>> {
        self.following.zip(*at).map_or(Ok(None), |(own, at)| own.foresee((job, at.folder), fetched, extractor, keeper))
    }

    fn describe(&self, (job, at): &(Job, Option<FolderAt>)) -> String {
        describe_place("", self.at(*at).map_or("", |(source, folder)| &source.folders()[folder].key), &job.place.key)
    }

    fn fetch(&self, (job, at): &(Job, Option<FolderAt>), _: &Catalog, _: &mut BlobReader) -> Result<Fetched, Failure> {
        let (source, folder) = self.at(*at).ok_or_else(unopened)?;
        let mut fetched = source.fetch(folder, &job.place)?;
        if job.is_orphan {
            fetched.item.problems.push(Problem::new(ProblemCode::Orphan, "no folder of its store lists it"));
        }
        Ok(fetched)
    }
}

//! Where a pass over a live mailbox differs from one that archives: scope applies to what is DONE too,
//! a moved item is not extracted again, and an item whose properties changed is overwritten.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::keeper::ChunkKeeper;
use super::scope::{Scope, Terms};
use crate::extract::Extractor;
use crate::model::{Changes, Digest, Draft, Field, JobState, Time};
use crate::source::Fetched;
use crate::store::catalog::{Job, Judgement, PackedFamily, Write};

/// As a job's inputs: a hold kept its item from being overwritten, so the item is not what the place gives.
const OUTDATED: i64 = 0;

/// EWS gives an item a new one with each move.
const PLACE_ID: Field = Field::EntryID;

pub struct Following<'a> {
    pub mailbox: i64,
    pub now: Time,
    pub scope: Scope<'a>,
    pub changes: &'a Mutex<Changes>,
}

impl Following<'_> {
    /// Gives a listed place its job, in the state that the scope asks for. `known` is its job, if it is unchanged.
    pub fn queue(&self, write: &Write, folder: usize, mut listed: Job, known: Option<Job>) -> Result<Job> {
        let terms = self.scope.terms(folder, &listed);
        listed.state = if terms.want_any() { JobState::Todo } else { JobState::Excluded };
        listed.judged.terms = terms.id;
        if let Some(known) = known {
            let is_current = known.judged.terms == terms.id && known.judged.until.is_none_or(|until| self.now < until);
            match (known.state, known.item) {
                (JobState::Excluded, _) if is_current => return Ok(known),
                (JobState::Done, Some(_)) if is_current && known.judged.inputs != OUTDATED => return Ok(known),
                // Its item was erased.
                (JobState::Done, None) => return Ok(known),
                (JobState::Done, Some(item)) => {
                    if self.still_stands(write, &known, item, &terms, &mut listed)? {
                        return Ok(known);
                    }
                    write.retire_job(known.id)?;
                }
                _ => {
                    write.set_job_state(&Job { judged: listed.judged, ..known }, listed.state)?;
                    return Ok(Job { id: known.id, ..listed });
                }
            }
        }
        Ok(Job { id: write.add_job(self.mailbox, &listed)?, ..listed })
    }

    /// Judges an indexed item anew, from the catalog. If it cannot stay as it is, `next` is the job that its place gets.
    fn still_stands(&self, write: &Write, known: &Job, item: u64, terms: &Terms, next: &mut Job) -> Result<bool> {
        let family = write.drafts(item)?;
        let (is_wanted, until) = terms.judge(&family[0], self.now);
        if !is_wanted {
            (next.state, next.judged.until) = (JobState::Excluded, until);
            return Ok(false);
        }
        let is_outdated = known.judged.inputs == OUTDATED || !self.scope.types.agree_with(&family);
        if is_outdated && write.holds_on(item)?.is_empty() {
            return Ok(false);
        }
        let inputs = if is_outdated { OUTDATED } else { known.judged.inputs };
        write.set_judgement(known.id, Judgement { terms: terms.id, until, inputs }).map(|()| true)
    }

    /// In a worker: the family of an item that only moved, and an empty one for an item that no filter takes.
    pub fn foresee(
        &self,
        (job, folder): (&mut Job, usize),
        fetched: &Fetched,
        extractor: &Extractor,
        keeper: &mut ChunkKeeper,
    ) -> Result<Option<Vec<Draft>>> {
        let terms = self.scope.terms(folder, job);
        job.judged = Judgement { terms: terms.id, until: None, inputs: inputs_of(fetched)? };
        let mut family = self.recall(job.judged.inputs, fetched, keeper)?;
        if !terms.want_all() {
            let is_wanted;
            (is_wanted, job.judged.until) = match &family {
                Some(family) => terms.judge(&family[0], self.now),
                None => terms.judge(&extractor.glance(&fetched.item, &fetched.fields)?, self.now),
            };
            if !is_wanted {
                family = Some(Vec::new());
            }
        }
        self.count(|changes| {
            changes.fetched += 1;
            changes.extracted += u64::from(family.is_none());
        });
        Ok(family)
    }

    fn recall(&self, inputs: i64, fetched: &Fetched, keeper: &mut ChunkKeeper) -> Result<Option<Vec<Draft>>> {
        let Some(item) = keeper.catalog.departed_item_read_from(self.mailbox, inputs)? else { return Ok(None) };
        let with_text = |stored| Some((keeper.blobs.text(keeper.catalog, &stored).ok()?, stored));
        let records = keeper.catalog.family(item)?.into_iter().map(with_text);
        let family: Option<Vec<_>> = records.map(|own| own.map(|(text, stored)| stored.into_draft(text))).collect();
        let is_same =
            |family: &[Draft]| family.first().is_some_and(|own| own.digest == Digest::of(&fetched.item.bytes));
        let mut family = family.filter(|family| is_same(family) && self.scope.types.agree_with(family));
        family.iter_mut().for_each(|family| family[0].fields.set_some(PLACE_ID, fetched.fields.get(PLACE_ID)));
        Ok(family)
    }

    /// Makes the item that a job's bytes turned out to be match `family`. Returns its number, and whether that is new.
    pub fn settle(
        &self,
        write: &Write,
        job: &mut Job,
        (item, is_new): (u64, bool),
        packed: &PackedFamily,
    ) -> Result<(u64, bool)> {
        if is_new {
            self.count(|changes| changes.added += 1);
            return Ok((item, true));
        }
        let (mut old, family) = (write.drafts(item)?, &packed.drafts()?);
        if Draft::same_family(&old, family) {
            self.count(|changes| changes.moved += 1);
            return Ok((item, false));
        }
        if !write.holds_on(item)?.is_empty() {
            job.judged.inputs = OUTDATED;
            return Ok((item, false));
        }
        // Changed flags leave nothing that must not be found, and are too common to sweep for.
        if !old
            .iter()
            .map(|own| (&own.kept_text, &own.problems))
            .eq(family.iter().map(|own| (&own.kept_text, &own.problems)))
        {
            write.owe_sweep()?;
        }
        old[0].fields.set_some(PLACE_ID, family[0].fields.get(PLACE_ID));
        let has_only_moved = Draft::same_family(&old, family);
        self.count(|changes| *(if has_only_moved { &mut changes.moved } else { &mut changes.updated }) += 1);
        Ok((write.replace_family(item, packed)?, true))
    }

    fn count(&self, change: impl FnOnce(&mut Changes)) {
        change(&mut self.changes.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

/// A fingerprint of all that extraction is given. It only finds a candidate, whose bytes are then compared by hash.
fn inputs_of(Fetched { item, fields, .. }: &Fetched) -> Result<i64> {
    let mut fields = fields.clone();
    fields.remove(PLACE_ID);
    let bytes = (item.bytes.len(), crc32fast::hash(&item.bytes));
    let inputs =
        postcard::to_stdvec(&(bytes, fields, &item.name, item.modified, item.fallback_format, &item.problems))?;
    Ok(Digest::of(&inputs).prefix().cast_signed() | 1)
}

//! What the GDPR jobs that cover a mailbox want of it. An item is in if any one of them wants it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use strum::VariantArray;

use crate::config::GdprJob;
use crate::extract::FileTypes;
use crate::model::{Digest, Draft, FolderPath, Time, WellKnown};
use crate::policy::{Decision, Policy, Selector};
use crate::query::Filter;
use crate::source::Folder;
use crate::store::catalog::Job;

static RECOVERABLE: LazyLock<Policy> = LazyLock::new(|| {
    let aliases =
        WellKnown::VARIANTS.iter().map(|role| role.alias()).filter(|alias| alias.contains("RecoverableItems"));
    Policy::excluding(&aliases.collect::<Vec<_>>()).unwrap_or_default()
});

pub struct Scope<'a> {
    pub types: FileTypes,
    folders: &'a [Folder],
    /// For the plain items of each folder.
    by_folder: Vec<Arc<Terms<'a>>>,
    deciders: Mutex<Deciders<'a>>,
}

/// The filters of the jobs that take an item's folders.
pub struct Terms<'a> {
    /// Changes with these filters, and with the lists of file types.
    pub id: i64,
    filters: Vec<&'a Filter>,
}

struct Deciders<'a> {
    jobs: Vec<(&'a GdprJob, Selector<'a>)>,
    recoverable: Selector<'a>,
    /// By which of the jobs take the folders.
    terms: HashMap<Vec<bool>, Arc<Terms<'a>>>,
}

impl<'a> Scope<'a> {
    pub fn new(jobs: &[&'a GdprJob], folders: &'a [Folder]) -> Scope<'a> {
        let selector = |policy| Selector::new(policy, folders.iter().map(|folder| (&folder.path, folder.role)));
        let mut deciders = Deciders {
            jobs: jobs.iter().map(|job| (*job, selector(&job.excluded))).collect(),
            recoverable: selector(&RECOVERABLE),
            terms: HashMap::new(),
        };
        Scope {
            types: FileTypes::new(jobs.iter().map(|job| &job.types)),
            folders,
            by_folder: folders.iter().map(|folder| deciders.terms(&folder.path, &[], false)).collect(),
            deciders: Mutex::new(deciders),
        }
    }

    pub fn terms(&self, folder: usize, job: &Job) -> Arc<Terms<'a>> {
        if job.labels.is_empty() && !job.is_orphan {
            return self.by_folder[folder].clone();
        }
        self.deciders().terms(&self.folders[folder].path, &job.labels, job.is_orphan)
    }

    pub fn wants_folder(&self, folder: usize) -> bool {
        self.by_folder[folder].want_any()
    }

    /// The positions, from 1, of a job's excluded folders that this mailbox has.
    pub fn matched_exclusions(&self, job: &str) -> BTreeSet<usize> {
        let deciders = self.deciders();
        deciders
            .jobs
            .iter()
            .filter(|(own, _)| own.name == job)
            .flat_map(|(_, own)| own.matched_lines())
            .copied()
            .collect()
    }

    fn deciders(&self) -> MutexGuard<'_, Deciders<'a>> {
        self.deciders.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Deciders<'a> {
    /// A store's orphans are deleted mail too, and so count as Recoverable Items.
    fn terms(&mut self, folder: &FolderPath, labels: &[FolderPath], is_orphan: bool) -> Arc<Terms<'a>> {
        let is_deleted = is_orphan || self.recoverable.decide(folder, labels) == Decision::Excluded;
        let takes = |(job, selector): &mut (&GdprJob, Selector)| {
            selector.decide(folder, labels) == Decision::Included && (job.written.recoverable_items || !is_deleted)
        };
        let takers = self.jobs.iter_mut().map(takes).collect();
        let terms = self.terms.entry(takers).or_insert_with_key(|takers| {
            let jobs = self.jobs.iter().map(|(job, _)| *job);
            let filters: Vec<_> =
                jobs.clone().zip(takers).filter(|(_, takes)| **takes).map(|(job, _)| &job.filter).collect();
            let spelled =
                filters.iter().map(|own| format!("{own:?}")).chain(jobs.map(|job| format!("{:?}", job.types)));
            let spelled: String = spelled.collect::<BTreeSet<_>>().into_iter().collect();
            Arc::new(Terms { id: Digest::of(spelled.as_bytes()).prefix().cast_signed(), filters })
        });
        terms.clone()
    }
}

impl Terms<'_> {
    pub fn want_any(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn want_all(&self) -> bool {
        self.filters.iter().any(|filter| filter.takes_everything())
    }

    /// Whether the item is wanted now, and when its age will change that.
    pub fn judge(&self, item: &Draft, now: Time) -> (bool, Option<Time>) {
        let is_wanted_at = |time| self.filters.iter().any(|filter| filter.takes(item, time));
        let is_wanted = is_wanted_at(now);
        let turning_points = self.filters.iter().flat_map(|filter| filter.turning_points(item, now));
        (is_wanted, turning_points.filter(|time| is_wanted_at(*time) != is_wanted).min())
    }
}

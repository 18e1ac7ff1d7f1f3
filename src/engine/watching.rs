//! Windows onto a queue of any length, for a front end that stays open.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Archive;
use crate::model::{Cause, JobState};
use crate::store::catalog::{JobDetail, JobFilter};

const PAGE: usize = 200;

/// Which jobs are listed. Every part that is set must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct JobSelection {
    pub mailbox: Option<String>,
    pub state: Option<JobState>,
    pub cause: Option<Cause>,
    /// Each of these is in the job's mailbox, place, folder or message, in any letter case.
    pub words: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Anchor {
    /// Where the work is being done, or else the last job.
    #[default]
    Live,
    Job(i64),
}

#[derive(Debug, Clone, Default)]
pub struct JobWindow {
    pub jobs: Vec<JobDetail>,
    /// The position of the first job at or after the anchor.
    pub anchor: usize,
    pub has_earlier: bool,
    pub has_later: bool,
}

impl JobSelection {
    fn filter(&self) -> JobFilter {
        JobFilter { mailbox: self.mailbox.clone(), state: self.state, cause: self.cause, ..JobFilter::default() }
    }

    fn has_words(&self, job: &JobDetail) -> bool {
        let texts = [Some(&job.mailbox), Some(&job.place), job.folder.as_ref(), job.message.as_ref()];
        let has = |word: &str| texts.iter().flatten().any(|text| text.to_lowercase().contains(word));
        self.words.to_lowercase().split_whitespace().all(has)
    }
}

impl Archive {
    /// Differs from its last value if the archive has changed since.
    pub fn change_mark(&self) -> Result<(bool, i64)> {
        Ok((self.exists(), self.catalog()?.data_version()?))
    }

    /// A page of jobs on either side of the anchor.
    pub fn jobs_around(&self, selection: &JobSelection, anchor: Anchor) -> Result<JobWindow> {
        let catalog = self.catalog()?;
        let page = |mut past: i64, newest_first| -> Result<Vec<JobDetail>> {
            let mut found = Vec::new();
            while found.len() < PAGE {
                let jobs = catalog.jobs(&JobFilter {
                    past: Some(past),
                    newest_first,
                    limit: Some(PAGE),
                    ..selection.filter()
                })?;
                let Some(last) = jobs.last() else { break };
                past = last.id;
                found.extend(jobs.into_iter().filter(|job| selection.has_words(job)));
            }
            Ok(found)
        };
        catalog.snapshot(|| {
            let id = match anchor {
                Anchor::Live => catalog.next_job(selection.mailbox.as_deref())?.unwrap_or(i64::MAX),
                Anchor::Job(id) => id,
            };
            let (earlier, later) = (page(id, true)?, page(id - 1, false)?);
            let (anchor, has_earlier, has_later) = (earlier.len(), earlier.len() >= PAGE, later.len() >= PAGE);
            Ok(JobWindow { jobs: earlier.into_iter().rev().chain(later).collect(), anchor, has_earlier, has_later })
        })
    }

    /// The ids of all the selected ERROR jobs, or with `among`, of those in that list.
    pub fn error_ids(&self, selection: &JobSelection, among: Vec<i64>) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        self.each_error(selection, among, |job| ids.push(job.id)).map(|()| ids)
    }

    /// For each cause: how many of the selected ERROR jobs have it, and how many of those are waived.
    pub fn causes(&self, selection: &JobSelection) -> Result<Vec<(Cause, u64, u64)>> {
        if selection.mailbox.is_none() && selection.words.is_empty() {
            return self.catalog()?.error_causes();
        }
        let mut causes = BTreeMap::<Option<Cause>, (u64, u64)>::new();
        self.each_error(&JobSelection { cause: None, ..selection.clone() }, Vec::new(), |job| {
            let (all, waived) = causes.entry(job.cause).or_default();
            (*all, *waived) = (*all + 1, *waived + u64::from(job.waiver.is_some()));
        })?;
        let mut causes: Vec<_> =
            causes.into_iter().filter_map(|(cause, (all, waived))| Some((cause?, all, waived))).collect();
        causes.sort_by_key(|(_, all, _)| std::cmp::Reverse(*all));
        Ok(causes)
    }

    fn each_error(&self, selection: &JobSelection, ids: Vec<i64>, mut visit: impl FnMut(JobDetail)) -> Result<()> {
        let is_meant = |job: &JobDetail| selection.state.is_none_or(|own| own == job.state) && selection.has_words(job);
        self.catalog()?.each_job(&JobFilter { ids, state: Some(JobState::Error), ..selection.filter() }, |job| {
            if is_meant(&job) {
                visit(job);
            }
            Ok(())
        })
    }
}

//! A run's passes, and the step after them that removes what is gone. A failure is never a deletion.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::config::GdprJob;
use crate::engine::run::{Engine, Seen};
use crate::engine::{Archive, Run};
use crate::model::{Cause, Failure, GdprRun, Standing, plural};
use crate::store::catalog::{Catalog, Mirror, Write};

impl Archive {
    /// Runs a job, if one is given, and removes what only the `removed` jobs covered.
    pub(super) fn reconcile(
        &self,
        job: Option<&GdprJob>,
        removed: &[String],
        run: &Run,
        report: &mut GdprRun,
    ) -> Result<()> {
        run.progress.update(|activity| activity.gdpr_job = Some(report.job.clone()));
        let outcome = self.with_engine(run, |engine| {
            let catalog = self.writable()?;
            engine.tidy()?;

            // A job that was only renamed takes its mailboxes over before the old name lets go of them.
            let mut due = job.map(|job| self.provision(job, run, report)).transpose()?.unwrap_or_default();
            due.extend(catalog.write(|write| self.uncover_removed(write, removed, report))?);

            let mut reconciler =
                Reconciler { archive: self, catalog, run, job, report, gone: Vec::new(), believed: Vec::new() };
            reconciler.pass_over(engine, &due)?;
            if !run.is_stopped() {
                engine.commit_index()?;
                let emptied = catalog.write(|write| reconciler.remove(write, removed))?;
                emptied.into_iter().for_each(|id| drop(fs::remove_dir_all(self.sync_states(id))));
                report
                    .warnings
                    .extend(engine.sweep()?.map(|why| format!("not all removed bytes are erased yet: {why}")));
            }
            Ok(())
        });
        run.progress.update(|activity| activity.gdpr_job = None);
        for mirror in job.map(|job| self.mirrors_of(&job.name)).transpose()?.unwrap_or_default() {
            report.counts.mailboxes += 1;
            report.counts.items += mirror.items;
            report.counts.excluded += mirror.excluded;
        }
        outcome
    }

    /// Ends the coverage by removed jobs and of removed servers. Returns the mirrors that this concerns.
    fn uncover_removed(&self, write: &Write, removed: &[String], report: &mut GdprRun) -> Result<Vec<i64>> {
        let mut concerned = Vec::new();
        for mirror in write.mirrors()? {
            let has_server = self.config.is_blank || self.config.servers.contains_key(&mirror.server);
            let leaving: Vec<_> = mirror.jobs.iter().filter(|job| !has_server || removed.contains(job)).collect();
            leaving.iter().try_for_each(|job| write.uncover(job, mirror.id))?;
            concerned.extend(leaving.first().map(|_| mirror.id));
            report.counts.mailboxes_removed += u64::from(!leaving.is_empty() && leaving.len() == mirror.jobs.len());
        }
        Ok(concerned)
    }
}

struct Reconciler<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    run: &'a Run,
    job: Option<&'a GdprJob>,
    report: &'a mut GdprRun,
    /// The items that are known to be gone.
    gone: Vec<u64>,
    /// The mirrors whose listing was whole, or that no job covers.
    believed: Vec<Mirror>,
}

impl Reconciler<'_> {
    fn pass_over(&mut self, engine: &mut Engine, due: &HashSet<i64>) -> Result<()> {
        let (mut servers_down, mut matched) = (HashSet::new(), None::<BTreeSet<usize>>);
        for mirror in self.catalog.mirrors()? {
            let is_own = |job: &GdprJob| self.job.is_some_and(|own| own.name == job.name);
            let mut jobs: Vec<_> =
                mirror.jobs.iter().filter_map(|name| self.archive.config.gdpr.jobs.get(name)).collect();
            jobs.sort_by_key(|job| !is_own(job));
            if mirror.jobs.is_empty() {
                self.catalog.write(|write| write.retire_mirror(mirror.id))?;
                self.gone.extend(self.catalog.departed(mirror.id)?.iter().map(|own| own.item));
                self.believed.push(mirror);
            } else if !jobs.is_empty() && due.contains(&mirror.id) && !servers_down.contains(&mirror.server) {
                let changes = Mutex::new(self.report.counts);
                let outcome = engine.follow(mirror.id, &jobs, &changes);
                self.report.counts = changes.into_inner().unwrap_or_else(PoisonError::into_inner);
                match outcome? {
                    None => return Ok(()),
                    Some(Err(failure)) => servers_down.extend(self.note_unopened(mirror, &failure)),
                    Some(Ok(seen)) => {
                        if is_own(jobs[0]) {
                            matched.get_or_insert_default().extend(&seen.matched_exclusions);
                        }
                        self.weigh(mirror, &seen)?;
                    }
                }
            }
        }
        if let Some((job, matched)) = self.job.zip(matched) {
            let unmatched = job.written.excluded_folders.iter().zip(1..).filter(|(_, at)| !matched.contains(at));
            self.report
                .warnings
                .extend(unmatched.map(|(entry, _)| format!("no mailbox has the excluded folder `{entry}`")));
        }
        Ok(())
    }

    /// Returns its server if that is down, so that not each of its mailboxes waits for it.
    fn note_unopened(&mut self, mirror: Mirror, failure: &Failure) -> Option<String> {
        self.report.errors.push(format!("cannot open {}, so nothing of it was removed: {failure}", mirror.label()));
        let is_down = failure.cause == Cause::Unreachable
            && !self.archive.test_server(&mirror.server, None, self.run).ok()?.first()?.passed;
        is_down.then(|| {
            self.report
                .errors
                .push(format!("{} does not answer, so its other mailboxes stay as they are", mirror.server));
            mirror.server
        })
    }

    /// Decides which of the items that a pass missed are gone.
    fn weigh(&mut self, mirror: Mirror, seen: &Seen) -> Result<()> {
        let (label, job) = (mirror.label(), self.job.map_or(&mirror.jobs[0], |job| &job.name));
        let failed = self.catalog.failed_items(mirror.id)?;
        for (cause, count) in &failed {
            self.report.counts.failed += count;
            self.report.errors.push(format!("{label}: {} not fetched ({cause})", plural(*count, "item")));
        }
        // What can never be reached was never indexed either, so it hides no item that moved.
        let (lasting, faults): (BTreeSet<_>, _) = seen
            .gaps
            .iter()
            .map(|gap| gap.failure.cause)
            .partition(|cause| matches!(cause, Cause::OutOfReach | Cause::CacheOnly));
        self.report
            .warnings
            .extend(lasting.first().map(|cause| format!("{label}: part of it cannot be indexed ({cause})")));
        let lost_server = failed.keys().find(|cause| matches!(cause, Cause::Unreachable | Cause::Refused));
        if let Some(cause) = faults.first().or(lost_server) {
            self.report.errors.push(format!("{label} was not read to its end ({cause}), so nothing of it was removed"));
            return Ok(());
        }

        let is_confirmed = mirror.standing == Standing::Emptied;
        let (doubtful, gone): (Vec<_>, Vec<_>) = seen.departed.iter().copied().partition(|own| {
            !is_confirmed && !own.is_marked && (seen.listed == 0 || seen.has_lost_reach || own.may_have_moved)
        });
        self.gone.extend(gone.iter().map(|own| own.item));
        let standing = match doubtful.len() as u64 {
            0 if is_confirmed && seen.listed == 0 => Standing::Emptied,
            0 => Standing::Following,
            count => {
                let why = match seen {
                    Seen { listed: 0, .. } => "lists as empty",
                    Seen { has_lost_reach: true, .. } => "has folders that went out of reach",
                    _ => "may have moved mail to where it cannot be fetched",
                };
                let count = plural(count, "item");
                self.report.warnings.push(format!(
                    "{label} {why}, and {count} held back; if really gone: mailkeep gdpr confirm {job} {label}"
                ));
                Standing::HeldBack
            }
        };
        self.believed.push(Mirror { standing, ..mirror });
        Ok(())
    }

    /// Returns the mirrors that went as a whole.
    fn remove(&mut self, write: &Write, removed_jobs: &[String]) -> Result<Vec<i64>> {
        let mut emptied = Vec::new();
        let deletion = self.archive.delete_items(write, &self.gone)?;
        deletion.held.iter().try_for_each(|item| write.mark_as_left(*item))?;
        self.report.counts.removed += deletion.deleted.len() as u64;
        self.report.counts.held += deletion.held.len() as u64;
        for mirror in &self.believed {
            write.set_standing(mirror.id, mirror.standing)?;
            write.prune_mirror(mirror.id)?;
            if mirror.jobs.is_empty() && write.departed(mirror.id)?.is_empty() {
                write.delete_mailbox(mirror.id)?;
                emptied.push(mirror.id);
            }
        }
        removed_jobs.iter().try_for_each(|name| write.delete_gdpr_job(name))?;
        Ok(emptied)
    }
}

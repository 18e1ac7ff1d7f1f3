//! A run: for each mailbox, the spider and the archiver, and then the check.

mod archiver;
mod check;
mod continuity;
mod following;
mod hashing;
mod keeper;
mod known;
mod mirror;
mod pass;
mod reprocess;
mod scope;
mod seen_blobs;
mod session;
mod spider;
mod stubs;
mod sweep;
mod worker;
mod writer;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

pub(super) use mirror::Seen;
pub use reprocess::{Reprocess, Reprocessed};
pub(super) use session::{ENGINE_LOCK, Session};

use super::mailboxes::first_fitting;
use super::{Archive, Phase, Progress, Schedules};
use crate::config::MOST_WORKERS;
use crate::model::{CORES, Cause, Control, Failure, Problem, ProblemCode, RunState};
use crate::source::server::Servers;
use crate::store::catalog::{Catalog, Location, Mailbox, Write};
use crate::store::{Claim, Claims};

/// The caller's side of a run. Clones share `stop` and `progress`.
#[derive(Clone, Default)]
pub struct Run {
    /// Setting it ends the run soon, with everything so far kept.
    pub stop: Arc<AtomicBool>,
    /// They are never stored.
    pub passwords: Vec<String>,
    /// Overrides the setting.
    pub workers: Option<usize>,
    pub progress: Progress,
    pub servers: Servers,
}

impl Run {
    pub fn workers(&self, archive: &Archive) -> usize {
        self.chosen_workers(archive).unwrap_or_else(|| CORES.min(MOST_WORKERS))
    }

    fn chosen_workers(&self, archive: &Archive) -> Option<usize> {
        self.workers.or(archive.config.workers)
    }

    /// Notes progress, for work that ends with an error when it is stopped.
    pub(super) fn advance(&self, bytes: u64) -> Result<()> {
        anyhow::ensure!(!self.is_stopped(), "the run was stopped");
        self.progress.update(|activity| {
            activity.bytes = activity.bytes.saturating_add(bytes);
            activity.bytes_left = activity.bytes_left.saturating_sub(bytes);
        });
        Ok(())
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// A run under way.
pub(super) struct Engine<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    run: &'a Run,
    /// Opened when there is something to store, and given up when another process asks.
    session: Option<Session>,
}

impl Archive {
    /// The mailboxes that a run would take up.
    pub fn outstanding(&self) -> Result<Vec<Mailbox>> {
        self.catalog()?.outstanding_mailboxes()
    }

    /// Finishes all outstanding work, also what is added meanwhile. Returns the mailboxes that it took up.
    pub fn run(&self, run: &Run) -> Result<Vec<Mailbox>> {
        let mut finished: Vec<Mailbox> = Vec::new();
        while self.exists() || self.is_read_only {
            let batch = self.run_mailboxes(self.outstanding()?.iter().map(|mailbox| mailbox.id), run)?;
            finished.retain(|earlier| batch.iter().all(|mailbox| mailbox.id != earlier.id));
            finished.extend(batch);
            if run.is_stopped() || self.outstanding()?.is_empty() {
                break;
            }
        }
        Ok(finished)
    }

    /// Returns once there is outstanding work or a GDPR job is due, the settings break or mend, or the run is stopped.
    pub fn wait_for_work(&self, run: &Run) -> Result<()> {
        let idle = self.current_config().is_ok().then_some(false);
        while !run.is_stopped() && self.outstanding()?.is_empty() && self.has_gdpr_work(Schedules::Follow).ok() == idle
        {
            self.chain_spool()?;
            std::thread::sleep(std::time::Duration::from_millis(500));
        }
        Ok(())
    }

    /// Finishes the work on these mailboxes, and on any stores found inside them. Returns all as they then stand.
    pub fn run_mailboxes(&self, ids: impl IntoIterator<Item = i64>, run: &Run) -> Result<Vec<Mailbox>> {
        // Claimed at once, so that no other process, which would lack this run's passwords, takes them up.
        self.writable()?;
        let claims = Claims::open(&self.directory)?;
        let claim = |id| Ok((id, claims.take_if_free(id)?));
        let mut queue = ids.into_iter().map(claim).collect::<Result<VecDeque<_>>>()?;
        // Waiting only with no claim in hand keeps two runs from waiting for each other.
        queue.make_contiguous().sort_by_key(|(_, claim)| claim.is_none());
        self.with_engine(run, |engine| {
            engine.tidy()?;
            let mut taken_up = Vec::new();
            while let Some((id, claim)) = queue.pop_front() {
                if let Some(_claim) = claim.map_or_else(|| engine.wait_for(id), |claim| Ok(Some(claim)))? {
                    engine.finish(id)?;
                    queue.extend(engine.adopt_stores(id)?.into_iter().map(|found| (found, None)));
                }
                taken_up.push(id);
            }
            // An erased item that was fetched again has left its bytes in a pack.
            engine.sweep()?;
            taken_up.into_iter().filter_map(|id| engine.catalog.mailbox(id).transpose()).collect()
        })
    }

    pub(super) fn with_engine<T>(&self, run: &Run, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        let catalog = self.writable()?;
        run.progress.published(&self.directory, || {
            // After an error the session is dropped unclosed, which discards what the catalog never committed.
            let mut engine = Engine { archive: self, catalog, run, session: None };
            let value = work(&mut engine)?;
            engine.give_up_turn()?;
            run.servers.clear();
            Ok(value)
        })
    }
}

impl Engine<'_> {
    /// Does what an interrupted process left undone.
    pub(super) fn tidy(&mut self) -> Result<()> {
        self.archive.chain_spool()?;
        self.sweep()?;
        if self.archive.activities().iter().all(|other| other.pid == std::process::id())
            && self.archive.index_lag()? > 0
        {
            self.session = Session::open(self.archive, self.run)?;
        }
        Ok(())
    }

    /// Sweeps if anything was deleted. If some bytes have to stay for now, returns why.
    pub(super) fn sweep(&mut self) -> Result<Option<String>> {
        if self.catalog.sweeps_owed()? == 0 || self.run.is_stopped() {
            return Ok(None);
        }
        let session = self.session.take().map_or_else(|| Session::open(self.archive, self.run), |own| Ok(Some(own)))?;
        session.map_or(Ok(None), |session| session.sweep(self.archive, self.run))
    }

    fn wait_for(&mut self, id: i64) -> Result<Option<Claim>> {
        let claims = Claims::open(&self.archive.directory)?;
        if let Some(claim) = claims.take_if_free(id)? {
            return Ok(Some(claim));
        }
        self.give_up_turn()?;
        self.begin(Phase::Waiting, None);
        Ok(claims.take(id, &self.run.stop)?)
    }

    /// Works on a mailbox until it has a verdict. A change to it meanwhile makes the work start over.
    fn finish(&mut self, id: i64) -> Result<()> {
        while !self.run.is_stopped()
            && let Some(mailbox) = self.catalog.mailbox(id)?.filter(is_outstanding)
        {
            self.yield_if_wanted()?;
            self.walk_and_check(&mailbox)?;
        }
        Ok(())
    }

    /// Gives each store inside a mailbox's items a mailbox of its own. Returns those that are new.
    fn adopt_stores(&self, id: i64) -> Result<Vec<i64>> {
        let mut adopted = Vec::new();
        let is_shut = |problem: &Problem| matches!(problem.code, ProblemCode::Encrypted | ProblemCode::Unsupported);
        // A store that cannot be opened at all says so on its record.
        for stored in self.catalog.stores_in(id)?.iter().filter(|stored| !stored.record.problems.iter().any(is_shut)) {
            let (record, location) = (&stored.record, Location::Record(stored.record.id.clone()));
            let file = record.name.as_deref().and_then(|name| name.rsplit(['/', '\\']).next()).unwrap_or("store");
            let file: String = file.chars().filter(|letter| !letter.is_control()).take(60).collect();
            let adopt = |write: &Write| {
                let Some(parent) = write.mailbox(id)? else { return Ok(None) };
                if !write.mailboxes_from(&location)?.is_empty() {
                    return Ok(None);
                }
                let is_free = |name: &str| Ok(write.mailbox_named(name)?.is_none());
                let own = write.add_mailbox(&first_fitting(&format!("{}+{file}", parent.name), is_free)?)?;
                write.add_source(own, &location)?;
                parent.codepage.map(|name| write.set_codepage(own, &name, parent.forces_codepage)).transpose()?;
                Ok(Some(own))
            };
            adopted.extend(self.catalog.write(adopt)?);
        }
        Ok(adopted)
    }

    fn begin(&self, phase: Phase, mailbox: Option<&Mailbox>) {
        let number = mailbox.map(|own| format!(" mailbox={}", own.id)).unwrap_or_default();
        crate::store::log(&self.archive.directory, format_args!("{phase}{number}"));
        self.run.progress.update(|activity| {
            (activity.phase, activity.mailbox) = (phase, mailbox.map(|own| own.name.clone()));
            (activity.items_left, activity.bytes_left) = (0, 0);
        });
    }

    /// Makes all that the run has stored searchable.
    pub(super) fn commit_index(&mut self) -> Result<()> {
        self.session.as_mut().map_or(Ok(()), |session| session.commit_index(self.catalog))
    }

    fn yield_if_wanted(&mut self) -> Result<()> {
        if self.session.as_ref().is_some_and(Session::should_yield) { self.give_up_turn() } else { Ok(()) }
    }

    fn give_up_turn(&mut self) -> Result<()> {
        self.session.take().map_or(Ok(()), |session| session.close(self.catalog))
    }
}

/// A reader that panics on what a source holds costs that item or folder, and not the run.
fn guarded<T>(read: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Failure::new(Cause::Corrupt, "its reader failed on it")))
}

fn is_outstanding(mailbox: &Mailbox) -> bool {
    mailbox.run_state == RunState::FinalProcessing && mailbox.control == Control::Active
}

//! What a run is doing right now, for its own process and for any other that looks.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use crossbeam_channel::RecvTimeoutError;
use serde::{Deserialize, Serialize};

use super::{Archive, JobStatus};
use crate::model::{Counts, RunState, Time};
use crate::store::{bare_cause, create_private_directory, log, open_private_file};

const HEARTBEAT: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    /// For another process to give it a turn.
    #[default]
    Waiting,
    Indexing,
    Listing,
    Archiving,
    Checking,
    Reprocessing,
    Sweeping,
    Exporting,
    Verifying,
    Copying,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    pub pid: u32,
    pub phase: Phase,
    pub mailbox: Option<String>,
    /// Set when the mailbox is a live one.
    pub gdpr_job: Option<String>,
    /// What the run has finished since it began, over all its mailboxes.
    pub items: u64,
    pub bytes: u64,
    /// What is known to remain of the current mailbox.
    pub items_left: u64,
    pub bytes_left: u64,
    pub progressed_at: Option<Time>,
    /// The place that each worker is on; empty while it has none.
    pub workers: Vec<String>,
}

/// A run's latest activity. Clones share it.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Mutex<Activity>>);

impl Progress {
    pub fn now(&self) -> Activity {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Any update is a sign of progress.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Activity) -> T) -> T {
        let mut activity = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        activity.progressed_at = Some(Time::now());
        change(&mut activity)
    }

    /// Returns the phase before.
    pub(super) fn enter(&self, phase: Phase) -> Phase {
        self.update(|activity| std::mem::replace(&mut activity.phase, phase))
    }

    /// Lets other processes see the activity while `work` runs.
    pub(super) fn published<T>(&self, archive: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        self.update(|activity| activity.pid = std::process::id());
        let directory = archive.join("status");
        create_private_directory(&directory)?;
        let path = directory.join(format!("{}-{}", std::process::id(), RUNS.fetch_add(1, Ordering::Relaxed)));
        // The lock shows that the run is alive: it goes with the process, however that ends.
        let alive = open_private_file(&path.with_extension("lock"))?;
        alive.lock()?;
        // A heartbeat that cannot be written is no reason to stop archiving.
        let outcome = ticking(HEARTBEAT, || drop(self.write(&path)), work);
        let Activity { phase, items, bytes, .. } = self.now();
        match &outcome {
            Ok(_) if phase == Phase::Waiting && items == 0 => {}
            Ok(_) => log(archive, format_args!("ended items={items} bytes={bytes}")),
            Err(error) => log(archive, format_args!("failed while {phase}, items={items}: {}", bare_cause(error))),
        }
        for entry in fs::read_dir(&directory).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if entry.file_stem() == path.file_stem() || !is_alive(&entry) {
                let _ = fs::remove_file(entry);
            }
        }
        outcome
    }

    fn write(&self, path: &Path) -> Result<()> {
        let next = path.with_extension("next");
        open_private_file(&next)?.write_all(&serde_json::to_vec(&self.now())?)?;
        Ok(fs::rename(next, path.with_extension("json"))?)
    }
}

/// Does `work`, while another thread calls `tick` at the start and after each `interval`.
pub fn ticking<T>(interval: Duration, tick: impl Fn() + Send, work: impl FnOnce() -> T) -> T {
    let (ended, has_ended) = crossbeam_channel::bounded::<()>(0);
    thread::scope(|scope| {
        scope.spawn(move || {
            tick();
            while has_ended.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        let _ended = ended;
        work()
    })
}

fn is_alive(path: &Path) -> bool {
    fs::File::open(path.with_extension("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The runs under way, in any process.
    pub runs: Vec<Activity>,
    pub mailboxes: u64,
    /// How many mailboxes are `finalProcessing`.
    pub processing: u64,
    pub incomplete: u64,
    pub counts: Counts,
    pub gaps: u64,
    /// ERROR jobs, gaps included, that nobody has waived.
    pub unwaived: u64,
    pub unindexed: u64,
    pub last_progress: Option<Time>,
    pub gdpr_jobs: Vec<JobStatus>,
}

impl Archive {
    /// The runs under way, in any process.
    pub fn activities(&self) -> Vec<Activity> {
        let paths =
            fs::read_dir(self.directory.join("status")).into_iter().flatten().flatten().map(|entry| entry.path());
        let live = paths.filter(|path| path.extension().is_some_and(|ending| ending == "json") && is_alive(path));
        let mut all: Vec<Activity> =
            live.filter_map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()).collect();
        all.sort_by_key(|activity| (activity.phase == Phase::Waiting, activity.pid));
        all
    }

    pub fn status(&self) -> Result<Status> {
        let mailboxes = self.mailboxes()?;
        let in_state = |state| mailboxes.iter().filter(|mailbox| mailbox.run_state == state).count() as u64;
        let mut counts = Counts::default();
        mailboxes.iter().for_each(|mailbox| counts += mailbox.counts);
        Ok(Status {
            runs: self.activities(),
            mailboxes: mailboxes.len() as u64,
            processing: in_state(RunState::FinalProcessing),
            incomplete: in_state(RunState::FinalDoneIncomplete),
            counts,
            gaps: mailboxes.iter().map(|mailbox| mailbox.gaps).sum(),
            unwaived: mailboxes.iter().map(|mailbox| mailbox.unwaived).sum(),
            unindexed: self.index_lag()?,
            last_progress: self.catalog()?.last_progress()?,
            gdpr_jobs: self.gdpr_jobs()?,
        })
    }
}

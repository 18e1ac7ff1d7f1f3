//! The mailboxes and the runs, whichever process works on them, and how fast they go.

use std::collections::VecDeque;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::tz::TimeZone;

use super::App;
use super::service::{Message, Slot};
use crate::engine::{Activity, Archive, Schedules};
use crate::model::{Control, Counts, RunState};
use crate::store::catalog::Mailbox;

const LOOK_WHILE_RUNNING: Duration = Duration::from_millis(250);
const LOOK_WHILE_IDLE: Duration = Duration::from_millis(500);
/// Work is committed in batches, so a rate over a shorter time would jump about.
const RATE_WINDOW: Duration = Duration::from_secs(3);
const SEARCH_AGAIN: Duration = Duration::from_secs(2);
const LONGEST_HISTORY: usize = 400;

#[derive(Default)]
pub struct Overview {
    pub mailboxes: Vec<Mailbox>,
    pub runs: Vec<Activity>,
    pub is_stale: bool,
    /// Rises whenever the archive may have changed.
    pub generation: u64,
    /// Follows `generation` slowly during a run, for what is dear to read again.
    pub slow_generation: u64,
    slow_since: Option<Instant>,
    /// When the runs had done how many items and bytes.
    samples: VecDeque<(Instant, u64, u64)>,
    /// Items a second, oldest first.
    pub history: Vec<u64>,
    /// For each worker: the place at which it was last seen, and whether it is there now.
    pub workers: Vec<(String, bool)>,
}

impl Overview {
    pub fn mailbox(&self, name: &str) -> Option<&Mailbox> {
        self.mailboxes.iter().find(|mailbox| mailbox.name == name)
    }

    pub fn outstanding(&self) -> impl Iterator<Item = &Mailbox> {
        self.mailboxes.iter().filter(|own| own.run_state == RunState::FinalProcessing && own.control == Control::Active)
    }

    pub fn run_of(&self, mailbox: &Mailbox) -> Option<&Activity> {
        self.runs.iter().find(|run| run.gdpr_job.is_none() && run.mailbox.as_ref() == Some(&mailbox.name))
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.mailboxes.iter().for_each(|mailbox| counts += mailbox.counts);
        counts
    }

    /// Items and bytes a second.
    pub fn rate(&self) -> (u64, u64) {
        let Some((first, last)) = self.samples.front().zip(self.samples.back()) else { return (0, 0) };
        let millis = (last.0 - first.0).as_millis().max(1) as u64;
        ((last.1 - first.1) * 1000 / millis, (last.2 - first.2) * 1000 / millis)
    }

    /// For the items that are listed so far.
    pub fn time_left(&self) -> Option<Duration> {
        let left: u64 = self.outstanding().map(|mailbox| mailbox.counts.todo).sum();
        left.checked_div(self.rate().0).filter(|_| left > 0).map(|seconds| Duration::from_secs(seconds + 1))
    }

    fn measure(&mut self) {
        let places: Vec<_> = self.runs.iter().flat_map(|run| &run.workers).collect();
        self.workers.resize(places.len(), Default::default());
        for ((last, is_there), place) in self.workers.iter_mut().zip(places) {
            *is_there = !place.is_empty();
            if *is_there {
                last.clone_from(place);
            }
        }
        let now = Instant::now();
        let (items, bytes) =
            self.runs.iter().fold((0, 0), |(items, bytes), run| (items + run.items, bytes + run.bytes));
        // The sums fall when a run ends.
        if self.runs.is_empty() || self.samples.back().is_some_and(|last| items < last.1 || bytes < last.2) {
            self.samples.clear();
        }
        if !self.runs.is_empty() && self.samples.back().is_none_or(|last| now - last.0 >= LOOK_WHILE_RUNNING * 3 / 4) {
            self.samples.retain(|sample| now - sample.0 <= RATE_WINDOW);
            self.samples.push_back((now, items, bytes));
            self.history.push(self.rate().0);
            self.history.drain(..self.history.len().saturating_sub(LONGEST_HISTORY));
        }
    }
}

pub struct State {
    runs: Vec<Activity>,
    mailboxes: Vec<Mailbox>,
    has_gdpr_work: bool,
    zone: TimeZone,
}

pub fn read(archive: &Archive) -> Result<State> {
    let zone = archive.config().timezone.clone();
    if archive.reviewer().is_some() {
        return Ok(State { runs: Vec::new(), mailboxes: Vec::new(), has_gdpr_work: false, zone });
    }
    Ok(State {
        runs: archive.activities(),
        mailboxes: archive.mailboxes()?,
        has_gdpr_work: has_gdpr_work(archive),
        zone,
    })
}

/// The GDPR screen shows why settings do not parse.
fn has_gdpr_work(archive: &Archive) -> bool {
    archive.has_gdpr_work(Schedules::Follow).unwrap_or(false)
}

pub fn ask(app: &mut App) {
    if app.overview.is_stale && !app.service.is_busy(Slot::Overview) {
        app.overview.is_stale = false;
        app.service.ask(Slot::Overview, read, |app, result| {
            if let Some(state) = app.notices.unless_failed(result) {
                take(app, state);
            }
        });
    }
}

pub fn take(app: &mut App, State { runs, mailboxes, has_gdpr_work, zone }: State) {
    app.zone = zone;
    app.runner.is_wanted |= has_gdpr_work && !app.service.is_read_only && !app.runner.has_failed;
    let overview = &mut app.overview;
    for before in overview.outstanding() {
        match mailboxes.iter().find(|now| now.id == before.id && now.run_state != RunState::FinalProcessing) {
            Some(now) if now.safe_to_delete => app.notices.say(format!("{}: {}", now.name, now.verdict())),
            Some(now) => app.notices.warn(format!("{}: {}", now.name, now.verdict())),
            None => {}
        }
    }
    (overview.runs, overview.mailboxes) = (runs, mailboxes);
    overview.generation += 1;
    if overview.runs.is_empty() || overview.slow_since.is_none_or(|since| since.elapsed() >= SEARCH_AGAIN) {
        (overview.slow_generation, overview.slow_since) = (overview.generation, Some(Instant::now()));
    }
    overview.measure();
    super::mailboxes::arrange(app);
}

/// Tells the workstation when any process has changed the archive. A look that finds nothing wakes nobody.
pub fn watch(app: &App) {
    let (directory, messages) = (app.service.directory.clone(), app.service.sender().clone());
    thread::spawn(move || {
        let Ok(mut archive) = Archive::open(&directory, true) else { return };
        let mut seen = None;
        loop {
            archive.reload_config();
            let (is_running, zone) = (!archive.activities().is_empty(), archive.config().timezone.clone());
            let now = Some((is_running, archive.change_mark().ok(), has_gdpr_work(&archive), zone));
            if (is_running || now != seen) && messages.send(Message::Changed).is_err() {
                return;
            }
            seen = now;
            thread::sleep(if is_running { LOOK_WHILE_RUNNING } else { LOOK_WHILE_IDLE });
        }
    });
}

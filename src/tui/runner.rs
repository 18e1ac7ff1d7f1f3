//! The workstation's own run of the engine.

use std::sync::atomic::Ordering;

use super::App;
use super::service::Slot;
use crate::engine::{Run, Schedules};
use crate::model::{plural, thousands};

#[derive(Default)]
pub struct Runner {
    /// Its passwords last for as long as the workstation is open.
    pub run: Run,
    pub is_wanted: bool,
    /// The last run could not be done, so no schedule starts the next one.
    pub has_failed: bool,
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.run.stop.store(true, Ordering::Relaxed);
    }
}

/// Takes up what an earlier process left. Work that another process is doing is only watched.
pub fn resume(app: &mut App) {
    let left: Vec<_> = app.overview.outstanding().collect();
    let what = match left[..] {
        [] => return,
        [only] => only.name.clone(),
        _ => plural(left.len() as u64, "mailbox"),
    };
    if let Some(other) = app.overview.runs.first() {
        app.notices.say(format!("Watching process {}, which is archiving {what}", other.pid));
    } else if !app.service.is_read_only {
        let done = thousands(left.iter().map(|mailbox| mailbox.counts.done).sum());
        app.notices.say(format!("Resumed the unfinished run of {what}, with {done} DONE so far"));
        app.runner.is_wanted = true;
    }
}

pub fn start(app: &mut App) {
    app.runner.is_wanted = true;
    app.notices.say("Started a run");
}

pub fn obstacle(app: &App) -> Option<&'static str> {
    match app.overview.outstanding().next() {
        None => Some("no work is outstanding"),
        Some(_) => app.service.is_busy(Slot::Run).then_some("a run is under way"),
    }
}

pub fn start_if_wanted(app: &mut App) {
    // Waiting for the overview lets it see the mailboxes unfinished, and so announce their verdicts.
    if !app.runner.is_wanted || app.is_over || app.service.is_busy(Slot::Run) || app.service.is_busy(Slot::Overview) {
        return;
    }
    app.runner.is_wanted = false;
    let run = app.runner.run.clone();
    app.service.ask(
        Slot::Run,
        move |archive| archive.run(&run).and_then(|_| archive.run_gdpr_work(Schedules::Follow, &run)),
        |app, result| {
            app.overview.is_stale = true;
            app.runner.has_failed = result.is_err();
            app.notices.unless_failed(result).iter().flatten().for_each(|run| super::gdpr::actions::announce(app, run));
        },
    );
}

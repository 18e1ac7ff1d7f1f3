//! Retrying and waiving: one job, the marked ones, or a whole cause.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::engine::{Archive, JobSelection, WaiverEffect};
use crate::model::{JobState, plural};
use crate::render::styled::{Line, look};
use crate::store::catalog::JobFilter;
use crate::tui::App;
use crate::tui::overlay::Prompt;
use crate::tui::widgets::Step;

const MOST_VERDICTS: usize = 5;

/// Finds the jobs that a command acts on.
fn targets(app: &App) -> impl FnOnce(&Archive) -> Result<JobFilter> + Send + use<> {
    let queue = &app.queue;
    let (selection, among) = match queue.current() {
        _ if !queue.marks.is_empty() => (JobSelection::default(), queue.marks.iter().copied().collect()),
        Some(job) if !queue.is_on_causes => (JobSelection::default(), vec![job.id]),
        _ => (queue.selected(), Vec::new()),
    };
    move |archive| {
        let ids = archive.error_ids(&selection, among)?;
        // An empty list would mean every job.
        ensure!(!ids.is_empty(), "these are no ERROR jobs any more");
        Ok(JobFilter { ids, ..JobFilter::default() })
    }
}

pub fn no_errors(app: &App) -> Option<&'static str> {
    let is_error = app.queue.current().is_some_and(|job| job.state == JobState::Error);
    (!is_error && app.queue.marks.is_empty()).then_some("no ERROR job is chosen; e lists them")
}

pub fn mark(app: &mut App) {
    let queue = &mut app.queue;
    match queue.current() {
        _ if queue.is_on_causes => mark_all(app),
        Some(job) if job.state == JobState::Error => {
            queue.marks = &queue.marks ^ &BTreeSet::from([job.id]);
            queue.step(Step::Rows(1));
        }
        _ => app.notices.warn("Only an ERROR job can be marked"),
    }
}

pub fn mark_all(app: &mut App) {
    let selection = app.queue.selected();
    app.prepare(
        move |archive| archive.error_ids(&selection, Vec::new()),
        |app, ids| {
            app.notices.say(format!("Marked {}", plural(ids.len() as u64, "ERROR job")));
            app.queue.marks.extend(ids);
        },
    );
}

/// Retrying a whole cause leaves its waived jobs alone, as the command line does.
pub fn retry(app: &mut App) {
    let (targets, is_cause) = (targets(app), app.queue.is_on_causes && app.queue.marks.is_empty());
    app.queue.marks.clear();
    app.change_and_run(move |archive| {
        let mut filter = targets(archive)?;
        if is_cause {
            filter.ids = archive.waiver_effect(&filter, true)?.jobs;
            ensure!(!filter.ids.is_empty(), "all jobs of this cause are waived; u takes that back");
        }
        Ok(format!("Queued {} again", plural(archive.retry(&filter)?.0 as u64, "job")))
    });
}

pub fn waive(app: &mut App, is_waiving: bool) {
    let targets = targets(app);
    app.prepare(
        move |archive| archive.waiver_effect(&targets(archive)?, is_waiving),
        move |app, effect| {
            let jobs = plural(effect.jobs.len() as u64, "ERROR job");
            let filter = JobFilter { ids: effect.jobs.clone(), ..JobFilter::default() };
            if filter.ids.is_empty() {
                return app.notices.warn(if is_waiving { "Already waived; u takes that back" } else { "Not waived" });
            }
            if !is_waiving {
                app.queue.marks.clear();
                return app.change(move |archive| Ok(outcome("Took back the waiver of", &archive.unwaive(&filter)?)));
            }
            let waive = move |app: &mut App, reason: String| {
                app.queue.marks.clear();
                app.change(move |archive| Ok(outcome("Waived", &archive.waive(&filter, &reason)?)));
            };
            let intro = [Line::new(format!("Waive {jobs}? What failed is then lost with the source."), look::STRONG)];
            let prompt = Prompt::new("Reason", waive).with_intro(intro.into_iter().chain(verdicts(&effect)).collect());
            app.open(prompt.required().with_hint("The reason goes into the report. Enter waives, Esc cancels"));
        },
    );
}

fn verdicts(effect: &WaiverEffect) -> Vec<Line> {
    let mut changes: Vec<_> = effect.verdicts.iter().collect();
    changes.sort_by_key(|change| !change.safe_to_delete);
    let lines = changes.iter().take(MOST_VERDICTS).map(|change| {
        let style = if change.safe_to_delete { look::GOOD } else { look::WARNING };
        Line::plain(format!("{} will be ", change.mailbox)).and(&change.after, style)
    });
    let more = changes.len().saturating_sub(MOST_VERDICTS);
    lines.chain((more > 0).then(|| Line::faint(format!("and {}", plural(more as u64, "more mailbox"))))).collect()
}

fn outcome(verb: &str, effect: &WaiverEffect) -> String {
    let verdict =
        if let [only] = &effect.verdicts[..] { format!("; {} is {}", only.mailbox, only.after) } else { String::new() };
    format!("{verb} {}{verdict}", plural(effect.jobs.len() as u64, "job"))
}

//! The on-call engineer's screen: the live queue, and its ERROR jobs by cause.

pub mod triage;
mod view;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use strum::VariantArray;

pub use view::draw;

use super::app::Screen;
use super::overlay::{Entry, Menu, Prompt, sheet};
use super::service::{Asked, Load, Slot};
use super::widgets::{Cursor, Step};
use super::{App, mail};
use crate::engine::{Anchor, Archive, JobSelection, JobWindow};
use crate::model::{Cause, JobState};
use crate::render::styled::Line;
use crate::store::catalog::JobDetail;

/// The next window is fetched when the cursor comes this near to the edge of the present one.
const MARGIN: usize = 100;
const FIRST: Anchor = Anchor::Job(1);
const LAST: Anchor = Anchor::Job(i64::MAX);
const TYPING_PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Queue {
    selection: JobSelection,
    /// Whether the ERROR jobs are shown by cause.
    is_triage: bool,
    is_on_causes: bool,
    /// How many jobs have each, and how many of those are waived.
    causes: Vec<(Cause, u64, u64)>,
    cause_cursor: Cursor,
    anchor: Anchor,
    /// Whether the cursor goes to the anchor when the next window arrives, rather than staying on its job.
    pub is_jumping: bool,
    window: Load<JobWindow>,
    cursor: Cursor,
    marks: BTreeSet<i64>,
    marks_shown: usize,
    asked: Asked<(JobSelection, Anchor, usize)>,
}

struct Answer {
    causes: Vec<(Cause, u64, u64)>,
    cause: Option<Cause>,
    window: JobWindow,
    marks: BTreeSet<i64>,
    marks_shown: usize,
}

impl Queue {
    fn current(&self) -> Option<&JobDetail> {
        self.window.ready()?.jobs.get(self.cursor.at)
    }

    fn selected(&self) -> JobSelection {
        let state = if self.is_triage { Some(JobState::Error) } else { self.selection.state };
        JobSelection { state, cause: self.selection.cause.filter(|_| self.is_triage), ..self.selection.clone() }
    }

    fn jump(&mut self, anchor: Anchor) {
        (self.anchor, self.is_jumping, self.asked) = (anchor, true, Asked::default());
    }

    fn select(&mut self, change: impl FnOnce(&mut JobSelection)) {
        change(&mut self.selection);
        self.jump(if self.is_triage || self.selected() != JobSelection::default() { FIRST } else { Anchor::Live });
    }

    pub fn step(&mut self, step: Step) {
        if let Step::To(click) = step {
            self.is_on_causes = self.is_triage && self.cause_cursor.area.contains(click);
        }
        if self.is_on_causes {
            self.cause_cursor.step(step, self.causes.len());
            let cause = self.causes.get(self.cause_cursor.at).map(|(cause, ..)| *cause);
            return self.select(|selection| selection.cause = cause);
        }
        let Some(window) = self.window.ready() else { return };
        match step {
            Step::First => self.jump(FIRST),
            Step::Last => self.jump(LAST),
            _ => {
                self.cursor.step(step, window.jobs.len());
                let (above, below) = (self.cursor.at, window.jobs.len() - self.cursor.at);
                let is_near_edge = window.has_earlier && above < MARGIN || window.has_later && below < MARGIN;
                if let Some(job) =
                    self.current().filter(|_| is_near_edge || [Anchor::Live, LAST].contains(&self.anchor))
                {
                    (self.anchor, self.is_jumping) = (Anchor::Job(job.id), false);
                }
            }
        }
    }

    pub fn switch_pane(&mut self) {
        self.is_on_causes = self.is_triage && !self.is_on_causes;
    }

    fn take(&mut self, answer: Answer) {
        let Answer { causes, cause, window, marks, marks_shown } = answer;
        let follows =
            std::mem::take(&mut self.is_jumping) || self.anchor == Anchor::Live || cause != self.selected().cause;
        let at = match self.current().filter(|_| !follows) {
            Some(current) => window.jobs.partition_point(|job| job.id < current.id),
            None => window.anchor,
        };
        self.cursor.follow(at.min(window.jobs.len().saturating_sub(1)));
        if self.anchor == Anchor::Live {
            self.cursor.centre();
        }
        self.cause_cursor.at = causes.iter().position(|(own, ..)| Some(*own) == cause).unwrap_or(0);
        (self.causes, self.selection.cause, self.window) = (causes, cause, Load::Ready(window));
        (self.marks, self.marks_shown) = (marks, marks_shown);
    }
}

pub fn ask(app: &mut App) {
    let is_typing = app.prompt().is_some();
    let queue = &mut app.queue;
    let (mut selection, anchor, is_triage) = (queue.selected(), queue.anchor, queue.is_triage);
    let key = (selection.clone(), anchor, queue.marks.len());
    if queue.asked.need(&key, app.overview.generation, app.service.is_busy(Slot::Jobs)).is_none() {
        return;
    }
    let marks: Vec<i64> = queue.marks.iter().copied().collect();
    let read = move |archive: &Archive| {
        let causes = if is_triage { archive.causes(&selection)? } else { Vec::new() };
        let known = causes.iter().find(|(cause, ..)| Some(*cause) == selection.cause);
        selection.cause = known.or(causes.first()).map(|(cause, ..)| *cause);
        let marked =
            |selection| if marks.is_empty() { Ok(Vec::new()) } else { archive.error_ids(selection, marks.clone()) };
        let everything = JobSelection::default();
        let (marks_shown, marks) = (marked(&selection)?.len(), marked(&everything)?.into_iter().collect());
        Ok(Answer {
            window: archive.jobs_around(&selection, anchor)?,
            causes,
            cause: selection.cause,
            marks,
            marks_shown,
        })
    };
    let delay = if is_typing { TYPING_PAUSE } else { Duration::ZERO };
    app.service.ask_after(delay, Slot::Jobs, read, |app, result: Result<Answer>| match result {
        Ok(answer) => app.queue.take(answer),
        Err(error) => (app.queue.window, app.queue.is_jumping) = (Err(error).into(), false),
    });
}

pub fn toggle_errors(app: &mut App) {
    let queue = &mut app.queue;
    (queue.is_triage, queue.is_on_causes) = (!queue.is_triage, !queue.is_triage);
    queue.window = Load::Loading;
    queue.select(|_| {});
}

pub fn errors_of(app: &mut App, mailbox: String) {
    app.queue =
        Queue { selection: JobSelection { mailbox: Some(mailbox), ..JobSelection::default() }, ..Queue::default() };
    toggle_errors(app);
    app.show(Screen::Queue);
}

pub fn follow(app: &mut App) {
    if app.queue.is_triage {
        toggle_errors(app);
    }
    app.queue.jump(Anchor::Live);
}

pub fn filter(app: &mut App) {
    let narrow = |app: &mut App, text: &str| app.queue.select(|selection| selection.words = text.to_owned());
    let prompt = Prompt::filter(&app.queue.selection.words, narrow);
    app.open(prompt.with_hint("Words of the mailbox, folder, place or message"));
}

pub fn choose_state(app: &mut App) {
    let entry = |state: Option<JobState>| {
        let choose = move |app: &mut App| {
            (app.queue.is_triage, app.queue.is_on_causes) = (false, false);
            app.queue.select(|selection| selection.state = state);
        };
        Entry::new(vec![state.map_or(Line::plain("Any state"), view::state)], choose)
            .marked(state == app.queue.selected().state)
    };
    let menu = Menu::new("State", [None].into_iter().chain(JobState::VARIANTS.iter().copied().map(Some)).map(entry));
    app.open(menu);
}

pub fn choose_mailbox(app: &mut App) {
    let entry = |name: Option<String>| {
        let (label, is_own) =
            (Line::plain(name.as_deref().unwrap_or("Any mailbox")), name == app.queue.selection.mailbox);
        Entry::new(vec![label], move |app| app.queue.select(|selection| selection.mailbox = name.clone()))
            .marked(is_own)
    };
    let names = app.overview.mailboxes.iter().map(|mailbox| Some(mailbox.name.clone()));
    let menu = Menu::new("Mailbox", [None].into_iter().chain(names).map(entry));
    app.open(menu);
}

pub fn open(app: &mut App) {
    let Some(job) = app.queue.current().cloned().filter(|_| !app.queue.is_on_causes) else {
        return app.queue.is_on_causes = false;
    };
    match &job.record {
        Some(id) => mail::look_up(app, &format!("family:{id}")),
        None => sheet::open(app, &format!("Job {}", job.id), view::details(app, &job)),
    }
}

pub fn copy(app: &mut App) {
    let Some(job) = app.queue.current() else { return app.notices.warn("No job is chosen") };
    let rows = view::details(app, job).into_iter().map(|(label, value)| format!("{label}: {}\n", value.text()));
    let what = format!("job {}", job.id);
    app.copy(&what, &rows.fold(format!("Job: {}\n", job.id), |text, row| text + &row));
}

pub fn back(app: &mut App) {
    let queue = &mut app.queue;
    match queue.selection.clone() {
        JobSelection { words, .. } if !words.is_empty() => queue.select(|selection| selection.words.clear()),
        _ if !queue.marks.is_empty() => queue.marks.clear(),
        _ if queue.is_triage && !queue.is_on_causes => queue.is_on_causes = true,
        JobSelection { mailbox: Some(_), .. } => queue.select(|selection| selection.mailbox = None),
        _ if queue.is_triage => toggle_errors(app),
        _ => queue.select(|selection| selection.state = None),
    }
}

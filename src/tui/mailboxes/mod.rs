//! The admin's screen: every mailbox with its runState and verdict.

pub mod actions;
pub mod adding;
pub mod report;
mod view;

use std::collections::BTreeSet;

use strum::VariantArray;

pub use view::{draw, verdict};

use super::App;
use super::overlay::{Entry, Menu, Prompt};
use super::service::{Asked, Slot};
use super::widgets::{Cursor, Step};
use crate::render::styled::Line;
use crate::store::catalog::Mailbox;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "camelCase")]
enum Order {
    #[default]
    Name,
    RunState,
    Verdict,
    Errors,
    Items,
    Size,
    Checked,
}

#[derive(Default)]
pub struct Mailboxes {
    /// Those that the filter lets through, in order.
    rows: Vec<Mailbox>,
    cursor: Cursor,
    /// A mailbox that was just added, and gets the cursor when it appears.
    awaited: Option<String>,
    marks: BTreeSet<i64>,
    filter: String,
    order: Order,
    /// A mailbox's id, and where its mail comes from.
    sources: (i64, Vec<String>),
    asked: Asked<i64>,
    pub report: Option<report::ReportView>,
}

impl Mailboxes {
    pub fn current(&self) -> Option<&Mailbox> {
        self.rows.get(self.cursor.at)
    }

    pub fn step(&mut self, step: Step) {
        match &mut self.report {
            Some(report) => report.pager.step(step),
            None => self.cursor.step(step, self.rows.len()),
        }
    }
}

/// Filters and sorts anew. The cursor stays on its mailbox.
pub fn arrange(app: &mut App) {
    let (screen, all) = (&mut app.mailboxes, &app.overview.mailboxes);
    let (current, sought) = (screen.current().map(|mailbox| mailbox.id), screen.filter.to_lowercase());
    let matches = |mailbox: &&Mailbox| {
        let Mailbox { name, run_state, policy, .. } = mailbox;
        let text = || format!("{name} {run_state} {} {}", mailbox.verdict(), policy.as_deref().unwrap_or_default());
        sought.split_whitespace().all(|word| text().to_lowercase().contains(word))
    };
    screen.rows = all.iter().filter(matches).cloned().collect();
    let rank = |mailbox: &Mailbox| match screen.order {
        Order::Name => 0,
        Order::RunState => mailbox.run_state as i64,
        Order::Verdict => mailbox.safe_to_delete.into(),
        Order::Errors => -((mailbox.counts.error + mailbox.gaps) as i64),
        Order::Items => -(mailbox.counts.source as i64),
        Order::Size => -(mailbox.bytes as i64),
        Order::Checked => -mailbox.checked_at.map_or(0, |time| time.unix()),
    };
    screen.rows.sort_by_cached_key(|mailbox| (rank(mailbox), mailbox.name.to_lowercase()));
    screen.marks.retain(|id| all.iter().any(|mailbox| mailbox.id == *id));
    let awaited = screen.rows.iter().position(|mailbox| Some(&mailbox.name) == screen.awaited.as_ref());
    screen.awaited.take_if(|_| awaited.is_some());
    let at = awaited.or(screen.rows.iter().position(|mailbox| Some(mailbox.id) == current));
    screen.cursor.follow(at.unwrap_or(screen.cursor.at.min(screen.rows.len().saturating_sub(1))));
}

pub fn ask(app: &mut App) {
    report::ask(app);
    let Some(id) = app.mailboxes.current().map(|mailbox| mailbox.id) else { return };
    if app.mailboxes.asked.need(&id, app.overview.slow_generation, app.service.is_busy(Slot::Sources)).is_some() {
        app.service.ask(
            Slot::Sources,
            move |archive| Ok(archive.catalog()?.sources(id)?.iter().map(|own| own.location.to_string()).collect()),
            move |app, result| app.mailboxes.sources = (id, app.notices.unless_failed(result).unwrap_or_default()),
        );
    }
}

pub fn none(app: &App) -> Option<&'static str> {
    app.mailboxes.current().is_none().then_some("no mailbox is chosen")
}

/// What a command acts on: the marked mailboxes, or else the one at the cursor.
fn targets(app: &App) -> Vec<&Mailbox> {
    let marks = &app.mailboxes.marks;
    let marked = app.overview.mailboxes.iter().filter(|mailbox| marks.contains(&mailbox.id));
    marked.chain(app.mailboxes.current().filter(|_| marks.is_empty())).collect()
}

pub fn mark(app: &mut App) {
    let screen = &mut app.mailboxes;
    if let Some(id) = screen.current().map(|mailbox| mailbox.id) {
        screen.marks = &screen.marks ^ &BTreeSet::from([id]);
        screen.step(Step::Rows(1));
    }
}

pub fn mark_all(app: &mut App) {
    app.mailboxes.marks.extend(app.mailboxes.rows.iter().map(|mailbox| mailbox.id));
}

pub fn filter(app: &mut App) {
    let prompt = Prompt::filter(&app.mailboxes.filter, set_filter);
    app.open(prompt.with_hint("Words of the name, runState, verdict or policy"));
}

fn set_filter(app: &mut App, text: &str) {
    app.mailboxes.filter = text.to_owned();
    arrange(app);
}

pub fn sort(app: &mut App) {
    let entry = |&order: &Order| {
        let choose = move |app: &mut App| {
            app.mailboxes.order = order;
            arrange(app);
        };
        Entry::new(vec![Line::plain(order.to_string())], choose).marked(order == app.mailboxes.order)
    };
    let menu = Menu::new("Sort by", Order::VARIANTS.iter().map(entry));
    app.open(menu);
}

pub fn back(app: &mut App) {
    match &mut app.mailboxes.report {
        Some(report) if !report.pager.sought.is_empty() => report.pager.sought.clear(),
        Some(_) => app.mailboxes.report = None,
        None if !app.mailboxes.filter.is_empty() => set_filter(app, ""),
        None => app.mailboxes.marks.clear(),
    }
}

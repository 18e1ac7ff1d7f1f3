//! Reviewing on the mail screen: marks, tags, notes, threads, saved searches and exports.

pub mod exporting;
pub mod narrowing;
pub mod tagging;
pub mod terms;
pub mod threads;

use std::collections::BTreeSet;

use super::App;
use super::mail::columns::Shown;
use super::service::{Asked, Slot};
use super::widgets::Step;
use crate::engine::{Archive, TagCount};

#[derive(Default)]
pub struct Review {
    /// Record numbers. They last through a new search, so that one tag or export can gather from several.
    pub marks: BTreeSet<u64>,
    pub tags: Vec<TagCount>,
    pub export: exporting::Export,
    has_shown_tags: bool,
    asked: Asked<()>,
}

pub fn ask(app: &mut App) {
    if app.review.asked.need(&(), app.overview.slow_generation, app.service.is_busy(Slot::Tags)).is_none() {
        return;
    }
    app.service.ask(Slot::Tags, Archive::tags, |app, result| {
        app.review.tags = app.notices.unless_failed(result).unwrap_or_default();
        // The column costs room, so it comes only with the first tag.
        let is_first = !app.review.tags.is_empty() && !std::mem::replace(&mut app.review.has_shown_tags, true);
        if is_first && !app.mail.list.columns.contains(&Shown::Tags) {
            app.mail.list.flip_column(Shown::Tags);
        }
    });
}

pub fn mark(app: &mut App) {
    let Some(number) = app.mail.list.current() else { return };
    if !app.review.marks.remove(&number) {
        app.review.marks.insert(number);
    }
    app.mail.step_list(Step::Rows(1));
}

/// The marked records, or else the one in the preview. Acting on marks clears them.
fn take_chosen(app: &mut App) -> Vec<u64> {
    let marks = std::mem::take(&mut app.review.marks);
    if marks.is_empty() { Vec::from_iter(app.mail.shown()) } else { Vec::from_iter(marks) }
}

pub fn none(app: &App) -> Option<&'static str> {
    super::mail::none(app).filter(|_| app.review.marks.is_empty())
}

pub fn empty(app: &App) -> Option<&'static str> {
    (app.mail.list.total() == 0 && app.review.marks.is_empty()).then_some("the list is empty")
}

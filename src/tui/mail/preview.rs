//! The record at the cursor, laid out for the pane's width.

use anyhow::{Context, Result};

use crate::engine::Archive;
use crate::formats::Body;
use crate::model::{Record, byte_size};
use crate::query::Query;
use crate::render::styled::{self, LONGEST_TEXT, Line, look};
use crate::store::catalog::StoredRecord;
use crate::tui::App;
use crate::tui::service::{Asked, Load, Slot};
use crate::tui::widgets::{Pager, Step};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display)]
pub enum View {
    #[default]
    #[strum(to_string = "Preview")]
    Body,
    #[strum(to_string = "All fields")]
    Fields,
    #[strum(to_string = "Raw source")]
    Raw,
    #[strum(to_string = "Indexed text")]
    Text,
}

pub struct Page {
    pub number: u64,
    pub view: View,
    pub record: Record,
    /// What the frame says about the body, where no mail can say it.
    pub note: String,
}

#[derive(Default)]
pub struct Preview {
    pub view: View,
    /// The listed record, and the member of its family that is shown instead.
    pub opened: Option<(u64, u64)>,
    pub page: Load<Page>,
    pub pager: Pager,
    asked: Asked<(u64, View, u16, Query)>,
}

pub fn ask(app: &mut App) {
    let mail = &mut app.mail;
    let (Some(number), Some(found)) = (mail.shown(), mail.list.found.ready()) else { return };
    let (view, width, query) = (mail.preview.view, mail.preview.pager.area.width, found.query.clone());
    // A record does not change, but its mailbox and folders may. That is not worth a new layout during a run.
    let is_busy = app.service.is_busy(Slot::Preview) || !app.overview.runs.is_empty();
    let key = (number, view, width, query.clone());
    if width == 0 || mail.preview.asked.need(&key, app.overview.slow_generation, is_busy).is_none() {
        return;
    }
    let is_shown = mail.preview.page.ready().is_some_and(|page| (page.number, page.view) == (number, view));
    let read = move |archive: &Archive| {
        let stored = numbered(archive, number)?;
        if !is_shown {
            archive.log_view(&stored.record.id, &view.to_string().to_lowercase())?;
        }
        let (mut lines, note) = lay_out(archive, &stored, view, width.into())?;
        let hits = styled::highlight(&mut lines, &query);
        Ok((Page { number, view, record: stored.record, note }, lines, hits))
    };
    app.service.ask(Slot::Preview, read, move |app, result| {
        let preview = &mut app.mail.preview;
        if preview.page.ready().is_none_or(|page| (page.number, page.view) != (number, view)) {
            preview.pager.step(Step::First);
        }
        let keep_lines = |(page, lines, hits)| {
            (preview.pager.lines, preview.pager.hits) = (lines, hits);
            page
        };
        preview.page = result.map(keep_lines).into();
    });
}

pub fn numbered(archive: &Archive, number: u64) -> Result<StoredRecord> {
    archive.records(&[number])?.pop().context("this record is no longer in the archive")
}

fn lay_out(archive: &Archive, stored: &StoredRecord, view: View, width: usize) -> Result<(Vec<Line>, String)> {
    let (record, zone) = (&stored.record, &archive.config().timezone);
    let cut_off = |shown: usize| format!("only the first {}; w saves all", byte_size(shown as u64));
    let review = || {
        let rows = archive.review_lines(stored)?.into_iter();
        anyhow::Ok(rows.map(|(label, text)| (label, Line::new(text, look::ACCENT))).collect::<Vec<_>>())
    };
    let mut body = match view {
        View::Fields => {
            let review = styled::labelled(&review()?, width, usize::MAX);
            return Ok(([review, styled::fields(record, zone, width)].concat(), String::new()));
        }
        View::Raw => {
            let bytes = archive.original(stored)?;
            let (lines, shown) = styled::source(&bytes, &record.file_type, width);
            return Ok((lines, if shown < bytes.len() { cut_off(shown) } else { String::new() }));
        }
        View::Text => Body { text: archive.text(stored)?, ..Body::default() },
        View::Body => archive.body(stored)?,
    };
    let mut note = String::new();
    for text in [&mut body.text].into_iter().chain(&mut body.html).filter(|text| text.len() > LONGEST_TEXT) {
        text.truncate(text.floor_char_boundary(LONGEST_TEXT));
        note = cut_off(LONGEST_TEXT);
    }
    let body = styled::body(&body, width);
    if body.is_empty() {
        note = if stored.family.clone().count() > 1 { "no text; t shows the family" } else { "no text" }.to_owned();
    }
    let mut lines = styled::preview_heading(record, review()?, zone, width);
    lines.push(Line::new("─".repeat(width), look::FAINT));
    lines.extend(body);
    Ok((lines, note))
}

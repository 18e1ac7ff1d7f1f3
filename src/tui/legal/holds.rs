//! Legal holds: adding and releasing them, and seeing what they keep.

use anyhow::Result;
use ratatui::layout::Rect;

use super::{MOST_ROWS, Page, item_cells, open_in_mail};
use crate::engine::{Archive, Holding};
use crate::model::{Record, plural, thousands};
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::canvas::Canvas;
use crate::tui::overlay::{Entry, Menu, Prompt};
use crate::tui::service::{Asked, Load, Slot};
use crate::tui::widgets::{Column, Cursor, Step, Table, count};

#[derive(Default)]
pub struct Holds {
    rows: Load<Vec<Holding>>,
    cursor: Cursor,
    asked: Asked<()>,
}

impl Holds {
    pub fn step(&mut self, step: Step) {
        self.cursor.step(step, self.rows.ready().map_or(0, Vec::len));
    }

    fn current(&self) -> Option<&Holding> {
        self.rows.ready()?.get(self.cursor.at)
    }
}

pub fn ask(app: &mut App) {
    if app.legal.holds.asked.need(&(), app.overview.slow_generation, app.service.is_busy(Slot::Holds)).is_some() {
        app.service.ask(Slot::Holds, Archive::holds, |app, result| app.legal.holds.rows = result.into());
    }
}

pub fn none(app: &App) -> Option<&'static str> {
    app.legal.holds.current().is_none().then_some("no hold is chosen")
}

/// Asks for the name, and then for the query, which starts as `query`.
pub fn add(app: &mut App, query: String) {
    let named = move |app: &mut App, name: String| {
        let add = move |app: &mut App, query: String| {
            let work = move |archive: &Archive| archive.add_hold(&name, &query).map(|added| added.announcement());
            app.change_then(work, |app| super::show(app, Page::Holds));
        };
        let prompt = Prompt::new("Query to hold", add).with_text(&query).required();
        app.open(prompt.with_hint("The family of every record that matches, now or later, is kept"));
    };
    app.open(Prompt::new("Name of the hold", named).required());
}

pub fn release(app: &mut App) {
    let Some(holding) = app.legal.holds.current() else { return };
    let (name, items) = (holding.hold.name.clone(), plural(holding.count(), "item"));
    let intro = vec![
        Line::plain(format!("It holds {items}, which can then be erased.")),
        Line::plain("A GDPR job's next run removes those that have left their source."),
    ];
    let question = Menu::question(&format!("Release {name}?"), intro).choice("Release", move |app| {
        let name = name.clone();
        app.change(move |archive| archive.release_hold(&name).map(|_| format!("Released {name}")));
    });
    app.open(question);
}

pub fn items(app: &mut App) {
    let Some(name) = app.legal.holds.current().map(|holding| holding.hold.name.clone()) else { return };
    let read = move |archive: &Archive| -> Result<_> {
        let (held, mut items) = (archive.held_items(&name)?, Vec::new());
        for &(number, has_left) in held.iter().take(MOST_ROWS) {
            items.extend(archive.records(&[number])?.pop().map(|stored| (stored.record, has_left)));
        }
        let part = if held.len() > MOST_ROWS {
            format!("the first {} of ", thousands(MOST_ROWS as u64))
        } else {
            String::new()
        };
        Ok((format!("{name}: {part}{}", plural(held.len() as u64, "item")), items))
    };
    app.prepare(read, |app, (title, items)| {
        let entry = |(record, has_left): (Record, bool)| {
            let mark = Line::new(if has_left { "left its source" } else { "" }, look::WARNING);
            Entry::new([item_cells(app, &record), vec![mark]].concat(), move |app| open_in_mail(app, &record.id))
        };
        let menu = Menu::new(&title, items.into_iter().map(entry)).elastic(2);
        app.open(menu);
    });
}

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let Holds { rows, cursor, .. } = &mut app.legal.holds;
    let position = cursor.position(rows.ready().map_or(0, Vec::len));
    let inside = canvas.pane(area, &Line::plain("Legal holds"), &position, true);
    let Some(rows) = canvas.loaded(inside, rows) else { return };
    if rows.is_empty() {
        let what = Line::faint("A hold keeps what its query matches from every erasure.");
        return canvas.message(inside, &[Line::plain("There is no hold. Press a to add one."), what]);
    }
    let columns = [
        Column::new("Hold", 14).growing(1),
        Column::number("Items", 9),
        Column::new("Since", 10).minor(2),
        Column::new("By", 8).minor(3),
        Column::new("Query", 12).growing(5).minor(1),
    ];
    Table { columns: &columns, length: rows.len(), is_focused: true }.draw(canvas, inside, cursor, |at| {
        let hold = &rows[at].hold;
        let since = Line::plain(hold.since.day_in(&app.zone));
        vec![
            Line::plain(&hold.name),
            count(rows[at].count(), look::PLAIN),
            since,
            Line::plain(&hold.by),
            Line::plain(&hold.query),
        ]
        .into()
    });
}

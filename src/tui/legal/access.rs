//! An access request: the person's items by mailbox, and one by one.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{MOST_ROWS, erasing, holds, item_cells, open_in_mail};
use crate::engine::{AccessAnswer, Archive, MailboxAnswer, Relation};
use crate::model::{Record, plural, thousands};
use crate::render::styled::{Line, look};
use crate::tui::canvas::Canvas;
use crate::tui::overlay::{Prompt, sheet};
use crate::tui::widgets::{Column, Cursor, Step, Table};
use crate::tui::{App, mail};

#[derive(Default)]
pub struct Access {
    /// As typed.
    person: String,
    answer: Option<AccessAnswer>,
    items: Vec<(Relation, Record)>,
    cursor: Cursor,
}

impl Access {
    pub fn step(&mut self, step: Step) {
        self.cursor.step(step, self.items.len());
    }
}

pub fn none(app: &App) -> Option<&'static str> {
    app.legal.access.answer.is_none().then_some("no request was made")
}

pub fn request(app: &mut App) {
    let submit = |app: &mut App, person: String| {
        let identities = [person.clone()];
        let read = move |archive: &Archive| {
            let (answer, mut items) = (archive.access_request(&identities)?, Vec::new());
            for &(number, relation) in answer.items.iter().take(MOST_ROWS) {
                items.extend(archive.records(&[number])?.pop().map(|stored| (relation, stored.record)));
            }
            Ok((answer, items))
        };
        app.prepare(read, |app, (answer, items)| {
            app.legal.access = Access { person, answer: Some(answer), items, cursor: Cursor::default() };
        });
    };
    let prompt = Prompt::new("Person", submit).with_text(&app.legal.access.person).required();
    app.open(prompt.with_hint("Names and addresses, with ; between them: Ada Lee; ada@example.org"));
}

fn query(app: &App) -> String {
    app.legal.access.answer.as_ref().map(|answer| answer.query.clone()).unwrap_or_default()
}

pub fn open(app: &mut App) {
    let Access { items, cursor, .. } = &app.legal.access;
    match items.get(cursor.at) {
        Some((_, record)) => open_in_mail(app, &record.id.clone()),
        None => request(app),
    }
}

pub fn browse(app: &mut App) {
    mail::look_up(app, &query(app));
}

pub fn hold(app: &mut App) {
    holds::add(app, query(app));
}

pub fn erase(app: &mut App) {
    erasing::ask_for_query(app, &query(app));
}

pub fn copy(app: &mut App) {
    app.copy("the query", &query(app));
}

/// Every mailbox, also those for which the page has no room.
pub fn mailboxes(app: &mut App) {
    let row = |own: &MailboxAnswer| {
        let counts = format!("{}: {} from, {} to, {} about", own.kind(), own.from, own.to, own.about);
        let unsearched =
            Some(own.unsearched()).filter(|text| !text.is_empty()).map(|text| format!("; not searched: {text}"));
        (own.mailbox.name.clone(), Line::plain(counts).and(unsearched.unwrap_or_default(), look::WARNING))
    };
    let rows = app.legal.access.answer.iter().flat_map(|answer| &answer.mailboxes).map(row).collect();
    sheet::open(app, "The request's mailboxes", rows);
}

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let Some(answer) = &app.legal.access.answer else {
        let inside = canvas.pane(area, &Line::plain("Access request"), &Line::default(), true);
        let press =
            Line::plain("Press ").and("/", look::HEADING).and(" and give a person's names and addresses.", look::PLAIN);
        let what = Line::faint("It lists what is from, to or about them, and what could not be searched.");
        return canvas.message(inside, &[press, what]);
    };
    let height = (answer.mailboxes.len().min(100) as u16 + 3).min(area.height / 2);
    let [above, below] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    draw_mailboxes(&app.legal.access.person, answer, canvas, above);

    let (total, length) = (answer.items.len(), app.legal.access.items.len());
    let mut cursor = app.legal.access.cursor.clone();
    let inside = canvas.pane(below, &Line::plain(plural(total as u64, "item")), &cursor.position(length), true);
    if length < total {
        canvas
            .footnote(below, &Line::new(format!("the first {}; b shows all", thousands(length as u64)), look::WARNING));
    }
    if length == 0 {
        return canvas.message(inside, &[Line::faint("Nothing that could be searched names this person.")]);
    }
    let columns = [
        Column::new("Is", 5),
        Column::new("Date", 10).minor(2),
        Column::new("Mailbox", 12).growing(1).minor(1),
        Column::new("Subject", 20).growing(4),
    ];
    Table { columns: &columns, length, is_focused: true }.draw(canvas, inside, &mut cursor, |at| {
        let (relation, record) = &app.legal.access.items[at];
        [vec![Line::new(relation.to_string(), look::ACCENT)], item_cells(app, record)].concat().into()
    });
    app.legal.access.cursor = cursor;
}

fn draw_mailboxes(person: &str, answer: &AccessAnswer, canvas: &mut Canvas, area: Rect) {
    let length = answer.mailboxes.len();
    let inside =
        canvas.pane(area, &Line::new(person, look::STRONG), &Line::plain(plural(length as u64, "mailbox")), false);
    if answer.unindexed > 0 {
        canvas.footnote(
            area,
            &Line::new(format!("{} not indexed yet", plural(answer.unindexed, "record")), look::WARNING),
        );
    } else if length >= inside.height.into() && length > 0 {
        canvas.footnote(area, &Line::new("m lists all", look::WARNING));
    }
    let columns = [
        Column::new("Mailbox", 12).growing(1),
        Column::new("Kind", 8).minor(2),
        Column::number("From", 6),
        Column::number("To", 6),
        Column::number("About", 6),
        Column::new("Not searched", 20).growing(3).minor(1),
    ];
    Table { columns: &columns, length, is_focused: false }.draw(canvas, inside, &mut Cursor::default(), |at| {
        let style = |column| if column + 1 == columns.len() { look::WARNING } else { look::PLAIN };
        let cells = answer.mailboxes[at].row().into_iter().enumerate();
        cells.map(|(column, text)| Line::new(text, style(column))).collect::<Vec<_>>().into()
    });
}

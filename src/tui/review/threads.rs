//! A conversation as a tree to choose from.

use crate::engine::{Archive, ThreadLine};
use crate::model::Field;
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::mail::{look_up, numbered};
use crate::tui::overlay::{Entry, Menu};

pub fn show(app: &mut App) {
    let Some(shown) = app.mail.shown() else { return };
    let read = move |archive: &Archive| {
        let id = numbered(archive, shown)?.record.id;
        Ok((archive.thread(&id)?, id))
    };
    app.prepare(read, move |app, (lines, id)| {
        let entry = |ThreadLine { stored, branch, .. }: ThreadLine| {
            let (record, fields) = (&stored.record, &stored.record.fields);
            let sender = fields.sender().map_or("", |party| party.display_name());
            let cells = vec![
                Line::plain(fields.time(Field::DocDate).map(|time| time.minute_in(&app.zone)).unwrap_or_default()),
                Line::faint(&record.mailbox).cut(12),
                Line::plain(sender).cut(16),
                Line::faint(branch).and(record.title().unwrap_or("(no subject)"), look::PLAIN),
            ];
            Entry::new(cells, move |app| app.mail.open_beside(stored.number)).marked(stored.number == shown)
        };
        let list = ["", "", "", "List them all, to tag or export"].map(Line::faint).into();
        let list = Entry::new(list, move |app| look_up(app, &format!("thread:{id}")));
        let menu = Menu::new("Thread: Enter opens a message", lines.into_iter().map(entry).chain([list]));
        app.open(menu);
    });
}

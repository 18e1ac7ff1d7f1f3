//! Labelled texts that are only read: a job's details, or the notices so far.

use ratatui::layout::Rect;

use super::Overlay;
use crate::render::styled::{Line, labelled};
use crate::tui::App;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::widgets::Pager;

pub struct Sheet {
    title: String,
    rows: Vec<(String, Line)>,
    pub pager: Pager,
}

pub fn open(app: &mut App, title: &str, rows: Vec<(impl Into<String>, Line)>) {
    let rows = rows.into_iter().map(|(label, line)| (label.into(), line)).collect();
    app.open(Overlay::Sheet(Sheet { title: title.to_owned(), rows, pager: Pager::default() }));
}

pub fn notices(app: &mut App) {
    let rows: Vec<_> =
        app.notices.log.iter().rev().map(|(time, line)| (time.format("%H:%M:%S", &app.zone), line.clone())).collect();
    open(app, if rows.is_empty() { "No messages yet" } else { "Messages, newest first" }, rows);
}

impl Sheet {
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let inside = inset(canvas.pane(area, &Line::plain(&self.title), &Line::default(), true));
        if self.pager.area != inside {
            let rows: Vec<_> = self.rows.iter().map(|(label, line)| (label.as_str(), line.clone())).collect();
            self.pager.lines = labelled(&rows, inside.width.into(), usize::MAX);
        }
        self.pager.draw(canvas, inside);
        canvas.footnote(area, &self.pager.position());
    }
}

//! Drawing the servers and the form.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::canvas::Canvas;
use crate::tui::widgets::{Column, Row, Table};

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let screen = &mut app.servers;
    let [list, form] = Layout::horizontal([Length((area.width / 4).min(30)), Fill(1)]).areas(area);
    let inside = canvas.pane(list, &Line::plain("Servers"), &Line::default(), !screen.is_in_form);
    let columns = [Column::new("", 1).growing(1), Column::new("", 5)];
    let table = Table { columns: &columns, length: screen.drafts.len(), is_focused: !screen.is_in_form };
    table.draw(canvas, inside, &mut screen.cursor, |at| {
        let draft = &screen.drafts[at];
        Row { cells: vec![Line::plain(&draft.name), Line::faint(draft.value("kind"))], is_marked: draft.is_changed() }
    });

    let Some(draft) = screen.drafts.get(screen.cursor.at) else {
        let inside = canvas.pane(form, &Line::default(), &Line::default(), false);
        let start = Line::plain("Press ").and("a", look::HEADING).and(" to add one.", look::PLAIN);
        return canvas.message(inside, &[Line::plain("Live mailboxes are archived from a server."), start]);
    };
    let note = Line::new(if draft.is_changed() { "not saved" } else { "" }, look::WARNING);
    let inside = canvas.pane(form, &Line::new(&draft.name, look::STRONG), &note, screen.is_in_form);
    let (rows, columns) = (draft.rows(), [Column::new("", 18), Column::new("", 1).growing(1)]);
    let table = Table { columns: &columns, length: rows.len(), is_focused: screen.is_in_form };
    table.draw(canvas, inside, &mut screen.row, |at| {
        let (key, help) = rows[at];
        match draft.value(key) {
            "" => vec![Line::plain(key), Line::faint(help)].into(),
            value => vec![Line::new(key, look::STRONG), Line::new(value, look::ACCENT)].into(),
        }
    });
}

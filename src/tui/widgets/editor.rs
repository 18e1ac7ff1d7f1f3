//! A text field. tui-textarea does the editing; it is drawn here, because a completed folder name is mail's text.

use crossterm::event::KeyEvent;
use ratatui::layout::{Position, Rect};
use tui_textarea::{CursorMove, DataCursor, TextArea};

use super::Cursor;
use crate::render::styled::{Line, look};
use crate::tui::canvas::Canvas;
use crate::tui::keys;

#[derive(Debug)]
pub struct Editor {
    area: TextArea<'static>,
    pub rows: Cursor,
}

impl Editor {
    /// With the caret at the end.
    pub fn new(text: &str) -> Editor {
        let mut area = TextArea::new(with_line_feeds(text).split('\n').map(str::to_owned).collect());
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Editor { area, rows: Cursor::default() }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn lines(&self) -> &[String] {
        self.area.lines()
    }

    pub fn row(&self) -> usize {
        self.area.cursor().0
    }

    pub fn before_caret(&self) -> String {
        let DataCursor(row, column) = self.area.cursor();
        self.lines()[row].chars().take(column).collect()
    }

    /// Whether the text changed.
    pub fn press(&mut self, key: KeyEvent) -> bool {
        match keys::name(key).as_str() {
            "PgUp" | "PgDn" => {
                let step = if keys::name(key) == "PgUp" { CursorMove::Up } else { CursorMove::Down };
                (0..self.rows.area.height).for_each(|_| self.area.move_cursor(step));
                false
            }
            _ => self.area.input(key),
        }
    }

    pub fn erase_line(&mut self) -> bool {
        self.area.cursor().1 > 0 && self.area.delete_line_by_head()
    }

    pub fn undo(&mut self) -> bool {
        self.area.undo()
    }

    pub fn redo(&mut self) -> bool {
        self.area.redo()
    }

    pub fn insert(&mut self, text: &str) -> bool {
        self.area.insert_str(with_line_feeds(text))
    }

    /// Puts `text` in the place of `typed`, which ends at the caret.
    pub fn complete(&mut self, typed: &str, text: &str) {
        typed.chars().for_each(|_| self.area.move_cursor(CursorMove::Back));
        self.area.delete_str(typed.chars().count());
        self.insert(text);
    }

    /// Draws the rows in view as `colour` makes them. Returns the caret's place.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, colour: impl Fn(usize, &str) -> Line) -> Position {
        let spaced = |text: &str| text.replace('\t', " ");
        let caret = Line::plain(spaced(&self.before_caret())).width();
        let skipped = (caret + 2).saturating_sub(area.width.into()).min(caret);
        self.rows.at = self.row();
        let window = self.rows.window(area, self.area.lines().len());
        for (row, place) in window.clone().zip(area.rows()) {
            let text = spaced(&self.lines()[row]);
            let mut line = colour(row, &text);
            if let Some((from, to)) = self.area.selection_range().filter(|(from, to)| (from.0..=to.0).contains(&row)) {
                let offset = |letters| Line::plain(text.chars().take(letters).collect::<String>()).text().len();
                let (start, end) =
                    (if row == from.0 { from.1 } else { 0 }, if row == to.0 { to.1 } else { usize::MAX });
                line.restyle(offset(start)..offset(end), look::SELECTED);
            }
            canvas.line(place, &line.scrolled(skipped));
        }
        Position::new(area.x + (caret - skipped) as u16, area.y + self.row().saturating_sub(window.start) as u16)
    }
}

/// Terminals paste a line break as CR.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

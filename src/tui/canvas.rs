//! Drawing. Text is taken only as a `Line`, and whatever lies outside an area is dropped.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_segmentation::UnicodeSegmentation;

use super::service::Load;
use crate::render::styled::{Line, look};

/// Bytes in one cell. A family emoji has 25; a tower of combining marks has no end.
const LONGEST_GRAPHEME: usize = 40;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    /// Where the terminal's cursor is shown, if a text field has the keys.
    pub caret: Option<Position>,
}

impl Canvas<'_> {
    /// On the first row of `area`.
    pub fn line(&mut self, area: Rect, line: &Line) {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return;
        }
        let mut x = area.x;
        for (text, style) in line.cut(area.width.into()).runs() {
            for grapheme in text.graphemes(true) {
                let grapheme = &grapheme[..grapheme.floor_char_boundary(LONGEST_GRAPHEME)];
                x = self.buffer.set_stringn(x, area.y, grapheme, (area.right() - x).into(), style).0;
            }
        }
    }

    pub fn line_right(&mut self, area: Rect, line: &Line) {
        let width = line.width().min(area.width.into()) as u16;
        self.line(Rect { x: area.right() - width, width, ..area }, line);
    }

    pub fn lines(&mut self, area: Rect, lines: &[Line]) {
        area.rows().zip(lines).for_each(|(row, line)| self.line(row, line));
    }

    /// What a pane says when it has nothing to list.
    pub fn message(&mut self, area: Rect, lines: &[Line]) {
        let area = area.inner(Margin::new(1, 0));
        let lines: Vec<_> = lines.iter().flat_map(|line| line.wrap(area.width.into())).collect();
        let (width, height) = (lines.iter().map(Line::width).max().unwrap_or(0), lines.len());
        self.lines(centred(area, width, height), &lines);
    }

    /// The value, or else the pane says why there is none yet.
    pub fn loaded<'l, T>(&mut self, area: Rect, load: &'l Load<T>) -> Option<&'l T> {
        match load {
            Load::Loading => self.message(area, &[Line::faint("Loading…")]),
            Load::Failed(error) => self.message(area, &[Line::new(error, look::BAD)]),
            Load::Ready(_) => {}
        }
        load.ready()
    }

    /// Gives a row one style, because reverse video over many colours is patchy. Search hits stay marked.
    pub fn select(&mut self, row: Rect) {
        for position in row.intersection(self.buffer.area).positions() {
            let cell = &mut self.buffer[position];
            let hit = if cell.bg == Color::Reset { Modifier::empty() } else { Modifier::UNDERLINED | Modifier::BOLD };
            // Reversed, a bar would read as its opposite.
            if !cell.symbol().starts_with(|symbol| ('▀'..='▓').contains(&symbol)) {
                cell.set_style(Style::reset().patch(look::SELECTED).add_modifier(hit));
            }
        }
    }

    /// A frame with its title on the left and `note` on the right. Returns the inside.
    pub fn pane(&mut self, area: Rect, title: &Line, note: &Line, is_focused: bool) -> Rect {
        let area = area.intersection(self.buffer.area);
        let (kind, style) =
            if is_focused { (BorderType::Thick, look::ACCENT) } else { (BorderType::Plain, look::FAINT) };
        Clear.render(area, self.buffer);
        Block::bordered().border_type(kind).border_style(style).render(area, self.buffer);
        let top = area.inner(Margin::new(1, 0));
        let note = note.cut(usize::from(top.width) * 2 / 3);
        let room = usize::from(top.width).saturating_sub(if note.is_blank() { 2 } else { note.width() + 5 });
        self.line(top, &on_border(&title.cut(room)));
        self.line_right(top, &on_border(&note));
        area.inner(Margin::new(1, 1))
    }

    /// A note on the lower edge of a pane.
    pub fn footnote(&mut self, pane: Rect, note: &Line) {
        let bottom = pane.rows().next_back().unwrap_or_default();
        self.line_right(bottom.inner(Margin::new(1, 0)), &on_border(note));
    }
}

/// Padded, and rid of the border's own style.
fn on_border(line: &Line) -> Line {
    let padded = Line::plain(" ").then(line).and(" ", look::PLAIN);
    let runs = padded.runs().filter(|_| !line.is_blank());
    runs.fold(Line::default(), |line, (text, style)| line.and(text, Style::reset().patch(style)))
}

pub fn centred(area: Rect, width: usize, height: usize) -> Rect {
    let (width, height) = (width.min(area.width.into()) as u16, height.min(area.height.into()) as u16);
    Rect { x: area.x + (area.width - width) / 2, y: area.y + (area.height - height) / 2, width, height }
}

/// With a free cell on either side.
pub fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

//! Rows in columns. Minor columns give way when the pane is narrow.

use ratatui::layout::Rect;

use super::Cursor;
use crate::render::styled::{Line, look};
use crate::tui::canvas::Canvas;

const GUTTER: u16 = 2;
const GAP: u16 = 2;

#[derive(Debug, Clone, Default)]
pub struct Column {
    title: String,
    width: u16,
    /// Its share of the cells that are left over.
    growth: u16,
    is_number: bool,
    is_path: bool,
    /// The higher, the sooner it is dropped. Zero is never dropped.
    minor: usize,
}

impl Column {
    pub fn new(title: impl Into<String>, width: u16) -> Column {
        Column { title: title.into(), width, ..Column::default() }
    }

    pub fn number(title: impl Into<String>, width: u16) -> Column {
        Column { is_number: true, ..Column::new(title, width) }
    }

    pub fn growing(self, growth: u16) -> Column {
        Column { growth, ..self }
    }

    /// It loses its start rather than its end.
    pub fn path(self) -> Column {
        Column { is_path: true, ..self }
    }

    pub fn minor(self, minor: usize) -> Column {
        Column { minor, ..self }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Row {
    pub cells: Vec<Line>,
    pub is_marked: bool,
}

impl From<Vec<Line>> for Row {
    fn from(cells: Vec<Line>) -> Row {
        Row { cells, is_marked: false }
    }
}

pub struct Table<'a> {
    pub columns: &'a [Column],
    pub length: usize,
    pub is_focused: bool,
}

impl Table<'_> {
    /// `row` is asked only for what is in view. There is a row of titles if any column has one.
    pub fn draw(&self, canvas: &mut Canvas, mut area: Rect, cursor: &mut Cursor, row: impl Fn(usize) -> Row) {
        let widths = self.widths(area.width.saturating_sub(GUTTER + 1));
        if self.columns.iter().any(|column| !column.title.is_empty()) && area.height > 1 {
            let titles: Vec<_> = self.columns.iter().map(|column| Line::new(&column.title, look::HEADING)).collect();
            self.draw_cells(canvas, area, &widths, &titles);
            area = Rect { y: area.y + 1, height: area.height - 1, ..area };
        }
        for (at, place) in cursor.window(area, self.length).zip(area.rows()) {
            let Row { cells, is_marked } = row(at);
            let pointer = Line::new(if at == cursor.at { ">" } else { " " }, look::HEADING);
            canvas.line(place, &pointer.and(if is_marked { "*" } else { "" }, look::WARNING.bold()));
            self.draw_cells(canvas, place, &widths, &cells);
            if at == cursor.at && self.is_focused {
                canvas.select(place);
            } else if at == cursor.at {
                canvas.buffer.set_style(place, look::STRONG);
            }
        }
    }

    fn draw_cells(&self, canvas: &mut Canvas, row: Rect, widths: &[u16], cells: &[Line]) {
        let mut x = row.x + GUTTER;
        for ((column, &width), cell) in self.columns.iter().zip(widths).zip(cells).filter(|((_, width), _)| **width > 0)
        {
            let place = Rect { x, width, height: 1, ..row }.intersection(row);
            match column {
                Column { is_number: true, .. } => canvas.line_right(place, cell),
                Column { is_path: true, .. } => canvas.line(place, &cell.cut_start(place.width.into())),
                _ => canvas.line(place, cell),
            }
            x = x.saturating_add(width + GAP);
        }
    }

    /// Zero for a column that is dropped.
    fn widths(&self, room: u16) -> Vec<u16> {
        let mut widths: Vec<u16> = self.columns.iter().map(|column| column.width).collect();
        let used = |widths: &[u16]| widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<u16>();
        let kept = |widths: &[u16]| (0..widths.len()).filter(|&at| widths[at] > 0).collect::<Vec<_>>();
        while used(&widths) > room + GAP {
            let minor = kept(&widths).into_iter().filter(|&at| self.columns[at].minor > 0);
            let Some(least) = minor.max_by_key(|&at| self.columns[at].minor) else { break };
            widths[least] = 0;
        }
        let mut spare = (room + GAP).saturating_sub(used(&widths));
        let mut shares: u16 = kept(&widths).iter().map(|&at| self.columns[at].growth).sum();
        for at in kept(&widths).into_iter().filter(|&at| self.columns[at].growth > 0) {
            let extra = (u32::from(spare) * u32::from(self.columns[at].growth) / u32::from(shares)) as u16;
            (widths[at], spare, shares) = (widths[at] + extra, spare - extra, shares - self.columns[at].growth);
        }
        widths
    }
}

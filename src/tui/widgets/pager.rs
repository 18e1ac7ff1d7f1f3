//! A long text that is scrolled and searched.

use ratatui::layout::Rect;

use super::Step;
use crate::render::styled::{Line, look};
use crate::tui::canvas::Canvas;

/// Rows kept above a row that is jumped to.
const CONTEXT: usize = 2;

#[derive(Debug, Default)]
pub struct Pager {
    pub lines: Vec<Line>,
    /// The rows that hold hits of the search that led here.
    pub hits: Vec<usize>,
    /// What the reader looks for in this text.
    pub sought: String,
    top: usize,
    /// The row of the last jump, until the reader scrolls.
    found: Option<usize>,
    pub area: Rect,
}

impl Pager {
    pub fn step(&mut self, step: Step) {
        self.top = step.from(self.top, self.last_top(), self.area.height);
        self.found = None;
    }

    /// Goes to the next or the previous row with what is sought, or else with a hit. `false` if there is none.
    pub fn jump(&mut self, is_forward: bool) -> bool {
        let (length, sought) = (self.lines.len(), self.sought.to_lowercase());
        let start = self.found.map_or(self.top, |row| row + usize::from(is_forward));
        let mut rows = (0..length).map(|n| if is_forward { start + n } else { start + length - 1 - n } % length);
        self.found = rows.find(|row| match sought.as_str() {
            "" => self.hits.binary_search(row).is_ok(),
            _ => self.lines[*row].text().to_lowercase().contains(&sought),
        });
        self.top = self.found.map_or(self.top, |row| row.saturating_sub(CONTEXT));
        self.found.is_some()
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.area = area;
        self.top = self.top.min(self.last_top());
        let sought = self.sought.to_lowercase();
        for (row, line) in area.rows().zip(&self.lines[self.top..]) {
            let mut line = line.clone();
            // A letter whose lower case is of another length would shift the ranges, so it stays as it is.
            let lower = |letter: char| letter.to_lowercase().next().filter(|own| own.len_utf8() == letter.len_utf8());
            let folded: String = line.text().chars().map(|letter| lower(letter).unwrap_or(letter)).collect();
            for (at, found) in folded.match_indices(&sought).filter(|_| !sought.is_empty()) {
                line.restyle(at..at + found.len(), look::HIT);
            }
            canvas.line(row, &line);
        }
    }

    /// How far down the reader is. Blank if all is in view.
    pub fn position(&self) -> Line {
        let seen = (self.top + usize::from(self.area.height)).min(self.lines.len());
        if self.last_top() == 0 { Line::default() } else { Line::plain(format!("{}%", seen * 100 / self.lines.len())) }
    }

    fn last_top(&self) -> usize {
        self.lines.len().saturating_sub(self.area.height.into())
    }
}

//! A position in a list, and the part of the list that is in view.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use crate::model::thousands;
use crate::render::styled::Line;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Rows(isize),
    HalfPages(isize),
    First,
    Last,
    /// To the row that was clicked.
    To(Position),
}

impl Step {
    /// Where the step leads from `at`, when `last` is as far as it goes.
    pub fn from(self, at: usize, last: usize, page: u16) -> usize {
        let target = match self {
            Step::Rows(rows) => at.saturating_add_signed(rows),
            Step::HalfPages(halves) => at.saturating_add_signed(halves * page.max(2) as isize / 2),
            Step::First => 0,
            Step::Last => last,
            Step::To(_) => at,
        };
        target.min(last)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Cursor {
    pub at: usize,
    top: usize,
    /// Where the rows were last drawn.
    pub area: Rect,
}

impl Cursor {
    pub fn step(&mut self, step: Step, length: usize) {
        let last = length.saturating_sub(1);
        if let Step::HalfPages(_) = step {
            self.top = step.from(self.top, last, self.area.height);
        }
        self.at = match step {
            Step::To(click) if self.area.contains(click) => (self.top + usize::from(click.y - self.area.y)).min(last),
            _ => step.from(self.at, last, self.area.height),
        };
    }

    /// Follows its row to a new position, keeping the row at the same height on the screen.
    pub fn follow(&mut self, at: usize) {
        self.top = at.saturating_sub(self.at.saturating_sub(self.top));
        self.at = at;
    }

    pub fn centre(&mut self) {
        self.top = self.at.saturating_sub(usize::from(self.area.height) / 2);
    }

    /// Scrolls the cursor into view, and returns the rows to draw.
    pub fn window(&mut self, area: Rect, length: usize) -> Range<usize> {
        let height = usize::from(area.height);
        self.area = area;
        self.at = self.at.min(length.saturating_sub(1));
        self.top = self.top.min(self.at).max((self.at + 1).saturating_sub(height)).min(length.saturating_sub(height));
        self.top..(self.top + height).min(length)
    }

    /// `3/1,200`
    pub fn position(&self, length: usize) -> Line {
        Line::plain(format!("{}/{}", thousands((self.at + 1).min(length) as u64), thousands(length as u64)))
    }
}

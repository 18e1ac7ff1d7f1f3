//! One row of styled text, measured in terminal cells.

use std::ops::Range;

use ratatui::buffer::CellWidth;
use ratatui::style::Style;
use unicode_segmentation::UnicodeSegmentation;

use super::look;
use crate::model::ScreenText;

/// Text enters only through `ScreenText`, and the workstation draws nothing but these.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    text: String,
    /// Where each run ends, and its style.
    runs: Vec<(usize, Style)>,
}

impl Line {
    pub fn new(text: impl AsRef<str>, style: Style) -> Line {
        Line::default().and(text, style)
    }

    pub fn plain(text: impl AsRef<str>) -> Line {
        Line::new(text, look::PLAIN)
    }

    pub fn faint(text: impl AsRef<str>) -> Line {
        Line::new(text, look::FAINT)
    }

    pub fn and(mut self, text: impl AsRef<str>, style: Style) -> Line {
        self.push_run(ScreenText::line(text).as_str(), style);
        self
    }

    pub fn then(mut self, other: &Line) -> Line {
        other.runs().for_each(|(text, style)| self.push_run(text, style));
        self
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn runs(&self) -> impl Iterator<Item = (&str, Style)> {
        let starts = [0].into_iter().chain(self.runs.iter().map(|(end, _)| *end));
        starts.zip(&self.runs).map(|(start, &(end, style))| (&self.text[start..end], style))
    }

    pub fn width(&self) -> usize {
        if self.text.is_ascii() { self.text.len() } else { self.text.graphemes(true).map(cells).sum() }
    }

    /// Lays `style` over a range of the text's bytes.
    pub fn restyle(&mut self, range: Range<usize>, style: Style) {
        let mut middle = self.slice(range.clone());
        middle.runs.iter_mut().for_each(|(_, own)| *own = own.patch(style));
        *self = self.slice(0..range.start).then(&middle).then(&self.slice(range.end..self.text.len()));
    }

    pub fn padded(self, width: usize) -> Line {
        let missing = width.saturating_sub(self.width());
        self.and(" ".repeat(missing), look::PLAIN)
    }

    /// At most `width` cells, with a mark where the end was cut off.
    pub fn cut(&self, width: usize) -> Line {
        match self.fitting(0, width) {
            end if end == self.text.len() => self.clone(),
            _ if width == 0 => Line::default(),
            _ => self.slice(0..self.fitting(0, width - 1)).and("…", look::FAINT),
        }
    }

    /// At most `width` cells, with a mark where the start was cut off. It suits paths.
    pub fn cut_start(&self, width: usize) -> Line {
        match self.width().saturating_sub(width) {
            0 => self.clone(),
            excess => Line::faint("…").then(&self.scrolled(excess + 1)),
        }
    }

    /// Without its first `skipped` cells. What is left of a wide character becomes a space.
    pub fn scrolled(&self, skipped: usize) -> Line {
        let mut start = self.fitting(0, skipped);
        let is_split = self.slice(0..start).width() < skipped && start < self.text.len();
        if is_split {
            start += self.text[start..].graphemes(true).next().map_or(0, str::len);
        }
        Line::plain(if is_split { " " } else { "" }).then(&self.slice(start..self.text.len()))
    }

    /// Rows of at most `width` cells, broken at spaces where there are any.
    pub fn wrap(&self, width: usize) -> Vec<Line> {
        let mut rows = Vec::new();
        let mut start = 0;
        loop {
            let fitting = self.fitting(start, width.max(2));
            if fitting == self.text.len() {
                rows.push(self.slice(start..fitting));
                return rows;
            }
            let (end, next) = match self.text[start..fitting].rfind(' ') {
                _ if self.text[fitting..].starts_with(' ') => (fitting, fitting + 1),
                Some(space) if space > 0 => (start + space, start + space + 1),
                _ => (fitting, fitting),
            };
            rows.push(self.slice(start..end));
            start = next;
        }
    }

    /// Wrapped to the right of `label`, which stands on the first row only.
    pub fn beside(&self, label: &Line, width: usize) -> Vec<Line> {
        let indent = Line::default().padded(label.width());
        let rows = self.wrap(width.saturating_sub(label.width())).into_iter().enumerate();
        rows.map(|(at, row)| if at == 0 { label } else { &indent }.clone().then(&row)).collect()
    }

    /// Where the text from `start` on has filled `width` cells.
    fn fitting(&self, start: usize, width: usize) -> usize {
        let rest = &self.text[start..];
        if rest.as_bytes()[..rest.len().min(width.saturating_add(1))].is_ascii() {
            return start + rest.len().min(width);
        }
        let mut used = 0;
        let overflowing = rest.grapheme_indices(true).find(|(_, grapheme)| {
            used += cells(grapheme);
            used > width
        });
        start + overflowing.map_or(rest.len(), |(at, _)| at)
    }

    fn slice(&self, range: Range<usize>) -> Line {
        let mut slice = Line::default();
        let mut start = range.start;
        for &(end, style) in &self.runs[self.runs.partition_point(|(end, _)| *end <= range.start)..] {
            slice.push_run(&self.text[start..end.min(range.end)], style);
            if end >= range.end {
                break;
            }
            start = end;
        }
        slice
    }

    fn push_run(&mut self, safe: &str, style: Style) {
        self.text.push_str(safe);
        match self.runs.last_mut() {
            _ if safe.is_empty() => {}
            Some((end, own)) if *own == style => *end = self.text.len(),
            _ => self.runs.push((self.text.len(), style)),
        }
    }
}

fn cells(grapheme: &str) -> usize {
    usize::from(grapheme.cell_width()).min(2)
}

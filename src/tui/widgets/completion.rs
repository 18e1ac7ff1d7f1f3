//! The list of what the word at the caret could become.

use ratatui::layout::{Position, Rect};

use super::{Column, Cursor, Editor, Row, Table};
use crate::render::styled::Line;
use crate::tui::canvas::Canvas;

const MOST_ROWS: usize = 8;

#[derive(Debug, Clone)]
pub struct Candidate {
    /// What takes the place of the typed word.
    pub text: String,
    pub label: Line,
    pub help: Line,
}

impl Candidate {
    pub fn new(text: impl Into<String>, help: impl AsRef<str>) -> Candidate {
        let text = text.into();
        Candidate { label: Line::plain(&text), text, help: Line::faint(help) }
    }
}

/// Closed when it has no candidates.
#[derive(Debug, Clone, Default)]
pub struct Completion {
    typed: String,
    candidates: Vec<Candidate>,
    cursor: Cursor,
    /// Whether the user has moved in the list, after which Enter accepts too.
    is_entered: bool,
}

impl Completion {
    pub fn new(typed: &str, candidates: Vec<Candidate>) -> Completion {
        Completion { typed: typed.to_owned(), candidates, ..Completion::default() }
    }

    /// The candidates that hold `typed` in any letter case, those that start with it first.
    pub fn among(typed: &str, candidates: impl IntoIterator<Item = Candidate>) -> Completion {
        let sought = typed.to_lowercase();
        let place = |candidate: &Candidate| candidate.text.to_lowercase().find(&sought);
        let mut found: Vec<_> =
            candidates.into_iter().filter(|own| own.text != typed && place(own).is_some()).collect();
        found.sort_by_cached_key(|candidate| place(candidate) != Some(0));
        Completion::new(typed, found)
    }

    pub fn is_open(&self) -> bool {
        !self.candidates.is_empty()
    }

    pub fn has_one(&self) -> bool {
        self.candidates.len() == 1
    }

    pub fn chosen(&self) -> Option<&str> {
        self.candidates.get(self.cursor.at).map(|candidate| candidate.text.as_str())
    }

    /// `None` if the key is not for the list; else whether it changed the editor's text.
    pub fn press(&mut self, key: &str, editor: &mut Editor) -> Option<bool> {
        let chosen = self.chosen()?.to_owned();
        let length = self.candidates.len();
        match key {
            "Down" | "Ctrl-n" => self.cursor.at = (self.cursor.at + 1) % length,
            "Up" | "Ctrl-p" | "Shift-Tab" => self.cursor.at = (self.cursor.at + length - 1) % length,
            "Esc" => *self = Completion::default(),
            "Enter" if !self.is_entered => return None,
            "Tab" | "Enter" => {
                editor.complete(&std::mem::take(self).typed, &chosen);
                return Some(true);
            }
            _ => return None,
        }
        self.is_entered = true;
        Some(false)
    }

    /// Under the caret, or above it where there is no room.
    pub fn draw(&mut self, canvas: &mut Canvas, caret: Position) {
        if !self.is_open() {
            return;
        }
        let screen = canvas.buffer.area;
        let widest = |width: fn(&Candidate) -> usize| self.candidates.iter().take(200).map(width).max().unwrap_or(0);
        let label = widest(|own| own.label.width()).clamp(12, usize::from(screen.width * 2 / 3).max(12)) as u16;
        let help = widest(|own| own.help.width()).min(70) as u16;
        let (width, height) = ((label + help + 7).min(screen.width), self.candidates.len().min(MOST_ROWS) as u16 + 2);
        let x = caret.x.saturating_sub(Line::plain(&self.typed).width() as u16 + 3).min(screen.width - width);
        let y = if caret.y + height < screen.height { caret.y + 1 } else { caret.y.saturating_sub(height) };
        let area = Rect { x, y, width, height };
        let inside = canvas.pane(area, &Line::default(), &Line::default(), false);
        canvas.footnote(area, &Line::faint("Tab  ").then(&self.cursor.position(self.candidates.len())));
        let columns = [Column::new("", label), Column::new("", 1).growing(1)];
        let row = |at: usize| Row::from(vec![self.candidates[at].label.clone(), self.candidates[at].help.clone()]);
        Table { columns: &columns, length: self.candidates.len(), is_focused: true }.draw(
            canvas,
            inside,
            &mut self.cursor,
            row,
        );
    }
}

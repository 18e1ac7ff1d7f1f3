//! Joins the strings that a page draws into words and lines, by where they lie. Their order is kept.

use std::ops::Range;

use pdf_oxide::text::bidi::reorder_visual_to_logical;

/// Marks a gap that parts either two words, or the letters of one that is spread out. Its neighbours tell which.
const NARROW_GAP: char = '\x01';

/// What a gap between two glyphs means. Kerning stays below a seventh of an em, and a squeezed space above.
pub fn gap_mark(gap: f32, em: f32) -> Option<char> {
    (gap > 0.14 * em).then_some(if gap < 0.45 * em { NARROW_GAP } else { ' ' })
}

/// TeX draws an accent, and then steps back to draw the letter under it.
const ACCENTS: &[(char, char)] = &[
    ('`', '\u{300}'),
    ('´', '\u{301}'),
    ('ˆ', '\u{302}'),
    ('˜', '\u{303}'),
    ('¯', '\u{304}'),
    ('˘', '\u{306}'),
    ('˙', '\u{307}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30A}'),
    ('˝', '\u{30B}'),
    ('ˇ', '\u{30C}'),
    ('¸', '\u{327}'),
];

/// Where a string lies on the page.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub start: [f32; 2],
    /// The direction of writing, of length 1.
    pub direction: [f32; 2],
    pub length: f32,
    /// The size of its letters along and across the line.
    pub em: [f32; 2],
}

impl Stroke {
    /// How far along and across this stroke's line another starts.
    fn offset_of(&self, other: &Stroke) -> (f32, f32) {
        let ([x, y], [cos, sin]) = ([other.start[0] - self.start[0], other.start[1] - self.start[1]], self.direction);
        (x * cos + y * sin, y * cos - x * sin)
    }
}

#[derive(Default)]
pub struct Lines {
    line: String,
    /// The line's strings: their places in `line` and on the page.
    pieces: Vec<(Range<usize>, Stroke)>,
    is_right_to_left: bool,
    /// Words that were joined across lines, with their hyphens: some of those belong there.
    hyphenated: String,
}

impl Lines {
    pub fn add(&mut self, mut text: &str, stroke: Stroke, is_right_to_left: bool, page: &mut String) {
        let mut accent = None;
        if let Some((range, last)) = self.pieces.last().cloned() {
            let (along, across) = last.offset_of(&stroke);
            let (gap, em, height) = (along - last.length, last.em[0], last.em[1].max(stroke.em[1]));
            let is_parallel = last.direction[0] * stroke.direction[0] + last.direction[1] * stroke.direction[1] > 0.9;
            // Bold and shadows are made by drawing a string twice.
            if along.abs() < 0.1 * em
                && across.abs() < 0.1 * height
                && last.length > 0.2 * em
                && self.line.get(range) == Some(text)
            {
                return;
            }
            // A footnote's number is smaller and raised, and no part of the word before it.
            let is_footnote_mark = match across / height {
                0.2.. => stroke.em[1] < 0.85 * height && text.starts_with(char::is_numeric),
                ..-0.2 => last.em[1] < 0.85 * height && self.line.ends_with(char::is_numeric),
                _ => false,
            };
            if !is_parallel || across.abs() > 0.6 * height {
                self.end_line(page);
            } else if gap < -0.2 * em
                && !is_right_to_left
                && let Some(&(_, mark)) = ACCENTS.iter().find(|(own, _)| self.line.ends_with(*own))
            {
                self.line.pop();
                accent = Some(mark);
            } else if !self.line.ends_with([' ', NARROW_GAP]) && !text.starts_with(' ') {
                self.line.extend(if gap < -em || is_footnote_mark { Some(' ') } else { gap_mark(gap, em) });
            }
        }
        let start = self.line.len();
        if let Some(mark) = accent {
            let mut letters = text.chars();
            let letter = letters.next().map(|letter| if letter == 'ı' { 'i' } else { letter }).unwrap_or(' ');
            self.line.push(unicode_normalization::char::compose(letter, mark).unwrap_or(letter));
            text = letters.as_str();
        }
        self.line.push_str(text);
        self.pieces.push((start..self.line.len(), stroke));
        self.is_right_to_left |= is_right_to_left;
    }

    fn end_line(&mut self, page: &mut String) {
        if std::mem::take(&mut self.is_right_to_left) {
            self.line = reorder_visual_to_logical(&settle_gaps(&self.as_it_looks()));
        } else if self.line.contains(NARROW_GAP) {
            self.line = settle_gaps(&self.line);
        }
        let line = self.line.trim_matches(' ');
        if let Some(before) = page.strip_suffix("-\n").filter(|before| before.ends_with(char::is_alphabetic))
            && line.starts_with(char::is_lowercase)
        {
            const LONGEST_WORD: usize = 64;
            let tail = &before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_WORD))..];
            let is_break = |letter: char| !letter.is_alphanumeric();
            self.hyphenated
                .extend(tail.rsplit(is_break).take(1).chain(["-"]).chain(line.split(is_break).take(1)).chain([" "]));
            page.truncate(before.len());
        }
        if !line.is_empty() {
            page.extend([line, "\n"]);
        }
        self.line.clear();
        self.pieces.clear();
    }

    /// The line from left to right. Hebrew and Arabic are drawn in either order.
    fn as_it_looks(&mut self) -> String {
        let position = |stroke: &Stroke| stroke.start[0] * stroke.direction[0] + stroke.start[1] * stroke.direction[1];
        self.pieces.sort_by(|(_, one), (_, other)| position(one).total_cmp(&position(other)));
        let (mut line, mut end) = (String::new(), f32::MIN);
        for (range, stroke) in &self.pieces {
            if !line.ends_with([' ', NARROW_GAP]) {
                line.extend(gap_mark(position(stroke) - end, stroke.em[0]));
            }
            line.push_str(self.line.get(range.clone()).unwrap_or_default());
            end = end.max(position(stroke) + stroke.length);
        }
        line
    }

    pub fn end_page(&mut self, page: &mut String) {
        self.end_line(page);
        if !self.hyphenated.is_empty() {
            page.extend([self.hyphenated.trim_end(), "\n"]);
            self.hyphenated.clear();
        }
    }
}

/// Narrow gaps are spaces, except between three or more lone letters.
fn settle_gaps(line: &str) -> String {
    let is_lone_letter = |piece: &str| {
        let mut letters = piece.chars();
        letters.next().is_some_and(char::is_alphabetic) && letters.next().is_none()
    };
    let (mut settled, mut pieces) = (String::with_capacity(line.len()), Vec::new());
    for stretch in line.split(' ') {
        pieces.clear();
        pieces.extend(stretch.split(NARROW_GAP).filter(|piece| !piece.is_empty()));
        for run in pieces.chunk_by(|one, next| is_lone_letter(one) && is_lone_letter(next)) {
            let between = if run.len() < 3 { " " } else { "" };
            settled.extend(run.iter().flat_map(|piece| [between, piece]).skip(1));
            settled.push(' ');
        }
    }
    settled
}

//! The part of PDF's graphics state that decides where letters go.

use super::font::{Font, Glyph};

use super::lines::{Stroke, gap_mark};

#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Matrix = Matrix([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    /// This transformation, and then `outer`.
    pub fn then(self, outer: Matrix) -> Matrix {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (self.0, outer.0);
        Matrix([a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l])
    }

    pub fn shifted(self, x: f32, y: f32) -> Matrix {
        Matrix([1.0, 0.0, 0.0, 1.0, x, y]).then(self)
    }

    /// The area that the unit square, and so a picture, is drawn over.
    pub fn area(self) -> f32 {
        (self.0[0] * self.0[3] - self.0[1] * self.0[2]).abs()
    }
}

#[derive(Clone, Copy)]
pub struct State {
    pub page_matrix: Matrix,
    pub text_matrix: Matrix,
    line_matrix: Matrix,
    /// An index into the interpreter's fonts.
    pub font: usize,
    pub size: f32,
    pub letter_spacing: f32,
    pub word_spacing: f32,
    pub stretch: f32,
    pub leading: f32,
}

/// What a string spells.
#[derive(Default)]
pub struct Spelling {
    pub text: String,
    pub is_right_to_left: bool,
    pub glyphs: usize,
    pub unknown_glyphs: usize,
}

impl State {
    pub const INITIAL: State = State {
        page_matrix: Matrix::IDENTITY,
        text_matrix: Matrix::IDENTITY,
        line_matrix: Matrix::IDENTITY,
        font: 0,
        size: 1.0,
        letter_spacing: 0.0,
        word_spacing: 0.0,
        stretch: 1.0,
        leading: 0.0,
    };

    pub fn start_line(&mut self, matrix: Matrix) {
        (self.text_matrix, self.line_matrix) = (matrix, matrix);
    }

    pub fn next_line(&mut self, x: f32, y: f32) {
        self.start_line(self.line_matrix.shifted(x, y));
    }

    pub fn advance(&mut self, distance: f32, font: &Font) {
        let (x, y) = if font.is_vertical { (0.0, distance) } else { (distance * self.stretch, 0.0) };
        self.text_matrix = self.text_matrix.shifted(x, y);
    }

    /// Spells a string, moves past it, and returns where it lies.
    pub fn show(&mut self, mut string: &[u8], font: &mut Font, spelling: &mut Spelling) -> Stroke {
        let (em, is_vertical) = ((self.size * font.em).abs(), font.is_vertical);
        // Writers shorten their output by using letter spacing for a space, and a squeezed space for kerning.
        let between_letters = gap_mark(self.letter_spacing, em);
        let (mut distance, mut end) = (0.0, 0.0);
        spelling.text.clear();
        spelling.is_right_to_left = false;
        while !string.is_empty() {
            let code = font.next_code(&mut string);
            let Glyph { text, width, is_known, is_right_to_left } = font.glyph(code);
            let width = if is_vertical { -self.size } else { width * self.size };
            let spacing = self.letter_spacing + if code == b" " { self.word_spacing } else { 0.0 };
            if spacing >= 0.0 || width + spacing > 0.1 * em || text != " " {
                match text.as_bytes() {
                    [letter] => spelling.text.push(char::from(letter & 0x7F)),
                    _ => spelling.text.push_str(text),
                }
                if let Some(mark) = between_letters.filter(|_| !string.is_empty()) {
                    spelling.text.push(mark);
                }
                end = distance + width;
            }
            spelling.glyphs += 1;
            spelling.unknown_glyphs += usize::from(!is_known);
            spelling.is_right_to_left |= is_right_to_left;
            distance += width + spacing;
        }
        let [a, b, c, d, x, y] = self.text_matrix.then(self.page_matrix).0;
        let (along, across) =
            if is_vertical { ([-c, -d], [a, b]) } else { ([a * self.stretch, b * self.stretch], [c, d]) };
        let norm = |[x, y]: [f32; 2]| (x * x + y * y).sqrt().max(f32::MIN_POSITIVE);
        let scale = norm(along);
        self.advance(distance, font);
        Stroke {
            start: [x, y],
            direction: along.map(|part| part / scale * self.size.signum()),
            length: end.abs() * scale,
            em: [em * scale, em * norm(across)],
        }
    }
}

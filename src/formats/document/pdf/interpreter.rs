//! Runs a page's content streams for the text that they draw.

use std::rc::Rc;

use memchr::memmem;
use pdf_oxide::object::{Object, ObjectRef};
use rustc_hash::FxHashMap;

use super::file::{self, File, Found};
use super::font::{Font, Glyph};
use super::lexer::{Lexer, Token, name_text};
use super::lines::Lines;
use super::state::{Matrix, Spelling, State};
use crate::formats::document::output::Output;

const DEEPEST_FORM: usize = 24;
const MOST_SAVED_STATES: usize = 4096;
const MOST_OPERANDS: usize = 1 << 16;
/// What drawing a form costs of the document's allowance, however short it is.
const FORM_COST: usize = 256;

/// What a page shows besides text.
#[derive(Default, Clone, Copy)]
pub struct Survey {
    letters: usize,
    /// The share of the page that pictures cover.
    pictures: f32,
    curves: usize,
}

impl Survey {
    /// Whether its content is likely in pictures or outlines. A scan may carry a stamp, such as its page number.
    pub fn is_scan(&self) -> bool {
        self.letters == 0 && (self.pictures > 0.1 || self.curves > 500) || self.letters < 32 && self.pictures > 0.8
    }
}

struct Form<'a> {
    content: Vec<u8>,
    /// The curves of a form that is only a drawing, and so need not be run each time.
    curves: usize,
    matrix: Matrix,
    resources: Option<&'a Object>,
}

pub struct Interpreter<'a> {
    file: &'a File,
    /// The first stands in for any that is missing.
    fonts: Vec<Font>,
    /// By the address of the font's dictionary, which need not have a number.
    font_numbers: FxHashMap<*const Object, usize>,
    /// `None` for a picture.
    forms: FxHashMap<ObjectRef, Option<Rc<Form<'a>>>>,
    open_forms: Vec<ObjectRef>,
    lines: Lines,
    spelling: Spelling,
    /// The text that the file gives in place of the glyphs that are being drawn.
    replacement: Option<Glyph>,
    survey: Survey,
}

impl<'a> Interpreter<'a> {
    pub fn new(file: &'a File) -> Interpreter<'a> {
        Interpreter {
            file,
            fonts: vec![Font::missing()],
            font_numbers: FxHashMap::default(),
            forms: FxHashMap::default(),
            open_forms: Vec::new(),
            lines: Lines::default(),
            spelling: Spelling::default(),
            replacement: None,
            survey: Survey::default(),
        }
    }

    /// A few glyphs without letters are bullets and symbols.
    pub fn has_unknown_letters(&self) -> bool {
        let Spelling { glyphs, unknown_glyphs, .. } = self.spelling;
        unknown_glyphs * 10 > glyphs || unknown_glyphs > 200 + glyphs / 100
    }

    pub fn read_page(&mut self, page: &'a Object, out: &mut Output) -> Survey {
        // A page's streams may be cut anywhere between two tokens.
        let streams = self.file.list(page, "Contents");
        let streams: Vec<_> = streams.iter().map(|stream| self.content(self.file.resolve(stream), out)).collect();
        self.survey = Survey::default();
        self.run(&streams.join(&b'\n'), self.file.inherited(page, "Resources"), State::INITIAL, out);
        self.lines.end_page(&mut out.text);
        if self.survey.pictures > 0.0 {
            let corners = self.file.inherited(page, "MediaBox").and_then(numbers);
            let [left, bottom, right, top] = corners.unwrap_or([0.0, 0.0, 612.0, 792.0]);
            self.survey.pictures /= ((right - left) * (top - bottom)).abs();
        }
        self.survey
    }

    /// Reads the form that shows an annotation.
    pub fn read_appearance(&mut self, id: ObjectRef, out: &mut Output) {
        self.draw(id, None, State::INITIAL, out);
        self.lines.end_page(&mut out.text);
    }

    fn content(&self, stream: Option<Found>, out: &mut Output) -> Vec<u8> {
        let (content, is_whole) = stream.map(|stream| self.file.stream(stream, out)).unwrap_or_default();
        if !is_whole {
            out.corrupt("the content of a page is damaged or missing");
        }
        content
    }

    fn run(&mut self, content: &[u8], resources: Option<&'a Object>, mut state: State, out: &mut Output) {
        use Token::{Name, Number, Operator};
        let (mut lexer, mut operands, mut saved) = (Lexer::new(content), Vec::new(), Vec::new());
        let file = self.file;
        let resource = |kind, name| file::entry(file.get(resources?, kind)?, &name_text(name));
        // How many marked sections are open, and which of them has the replacement.
        let (mut marks, mut replaced_mark) = (0usize, None);
        while let Some(token) = lexer.next() {
            let Operator(operator) = token else {
                if operands.len() < MOST_OPERANDS {
                    operands.push(token);
                }
                continue;
            };
            match (operator, &operands[..]) {
                (b"Tj" | b"TJ", _) => self.show(&operands, &mut state, out),
                (b"Td", &[.., Number(x), Number(y)]) => state.next_line(x, y),
                (b"TD", &[.., Number(x), Number(y)]) => {
                    state.leading = -y;
                    state.next_line(x, y);
                }
                (b"T*" | b"'" | b"\"", _) => {
                    if let [Number(word_spacing), Number(letter_spacing), _] = operands[..] {
                        (state.word_spacing, state.letter_spacing) = (word_spacing, letter_spacing);
                    }
                    state.next_line(0.0, -state.leading);
                    self.show(&operands[operands.len().saturating_sub(1)..], &mut state, out);
                }
                (b"Tf", &[.., Name(name), Number(size)]) => {
                    state.font = resource("Font", name).map_or(0, |link| self.font(link, out));
                    state.size = size;
                }
                (b"Tc", &[.., Number(spacing)]) => state.letter_spacing = spacing,
                (b"Tw", &[.., Number(spacing)]) => state.word_spacing = spacing,
                (b"Tz", &[.., Number(percent)]) => state.stretch = percent / 100.0,
                (b"TL", &[.., Number(leading)]) => state.leading = leading,
                (b"BT", _) => state.start_line(Matrix::IDENTITY),
                (b"Tm" | b"cm", &[.., Number(a), Number(b), Number(c), Number(d), Number(e), Number(f)]) => {
                    let matrix = Matrix([a, b, c, d, e, f]);
                    if operator == b"Tm" {
                        state.start_line(matrix)
                    } else {
                        state.page_matrix = matrix.then(state.page_matrix)
                    }
                }
                (b"q", _) if saved.len() < MOST_SAVED_STATES => saved.push(state),
                (b"Q", _) => state = saved.pop().unwrap_or(state),
                (b"c", _) => self.survey.curves += 1,
                (b"Do", &[.., Name(name)]) if let Some(&Object::Reference(id)) = resource("XObject", name) => {
                    self.draw(id, resources, state, out);
                }
                (b"ID", _) => {
                    self.survey.pictures += state.page_matrix.area();
                    lexer.skip_inline_picture();
                }
                (b"BMC" | b"BDC", _) => {
                    marks += 1;
                    if let Some(text) = actual_text(&operands).filter(|_| replaced_mark.is_none()) {
                        (self.replacement, replaced_mark) = (Some(Glyph::showing(&text, 0.0)), Some(marks));
                    }
                }
                (b"EMC", _) => {
                    if replaced_mark.take_if(|mark| *mark == marks).is_some() {
                        self.replacement = None;
                    }
                    marks = marks.saturating_sub(1);
                }
                // These are values among the properties of a marked section.
                (b"true" | b"false" | b"null", _) => continue,
                _ => {}
            }
            operands.clear();
        }
        if replaced_mark.is_some() {
            self.replacement = None;
        }
    }

    fn show(&mut self, operands: &[Token], state: &mut State, out: &mut Output) {
        let font = &mut self.fonts[state.font];

        for operand in operands {
            match operand {
                Token::Number(thousandths) => state.advance(-thousandths / 1000.0 * state.size, font),
                Token::String(string) if !string.is_empty() => {
                    let unknown_before = self.spelling.unknown_glyphs;
                    let stroke = state.show(string, font, &mut self.spelling);
                    if let Some(replacement) = &mut self.replacement {
                        self.spelling.text = std::mem::take(&mut replacement.text);
                        self.spelling.is_right_to_left = replacement.is_right_to_left;
                        self.spelling.unknown_glyphs = unknown_before;
                    }
                    self.survey.letters +=
                        self.spelling.text.trim_ascii().len() + self.spelling.unknown_glyphs - unknown_before;
                    self.lines.add(&self.spelling.text, stroke, self.spelling.is_right_to_left, &mut out.text);
                }
                _ => {}
            }
        }
    }

    fn font(&mut self, link: &'a Object, out: &mut Output) -> usize {
        let dictionary = self.file.resolve(link).map_or(link, |found| found.object);
        *self.font_numbers.entry(dictionary).or_insert_with(|| {
            let Some(font) = Font::load(self.file, dictionary) else {
                out.corrupt("a font is damaged or missing, so some of its text may be garbled");
                return 0;
            };
            self.fonts.push(font);
            self.fonts.len() - 1
        })
    }

    fn draw(&mut self, id: ObjectRef, outer: Option<&'a Object>, mut state: State, out: &mut Output) {
        if !self.forms.contains_key(&id) {
            let form = self.load_form(id, out).map(Rc::new);
            self.forms.insert(id, form);
        }
        let Some(form) = self.forms[&id].clone() else { return self.survey.pictures += state.page_matrix.area() };
        if self.open_forms.len() >= DEEPEST_FORM || self.open_forms.contains(&id) {
            return out.corrupt("a part of a page contains itself");
        }
        self.survey.curves += form.curves;
        if out.spend(FORM_COST + form.content.len()) {
            state.page_matrix = form.matrix.then(state.page_matrix);
            self.open_forms.push(id);
            self.run(&form.content, form.resources.or(outer), state, out);
            self.open_forms.pop();
        }
    }

    fn load_form(&self, id: ObjectRef, out: &mut Output) -> Option<Form<'a>> {
        let file = self.file;
        // The library's look at the object's start saves loading most pictures.
        let stream = file.document.is_form_xobject(id).then(|| file.load(id))??;
        if file.name(stream.object, "Subtype") == Some("Image") {
            return None;
        }
        let (mut content, mut curves) = (self.content(Some(stream), out), 0);
        if ["BT", "Do", "BI"].iter().all(|operator| memmem::find(&content, operator.as_bytes()).is_none()) {
            curves = Lexer::new(&std::mem::take(&mut content))
                .filter(|token| matches!(token, Token::Operator(b"c")))
                .count();
        }
        let matrix = file.get(stream.object, "Matrix").and_then(numbers).map_or(Matrix::IDENTITY, Matrix);
        Some(Form { content, curves, matrix, resources: file.get(stream.object, "Resources") })
    }
}

fn numbers<const N: usize>(array: &Object) -> Option<[f32; N]> {
    array.as_array()?.iter().filter_map(file::number).collect::<Vec<_>>().try_into().ok()
}

fn actual_text(properties: &[Token]) -> Option<String> {
    properties.windows(2).find_map(|pair| match pair {
        [Token::Name(b"ActualText"), Token::String(text)] if !text.is_empty() => Some(file::text_string(text)),
        _ => None,
    })
}

//! The tokens of a content stream, borrowed from it.

use std::borrow::Cow;

use memchr::{memchr2, memchr3, memmem};

/// The brackets of arrays and dictionaries are skipped: no operator that matters here nests them.
pub enum Token<'a> {
    Number(f32),
    Name(&'a [u8]),
    String(Cow<'a, [u8]>),
    Operator(&'a [u8]),
}

pub struct Lexer<'a> {
    rest: &'a [u8],
}

const ENDS_WORD: [bool; 256] = {
    let (mut table, marks, mut at) = ([false; 256], b"\0\t\n\x0C\r ()<>[]{}/%", 0);
    while at < marks.len() {
        table[marks[at] as usize] = true;
        at += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(content: &'a [u8]) -> Lexer<'a> {
        Lexer { rest: content }
    }

    /// Skips the pixels after `ID`. Nothing gives their length, so they end at an `EI` that text follows.
    pub fn skip_inline_picture(&mut self) {
        let rest = self.rest;
        let is_end = |&at: &usize| {
            let after = &rest[at + 2..rest.len().min(at + 12)];
            after.first().is_none_or(u8::is_ascii_whitespace)
                && after.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
        };
        self.advance(memmem::find_iter(rest, b"EI").find(is_end).unwrap_or(rest.len()));
    }

    fn advance(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &'a [u8] {
        self.advance(self.rest.iter().position(|byte| ENDS_WORD[usize::from(*byte)]).unwrap_or(usize::MAX))
    }

    fn literal_string(&mut self) -> Cow<'a, [u8]> {
        let (mut at, mut depth, mut has_escapes) = (0, 1, false);
        while depth > 0 {
            let Some(next) = self.rest.get(at..).and_then(|rest| memchr3(b'(', b')', b'\\', rest)) else {
                return self.advance(usize::MAX).into();
            };
            at += next + 1;
            match self.rest[at - 1] {
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => (at, has_escapes) = (at + 1, true),
            }
        }
        let raw = &self.advance(at)[..at - 1];
        if has_escapes { pdf_oxide::parser::decode_literal_string_escapes(raw).into() } else { raw.into() }
    }

    fn hex_string(&mut self) -> Vec<u8> {
        let digits = self.advance(self.rest.iter().position(|byte| *byte == b'>').unwrap_or(usize::MAX));
        let mut values = digits.iter().filter_map(|digit| char::from(*digit).to_digit(16));
        std::iter::from_fn(|| Some((values.next()? << 4 | values.next().unwrap_or(0)) as u8)).collect()
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let (&first, after) = self.rest.split_first()?;
            if !ENDS_WORD[usize::from(first)] {
                let word = self.word();
                return Some(if matches!(first, b'0'..=b'9' | b'-' | b'+' | b'.') {
                    Token::Number(number(word))
                } else {
                    Token::Operator(word)
                });
            }
            self.rest = after;
            match (first, after.first()) {
                (b'/', _) => return Some(Token::Name(self.word())),
                (b'(', _) => return Some(Token::String(self.literal_string())),
                (b'<', Some(b'<')) => self.rest = &after[1..],
                (b'<', _) => return Some(Token::String(self.hex_string().into())),
                (b'%', _) => self.rest = &after[memchr2(b'\r', b'\n', after).unwrap_or(after.len())..],
                _ => {}
            }
        }
    }
}

fn number(word: &[u8]) -> f32 {
    let (mut digits, mut scale, mut step) = (0.0, 1.0, 1.0);
    for byte in word {
        match byte {
            b'0'..=b'9' => (digits, scale) = (digits * 10.0 + f64::from(byte - b'0'), scale * step),
            b'.' => step = 10.0,
            _ => {}
        }
    }
    (if word.first() == Some(&b'-') { -digits } else { digits } / scale) as f32
}

/// A name as the file's dictionaries spell it, without its `#20` escapes.
pub fn name_text(name: &[u8]) -> Cow<'_, str> {
    match name
        .contains(&b'#')
        .then(|| pdf_oxide::parser::parse_object(&[b"/", name, b" "].concat()).ok().map(|(_, name)| name))
    {
        Some(Some(pdf_oxide::object::Object::Name(name))) => name.into(),
        _ => String::from_utf8_lossy(name),
    }
}

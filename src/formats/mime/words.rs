//! A message's bytes as text: its charsets, and the encoded words of RFC 2047.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::bytes::is_blank;
use super::transfer;
use crate::formats::charset;
use crate::model::{Problem, ProblemCode};

const LONGEST_CHARSET: usize = 64;
/// Encoded text should hold no question marks, but some programs leave them in.
const STRAY_MARKS: usize = 8;

/// Decodes the texts of one message, and remembers the first that was not in its declared charset.
#[derive(Default)]
pub struct Decoder {
    undeclared: Option<&'static Encoding>,
    /// The body's charset, which is the best guess for headers that are not ASCII.
    of_body: Option<String>,
    pub problem: Option<Problem>,
}

impl Decoder {
    pub fn new(undeclared: Option<&'static Encoding>) -> Decoder {
        Decoder { undeclared, ..Decoder::default() }
    }

    pub fn note_body_charset(&mut self, name: &str) {
        self.of_body.get_or_insert_with(|| name.to_owned());
    }

    pub fn body_charset(&self) -> Option<&str> {
        self.of_body.as_deref()
    }

    pub fn decode<'a>(&mut self, bytes: &'a [u8], declared: Option<&str>) -> Cow<'a, str> {
        let decoded = charset::decode(bytes, declared, self.undeclared);
        if decoded.fell_back && self.problem.is_none() {
            let (declared, used) = (declared.unwrap_or("Unicode"), decoded.encoding.name());
            let is_kept =
                charset::encoding_named(declared) == Some(decoded.encoding) && decoded.text.contains('\u{FFFD}');
            let outcome = if is_kept { "is shown as \u{FFFD}".to_owned() } else { format!("was read as {used}") };
            let message = format!("some text is not valid {declared:.LONGEST_CHARSET$}, and {outcome}");
            self.problem = Some(Problem::new(ProblemCode::Charset, message));
        }
        decoded.text
    }

    /// Bytes in a header, outside any encoded word.
    pub fn raw<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        let of_body = || self.body_charset().and_then(charset::encoding_named).filter(|own| own.is_ascii_compatible());
        charset::decode(bytes, None, if bytes.is_ascii() { None } else { self.undeclared.or_else(of_body) }).text
    }

    /// A header's value on one line, with its encoded words decoded.
    pub fn header(&mut self, value: &[u8]) -> String {
        let mut text = String::new();
        // A character may be split between neighbouring words, so their bytes are decoded together.
        let mut run: Option<(&str, Vec<u8>)> = None;
        let mut rest = value;
        while let Some((at, word)) = Word::first_in(rest) {
            let is_adjacent = run.is_some() && is_blank(&rest[..at]);
            let ended = run.take_if(|(charset, _)| !is_adjacent || !charset.eq_ignore_ascii_case(word.charset));
            if let Some((charset, bytes)) = ended {
                text += &self.decode(&bytes, Some(charset));
            }
            if !is_adjacent {
                text += &self.raw(&rest[..at]);
            }
            word.append_to(&mut run.get_or_insert((word.charset, Vec::new())).1);
            rest = &rest[at + word.length..];
        }
        if let Some((charset, bytes)) = run {
            text += &self.decode(&bytes, Some(charset));
        }
        text += &self.raw(rest);
        unfold(text)
    }
}

fn unfold(text: String) -> String {
    if memchr::memchr3(b'\n', b'\r', 0, text.as_bytes()).is_none() && text.trim_ascii().len() == text.len() {
        return text;
    }
    let lines = text.split(['\n', '\r', '\0']).map(str::trim_ascii).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}

/// `=?charset?Q?text?=`.
pub struct Word<'a> {
    charset: &'a str,
    is_base64: bool,
    text: &'a [u8],
    pub length: usize,
}

impl<'a> Word<'a> {
    pub fn at_start_of(bytes: &'a [u8]) -> Option<Word<'a>> {
        let rest = bytes.strip_prefix(b"=?")?;
        let (label, rest) = rest.split_at(rest.iter().take(LONGEST_CHARSET).position(|&byte| byte == b'?')?);
        let [b'?', method @ (b'B' | b'b' | b'Q' | b'q'), b'?', rest @ ..] = rest else { return None };
        let closed = memchr::memchr_iter(b'?', rest).take(STRAY_MARKS).find(|at| rest.get(at + 1) == Some(&b'='));
        // A header that was cut short ends inside its last word.
        let cut_short =
            || rest.iter().all(|byte| byte.is_ascii_graphic() && !b"?<".contains(byte)).then_some(rest.len());
        let end = closed.or_else(cut_short)?;
        Some(Word {
            // RFC 2231 allows a language after an asterisk.
            charset: str::from_utf8(label).ok()?.split('*').next()?,
            is_base64: method.eq_ignore_ascii_case(&b'b'),
            text: &rest[..end],
            length: bytes.len() - rest.len().saturating_sub(end + 2),
        })
    }

    fn first_in(bytes: &'a [u8]) -> Option<(usize, Word<'a>)> {
        memchr::memchr_iter(b'=', bytes).find_map(|at| Some((at, Word::at_start_of(&bytes[at..])?)))
    }

    fn append_to(&self, out: &mut Vec<u8>) {
        if self.is_base64 {
            return transfer::append_loose_base64(self.text, out);
        }
        let spaced: Vec<u8> = self.text.iter().map(|&byte| if byte == b'_' { b' ' } else { byte }).collect();
        transfer::append_unescaped(&spaced, b'=', out);
    }
}

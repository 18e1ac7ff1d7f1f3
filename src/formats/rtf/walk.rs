//! The one pass over RTF: it tracks groups and destinations, decodes text, and feeds a sink.

use super::fonts::Fonts;
use super::token::{Token, Tokens};
use super::vocabulary::{Destination, Meaning, meaning};
use crate::formats::Context;

/// Deeper groups are still read, but share one scope.
const DEEPEST_GROUP: usize = 1024;

/// The state that a group inherits, and that its end restores.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scope {
    pub destination: Destination,
    pub font: Option<i32>,
    pub is_hidden: bool,
    pub is_deleted: bool,
    /// Inside `\htmlrtf`: there for RTF readers, and no part of what is encapsulated.
    pub is_rtf_only: bool,
    /// Inside `\upr`, where an 8-bit copy precedes the Unicode one.
    is_copy: bool,
    /// How many characters follow each `\u` for readers without Unicode.
    fallback_length: usize,
}

pub trait Sink {
    /// Returning false skips the group.
    fn enter(&mut self, destination: Destination) -> bool;
    fn text(&mut self, text: &str, scope: &Scope, fonts: &Fonts);
    fn word(&mut self, word: &[u8], parameter: Option<i32>, scope: &Scope);
    /// The content of a picture or an object.
    fn data(&mut self, _token: Token) {}
    /// The group that entered this destination has ended.
    fn leave(&mut self, _destination: Destination) {}
    fn open(&mut self) {}
    fn close(&mut self) {}
}

/// Returns whether the document's groups were all closed.
pub fn walk(bytes: &[u8], context: &Context, sink: &mut impl Sink) -> bool {
    let mut walk = Walk {
        tokens: Tokens::new(bytes),
        sink,
        fonts: Fonts::new(context),
        scope: Scope { fallback_length: 1, ..Scope::default() },
        outer: Vec::new(),
        excess_depth: 0,
        undecoded: Vec::new(),
        fallback_left: 0,
        high_surrogate: None,
        is_ignorable: false,
    };
    walk.run()
}

struct Walk<'a, S> {
    tokens: Tokens<'a>,
    sink: &'a mut S,
    fonts: Fonts,
    scope: Scope,
    outer: Vec<Scope>,
    excess_depth: usize,
    /// Gathered across tokens, because the two bytes of one character may be escaped separately.
    undecoded: Vec<u8>,
    fallback_left: usize,
    high_surrogate: Option<u16>,
    /// The last word was `\*`.
    is_ignorable: bool,
}

impl<S: Sink> Walk<'_, S> {
    fn run(&mut self) -> bool {
        while let Some(token) = self.tokens.next() {
            match token {
                Token::Open => self.open(),
                Token::Close => {
                    self.close();
                    // A brace too many must not hide the rest, but padding after the last one is not text.
                    if self.outer.is_empty() && memchr::memchr(b'}', self.tokens.rest()).is_none() {
                        return true;
                    }
                }
                Token::Word(word, parameter) => self.word(word, parameter),
                _ if self.scope.is_copy => {}
                _ if matches!(self.scope.destination, Destination::Picture | Destination::Object) => {
                    self.sink.data(token)
                }
                Token::Text(bytes) => self.gather(bytes),
                Token::Byte(byte) => self.gather(&[byte]),
                Token::Binary(_) => {}
            }
        }
        self.flush();
        while !self.outer.is_empty() {
            self.close();
        }
        false
    }

    fn open(&mut self) {
        self.flush();
        (self.fallback_left, self.is_ignorable) = (0, false);
        if self.outer.len() == DEEPEST_GROUP {
            self.excess_depth += 1;
        } else {
            self.outer.push(self.scope);
            self.sink.open();
        }
    }

    fn close(&mut self) {
        self.flush();
        (self.fallback_left, self.is_ignorable) = (0, false);
        if self.excess_depth > 0 {
            self.excess_depth -= 1;
        } else if let Some(outer) = self.outer.pop() {
            if outer.destination != self.scope.destination {
                self.sink.leave(self.scope.destination);
            }
            self.scope = outer;
            self.sink.close();
        }
    }

    fn word(&mut self, word: &[u8], parameter: Option<i32>) {
        self.flush();
        let is_ignorable = std::mem::replace(&mut self.is_ignorable, word == b"*");
        let is_on = parameter != Some(0);
        // The specification lets any word be a fallback, but writers that give none are the commoner case.
        let is_fallback = self.fallback_left > 0 && matches!(meaning(word), Meaning::Character(_));
        self.fallback_left = if is_fallback { self.fallback_left - 1 } else { 0 };
        match word {
            b"ud" => self.scope.is_copy = false,
            _ if self.scope.is_copy || is_fallback => {}
            b"*" => {}
            b"upr" => self.scope.is_copy = true,
            b"u" => self.unicode(parameter.unwrap_or(0)),
            b"uc" => self.scope.fallback_length = parameter.unwrap_or(1).max(0) as usize,
            _ if self.scope.destination == Destination::FontTable && !is_ignorable => {
                self.fonts.define(word, parameter)
            }
            b"f" => self.scope.font = parameter,
            b"v" => self.scope.is_hidden = is_on,
            b"deleted" => self.scope.is_deleted = is_on,
            b"htmlrtf" => self.scope.is_rtf_only = is_on,
            b"plain" => {
                self.scope = Scope { font: None, is_hidden: false, is_deleted: false, ..self.scope };
                self.sink.word(word, parameter, &self.scope);
            }
            _ => self.interpret(word, parameter, is_ignorable),
        }
    }

    fn interpret(&mut self, word: &[u8], parameter: Option<i32>, is_ignorable: bool) {
        match meaning(word) {
            Meaning::Enters(destination) if destination == Destination::FontTable || self.sink.enter(destination) => {
                self.scope.destination = destination
            }
            Meaning::Character(text) => self.emit(text),
            Meaning::Transparent => {}
            Meaning::Other if !is_ignorable => {
                self.fonts.set_default(word, parameter);
                self.sink.word(word, parameter, &self.scope);
            }
            // Skipping the outermost group would lose the whole document to one stray word.
            _ if self.outer.len() > 1 => self.tokens.skip_group(),
            _ => {}
        }
    }

    fn unicode(&mut self, code: i32) {
        self.fallback_left = self.scope.fallback_length;
        let unit = code as u16;
        let letter = match (self.high_surrogate.take(), unit) {
            _ if code > 0xFFFF => char::from_u32(code as u32),
            (_, 0xD800..0xDC00) => return self.high_surrogate = Some(unit),
            (Some(high), 0xDC00..0xE000) => char::decode_utf16([high, unit]).next().and_then(Result::ok),
            (_, 0) => return,
            // The bullets of Symbol and Wingdings, as private characters that no other font has.
            (_, 0xF0B7 | 0xF0A7) => Some('•'),
            _ => char::from_u32(unit.into()),
        };
        self.emit(letter.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]));
    }

    fn gather(&mut self, bytes: &[u8]) {
        let skipped = self.fallback_left.min(bytes.len());
        self.fallback_left -= skipped;
        self.undecoded.extend_from_slice(&bytes[skipped..]);
    }

    fn flush(&mut self) {
        if self.undecoded.is_empty() {
            return;
        }
        let mut bytes = std::mem::take(&mut self.undecoded);
        if bytes.is_ascii() {
            self.emit(str::from_utf8(&bytes).unwrap_or_default());
        } else {
            let font = match self.scope.destination {
                Destination::FontTable => self.fonts.defining(),
                Destination::HtmlTag | Destination::Property(_) => None,
                _ => self.fonts.get(self.scope.font),
            };
            self.emit(&self.fonts.decode(&bytes, font));
        }
        bytes.clear();
        self.undecoded = bytes;
    }

    fn emit(&mut self, text: &str) {
        match self.scope.destination {
            Destination::FontTable => self.fonts.name(text),
            _ => self.sink.text(text, &self.scope, &self.fonts),
        }
    }
}

//! What a MAPI message means: its fields, its text and its children.

mod attachments;
mod body;
mod classes;
mod code_page;
mod fields;
mod parties;
mod recurrence;
mod series;
mod smime;
mod to_mime;

use std::cell::RefCell;

use encoding_rs::Encoding;

pub use self::code_page::declared_encoding;
pub use self::series::Series;
use super::mapi::{Key, Message, Problems, Properties, Type};
use crate::formats::charset::from_utf16;
use crate::formats::{Context, Parts, Reading, charset};
use crate::model::ProblemCode;

pub struct Item<'m> {
    message: &'m Message<'m>,
    properties: &'m Properties<'m>,
    context: &'m Context<'m>,
    /// That of its 8-bit strings; `None` where they are all ASCII and it declares none.
    encoding: Option<&'static Encoding>,
    problems: RefCell<Problems>,
}

impl<'m> Item<'m> {
    pub fn new(message: &'m Message<'m>, context: &'m Context<'m>) -> Item<'m> {
        Item {
            message,
            properties: &message.properties,
            context,
            encoding: code_page::choose(message, context),
            problems: RefCell::new(message.problems.clone()),
        }
    }

    /// `file` holds the message, and is what the children's placements refer to.
    pub fn read(self, file: &[u8], parts: &mut Parts) -> Reading {
        let mut fields = self.fields();
        let text = match self.smime_entity() {
            Some(entity) => self.read_smime(&entity, file, &mut fields, parts),
            None => {
                self.read_attachments(file, &mut fields, parts);
                self.body_text()
            }
        };
        self.note_protection(&text);
        let kind = self.kind();
        let mut problems = self.problems.into_inner().0;
        problems.extend(self.message.header_only());
        Reading { kind, format: None, fields, text, problems }
    }

    fn note(&self, code: ProblemCode, message: impl Into<String>) {
        self.problems.borrow_mut().note(code, message);
    }

    /// One of the item's own strings, trimmed, unless it is blank.
    fn text(&self, key: &Key) -> Option<String> {
        self.text_in(self.properties, key)
    }

    fn text_in(&self, properties: &Properties, key: &Key) -> Option<String> {
        let mut text = self.strings(properties, key).next()?;
        text.truncate(text.trim_end().len());
        text.drain(..text.len() - text.trim_start().len());
        (!text.is_empty()).then_some(text)
    }

    /// Each string of a property, as it stands.
    fn strings(&self, properties: &Properties, key: &Key) -> impl Iterator<Item = String> {
        let value = properties.get(key).filter(|value| value.kind.letter_width() > 0);
        value.into_iter().flat_map(|value| value.entries().map(|bytes| self.decode(value.kind.single(), bytes)))
    }

    fn decode(&self, kind: Type, bytes: &[u8]) -> String {
        let bytes = kind.unterminated(bytes);
        if kind == Type::UNICODE { from_utf16(bytes) } else { self.decode_in(self.encoding, bytes) }
    }

    fn decode_in(&self, encoding: Option<&'static Encoding>, bytes: &[u8]) -> String {
        let decoded = charset::decode(bytes, encoding.map(Encoding::name), self.context.codepage);
        if let Some(declared) = encoding.filter(|_| decoded.fell_back) {
            let (declared, used) = (declared.name(), decoded.encoding.name());
            self.note(ProblemCode::Charset, format!("some of its text is not {declared}, and was read as {used}"));
        }
        decoded.text.into_owned()
    }
}

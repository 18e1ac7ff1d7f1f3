//! An RTF file as a document: its text, its properties and the objects embedded in it.

use super::encapsulated::original;
use super::fonts::Fonts;
use super::object;
use super::text::Text;
use super::token::{Data, Token};
use super::vocabulary::Destination;
use super::walk::{Scope, Sink, walk};
use crate::formats::{Context, Parts, Reading};
use crate::model::{Field, Fields, Problem, ProblemCode, Time};

/// Reads an RTF file as a document.
pub fn read(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    let mut document = Document {
        text: Text::default(),
        fields: Fields::default(),
        property: String::new(),
        moment: [0; 6],
        object: Data::default(),
        has_picture: false,
        context,
        parts: Some(parts),
    };
    let is_whole = walk(bytes, context, &mut document);
    let text = original(bytes, context).map_or_else(|| document.text.finish(), super::text_of);
    let mut problems = Vec::new();
    if !is_whole {
        problems.push(Problem::new(ProblemCode::Corrupt, "the RTF ends before its last group is closed"));
    } else if text.is_empty() && document.has_picture {
        problems.push(Problem::new(ProblemCode::NoText, "it holds only pictures"));
    }
    Reading { fields: document.fields, text, problems, ..Reading::default() }
}

struct Document<'a, 'p> {
    text: Text,
    fields: Fields,
    property: String,
    /// Year, month, day, hour, minute and second.
    moment: [i32; 6],
    object: Data,
    has_picture: bool,
    context: &'a Context<'a>,
    /// `None` once no more are wanted.
    parts: Option<&'a mut Parts<'p>>,
}

impl Document<'_, '_> {
    fn statistic(&mut self, word: &[u8], number: i32) {
        let count = i64::from(number);
        match word {
            b"yr" => self.moment[0] = number,
            b"mo" => self.moment[1] = number,
            b"dy" => self.moment[2] = number,
            b"hr" => self.moment[3] = number,
            b"min" => self.moment[4] = number,
            b"sec" => self.moment[5] = number,
            b"version" => self.fields.set(Field::RevisionNumber, number.to_string()),
            b"edmins" => self.fields.set(Field::TotalEditTime, count * 60),
            b"nofpages" => self.fields.set(Field::PageCount, count),
            b"nofwords" => self.fields.set(Field::WordCount, count),
            b"nofchars" => self.fields.set(Field::CharacterCount, count),
            b"nofcharsws" => self.fields.set(Field::CharacterCountWithSpaces, count),
            _ => {}
        }
    }

    fn set_property(&mut self, field: Field) {
        let (text, moment) = (std::mem::take(&mut self.property), std::mem::take(&mut self.moment));
        match field {
            Field::DateCreated | Field::DateLastSaved | Field::DateLastPrinted => {
                self.fields.set_some(field, Time::from_clock(moment))
            }
            Field::ApplicationName => self.fields.set(field, text.trim().trim_end_matches(';')),
            _ => self.fields.set(field, text.trim()),
        }
    }

    fn deliver_object(&mut self) {
        let bytes = std::mem::take(&mut self.object).bytes;
        if let (Some(parts), Some(part)) = (&mut self.parts, object::embedded_file(&bytes, self.context))
            && parts(part).is_break()
        {
            self.parts = None;
        }
    }
}

impl Sink for Document<'_, '_> {
    fn enter(&mut self, destination: Destination) -> bool {
        self.has_picture |= destination == Destination::Picture;
        matches!(destination, Destination::Property(_) | Destination::Object) || self.text.enter(destination)
    }

    fn text(&mut self, text: &str, scope: &Scope, fonts: &Fonts) {
        match scope.destination {
            Destination::Property(_) => self.property.push_str(text),
            _ => self.text.text(text, scope, fonts),
        }
    }

    fn word(&mut self, word: &[u8], parameter: Option<i32>, scope: &Scope) {
        match (scope.destination, parameter) {
            (Destination::Property(_) | Destination::Wrapper, Some(number)) => self.statistic(word, number),
            (Destination::Property(_), None) if matches!(word, b"par" | b"line") => self.property.push('\n'),
            _ => self.text.word(word, parameter, scope),
        }
    }

    fn data(&mut self, token: Token) {
        self.object.append(token);
    }

    fn leave(&mut self, destination: Destination) {
        match destination {
            Destination::Property(field) => self.set_property(field),
            Destination::Object => self.deliver_object(),
            _ => self.text.leave(destination),
        }
    }
}

//! Attachments that are really the message: S/MIME, winmail.dat, and an RTF body left by a converter.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::bytes::is_blank;
use super::head::{Head, Name};
use super::parameters::Parameterized;
use super::smime::{self, Cms};
use super::text::{self, Purpose};
use super::walk::{Position, Walk};
use crate::formats::{Body, Context, Format, Part, outlook, rtf};
use crate::model::{Field, Kind, Problem, ProblemCode};

impl<'a> Walk<'a, '_> {
    /// What a wrapper adds to the body; `None` if the part is to be an attachment.
    pub fn unwrap(&mut self, part: &Part, media: Parameterized, position: Position) -> Option<Body> {
        let is_called = |usual: &str| part.name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(usual));
        if let Some(cms) = smime::open(&part.bytes) {
            return self.cms(cms, part, is_called("smime.p7m") || is_called("smime.p7s"), position);
        }
        if part.bytes.starts_with(b"{\\rtf") && is_called("rtf-body.rtf") && (!self.has_body || position.is_alternative)
        {
            return Some(match self.purpose {
                Purpose::Index => text::plain(rtf::to_text(&part.bytes, &self.inner_context())),
                Purpose::Display => rtf::body(&part.bytes, &self.inner_context()),
            });
        }
        if media.is("application/pgp-encrypted") && part.bytes.trim_ascii().eq_ignore_ascii_case(b"Version: 1") {
            return part.name.is_none().then(Body::default);
        }
        self.tnef(part).map(|()| Body::default())
    }

    /// A CMS file under a name of its own is one that somebody attached, and it stays an attachment.
    fn cms(&mut self, cms: Cms, part: &Part, is_wrapper: bool, position: Position) -> Option<Body> {
        let (content, is_whole) = match cms {
            Cms::Signed { content, is_whole } => (content, is_whole),
            Cms::Detached => return is_wrapper.then(Body::default),
            Cms::Encrypted if is_wrapper => {
                self.note_class("IPM.Note.SMIME");
                self.note(ProblemCode::Encrypted, "it is encrypted with S/MIME");
                return Some(Body::default());
            }
            Cms::Encrypted => {
                let mut part = part.clone();
                part.problems.push(Problem::new(ProblemCode::Encrypted, "it is encrypted with S/MIME"));
                return Some(self.attach(part));
            }
        };
        if !is_whole {
            self.note(ProblemCode::Corrupt, "its signed content is cut short");
        }
        if is_wrapper {
            self.note_class("IPM.Note.SMIME");
        } else {
            self.attach(part.clone());
        }
        let is_entity = || Head::of_part(&content).get(Name::ContentType).is_some();
        if is_entity() || is_wrapper && Format::detect(&content) == Format::Text {
            return Some(self.unwrapped(&content, position));
        }
        let name = part.name.as_ref().map(|name| name.rsplit_once('.').map_or(&**name, |(stem, _)| stem).to_owned());
        Some(self.attach(Part { bytes: content.into(), name, ..Part::default() }))
    }

    /// Takes over the body, fields and attachments of a winmail.dat, unless some of it cannot be read.
    pub fn tnef(&mut self, part: &Part) -> Option<()> {
        if !part.bytes.starts_with(b"\x78\x9F\x3E\x22") || !part.problems.is_empty() {
            return None;
        }
        let context = self.inner_context();
        if self.purpose == Purpose::Display {
            self.wrapped_bodies.push(outlook::tnef_body(&part.bytes, &context));
            return Some(());
        }
        let mut children = Vec::new();
        let reading = outlook::read_tnef(&part.bytes, &context, &mut |child| {
            let Part { bytes, name, modified, fallback_format, charset, problems, .. } = child;
            let bytes = Cow::Owned(bytes.into_owned());
            children.push(Part { bytes, name, modified, fallback_format, charset, problems, placement: None });
            ControlFlow::Continue(())
        });
        if reading.problems.iter().any(|problem| problem.code.hides_text()) {
            return None;
        }
        for child in children {
            let label = child.name.clone();
            self.emit(child, label);
        }
        reading.problems.iter().for_each(|problem| self.note(problem.code, &problem.message));
        let mut fields = reading.fields;
        fields.remove(Field::Attachments);
        self.reading.fields.overlay(fields);
        if reading.kind != Kind::File {
            self.reading.kind = reading.kind;
        }
        if !is_blank(reading.text.as_bytes()) {
            self.wrapped_bodies.push(text::plain(reading.text));
        }
        Some(())
    }

    fn inner_context(&self) -> Context<'a> {
        Context { name: None, charset: None, ..*self.context }
    }
}

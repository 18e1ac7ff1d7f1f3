//! Internet mail: RFC 5322 and MIME, as programs really write them.

mod address;
pub(super) mod bytes;
pub(super) mod compose;
pub(super) mod date;
mod detect;
mod emlx;
mod fields;
pub(super) mod flags;
pub(super) mod head;
mod leaf;
mod multipart;
mod parameters;
mod smime;
pub(super) mod text;
pub(super) mod transfer;
mod uuencode;
mod versions;
mod walk;
mod words;
mod wrappers;

use std::ops::Range;

pub use detect::is_message;
pub use emlx::{Emlx, split_emlx};
use head::{Head, Name};
use parameters::Parameterized;
use text::Purpose;
use walk::Walk;
use words::Decoder;

use super::{Body, Context, Parts, Reading, charset};
use crate::model::{Field, Fields, Party, Problem, ProblemCode, Role};

pub fn read(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    read_within(bytes, 0..bytes.len(), context, parts)
}

pub fn read_emlx(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    let Some(emlx) = split_emlx(bytes) else { return read(bytes, context, parts) };
    let mut reading = read_within(bytes, emlx.message, context, parts);
    reading.fields.overlay(emlx.fields);
    if emlx.is_partial && reading.problems.iter().all(|problem| problem.code != ProblemCode::Partial) {
        reading.problems.push(Problem::new(ProblemCode::Partial, "the file ends before the message does"));
    }
    reading
}

/// The body of a message, or of one of Apple Mail's files.
pub fn body(bytes: &[u8], context: &Context) -> Body {
    let bytes = bytes::with_line_feeds(split_emlx(bytes).map_or(bytes, |emlx| &bytes[emlx.message]));
    Walk::new(&bytes, context, Purpose::Display, None).message(&Head::of_message(&bytes))
}

/// The parties, dates and identifiers in a block of headers.
pub fn header_fields(headers: &[u8], context: &Context) -> Fields {
    read_headers(headers, context, fields::from_headers)
}

/// As `header_fields`, in half the time.
pub fn header_fields_without_parties(headers: &[u8], context: &Context) -> Fields {
    read_headers(headers, context, fields::without_parties)
}

fn read_headers(headers: &[u8], context: &Context, read: fn(&Head, &mut Decoder) -> Fields) -> Fields {
    let head = Head::of_message(without_banner(headers));
    let mut decoder = Decoder::new(context.codepage);
    if let Some(charset) = Parameterized::new(head.get(Name::ContentType)).charset() {
        decoder.note_body_charset(&charset);
    }
    read(&head, &mut decoder)
}

/// The name of each of a message's headers.
pub fn header_names(message: &[u8]) -> Vec<String> {
    let lines = bytes::with_line_feeds(message);
    head::Scanner { rest: head::skip_lead_in(without_banner(&lines)) }
        .map(|(name, _)| String::from_utf8_lossy(name).into_owned())
        .collect()
}

/// Old versions of Exchange put a line of their own before the headers that they keep.
fn without_banner(headers: &[u8]) -> &[u8] {
    if headers.starts_with(b"Microsoft Mail Internet Headers") { bytes::split_line(headers).1 } else { headers }
}

/// The parties in one header's value.
pub fn parties(list: &str, role: Role) -> Vec<Party> {
    let mut parties = Vec::new();
    address::parse(list.as_bytes(), role, &mut Decoder::new(None), &mut parties);
    parties
}

fn read_within(whole: &[u8], message: Range<usize>, context: &Context, parts: &mut Parts) -> Reading {
    let whole = bytes::with_line_feeds(whole);
    let head = Head::of_message(&whole[message]);
    let mut walk = Walk::new(&whole, context, Purpose::Index, Some(parts));
    let text = walk.message(&head).text;
    if flags::is_partial(&head) {
        walk.note(ProblemCode::Partial, "Thunderbird downloaded only the start of it");
    }
    let Walk { mut decoder, mut reading, attachment_names, attachment_count, .. } = walk;

    let mut fields = fields::from_headers(&head, &mut decoder);
    flags::set(&head, &mut fields);
    fields.set_list(Field::Attachments, attachment_names);
    fields.set(Field::AttachmentCount, attachment_count as i64);
    fields.set_some(Field::CodePage, decoder.body_charset().and_then(charset::code_page).map(i64::from));
    fill_gaps(&mut fields, reading.fields);
    reading.problems.extend(decoder.problem);
    Reading { fields, text, ..reading }
}

/// The headers come first, then what the parts showed, then the defaults.
fn fill_gaps(fields: &mut Fields, from_parts: Fields) {
    for (field, value) in from_parts.stored() {
        if fields.get(*field).is_none() {
            fields.set(*field, value.clone());
        }
    }
    if fields.parties.is_empty() {
        fields.parties = from_parts.parties;
    }
    for (field, default) in [(Field::Priority, "Normal"), (Field::MessageType, "IPM.Note")] {
        if fields.text(field).is_none() {
            fields.set(field, default);
        }
    }
}

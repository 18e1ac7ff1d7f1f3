//! Apple Mail's message files.

use std::ops::{ControlFlow, Range};

use memchr::memmem;

use super::bytes::{parse, split_line};
use super::head::split_name;
use super::{is_message, read};
use crate::formats::Context;
use crate::model::{Field, Fields, ProblemCode};

const READ: u64 = 1;
const ANSWERED: u64 = 1 << 2;
const FLAGGED: u64 = 1 << 4;
const DRAFT: u64 = 1 << 6;
const LONGEST_LENGTH_LINE: usize = 24;

/// One of Apple Mail's message files: a length, the message, and a property list.
pub struct Emlx {
    /// Where the message lies, cut to the bytes that are there.
    pub message: Range<usize>,
    /// The flags in the property list.
    pub fields: Fields,
    /// The file is shorter than its length says, or Apple Mail left parts of the message out.
    pub is_partial: bool,
}

pub fn split_emlx(bytes: &[u8]) -> Option<Emlx> {
    bytes.first().filter(|first| first.is_ascii_digit())?;
    let (line, _) = split_line(&bytes[..bytes.len().min(LONGEST_LENGTH_LINE)]);
    let length: usize = parse(line.strip_suffix(b"\n")?)?;
    let rest = &bytes[line.len()..];
    let is_framed = rest.get(length..).is_some_and(is_property_list);
    if !(is_message(rest) || is_framed && split_name(rest).is_some()) {
        return None;
    }
    // A program that changed the line breaks made the length wrong.
    let found = || memmem::rfind(rest, b"<?xml").filter(|&at| is_property_list(&rest[at..]));
    let end = if is_framed { Some(length) } else { found() };
    let (message, properties) = rest.split_at(end.unwrap_or(rest.len()));
    Some(Emlx {
        message: line.len()..line.len() + message.len(),
        fields: flags(properties).unwrap_or_default(),
        is_partial: end.is_none() && rest.len() < length || lacks_parts(message),
    })
}

fn is_property_list(bytes: &[u8]) -> bool {
    let bytes = bytes.trim_ascii();
    bytes.starts_with(b"<?xml") && bytes.ends_with(b"</plist>") && memmem::find(&bytes[1..], b"<?xml").is_none()
}

fn flags(properties: &[u8]) -> Option<Fields> {
    let (_, after_key) = str::from_utf8(properties).ok()?.split_once("<key>flags</key>")?;
    let bits: u64 = after_key.trim_start().strip_prefix("<integer>")?.split_once('<')?.0.parse().ok()?;
    let mut fields = Fields::default();
    fields.set(Field::Sent, bits & DRAFT == 0);
    fields.set(Field::UnRead, bits & READ == 0);
    fields.set(Field::Flagged, bits & FLAGGED != 0);
    fields.set(Field::Answered, bits & ANSWERED != 0);
    Some(fields)
}

fn lacks_parts(message: &[u8]) -> bool {
    let problems = || read(message, &Context::default(), &mut |_| ControlFlow::Break(())).problems;
    memmem::find(message, b"X-Apple-Content-Length").is_some()
        && problems().iter().any(|problem| problem.code == ProblemCode::Partial)
}

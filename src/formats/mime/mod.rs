//! Internet mail.

use std::ops::Range;

use super::{Body, Context, Parts, Reading};
use crate::model::{Fields, ProblemCode};

/// Whether a file that starts with `head` is a message.
pub fn is_message(head: &[u8]) -> bool {
    head.starts_with(b"From:")
}

pub fn read(_bytes: &[u8], _context: &Context, _parts: &mut Parts) -> Reading {
    Reading::failed(ProblemCode::Unsupported, "mailkeep has no reader for MIME")
}

pub fn body(_bytes: &[u8], _context: &Context) -> Body {
    Body::default()
}

/// The parties, dates and identifiers in a block of headers.
pub fn header_fields(_headers: &[u8], _context: &Context) -> Fields {
    Fields::default()
}

/// One of Apple Mail's message files: a length, the message, and a property list.
pub struct Emlx {
    /// Where the message lies, cut to the bytes that are there.
    pub message: Range<usize>,
    /// The flags in the property list.
    pub fields: Fields,
    /// The file is shorter than its length says, or Apple Mail left parts of the message out.
    pub is_partial: bool,
}

pub fn split_emlx(_bytes: &[u8]) -> Option<Emlx> {
    None
}

pub fn read_emlx(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    read(bytes, context, parts)
}

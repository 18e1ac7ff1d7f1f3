//! Rich Text Format.

use super::{Body, Context, Parts, Reading};
use crate::model::ProblemCode;

/// An RTF file as a document.
pub fn read(_bytes: &[u8], _context: &Context, _parts: &mut Parts) -> Reading {
    Reading::failed(ProblemCode::Unsupported, "mailkeep has no reader for RTF")
}

pub fn body(_bytes: &[u8], _context: &Context) -> Body {
    Body::default()
}

/// The text alone, which is cheaper than `body`. Like `body`, it unwraps HTML or text that the RTF encapsulates.
pub fn to_text(_bytes: &[u8], _context: &Context) -> String {
    String::new()
}

/// Unpacks Outlook's compressed RTF. Damage gives what could be read, and a problem.
pub fn decompress(_compressed: &[u8]) -> (Vec<u8>, Option<crate::model::Problem>) {
    (Vec::new(), Some(crate::model::Problem::new(ProblemCode::Unsupported, "mailkeep has no reader for RTF")))
}

//! Outlook's formats, over one MAPI model.

use super::{Body, Context, Parts, Reading};
use crate::model::ProblemCode;

pub fn is_msg(_bytes: &[u8]) -> bool {
    false
}

pub fn read_msg(_bytes: &[u8], _context: &Context, _parts: &mut Parts) -> Reading {
    Reading::failed(ProblemCode::Unsupported, "mailkeep has no reader for MSG files")
}

pub fn read_tnef(_bytes: &[u8], _context: &Context, _parts: &mut Parts) -> Reading {
    Reading::failed(ProblemCode::Unsupported, "mailkeep has no reader for TNEF")
}

pub fn msg_body(_bytes: &[u8], _context: &Context) -> Body {
    Body::default()
}

pub fn tnef_body(_bytes: &[u8], _context: &Context) -> Body {
    Body::default()
}

//! Documents: their text, their properties and the files embedded in them.

use super::{Body, Context, Format, Parts, Reading, charset};
use crate::model::ProblemCode;

/// Reads any file that is neither mail nor a container.
pub fn read(format: Format, bytes: &[u8], context: &Context, _parts: &mut Parts) -> Reading {
    match format {
        Format::Text => {
            let text = charset::decode(bytes, context.charset, context.codepage).text.into_owned();
            Reading { text, ..Reading::default() }
        }
        _ => Reading::failed(ProblemCode::Unsupported, "mailkeep has no reader for this format"),
    }
}

pub fn body(_format: Format, _bytes: &[u8], _context: &Context) -> Option<Body> {
    None
}

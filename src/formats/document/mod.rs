//! Documents: their text, their properties and the files embedded in them.

mod binary;
mod local_headers;
pub(super) mod signature;

use super::{Body, Context, Format, Parts, Reading, charset, html, rtf};
use crate::model::ProblemCode;

/// Reads any file that is neither mail nor a container.
pub fn read(format: Format, bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    let text = || charset::decode(bytes, context.charset, context.codepage).text;
    match format {
        Format::Text | Format::Xml => Reading { text: text().into_owned(), ..Reading::default() },
        Format::Html => Reading { text: html::to_text(&text()), ..Reading::default() },
        Format::Rtf => rtf::read(bytes, context, parts),
        _ if format.is_picture() => Reading::failed(ProblemCode::NoText, "it is a picture"),
        _ if format.is_recording() => Reading::failed(ProblemCode::NoText, "it is sound or video"),
        _ => Reading::failed(ProblemCode::Unsupported, "mailkeep has no reader for this format"),
    }
}

pub fn body(_format: Format, _bytes: &[u8], _context: &Context) -> Option<Body> {
    None
}

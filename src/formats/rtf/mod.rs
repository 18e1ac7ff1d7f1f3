//! Rich Text Format: documents, and the bodies of Outlook's items.
//!
//! `walk` makes one pass over the tokens and feeds a sink: `text`, `html`, `encapsulated` or `document`.

mod compressed;
mod document;
mod encapsulated;
mod fonts;
mod html;
mod object;
mod text;
mod token;
mod vocabulary;
mod walk;

pub use compressed::decompress;
pub use document::read;

use super::{Body, Context};
use encapsulated::{Original, original};

/// The HTML or text that the RTF encapsulates, or else the RTF converted to HTML.
pub fn body(bytes: &[u8], context: &Context) -> Body {
    match original(bytes, context) {
        Some(Original::Html(html)) => Body { text: super::html::to_text(&html), html: Some(html), ..Body::default() },
        Some(Original::Text(text)) => Body { text, ..Body::default() },
        None => {
            let (html, pictures) = html::convert(bytes, context);
            Body { html: Some(html), text: own_text(bytes, context), pictures }
        }
    }
}

/// The text alone, which is cheaper than `body`. Like `body`, it unwraps HTML or text that the RTF encapsulates.
pub fn to_text(bytes: &[u8], context: &Context) -> String {
    original(bytes, context).map_or_else(|| own_text(bytes, context), text_of)
}

fn own_text(bytes: &[u8], context: &Context) -> String {
    let mut text = text::Text::default();
    walk::walk(bytes, context, &mut text);
    text.finish()
}

fn text_of(original: Original) -> String {
    match original {
        Original::Html(html) => super::html::to_text(&html),
        Original::Text(text) => text,
    }
}

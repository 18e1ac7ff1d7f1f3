//! DXL, the XML in which Notes exports documents, and in which mailkeep keeps them.

mod export;
mod read;
mod tags;
mod tree;
mod write;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

pub use self::export::Export;
pub use self::read::binary;
use self::tags::Tags;
pub use self::tree::{Element, Node};
pub use self::write::write;
use super::note::Note;
use crate::formats::{Format, charset};

const NAMESPACE: &str = "www.lotus.com/dxl";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Document,
    Database,
}

/// What the DXL that starts with these bytes holds; `None` for any other file.
pub fn root(bytes: &[u8]) -> Option<Root> {
    let head = &bytes[..bytes.len().min(Format::HEAD)];
    let head: Cow<[u8]> = match Encoding::for_bom(head) {
        Some((encoding, _)) => encoding.decode(head).0.into_owned().into_bytes().into(),
        None => head.into(),
    };
    let mut tags = Tags::new(Some(head.trim_ascii_start()).filter(|head| head.starts_with(b"<"))?);
    let first = tags.next().ok()??;
    let root = if first.starts_document() {
        Root::Document
    } else {
        (first.name() == b"database").then_some(Root::Database)?
    };
    if first.mentions(NAMESPACE) || root == Root::Database && first.attribute("replicaid").is_some() {
        return Some(root);
    }
    // The namespace is optional, and other vocabularies have a `document` too.
    let has_form = first.attribute("form").is_some();
    let second = tags.next().ok()??;
    let is_notes = match second.name() {
        b"noteinfo" | b"databaseinfo" => true,
        b"item" => has_form,
        _ => root == Root::Database && second.starts_document() && second.attribute("form").is_some(),
    };
    is_notes.then_some(root)
}

/// By its byte order mark or its declaration.
pub fn encoding(bytes: &[u8]) -> &'static Encoding {
    let declared = || charset::encoding_named(charset::in_xml_declaration(bytes)?);
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(declared).unwrap_or(UTF_8)
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    charset::decode(bytes, Some(encoding(bytes).name()), None).text
}

/// Gives `read` the document in these bytes, and whether its XML is whole.
pub fn with_note<Outcome>(bytes: &[u8], read: impl FnOnce(&Note, bool) -> Outcome) -> Option<Outcome> {
    let xml = text(bytes);
    let (document, is_whole) = Element::parse(&xml)?;
    Some(read(&read::note(&document), is_whole))
}

//! Documents: their text, their properties and the files embedded in them.

mod access;

mod cards;
mod cells;
mod crypto;
mod local_headers;
mod ole;
mod output;
mod package;
mod pdf;
mod plain;
pub(super) mod signature;
mod xml;

use super::{Body, Context, Format, Parts, Reading, rtf};
use crate::model::{Field, ProblemCode};
use output::Output;

/// Reads any file that is neither mail nor a container.
pub fn read(format: Format, bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    let reader: fn(&[u8], &mut Output) = match format {
        _ if bytes.is_empty() => return Reading::default(),
        Format::Text | Format::Csv | Format::Xml => return plain::read(format, bytes, context),
        Format::Html => return with_code_page(plain::read(format, bytes, context), context),
        Format::ICalendar | Format::VCard => return with_code_page(cards::read(bytes, context, parts), context),
        Format::Rtf => return rtf::read(bytes, context, parts),
        Format::Pdf => pdf::read,
        Format::Mdb | Format::Accdb => access::read,
        _ if format.is_legacy_office() => ole::read,
        _ if format.is_office_xml() => package::read_office_xml,
        _ if format.is_open_document() => package::read_open_document,
        _ => return unread(format),
    };
    let mut out = Output::new(bytes.len(), context, parts);
    reader(bytes, &mut out);
    out.finish()
}

/// A body is read anew without its parent, so the record keeps the charset that the parent declared.
fn with_code_page(mut reading: Reading, context: &Context) -> Reading {
    reading.fields.set_some(Field::CodePage, context.charset.and_then(super::charset::code_page).map(i64::from));
    reading
}

fn unread(format: Format) -> Reading {
    let (code, reason) = match format {
        _ if format.is_picture() => (ProblemCode::NoText, "it is a picture"),
        _ if format.is_recording() => (ProblemCode::NoText, "it is sound or video"),
        Format::Sqlite => (ProblemCode::Unsupported, "mailkeep has no reader for SQLite databases"),
        Format::Exe | Format::Elf | Format::MachO => (ProblemCode::Unsupported, "it is a program"),
        _ => (ProblemCode::Unsupported, "its content is in no format that mailkeep knows"),
    };
    Reading::failed(code, reason)
}

/// The formatted body of the documents that have one.
pub fn body(format: Format, bytes: &[u8], context: &Context) -> Option<Body> {
    match format {
        Format::Html => Some(plain::html_body(bytes, context)),
        Format::Rtf => Some(rtf::body(bytes, context)),
        Format::ICalendar | Format::VCard => Some(cards::body(bytes, context)),
        _ => None,
    }
}

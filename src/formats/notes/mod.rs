//! Lotus Notes: NSF databases and their DXL exports, over one model of a note.
//!
//! `nsf` and `dxl` turn bytes into a `note`, and `document` turns that into fields, text and children.
//! A database's document is archived as the DXL that `dxl::write` makes of it.

mod cx;
mod document;
pub mod dxl;
mod file;
mod filing;
mod forms;
mod huffman;
mod note;
mod nsf;
mod rich;
mod store;
mod time;
mod value;

pub use filing::Filing;
pub use nsf::Database;
pub use store::{Address, Census, Entry, Input, Store};

use self::document::Document;
use self::dxl::{Export, Root};
use super::{Body, Context, Part, Parts, Reading};
use crate::model::{Cause, Failure, Limits, Problem, ProblemCode};

const NO_DOCUMENT: &str = "its XML holds no document";

/// One document, or the export of a database, whose documents are then its children.
pub fn read_dxl(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    if dxl::root(bytes) == Some(Root::Database) {
        return read_export(dxl::text(bytes).as_bytes(), context, parts);
    }
    let read = dxl::with_note(bytes, |note, is_whole| {
        let mut reading = Document::new(note, context).read(bytes, parts);
        let damage = Problem::new(ProblemCode::Partial, "its XML is damaged or cut short; export the document again");
        reading.problems.extend((!is_whole).then_some(damage));
        reading
    });
    read.unwrap_or_else(|| Reading::failed(ProblemCode::Partial, NO_DOCUMENT))
}

/// A database that is attached or in a container becomes a mailbox of its own, unless its header rules that out.
pub fn read_nsf(bytes: &[u8]) -> Reading {
    Reading {
        problems: Vec::from_iter(nsf::Header::read(&Input::Memory(bytes)).err().map(problem)),
        ..Reading::default()
    }
}

/// `None` for the export of a database.
pub fn body(dxl: &[u8], context: &Context) -> Option<Body> {
    (dxl::root(dxl) != Some(Root::Database))
        .then(|| dxl::with_note(dxl, |note, _| Document::new(note, context).body()))?
}

/// The document in a DXL file, of any form, as an Internet message.
pub fn to_mime(dxl: &[u8], context: &Context) -> Result<Vec<u8>, Problem> {
    let message = dxl::with_note(dxl, |note, _| Document::new(note, context).to_mime());
    message.ok_or_else(|| Problem::new(ProblemCode::Corrupt, NO_DOCUMENT))
}

fn read_export(xml: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    let limits = Limits { item_bytes: context.bytes_left, ..Limits::default() };
    let faults = Export::open(Input::Memory(xml), &limits).map(|export| {
        let _ = export.census().entries.iter().try_for_each(|entry| {
            let document = export.document(entry.address, &limits);
            parts(document.unwrap_or_else(|failure| Part { problems: vec![problem(failure)], ..Part::default() }))
        });
        export.census().faults.clone()
    });
    Reading {
        problems: faults.unwrap_or_else(|failure| vec![failure]).into_iter().map(problem).collect(),
        ..Reading::default()
    }
}

fn problem(failure: Failure) -> Problem {
    let code = match failure.cause {
        Cause::Encrypted => ProblemCode::Encrypted,
        Cause::Unsupported => ProblemCode::Unsupported,
        Cause::TooLarge => ProblemCode::Limit,
        _ => ProblemCode::Corrupt,
    };
    Problem::new(code, failure.message)
}

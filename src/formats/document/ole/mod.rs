//! The binary formats of Office 97 to 2003 and their kin, which are compound files: small file systems.

mod entries;
mod excel;
mod objects;
mod powerpoint;
mod project;
mod properties;
mod salvage;
mod visio;
mod word;

use std::io::Cursor;

use office_oxide::doc::{DocDocument, DocError};
use office_oxide::xls::{XlsDocument, XlsError};

use super::output::Output;
use super::signature::COMPOUND_FILE;
use super::{crypto, package};
use crate::formats::Format;
use crate::formats::compound::{Compound, Storage};
use crate::model::ProblemCode;
use entries::Entries;
pub use objects::embed_object;
pub use word::hyperlink_target;

pub fn read(bytes: &[u8], out: &mut Output) {
    if !bytes.starts_with(COMPOUND_FILE) {
        return if bytes.starts_with(b"\x09") { read_early_excel(bytes, out) } else { read_early_word(bytes, out) };
    }
    let compound = Compound::open(bytes).and_then(|mut file| Some((file.root()?, file.lost_entries)));
    if compound.as_ref().is_none_or(|(root, has_lost_entries)| *has_lost_entries || root.names().next().is_none()) {
        out.corrupt("its directory is damaged or missing");
    }
    if let Some((root, _)) = compound {
        read_compound(bytes, &root, out);
    }
    let is_unreadable = out.has_problem(ProblemCode::Corrupt) || out.has_problem(ProblemCode::Unsupported);
    if is_unreadable && out.text.trim().is_empty() && !out.has_problem(ProblemCode::Encrypted) {
        salvage::write_strings(bytes, out);
    }
}

fn read_compound(bytes: &[u8], file: &Storage, out: &mut Output) {
    properties::read(file, out);
    out.format = format_of(file);
    match out.format {
        Some(Format::Doc) => word::read(bytes, file, out),
        Some(Format::Xls) => excel::read(bytes, file, out),
        Some(Format::Ppt) => powerpoint::read(file, out),
        Some(Format::Vsd) => visio::read(file, out),
        Some(Format::Mpp) => project::read(file, out),
        _ if file.has("EncryptedPackage") => read_encrypted_package(file, out),
        _ => {
            if !objects::embed_wrapped_file(file, "object", out) && !out.has_problem(ProblemCode::Corrupt) {
                out.problem(ProblemCode::Unsupported, "it is a compound file of a kind that mailkeep does not know");
            }
        }
    }
    objects::embed_storages(file, out);
    if file.is_cut() {
        out.corrupt("it is cut short");
    }
}

/// The kind of document in a storage, by the streams that it has.
fn format_of(storage: &Storage) -> Option<Format> {
    storage.names().find_map(|name| match name.to_ascii_lowercase().as_str() {
        "worddocument" => Some(Format::Doc),
        "workbook" | "book" => Some(Format::Xls),
        "powerpoint document" => Some(Format::Ppt),
        "visiodocument" => Some(Format::Vsd),
        name if project::is_data_storage(name) => Some(Format::Mpp),
        _ => None,
    })
}

fn read_encrypted_package(file: &Storage, out: &mut Output) {
    let [info, stream] = ["EncryptionInfo", "EncryptedPackage"].map(|name| file.stream(name, out).unwrap_or_default());
    if let Some(bytes) = crypto::decrypt_package(info, stream, out) {
        package::read_office_xml(&bytes, out);
    }
}

/// Word 2, 6 and 95, whose text is in the code pages of its fonts.
fn read_early_word(bytes: &[u8], out: &mut Output) {
    match DocDocument::from_reader(Cursor::new(bytes)) {
        Ok(document) => {
            out.line(document.plain_text_ref());
            document.subdocuments().iter().for_each(|story| out.line(&story.text));
            if !document.text_complete() {
                out.corrupt("part of its text is missing");
            }
        }
        Err(DocError::Encrypted) => crypto::unknown_scheme(out).unwrap_or(()),
        Err(error) => out.corrupt(format!("its text cannot be read: {error}")),
    }
}

/// Excel 2 to 95.
fn read_early_excel(bytes: &[u8], out: &mut Output) {
    match XlsDocument::from_reader(Cursor::new(bytes)) {
        Ok(workbook) => {
            out.line(&workbook.plain_text());
            if workbook.truncated() {
                out.corrupt("some of its cells are missing");
            }
        }
        Err(XlsError::Encrypted | XlsError::EncryptionNotSupported(_)) => crypto::unknown_scheme(out).unwrap_or(()),
        Err(error) => out.corrupt(format!("its cells cannot be read: {error}")),
    }
}

/// Adds text in which control characters mark paragraphs, cells and the places of objects.
fn write_marked(text: &str, out: &mut Output) {
    for letter in text.chars() {
        match letter {
            '\r' | '\n' | '\x0B' | '\x0C' | '\x0E' | '\u{2028}' => out.end_line(),
            '\t' | '\x07' => out.text.push('\t'),
            '\x1E' => out.text.push('-'),
            '\0'..' ' | '\u{FFFC}' => {}
            _ => out.text.push(letter),
        }
    }
}

fn write_paragraphs(text: &str, out: &mut Output) {
    out.end_line();
    write_marked(text, out);
    out.end_line();
}

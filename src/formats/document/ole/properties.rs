//! OLE property sets, as [MS-OLEPS] lays them down. All compound files keep their properties so.

use super::entries::Entries;
use crate::formats::binary::{clipped, size_at, slice_at, u16_at, u32_at, u64_at, until_nul};
use crate::formats::charset;
use crate::formats::charset::from_utf16;
use crate::formats::compound::Storage;
use crate::formats::document::crypto::Rc4Key;
use crate::formats::document::output::Output;
use crate::model::Field::{self, *};
use crate::model::{FieldType, Time, Value};

const SUMMARY: &[(u32, Field)] = &[
    (2, Title),
    (3, Subject),
    (4, Author),
    (5, Keywords),
    (6, Comments),
    (7, Template),
    (8, LastSavedBy),
    (9, RevisionNumber),
    (10, TotalEditTime),
    (11, DateLastPrinted),
    (12, DateCreated),
    (13, DateLastSaved),
    (14, PageCount),
    (15, WordCount),
    (16, CharacterCount),
    (18, ApplicationName),
    (19, DocumentSecurity),
];

const DOCUMENT_SUMMARY: &[(u32, Field)] = &[
    (2, Category),
    (3, PresentationFormat),
    (4, ByteCount),
    (5, LineCount),
    (6, ParagraphCount),
    (7, SlideCount),
    (8, NoteCount),
    (9, HiddenSlideCount),
    (10, MultimediaClipCount),
    (14, Manager),
    (15, Company),
    (17, CharacterCountWithSpaces),
    (19, SharedDocument),
    (23, Version),
];

const SETS: [(&str, &[(u32, Field)]); 2] =
    [("\x05SummaryInformation", SUMMARY), ("\x05DocumentSummaryInformation", DOCUMENT_SUMMARY)];

/// How the identifier of the section with a user's own properties begins.
const USER_DEFINED: &[u8] = b"\x05\xD5\xCD\xD5";
const CODE_PAGE: u32 = 1;
const UTF_16: u16 = 1200;

const SHORT: u16 = 2;
const LONG: u16 = 3;
const BOOLEAN: u16 = 11;
const UNSIGNED_LONG: u16 = 19;
const STRING: u16 = 30;
const WIDE_STRING: u16 = 31;
const FILETIME: u16 = 64;

pub fn read(file: &Storage, out: &mut Output) {
    for (name, fields) in SETS {
        if let Some(stream) = file.stream(name, out) {
            read_set(stream, fields, out);
        }
    }
}

/// Reads the property sets that an encrypted document has moved into one encrypted stream.
pub fn read_encrypted(file: &Storage, key: &Rc4Key, out: &mut Output) -> Option<()> {
    let stream = ["encryption", "EncryptedSummary"].iter().find_map(|name| file.stream(name, out))?;
    let decrypted = |block: u16, at, length| {
        let mut bytes = slice_at(stream, at, length)?.to_vec();
        key.decrypt_block(block.into(), &mut bytes);
        Some(bytes)
    };
    let header = decrypted(0, 0, 8)?;
    let list = decrypted(0, size_at(&header, 0)?, size_at(&header, 4)?)?;
    let mut entry = list.get(4..)?;
    for _ in 0..u32_at(&list, 0)?.min(16) {
        let name = slice_at(entry, 16, 2 * usize::from(*entry.get(10)?))?;
        if let Some((_, fields)) = SETS.iter().find(|(own, _)| *own == from_utf16(name)) {
            read_set(&decrypted(u16_at(entry, 8)?, size_at(entry, 0)?, size_at(entry, 4)?)?, fields, out);
        }
        entry = entry.get(18 + name.len()..)?;
    }
    Some(())
}

fn read_set(stream: &[u8], fields: &[(u32, Field)], out: &mut Output) -> Option<()> {
    let header = [28, 48].into_iter().find(|at| slice_at(stream, *at, 4) != Some(USER_DEFINED))?;
    let section = stream.get(size_at(stream, header + 16)?..)?;
    let index = clipped(section, 8, 8 * size_at(section, 4)?).as_chunks::<8>().0;
    let property = |id| section.get(size_at(index.iter().find(|entry| u32_at(*entry, 0) == Some(id))?, 4)?..);
    let code_page = property(CODE_PAGE).and_then(|value| u16_at(value, 4)).filter(|number| *number != 0);
    for &(id, field) in fields {
        let value = property(id).and_then(|stored| value_of(field, stored, code_page, out));
        out.fields.set_some(field, value);
    }
    Some(())
}

fn value_of(field: Field, stored: &[u8], code_page: Option<u16>, out: &Output) -> Option<Value> {
    let is_text = matches!(field.field_type(), FieldType::Prose | FieldType::Label);
    let text = |text: &str| until_nul(text).trim().into();
    Some(match (u16_at(stored, 0)?, field.field_type()) {
        (FILETIME, _) if field == TotalEditTime => Value::Number((u64_at(stored, 4)? / 10_000_000) as i64),
        (FILETIME, FieldType::Time) => Time::from_filetime(u64_at(stored, 4)?)?.into(),
        (LONG, _) if field == Version => format!("{}.{:04}", u16_at(stored, 6)?, u16_at(stored, 4)?).into(),
        (LONG | UNSIGNED_LONG, FieldType::Number) => Value::Number((u32_at(stored, 4)? as i32).into()),
        (SHORT, FieldType::Number) => Value::Number((u16_at(stored, 4)? as i16).into()),
        (BOOLEAN, FieldType::Flag) => Value::Flag(u16_at(stored, 4)? != 0),
        (WIDE_STRING, _) if is_text => text(&from_utf16(clipped(stored, 8, 2 * size_at(stored, 4)?))),
        (STRING, _) if is_text && code_page == Some(UTF_16) => {
            text(&from_utf16(clipped(stored, 8, size_at(stored, 4)?)))
        }
        (STRING, _) if is_text => {
            let bytes = clipped(stored, 8, size_at(stored, 4)?).split(|byte| *byte == 0).next()?;
            let declared = code_page.map(|number| number.to_string());
            text(&charset::decode(bytes, declared.as_deref(), out.context.codepage).text)
        }
        _ => return None,
    })
}

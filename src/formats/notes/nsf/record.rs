//! A note's record in a summary bucket.

use std::borrow::Cow;

use super::buckets::Slot;
use super::tables::Name;
use crate::formats::binary::{Cursor, u16_at, u32_at};
use crate::formats::notes::cx;
use crate::formats::notes::note::{Item, Note, Revision, Unid};
use crate::formats::notes::time::TimeDate;
use crate::formats::notes::value::Value;

const SIGNATURE: [u8; 2] = [0x04, 0];
const STUB_BYTES: usize = 64;
const HEADER_BYTES: usize = 100;

const DELETED: u16 = 0x0001;
const HIDDEN: u16 = 0x0040;
const HOLDS_BODY: u16 = 0x2000;

const IN_SUMMARY: u16 = 0x0004;
const TYPED_BY_NAME: u16 = 0x0008;
const COMPRESSED: u16 = 0x8000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Document,
    /// Deleted, but whole until the trash is emptied.
    Trashed,
    Profile,
    Stub,
    /// A view or a folder.
    View,
    OtherDesign,
}

/// Where a note keeps the items that are not in its summary.
pub enum BodyPlace<'a> {
    Within(&'a [u8]),
    Slot(Slot),
    Position(u32),
}

#[derive(Clone, Copy)]
pub struct Record<'a>(&'a [u8]);

impl<'a> Record<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Record<'a>> {
        (bytes.len() >= STUB_BYTES && bytes.starts_with(&SIGNATURE)).then_some(Record(bytes))
    }

    fn short(self, at: usize) -> u16 {
        u16_at(self.0, at).unwrap_or(0)
    }

    fn word(self, at: usize) -> u32 {
        u32_at(self.0, at).unwrap_or(0)
    }

    pub fn id(self) -> u32 {
        self.word(6)
    }

    pub fn unid(self) -> Option<Unid> {
        Unid::at(self.0, 10).filter(|unid| unid.0 != 0)
    }

    pub fn class(self) -> Class {
        const DOCUMENT: u16 = 0x01;
        const VIEW: u16 = 0x08;
        let (status, class) = (self.short(38), self.short(40));
        match (class & DOCUMENT != 0, status & DELETED != 0) {
            (_, true) if self.0.len() <= HEADER_BYTES => Class::Stub,
            (true, true) => Class::Trashed,
            (true, false) if status & HIDDEN != 0 => Class::Profile,
            (true, false) => Class::Document,
            (false, false) if class & VIEW != 0 => Class::View,
            (false, _) => Class::OtherDesign,
        }
    }

    pub fn body_bytes(self) -> u64 {
        self.word(60).into()
    }

    /// Its size without attachments.
    pub fn size(self) -> u64 {
        self.0.len() as u64 + self.body_bytes()
    }

    pub fn body_place(self) -> BodyPlace<'a> {
        match self.word(56) {
            _ if self.body_bytes() == 0 => BodyPlace::Within(&[]),
            at if self.short(38) & HOLDS_BODY != 0 => BodyPlace::Within(self.0.get(at as usize..).unwrap_or_default()),
            position if position >> 31 == 0 => BodyPlace::Position(position),
            slot => BodyPlace::Slot(Slot { bucket: slot & 0xFF_FFFF, number: slot >> 24 & 0x7F }),
        }
    }

    /// The note with the items that can be read, and how many cannot. `None` if not even the list of them can.
    pub fn note(self, names: &'a [Name], body: &'a [u8]) -> Option<(Note<'a>, usize)> {
        let (descriptors, summary) = self.0.get(HEADER_BYTES..)?.split_at_checked(8 * usize::from(self.short(50)))?;
        let (mut summary, mut body) = (Cursor(summary), Cursor(body));
        let item = |descriptor: &[u8]| {
            let [name, flags, length] = [u16_at(descriptor, 0)?, u16_at(descriptor, 2)?, u16_at(descriptor, 4)?];
            let area = if flags & IN_SUMMARY != 0 { &mut summary } else { &mut body };
            let Some(stored) = area.take(length.into()) else {
                // Those after it would be read from the wrong place.
                area.0 = &[];
                return None;
            };
            let name = names.get(usize::from(name))?;
            Some(Item { name: name.text.as_str().into(), flags, value: value(stored, flags, name)? })
        };
        let items: Vec<_> = descriptors.chunks(8).filter_map(item).collect();
        let lost = descriptors.len() / 8 - items.len();
        let revision = Revision { sequence: self.word(26), edited: TimeDate::at(self.0, 30) };
        let mut note =
            Note { unid: self.unid(), revision, created: self.unid().and_then(Unid::created), parent: None, items };
        note.parent = note.references("$REF").first().copied();
        Some((note, lost))
    }
}

fn value<'a>(stored: &'a [u8], flags: u16, name: &Name) -> Option<Value<'a>> {
    let bytes: Cow<[u8]> = if flags & COMPRESSED == 0 {
        stored.into()
    } else {
        cx::inflate(stored.get(4..)?, u32_at(stored, 0)? as usize)?.into()
    };
    if flags & TYPED_BY_NAME != 0 || bytes.is_empty() {
        return Some(Value::Stored(name.kind, bytes));
    }
    Some(Value::Stored(
        u16_at(&bytes, 0)?,
        match bytes {
            Cow::Borrowed(bytes) => bytes[2..].into(),
            Cow::Owned(bytes) => bytes[2..].to_vec().into(),
        },
    ))
}

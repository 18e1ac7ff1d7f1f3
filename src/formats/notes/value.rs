//! An item's value. A database and DXL's `rawitemdata` hold the same bytes, so one decoder serves both.

use std::borrow::Cow;

use super::dxl::Element;
use super::file::File;
use super::time::TimeDate;
use crate::formats::binary::{Cursor, array_at};
use crate::formats::charset::lmbcs;

/// The type words of items.
pub mod types {
    pub const RICH_TEXT: u16 = 0x0001;
    pub const OBJECT: u16 = 0x0003;
    pub const REFERENCES: u16 = 0x0004;
    pub const SEALS: [u16; 4] = [0x0009, 0x000A, 0x000B, 0x001F];
    pub const MIME_PART: u16 = 0x0019;
    pub const NUMBER: u16 = 0x0300;
    pub const NUMBERS: u16 = 0x0301;
    pub const TIME: u16 = 0x0400;
    pub const TIMES: u16 = 0x0401;
    pub const TEXT: u16 = 0x0500;
    pub const TEXTS: u16 = 0x0501;
    pub const HEADER: u16 = 0x0502;
}

#[derive(Debug)]
pub enum Value<'a> {
    /// Bytes as a database stores them, with their type.
    Stored(u16, Cow<'a, [u8]>),
    /// One of DXL's own elements: `text`, `datetimelist`, `richtext` and their kin.
    Markup(&'a Element<'a>),
    /// What DXL writes as an attribute of the document.
    Attribute(Cow<'a, str>),
    File(Box<File<'a>>),
}

/// A line of an Internet message's header, and the Notes value that was made of it.
pub struct Header<'a> {
    value: &'a [u8],
    is_date: bool,
    /// The name, the colon and the body, as they arrived.
    pub line: &'a [u8],
}

impl Value<'_> {
    pub fn stored(&self, wanted: u16) -> Option<&[u8]> {
        match self {
            Value::Stored(kind, bytes) if *kind == wanted => Some(bytes),
            _ => None,
        }
    }

    pub fn texts(&self) -> Vec<String> {
        match self {
            Value::Stored(types::TEXT, bytes) => vec![text(bytes)],
            Value::Stored(types::TEXTS, bytes) => list_entries(bytes).map(text).collect(),
            Value::Attribute(text) => vec![text.to_string()],
            Value::Markup(element) if element.name() == "richtext" => Vec::new(),
            Value::Markup(element) => element.leaves(&["text", "name"]).map(|leaf| leaf.text().into()).collect(),
            _ => self.header().filter(|header| !header.is_date).map(|header| text(header.value)).into_iter().collect(),
        }
    }

    /// A range counts as its two ends.
    pub fn times(&self) -> Vec<TimeDate> {
        let bytes = match self {
            Value::Stored(types::TIME, bytes) => bytes,
            Value::Stored(types::TIMES, bytes) => bytes.get(4..).unwrap_or_default(),
            Value::Markup(element) => {
                return element.leaves(&["datetime"]).filter_map(|leaf| TimeDate::parse(&leaf.text())).collect();
            }
            _ => self.header().filter(|header| header.is_date).map_or(&[][..], |header| header.value),
        };
        bytes.chunks(8).filter_map(|entry| TimeDate::at(entry, 0)).collect()
    }

    pub fn numbers(&self) -> Vec<f64> {
        let bytes = match self {
            Value::Stored(types::NUMBER, bytes) => bytes,
            Value::Stored(types::NUMBERS, bytes) => bytes.get(4..).unwrap_or_default(),
            Value::Markup(element) => {
                return element.leaves(&["number"]).filter_map(|leaf| leaf.text().trim().parse().ok()).collect();
            }
            _ => &[],
        };
        bytes.chunks(8).filter_map(|entry| array_at(entry, 0)).map(f64::from_le_bytes).collect()
    }

    pub fn header(&self) -> Option<Header<'_>> {
        const DATE: u32 = 1;
        let mut rest = Cursor(self.stored(types::HEADER)?);
        let (_, flags) = (rest.u16()?, rest.u32()?);
        let [value, name, colon, body] = [rest.u16()?, rest.u16()?, rest.u16()?, rest.u16()?].map(usize::from);
        Some(Header { value: rest.take(value)?, is_date: flags & 7 == DATE, line: rest.take(name + colon + body)? })
    }
}

/// Notes ends a line with NUL.
pub fn text(bytes: &[u8]) -> String {
    let text = lmbcs::decode(bytes);
    if text.contains('\0') { text.replace('\0', "\n") } else { text }
}

/// The entries of a text list, as far as they are there.
pub fn list_entries(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Cursor(bytes);
    let count = rest.u16().unwrap_or(0);
    let lengths = rest.take(2 * usize::from(count)).unwrap_or_default();
    lengths.as_chunks().0.iter().map_while(move |length| rest.take(u16::from_le_bytes(*length).into()))
}

//! An attachment, as a `$FILE` item describes it, and the checks on its content.

use std::borrow::Cow;

use super::time::TimeDate;
use super::{cx, huffman, value};
use crate::formats::binary::{u16_at, u32_at};
use crate::formats::mime::transfer::Transfer;
use crate::model::{Problem, ProblemCode};

pub const EXPORT_ADVICE: &str = "export the document from Notes as DXL, and import that into this mailbox";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Compression {
    #[default]
    None,
    Huffman,
    Lz1,
    Unknown,
}

#[derive(Debug, Default)]
pub enum Data<'a> {
    #[default]
    Absent,
    Bytes(Vec<u8>),
    Base64(Cow<'a, str>),
}

#[derive(Debug, Default)]
pub struct File<'a> {
    pub name: String,
    pub host: u16,
    pub flags: u16,
    pub compression: Compression,
    /// Before compression.
    pub size: Option<u64>,
    pub created: Option<TimeDate>,
    pub modified: Option<TimeDate>,
    pub data: Data<'a>,
}

impl File<'_> {
    /// The file that an object item describes, and the id of the object that holds its data.
    pub fn described_by(value: &[u8]) -> Option<(File<'static>, u32)> {
        u16_at(value, 0).filter(|&object_type| object_type == 0)?;
        let compressions = [Compression::None, Compression::Huffman, Compression::Lz1];
        let file = File {
            name: value::text(value.get(36..36 + usize::from(u16_at(value, 6)?))?),
            host: u16_at(value, 8)?,
            flags: u16_at(value, 14)?,
            compression: compressions.get(usize::from(u16_at(value, 10)?)).copied().unwrap_or(Compression::Unknown),
            size: Some(u32_at(value, 16)?.into()),
            created: TimeDate::at(value, 20),
            modified: TimeDate::at(value, 28),
            data: Data::Absent,
        };
        Some((file, u32_at(value, 2)?))
    }

    /// Its bytes, and what is doubtful about them. Bytes that fail a check are given as they are stored.
    pub fn content(&self) -> (Cow<'_, [u8]>, Option<Problem>) {
        let problem = |code, what: &str| Some(Problem::new(code, format!("{what}; {EXPORT_ADVICE}")));
        let stored = match &self.data {
            Data::Absent => {
                let what = "its content is not in the database: it is kept outside (DAOS), or the file is damaged";
                return (Cow::default(), problem(ProblemCode::Partial, what));
            }
            Data::Bytes(bytes) => Cow::Borrowed(&bytes[..]),
            Data::Base64(text) => {
                let decoded = Transfer::Base64.decode(text.trim_start().as_bytes());
                if decoded.is_damaged {
                    return (decoded.bytes, problem(ProblemCode::Corrupt, "its base64 is damaged"));
                }
                decoded.bytes
            }
        };
        let has_size = |bytes: &[u8]| self.size.is_none_or(|size| size == bytes.len() as u64);
        let inflated = match self.compression {
            Compression::None if has_size(&stored) => return (stored, None),
            Compression::Huffman => huffman::decode(&stored).filter(|bytes| has_size(bytes)),
            Compression::Lz1 => {
                self.size.and_then(|size| cx::inflate_chain(&stored, i32::try_from(size).ok()? as usize))
            }
            Compression::None | Compression::Unknown => None,
        };
        match (inflated, self.compression) {
            (Some(bytes), Compression::Huffman) => (bytes.into(), None),
            (Some(bytes), _) => {
                (bytes.into(), problem(ProblemCode::Malformed, "it was LZ1-compressed, and only its size is verified"))
            }
            (None, Compression::Lz1 | Compression::Unknown) => {
                (stored, problem(ProblemCode::Unsupported, "it is compressed in a way that mailkeep cannot verify"))
            }
            (None, _) => {
                let what =
                    "it does not have its stated size or sum: it is damaged, or kept outside the database (DAOS)";
                (stored, problem(ProblemCode::Corrupt, what))
            }
        }
    }
}

//! Compound files (MS-CFB), read from and written to memory whole.
//!
//! Every PST item is written as one and read again, so this borrows where it can and lays a file out in one pass.
//! It also tells where a stream lies, and reads what is left of a damaged file. The `cfb` crate does none of that.

mod read;
mod write;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

pub use read::Compound;
pub use write::write;

const MAGIC: [u8; 8] = [0xD0, 0xCF, 0x11, 0xE0, 0xA1, 0xB1, 0x1A, 0xE1];
const ENTRY_BYTES: usize = 128;
const MINI_SECTOR: usize = 64;
/// Shorter streams lie in the mini stream.
const MINI_CUTOFF: usize = 4096;
/// How many FAT sectors the header itself can list, and where.
const HEADER_FAT_SECTORS: usize = 109;
const HEADER_FAT_AT: usize = 76;
const END_OF_CHAIN: u32 = 0xFFFF_FFFE;
const NONE: u32 = 0xFFFF_FFFF;
const TYPE_STORAGE: u8 = 1;
const TYPE_STREAM: u8 = 2;
const TYPE_ROOT: u8 = 5;

/// An entry's name: at most 31 UTF-16 units.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Name {
    units: [u16; 31],
    length: u8,
}

impl Name {
    pub fn new(ascii: &str) -> Name {
        Name::default().and(ascii)
    }

    pub fn and(self, ascii: &str) -> Name {
        self.extended(ascii.bytes().map(u16::from))
    }

    /// Appends eight hexadecimal digits.
    pub fn and_hex(self, number: u32) -> Name {
        self.extended((0..8).rev().map(|place| b"0123456789ABCDEF"[(number >> (4 * place)) as usize & 15].into()))
    }

    pub fn starts_with(&self, ascii: &str) -> bool {
        let head = self.units().get(..ascii.len());
        let is_same = |(&own, other): (&u16, u8)| own == u16::from(other) || upper(own) == upper(other.into());
        head.is_some_and(|head| head.iter().zip(ascii.bytes()).all(is_same))
    }

    /// The number that the eight hexadecimal digits at this position spell.
    pub fn hex_at(&self, at: usize) -> Option<u32> {
        let digits = self.units().get(at..at + 8)?;
        digits.iter().try_fold(0, |number, &unit| Some(number << 4 | char::from_u32(unit.into())?.to_digit(16)?))
    }

    fn extended(mut self, units: impl Iterator<Item = u16>) -> Name {
        for (slot, unit) in self.units[self.length.into()..].iter_mut().zip(units) {
            *slot = unit;
            self.length += 1;
        }
        self
    }

    fn units(&self) -> &[u16] {
        &self.units[..self.length.into()]
    }

    /// The order of siblings: shorter names first, and letter case ignored.
    fn compare(&self, other: &Name) -> Ordering {
        self.length.cmp(&other.length).then_with(|| {
            let differing = self.units().iter().zip(other.units()).filter(|(one, other)| one != other);
            let mut orders = differing.map(|(&one, &other)| upper(one).cmp(&upper(other)));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&String::from_utf16_lossy(self.units()))
    }
}

fn upper(unit: u16) -> u32 {
    match u8::try_from(unit) {
        Ok(ascii @ ..0x80) => ascii.to_ascii_uppercase().into(),
        _ => char::from_u32(unit.into()).and_then(|letter| letter.to_uppercase().next()).map_or(unit.into(), u32::from),
    }
}

#[derive(Debug, Clone, Default)]
pub struct Storage<'a> {
    pub class: [u8; 16],
    pub streams: Vec<Stream<'a>>,
    pub storages: Vec<(Name, Storage<'a>)>,
}

#[derive(Debug, Clone)]
pub struct Stream<'a> {
    pub name: Name,
    pub bytes: Cow<'a, [u8]>,
    /// The file held fewer bytes than the directory says.
    pub is_cut: bool,
}

impl<'a> Storage<'a> {
    pub fn add_stream(&mut self, name: Name, bytes: impl Into<Cow<'a, [u8]>>) {
        self.streams.push(Stream { name, bytes: bytes.into(), is_cut: false });
    }

    pub fn is_cut(&self) -> bool {
        self.streams.iter().any(|stream| stream.is_cut) || self.storages.iter().any(|(_, storage)| storage.is_cut())
    }
}

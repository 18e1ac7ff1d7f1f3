//! A store's header (MS-PST 2.2.2.6).

use super::pages::PageRef;
use super::{Cipher, Layout, corrupt};
use crate::formats::outlook::bytes::{checksum, u16_at, u32_at};
use crate::model::{Cause, Failure};

/// Enough for the header of any layout. Outlook changes it with every write to the store.
pub const HEADER_BYTES: usize = 528;

pub struct Header {
    pub layout: Layout,
    pub cipher: Cipher,
    pub is_ost: bool,
    pub is_sound: bool,
    /// How long the file should be.
    pub length: u64,
    pub nodes: PageRef,
    pub blocks: PageRef,
}

impl Header {
    pub fn parse(bytes: &[u8; HEADER_BYTES]) -> Result<Header, Failure> {
        const INFORMATION_PROTECTION: u8 = 0x10;
        if !bytes.starts_with(b"!BDN") {
            return Err(corrupt("it does not start as a PST or OST file does"));
        }
        let layout = match u16_at(bytes, 10).unwrap_or(0) {
            14 | 15 => Layout::Ansi,
            21..=23 => Layout::Unicode,
            36 | 37 => Layout::Wide,
            other => {
                return Err(Failure::new(Cause::Unsupported, format!("its PST format version, {other}, is unknown")));
            }
        };
        let (root_at, cipher_at) = if layout == Layout::Ansi { (168, 461) } else { (184, 513) };
        let cipher = Cipher::from_repr(bytes[cipher_at]).ok_or_else(|| match bytes[cipher_at] {
            INFORMATION_PROTECTION => Failure::new(Cause::Encrypted, "Windows Information Protection has encrypted it"),
            other => corrupt(format!("its header names an encoding, {other}, that does not exist")),
        })?;
        let word = |index: usize| layout.word(bytes, root_at + index * layout.width()).unwrap_or(0);
        let sums_to = |end: usize, at: usize| u32_at(bytes, at) == Some(checksum(&bytes[8..end]));
        Ok(Header {
            layout,
            cipher,
            is_ost: bytes[8..10] == *b"SO",
            is_sound: sums_to(479, 4) && (layout == Layout::Ansi || sums_to(524, 524)),
            length: word(0),
            nodes: PageRef { id: word(4), offset: word(5) },
            blocks: PageRef { id: word(6), offset: word(7) },
        })
    }
}

//! A store's header (MS-PST 2.2.2.6).

use super::pages::PageRef;
use super::{Cipher, Layout, corrupt};
use crate::formats::binary::{checksum, u16_at, u32_at};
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
    /// If the header is damaged, `guess_layout` is asked, and the cipher may be wrong.
    pub fn parse(bytes: &[u8; HEADER_BYTES], guess_layout: impl FnOnce() -> Option<Layout>) -> Result<Header, Failure> {
        const INFORMATION_PROTECTION: u8 = 0x10;
        let version = u16_at(bytes, 10).filter(|_| bytes.starts_with(b"!BDN"));
        let declared = match version {
            Some(14 | 15) => Some(Layout::Ansi),
            Some(21..=23) => Some(Layout::Unicode),
            Some(36 | 37) => Some(Layout::Wide),
            _ => None,
        };
        let sums_to = |end: usize, at: usize| u32_at(bytes, at) == Some(checksum(&bytes[8..end]));
        let is_sound = version.is_some() && sums_to(479, 4) && (declared == Some(Layout::Ansi) || sums_to(524, 524));
        let layout = if is_sound { declared } else { guess_layout().or(declared) };
        let layout = layout.ok_or_else(|| match version {
            Some(other) => Failure::new(Cause::Unsupported, format!("its PST format version, {other}, is unknown")),
            None => corrupt("it does not start as a PST or OST file does, and holds nothing that one would"),
        })?;
        let (root_at, cipher_at) = if layout == Layout::Ansi { (168, 461) } else { (184, 513) };
        let cipher = match (Cipher::from_repr(bytes[cipher_at]), bytes[cipher_at]) {
            (Some(cipher), _) => cipher,
            _ if !is_sound => Cipher::Permutative,
            (_, INFORMATION_PROTECTION) => {
                return Err(Failure::new(Cause::Encrypted, "Windows Information Protection has encrypted it"));
            }
            (_, other) => return Err(corrupt(format!("its header names an encoding, {other}, that does not exist"))),
        };
        let word = |index: usize| layout.word(bytes, root_at + index * layout.width()).unwrap_or(0);
        Ok(Header {
            layout,
            cipher,
            is_ost: bytes[8..10] == *b"SO",
            is_sound,
            length: word(0),
            nodes: PageRef { id: word(4), offset: word(5) },
            blocks: PageRef { id: word(6), offset: word(7) },
        })
    }
}

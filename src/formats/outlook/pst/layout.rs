//! The three layouts of a store, and the ids of its nodes.

use crate::formats::binary::{u16_at, u32_at, u64_at};

/// A node's id is an index, and its type in the low five bits.
pub mod node {
    pub const TYPE_BITS: u32 = 0x1F;
    pub const FOLDER: u32 = 0x02;
    pub const MESSAGE: u32 = 0x04;
    pub const ATTACHMENT: u32 = 0x05;
    /// A folder's tables have the folder's index.
    pub const HIERARCHY_TABLE: u32 = 0x0D;
    pub const CONTENTS_TABLE: u32 = 0x0E;

    pub const STORE: u32 = 0x21;
    pub const NAME_MAP: u32 = 0x61;
    pub const ROOT_FOLDER: u32 = 0x122;
    pub const RECEIVE_FOLDERS: u32 = 0x62B;
    pub const ATTACHMENT_TABLE: u32 = 0x671;
    pub const RECIPIENT_TABLE: u32 = 0x692;

    pub fn is_a(id: u32, kind: u32) -> bool {
        id & TYPE_BITS == kind
    }

    pub fn with_type(id: u32, kind: u32) -> u32 {
        id & !TYPE_BITS | kind
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Layout {
    /// Up to Outlook 2002: 32-bit ids and offsets.
    Ansi,
    Unicode,
    /// The OST of Outlook 2013 and later: pages of 4 KiB, and blocks that may be compressed.
    Wide,
}

/// What ends a block or a page.
#[derive(Debug, Clone, Copy)]
pub struct Trailer {
    /// A block's size, or a page's type twice.
    pub head: u16,
    pub signature: u16,
    pub checksum: u32,
    pub id: u64,
}

impl Layout {
    /// The bytes of a block id or a file offset.
    pub fn width(self) -> usize {
        if self == Layout::Ansi { 4 } else { 8 }
    }

    pub fn page_bytes(self) -> usize {
        if self == Layout::Wide { 4096 } else { 512 }
    }

    /// The room for entries in a page of a tree.
    pub fn page_room(self) -> usize {
        match self {
            Layout::Ansi => 496,
            Layout::Unicode => 488,
            Layout::Wide => 4056,
        }
    }

    pub fn trailer_bytes(self) -> usize {
        match self {
            Layout::Ansi => 12,
            Layout::Unicode => 16,
            Layout::Wide => 24,
        }
    }

    pub fn block_alignment(self) -> usize {
        self.page_bytes() / 8
    }

    /// What a block with this much data takes up in the file.
    pub fn block_bytes(self, data_bytes: usize) -> usize {
        (data_bytes + self.trailer_bytes()).next_multiple_of(self.block_alignment())
    }

    /// In the id of a heap's allocation, where the number of the block starts.
    pub fn heap_block_shift(self) -> u32 {
        if self == Layout::Wide { 19 } else { 16 }
    }

    /// The block id or file offset at this position.
    pub(super) fn word(self, bytes: &[u8], at: usize) -> Option<u64> {
        if self == Layout::Ansi { u32_at(bytes, at).map(u64::from) } else { u64_at(bytes, at) }
    }

    /// The trailer at the end of these bytes.
    pub(super) fn trailer(self, bytes: &[u8]) -> Option<Trailer> {
        let bytes = &bytes[bytes.len().checked_sub(self.trailer_bytes())?..];
        let (checksum_at, id_at) = if self == Layout::Ansi { (8, 4) } else { (4, 8) };
        let (head, signature) = (u16_at(bytes, 0)?, u16_at(bytes, 2)?);
        Some(Trailer { head, signature, checksum: u32_at(bytes, checksum_at)?, id: self.word(bytes, id_at)? })
    }
}

/// What ties a block or a page to its place (MS-PST 5.5).
pub fn signature(offset: u64, id: u64) -> u16 {
    let mixed = offset ^ id;
    (mixed >> 16 ^ mixed) as u16
}

/// Whether a block is part of the store's structure. Such a block is never encoded.
pub fn is_internal(block_id: u64) -> bool {
    block_id & 2 != 0
}

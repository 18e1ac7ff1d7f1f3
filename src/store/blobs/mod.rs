//! Content, addressed by SHA-256, in append-only pack files. `docs/format.md` has the layout.

mod compact;
mod copying;
mod pack;
mod packer;
mod reader;
mod recipe;
mod rehash;

use std::ops::Range;

pub use compact::compact;
pub use copying::{copy_pack, remove_other_packs};
pub use pack::{PackWriter, has_packs};
pub use packer::Packer;
pub use reader::BlobReader;
pub use rehash::{Rehashed, pack_length, rehash, unreadable};

use crate::model::Digest;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct BlockAddress {
    pub pack: u32,
    pub offset: u64,
    /// With its header.
    pub size: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blob {
    pub digest: Digest,
    pub block: BlockAddress,
    /// Where it lies in the unpacked block.
    pub range: Range<usize>,
    /// The blobs that it refers to. With any, what lies in the block is a recipe and not the bytes.
    pub parts: Vec<Digest>,
}

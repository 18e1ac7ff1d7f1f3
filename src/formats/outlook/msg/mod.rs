//! MSG and OFT files (MS-OXMSG): one message as a compound file.

mod read;
mod write;

pub use read::parse;
pub use write::write;

use crate::formats::compound::{Compound, Name};

/// The stream of the values that have a fixed width, and of the others' sizes.
const PROPERTIES: &str = "__properties_version1.0";
/// Followed by the tag, and for one value of a list by `-` and its index.
const VALUE: &str = "__substg1.0_";
const RECIPIENT: &str = "__recip_version1.0_#";
const ATTACHMENT: &str = "__attach_version1.0_#";
const NAMES: &str = "__nameid_version1.0";
const OBJECT_TAG: u32 = 0x3701_000D;

/// The lengths of the property stream's header.
const TOP_HEADER: usize = 32;
const EMBEDDED_HEADER: usize = 24;
const CHILD_HEADER: usize = 8;

/// Only the root counts: an Office document may hold a message further down.
pub fn is_msg(bytes: &[u8]) -> bool {
    Compound::open(bytes)
        .is_some_and(|file| file.root_has(|name| name.starts_with(PROPERTIES) || name.starts_with(VALUE)))
}

fn value_name(tag: u32) -> Name {
    Name::new(VALUE).and_hex(tag)
}

//! Values and ranges at offsets that a file supplies, and so may lie outside it.

pub use crate::formats::outlook::bytes::{from_utf16, to_utf16, u16_at, u32_at, u64_at};

pub fn slice_at(bytes: &[u8], at: usize, length: usize) -> Option<&[u8]> {
    bytes.get(at..)?.get(..length)
}

/// As much of a range as the file has.
pub fn clipped(bytes: &[u8], at: usize, length: usize) -> &[u8] {
    let rest = bytes.get(at..).unwrap_or_default();
    &rest[..length.min(rest.len())]
}

/// A 32-bit offset, length or count.
pub fn size_at(bytes: &[u8], at: usize) -> Option<usize> {
    u32_at(bytes, at).map(|size| size as usize)
}

/// The text before its terminating zero.
pub fn until_nul(text: &str) -> &str {
    text.split('\0').next().unwrap_or_default()
}

//! A ZIP file read from its front, which works when its end, and so its directory, is missing.

use memchr::memmem;

use crate::formats::binary::{size_at, slice_at, u16_at};

const SIGNATURE: &[u8] = b"PK\x03\x04";
const HEADER: usize = 30;

pub struct Entry<'a> {
    pub name: &'a [u8],
    pub is_encrypted: bool,
    pub method: u16,
    /// Its stored bytes. Where the header has no size, this runs on to the next header.
    pub data: &'a [u8],
}

/// The entry whose header is at the start of `bytes`, and the bytes after it.
pub fn entry(bytes: &[u8]) -> Option<(Entry<'_>, &[u8])> {
    if !bytes.starts_with(SIGNATURE) {
        return None;
    }
    let flags = u16_at(bytes, 6)?;
    let name = slice_at(bytes, HEADER, u16_at(bytes, 26)?.into())?;
    let rest = bytes.get(HEADER + name.len() + usize::from(u16_at(bytes, 28)?)..).unwrap_or_default();
    let size = size_at(bytes, 18)?;
    let is_size_elsewhere = flags & 8 != 0 || size == u32::MAX as usize;
    let size = if is_size_elsewhere { memmem::find(rest, SIGNATURE).unwrap_or(rest.len()) } else { size };
    let (data, rest) = rest.split_at(size.min(rest.len()));
    Some((Entry { name, is_encrypted: flags & 1 != 0, method: u16_at(bytes, 8)?, data }, rest))
}

pub fn entries(mut bytes: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    std::iter::from_fn(move || {
        let (entry, rest) = entry(bytes)?;
        bytes = rest;
        Some(entry)
    })
}

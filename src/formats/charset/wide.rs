//! UTF-16 and UTF-32, which show in the bytes and need no label.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

pub fn from_utf16(bytes: &[u8]) -> String {
    let units = bytes.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
    // Most strings are ASCII, and these two loops take many of its letters at a time.
    if units.clone().fold(0, |bits, unit| bits | unit) < 0x80 {
        return String::from_utf8(units.map(|unit| unit as u8).collect()).unwrap_or_default();
    }
    encoding_rs::UTF_16LE.decode_without_bom_handling(&bytes[..bytes.len() & !1]).0.into_owned()
}

pub fn to_utf16(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len() * 2);
    text.encode_utf16().for_each(|unit| bytes.extend_from_slice(&unit.to_le_bytes()));
    bytes
}

/// The text of a file in UTF-16 or UTF-32, which no label is needed for.
pub fn decode_wide(bytes: &[u8]) -> Option<String> {
    if let Some(unit) = utf32_order(bytes) {
        let units = bytes.as_chunks().0.iter().skip(1);
        return Some(units.map(|bytes| char::from_u32(unit(*bytes)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect());
    }
    Some(utf16_encoding(bytes)?.decode(bytes).0.into_owned())
}

/// The byte order of UTF-16 text, from its mark or else from the zeros that Latin letters have.
pub fn utf16_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        _ if utf32_order(bytes).is_some() => None,
        [0xFF, 0xFE, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] => Some(UTF_16BE),
        _ => utf16_by_zeros(bytes),
    }
}

/// How to read the units of text that starts with a UTF-32 byte order mark.
pub fn utf32_order(bytes: &[u8]) -> Option<fn([u8; 4]) -> u32> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] => Some(u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, ..] => Some(u32::from_be_bytes),
        _ => None,
    }
}

/// Latin text in UTF-16 has a zero in nearly every other byte.
pub(super) fn utf16_by_zeros(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(128)];
    memchr::memchr(0, sample)?;
    let pairs = sample.as_chunks::<2>().0;
    let is_mostly_zero = |side: usize| {
        pairs.len() >= 2
            && pairs.iter().filter(|pair| pair[side] == 0 && pair[1 - side] != 0).count() * 3 > pairs.len() * 2
    };
    if is_mostly_zero(1) { Some(UTF_16LE) } else { is_mostly_zero(0).then_some(UTF_16BE) }
}

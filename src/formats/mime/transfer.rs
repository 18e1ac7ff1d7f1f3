//! Content transfer encodings. Damage never costs the bytes around it.

use std::borrow::Cow;

use super::bytes::{lines, starts_like};
use super::uuencode;

/// No word of prose is this long.
const FULL_LINE: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Identity,
    Base64,
    QuotedPrintable,
    Uuencode,
}

#[derive(Default)]
pub struct Content<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// Lines that were not encoded at all, such as a list's footer.
    pub stray: Vec<u8>,
    /// Some encoded lines held characters that do not belong.
    pub is_damaged: bool,
}

impl<'a> Content<'a> {
    fn sound(bytes: impl Into<Cow<'a, [u8]>>) -> Content<'a> {
        Content { bytes: bytes.into(), ..Content::default() }
    }
}

impl Transfer {
    pub fn named(name: Option<&[u8]>) -> Transfer {
        let name = name.map_or(&[][..], |name| name.strip_prefix(b"\"").unwrap_or(name));
        let name = if starts_like(name, "x-") { &name[2..] } else { name };
        match name {
            _ if starts_like(name, "base") => Transfer::Base64,
            _ if starts_like(name, "quoted") => Transfer::QuotedPrintable,
            _ if starts_like(name, "uue") => Transfer::Uuencode,
            _ => Transfer::Identity,
        }
    }

    pub fn decode(self, body: &[u8]) -> Content<'_> {
        match self {
            Transfer::Identity => Content::sound(body),
            Transfer::Base64 => clean_base64(body).map_or_else(|| damaged_base64(body), Content::sound),
            Transfer::QuotedPrintable => {
                let mut bytes = Vec::with_capacity(body.len());
                append_unescaped(body, b'=', &mut bytes);
                Content::sound(bytes)
            }
            Transfer::Uuencode => match uuencode::first_in(body) {
                Some(file) => Content {
                    stray: [&body[..file.range.start], &body[file.range.end..]].concat(),
                    is_damaged: !file.is_whole,
                    bytes: file.bytes.into(),
                },
                None => Content::sound(body),
            },
        }
    }
}

/// Resolves `=3D` or `%3D` and soft line breaks. An escape character that starts neither stands for itself.
pub fn append_unescaped(encoded: &[u8], escape: u8, out: &mut Vec<u8>) {
    let digit = |byte: &u8| (*byte as char).to_digit(16);
    let mut from = 0;
    for at in memchr::memchr_iter(escape, encoded) {
        out.extend_from_slice(&encoded[from..at]);
        let after = &encoded[at + 1..];
        from = at + 1;
        if let (Some(high), Some(low)) = (after.first().and_then(digit), after.get(1).and_then(digit)) {
            out.push((high << 4 | low) as u8);
            from += 2;
            continue;
        }
        let padding = after.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
        match after.get(padding) {
            Some(b'\n') => from += padding + 1,
            None if escape == b'=' => from += padding,
            _ => out.push(escape),
        }
    }
    out.extend_from_slice(&encoded[from..]);
}

fn clean_base64(body: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(body.len());
    let mut from = 0;
    for end in memchr::memchr_iter(b'\n', body).chain([body.len()]) {
        bytes.extend_from_slice(body[from..end].trim_ascii_end());
        from = end + 1;
    }
    let length = base64_simd::forgiving_decode_inplace(&mut bytes).ok()?.len();
    bytes.truncate(length);
    Some(bytes)
}

fn damaged_base64(body: &[u8]) -> Content<'static> {
    let mut content = Content::default();
    let mut encoded = Vec::with_capacity(body.len());
    let mut is_in_prose = false;
    for line in lines(body) {
        let letters = line.trim_ascii();
        let foreign = letters.iter().filter(|&&byte| sextet(byte).is_none() && byte != b'=').count();
        if !letters.is_empty() {
            let is_like_prose = foreign * 4 > letters.len() || letters.starts_with(b"--") || letters.contains(&b' ');
            let is_full = letters.len() >= FULL_LINE && foreign * FULL_LINE <= letters.len();
            is_in_prose = !is_full && (is_in_prose || is_like_prose);
        }
        if is_in_prose {
            content.stray.extend_from_slice(line);
        } else {
            encoded.extend_from_slice(letters);
            content.is_damaged |= foreign > 0;
        }
    }
    // Letters were lost or added if the padding does not complete the last group.
    let letters = encoded.rsplit(|&byte| byte == b'=').find(|run| !run.is_empty()).unwrap_or_default();
    let padding = encoded.iter().rev().take_while(|&&byte| byte == b'=').count();
    content.is_damaged |= letters.len() % 4 == 1 || padding == 1 && letters.len() % 4 == 0;
    append_loose_base64(&encoded, content.bytes.to_mut());
    content
}

/// Skips what is not base64, needs no padding, and starts afresh after any.
pub fn append_loose_base64(encoded: &[u8], out: &mut Vec<u8>) {
    let (mut bits, mut count) = (0u32, 0);
    for &byte in encoded {
        if byte == b'=' {
            count = 0;
        } else if let Some(value) = sextet(byte) {
            bits = bits << 6 | u32::from(value);
            count += 6;
            if count >= 8 {
                count -= 8;
                out.push((bits >> count) as u8);
            }
        }
    }
}

fn sextet(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

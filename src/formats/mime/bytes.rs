//! Small helpers for mail's lines and its case-blind names.

use std::borrow::Cow;

use crate::formats::Format;

/// The first line with its line break, and what follows.
pub fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1))
}

/// Each line with its line break.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, after) = split_line(rest);
        rest = after;
        (!line.is_empty()).then_some(line)
    })
}

pub fn strip_line_break(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\n").map_or(bytes, |line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// The classic Mac OS ended lines with a carriage return alone. Every byte keeps its offset.
pub fn with_line_feeds(bytes: &[u8]) -> Cow<'_, [u8]> {
    let sample = &bytes[..bytes.len().min(Format::HEAD)];
    let mut bytes = Cow::from(bytes);
    if memchr::memchr(b'\n', sample).is_none() && memchr::memchr_iter(b'\r', sample).nth(1).is_some() {
        feed_lines(bytes.to_mut());
    }
    bytes
}

/// Makes a line feed of every carriage return.
pub fn feed_lines(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

pub fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_whitespace)
}

/// Whether `bytes` starts with `prefix`, in any letter case.
pub fn starts_like(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub fn is_like(bytes: &[u8], name: &str) -> bool {
    bytes.eq_ignore_ascii_case(name.as_bytes())
}

pub fn parse<Number: std::str::FromStr>(bytes: &[u8]) -> Option<Number> {
    str::from_utf8(bytes.trim_ascii()).ok()?.parse().ok()
}

//! Small helpers for mail's lines and its case-blind names.

use std::ops::Range;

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

/// Where `piece` lies, if it is borrowed from `whole`.
pub fn range_within(whole: &[u8], piece: &[u8]) -> Option<Range<usize>> {
    let start = piece.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    (start + piece.len() <= whole.len()).then_some(start..start + piece.len())
}

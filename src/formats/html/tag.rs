//! One tag, without building a tree.

use super::entity;

pub struct Tag<'a> {
    /// As written, in any letter case.
    pub name: &'a str,
    pub is_end: bool,
    /// From `<` to `>`.
    pub length: usize,
    attributes: &'a str,
}

impl<'a> Tag<'a> {
    /// The tag that `rest` starts with; `None` if no `>` ever closes it.
    pub fn at_start_of(rest: &'a str) -> Option<Tag<'a>> {
        let bytes = rest.as_bytes();
        let is_end = bytes.get(1) == Some(&b'/');
        let name_start = 1 + usize::from(is_end);
        let ends_name = |byte: &u8| matches!(byte, b'>' | b'/') || byte.is_ascii_whitespace();
        let name_end = name_start + bytes.get(name_start..)?.iter().position(ends_name)?;
        let close = closing_bracket(bytes, name_end)?;
        Some(Tag {
            name: rest.get(name_start..name_end)?,
            is_end,
            length: close + 1,
            attributes: &rest[name_end..close],
        })
    }

    /// An attribute's value, with its character references resolved.
    pub fn attribute(&self, wanted: &str) -> Option<String> {
        let mut rest = self.attributes;
        loop {
            let (before, after) = rest.split_once('=')?;
            let after = after.trim_ascii_start();
            let (value, after) = match after.chars().next() {
                Some(quote @ ('"' | '\'')) => after[1..].split_once(quote).unwrap_or((&after[1..], "")),
                _ => after.split_once(|letter: char| letter.is_ascii_whitespace()).unwrap_or((after, "")),
            };
            if before.split_ascii_whitespace().next_back().is_some_and(|name| name.eq_ignore_ascii_case(wanted)) {
                let mut text = String::new();
                entity::push_attribute(value, &mut text);
                return Some(text);
            }
            rest = after;
        }
    }
}

fn closing_bracket(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut after_value = at;
    while bytes.get(at) != Some(&b'>') {
        at += memchr::memchr3(b'>', b'"', b'\'', &bytes[at..])?;
        if bytes[at] == b'>' {
            break;
        }
        let is_opening = ends_with_name_and_sign(&bytes[after_value..at]);
        let value = is_opening.then(|| memchr::memchr(bytes[at], &bytes[at + 1..])).flatten();
        at += value.map_or(1, |length| length + 2);
        after_value = value.map_or(after_value, |_| at);
    }
    Some(at)
}

/// A quotation mark opens a value after `name=`, but not inside an unquoted one: `href=find?q="`.
fn ends_with_name_and_sign(before: &[u8]) -> bool {
    let starts_name = |name: &[u8]| name.iter().rfind(|&&byte| byte == b'=' || byte <= b' ') != Some(&b'=');
    before.trim_ascii_end().strip_suffix(b"=").is_some_and(starts_name)
}

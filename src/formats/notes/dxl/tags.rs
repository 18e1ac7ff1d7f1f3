//! The tags in a stream of XML, with where they lie. It checks nothing, so damage stays within its document.

use std::io::{self, BufRead, Read};
use std::ops::Range;

/// The rest of a longer tag is taken for text.
const LONGEST_TAG: u64 = 64 << 10;
const LONGEST_END: usize = 64;

pub struct Tags<Bytes> {
    bytes: Bytes,
    at: u64,
    tag: Vec<u8>,
}

pub struct Tag<'a> {
    pub range: Range<u64>,
    /// From after `<` to `>`.
    text: &'a [u8],
}

impl<Bytes: BufRead> Tags<Bytes> {
    pub fn new(bytes: Bytes) -> Self {
        Tags { bytes, at: 0, tag: Vec::new() }
    }

    /// Passes over comments, CDATA, instructions and declarations.
    pub fn next(&mut self) -> io::Result<Option<Tag<'_>>> {
        loop {
            self.at += self.bytes.skip_until(b'<')? as u64;
            let start = self.at.saturating_sub(1);
            self.tag.clear();
            if !self.read_to_bracket()? {
                return Ok(None);
            }
            let is_end: fn(&[u8]) -> bool = match self.tag[..] {
                [b'!', b'-', b'-', ..] => |text| text.ends_with(b"-->"),
                [b'!', b'[', ..] => |text| text.ends_with(b"]]>"),
                [b'!', ..] if self.tag.contains(&b'[') => {
                    |text| text[..text.len() - 1].trim_ascii_end().ends_with(b"]")
                }
                [b'!' | b'?', ..] => continue,
                _ => return Ok(Some(Tag { range: start..self.at, text: &self.tag })),
            };
            while !is_end(&self.tag) && self.read_to_bracket()? {
                self.tag.drain(..self.tag.len().saturating_sub(LONGEST_END));
            }
        }
    }

    fn read_to_bracket(&mut self) -> io::Result<bool> {
        let length = self.bytes.by_ref().take(LONGEST_TAG).read_until(b'>', &mut self.tag)?;
        self.at += length as u64;
        Ok(length > 0)
    }
}

impl Tag<'_> {
    pub fn is_end(&self) -> bool {
        self.text.starts_with(b"/")
    }

    pub fn is_empty(&self) -> bool {
        self.text.ends_with(b"/>")
    }

    /// Without a namespace prefix.
    pub fn name(&self) -> &[u8] {
        let mut words =
            self.text[usize::from(self.is_end())..].split(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte));
        words.next().and_then(|name| name.rsplit(|&byte| byte == b':').next()).unwrap_or_default()
    }

    /// For values that need no unescaping.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let mut pieces = str::from_utf8(self.text).ok()?.split(['\'', '"']);
        pieces.find(|piece| {
            piece.trim_end().strip_suffix('=').and_then(|own| own.split_whitespace().last()) == Some(name)
        })?;
        pieces.next()
    }

    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(self.text, text.as_bytes()).is_some()
    }

    /// Raw DXL writes every note as `note`, whose class is a document unless it says otherwise.
    pub fn starts_document(&self) -> bool {
        match self.name() {
            _ if self.is_end() => false,
            b"note" => matches!(self.attribute("class"), None | Some("document" | "data")),
            name => name == b"document",
        }
    }
}

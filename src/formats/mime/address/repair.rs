//! Rewrites an address list so that mail-parser loses nothing of it.
//!
//! A byte that it must pass through without a thought is masked: written as the character 256 above it.

use crate::formats::mime::parameters::{closing_quote, unescape};
use crate::formats::mime::words::Word;

const MASK: u32 = 0x100;

pub fn unmask(text: &str) -> Vec<u8> {
    text.chars().map(|letter| (u32::from(letter) % MASK) as u8).collect()
}

/// The value on one line, with its quotation marks, comments and angle brackets in pairs.
pub fn repair(value: &[u8]) -> String {
    let mut line = Line { text: String::with_capacity(value.len() + 16), opened: None, closed: None };
    let is_last_before = |last: Option<usize>, at: usize| last.is_none_or(|last| last < at);
    let [last_semicolon, last_parenthesis, last_at] = [b';', b')', b'@'].map(|mark| memchr::memrchr(mark, value));
    let (mut at, mut quotes_close, mut comment_depth) = (0, true, 0usize);
    while let Some(rest @ [byte, ..]) = value.get(at..) {
        let mut length = 1;
        match byte {
            b'\r' | b'\n' => {}
            // It decodes a word in its declared charset, right or wrong, and apart from its neighbours.
            b'=' => {
                length = Word::at_start_of(rest).map_or(1, |word| word.length);
                line.mask(&rest[..length]);
            }
            b'(' if is_last_before(last_parenthesis, at) => line.mask(b"("),
            b'(' if line.opened.is_some() => length = memchr::memchr(b')', rest).map_or(1, |end| end + 1),
            b'(' | b')' => {
                comment_depth = if *byte == b'(' { comment_depth + 1 } else { comment_depth.saturating_sub(1) };
                line.push(*byte);
            }
            b'\\' if comment_depth > 0 && matches!(rest, [_, b'(' | b')', ..]) => {
                line.mask(&rest[1..2]);
                length = 2;
            }
            _ if comment_depth > 0 => line.push(*byte),
            b'"' => {
                let end = quotes_close.then(|| closing_quote(&rest[1..])).flatten();
                quotes_close = end.is_some();
                length = end.map_or(1, |end| line.quoted(&rest[..end + 2], rest.get(end + 2) == Some(&b'@')));
            }
            // List archives write `ada at example.org`.
            b' ' if last_at.is_none() && is_disguised_at(rest) => {
                line.mask(b"@");
                length = " at ".len();
            }
            b'<' => line.open(),
            b'>' => line.close(),
            b',' | b':' if line.is_in_route() => line.text.truncate(line.opened.map_or(0, |start| start + 1)),
            b':' if line.closed.is_some() || is_last_before(last_semicolon, at) => line.mask(b":"),
            b',' | b';' => line.end_entry(*byte),
            // It would join an address that stands as a name to the one in the brackets.
            b'@' if line.opened.is_none() => line.mask(b"@"),
            _ => line.push(*byte),
        }
        at += length;
    }
    line.text + "\n"
}

fn is_disguised_at(rest: &[u8]) -> bool {
    rest.strip_prefix(b" at ").is_some_and(|domain| domain.iter().take_while(|&&byte| byte != b' ').any(|&b| b == b'.'))
}

struct Line {
    text: String,
    /// Where the angle bracket that is open stands.
    opened: Option<usize>,
    /// Where the pair stands that the current entry has had.
    closed: Option<(usize, usize)>,
}

impl Line {
    fn mask(&mut self, bytes: &[u8]) {
        self.text.extend(bytes.iter().filter_map(|&byte| char::from_u32(MASK + u32::from(byte))));
    }

    /// It takes all bytes for UTF-8, and drops the backslash of `DOMAIN\user`.
    fn push(&mut self, byte: u8) {
        if byte.is_ascii() && !b"\\=".contains(&byte) { self.text.push(byte.into()) } else { self.mask(&[byte]) }
    }

    /// Returns the length of `quoted`, which has its quotation marks.
    fn quoted(&mut self, quoted: &[u8], is_local_part: bool) -> usize {
        if is_local_part || self.opened.is_some() {
            self.mask(quoted);
            return quoted.len();
        }
        // It drops a space before the opening mark.
        self.text.push_str(if self.text.ends_with([' ', '\t']) { "\" " } else { "\"" });
        for &byte in unescape(&quoted[1..quoted.len() - 1]).iter() {
            if byte == b'"' { self.mask(b"\"") } else { self.push(byte) }
        }
        self.text.push('"');
        quoted.len()
    }

    /// It would join the contents of all the brackets in an entry.
    fn open(&mut self) {
        match (self.opened, self.closed.take()) {
            (Some(start), _) => self.text.replace_range(start..=start, " "),
            (_, Some((start, end))) if self.text[start..end].contains('@') => self.text.insert(end + 1, ','),
            (_, Some((start, end))) => [start, end].into_iter().for_each(|at| self.text.replace_range(at..=at, " ")),
            _ => {}
        }
        self.opened = Some(self.text.len());
        self.text.push('<');
    }

    fn close(&mut self) {
        if let Some(start) = self.opened.take() {
            self.closed = Some((start, self.text.len()));
            self.text.push('>');
        }
    }

    fn end_entry(&mut self, mark: u8) {
        self.close();
        self.closed = None;
        self.push(mark);
    }

    /// `<@relay,@other:ada@example.org>`.
    fn is_in_route(&self) -> bool {
        self.opened.is_some_and(|start| self.text[start..].starts_with("<@"))
    }
}

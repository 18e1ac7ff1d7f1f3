//! The mbox format in all its variants: mboxo, mboxrd, mboxcl and mboxcl2, with LF, CRLF or CR.

mod scan;
mod separator;
mod write;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
pub use scan::{Entry, Scanner, VIEW, Window};
use separator::{Line, classify};
pub use write::append_entry;

pub use super::mime::bytes::feed_lines;
use super::mime::bytes::{parse, split_line, strip_line_break};
use super::mime::head::{BYTE_ORDER_MARK, Head, Name};
use super::{Format, Part, Parts, Reading};
use crate::formats::binary::range_within;
use crate::model::Placement;

static QUOTED_FROM: LazyLock<Finder> = LazyLock::new(|| Finder::new(">From "));

/// Whether a file that starts with `head` is an mbox.
pub fn is_mbox(head: &[u8]) -> bool {
    let head = for_scanning(&head[..head.len().min(Format::HEAD)]);
    classify(&head[lead_in_length(&head)..]) != Line::Prose
}

/// Whether the first separator ends in a carriage return alone, as lines did on the classic Mac OS.
pub fn has_mac_lines(head: &[u8]) -> bool {
    let line = &head[lead_in_length(head)..];
    let end = memchr::memchr2(b'\r', b'\n', line).map(|at| &line[at..]);
    line.starts_with(b"From ") && matches!(end, Some([b'\r', next, ..]) if next.is_ascii_graphic())
}

/// The first line decides, since a message further on may hold line feeds.
fn for_scanning(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut bytes = Cow::from(bytes);
    if has_mac_lines(&bytes) {
        feed_lines(bytes.to_mut());
    }
    bytes
}

/// An mbox that is attached or in a container: its messages are its children.
pub fn read(bytes: &[u8], parts: &mut Parts) -> Reading {
    let lines = for_scanning(bytes);
    let mut scanner = Scanner::new(&*lines);
    while let Ok(Some(entry)) = scanner.next_entry() {
        let entry = &bytes[entry.range.start as usize..entry.range.end as usize];
        let message = Layout::of(entry).original(entry);
        let placement = range_within(bytes, &message).map(Placement::Verbatim);
        if parts(Part { bytes: message, placement, fallback_format: Some(Format::Mime), ..Part::default() }).is_break()
        {
            break;
        }
    }
    Reading::default()
}

/// Where the message lies in an entry: after the separator, and before the closing blank line.
pub struct Layout {
    pub message: Range<usize>,
    /// Content-Length gives its end, so its `From ` lines were not quoted.
    is_framed: bool,
    line_end: u8,
}

impl Layout {
    pub fn of(entry: &[u8]) -> Layout {
        let line_end = if has_mac_lines(entry) { b'\r' } else { b'\n' };
        let entry = &*for_scanning(entry);
        let line = &entry[lead_in_length(entry)..];
        if classify(&line[..line.len().min(VIEW)]) == Line::Prose {
            return Layout { message: 0..entry.len(), is_framed: true, line_end };
        }
        let rest = split_line(line).1;
        let start = entry.len() - rest.len();
        let declared = declared_end(entry, &Head::of_message(rest)).and_then(|end| usize::try_from(end).ok());
        if let Some(end) =
            declared.filter(|&end| entry.get(end..).is_some_and(|rest| strip_line_break(rest).is_empty()))
        {
            return Layout { message: start..end, is_framed: true, line_end };
        }
        let unclosed = strip_line_break(entry);
        let end = if unclosed.ends_with(b"\n") { unclosed.len() } else { entry.len() };
        Layout { message: start..end.max(start), is_framed: false, line_end }
    }

    /// The message as it was before it was put into the mbox.
    pub fn original<'a>(&self, entry: &'a [u8]) -> Cow<'a, [u8]> {
        let message = &entry[self.message.clone()];
        if self.is_framed {
            return message.into();
        }
        let starts_line =
            |&at: &usize| message[..at].iter().rfind(|&&byte| byte != b'>').is_none_or(|&byte| byte == self.line_end);
        let mut unquoted = Vec::new();
        let mut from = 0;
        for at in QUOTED_FROM.find_iter(message).filter(starts_line) {
            unquoted.extend_from_slice(&message[from..at]);
            from = at + 1;
        }
        if from == 0 {
            return message.into();
        }
        unquoted.extend_from_slice(&message[from..]);
        unquoted.into()
    }
}

/// A byte order mark and blank lines, which editors and exporters put before the first separator.
fn lead_in_length(bytes: &[u8]) -> usize {
    bytes.len() - bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii_start().len()
}

/// Where Content-Length says that the message ends, in the bytes that `head` was read from.
fn declared_end(bytes: &[u8], head: &Head) -> Option<u64> {
    ((bytes.len() - head.body.len()) as u64).checked_add(parse(head.get(Name::ContentLength)?)?)
}

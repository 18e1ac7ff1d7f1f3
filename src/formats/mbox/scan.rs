//! Cutting an mbox into entries, through a window of fixed size.

use std::io;
use std::ops::Range;

use memchr::memmem::Finder;

use super::separator::{Line, classify};
use super::{declared_end, lead_in_length};
use crate::formats::Format;
use crate::formats::mime::bytes::split_line;
use crate::formats::mime::flags;
use crate::formats::mime::head::Head;
use crate::model::FolderPath;

/// The most that is asked of a window at once. A longer block of headers is not searched for a length or labels.
pub const VIEW: usize = 64 << 10;
const MARK: &[u8] = b"\nFrom ";

/// Access to any place in an mbox.
pub trait Window {
    fn size(&self) -> u64;

    /// The bytes from `at`: as many as are at hand, and at least `wanted` unless the mbox ends first.
    fn view(&mut self, at: u64, wanted: usize) -> io::Result<&[u8]>;
}

impl Window for &[u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn view(&mut self, at: u64, _wanted: usize) -> io::Result<&[u8]> {
        Ok(self.get(at as usize..).unwrap_or_default())
    }
}

/// A separator, its message and the closing blank line. Entries follow each other without a gap.
pub struct Entry {
    pub range: Range<u64>,
    pub labels: Vec<FolderPath>,
    /// Where a line inside it has the form of a separator, but was not taken for one.
    pub doubtful: Option<u64>,
}

pub struct Scanner<W> {
    pub window: W,
    at: u64,
    finder: Finder<'static>,
}

impl<W: Window> Scanner<W> {
    pub fn new(window: W) -> Scanner<W> {
        Scanner { window, at: 0, finder: Finder::new(MARK) }
    }

    /// Whatever precedes the first separator is an entry too, unless it is blank and so goes with the first.
    pub fn next_entry(&mut self) -> io::Result<Option<Entry>> {
        let start = self.at;
        if start >= self.window.size() {
            return Ok(None);
        }
        let view = exactly(&mut self.window, start, VIEW)?;
        let lead_in = lead_in_length(view);
        let line = classify(&view[lead_in..]);
        // Headers that no blank line ends must not run on into the next message.
        let view = self.finder.find(&view[lead_in..]).map_or(view, |at| &view[..=lead_in + at]);
        let head = Head::of_message(if line == Line::Prose { &[] } else { split_line(&view[lead_in..]).1 });
        let declared = declared_end(view, &head).filter(|_| !head.body.is_empty() || view.len() < VIEW);
        let searched = start + view.len().saturating_sub(MARK.len()).max(lead_in) as u64;
        let mut entry = Entry { range: start..start, labels: flags::folders(&head), doubtful: None };
        let framed = declared.map(|end| self.frame_at(start.saturating_add(end))).transpose()?.flatten();
        self.at = match framed {
            Some(end) => end,
            None => self.next_separator(searched, line == Line::Patch, &mut entry.doubtful)?,
        };
        entry.range.end = self.at;
        Ok(Some(entry))
    }

    /// The entry's end, if a separator or the file's end follows the end that Content-Length declares.
    fn frame_at(&mut self, declared: u64) -> io::Result<Option<u64>> {
        let size = self.window.size();
        if declared > size {
            return Ok(None);
        }
        let (closing, starts_line) = match exactly(&mut self.window, declared - 1, 3)? {
            [_, b'\n', ..] => (1, true),
            [_, b'\r', b'\n'] => (2, true),
            before => (0, before.first() == Some(&b'\n')),
        };
        let end = declared + closing;
        let is_framed = end == size || starts_line && matches!(self.line_at(end)?, Line::Separator | Line::Patch);
        Ok(is_framed.then_some(end))
    }

    fn next_separator(&mut self, mut from: u64, is_patch: bool, doubtful: &mut Option<u64>) -> io::Result<u64> {
        loop {
            let view = self.window.view(from, VIEW / 8)?;
            match self.finder.find(view) {
                Some(at) => from += at as u64 + 1,
                None if view.len() < VIEW / 8 => return Ok(self.window.size()),
                None => {
                    from += (view.len() - MARK.len()) as u64;
                    continue;
                }
            }
            match self.line_at(from)? {
                Line::Separator => return Ok(from),
                Line::Patch if is_patch => return Ok(from),
                Line::Headless | Line::Patch => _ = doubtful.get_or_insert(from),
                Line::Prose => {}
            }
        }
    }

    fn line_at(&mut self, at: u64) -> io::Result<Line> {
        Ok(classify(exactly(&mut self.window, at, Format::HEAD)?))
    }
}

/// No decision may depend on how much the window happens to hold.
fn exactly(window: &mut impl Window, at: u64, length: usize) -> io::Result<&[u8]> {
    let view = window.view(at, length)?;
    Ok(&view[..view.len().min(length)])
}

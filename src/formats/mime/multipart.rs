//! Cutting a multipart body at its boundary.

use memchr::memmem::Finder;

use super::bytes::{is_blank, lines, split_line, starts_like, strip_line_break};

/// Yields the parts. Afterwards `rest` is the epilogue.
pub struct Splitter<'a> {
    finder: Finder<'static>,
    pub preamble: &'a [u8],
    pub rest: &'a [u8],
    pub is_closed: bool,
}

impl<'a> Splitter<'a> {
    /// `None` if no line of the body is this boundary.
    pub fn new(body: &'a [u8], boundary: &[u8]) -> Option<Splitter<'a>> {
        let finder = Finder::new(&[b"--", boundary.trim_ascii_end()].concat()).into_owned();
        let mut splitter = Splitter { finder, preamble: &[], rest: body, is_closed: false };
        splitter.preamble = splitter.up_to_delimiter()?;
        Some(splitter)
    }

    /// For a body whose declared boundary is missing or wrong: the first line that looks like one.
    pub fn guess(body: &'a [u8]) -> Option<Splitter<'a>> {
        let (line, _) = lines(body)
            .zip(lines(body).skip(1))
            .find(|(line, next)| line.starts_with(b"--") && !is_blank(&line[2..]) && starts_like(next, "content-"))?;
        Splitter::new(body, &line[2..])
    }

    /// A delimiter is a whole line, and owns the line break before it.
    fn up_to_delimiter(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest;
        let mut starts = self.finder.find_iter(rest).filter(|&at| at == 0 || rest[at - 1] == b'\n');
        let (at, after, is_closing) = starts.find_map(|at| {
            let (tail, after) = split_line(&rest[at + self.finder.needle().len()..]);
            let tail = tail.trim_ascii_end();
            matches!(tail, b"" | b"--").then_some((at, after, !tail.is_empty()))
        })?;
        (self.rest, self.is_closed) = (after, is_closing);
        Some(strip_line_break(&rest[..at]))
    }
}

impl<'a> Iterator for Splitter<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        if self.is_closed {
            // More parts follow when a nested multipart reuses the boundary.
            return self.up_to_delimiter();
        }
        (!self.rest.is_empty()).then(|| self.up_to_delimiter().unwrap_or_else(|| std::mem::take(&mut self.rest)))
    }
}

//! A limit on the time that an HTML parser may take. Some markup costs it quadratic time.

use std::io::{self, Read};
use std::time::{Duration, Instant};

const LONGEST: Duration = Duration::from_secs(3);

/// Input that fails once the parser has spent too long on what it has read so far.
pub struct Deadline<'a> {
    rest: &'a [u8],
    start: Instant,
}

impl<'a> Deadline<'a> {
    pub fn new(html: &'a str) -> Deadline<'a> {
        Deadline { rest: html.as_bytes(), start: Instant::now() }
    }
}

impl Read for Deadline<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.start.elapsed() > LONGEST { Err(io::ErrorKind::TimedOut.into()) } else { self.rest.read(buffer) }
    }
}

//! A ZIP member's bytes. Stored and deflated ones are read here; the zip crate decrypts, and knows the rarer methods.

use std::io::{self, BufRead, Read};

use zip::read::{ZipReadOptions, read_zipfile_from_stream_with_options};
use zip::result::ZipError;

use super::entry::Entry;
use crate::formats::container::member::{cut_short, locked, problem_of};
use crate::formats::container::{Content, Input};
use crate::model::{Placement, Problem, ProblemCode};

const STORED: u64 = 0;
const DEFLATED: u64 = 8;

pub struct ZipContent<'a> {
    pub input: &'a Input<'a>,
    pub entry: &'a Entry,
    pub data_start: u64,
    /// The last that worked comes first.
    pub passwords: &'a mut [Vec<u8>],
    /// What the zip crate's reader borrows.
    pub record: Option<Box<dyn BufRead + 'a>>,
}

impl<'a> ZipContent<'a> {
    pub fn placement(&self) -> Option<Placement> {
        let range = self.data_start as usize..self.data_end() as usize;
        match self.entry.method {
            _ if self.entry.is_encrypted() => None,
            STORED => Some(Placement::Verbatim(range)),
            DEFLATED => Some(Placement::Deflated(range)),
            _ => None,
        }
    }

    pub fn data_end(&self) -> u64 {
        self.data_start.saturating_add(self.entry.packed_size)
    }

    fn header_and_data(&self) -> Box<dyn BufRead + 'a> {
        self.input.range(self.entry.start, self.data_end() - self.entry.start).buffered()
    }

    /// One wrong password in 256 passes ZipCrypto's own test, so only the member's checksum settles it.
    fn find_password(&mut self) -> Result<(), Problem> {
        if self.data_end() > self.input.end() {
            return Err(cut_short());
        }
        for at in 0..self.passwords.len() {
            let mut record = self.header_and_data();
            let mut content = match decode(&mut record, self.entry, Some(&self.passwords[at])) {
                Err(problem) if problem.code == ProblemCode::Unsupported => return Err(problem),
                Err(_) => continue,
                Ok(content) => content.take(self.entry.content.map_or(0, |(size, _)| size).saturating_add(1)),
            };
            let is_right = io::copy(&mut content, &mut io::sink()).is_ok() && content.limit() > 0;
            drop(content);
            if is_right {
                self.passwords.swap(0, at);
                return Ok(());
            }
        }
        Err(locked(self.passwords))
    }
}

impl Content for ZipContent<'_> {
    fn open(&mut self) -> Result<Box<dyn Read + '_>, Problem> {
        let data = || self.input.range(self.data_start, self.entry.packed_size);
        let expected = self.entry.content.map(|(_, crc)| crc);
        match self.placement() {
            Some(Placement::Deflated(_)) => {
                Ok(checked(flate2::bufread::DeflateDecoder::new(data().buffered()), expected))
            }
            Some(_) => Ok(checked(data(), expected)),
            None => {
                if self.entry.is_encrypted() {
                    self.find_password()?;
                }
                let record = self.header_and_data();
                let password = self.passwords.first().filter(|_| self.entry.is_encrypted());
                decode(self.record.insert(record), self.entry, password.map(Vec::as_slice))
            }
        }
    }
}

fn decode<'r>(
    record: &'r mut impl Read,
    entry: &Entry,
    password: Option<&'r [u8]>,
) -> Result<Box<dyn Read + 'r>, Problem> {
    let mut options = ZipReadOptions::new().password(password).override_compressed_size(entry.packed_size);
    if let Some((size, crc)) = entry.content {
        options = options.override_uncompressed_size(size).override_crc(crc);
    }
    let unsupported = |what: String| Problem::new(ProblemCode::Unsupported, format!("mailkeep cannot unpack {what}"));
    match read_zipfile_from_stream_with_options(record, options) {
        Ok(Some(file)) => Ok(Box::new(file)),
        Ok(None) => Err(cut_short()),
        Err(ZipError::CompressionMethodNotSupported(method)) => Err(unsupported(format!("ZIP method {method}"))),
        Err(ZipError::UnsupportedArchive(reason)) => Err(unsupported(format!("it: {reason}"))),
        Err(error) => Err(problem_of(error.into())),
    }
}

fn checked<'r>(content: impl Read + 'r, expected: Option<u32>) -> Box<dyn Read + 'r> {
    Box::new(Checked { content: flate2::CrcReader::new(content), expected })
}

struct Checked<R> {
    content: flate2::CrcReader<R>,
    /// `None` if the file ends before the member does.
    expected: Option<u32>,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match (self.content.read(buffer)?, self.expected) {
            (0, None) if !buffer.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            (0, Some(crc)) if !buffer.is_empty() && crc != self.content.crc().sum() => {
                Err(io::Error::other("it fails its checksum"))
            }
            (count, _) => Ok(count),
        }
    }
}

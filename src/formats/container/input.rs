//! A container's bytes, in memory or read on demand.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

const LARGEST_BUFFER: u64 = 128 << 10;

/// Bytes that are too many to hold.
pub trait ReadAt: Send + Sync {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

#[derive(Clone)]
enum Bytes<'a> {
    Held(&'a [u8]),
    OnDemand(Arc<dyn ReadAt>),
}

/// A position in a container, and an end. Positions count from the container's first byte.
#[derive(Clone)]
pub struct Input<'a> {
    bytes: Bytes<'a>,
    position: u64,
    end: u64,
}

impl<'a> Input<'a> {
    pub fn held(bytes: &'a [u8]) -> Input<'a> {
        Input { bytes: Bytes::Held(bytes), position: 0, end: bytes.len() as u64 }
    }

    pub fn on_demand(source: Arc<dyn ReadAt>, length: u64) -> Input<'a> {
        Input { bytes: Bytes::OnDemand(source), position: 0, end: length }
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// As much of that range as exists.
    pub(super) fn range(&self, start: u64, length: u64) -> Input<'a> {
        let end = start.saturating_add(length).min(self.end);
        Input { bytes: self.bytes.clone(), position: start.min(end), end }
    }

    pub(super) fn from(&self, start: u64) -> Input<'a> {
        self.range(start, u64::MAX)
    }

    /// What is left, if it is in memory; else the same input, free of any borrow.
    pub(super) fn held_or_owned(&self) -> Result<&'a [u8], Input<'static>> {
        match &self.bytes {
            Bytes::Held(bytes) => Ok(&bytes[self.position.min(self.end) as usize..self.end as usize]),
            Bytes::OnDemand(source) => Err(Input { bytes: Bytes::OnDemand(source.clone()), ..*self }),
        }
    }

    pub(super) fn buffered(self) -> Box<dyn BufRead + 'a> {
        match self.held_or_owned() {
            Ok(bytes) => Box::new(bytes),
            Err(input) => Box::new(BufReader::with_capacity(self.left().min(LARGEST_BUFFER) as usize, input)),
        }
    }

    pub(super) fn into_vec(mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.left() as usize];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn left(&self) -> u64 {
        self.end.saturating_sub(self.position)
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.left().min(buffer.len() as u64) as usize;
        match &self.bytes {
            _ if length == 0 => {}
            Bytes::Held(bytes) => buffer[..length].copy_from_slice(&bytes[self.position as usize..][..length]),
            Bytes::OnDemand(source) => source.fill(self.position, &mut buffer[..length])?,
        }
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Input<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.end.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A little-endian number of up to eight bytes.
pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

pub fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

/// Reads a field whose length is a 16-bit number.
pub fn read_field(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; usize::from(length as u16)];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

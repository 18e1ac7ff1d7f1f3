//! What a database and its DXL export have in common: a census of documents, each of which can be had as DXL.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::os::unix::fs::FileExt;

use super::forms;
use super::note::{Note, Revision, Unid};
use crate::formats::{Format, Part};
use crate::model::{Cause, Failure, Limits, WellKnown};

pub trait Store: Send + Sync {
    fn census(&self) -> &Census;

    /// The document as DXL. The problem `partial` says that the store did not give all of it.
    fn document(&self, address: Address, limits: &Limits) -> Result<Part<'static>, Failure>;
}

#[derive(Debug, Default)]
pub struct Census {
    /// In the order of their addresses. A document that cannot be read is here too, and fetching it says why.
    pub entries: Vec<Entry>,
    pub folders: Vec<StoredFolder>,
    pub design_notes: u64,
    pub profiles: u64,
    pub deletion_stubs: u64,
    /// Damage that costs no document.
    pub warnings: Vec<String>,
    /// Whatever may have cost one.
    pub faults: Vec<Failure>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub address: Address,
    pub size: u64,
    pub unid: Option<Unid>,
    pub revision: Revision,
    /// The view of the mail template that shows it.
    pub view: Option<WellKnown>,
    /// The database holds it, but does not count it among its documents.
    pub is_orphan: bool,
}

impl Entry {
    pub(super) fn new(address: Address, size: u64, note: &Note) -> Entry {
        Entry { address, size, unid: note.unid, revision: note.revision, view: forms::view(note), is_orphan: false }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredFolder {
    /// Its name, then its aliases.
    pub titles: Vec<String>,
    /// Note ids.
    pub members: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Address {
    Note(u32),
    Bytes(u64, u64),
}

impl Address {
    pub fn parse(key: &str) -> Option<Address> {
        if let Some(id) = key.strip_prefix("note 0x") {
            return u32::from_str_radix(id, 16).ok().map(Address::Note);
        }
        let (start, end) = key.strip_prefix("bytes ")?.split_once('-')?;
        Some(Address::Bytes(start.parse().ok()?, end.parse().ok()?))
    }

    pub fn missing(key: impl fmt::Display) -> Failure {
        Failure::new(Cause::Missing, format!("the file has no `{key}`"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Address::Note(id) => write!(out, "note {id:#x}"),
            Address::Bytes(start, end) => write!(out, "bytes {start}-{end}"),
        }
    }
}

/// A store's bytes, which any number of threads read in place.
pub enum Input<'a> {
    File { file: File, length: u64 },
    Memory(&'a [u8]),
}

impl Input<'_> {
    pub fn of(file: File) -> Result<Input<'static>, Failure> {
        Ok(Input::File { length: file.metadata()?.len(), file })
    }

    pub(super) fn length(&self) -> u64 {
        match self {
            Input::File { length, .. } => *length,
            Input::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub(super) fn read(&self, at: u64, size: u64) -> Result<Cow<'_, [u8]>, Failure> {
        if at.saturating_add(size) > self.length() {
            return Err(corrupt(format!("the file ends before byte {}", at.saturating_add(size))));
        }
        match self {
            Input::File { file, .. } => {
                let mut bytes = vec![0; size as usize];
                file.read_exact_at(&mut bytes, at)?;
                Ok(bytes.into())
            }
            Input::Memory(bytes) => Ok(bytes[at as usize..][..size as usize].into()),
        }
    }

    /// Fewer bytes at the end of the file.
    pub(super) fn read_up_to(&self, at: u64, size: u64) -> Result<Cow<'_, [u8]>, Failure> {
        self.read(at, size.min(self.length().saturating_sub(at)))
    }
}

pub(super) fn corrupt(message: impl Into<String>) -> Failure {
    Failure::new(Cause::Corrupt, message)
}

pub(super) fn dxl_part(bytes: Vec<u8>) -> Part<'static> {
    Part { bytes: bytes.into(), fallback_format: Some(Format::Dxl), ..Part::default() }
}

//! Reads a compound file. Cycles end, and the streams together never outgrow the file by much.

use std::borrow::Cow;
use std::{array, iter};

use super::{
    ENTRY_BYTES, HEADER_FAT_AT, HEADER_FAT_SECTORS, MAGIC, MINI_CUTOFF, MINI_SECTOR, NONE, Name, Storage, Stream,
    TYPE_STORAGE, TYPE_STREAM,
};
use crate::formats::binary::{array_at, u16_at, u32_at, u64_at};
use crate::formats::outlook::mapi::DEEPEST_MESSAGE;

/// A message within a message lies two storages down.
const DEEPEST_STORAGE: usize = 2 * DEEPEST_MESSAGE + 8;

type Entry = [u8; ENTRY_BYTES];

pub struct Compound<'a> {
    bytes: &'a [u8],
    sector_bytes: usize,
    fat: Vec<u32>,
    directory: Vec<u32>,
    mini_fat: Vec<u32>,
    mini_stream: Vec<u32>,
    seen: Vec<bool>,
    bytes_left: usize,
    /// Some of the directory could not be followed, so entries may be missing.
    pub lost_entries: bool,
}

impl<'a> Compound<'a> {
    pub fn open(bytes: &'a [u8]) -> Option<Compound<'a>> {
        let shift = u16_at(bytes, 30).filter(|shift| bytes.starts_with(&MAGIC) && matches!(shift, 9 | 12))?;
        let mut file = Compound {
            bytes,
            sector_bytes: 1 << shift,
            fat: Vec::new(),
            directory: Vec::new(),
            mini_fat: Vec::new(),
            mini_stream: Vec::new(),
            seen: Vec::new(),
            bytes_left: bytes.len().saturating_mul(2),
            lost_entries: false,
        };
        file.fat = file.fat_sectors()?;
        file.directory = file.chain(u32_at(bytes, 48)?).collect();
        file.seen = vec![false; file.directory.len() * (file.sector_bytes / ENTRY_BYTES)];
        *file.seen.first_mut()? = true;
        Some(file)
    }

    /// Whether an entry directly below the root has such a name.
    pub fn root_has(mut self, wanted: impl Fn(&Name) -> bool) -> bool {
        self.entry(0).is_some_and(|root| self.children(root).into_iter().any(|entry| wanted(&name_of(entry))))
    }

    /// Everything in the file. A stream whose sectors follow each other is borrowed.
    pub fn root(&mut self) -> Option<Storage<'a>> {
        let root = self.entry(0)?;
        self.mini_fat = self.chain(u32_at(self.bytes, 60)?).collect();
        self.mini_stream = self.chain(u32_at(root, 116)?).collect();
        Some(self.storage(root, 0))
    }

    fn fat_sectors(&self) -> Option<Vec<u32>> {
        let numbers = |list: &'a [u8]| list.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number));
        let wanted = self.bytes.len() / self.sector_bytes / (self.sector_bytes / 4) + 1;
        let mut sectors: Vec<_> =
            numbers(self.bytes.get(HEADER_FAT_AT..)?).take(wanted.min(HEADER_FAT_SECTORS)).collect();
        let mut next = u32_at(self.bytes, 68)?;
        while sectors.len() < wanted
            && let Some(list) = self.bytes.get(self.offset(next)..).and_then(|rest| rest.get(..self.sector_bytes))
        {
            sectors.extend(numbers(list));
            next = sectors.pop()?;
        }
        Some(sectors)
    }

    fn offset(&self, sector: u32) -> usize {
        (sector as usize).saturating_add(1).saturating_mul(self.sector_bytes)
    }

    /// Where a position lies in the file, within the table or stream that is made of these sectors.
    fn locate(&self, sectors: &[u32], at: usize) -> Option<usize> {
        let sector = sectors.get(at >> self.sector_bytes.trailing_zeros())?;
        self.offset(*sector).checked_add(at & (self.sector_bytes - 1))
    }

    fn links(&self, table: &[u32], first: u32) -> impl Iterator<Item = u32> {
        iter::successors(Some(first), |&last| u32_at(self.bytes, self.locate(table, (last as usize).checked_mul(4)?)?))
    }

    fn chain(&self, first: u32) -> impl Iterator<Item = u32> {
        let sectors = self.links(&self.fat, first).take_while(|&sector| self.offset(sector) < self.bytes.len());
        sectors.take(self.bytes.len() / self.sector_bytes)
    }

    fn entry(&self, id: u32) -> Option<&'a Entry> {
        self.bytes.get(self.locate(&self.directory, (id as usize).checked_mul(ENTRY_BYTES)?)?..)?.first_chunk()
    }

    fn children(&mut self, parent: &Entry) -> Vec<&'a Entry> {
        let mut children = Vec::with_capacity(32);
        let mut pending = Vec::from_iter(u32_at(parent, 76));
        while let Some(id) = pending.pop() {
            match self.entry(id) {
                Some(entry) if !std::mem::replace(&mut self.seen[id as usize], true) => {
                    children.push(entry);
                    pending.extend([72, 68].into_iter().filter_map(|at| u32_at(entry, at)).filter(|&id| id != NONE));
                }
                _ => self.lost_entries |= id != NONE,
            }
        }
        children
    }

    fn storage(&mut self, entry: &Entry, depth: usize) -> Storage<'a> {
        let children = self.children(entry);
        let class = array_at(entry, 80).unwrap_or_default();
        let mut storage = Storage { class, streams: Vec::with_capacity(children.len()), storages: Vec::new() };
        for child in children {
            match child[66] {
                TYPE_STREAM => storage.streams.push(self.stream(child)),
                TYPE_STORAGE if depth < DEEPEST_STORAGE => {
                    storage.storages.push((name_of(child), self.storage(child, depth + 1)));
                }
                _ => self.lost_entries = true,
            }
        }
        storage
    }

    fn stream(&mut self, entry: &Entry) -> Stream<'a> {
        let first = u32_at(entry, 116).unwrap_or(NONE);
        // Old writers leave rubbish in the upper half of the size.
        let size = if self.sector_bytes == 512 { u32_at(entry, 120).map(u64::from) } else { u64_at(entry, 120) };
        let size = size.and_then(|size| usize::try_from(size).ok()).unwrap_or(usize::MAX);
        let wanted = size.min(self.bytes_left);
        let bytes = if size < MINI_CUTOFF {
            let locate = |sector: u32| self.locate(&self.mini_stream, (sector as usize).checked_mul(MINI_SECTOR)?);
            self.gather(self.links(&self.mini_fat, first).map_while(locate), MINI_SECTOR, wanted)
        } else {
            self.gather(self.chain(first).map(|sector| self.offset(sector)), self.sector_bytes, wanted)
        };
        self.bytes_left -= bytes.len();
        Stream { name: name_of(entry), is_cut: bytes.len() < size, bytes }
    }

    /// The first `size` bytes of the sectors at these offsets.
    fn gather(&self, offsets: impl Iterator<Item = usize>, sector_bytes: usize, size: usize) -> Cow<'a, [u8]> {
        let mut earlier = Vec::new();
        let mut run = 0..0;
        for offset in offsets.take(size.div_ceil(sector_bytes)).take_while(|&offset| offset < self.bytes.len()) {
            if offset != run.end {
                earlier.extend_from_slice(&self.bytes[run]);
                run = offset..offset;
            }
            run.end += sector_bytes.min(size - earlier.len() - run.len());
            if run.end > self.bytes.len() {
                run.end = self.bytes.len();
                break;
            }
        }
        if earlier.is_empty() {
            return Cow::Borrowed(&self.bytes[run]);
        }
        earlier.extend_from_slice(&self.bytes[run]);
        Cow::Owned(earlier)
    }
}

fn name_of(entry: &Entry) -> Name {
    let mut units: [u16; 31] = array::from_fn(|at| u16::from_le_bytes([entry[2 * at], entry[2 * at + 1]]));
    let declared = usize::from(entry[64] / 2).saturating_sub(1).min(units.len());
    let length =
        if units[..declared].contains(&0) { units.iter().take_while(|unit| **unit != 0).count() } else { declared };
    units[length..].fill(0);
    Name { units, length: length as u8 }
}

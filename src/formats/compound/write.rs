//! Writes a compound file. The same tree always gives the same bytes, and every stream is in one piece.
//!
//! The order is header, FAT, DIFAT, directory, mini FAT, mini stream, large streams.

use std::iter;

use super::{
    END_OF_CHAIN, ENTRY_BYTES, HEADER_FAT_SECTORS, MAGIC, MINI_CUTOFF, MINI_SECTOR, NONE, Name, Storage, TYPE_ROOT,
    TYPE_STORAGE, TYPE_STREAM,
};

const SECTOR: usize = 512;
const LINKS_PER_SECTOR: usize = SECTOR / 4;
const FAT_SECTOR: u32 = 0xFFFF_FFFD;
const DIFAT_SECTOR: u32 = 0xFFFF_FFFC;

struct Entry<'t> {
    name: &'t Name,
    storage: Option<&'t Storage<'t>>,
    bytes: &'t [u8],
    /// The left sibling, the right sibling and the child.
    links: [u32; 3],
    is_red: bool,
    first_sector: u32,
}

impl<'t> Entry<'t> {
    fn new(name: &'t Name, storage: Option<&'t Storage<'t>>, bytes: &'t [u8]) -> Entry<'t> {
        Entry { name, storage, bytes, links: [NONE; 3], is_red: false, first_sector: 0 }
    }

    fn is_mini(&self) -> bool {
        self.storage.is_none() && self.bytes.len() < MINI_CUTOFF
    }

    fn is_large(&self) -> bool {
        self.bytes.len() >= MINI_CUTOFF
    }

    fn encode(&self, kind: u8, size: usize) -> [u8; ENTRY_BYTES] {
        let mut out = [0; ENTRY_BYTES];
        for (slot, unit) in out.as_chunks_mut().0.iter_mut().zip(self.name.units()) {
            *slot = unit.to_le_bytes();
        }
        out[64..68].copy_from_slice(&[2 * (self.name.length + 1), 0, kind, (!self.is_red).into()]);
        out[68..80].copy_from_slice(self.links.map(u32::to_le_bytes).as_flattened());
        out[80..96].copy_from_slice(&self.storage.map_or([0; 16], |storage| storage.class));
        out[116..120].copy_from_slice(&self.first_sector.to_le_bytes());
        out[120..].copy_from_slice(&(size as u64).to_le_bytes());
        out
    }
}

pub fn write(root: &Storage) -> Vec<u8> {
    let root_name = Name::new("Root Entry");
    let mut entries = directory(Entry::new(&root_name, Some(root), &[]));
    let mut mini_fat = Vec::with_capacity(2 * LINKS_PER_SECTOR);
    for entry in entries.iter_mut().filter(|entry| entry.is_mini()) {
        entry.first_sector = allocate(&mut mini_fat, entry.bytes.len().div_ceil(MINI_SECTOR));
    }
    let mini_bytes = mini_fat.len() * MINI_SECTOR;
    let tables = [entries.len() * ENTRY_BYTES, mini_fat.len() * 4, mini_bytes].map(|bytes| bytes.div_ceil(SECTOR));
    let large = entries.iter().filter(|entry| entry.is_large()).map(|entry| entry.bytes.len().div_ceil(SECTOR));
    let content_sectors = large.chain(tables).sum();
    let (fat_sectors, difat_sectors) = fat_size(content_sectors);

    let mut fat = Vec::with_capacity(fat_sectors * LINKS_PER_SECTOR);
    fat.extend(iter::repeat_n(FAT_SECTOR, fat_sectors).chain(iter::repeat_n(DIFAT_SECTOR, difat_sectors)));
    let [first_directory, first_mini_fat, first_mini] = tables.map(|sectors| allocate(&mut fat, sectors));
    entries[0].first_sector = first_mini;
    for entry in entries.iter_mut().filter(|entry| entry.is_large()) {
        entry.first_sector = allocate(&mut fat, entry.bytes.len().div_ceil(SECTOR));
    }

    let mut out = Vec::with_capacity((1 + fat.len()) * SECTOR);
    out.extend(MAGIC.into_iter().chain([0; 16]));
    // Version 3.62, little-endian, and the two sector sizes as powers of two.
    out.extend([0x3E, 3, 0xFFFE, 9, 6, 0, 0, 0].map(u16::to_le_bytes).as_flattened());
    let first_difat = if difat_sectors == 0 { END_OF_CHAIN } else { fat_sectors as u32 };
    let fat_fields = [0, fat_sectors as u32, first_directory, 0, MINI_CUTOFF as u32];
    let other_fields = [first_mini_fat, tables[1] as u32, first_difat, difat_sectors as u32];
    let listed = 0..fat_sectors.min(HEADER_FAT_SECTORS) as u32;
    append_table(&mut out, fat_fields.into_iter().chain(other_fields).chain(listed));
    append_table(&mut out, fat);
    append_difat(&mut out, fat_sectors, difat_sectors);
    append_directory(&mut out, &entries, mini_bytes);
    append_table(&mut out, mini_fat);
    append_streams(&mut out, entries.iter().filter(|entry| entry.is_mini()), MINI_SECTOR);
    append_streams(&mut out, entries.iter().filter(|entry| entry.is_large()), SECTOR);
    out
}

/// Every entry, breadth first, with each storage's children linked as a tree.
fn directory(root: Entry<'_>) -> Vec<Entry<'_>> {
    let mut entries = Vec::with_capacity(128);
    entries.push(root);
    let mut at = 0;
    while at < entries.len() {
        if let Some(storage) = entries[at].storage {
            let first = entries.len();
            entries.extend(storage.streams.iter().map(|stream| Entry::new(&stream.name, None, &stream.bytes)));
            entries.extend(storage.storages.iter().map(|(name, storage)| Entry::new(name, Some(storage), &[])));
            let siblings = &mut entries[first..];
            siblings.sort_by(|one, other| one.name.compare(other.name));
            let full_levels = (siblings.len() + 1).ilog2();
            entries[at].links[2] = link(siblings, first, full_levels);
        }
        at += 1;
    }
    entries
}

/// Makes a balanced tree of sorted siblings, and returns its root. Below the full levels, nodes are red.
fn link(siblings: &mut [Entry], first_id: usize, full_levels: u32) -> u32 {
    let (left, rest) = siblings.split_at_mut(siblings.len() / 2);
    let Some((middle, right)) = rest.split_first_mut() else { return NONE };
    let id = first_id + left.len();
    middle.is_red = full_levels == 0;
    middle.links[0] = link(left, first_id, full_levels.saturating_sub(1));
    middle.links[1] = link(right, id + 1, full_levels.saturating_sub(1));
    id as u32
}

/// Appends a chain of consecutive sectors to an allocation table, and returns its first.
fn allocate(table: &mut Vec<u32>, sectors: usize) -> u32 {
    if sectors == 0 {
        return END_OF_CHAIN;
    }
    let first = table.len() as u32;
    table.extend(first + 1..first + sectors as u32);
    table.push(END_OF_CHAIN);
    first
}

/// How many sectors the FAT and the DIFAT take, since the FAT also covers them.
fn fat_size(content_sectors: usize) -> (usize, usize) {
    let mut fat = content_sectors.div_ceil(LINKS_PER_SECTOR);
    loop {
        let difat = fat.saturating_sub(HEADER_FAT_SECTORS).div_ceil(LINKS_PER_SECTOR - 1);
        if content_sectors + fat + difat <= fat * LINKS_PER_SECTOR {
            return (fat, difat);
        }
        fat += 1;
    }
}

/// Appends numbers, and fills the last sector with the mark of a free slot.
fn append_table(out: &mut Vec<u8>, numbers: impl IntoIterator<Item = u32>) {
    out.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
    out.resize(out.len().next_multiple_of(SECTOR), 0xFF);
}

fn append_difat(out: &mut Vec<u8>, fat_sectors: usize, difat_sectors: usize) {
    let mut unlisted = (HEADER_FAT_SECTORS as u32..fat_sectors as u32).chain(iter::repeat(NONE));
    for number in 1..=difat_sectors {
        let next = if number == difat_sectors { END_OF_CHAIN } else { (fat_sectors + number) as u32 };
        append_table(out, unlisted.by_ref().take(LINKS_PER_SECTOR - 1).chain([next]));
    }
}

fn append_directory(out: &mut Vec<u8>, entries: &[Entry], mini_bytes: usize) {
    out.extend_from_slice(&entries[0].encode(TYPE_ROOT, mini_bytes));
    for entry in &entries[1..] {
        let kind = if entry.storage.is_some() { TYPE_STORAGE } else { TYPE_STREAM };
        out.extend_from_slice(&entry.encode(kind, entry.bytes.len()));
    }
    let mut unused = [0; ENTRY_BYTES];
    unused[68..80].fill(0xFF);
    while !out.len().is_multiple_of(SECTOR) {
        out.extend_from_slice(&unused);
    }
}

fn append_streams<'t>(out: &mut Vec<u8>, streams: impl Iterator<Item = &'t Entry<'t>>, sector_bytes: usize) {
    for stream in streams {
        out.extend_from_slice(stream.bytes);
        out.resize(out.len().next_multiple_of(sector_bytes), 0);
    }
    out.resize(out.len().next_multiple_of(SECTOR), 0);
}

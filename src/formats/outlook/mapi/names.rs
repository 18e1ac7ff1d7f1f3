//! The map between named properties and the ids from 0x8000 up, which PST and MSG files lay out alike.

use std::collections::BTreeMap;

use super::{Key, Message, Properties, keys};
use crate::formats::binary::{array_at, checksum, u16_at, u32_at};
use crate::formats::charset::{from_utf16, to_utf16};

const FIRST_ID: u16 = 0x8000;
const MOST_NAMES: usize = 0x7FFF;
const LONGEST_NAME: usize = 2048;
/// The property sets that have an index without being listed.
const IMPLIED_SETS: [[u8; 16]; 3] = [[0; 16], keys::SET_MAPI, keys::SET_PUBLIC_STRINGS];
const SETS: u16 = 2;
const ENTRIES: u16 = 3;
const STRINGS: u16 = 4;
const FIRST_BUCKET: u16 = 0x1000;

/// The binary properties that hold a map, by id.
pub type NameStreams = BTreeMap<u16, Vec<u8>>;

#[derive(Debug, Default)]
pub struct NameMap {
    keys: BTreeMap<u16, Key>,
    ids: BTreeMap<Key, u16>,
}

impl NameMap {
    /// Reads a map for [`NameMap::key`]. An entry that cannot be read is left out.
    pub fn parse(streams: &Properties) -> NameMap {
        let [sets, entries, strings] = [SETS, ENTRIES, STRINGS].map(|id| streams.bytes(&Key::Id(id)).unwrap_or(&[]));
        let parse = |entry: &[u8]| {
            let (number, kind, index) = (u32_at(entry, 0)?, u16_at(entry, 4)? as usize, u16_at(entry, 6)?);
            let listed = || array_at(sets, (kind / 2 - IMPLIED_SETS.len()) * 16);
            let set = IMPLIED_SETS.get(kind / 2).copied().or_else(listed)?;
            if kind & 1 == 0 {
                return Some((index | FIRST_ID, Key::Number(set, number)));
            }
            let name = strings.get(number as usize..)?;
            let length = (u32_at(name, 0)? as usize).min(LONGEST_NAME);
            Some((index | FIRST_ID, Key::Name(set, from_utf16(name.get(4..4 + length)?).into())))
        };
        NameMap { keys: entries.chunks_exact(8).take(MOST_NAMES).filter_map(parse).collect(), ids: BTreeMap::new() }
    }

    /// The key behind an id. An id without a name keeps its number, in a set of our own.
    pub fn key(&self, id: u16) -> Key {
        match id {
            ..FIRST_ID => Key::Id(id),
            _ => self.keys.get(&id).cloned().unwrap_or(Key::Number(keys::SET_UNNAMED, id.into())),
        }
    }

    /// Gives an id to each name in the message and in those within it.
    pub fn add_names_of(&mut self, message: &Message) {
        for (key, _) in message.property_sets().flat_map(Properties::iter) {
            if self.id(key).is_none() && self.keys.len() < MOST_NAMES {
                let id = FIRST_ID + self.keys.len() as u16;
                self.keys.insert(id, key.clone());
                self.ids.insert(key.clone(), id);
            }
        }
        message.embedded().for_each(|embedded| self.add_names_of(embedded));
    }

    /// The id of a key that was added.
    pub fn id(&self, key: &Key) -> Option<u16> {
        if let Key::Id(id) = key { Some(*id) } else { self.ids.get(key).copied() }
    }

    /// The map as it is stored, with a hash table of this many buckets.
    pub fn streams(&self, buckets: u32) -> NameStreams {
        let mut streams = NameStreams::from([SETS, ENTRIES, STRINGS].map(|id| (id, Vec::new())));
        let mut sets: BTreeMap<_, _> = IMPLIED_SETS.into_iter().zip(0u32..).collect();
        for (id, key) in &self.keys {
            let (Key::Number(set, _) | Key::Name(set, _)) = key else { continue };
            let next = sets.len() as u32;
            let set_index = *sets.entry(*set).or_insert_with(|| {
                streams.entry(SETS).or_default().extend(set);
                next
            });
            let (number, hash, kind) = match key {
                Key::Name(_, name) => {
                    let offset = append_name(streams.entry(STRINGS).or_default(), name);
                    let hashed = if *set == keys::SET_INTERNET_HEADERS { &name.to_lowercase() } else { &**name };
                    (offset, checksum(&to_utf16(hashed)), set_index << 1 | 1)
                }
                Key::Number(_, number) => (*number, *number, set_index << 1),
                Key::Id(_) => continue,
            };
            let tail = (u32::from(id - FIRST_ID) << 16 | kind).to_le_bytes();
            let bucket = FIRST_BUCKET + ((hash ^ kind) % buckets) as u16;
            for (stream, head) in [(ENTRIES, number), (bucket, hash)] {
                streams.entry(stream).or_default().extend(head.to_le_bytes().into_iter().chain(tail));
            }
        }
        streams
    }
}

/// Returns where the name starts.
fn append_name(strings: &mut Vec<u8>, name: &str) -> u32 {
    let (offset, name) = (strings.len(), to_utf16(name));
    strings.extend((name.len() as u32).to_le_bytes().into_iter().chain(name));
    strings.resize(strings.len().next_multiple_of(4), 0);
    offset as u32
}

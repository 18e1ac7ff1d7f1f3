//! A number for each distinct word in each slot.
//!
//! The table is larger than the processor's cache. Each entry holds its whole word, so a word costs one miss, and
//! that is asked for long before it is needed.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap};

use super::prefetch;
use crate::query::Word;
use crate::store::index::schema::Slot;

/// A short word with its slot, or else only the number of a long one.
#[derive(Clone, Copy)]
pub struct Token {
    entry: u128,
    hash: u64,
}

/// An entry has this many bytes for its word, one for its slot, and four for its number. 0 is no entry.
const SHORT: usize = 11;
const NUMBER_SHIFT: usize = 8 * (SHORT + 1);
const KEY: u128 = (1 << NUMBER_SHIFT) - 1;
const FEWEST_ENTRIES: usize = 1 << 10;

/// Numbers start at 1.
pub struct Vocabulary {
    /// Its length is a power of two, and it is at most half full.
    short: Vec<u128>,
    hasher: DefaultHashBuilder,
    long: HashMap<Vec<u8>, u32>,
    long_bytes: usize,
    count: u32,
}

impl Default for Vocabulary {
    fn default() -> Vocabulary {
        let (hasher, long) = Default::default();
        Vocabulary { short: vec![0; FEWEST_ENTRIES], hasher, long, long_bytes: 0, count: 0 }
    }
}

impl Vocabulary {
    #[inline(always)]
    pub fn token(&mut self, word: Word, slot: Slot) -> Token {
        let Some(packed) = word.packed::<SHORT>() else { return self.long_token(word, slot) };
        let entry = packed | u128::from(slot.0) << (8 * SHORT);
        let hash = self.hasher.hash_one(entry);
        prefetch(&self.short[hash as usize & (self.short.len() - 1)]);
        Token { entry, hash }
    }

    #[inline]
    pub fn number(&mut self, token: Token) -> u32 {
        let entry = if token.entry & KEY == 0 { token.entry } else { self.short[self.place_of(token)] };
        if entry == 0 { self.add(token) } else { (entry >> NUMBER_SHIFT) as u32 }
    }

    /// Where it is, or else where it would go.
    #[inline]
    fn place_of(&self, Token { entry, hash }: Token) -> usize {
        let mut at = hash as usize & (self.short.len() - 1);
        while self.short[at] & KEY != entry && self.short[at] != 0 {
            at = (at + 1) & (self.short.len() - 1);
        }
        at
    }

    #[cold]
    fn add(&mut self, token: Token) -> u32 {
        if 2 * (self.len() - self.long.len()) >= self.short.len() {
            // Written, since reading fresh pages first would cost each a second fault.
            let larger = std::iter::repeat_n(0, 2 * self.short.len()).collect();
            for entry in std::mem::replace(&mut self.short, larger).into_iter().filter(|entry| *entry != 0) {
                let at = self.place_of(Token { entry: entry & KEY, hash: self.hasher.hash_one(entry & KEY) });
                self.short[at] = entry;
            }
        }
        self.count += 1;
        let at = self.place_of(token);
        self.short[at] = token.entry | u128::from(self.count) << NUMBER_SHIFT;
        self.count
    }

    #[cold]
    fn long_token(&mut self, word: Word, slot: Slot) -> Token {
        let number = self.long.entry(slot.key(word.as_str())).or_insert_with_key(|key| {
            self.long_bytes += key.len() + 32;
            self.count += 1;
            self.count
        });
        Token { entry: u128::from(*number) << NUMBER_SHIFT, hash: 0 }
    }

    pub fn len(&self) -> usize {
        self.count as usize
    }

    /// Roughly, with the room that sorting takes.
    pub fn bytes(&self) -> usize {
        self.len() * 96 + self.long_bytes
    }

    pub fn drain_sorted(&mut self) -> SortedKeys {
        let mut keys = SortedKeys::default();
        let entries = self.short.iter_mut().map(std::mem::take).filter(|entry| *entry != 0);
        let mut short: Vec<_> = entries.map(u128::swap_bytes).collect();
        short.sort_unstable();
        let mut long: Vec<_> = self.long.drain().collect();
        long.sort_unstable();
        (self.count, self.long_bytes) = (0, 0);
        let mut long = long.into_iter().peekable();
        for entry in short.into_iter().map(u128::swap_bytes) {
            let mut key = entry.to_le_bytes();
            let (length, slot) = (key[..SHORT].iter().position(|byte| *byte == 0).unwrap_or(SHORT), key[SHORT]);
            (key[length], key[length + 1]) = (0, slot);
            let key = &key[..length + 2];
            while let Some((earlier, number)) = long.next_if(|(other, _)| **other < *key) {
                keys.push(&earlier, number);
            }
            keys.push(key, (entry >> NUMBER_SHIFT) as u32);
        }
        long.for_each(|(key, number)| keys.push(&key, number));
        keys
    }
}

/// The dictionary's keys in the order of their bytes, and the number of each.
#[derive(Default)]
pub struct SortedKeys {
    bytes: Vec<u8>,
    lengths: Vec<u8>,
    pub numbers: Vec<u32>,
}

impl SortedKeys {
    fn push(&mut self, key: &[u8], number: u32) {
        self.bytes.extend_from_slice(key);
        self.lengths.push(key.len() as u8);
        self.numbers.push(number);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.lengths.iter().scan(&self.bytes[..], |rest, length| rest.split_off(..usize::from(*length)))
    }
}

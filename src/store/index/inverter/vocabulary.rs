//! A number for each distinct word in each slot.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::query::Word;
use crate::store::index::schema::Slot;

/// A word of up to fifteen bytes with its slot in the sixteenth, or else, without a slot, a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Token(u128);

const SLOT_SHIFT: u32 = 120;

/// Numbers start at 1.
#[derive(Default)]
pub struct Vocabulary {
    /// By number less one. Common words come early, so those that are looked up most share their cache lines.
    tokens: Vec<Token>,
    short: HashTable<u32>,
    hasher: DefaultHashBuilder,
    long: HashMap<Vec<u8>, u32>,
    long_bytes: usize,
}

impl Vocabulary {
    /// Apart from `number`, since a loop that only looks up can wait for several cache misses at once.
    #[inline]
    pub fn token(&mut self, word: Word, slot: Slot) -> Token {
        match word.packed().filter(|packed| packed >> SLOT_SHIFT == 0) {
            Some(packed) => Token(packed | u128::from(slot.0) << SLOT_SHIFT),
            None => self.long_token(slot.key(word.as_str())),
        }
    }

    #[inline]
    pub fn number(&mut self, token: Token) -> u32 {
        let is_same = |at: &u32| self.tokens[*at as usize] == token;
        match self.short.find(self.hasher.hash_one(token.0), is_same) {
            Some(at) => at + 1,
            None => self.new_or_long(token),
        }
    }

    #[cold]
    fn long_token(&mut self, key: Vec<u8>) -> Token {
        let number = self.long.entry(key).or_insert_with_key(|key| {
            self.long_bytes += key.len() + 64;
            self.tokens.push(Token(0));
            self.tokens.len() as u32
        });
        Token(u128::from(*number))
    }

    #[cold]
    fn new_or_long(&mut self, token: Token) -> u32 {
        if token.0 >> SLOT_SHIFT == 0 {
            return token.0 as u32;
        }
        self.tokens.push(token);
        let (at, hash) = (self.tokens.len() as u32 - 1, |at: &u32| self.hasher.hash_one(self.tokens[*at as usize].0));
        self.short.insert_unique(hash(&at), at, hash);
        at + 1
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Roughly, with the room that sorting takes.
    pub fn bytes(&self) -> usize {
        self.len() * 80 + self.long_bytes
    }

    pub fn drain_sorted(&mut self) -> SortedKeys {
        let mut keys = SortedKeys::default();
        let halves = |token: Token| [token.0 as u64, (token.0 >> 64) as u64].map(u64::swap_bytes);
        let numbered = self.tokens.drain(..).zip(1..).filter(|(token, _)| token.0 != 0);
        let mut short: Vec<_> = numbered.map(|(token, number)| (halves(token), number)).collect();
        short.sort_unstable_by_key(|([first, second], _)| u128::from(*first) << 64 | u128::from(*second));
        let mut long: Vec<_> = self.long.drain().collect();
        long.sort_unstable();
        self.short.clear();
        self.long_bytes = 0;
        let mut long = long.into_iter().peekable();
        for ([first, second], number) in short {
            let word = u128::from(first) << 64 | u128::from(second) & !0xFF;
            let (mut key, length) = ([0; 17], 16 - word.trailing_zeros() as usize / 8);
            key[..16].copy_from_slice(&word.to_be_bytes());
            key[length + 1] = second as u8;
            let key = &key[..length + 2];
            while let Some((earlier, number)) = long.next_if(|(other, _)| **other < *key) {
                keys.push(&earlier, number);
            }
            keys.push(key, number);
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

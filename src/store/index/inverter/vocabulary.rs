//! A number for each distinct word.

use rustc_hash::FxHashMap;

use crate::query::Word;

/// Numbers start at 1.
#[derive(Default)]
pub struct Vocabulary {
    /// Nearly all words fit in sixteen bytes, and are compared without following a pointer.
    short: FxHashMap<(u64, u64), u32>,
    long: FxHashMap<Box<[u8]>, u32>,
    long_bytes: usize,
}

impl Vocabulary {
    #[inline]
    pub fn number(&mut self, word: Word) -> u32 {
        let halves = word.packed().map(|packed| (packed as u64, (packed >> 64) as u64));
        halves.and_then(|halves| self.short.get(&halves).copied()).unwrap_or_else(|| self.new_or_long(word, halves))
    }

    #[cold]
    fn new_or_long(&mut self, word: Word, halves: Option<(u64, u64)>) -> u32 {
        let next = self.len() as u32 + 1;
        if let Some(halves) = halves {
            self.short.insert(halves, next);
            return next;
        }
        let word = word.as_str().as_bytes();
        self.long.get(word).copied().unwrap_or_else(|| {
            self.long_bytes += word.len();
            self.long.insert(word.into(), next);
            next
        })
    }

    pub fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }

    /// Roughly, with the room that sorting takes.
    pub fn bytes(&self) -> usize {
        self.len() * 72 + self.long_bytes
    }

    /// Visits the words and their numbers in the order of their bytes, and forgets them.
    pub fn drain_sorted<E>(&mut self, mut visit: impl FnMut(&[u8], u32) -> Result<(), E>) -> Result<(), E> {
        let mut short: Vec<_> =
            self.short.drain().map(|(halves, number)| ([halves.0, halves.1].map(u64::swap_bytes), number)).collect();
        short.sort_unstable_by_key(|(halves, _)| *halves);
        let mut long: Vec<_> = self.long.drain().collect();
        long.sort_unstable();
        self.long_bytes = 0;
        let mut long = long.into_iter().peekable();
        for ([first, second], number) in short {
            let packed = u128::from(first) << 64 | u128::from(second);
            let word = &packed.to_be_bytes()[..16 - packed.trailing_zeros() as usize / 8];
            while let Some((earlier, number)) = long.next_if(|(other, _)| **other < *word) {
                visit(&earlier, number)?;
            }
            visit(word, number)?;
        }
        long.try_for_each(|(word, number)| visit(&word, number))
    }
}

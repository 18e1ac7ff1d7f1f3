//! A segment's words: noted in the order in which they come, and sorted once when it is written.

use std::hint::select_unpredictable;
use std::{io, iter};

use tantivy::postings::FieldSerializer;

use super::prefetch;
use super::vocabulary::{SortedKeys, Token, Vocabulary};
use crate::query::each_word;
use crate::store::index::schema::Slot;

/// Follows each text, so that no phrase runs from one into the next.
const GAP: u32 = 0;
const TOKENS_AT_ONCE: usize = 256;
/// How many words ahead sorting asks for the place that it will write to.
const AHEAD: usize = 24;
/// A document's words are cut into pieces of this many. A spot is a piece's number and a place in it, in 32 bits.
const PIECE: usize = 1 << 14;
/// It leaves half the pieces to long documents: more than the most text that an item can have needs.
const MOST_DOCUMENTS: usize = 1 << 17;

/// Where a piece starts.
#[derive(Clone, Copy)]
struct Piece {
    document: u32,
    position: u32,
}

#[derive(Default)]
pub struct Words {
    vocabulary: Vocabulary,
    tokens: Vec<Token>,
    /// Each word's number.
    words: Vec<u32>,
    /// Where each document's words start.
    starts: Vec<usize>,
    /// Only room to sort in.
    spots: Vec<u32>,
}

impl Words {
    /// Room that is never used costs nothing, and growing would copy it all.
    pub fn with_room_for(bytes: usize) -> Words {
        Words { words: Vec::with_capacity(bytes / 8), spots: Vec::with_capacity(bytes / 8), ..Words::default() }
    }

    /// Adds the next document.
    pub fn add<'a>(&mut self, texts: impl Iterator<Item = (Slot, &'a str)>) {
        self.starts.push(self.words.len());
        for (slot, text) in texts {
            each_word(
                text,
                #[inline(always)]
                |word, _| {
                    self.tokens.push(self.vocabulary.token(word, slot));
                    if self.tokens.len() == TOKENS_AT_ONCE {
                        self.number_tokens();
                    }
                },
            );
            self.number_tokens();
            self.words.push(GAP);
        }
    }

    #[inline(never)]
    fn number_tokens(&mut self) {
        self.words.extend(self.tokens.iter().map(|token| self.vocabulary.number(*token)));
        self.tokens.clear();
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The memory that they take, now and while they are written.
    pub fn bytes(&self) -> usize {
        8 * self.words.len() + self.vocabulary.bytes()
    }

    pub fn has_room_for_more(&self) -> bool {
        self.starts.len() < MOST_DOCUMENTS
    }

    /// Writes each word's documents and positions, and forgets them.
    pub fn write(&mut self, out: &mut FieldSerializer) -> io::Result<()> {
        let keys = self.vocabulary.drain_sorted();
        let (ends, pieces) = self.sort_spots(&keys);
        let mut start = 0;
        for (key, end) in keys.iter().zip(ends) {
            let spots = &mut self.spots[std::mem::replace(&mut start, end)..end];
            // The words are no longer needed, so their room takes each spot's document.
            let documents = &mut self.words[..spots.len()];
            let mut last = Piece { document: 0, position: 0 };
            for (spot, document) in spots.iter_mut().zip(documents.iter_mut()) {
                let mut own = pieces[*spot as usize / PIECE];
                own.position += *spot % PIECE as u32;
                let step = own.position - select_unpredictable(own.document == last.document, last.position, 0);
                (*spot, *document, last) = (step, own.document, own);
            }
            // The number of documents serves only scoring, for which nothing is stored.
            out.new_term(key, 0, true)?;
            let mut steps = &spots[..];
            for same in documents.chunk_by(|one, other| one == other) {
                let own;
                (own, steps) = steps.split_at(same.len());
                out.write_doc(same[0], own.len() as u32, own);
            }
            out.close_term()?;
        }
        self.words.clear();
        self.starts.clear();
        Ok(())
    }

    /// A counting sort of the spots into the order of their words' keys. Returns where each key's spots end.
    fn sort_spots(&mut self, keys: &SortedKeys) -> (Vec<usize>, Vec<Piece>) {
        let mut next = vec![0_u32; keys.numbers.len() + 1];
        self.words.iter().for_each(|word| next[*word as usize] += 1);
        let (mut ends, mut total) = (Vec::with_capacity(next.len()), 0);
        for number in keys.numbers.iter().chain([&GAP]) {
            total += std::mem::replace(&mut next[*number as usize], total);
            ends.push(total as usize);
        }
        self.spots.resize(self.spots.len().max(self.words.len()), 0);
        let (all_words, spots) = (&self.words[..], &mut self.spots[..]);
        let mut pieces = Vec::with_capacity(self.starts.len());
        let document_ends = self.starts.iter().copied().skip(1).chain([self.words.len()]);
        for ((start, end), document) in self.starts.iter().zip(document_ends).zip(0..) {
            for (words, position) in all_words[*start..end].chunks(PIECE).zip((0_u32..).step_by(PIECE)) {
                let ahead = all_words[(start + position as usize + AHEAD).min(all_words.len())..].iter();
                let words = words.iter().zip(ahead.chain(iter::repeat(&GAP)));
                for ((word, later), spot) in words.zip((pieces.len() * PIECE) as u32..) {
                    spots.get(next[*later as usize] as usize).map(prefetch);
                    let next = &mut next[*word as usize];
                    spots[*next as usize] = spot;
                    *next += 1;
                }
                pieces.push(Piece { document, position });
            }
        }
        (ends, pieces)
    }
}

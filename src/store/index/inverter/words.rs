//! One field's words in a segment: noted in the order in which they come, and sorted once when it is written.

use std::io;

use tantivy::postings::FieldSerializer;

use super::vocabulary::Vocabulary;
use crate::query::each_word;

/// Follows each value, so that no phrase runs from one into the next.
const GAP: u32 = 0;
/// The document of every so-manyth word is noted, and that of any other is found from there.
const STRIDE: usize = 32;

#[derive(Default)]
pub struct FieldWords {
    vocabulary: Vocabulary,
    /// Each word's number. An index into this is a spot.
    words: Vec<u32>,
    /// Each document that has the field, and the spot where its words end.
    documents: Vec<(u32, u32)>,
}

impl FieldWords {
    /// Returns how many more bytes of memory the field takes, now and while it is written.
    pub fn add(&mut self, document: u32, text: &str) -> usize {
        let before = self.bytes();
        each_word(text, |word, _| self.words.push(self.vocabulary.number(word)));
        self.words.push(GAP);
        self.documents.pop_if(|(last, _)| *last == document);
        self.documents.push((document, self.words.len() as u32));
        self.bytes() - before
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    fn bytes(&self) -> usize {
        8 * (self.words.len() + self.documents.len()) + self.vocabulary.bytes()
    }

    /// Writes each word's documents and positions, and empties the field. `spots` is only room to work in.
    pub fn write(&mut self, out: &mut FieldSerializer, spots: &mut Vec<u32>) -> io::Result<()> {
        let ends = self.sort_spots(spots);
        let mut landmarks = Vec::with_capacity(self.words.len() / STRIDE + 1);
        for (at, (_, end)) in self.documents.iter().enumerate() {
            landmarks.resize((*end as usize).div_ceil(STRIDE), at as u32);
        }
        let documents = &self.documents;
        self.vocabulary.drain_sorted(|word, number| {
            // The number of documents serves only scoring, for which nothing is stored.
            out.new_term(word, 0, true)?;
            let mut rest = &mut spots[ends[number as usize - 1] as usize..ends[number as usize] as usize];
            while let Some(&first) = rest.first() {
                let mut at = landmarks[first as usize / STRIDE] as usize;
                while documents[at].1 <= first {
                    at += 1;
                }
                let (document, end) = documents[at];
                let (mut last, mut count) = (at.checked_sub(1).map_or(0, |before| documents[before].1), 0);
                for spot in rest.iter_mut().take_while(|spot| **spot < end) {
                    (*spot, last, count) = (*spot - last, *spot, count + 1);
                }
                let (steps, later) = rest.split_at_mut(count);
                out.write_doc(document, count as u32, steps);
                rest = later;
            }
            out.close_term()
        })?;
        self.words.clear();
        self.documents.clear();
        Ok(())
    }

    /// A counting sort of the spots by their word. Returns where each word's spots end.
    fn sort_spots(&self, spots: &mut Vec<u32>) -> Vec<u32> {
        let mut next = vec![0_u32; self.vocabulary.len() + 1];
        self.words.iter().for_each(|word| next[*word as usize] += 1);
        let mut total = 0;
        for count in &mut next {
            (*count, total) = (total, total + *count);
        }
        spots.resize(spots.len().max(self.words.len()), 0);
        for (word, spot) in self.words.iter().zip(0..) {
            let next = &mut next[*word as usize];
            spots[*next as usize] = spot;
            *next += 1;
        }
        next
    }
}

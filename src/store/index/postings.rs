//! The documents of one segment that have a word, a phrase or a mark.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use tantivy::postings::{Postings, TermInfo};
use tantivy::query::{EnableScoring, PhrasePrefixQuery, PhraseQuery, Query};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, InvertedIndexReader, SegmentReader, TERMINATED, Term};

use super::schema::{SCHEMA, Slot};
use crate::query::Phrase;

pub fn add_marks(segment: &SegmentReader, marks: &[u64], set: &mut FixedBitSet) -> Result<()> {
    let index = segment.inverted_index(SCHEMA.marks)?;
    for mark in marks {
        index.terms().get(mark.to_be_bytes())?.map_or(Ok(()), |info| add_postings(&index, &info, set))?;
    }
    Ok(())
}

pub fn add_phrase(segment: &SegmentReader, slots: &[Slot], phrase: &Phrase, set: &mut FixedBitSet) -> Result<()> {
    let index = segment.inverted_index(SCHEMA.words)?;
    let Some((last, leading)) = phrase.words.split_last() else { return Ok(()) };
    let start = if phrase.is_prefix { last.clone() } else { format!("{last}\0") };
    // Each slot that has the last word, with the entries of the words in it.
    let mut candidates: Vec<(Slot, Vec<TermInfo>)> = Vec::new();
    let keys = each_key(&index, &start, |slot, info| {
        if slots.contains(&slot) && leading.is_empty() {
            add_postings(&index, info, set)?;
        } else if slots.contains(&slot) && candidates.iter().all(|(own, _)| *own != slot) {
            candidates.push((slot, vec![info.clone()]));
        }
        Ok(())
    })?;
    if phrase.is_prefix || phrase.distance > 0 {
        return candidates.into_iter().try_for_each(|(slot, _)| add_loose_phrase(segment, slot, phrase, keys, set));
    }
    for (word, found) in leading.iter().rev().zip(1..) {
        if !candidates.is_empty() {
            each_key(&index, &format!("{word}\0"), |slot, info| {
                candidates.iter_mut().filter(|(own, _)| *own == slot).for_each(|(_, infos)| infos.push(info.clone()));
                Ok(())
            })?;
        }
        candidates.retain(|(_, infos)| infos.len() > found);
    }
    candidates.into_iter().try_for_each(|(_, infos)| add_sequence(&index, &infos, set))
}

/// For words that are given from the last to the first. A word is only looked for where all rarer ones fit.
fn add_sequence(index: &InvertedIndexReader, backwards: &[TermInfo], set: &mut FixedBitSet) -> Result<()> {
    let mut words: Vec<_> = backwards.iter().zip(0_u32..).collect();
    words.sort_by_key(|(info, _)| info.doc_freq);
    let read = |(info, to_end)| {
        index.read_postings_from_terminfo(info, IndexRecordOption::WithFreqsAndPositions).map(|own| (own, to_end))
    };
    let mut words = words.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let Some(((rarest, to_end), others)) = words.split_first_mut() else { return Ok(()) };
    // Where the phrase may end in the document, and where it would by one more word.
    let (mut ends, mut other_ends) = (Vec::new(), Vec::new());
    while rarest.doc() != TERMINATED {
        let doc = rarest.doc();
        ends.clear();
        let is_match = others.iter_mut().all(|(other, other_to_end)| {
            if other.doc() > doc || other.seek(doc) > doc {
                return false;
            } else if ends.is_empty() {
                rarest.positions_with_offset(*to_end, &mut ends);
            }
            other.positions_with_offset(*other_to_end, &mut other_ends);
            ends.retain(|end| other_ends.binary_search(end).is_ok());
            !ends.is_empty()
        });
        set.extend(is_match.then_some(doc as usize));
        rarest.advance();
    }
    Ok(())
}

/// For words near each other, or a last one that is a prefix of `keys` keys.
fn add_loose_phrase(
    segment: &SegmentReader,
    slot: Slot,
    phrase: &Phrase,
    keys: u32,
    set: &mut FixedBitSet,
) -> Result<()> {
    let mut add = |query: &dyn Query| -> Result<()> {
        let weight = query.weight(EnableScoring::disabled_from_schema(&SCHEMA.schema))?;
        Ok(weight.for_each_no_score(segment, &mut |docs| set.extend(docs.iter().map(|doc| *doc as usize)))?)
    };
    let mut terms: Vec<_> = phrase.words.iter().map(|word| term(&slot.key(word))).collect();
    if phrase.is_prefix {
        // The prefix also stands for words in other slots, but none of those can be the next word.
        let last = terms.len() - 1;
        terms[last] = term(phrase.words[last].as_bytes());
        let mut query = PhrasePrefixQuery::new(terms);
        query.set_max_expansions(keys);
        return add(&query);
    }
    // Words are near each other in either order.
    for _ in 0..2 {
        let mut query = PhraseQuery::new(terms.clone());
        query.set_slop(phrase.distance);
        add(&query)?;
        terms.reverse();
    }
    Ok(())
}

fn term(key: &[u8]) -> Term {
    let mut term = Term::from_field_text(SCHEMA.words, "");
    term.append_bytes(key);
    term
}

/// Visits the keys that start so, and counts them.
fn each_key(
    index: &InvertedIndexReader,
    start: &str,
    mut visit: impl FnMut(Slot, &TermInfo) -> Result<()>,
) -> Result<u32> {
    let last = [start.as_bytes(), &[u8::MAX]].concat();
    let (mut keys, mut count) = (index.terms().range().ge(start).le(last).into_stream()?, 0);
    while keys.advance() {
        visit(Slot(keys.key().last().copied().unwrap_or(0)), keys.value())?;
        count += 1;
    }
    Ok(count)
}

fn add_postings(index: &InvertedIndexReader, info: &TermInfo, set: &mut FixedBitSet) -> Result<()> {
    let mut postings = index.read_block_postings_from_terminfo(info, IndexRecordOption::Basic)?;
    while !postings.docs().is_empty() {
        postings.docs().iter().for_each(|doc| set.insert(*doc as usize));
        postings.advance();
    }
    Ok(())
}

//! The documents of one segment that have a word, a phrase or a mark.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use tantivy::postings::TermInfo;
use tantivy::query::{EnableScoring, PhrasePrefixQuery, PhraseQuery, Query};
use tantivy::schema::IndexRecordOption;
use tantivy::{InvertedIndexReader, SegmentReader, Term};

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
    let mut slots_with_last = Vec::new();
    let keys = each_key(&index, &start, |slot, info| {
        if slots.contains(&slot) && leading.is_empty() {
            add_postings(&index, info, set)?;
        } else if slots.contains(&slot) && !slots_with_last.contains(&slot) {
            slots_with_last.push(slot);
        }
        Ok(())
    })?;
    let mut add = |query: &dyn Query| -> Result<()> {
        let weight = query.weight(EnableScoring::disabled_from_schema(&SCHEMA.schema))?;
        Ok(weight.for_each_no_score(segment, &mut |docs| set.extend(docs.iter().map(|doc| *doc as usize)))?)
    };
    for slot in slots_with_last {
        let mut terms: Vec<_> = phrase.words.iter().map(|word| term(&slot.key(word))).collect();
        if phrase.is_prefix {
            // The prefix also stands for words in other slots, but none of those can be the next word.
            terms[leading.len()] = term(last.as_bytes());
            let mut query = PhrasePrefixQuery::new(terms);
            query.set_max_expansions(keys);
            add(&query)?;
            continue;
        }
        // Words are near each other in either order.
        for _ in 0..if phrase.distance > 0 { 2 } else { 1 } {
            let mut query = PhraseQuery::new(terms.clone());
            query.set_slop(phrase.distance);
            add(&query)?;
            terms.reverse();
        }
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

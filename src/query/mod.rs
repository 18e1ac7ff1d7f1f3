//! The query language.

mod family;
mod filter;
mod parse;
mod term;
mod words;

use std::ops::{Range, RangeInclusive};

pub use filter::{Filter, is_condition};
pub use term::KEYWORDS;
pub use words::{Word, each_word, words};

use crate::model::{Field, FolderPath, Kind, ProblemCode, RecordId, Role, Time};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Query {
    /// With no parts, everything.
    And(Vec<Query>),
    /// With no parts, nothing.
    Or(Vec<Query>),
    Not(Box<Query>),
    Text(Scope, Phrase),
    /// A whole Internet address, in lower case.
    Address(Role, String),
    /// An identifier field with exactly this value.
    Identifier(Field, String),
    /// A time in seconds, a number, or a flag as 0 or 1.
    Between(Field, RangeInclusive<i64>),
    /// Seconds since DocDate, at the time when the query is put.
    Age(RangeInclusive<i64>),

    Has(Field),
    /// In bytes.
    Size(RangeInclusive<i64>),
    Kind(Kind),
    /// A format's name, in lower case.
    Type(String),
    Problem(ProblemCode),
    /// Items, as opposed to what was found inside them.
    IsItem,
    /// Some of its text could not be read.
    Unreadable,
    Mailbox(String),
    /// What GDPR jobs mirror, as opposed to final archives.
    Live,
    /// What has left its source, and only a hold keeps.
    Left,
    Folder {
        path: FolderPath,
        with_subfolders: bool,
    },
    /// The item with this id, and everything in it.
    Family(RecordId),
    /// The matches, and all other records of their families.
    Families(Box<Query>),
    /// The messages of this record's conversation.
    Thread(RecordId),
    Tag {
        name: String,
        is_prefix: bool,
    },
    HasNote,
    /// The matches without those in duplicate families. It works only around a whole query.
    Distinct(Dedupe, Box<Query>),
}

/// Where a family's duplicates are looked for.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Dedupe {
    All,
    Mailbox,
}

/// Where a phrase is looked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    Name,
    Field(Field),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrase {
    /// Never empty.
    pub words: Vec<String>,
    /// How many other words may stand between them.
    pub distance: u32,
    /// Whether the last word is only the start of one.
    pub is_prefix: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(pub String);

impl Query {
    pub const EVERYTHING: Query = Query::And(Vec::new());
    pub const NOTHING: Query = Query::Or(Vec::new());

    /// The records that the query would look through: the query without its demands on text.
    pub fn scope(&self) -> Query {
        let needs_text = |query: &Query| match query {
            Query::Text(..) | Query::Address(..) | Query::Identifier(..) => true,
            Query::Between(field, _) | Query::Has(field) => *field != Field::DocDate,
            _ => false,
        };
        self.without(&needs_text, false)
    }

    /// The records that only the lack of a date keeps from matching, if the query asks for dates.
    pub fn undated(&self) -> Option<Query> {
        let is_dated = |query: &Query| matches!(query, Query::Between(Field::DocDate, _) | Query::Age(_));
        let any_date = self.without(&is_dated, false);
        let not = |query| Query::Not(Box::new(query));
        (any_date != self.without(&|_| false, false))
            .then(|| Query::And(vec![not(Query::Has(Field::DocDate)), any_date, not(self.clone())]))
    }

    /// The dates that have these ages now.
    pub fn dates_aged(ages: &RangeInclusive<i64>, now: Time) -> RangeInclusive<i64> {
        now.unix().saturating_sub(*ages.end())..=now.unix().saturating_sub(*ages.start())
    }

    /// The byte ranges of `text` that hold words which the query looks for, in order.
    pub fn hits_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut phrases = Vec::new();
        self.collect_phrases(&mut phrases);
        if phrases.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        each_word(text, |word, range| found.push((word.as_str().to_owned(), range)));
        let mut is_hit = vec![false; found.len()];
        for phrase in phrases {
            let fits = |at: usize, word: &str| {
                let is_open = phrase.is_prefix && at + 1 == phrase.words.len();
                word == phrase.words[at] || is_open && word.starts_with(&phrase.words[at])
            };
            for start in 0..found.len() {
                if phrase.distance > 0 {
                    is_hit[start] |= phrase.words.contains(&found[start].0);
                } else if let Some(run) = found.get(start..start + phrase.words.len())
                    && run.iter().enumerate().all(|(at, (word, _))| fits(at, word))
                {
                    is_hit[start..start + run.len()].fill(true);
                }
            }
        }
        let mut ranges: Vec<_> = found.into_iter().zip(is_hit).filter(|(_, hit)| *hit).map(|((_, at), _)| at).collect();
        ranges.dedup();
        ranges
    }

    fn collect_phrases(&self, phrases: &mut Vec<Phrase>) {
        match self {
            Query::And(parts) | Query::Or(parts) => parts.iter().for_each(|part| part.collect_phrases(phrases)),
            Query::Families(part) | Query::Distinct(_, part) => part.collect_phrases(phrases),
            Query::Text(_, phrase) => phrases.push(phrase.clone()),
            Query::Address(_, address) => phrases.extend(Phrase::new(address, 0, false)),
            _ => {}
        }
    }

    /// The query with each chosen term made to let every record through, also under a `NOT`.
    fn without(&self, is_chosen: &dyn Fn(&Query) -> bool, is_negated: bool) -> Query {
        let each = |parts: &[Query]| parts.iter().map(|part| part.without(is_chosen, is_negated)).collect();
        match self {
            Query::And(parts) => Query::And(each(parts)),
            Query::Or(parts) => Query::Or(each(parts)),
            Query::Not(part) => Query::Not(Box::new(part.without(is_chosen, !is_negated))),
            Query::Distinct(_, part) => part.without(is_chosen, is_negated),
            _ if !is_chosen(self) => self.clone(),
            _ if is_negated => Query::NOTHING,
            _ => Query::EVERYTHING,
        }
    }
}

impl Phrase {
    /// `None` for text without a word.
    fn new(text: &str, distance: u32, is_prefix: bool) -> Option<Phrase> {
        let words = words(text);
        (!words.is_empty()).then_some(Phrase { words, distance, is_prefix })
    }
}

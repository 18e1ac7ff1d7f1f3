//! A GDPR job's filter: the part of the query language that one item can answer on its own, before it is stored.

use std::ops::RangeInclusive;

use jiff::tz::TimeZone;

use super::{Query, QueryError, Scope};
use crate::model::{Draft, Field, Time};

/// The keywords that a filter takes.
pub(super) const CONDITIONS: [&str; 12] =
    ["after", "before", "age", "size", "from", "to", "cc", "bcc", "recipient", "person", "subject", "kind"];

pub fn is_condition(keyword: &str) -> bool {
    CONDITIONS.iter().any(|own| own.eq_ignore_ascii_case(keyword))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Filter(Query);

impl Filter {
    /// Blank text lets every item through.
    pub fn parse(text: &str, zone: &TimeZone) -> Result<Filter, QueryError> {
        let query = if text.trim().is_empty() { Query::EVERYTHING } else { Query::parse_conditions(text, zone)? };
        if leaves(&query).contains(&&Query::NOTHING) {
            return Err(QueryError("a condition needs a word or a number to look for".to_owned()));
        }
        Ok(Filter(query))
    }

    pub fn takes_everything(&self) -> bool {
        self.0 == Query::EVERYTHING
    }

    pub fn takes(&self, item: &Draft, now: Time) -> bool {
        holds(&self.0, item, now)
    }

    /// The times after `now` at which the item's age crosses a limit.
    pub fn turning_points(&self, item: &Draft, now: Time) -> impl Iterator<Item = Time> {
        let date = item.fields.time(Field::DocDate);
        let ages = leaves(&self.0).into_iter().flat_map(|leaf| match leaf {
            Query::Age(range) => [Some(*range.start()), range.end().checked_add(1)],
            _ => [None; 2],
        });
        ages.filter_map(move |age| Time::from_unix(date?.unix().checked_add(age?)?)).filter(move |time| *time > now)
    }
}

fn leaves(query: &Query) -> Vec<&Query> {
    match query {
        Query::And(parts) | Query::Or(parts) if !parts.is_empty() => parts.iter().flat_map(leaves).collect(),
        Query::Not(part) => leaves(part),
        leaf => vec![leaf],
    }
}

fn holds(query: &Query, item: &Draft, now: Time) -> bool {
    let is_dated_in =
        |field, range: &RangeInclusive<i64>| item.fields.time(field).is_some_and(|time| range.contains(&time.unix()));
    match query {
        Query::And(parts) => parts.iter().all(|part| holds(part, item, now)),
        Query::Or(parts) => parts.iter().any(|part| holds(part, item, now)),
        Query::Not(part) => !holds(part, item, now),
        Query::Text(Scope::Field(field), _) => {
            item.fields.get(*field).is_some_and(|value| !query.hits_in(&value.to_string()).is_empty())
        }
        Query::Address(role, address) => item.fields.parties_in(*role).any(|own| own.smtp.to_lowercase() == *address),
        Query::Has(field) => item.fields.get(*field).is_some(),
        Query::Between(field, range) => is_dated_in(*field, range),
        Query::Age(ages) => is_dated_in(Field::DocDate, &Query::dates_aged(ages, now)),
        Query::Size(range) => range.contains(&item.size.cast_signed()),
        Query::Kind(kind) => item.kind == *kind,
        // No condition parses to any other.
        _ => false,
    }
}

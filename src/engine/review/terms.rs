//! The search-term report, by which two sides agree on their queries.

use anyhow::{Context, Result, ensure};
use fixedbitset::FixedBitSet;
use serde::Serialize;

use crate::engine::{Archive, Coverage};
use crate::query::Query;
use crate::store::catalog::Action;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TermCounts {
    pub query: String,
    pub hits: u64,
    /// The hits, and all other records of their families.
    pub with_families: u64,
    /// The hits that no other of the queries has.
    pub unique: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TermReport {
    pub terms: Vec<TermCounts>,
    /// Of all the queries together, with each record counted once.
    pub total: TermCounts,
    pub coverage: Coverage,
}

impl TermReport {
    pub const COLUMNS: [&str; 4] = ["QUERY", "HITS", "WITH FAMILIES", "UNIQUE"];

    /// One for each query, and one for all together.
    pub fn rows(&self, number: impl Fn(u64) -> String) -> Vec<Vec<String>> {
        let row =
            |own: &TermCounts| vec![own.query.clone(), number(own.hits), number(own.with_families), number(own.unique)];
        self.terms.iter().chain([&self.total]).map(row).collect()
    }
}

impl Archive {
    /// `list` has one query a line; blank lines and those that start with `#` are skipped.
    pub fn term_report(&self, list: &str, within: &Query) -> Result<TermReport> {
        let mut queries = Vec::new();
        for (line, number) in list.replace("\r\n", "\n").split(['\r', '\n']).map(str::trim).zip(1..) {
            if !line.is_empty() && !line.starts_with('#') {
                let query = self.parse_query(line).with_context(|| format!("line {number}"))?;
                ensure!(!matches!(query, Query::Distinct(..)), "line {number}: `dedupe:` is for the whole report");
                queries.push((line.to_owned(), query));
            }
        }
        ensure!(!queries.is_empty(), "the list has no query; write one on each line");
        let searched = self.search(within)?.record_set()?;
        let (mut once, mut twice, mut families) = (FixedBitSet::new(), FixedBitSet::new(), FixedBitSet::new());
        let (mut terms, mut sets) = (Vec::new(), Vec::new());
        for (text, query) in queries {
            let hits = self.search(&query)?.among_records(&searched)?;
            let (records, whole) = (hits.record_set()?, hits.family_set()?);
            self.log_query(Action::Search, &text, size(&records), serde_json::json!({ "for": "terms" }))?;
            twice.extend(once.intersection(&records));
            once.union_with(&records);
            families.union_with(&whole);
            terms.push(TermCounts { query: text, hits: size(&records), with_families: size(&whole), unique: 0 });
            sets.push(records);
        }
        terms.iter_mut().zip(sets).for_each(|(term, records)| term.unique = records.difference(&twice).count() as u64);
        let unique = terms.iter().map(|term| term.unique).sum();
        let total = TermCounts {
            query: "(all together)".to_owned(),
            hits: size(&once),
            with_families: size(&families),
            unique,
        };
        Ok(TermReport { terms, total, coverage: self.coverage(within)? })
    }
}

fn size(set: &FixedBitSet) -> u64 {
    set.count_ones(..) as u64
}

//! The records that matched a query: counted, sorted and summarised without touching the catalog.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use jiff::tz::TimeZone;
use tantivy::SegmentReader;
use tantivy::columnar::StrColumn;

use crate::model::{Field, Party, Role};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum SortKey {
    #[default]
    Date,
    Sender,
    Size,
}

/// The default is newest first. Records without the key come last either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Order {
    pub key: SortKey,
    pub ascending: bool,
}

pub struct Hits {
    segments: Vec<(SegmentReader, FixedBitSet)>,
    /// Sort keys and record numbers in order: all, or only the first.
    ranked: Vec<(i64, u64)>,
    order: Option<Order>,
}

/// Most lists are never scrolled past one of these, so the rest is sorted only when it is asked for.
const FIRST_SORTED: [usize; 2] = [100, 2000];

impl Hits {
    pub(super) fn new(segments: Vec<(SegmentReader, FixedBitSet)>) -> Hits {
        Hits { segments, ranked: Vec::new(), order: None }
    }

    pub(super) fn documents(&self) -> impl Iterator<Item = (&SegmentReader, &FixedBitSet)> {
        self.segments.iter().map(|(segment, docs)| (segment, docs))
    }

    pub fn total(&self) -> usize {
        self.segments.iter().map(|(_, docs)| docs.count_ones(..)).sum()
    }

    /// The numbers of the hits' items, each once, in ascending order.
    pub fn items(&self) -> Result<Vec<u64>> {
        Ok(self.item_set()?.ones().map(|item| item as u64).collect())
    }

    /// The numbers of the records at these positions.
    pub fn numbers(&mut self, order: Order, window: Range<usize>) -> Result<Vec<u64>> {
        if self.order != Some(order) || window.end.min(self.total()) > self.ranked.len() {
            self.ranked = Vec::new();
            let wanted = FIRST_SORTED.into_iter().find(|first| window.end <= *first).unwrap_or(self.total().max(1));
            (self.ranked, self.order) = (self.rank(order, wanted)?, Some(order));
        }
        let end = window.end.min(self.ranked.len());
        Ok(self.ranked[window.start.min(end)..end].iter().map(|(_, number)| *number).collect())
    }

    /// How many hits are dated in each month that has any, by year and month.
    pub fn months(&self, zone: &TimeZone) -> Result<BTreeMap<(i16, i8), u64>> {
        let mut months = BTreeMap::new();
        // Neighbours are mostly of the same month, which saves converting their dates.
        let (mut span, mut month) = (0..0, (0, 0));
        for (segment, docs) in &self.segments {
            let Some(dates) = segment.fast_fields().column_opt::<i64>(Field::DocDate.name())? else { continue };
            for seconds in docs.ones().filter_map(|doc| dates.first(doc as u32)) {
                if !span.contains(&seconds) {
                    let first = zone.to_datetime(jiff::Timestamp::from_second(seconds)?).date().first_of_month();
                    let midnight = |day: jiff::civil::Date| zone.to_timestamp(day.into()).map(|time| time.as_second());
                    span = midnight(first)?..midnight(first.last_of_month().tomorrow()?)?;
                    month = (first.year(), first.month());
                }
                *months.entry(month).or_default() += 1;
            }
        }
        Ok(months)
    }

    /// The senders of the most hits. One address counts as one sender, whatever names it used.
    pub fn top_senders(&self, limit: usize) -> Result<Vec<(Party, u64)>> {
        let mut senders: HashMap<String, (Party, u64)> = HashMap::new();
        for (segment, docs) in &self.segments {
            let Some(column) = segment.fast_fields().str("sender")? else { continue };
            let mut counts = vec![0; column.num_terms()];
            docs.ones().filter_map(|doc| column.ords().first(doc as u32)).for_each(|at| counts[at as usize] += 1);
            for (key, count) in terms(&column)?.iter().zip(counts).filter(|(_, count)| *count > 0) {
                let (name, smtp) = key.split_once('\t').unwrap_or((key, ""));
                let party = || Party { role: Role::From, name: name.into(), smtp: smtp.into(), alias: String::new() };
                senders
                    .entry(if smtp.is_empty() { name } else { smtp }.to_owned())
                    .or_insert_with(|| (party(), 0))
                    .1 += count;
            }
        }
        let mut senders: Vec<_> = senders.into_values().collect();
        senders.sort_by(|one, other| other.1.cmp(&one.1).then_with(|| one.0.name.cmp(&other.0.name)));
        senders.truncate(limit);
        Ok(senders)
    }

    /// The first `wanted` hits, with memory for no more than twice as many.
    fn rank(&self, order: Order, wanted: usize) -> Result<Vec<(i64, u64)>> {
        let sender_ranks = if order.key == SortKey::Sender { self.sender_ranks()? } else { Vec::new() };
        let mut ranked: Vec<(i64, u64)> = Vec::with_capacity(self.total().min(2 * wanted));
        let mut bound = i64::MAX;
        for (at, (segment, docs)) in self.segments.iter().enumerate().filter(|(_, (_, docs))| !docs.is_clear()) {
            let columns = segment.fast_fields();
            let numbers = columns.u64("number")?.values;
            let limit = bound;
            let mut add = |docs: &FixedBitSet, key: &dyn Fn(u32) -> Option<i64>| {
                let directed = |doc| key(doc).map_or(i64::MAX, |key| if order.ascending { key } else { -key });
                let mut docs = docs.ones().map(|doc| doc as u32);
                // Mail mostly comes oldest first, and starting at the right end lets the bound turn most of it away.
                while let Some(doc) = if order.ascending { docs.next() } else { docs.next_back() } {
                    let key = directed(doc);
                    if key <= bound {
                        ranked.push((key, numbers.get_val(doc)));
                    }
                    if ranked.len() == 2 * wanted {
                        bound = ranked.select_nth_unstable(wanted).1.0;
                        ranked.truncate(wanted);
                    }
                }
            };
            match order.key {
                SortKey::Date => {
                    let dates = columns.column_opt::<i64>(Field::DocDate.name())?;
                    match &dates {
                        // Sifting a whole column is quicker than looking up each of many hits.
                        Some(dates) if limit < i64::MAX => {
                            let range = if order.ascending { i64::MIN..=limit } else { -limit..=i64::MAX };
                            let mut near = Vec::new();
                            dates.get_docids_for_value_range(range, 0..segment.max_doc(), &mut near);
                            let near = near.into_iter().map(|doc| doc as usize).filter(|doc| docs.contains(*doc));
                            add(&near.collect(), &|doc| dates.first(doc));
                        }
                        _ => add(docs, &|doc| dates.as_ref()?.first(doc)),
                    }
                }
                SortKey::Size => {
                    let sizes = columns.u64("size")?;
                    add(docs, &|doc| sizes.first(doc).map(|size| size as i64));
                }
                SortKey::Sender => {
                    let senders = columns.str("sender")?;
                    add(docs, &|doc| Some(sender_ranks[at][senders.as_ref()?.ords().first(doc)? as usize]));
                }
            }
        }
        ranked.sort_unstable();
        ranked.truncate(wanted);
        Ok(ranked)
    }

    /// For each segment, where each of its senders stands among those of all segments.
    fn sender_ranks(&self) -> Result<Vec<Vec<i64>>> {
        let mut by_segment = Vec::new();
        for (segment, _) in &self.segments {
            let names = segment.fast_fields().str("sender")?.as_ref().map(terms).transpose()?.unwrap_or_default();
            by_segment.push(names.iter().map(|name| name.to_lowercase()).collect::<Vec<_>>());
        }
        let mut all: Vec<_> = by_segment.iter().flatten().collect();
        all.sort_unstable();
        let rank = |name: &String| all.partition_point(|other| *other < name) as i64;
        Ok(by_segment.iter().map(|names| names.iter().map(rank).collect()).collect())
    }
}

fn terms(column: &StrColumn) -> Result<Vec<String>> {
    let mut terms = Vec::with_capacity(column.num_terms());
    let mut stream = column.dictionary().stream()?;
    while stream.advance() {
        terms.push(String::from_utf8_lossy(stream.key()).into_owned());
    }
    Ok(terms)
}

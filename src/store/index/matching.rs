//! A query as one set of documents for each segment. Folders and mailboxes are joined from the catalog here.

use std::ops::RangeInclusive;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use tantivy::SegmentReader;

use super::postings::{add_marks, add_phrase};
use super::purge::is_among;
use super::schema::{Mark, Slot, UNDATED, UNREADABLE, mark};
use super::sets::{self, ITEM, RECORD};
use super::thread;
use crate::formats::Format;
use crate::model::{Field, FieldType, FolderPath, Role, Time, fold_name, map_side_by_side};
use crate::query::{Query, Scope};
use crate::store::catalog::Catalog;

const FEWEST_SEGMENTS_PER_THREAD: usize = 2;
const ANY: RangeInclusive<i64> = i64::MIN..=i64::MAX;

pub fn matches(segments: &[SegmentReader], catalog: &Catalog, query: &Query) -> Result<Vec<FixedBitSet>> {
    let mut sets = Matcher { segments, catalog }.evaluate(query)?;
    let dropped = catalog.dropped()?;
    for (segment, set) in segments.iter().zip(&mut sets) {
        if segment.has_deletes() || !dropped.is_empty() {
            let numbers = segment.fast_fields().u64("number")?;
            let is_dropped = |doc| numbers.first(doc).is_some_and(|own| is_among(own, &dropped));
            let dead: Vec<_> =
                set.ones().filter(|&doc| segment.is_deleted(doc as u32) || is_dropped(doc as u32)).collect();
            dead.into_iter().for_each(|doc| set.remove(doc));
        }
    }
    Ok(sets)
}

struct Matcher<'a> {
    segments: &'a [SegmentReader],
    catalog: &'a Catalog,
}

type Sets = Result<Vec<FixedBitSet>>;

impl Matcher<'_> {
    fn evaluate(&self, query: &Query) -> Sets {
        match query {
            Query::And(parts) => self.combine(true, parts),
            Query::Or(parts) => self.combine(false, parts),
            Query::Not(part) => self.evaluate(part).map(complement),
            Query::Text(scope, phrase) => {
                let slots = match scope {
                    Scope::Anywhere => Slot::everywhere(),
                    Scope::Name => vec![Slot::NAME],
                    Scope::Field(field) => Slot::searched_for(*field),
                };
                let add = |segment: &SegmentReader, set: &mut FixedBitSet| add_phrase(segment, &slots, phrase, set);
                if phrase.words.len() > 1 || phrase.is_prefix { self.fill_side_by_side(add) } else { self.fill(add) }
            }
            Query::Address(role, address) => self.marked([Mark::Address(*role, address)]),
            Query::Identifier(field, value) => self.marked([Mark::Identifier(*field, value)]),
            Query::Between(field, range) => self.between(field.name(), range),
            Query::Age(ages) => self.evaluate(&Query::Between(Field::DocDate, Query::dates_aged(ages, Time::now()))),
            Query::Size(range) => self.fill(|segment, set| {
                let sizes = segment.fast_fields().u64("size")?.values;
                set.extend(
                    sizes
                        .iter()
                        .enumerate()
                        .filter(|(_, size)| range.contains(&size.cast_signed()))
                        .map(|(doc, _)| doc),
                );
                Ok(())
            }),
            Query::Live => self.marked(self.catalog.mirror_names()?.into_iter().map(|(id, ..)| Mark::Mailbox(id))),
            Query::Left => self.among(ITEM, &self.catalog.items_marked_as_left()?),
            Query::Has(field) => self.having(*field),
            Query::Kind(kind) => self.marked([Mark::Kind(kind.into())]),
            Query::Type(name) => self.marked([Mark::Type(name.parse::<Format>().map_or(name, |format| format.into()))]),
            Query::Problem(code) => self.marked([Mark::Problem(code.into())]),
            Query::IsItem => self.marked([Mark::IsItem]),
            Query::Unreadable => self.between(UNREADABLE, &ANY),
            Query::Mailbox(name) => {
                // `Ada` and `ada` can be two mailboxes, and then the exact name decides.
                let mut all = self.catalog.mailbox_names()?;
                all.extend(
                    self.catalog.mirror_names()?.into_iter().map(|(id, server, own)| (id, format!("{server}/{own}"))),
                );
                let is_exact = all.iter().any(|(_, own)| own == name);
                let is_meant = |own: &String| if is_exact { own == name } else { fold_name(own) == fold_name(name) };
                self.marked(all.iter().filter(|(_, own)| is_meant(own)).map(|(id, _)| Mark::Mailbox(*id)))
            }
            Query::Folder { path, with_subfolders } => self.filed_in(path, *with_subfolders),
            Query::Family(id) => {
                let item = self.catalog.record(id)?.map(|stored| *stored.family.start() as usize);
                self.among(ITEM, &item.into_iter().collect())
            }
            Query::Families(part) => self.among(ITEM, &self.numbers(ITEM, part)?),
            Query::Thread(id) => {
                self.among(RECORD, &thread::members(self.catalog, id, |own| self.numbers(RECORD, own))?)
            }
            Query::Tag { name, is_prefix } => self.among(RECORD, &self.catalog.tagged(name, *is_prefix)?),
            Query::HasNote => self.among(RECORD, &self.catalog.noted()?),
            Query::Distinct(_, part) => self.evaluate(part),
        }
    }

    fn combine(&self, needs_all: bool, parts: &[Query]) -> Sets {
        let mut sets = self.fill(|_, set| {
            set.set_range(.., needs_all);
            Ok(())
        })?;
        for part in parts {
            if needs_all && sets.iter().all(FixedBitSet::is_clear) {
                break;
            }
            for (set, other) in sets.iter_mut().zip(self.evaluate(part)?) {
                if needs_all { set.intersect_with(&other) } else { set.union_with(&other) }
            }
        }
        Ok(sets)
    }

    fn fill(&self, add: impl Fn(&SegmentReader, &mut FixedBitSet) -> Result<()>) -> Sets {
        self.segments.iter().map(|segment| filled(segment, &add)).collect()
    }

    /// For what costs much more in a segment than starting a thread does.
    fn fill_side_by_side(&self, add: impl Fn(&SegmentReader, &mut FixedBitSet) -> Result<()> + Sync) -> Sets {
        map_side_by_side(self.segments, FEWEST_SEGMENTS_PER_THREAD, |segment| filled(segment, &add))
            .into_iter()
            .collect()
    }

    fn between(&self, column: &str, range: &RangeInclusive<i64>) -> Sets {
        self.fill(|segment, set| {
            // tantivy takes a range that lies wholly below a column's values for its least value.
            if let Some(column) = segment.fast_fields().column_opt::<i64>(column)?
                && *range.end() >= column.min_value()
            {
                if column.get_cardinality().is_full()
                    && range.contains(&column.min_value())
                    && range.contains(&column.max_value())
                {
                    set.insert_range(..);
                    return Ok(());
                }
                let mut docs = Vec::new();
                column.get_docids_for_value_range(range.clone(), 0..segment.max_doc(), &mut docs);
                set.extend(docs.into_iter().map(|doc| doc as usize));
            }
            Ok(())
        })
    }

    fn marked<'m>(&self, marks: impl IntoIterator<Item = Mark<'m>>) -> Sets {
        let marks: Vec<_> = marks.into_iter().map(mark).collect();
        self.fill(|segment, set| add_marks(segment, &marks, set))
    }

    fn having(&self, field: Field) -> Sets {
        match field.field_type() {
            FieldType::Id => self.marked([Mark::Has(field as u8)]),
            _ if field == Field::DocDate => self.between(UNDATED, &ANY).map(complement),
            FieldType::Time | FieldType::Number | FieldType::Flag => self.between(field.name(), &ANY),
            FieldType::Prose | FieldType::Label => {
                let whole = Role::ALL.map(Role::fields).into_iter().find(|fields| fields[1] == field).map(|own| own[0]);
                self.marked(Slot::searched_for(whole.unwrap_or(field)).into_iter().map(|slot| Mark::Has(slot.0)))
            }
        }
    }

    fn filed_in(&self, path: &FolderPath, with_subfolders: bool) -> Sets {
        let wanted = path.folded();
        let is_meant = |own: Vec<String>| own == wanted || with_subfolders && own.starts_with(&wanted);
        let folders = self.catalog.folders(None)?.into_iter().filter(|folder| is_meant(folder.path.folded()));
        self.among(ITEM, &self.catalog.items_filed_in(&folders.map(|folder| folder.id).collect::<Vec<_>>())?)
    }

    fn among(&self, column: &str, numbers: &FixedBitSet) -> Sets {
        self.segments.iter().map(|segment| sets::among(segment, column, numbers)).collect()
    }

    fn numbers(&self, column: &str, query: &Query) -> Result<FixedBitSet> {
        sets::numbers(self.segments.iter().zip(&self.evaluate(query)?), column)
    }
}

fn complement(mut sets: Vec<FixedBitSet>) -> Vec<FixedBitSet> {
    sets.iter_mut().for_each(|set| set.toggle_range(..));
    sets
}

fn filled(
    segment: &SegmentReader,
    add: impl Fn(&SegmentReader, &mut FixedBitSet) -> Result<()>,
) -> Result<FixedBitSet> {
    let mut set = FixedBitSet::with_capacity(segment.max_doc() as usize);
    add(segment, &mut set).map(|()| set)
}

//! A query as one set of documents for each segment. Folders and mailboxes are joined from the catalog here.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use tantivy::query::{EnableScoring, PhrasePrefixQuery, PhraseQuery};
use tantivy::schema::{self, IndexRecordOption};
use tantivy::{InvertedIndexReader, SegmentReader, Term};

use super::purge::is_among;
use super::schema::{Mark, SCHEMA, mark};
use super::sets::{self, ITEM, RECORD};
use super::thread;
use crate::formats::Format;
use crate::model::{Field, FieldType, FolderPath, Role, Time, fold_name};
use crate::query::{Phrase, Query, Scope};
use crate::store::catalog::Catalog;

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
            Query::Not(part) => {
                let mut sets = self.evaluate(part)?;
                sets.iter_mut().for_each(|set| set.toggle_range(..));
                Ok(sets)
            }
            Query::Text(scope, phrase) => {
                let fields = match scope {
                    Scope::Anywhere => SCHEMA.everywhere(),
                    Scope::Name => vec![SCHEMA.name],
                    Scope::Field(field) => SCHEMA.words_of(*field),
                };
                self.fill(|segment, set| fields.iter().try_for_each(|field| add_phrase(segment, *field, phrase, set)))
            }
            Query::Address(role, address) => self.marked([Mark::Address(*role, address)]),
            Query::Identifier(field, value) => self.marked([Mark::Identifier(*field, value)]),
            Query::Between(field, range) => self.fill(|segment, set| {
                // tantivy takes a range that lies wholly below a column's values for its least value.
                if let Some(column) = segment.fast_fields().column_opt::<i64>(field.name())?
                    && *range.end() >= column.min_value()
                {
                    let mut docs = Vec::new();
                    column.get_docids_for_value_range(range.clone(), 0..segment.max_doc(), &mut docs);
                    set.extend(docs.into_iter().map(|doc| doc as usize));
                }
                Ok(())
            }),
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
            for (set, other) in sets.iter_mut().zip(self.evaluate(part)?) {
                if needs_all { set.intersect_with(&other) } else { set.union_with(&other) }
            }
        }
        Ok(sets)
    }

    fn fill(&self, add: impl Fn(&SegmentReader, &mut FixedBitSet) -> Result<()>) -> Sets {
        let fill = |segment: &SegmentReader| {
            let mut set = FixedBitSet::with_capacity(segment.max_doc() as usize);
            add(segment, &mut set).map(|()| set)
        };
        self.segments.iter().map(fill).collect()
    }

    fn marked<'m>(&self, marks: impl IntoIterator<Item = Mark<'m>>) -> Sets {
        let terms: Vec<_> = marks.into_iter().map(|own| Term::from_field_u64(SCHEMA.marks, mark(own))).collect();
        self.fill(|segment, set| terms.iter().try_for_each(|term| add_term(segment, term, set)))
    }

    fn having(&self, field: Field) -> Sets {
        match field.field_type() {
            FieldType::Id => self.marked([Mark::Has(field)]),
            FieldType::Time | FieldType::Number | FieldType::Flag => {
                self.evaluate(&Query::Between(field, i64::MIN..=i64::MAX))
            }
            FieldType::Prose | FieldType::Label => {
                let whole = Role::ALL.map(Role::fields).into_iter().find(|fields| fields[1] == field).map(|own| own[0]);
                let fields = SCHEMA.words_of(whole.unwrap_or(field));
                self.fill(|segment, set| fields.iter().try_for_each(|field| add_prefix(segment, *field, "", set)))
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

fn add_phrase(segment: &SegmentReader, field: schema::Field, phrase: &Phrase, set: &mut FixedBitSet) -> Result<()> {
    let mut terms: Vec<_> = phrase.words.iter().map(|word| Term::from_field_text(field, word)).collect();
    let mut add = |query: &dyn tantivy::query::Query| {
        let weight = query.weight(EnableScoring::disabled_from_schema(&SCHEMA.schema))?;
        Ok(weight.for_each_no_score(segment, &mut |docs| set.extend(docs.iter().map(|doc| *doc as usize)))?)
    };
    match (&phrase.words[..], phrase.is_prefix) {
        ([word], true) => add_prefix(segment, field, word, set),
        ([_], false) => add_term(segment, &terms[0], set),
        (_, true) => {
            let mut query = PhrasePrefixQuery::new(terms);
            query.set_max_expansions(u32::MAX);
            add(&query)
        }
        (_, false) => {
            let mut search = |terms: Vec<Term>| {
                let mut query = PhraseQuery::new(terms);
                query.set_slop(phrase.distance);
                add(&query)
            };
            search(terms.clone())?;
            // Words are near each other in either order.
            terms.reverse();
            if phrase.distance > 0 { search(terms) } else { Ok(()) }
        }
    }
}

fn add_term(segment: &SegmentReader, term: &Term, set: &mut FixedBitSet) -> Result<()> {
    let index = segment.inverted_index(term.field())?;
    index.get_term_info(term)?.map_or(Ok(()), |info| add_postings(&index, &info, set))
}

fn add_prefix(segment: &SegmentReader, field: schema::Field, prefix: &str, set: &mut FixedBitSet) -> Result<()> {
    let index = segment.inverted_index(field)?;
    let mut terms = index.terms().range().ge(prefix).into_stream()?;
    while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
        add_postings(&index, terms.value(), set)?;
    }
    Ok(())
}

fn add_postings(index: &InvertedIndexReader, info: &tantivy::postings::TermInfo, set: &mut FixedBitSet) -> Result<()> {
    let mut postings = index.read_block_postings_from_terminfo(info, IndexRecordOption::Basic)?;
    while !postings.docs().is_empty() {
        postings.docs().iter().for_each(|doc| set.insert(*doc as usize));
        postings.advance();
    }
    Ok(())
}

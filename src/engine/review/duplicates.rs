//! Duplicates: whole families that say the same, whatever format they came in.
//!
//! Hiding a message that differs loses evidence, and showing a copy only costs a glance. So every doubt means "differs".

use std::collections::HashMap;

use anyhow::Result;
use fixedbitset::FixedBitSet;

use crate::engine::Archive;
use crate::formats::{Format, html};
use crate::model::{Digest, Field, FieldGroup, Kind, Record};
use crate::query::{Dedupe, Query};
use crate::store::catalog::{ListedItem, StoredRecord};
use crate::store::index::Hits;

/// The numbers of the items that are hidden as duplicates, by that of the item which stands for them.
pub type Copies = HashMap<u64, Vec<u64>>;

/// The families that a query selects.
#[derive(Debug, Default)]
pub struct Selection {
    /// By mailbox, and then in their sources' order.
    pub items: Vec<ListedItem>,
    pub copies: Copies,
    /// The records that match by themselves.
    pub matches: FixedBitSet,
}

impl Archive {
    pub fn select(&self, query: &Query) -> Result<Selection> {
        self.selection_of(&self.search_with_duplicates(query)?, query)
    }

    pub(in crate::engine) fn selection_of(&self, hits: &Hits, query: &Query) -> Result<Selection> {
        let mut items = self.whole_catalog()?.in_source_order(&hits.item_set()?)?;
        let mut copies = HashMap::new();
        if let Query::Distinct(dedupe, _) = query {
            copies = self.whole_catalog()?.snapshot(|| self.find_copies(&items, *dedupe))?;
            let hidden: FixedBitSet = copies.values().flatten().map(|number| *number as usize).collect();
            items.retain(|item| !hidden.contains(item.number as usize));
        }
        Ok(Selection { items, copies, matches: hits.record_set()? })
    }

    /// The items whose families are duplicates of this record's, its own among them.
    pub fn copies_of(&self, stored: &StoredRecord) -> Result<Vec<StoredRecord>> {
        let Some(item) = self.records(&[*stored.family.start()])?.pop() else { return Ok(Vec::new()) };
        let fields = &item.record.fields;
        let sent = fields.time(Field::DocDate).filter(|_| item.record.kind == Kind::Email);
        let alike = match (fields.text(Field::MessageID), sent) {
            (Some(id), _) => Query::Identifier(Field::MessageID, id.to_owned()),
            (None, Some(sent)) => Query::Between(Field::DocDate, sent.unix()..=sent.unix()),
            (None, None) if item.record.kind == Kind::File => {
                Query::Size(item.record.size.cast_signed()..=item.record.size.cast_signed())
            }
            (None, None) => Query::Kind(item.record.kind),
        };
        let alike = Query::Distinct(Dedupe::All, Box::new(Query::And(vec![Query::IsItem, alike])));
        let groups = self.select(&alike)?.copies.into_iter().map(|(first, others)| [vec![first], others].concat());
        self.records(&groups.into_iter().find(|group| group.contains(&item.number)).unwrap_or(vec![item.number]))
    }

    /// The first of each group stands for the others. Only items whose headers agree have their text read.
    fn find_copies(&self, items: &[ListedItem], dedupe: Dedupe) -> Result<Copies> {
        let catalog = self.whole_catalog()?;
        let mut keys = Vec::with_capacity(items.len());
        for (at, item) in items.iter().enumerate() {
            let Some(stored) = catalog.record_numbered(item.number)? else { continue };
            let realm = if dedupe == Dedupe::Mailbox { item.mailbox } else { 0 };
            let is_mime = stored.record.file_type.parse() == Ok(Format::Mime);
            keys.push(((realm, heading(&stored.record).prefix()), at, is_mime));
        }
        keys.sort_unstable();
        let mut groups: Vec<_> = keys.chunk_by(|one, other| one.0 == other.0).filter(|own| own.len() > 1).collect();
        // In this order the packs are read from front to back.
        groups.sort_unstable_by_key(|group| group[0].1);
        let mut copies: Copies = HashMap::new();
        for group in groups {
            let (mut by_bytes, mut by_text, mut by_look) = (HashMap::new(), HashMap::new(), HashMap::new());
            let is_mixed = group.iter().any(|(.., is_mime)| *is_mime != group[0].2);
            for (item, is_mime) in group.iter().map(|(_, at, is_mime)| (&items[*at], *is_mime)) {
                let family = catalog.records(item.family(), item.records as usize)?;
                let Some(bytes) = family.first().map(|own| own.record.digest) else { continue };
                // A mail store keeps one form of a body and makes up the other, so across formats the shown one decides.
                let mut in_other_format = || {
                    let look = is_mixed.then(|| self.content(&family, Archive::shown_text))?;
                    let (first, is_first_mime) = *by_look.entry(look).or_insert((item.number, is_mime));
                    // Only once, or two that differ in their other form would both hide behind it.
                    (is_first_mime != is_mime).then(|| by_look.remove(&look)).map(|_| first)
                };
                let by_content = || {
                    let text = self.content(&family, Archive::text);
                    *by_text.entry(text).or_insert_with(|| in_other_format().unwrap_or(item.number))
                };
                let first = *by_bytes.entry(bytes).or_insert_with(by_content);
                if first != item.number {
                    copies.entry(first).or_default().push(item.number);
                }
            }
        }
        Ok(copies)
    }

    fn shown_text(&self, stored: &StoredRecord) -> Result<String> {
        let body = self.body(stored)?;
        Ok(body.html.map_or(body.text, |html| html::to_text(&html)))
    }

    /// What the first record says, with everything below it.
    fn content(&self, family: &[StoredRecord], read: fn(&Archive, &StoredRecord) -> Result<String>) -> Digest {
        let record = &family[0].record;
        // Mail programs change the line breaks of a text attachment.
        let is_text = record.kind != Kind::File || matches!(record.file_type.parse(), Ok(Format::Text | Format::Csv));
        let is_whole = !record.problems.iter().any(|problem| problem.code.hides_text());
        let Some(text) = (is_text && is_whole).then(|| read(self, &family[0]).ok()).flatten() else {
            return record.digest;
        };
        let mut below: Vec<_> = family[1..]
            .chunk_by(|_, next| next.record.id.depth() > record.id.depth() + 1)
            .map(|child| {
                let name = child[0].record.name.as_deref().filter(|_| child[0].record.kind == Kind::File);
                hash([name.unwrap_or_default().as_bytes(), &self.content(child, read).0])
            })
            .collect();
        below.sort_unstable();
        let heading = (record.kind != Kind::File).then(|| heading(record));
        let words = hash(text.split_whitespace());
        hash([words].iter().chain(&heading).chain(&below).map(|digest| digest.0))
    }
}

/// Who wrote to whom, when and about what. A file has only its bytes.
fn heading(record: &Record) -> Digest {
    if record.kind == Kind::File {
        return record.digest;
    }
    let is_compared = |field: Field| match field.group() {
        FieldGroup::Calendar | FieldGroup::Contact | FieldGroup::Task => record.kind != Kind::Email,
        _ => matches!(field, Field::MailSubject | Field::MessageID | Field::StartDate),
    };
    let values = record.fields.stored().iter().filter(|(field, _)| is_compared(*field));
    let mut lines: Vec<_> = values.map(|(field, value)| format!("{} {value}", field.name())).collect();
    // A conversion dates a draft, which was never sent.
    let sent =
        record.fields.time(Field::SentOn).or(record.fields.time(Field::DocDate).filter(|_| record.kind == Kind::Email));
    lines.extend(sent.map(|time| time.to_string()));
    for party in &record.fields.parties {
        // A directory name does not last through a conversion to MIME, while the person's name does.
        let who = if party.smtp.is_empty() { party.display_name() } else { &party.smtp };
        lines.push(format!("{} {}", party.role.fields()[0].name(), who.to_lowercase()));
    }
    lines.sort_unstable();
    lines.dedup();
    hash(lines.iter().flat_map(|line| line.split_whitespace().chain([""])).chain([<&str>::from(record.kind)]))
}

fn hash(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Digest {
    let mut all = Vec::new();
    for piece in pieces {
        all.extend((piece.as_ref().len() as u32).to_le_bytes());
        all.extend(piece.as_ref());
    }
    Digest::of(&all)
}

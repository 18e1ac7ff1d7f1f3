//! Reading records.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use anyhow::Result;
use fixedbitset::FixedBitSet;
use rusqlite::Row;

use super::Catalog;
use super::columns::Json;
use crate::model::{Digest, Draft, Field, FolderPath, KeptText, Live, ProblemCode, Record, RecordId, Spelling};

/// A record, with where its bytes and text are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredRecord {
    /// The number by which the index knows it.
    pub number: u64,
    /// The numbers of its item's whole family.
    pub family: RangeInclusive<u64>,
    pub mailbox: i64,
    pub deflated_in_parent: Option<Range<usize>>,
    pub text: Option<KeptText>,
    pub record: Record,
}

impl StoredRecord {
    /// The record as extraction gave it.
    pub fn into_draft(self, text: String) -> Draft {
        let StoredRecord { mut record, deflated_in_parent, text: kept_text, .. } = self;
        record.fields.remove(Field::FolderFileName);
        Draft {
            path: record.id.path,
            kind: record.kind,
            file_type: record.file_type.into(),
            name: record.name,
            digest: record.digest,
            size: record.size,
            deflated_in_parent,
            fields: record.fields,
            problems: record.problems,
            text,
            kept_text,
            reusable: false,
        }
    }
}

const SELECT: &str = "
    SELECT r.id, i.id, i.last, i.mailbox, r.deflated_start, r.deflated_end, r.text_sha256,
           i.key, r.path, r.kind, r.type, m.name, r.name, r.sha256, r.size, r.fields, r.problems,
           (SELECT '[' || group_concat('[' || rank || ',' || f.path || ']') || ']'
            FROM filings JOIN folders f ON f.id = filings.folder WHERE filings.item = i.id),
           nullif(m.origin, ''), iif(m.origin = '', NULL, (SELECT max(left_at) FROM jobs WHERE item = i.id)),
           r.text_start, r.text_end, r.text_is_wide
    FROM records r JOIN items i ON i.id = r.item JOIN mailboxes m ON m.id = i.mailbox";

fn stored(row: &Row) -> rusqlite::Result<StoredRecord> {
    // Sorted here, since SQLite would make a table for that at each row.
    let mut ranked: Vec<(i64, FolderPath)> = row.get::<_, Json<_>>(17)?.0;
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut folders: Vec<_> = ranked.into_iter().map(|(_, path)| path).collect();
    let mut seen = BTreeSet::new();
    if folders.len() > 1 {
        folders.retain(|path| seen.insert(path.clone()));
    }
    let left_at = row.get(19)?;
    let mut record = Record {
        id: RecordId { item: row.get(7)?, path: row.get(8)? },
        kind: row.get(9)?,
        file_type: row.get(10)?,
        mailbox: row.get(11)?,
        live: row.get::<_, Option<String>>(18)?.map(|server| Live { server, left_at }),
        name: row.get(12)?,
        digest: row.get(13)?,
        size: row.get(14)?,
        fields: row.get(15)?,
        problems: row.get::<_, Json<_>>(16)?.0,
        folders,
    };
    if record.id.path.is_empty() {
        record.fields.set(Field::FolderFileName, record.folder());
    }
    let range =
        |at| Ok::<_, rusqlite::Error>(Option::zip(row.get(at)?, row.get(at + 1)?).map(|(start, end)| start..end));
    let spelling = if row.get(22)? { Spelling::Wide } else { Spelling::Utf8 };
    Ok(StoredRecord {
        number: row.get(0)?,
        family: row.get(1)?..=row.get(2)?,
        mailbox: row.get(3)?,
        deflated_in_parent: range(4)?,
        text: row.get::<_, Option<_>>(6)?.map(KeptText::Blob).or(range(20)?.map(|own| KeptText::Within(own, spelling))),
        record,
    })
}

impl Catalog {
    pub fn record(&self, id: &RecordId) -> Result<Option<StoredRecord>> {
        let query = format!("{SELECT} WHERE i.key = ? AND r.id BETWEEN i.id AND i.last AND r.path = ?");
        self.one(&query, (id.item, &id.path), stored)
    }

    /// The first `limit` records with these numbers, in order.
    pub fn records(&self, numbers: RangeInclusive<u64>, limit: usize) -> Result<Vec<StoredRecord>> {
        let query = format!("{SELECT} WHERE r.id BETWEEN ? AND ? ORDER BY r.id LIMIT ?");
        self.all(&query, (numbers.start(), numbers.end(), limit), stored)
    }

    pub fn record_numbered(&self, number: u64) -> Result<Option<StoredRecord>> {
        self.one(&format!("{SELECT} WHERE r.id = ?"), [number], stored)
    }

    pub fn family(&self, item: u64) -> Result<Vec<StoredRecord>> {
        self.all(&format!("{SELECT} WHERE i.id = ? AND r.id BETWEEN i.id AND i.last ORDER BY r.id"), [item], stored)
    }

    /// An item's family as extraction gave it, without the text.
    pub fn drafts(&self, item: u64) -> Result<Vec<Draft>> {
        Ok(self.family(item)?.into_iter().map(|stored| stored.into_draft(String::new())).collect())
    }

    /// A record with these bytes whose reading holds for any other.
    pub fn reusable_record(&self, digest: Digest) -> Result<Option<StoredRecord>> {
        self.one(&format!("{SELECT} WHERE r.sha256 = ? AND r.is_reusable LIMIT 1"), [digest], stored)
    }

    /// The first record of each distinct mail store that was found inside a mailbox's items.
    pub fn stores_in(&self, mailbox: i64) -> Result<Vec<StoredRecord>> {
        let first = "
            SELECT min(r.id) FROM records r INDEXED BY records_that_are_stores CROSS JOIN items i ON i.id = r.item
            WHERE r.type IN ('pst', 'nsf') AND r.path <> '' AND i.mailbox = ? GROUP BY r.sha256";
        self.all(&format!("{SELECT} WHERE r.id IN ({first}) ORDER BY r.id"), [mailbox], stored)
    }

    /// The numbers of a mailbox's items; with `codes`, only of those whose family has such a problem.
    pub fn item_numbers(&self, mailbox: i64, codes: &[ProblemCode]) -> Result<Vec<u64>> {
        let query = "
            SELECT id FROM items i WHERE mailbox = ?1 AND (?2 = '[]' OR EXISTS (
                SELECT 1 FROM records r, json_each(r.problems) p
                WHERE r.item = i.id AND r.problems IS NOT NULL AND p.value ->> 'code' IN (SELECT value FROM json_each(?2))
            )) ORDER BY id";
        self.all(query, (mailbox, Json(codes)), |row| row.get(0))
    }

    /// How many of a mailbox's records have each problem.
    pub fn problem_counts(&self, mailbox: i64) -> Result<BTreeMap<String, u64>> {
        let query = "
            SELECT p.value ->> 'code', count(DISTINCT r.id)
            FROM items i CROSS JOIN records r ON r.item = i.id, json_each(r.problems) p
            WHERE i.mailbox = ? AND r.problems IS NOT NULL GROUP BY 1";
        Ok(self.all(query, [mailbox], |row| row.try_into())?.into_iter().collect())
    }

    /// The numbers of the items that are filed in any of these folders.
    pub fn items_filed_in(&self, folders: &[i64]) -> Result<FixedBitSet> {
        self.number_set("SELECT item FROM json_each(?) CROSS JOIN filings ON folder = value", [Json(folders)])
    }

    /// The ranges of deleted records that the index may still hold.
    pub fn dropped(&self) -> Result<Vec<RangeInclusive<u64>>> {
        self.all("SELECT first, last FROM dropped ORDER BY first", [], |row| Ok(row.get(0)?..=row.get(1)?))
    }

    pub fn records_after(&self, number: u64) -> Result<u64> {
        self.value("SELECT count(*) FROM records WHERE id > ?", [number])
    }
}

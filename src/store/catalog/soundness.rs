//! Checking the catalog: its pages, its trees, and whether its tables agree.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use rusqlite::ErrorCode;

use super::blobs::digests;
use super::{Catalog, sealing};
use crate::model::{Digest, plural};

/// The archive cannot be opened, because its catalog is gone or is no database any more.
#[derive(Debug, thiserror::Error)]
#[error("{0}; restore the catalog from a backup")]
pub struct LostCatalog(pub(super) &'static str);

/// Each query counts the rows that break a rule.
const RULES: &[(&str, &str)] = &[
    (
        "a block lies outside its pack",
        "SELECT count(*) FROM blocks WHERE start + size > coalesce((SELECT length FROM packs WHERE id = pack), 0)",
    ),
    (
        "blocks and blobs do not agree",
        "SELECT (SELECT coalesce(sum(blobs), 0), coalesce(sum(blobs * id), 0) FROM blocks)
             <> (SELECT count(*), coalesce(sum(block), 0) FROM blobs)",
    ),
    (
        "items and records do not agree",
        "SELECT (SELECT count(*), coalesce(sum(id - item), 0), coalesce(sum(item), 0) FROM records)
             <> (SELECT coalesce(sum(n), 0), coalesce(sum(n * (n - 1) / 2), 0), coalesce(sum(n * id), 0)
                 FROM (SELECT id, last - id + 1 AS n FROM items))",
    ),
    (
        "a DONE job has no item",
        "SELECT count(*) FROM jobs WHERE state = 'DONE' AND erased IS NULL
         AND NOT EXISTS (SELECT 1 FROM items WHERE id = item)",
    ),
    (
        "a verdict counts items that have no job",
        "SELECT count(*) FROM mailboxes m JOIN sources s ON s.mailbox = m.id JOIN folders f ON f.source = s.id
         WHERE lifecycle = 'archive' AND run_state <> 'finalProcessing' AND f.done + f.orphans >
             (SELECT count(*) FROM jobs WHERE folder = f.id AND NOT is_gone)",
    ),
];

/// Whether an error comes from a catalog that is damaged, and not from the machine or the request.
pub fn is_catalog_damage(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| match cause.downcast_ref::<rusqlite::Error>() {
        Some(own) => own.sqlite_error_code().is_none_or(|code| {
            matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
        }),
        None => cause.is::<LostCatalog>(),
    })
}

impl Catalog {
    /// What is wrong with the file. It reads every page that is in use.
    pub fn page_faults(&self) -> Result<Vec<String>> {
        // A page in the cache would not be read again.
        self.sql.execute_batch("PRAGMA shrink_memory")?;
        let checked = self.all("PRAGMA quick_check(3)", [], |row| row.get::<_, String>(0));
        let broken = sealing::take_broken_pages();
        if let Some(first) = broken.first() {
            let pages = plural(broken.len() as u64, "page");
            return Ok(vec![format!("the checksum is wrong on {pages}, first on page {first}")]);
        }
        Ok(checked?.into_iter().filter(|line| line != "ok").map(|line| line.replace('\n', " ")).collect())
    }

    /// The rules between tables that do not hold.
    pub fn rule_faults(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for (fault, query) in RULES {
            faults.extend((self.value::<u64>(query, [])? > 0).then(|| (*fault).to_owned()));
        }
        faults.extend((!self.uses_agree()?).then(|| "records and blobs do not agree".to_owned()));
        Ok(faults)
    }

    /// Adds each use's fingerprint and takes off what each blob counts, which needs no sorting and no memory.
    fn uses_agree(&self) -> Result<bool> {
        let mut balance = 0_u64;
        let mut add = |digest: Digest, times: i64| {
            balance = balance.wrapping_add(digest.prefix().wrapping_mul(times.cast_unsigned()));
        };
        self.snapshot(|| {
            self.each("SELECT iif(deflated_start IS NULL, sha256, NULL), text_sha256 FROM records", [], |row| {
                [row.get::<_, Option<Digest>>(0)?, row.get(1)?].into_iter().flatten().for_each(|used| add(used, 1));
                Ok(())
            })?;
            self.each("SELECT sha256, uses, parts FROM blobs", [], |row| {
                add(row.get(0)?, row.get::<_, i64>(1)?.wrapping_neg());
                digests(row.get(2)?).into_iter().for_each(|part| add(part, 1));
                Ok(())
            })
        })?;
        Ok(balance == 0)
    }

    /// What records need, and the catalog has no place for.
    pub fn missing_blobs(&self) -> Result<Vec<Digest>> {
        let query = "
            SELECT sha256 FROM records WHERE deflated_start IS NULL
            UNION SELECT text_sha256 FROM records WHERE text_sha256 IS NOT NULL
            EXCEPT SELECT sha256 FROM blobs JOIN blocks ON id = block";
        self.all(query, [], |row| row.get(0))
    }

    /// The numbers of the records, up to `last`.
    pub fn record_set(&self, last: u64) -> Result<FixedBitSet> {
        let mut numbers = FixedBitSet::with_capacity(last as usize + 1);
        self.each("SELECT id FROM records WHERE id BETWEEN 1 AND ?", [last], |row| {
            numbers.grow_and_insert(row.get::<_, usize>(0)?.min(last as usize));
            Ok(())
        })?;
        Ok(numbers)
    }
}

//! Writing items: their identity, their records and their folders.

use std::ops::RangeInclusive;

use anyhow::Result;
use rusqlite::params;

use super::columns::json_list;
use super::{Catalog, Job, Mailbox, PackedFamily, Write};
use crate::model::{Digest, KeptText, Spelling};

impl Catalog {
    /// The item's number, or else the key that it would get.
    pub(super) fn find_item(&self, mailbox: &Mailbox, digest: Digest, ordinal: u64) -> Result<Result<u64, u64>> {
        let query = "
            SELECT i.id, i.mailbox = ? AND i.ordinal = ? AND coalesce(i.identity, r.sha256) = ?
            FROM items i JOIN records r ON r.id = i.id WHERE key = ?";
        let mut name = Digest::of(&[&digest.0, &ordinal.to_le_bytes()[..], mailbox.seed.as_bytes()].concat());
        loop {
            let key = name.prefix() >> 4;
            match self.one(query, (mailbox.id, ordinal, digest, key), |row| row.try_into())? {
                None => return Ok(Err(key)),
                Some((item, true)) => return Ok(Ok(item)),
                // Sixty bits can collide, so a taken key leads to another.
                Some(_) => name = Digest::of(&name.0),
            }
        }
    }
}

impl Write<'_> {
    /// Finds or adds the item that a job's bytes are, and files it. Returns its number and whether it is new.
    /// Bytes that were erased from the mailbox give `None`, and the job is finished.
    pub fn put_item(
        &self,
        mailbox: &Mailbox,
        source: i64,
        job: &Job,
        family: &PackedFamily,
    ) -> Result<Option<(u64, bool)>> {
        let put = match family.identity {
            Some(identity) => self.put_revision(mailbox, source, job, identity, family),
            None => self.put_copy(mailbox, source, job, family),
        };
        let Some((item, is_new)) = put? else { return Ok(None) };
        let labels = job.labels.iter().map(|path| self.label(source, path)).collect::<Result<Vec<_>>>()?;
        let first_rank: i64 = if is_new && family.identity.is_none() {
            0
        } else {
            self.value("SELECT count(*) FROM filings WHERE item = ?", [item])?
        };
        for (&folder, rank) in labels.iter().chain(labels.is_empty().then_some(&job.folder)).zip(first_rank..) {
            let added = self.run("INSERT OR IGNORE INTO filings VALUES (?, ?, ?)", (item, folder, rank))?;
            self.tally_filing(folder, added as i64);
        }
        Ok(Some((item, is_new)))
    }

    /// The n-th identical copy within a source is the n-th item with that content. So a copy that
    /// only moved, or that another source of the mailbox has too, adds nothing.
    fn put_copy(
        &self,
        mailbox: &Mailbox,
        source: i64,
        job: &Job,
        family: &PackedFamily,
    ) -> Result<Option<(u64, bool)>> {
        let digest = family.digest();
        let mut ordinal = self.next_ordinal.borrow().get(&(source, digest)).copied().unwrap_or(0);
        let mut is_barred = false;
        let (item, is_new) = loop {
            match self.find_item(mailbox, digest, ordinal)? {
                Err(free_key) => match self.erased_in(free_key, source)? {
                    Some(true) => (ordinal, is_barred) = (ordinal + 1, true),
                    None if !is_barred => break (self.add_family(free_key, mailbox.id, ordinal, family)?, true),
                    _ => return self.finish_barred_job(job, free_key).map(|()| None),
                },
                Ok(item) if self.is_held(item, source)? => ordinal += 1,
                Ok(item) => {
                    self.release_old_places(item, source)?;
                    break (item, false);
                }
            }
        };
        if ordinal > 0 && !is_barred {
            self.next_ordinal.borrow_mut().insert((source, digest), ordinal + 1);
        }
        Ok(Some((item, is_new)))
    }

    pub(super) fn is_held(&self, item: u64, source: i64) -> Result<bool> {
        let query = "
            SELECT count(*) > 0 FROM jobs j CROSS JOIN folders f ON f.id = j.folder
            WHERE j.item = ? AND f.source = ? AND NOT j.is_gone";
        self.value(query, (item, source))
    }

    /// The item has moved within this source, so its former places and folders there no longer count.
    pub(super) fn release_old_places(&self, item: u64, source: i64) -> Result<()> {
        let in_source = "item = ?1 AND (SELECT source FROM folders WHERE id = folder) = ?2";
        self.run(&format!("DELETE FROM jobs WHERE {in_source}"), (item, source))?;
        let statement = format!("DELETE FROM filings WHERE {in_source} RETURNING folder");
        for folder in self.all(&statement, (item, source), |row| row.get(0))? {
            self.tally_filing(folder, -1);
        }
        Ok(())
    }

    pub(super) fn add_family(&self, key: u64, mailbox: i64, ordinal: u64, family: &PackedFamily) -> Result<u64> {
        let item = self.last_record.get() + 1;
        let last = self.last_record.get() + family.records.len() as u64;
        self.last_record.set(last);
        self.run("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", (item, last, key, mailbox, ordinal, family.identity))?;
        for ((draft, fields), id) in family.records.iter().zip(item..) {
            let deflated = draft.deflated_in_parent.as_ref();
            let text_blob = draft.kept_text.as_ref().and_then(KeptText::blob);
            let (text_range, spelling) = draft.kept_text.as_ref().and_then(KeptText::within).unzip();
            self.tally_uses(deflated.is_none().then_some(draft.digest).into_iter().chain(text_blob), 1);
            self.run(
                "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    id,
                    item,
                    draft.path,
                    draft.kind,
                    draft.file_type,
                    draft.name,
                    draft.digest,
                    draft.size,
                    deflated.map(|range| range.start),
                    deflated.map(|range| range.end),
                    text_blob,
                    text_range.map(|range| range.start),
                    text_range.map(|range| range.end),
                    spelling == Some(Spelling::Wide),
                    draft.reusable,
                    fields,
                    json_list(&draft.problems),
                ],
            )?;
        }
        Ok(item)
    }

    /// Gives an item a new family under the same id. Returns its new number.
    pub fn replace_family(&self, item: u64, family: &PackedFamily) -> Result<u64> {
        let query = "DELETE FROM items WHERE id = ? RETURNING last, key, mailbox, ordinal";
        let (last, key, mailbox, ordinal) = self.sql.query_row(query, [item], |row| row.try_into())?;
        let new = self.add_family(key, mailbox, ordinal, family)?;
        self.carry_review(item, last, new)?;
        self.drop_records(item, last)?;
        self.run("UPDATE jobs SET item = ? WHERE item = ?", [new, item])?;
        self.run("UPDATE filings SET item = ? WHERE item = ?", [new, item])?;
        self.move_pins(item, new)?;
        Ok(new)
    }

    pub(super) fn drop_records(&self, first: u64, last: u64) -> Result<()> {
        let query =
            "SELECT iif(deflated_start IS NULL, sha256, NULL), text_sha256 FROM records WHERE id BETWEEN ? AND ?";
        self.each(query, [first, last], |row| {
            self.tally_uses([row.get::<_, Option<Digest>>(0)?, row.get(1)?].into_iter().flatten(), -1);
            Ok(())
        })?;
        self.run("DELETE FROM records WHERE id BETWEEN ? AND ?", [first, last])?;
        if self.run(
            "UPDATE dropped SET last = ?2 WHERE first = (SELECT max(first) FROM dropped) AND last = ?1 - 1",
            [first, last],
        )? == 0
        {
            self.run("INSERT INTO dropped VALUES (?, ?)", [first, last])?;
        }
        Ok(())
    }

    /// The index no longer holds these dropped records.
    pub fn clear_dropped(&self, ranges: &[RangeInclusive<u64>]) -> Result<()> {
        let statement = "DELETE FROM dropped WHERE first = ? AND last = ?";
        ranges.iter().try_for_each(|range| self.run(statement, [range.start(), range.end()]).map(drop))
    }
}

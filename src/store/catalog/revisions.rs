//! Notes documents, which a mailbox holds once for each UNID, in the newest revision that any replica has.

use anyhow::{Context, Result};

use super::{Job, Mailbox, Write};
use crate::formats::Format;
use crate::model::{Digest, Draft, Field, Fields, Problem, ProblemCode, Time};

/// What all revisions of a Notes document are known by; `None` for any other item.
pub(super) fn identity(item: &Draft) -> Option<Digest> {
    let unid = item.fields.text(Field::EntryID).filter(|_| item.file_type == <&str>::from(Format::Dxl))?;
    Some(Digest::of(format!("UNID {unid}").as_bytes()))
}

#[derive(PartialEq)]
struct Revision {
    recency: (Option<u32>, Option<Time>),
    is_whole: bool,
    digest: Digest,
}

impl Revision {
    fn of(fields: &Fields, problems: &[Problem], digest: Digest) -> Revision {
        let sequence = fields.text(Field::RevisionNumber).and_then(|number| number.parse().ok());
        let is_whole = !problems.iter().any(|own| matches!(own.code, ProblemCode::Partial | ProblemCode::Encrypted));
        Revision { recency: (sequence, fields.time(Field::LastModifiedDate)), is_whole, digest }
    }

    /// Whether the other is not needed beside it. Between equals the digest decides, so that order does not.
    fn covers(&self, other: &Revision) -> bool {
        let is_tied = (self.recency, self.is_whole) == (other.recency, other.is_whole);
        if is_tied {
            self.digest >= other.digest
        } else {
            self.recency >= other.recency && self.is_whole >= other.is_whole
        }
    }
}

impl Write<'_> {
    /// As `put_item`, without the filing. A revision that is under a hold is not replaced, but joined by the newer.
    pub(super) fn put_revision(
        &self,
        mailbox: &Mailbox,
        source: i64,
        job: &Job,
        identity: Digest,
        family: &[Draft],
    ) -> Result<Option<(u64, bool)>> {
        let new = Revision::of(&family[0].fields, &family[0].problems, family[0].digest);
        let mut ordinal = 0;
        loop {
            let item = match self.find_item(mailbox, identity, ordinal)? {
                Ok(item) => item,
                Err(key) if self.erased_in(key, source)?.is_some() => {
                    return self.finish_barred_job(job, key).map(|()| None);
                }
                Err(key) => return Ok(Some((self.add_family(key, mailbox.id, ordinal, family)?, true))),
            };
            let old = self.record_numbered(item)?.context("an item has no record")?.record;
            let old = Revision::of(&old.fields, &old.problems, old.digest);
            let is_kept = old.covers(&new);
            if is_kept || new.covers(&old) && self.holds_on(item)?.is_empty() {
                if !self.is_held(item, source)? {
                    self.release_old_places(item, source)?;
                }
                // The bytes of the revision that lost are in a pack.
                if old != new {
                    self.owe_sweep()?;
                }
                return Ok(Some(if is_kept { (item, false) } else { (self.replace_family(item, family)?, true) }));
            }
            ordinal += 1;
        }
    }
}

//! Notes documents, which a mailbox holds once for each UNID, in the newest revision that any replica has.
//! A revision that was archived and then changed or deleted at its source stays, as any other item does.

use anyhow::{Context, Result};
use serde_json::json;

use super::{Action, Job, Mailbox, PackedFamily, Write};
use crate::formats::Format;
use crate::model::{Digest, Draft, Field, Fields, Problem, ProblemCode, Time};

/// What all revisions of a Notes document are known by; `None` for any other item.
pub(super) fn identity(item: &Draft) -> Option<Digest> {
    identity_in(Some(&item.fields).filter(|_| item.file_type == <&str>::from(Format::Dxl))?)
}

pub(super) fn identity_in(fields: &Fields) -> Option<Digest> {
    Some(Digest::of(format!("UNID {}", fields.text(Field::EntryID)?).as_bytes()))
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

    fn ties_with(&self, other: &Revision) -> bool {
        (self.recency, self.is_whole) == (other.recency, other.is_whole)
    }

    /// Whether the other is not needed beside it. Between equals the digest decides, so that order does not.
    fn covers(&self, other: &Revision) -> bool {
        if self.ties_with(other) {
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
        family: &PackedFamily,
    ) -> Result<Option<(u64, bool)>> {
        let document = family.item()?;
        let new = Revision::of(&document.fields, &document.problems, document.digest);
        let (mut known, mut erased, mut ordinal) = (Vec::new(), None, 0);
        let free_key = loop {
            match self.find_item(mailbox, identity, ordinal)? {
                Ok(item) => {
                    let old = self.record_numbered(item)?.context("an item has no record")?.record;
                    known.push((item, Revision::of(&old.fields, &old.problems, old.digest), self.has_left(item)?));
                }
                Err(key) if self.erased_in(key, source)?.is_some() => erased = Some(key),
                Err(key) => break key,
            }
            ordinal += 1;
        };
        known.sort_by_key(|(_, old, _)| *old != new);
        let is_enough =
            |(_, old, has_left): &&(u64, Revision, bool)| old.covers(&new) || *has_left && old.ties_with(&new);
        if let Some((item, old, _)) = known.iter().find(is_enough) {
            return self.take_over(*item, source, *old != new).map(|()| Some((*item, false)));
        }
        if let Some(key) = erased {
            return self.finish_barred_job(job, key).map(|()| None);
        }
        for (item, old, has_left) in &known {
            let was_edited = *has_left && old.recency != new.recency;
            if new.covers(old) && !was_edited && self.holds_on(*item)?.is_empty() {
                self.take_over(*item, source, true)?;
                return self.supersede(mailbox, *item, family).map(|item| Some((item, true)));
            }
        }
        Ok(Some((self.add_family(free_key, mailbox.id, ordinal, family)?, true)))
    }

    /// Whether a source of a final archive has given up a place that this item had.
    fn has_left(&self, item: u64) -> Result<bool> {
        let query = "
            SELECT count(*) > 0 FROM jobs j CROSS JOIN mailboxes m ON m.id = j.mailbox
            WHERE j.item = ? AND is_gone AND lifecycle = 'archive'";
        self.value(query, [item])
    }

    /// Readies an item for a new place in this source. The bytes of a revision that lost to another are in a pack.
    fn take_over(&self, item: u64, source: i64, has_loser: bool) -> Result<()> {
        if !self.is_held(item, source)? {
            self.release_old_places(item, source)?;
        }
        if has_loser { self.owe_sweep() } else { Ok(()) }
    }

    fn supersede(&self, mailbox: &Mailbox, item: u64, family: &PackedFamily) -> Result<u64> {
        let old = self.record_numbered(item)?.context("an item has no record")?.record;
        let new = family.item()?;
        let [was, is] = [&old.fields, &new.fields].map(|fields| fields.text(Field::RevisionNumber));
        let details =
            json!({ "mailbox": mailbox.name, "record": old.id.to_string(), "revision": was, "replacedBy": is });
        self.log(Action::Supersede, details)?;
        self.renew_places(item)?;
        self.replace_family(item, family)
    }
}

//! The one path by which data leaves the archive, for `erase`, `mailbox remove` and GDPR jobs.
//!
//! One transaction deletes the items from the catalog and makes a sweep due. The sweep takes their bytes out of the
//! index, the packs and the catalog's log, and any later run does it again until it has been done to its end.

mod erase;
mod logged;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

pub use erase::{Erasure, HeldItem};

use super::run::Session;
use super::{Archive, Holding, Run};
use crate::model::RecordId;
use crate::store::catalog::{InnerStore, Location, Write};

/// What deleting some items comes to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Deletion {
    /// The numbers of the items that go, in order, with those of the stores inside them.
    pub deleted: Vec<u64>,
    /// The numbers of the items that a hold keeps.
    pub held: Vec<u64>,
    /// The stores that go with their items.
    stores: Vec<InnerStore>,
    /// The sources whose store lives on in another item.
    relocated: Vec<(i64, RecordId)>,
    /// The stores that stay, though they have the bytes of an item that goes.
    lasting_copies: Vec<RecordId>,
}

impl Archive {
    /// Deletes these items, but for the held ones. The index must have committed them, and a sweep must follow.
    pub(super) fn delete_items(&self, write: &Write, items: &[u64]) -> Result<Deletion> {
        self.pin_holds(write)?;
        let deletion = self.plan_deletion(items, &self.holds()?)?;
        self.carry_out(write, &deletion)?;
        Ok(deletion)
    }

    /// Runs a transaction that deletes items, with the engine's turn and a current index, and then the sweep.
    pub(super) fn erasing<T>(&self, run: &Run, delete: impl FnOnce(&Write) -> Result<T>) -> Result<T> {
        let catalog = self.writable()?;
        run.progress.published(&self.directory, || {
            let Some(mut session) = Session::open(self, run)? else { bail!("stopped before anything was deleted") };
            session.commit_index(catalog)?;
            let value = catalog.write(delete)?;
            if let Some(obstacle) = session.sweep(self, run)? {
                bail!("the items are deleted, but not all their bytes yet: {obstacle}; `mailkeep run` tries again");
            }
            Ok(value)
        })
    }

    fn plan_deletion(&self, items: &[u64], holds: &[Holding]) -> Result<Deletion> {
        let catalog = self.catalog()?;
        let (held, mut deleted): (BTreeSet<u64>, _) =
            items.iter().partition(|item| holds.iter().any(|hold| hold.covers(**item)));
        let mut deletion = Deletion::default();
        for store in if deleted.is_empty() { Vec::new() } else { catalog.inner_stores()? } {
            let copies = catalog.copies_of_store(&store.record)?;
            match copies.into_iter().find(|(item, _)| !deleted.contains(item)) {
                Some((_, copy)) => {
                    if store.items.iter().any(|item| deleted.contains(item)) {
                        deletion.lasting_copies.push(copy.clone());
                    }
                    deletion.relocated.extend(deleted.contains(&store.outer).then_some((store.source, copy)));
                }
                None => {
                    deleted.extend(&store.items);
                    deletion.stores.push(store);
                }
            }
        }
        Ok(Deletion { deleted: deleted.into_iter().collect(), held: held.into_iter().collect(), ..deletion })
    }

    fn carry_out(&self, write: &Write, deletion: &Deletion) -> Result<()> {
        let Some(&last) = deletion.deleted.last() else { return Ok(()) };
        let is_indexed = self.with_index(|index| Ok(index.has(last)))?;
        ensure!(is_indexed, "the index lacks records, so the holds cannot be evaluated; `mailkeep run` repairs it");
        let mut made_from_stores = Vec::new();
        for store in &deletion.stores {
            if write.sources(store.mailbox)?.len() == 1 {
                made_from_stores.push(store.mailbox);
            }
        }
        self.blank_logged(write, &deletion.deleted, &made_from_stores)?;
        write.delete_families(&deletion.deleted)?;
        made_from_stores.into_iter().try_for_each(|mailbox| write.delete_mailbox(mailbox))?;
        deletion.relocated.iter().try_for_each(|(source, to)| write.move_source(*source, &Location::Record(to.clone())))
    }
}

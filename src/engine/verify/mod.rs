//! `verify`: it reads the archive again, records the damage that it finds, and repairs what can be repaired.

mod findings;
mod repair;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, anyhow};
use serde_json::json;

pub use findings::Findings;

use super::{Archive, Phase, Run, report};
use crate::model::{Digest, byte_size, plural};
use crate::store::blobs::{BlockAddress, Rehashed, pack_length, rehash, unreadable};
use crate::store::catalog::{Action, Catalog, Chore, Damage, is_catalog_damage};
use crate::store::{index, log};

#[derive(Debug, Clone)]
pub struct Verify {
    /// The share of the blocks to read. At 0, only the structure is checked.
    pub percent: f64,
    /// A backup to take damaged blobs from.
    pub backup: Option<PathBuf>,
}

impl Archive {
    /// What is known to be damaged is read again at any depth. A read-only archive is checked and left as it is.
    pub fn verify(&self, request: &Verify, run: &Run) -> Result<Findings> {
        self.need_existing()?;
        let backup = request.backup.as_deref().map(|path| self.open_backup(path)).transpose()?;
        run.progress.enter(Phase::Verifying);
        let mut findings = Findings::default();
        let damage = self.examine(request.percent, run, &mut findings)?;
        findings.damaged.clone_from(&damage.records);
        if !self.is_read_only {
            let recorded = self.record_damage(&damage, &findings);
            findings.unless_damaged(recorded)?;
            // Repairs follow the catalog, so one that is damaged would spread.
            if findings.catalog.is_empty() {
                self.repair(damage, backup.as_ref(), run, &mut findings)?;
            }
            let (damaged, faults) = (findings.damaged.len(), findings.catalog.len() + findings.audit.len());
            log(&self.directory, format_args!("verified blobs={} damaged={damaged} faults={faults}", findings.blobs));
        }
        findings.advise(self.is_read_only);
        Ok(findings)
    }

    fn examine(&self, percent: f64, run: &Run, findings: &mut Findings) -> Result<Damage> {
        let (catalog, directory, workers) = (self.catalog()?, &self.directory, run.workers(self));
        let rehashed = thread::scope(|scope| {
            let packs = scope.spawn(|| read_packs(directory, percent, workers, run));
            for faults in [catalog.page_faults(), catalog.rule_faults()] {
                let faults = findings.unless_damaged(faults)?;
                findings.catalog.extend(faults);
            }
            findings.audit = findings.unless_damaged(catalog.check_audit())?.faults;
            findings.index = index::fault(catalog);
            let leftovers = self.leftovers(findings.index.is_none());
            findings.leftovers = findings.unless_damaged(leftovers)?;
            findings.unless_damaged(packs.join().map_err(|_| anyhow!("reading the packs failed"))?)
        })?;
        (findings.blobs, findings.bytes) = (rehashed.blobs, rehashed.bytes);
        let has_faults = !findings.catalog.is_empty();
        findings.unless_damaged(damage_among(catalog, rehashed.suspects, has_faults))
    }

    /// What an interrupted run leaves behind, and no record needs.
    fn leftovers(&self, is_index_sound: bool) -> Result<Vec<String>> {
        let catalog = self.catalog()?;
        let known = catalog.packs()?;
        let newer = (catalog.last_pack()?..).skip(1).map(|pack| pack_length(&self.directory, pack));
        let tails = known.iter().map(|&(pack, length)| pack_length(&self.directory, pack).saturating_sub(length));
        let uncommitted: u64 = newer.take_while(|length| *length > 0).chain(tails).sum();
        let unindexed = if is_index_sound { self.index_lag()? } else { 0 };
        let leftovers = [
            (uncommitted > 0).then(|| format!("{} in the packs were never committed", byte_size(uncommitted))),
            (catalog.sweeps_owed()? > 0).then(|| "deleted or replaced bytes are still in the files".to_owned()),
            (unindexed > 0).then(|| format!("the index lacks {}", plural(unindexed, "record"))),
        ];
        Ok(leftovers.into_iter().flatten().collect())
    }

    /// This is what withdraws `safeToDelete`, and gives it back.
    fn record_damage(&self, damage: &Damage, findings: &Findings) -> Result<()> {
        self.writable()?.write(|write| {
            write.set_damage(damage, !findings.catalog.is_empty())?;
            write.note_done(Chore::Verify)
        })?;
        self.writable()?.write(|write| {
            report::amend_for_damage(write)?;
            let Findings { blobs, catalog, audit, .. } = findings;
            let (damaged, faults) = (damage.records.len(), catalog.len() + audit.len());
            write.log(Action::Verify, json!({ "blobs": blobs, "damaged": damaged, "faults": faults }))
        })
    }
}

/// Reads a random share of the blocks, and all those that a missing or short pack has lost.
fn read_packs(archive: &Path, percent: f64, workers: usize, run: &Run) -> Result<Rehashed> {
    let mut lengths = HashMap::new();
    let packs = Catalog::open(archive)?.packs()?;
    if percent == 0.0 && packs.iter().all(|&(pack, length)| pack_length(archive, pack) >= length) {
        return Ok(Rehashed::default());
    }
    let all = packs.iter().fold(0_u64, |sum, (_, length)| sum.saturating_add(*length));
    run.progress.update(|activity| activity.bytes_left = all);
    rehash(archive, workers, |BlockAddress { pack, offset, size }| {
        run.advance(size)?;
        let length = *lengths.entry(pack).or_insert_with(|| pack_length(archive, pack));
        Ok(offset.saturating_add(size) > length || fastrand::f64() * 100.0 < percent)
    })
}

fn damage_among(catalog: &Catalog, suspects: Vec<Digest>, may_lack_rows: bool) -> Result<Damage> {
    let mut blobs = unreadable(catalog, suspects.into_iter().chain(catalog.damaged_blobs()?))?;
    if may_lack_rows {
        blobs.extend(catalog.missing_blobs()?);
    }
    catalog.damage_from(blobs)
}

impl Findings {
    /// For an archive whose catalog is too damaged to open. Any other error is given back.
    pub fn of_unopened(error: anyhow::Error) -> Result<Findings> {
        let mut findings = Findings::default();
        findings.unless_damaged::<()>(Err(error))?;
        findings.advise(false);
        Ok(findings)
    }

    /// A step that fails on a damaged catalog is a finding, and the other steps go on.
    fn unless_damaged<T: Default>(&mut self, step: Result<T>) -> Result<T> {
        match step {
            Err(error) if is_catalog_damage(&error) || !self.catalog.is_empty() => {
                let fault = error.root_cause().to_string();
                if !self.catalog.contains(&fault) {
                    self.catalog.push(fault);
                }
                Ok(T::default())
            }
            step => step,
        }
    }
}

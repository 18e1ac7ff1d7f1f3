//! What `verify` can put right: blobs from a backup, and the index from the store.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Findings, damage_among};
use crate::engine::run::Session;
use crate::engine::{Archive, Run};
use crate::model::plural;
use crate::store::blobs::{BlobReader, Packer, unreadable};
use crate::store::catalog::{Catalog, Damage};
use crate::store::index;

impl Archive {
    pub(super) fn open_backup(&self, path: &Path) -> Result<Catalog> {
        self.writable()?;
        ensure!(Catalog::exists(path), "there is no backup in {}", path.display());
        let backup = Catalog::open(path)?;
        backup.forbid_writes().map(|()| backup)
    }

    pub(super) fn repair(
        &self,
        damage: Damage,
        backup: Option<&Catalog>,
        run: &Run,
        findings: &mut Findings,
    ) -> Result<()> {
        let catalog = self.writable()?;
        if let Some(backup) = backup.filter(|_| !damage.blobs.is_empty()) {
            let session = Session::open(self, run)?.context("stopped")?;
            // Parts first: a recipe that they make whole again need not be stored in full.
            for takes_recipes in [false, true] {
                self.take_from(backup, takes_recipes, &session, run)?;
            }
            let left = damage_among(catalog, Vec::new(), false)?;
            self.record_damage(&left, findings)?;
            let healed = damage.records.len().saturating_sub(left.records.len()) as u64;
            findings.repaired.push(format!("{} from the backup", plural(healed, "record")));
            findings.damaged = left.records;
            session.sweep(self, run)?;
        }
        if !damage.blobs.is_empty() {
            findings.index = findings.index.take().or_else(|| index::fault(catalog));
        }
        if let Some(fault) = findings.index.take() {
            Session::open_anew(self, run)?.context("stopped")?.close(catalog)?;
            findings.repaired.push(format!("the index was built anew, because {fault}"));
        }
        if !findings.repaired.is_empty() {
            findings.leftovers = self.leftovers(true)?;
        }
        Ok(())
    }

    /// Any archive will do for a backup, since what it gives is checked against the hash that is asked for.
    fn take_from(&self, backup: &Catalog, takes_recipes: bool, session: &Session, run: &Run) -> Result<()> {
        let catalog = self.writable()?;
        let damaged = unreadable(catalog, catalog.damaged_blobs()?)?.into_iter().map(|digest| catalog.blob(digest));
        let mut damaged: Vec<_> = damaged.filter_map(Result::transpose).collect::<Result<_>>()?;
        // Neighbours here are neighbours in the backup, whose blocks are then unpacked once.
        damaged.sort_by_key(|blob| (blob.block.pack, blob.block.offset, blob.range.start));
        let (mut reader, mut packer) = (BlobReader::default(), Packer::new(session.packs())?);
        for blob in damaged.iter().filter(|blob| takes_recipes || blob.parts.is_empty()) {
            run.advance(0)?;
            if let Ok(bytes) = reader.read(backup, blob.digest) {
                packer.add(blob.digest, &bytes, &[]).context("cannot write to the archive")?;
            }
        }
        let healed = packer.flush().context("cannot write to the archive")?;
        catalog.write(|write| {
            session.packs().sync(write)?;
            healed.iter().try_for_each(|blob| write.put_blob(blob))
        })
    }
}

//! `backup`: a copy that is an archive itself, made while others work.
//!
//! Everything new is written beside the previous backup, which one rename of the catalog then replaces.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::run::ENGINE_LOCK;
use super::{Archive, Phase, Run};
use crate::store::blobs::{copy_pack, pack_length, rehash, remove_other_packs, unreadable};
use crate::store::catalog::{Action, Catalog, Chore, is_catalog_damage};
use crate::store::index::{self, IndexSnapshot};
use crate::store::{Turn, create_private_directory, log, replace_file, sync_directory};

const MARKER: &str = "backup.json";
/// How often a sweep may take a pack away before it is copied.
const ATTEMPTS: usize = 10;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub directory: PathBuf,
    pub records: u64,
    /// Of packs and index, which are copied only where they are new. The catalog is copied whole.
    pub copied_bytes: u64,
    /// Without one, the first search in the backup builds it.
    pub has_index: bool,
    /// How many blobs were damaged in the archive, and so are in the backup.
    pub damaged_blobs: u64,
}

/// Says whose backup a directory is, and what it need not be sent again.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Marker {
    lineage: Option<(u64, String)>,
    last_record: u64,
    /// How much of each pack is there, synced and checked.
    packs: BTreeMap<u32, u64>,
}

impl Archive {
    pub fn backup(&self, directory: &Path, run: &Run) -> Result<Backup> {
        self.need_existing()?;
        let target = self.claim_directory(directory)?;
        let _turn = Turn::take_if_free(&target, ENGINE_LOCK)?.context("another process is writing to the backup")?;
        run.progress.enter(Phase::Copying);
        let backup = self.copy_to(&target, self.marker_in(&target)?, run);
        let backup = backup.with_context(|| format!("cannot back up to {}", target.display()))?;
        if !self.is_read_only {
            self.writable()?.write(|write| write.note_done(Chore::Backup))?;
            log(&self.directory, format_args!("backed up records={} bytes={}", backup.records, backup.copied_bytes));
        }
        Ok(backup)
    }

    /// Makes sure that nothing but a backup is ever overwritten.
    fn claim_directory(&self, directory: &Path) -> Result<PathBuf> {
        let (own, name) = (fs::canonicalize(&self.directory)?, directory.display());
        let existing = std::path::absolute(directory)?.ancestors().find_map(|path| fs::canonicalize(path).ok());
        ensure!(
            existing.is_none_or(|path| !path.starts_with(own)),
            "{name} is inside the archive; choose a directory outside it"
        );
        create_private_directory(directory).with_context(|| format!("cannot create {name}"))?;
        let target = fs::canonicalize(directory)?;
        if !target.join(MARKER).exists() {
            let is_foreign = |name: &str| name != "lost+found" && !name.starts_with(MARKER);
            let is_used = fs::read_dir(&target)?.flatten().any(|own| is_foreign(&own.file_name().to_string_lossy()));
            ensure!(!is_used, "{name} is not empty and is no backup; name a new directory");
            Marker::default().store(&target).with_context(|| format!("cannot write to {name}"))?;
            sync_directory(&target.join(".."))?;
        }
        Ok(target)
    }

    fn marker_in(&self, target: &Path) -> Result<Marker> {
        let name = target.display();
        let mut marker: Marker = serde_json::from_slice(&fs::read(target.join(MARKER))?)
            .with_context(|| format!("{name}/{MARKER} is damaged; name a new directory"))?;
        let is_ours = marker.lineage.as_ref().map_or(Ok(true), |lineage| self.catalog()?.descends_from(lineage))?;
        ensure!(is_ours, "{name} is a backup of another archive, or is newer than this one; name a new directory");
        match Catalog::open(target).and_then(|previous| Ok((previous.last_record()?, previous.damaged_blobs()?))) {
            Err(error) if !is_catalog_damage(&error) => return Err(error),
            Ok((last, _)) if last > marker.last_record => {
                bail!("{name} has been used as an archive, and has mail of its own; name a new directory")
            }
            Ok((_, damaged)) if damaged.is_empty() => {}
            // There is none yet, or `verify` has found damage in it.
            _ => marker.packs.clear(),
        }
        marker.packs.retain(|pack, length| pack_length(target, *pack) >= *length);
        Ok(marker)
    }

    fn copy_to(&self, target: &Path, previous: Marker, run: &Run) -> Result<Backup> {
        let details = json!({ "to": target.to_string_lossy() });
        match self.is_read_only {
            true => self.log(Action::Backup, details)?,
            false => self.writable()?.write(|write| write.log(Action::Backup, details))?,
        }
        let mut backup = Backup { directory: target.to_owned(), ..Backup::default() };
        let (staged, index) = self.stage(target, &previous, run, &mut backup)?;
        let packs: BTreeMap<_, _> = staged.packs()?.into_iter().collect();
        backup.copied_bytes += index.copy_files(target)?;
        backup.records = staged.records_after(0)?;
        let marker = Marker { lineage: staged.lineage()?, last_record: staged.last_record()?, packs };
        marker.store(target)?;
        run.advance(0)?;

        // Between these steps the backup has no index, which is better than one that fits the other catalog.
        index::discard(target)?;
        staged.replace_with_staged()?;
        remove_other_packs(target, marker.packs.into_keys())?;
        backup.has_index = index.complete(&Catalog::open(target)?)?;
        self.copy_small_files(target)?;
        Ok(backup)
    }

    /// Copies the catalog as of one moment, and the packs that it needs.
    fn stage(
        &self,
        target: &Path,
        previous: &Marker,
        run: &Run,
        backup: &mut Backup,
    ) -> Result<(Catalog, IndexSnapshot)> {
        let (catalog, mut present) = (self.catalog()?, previous.packs.clone());
        create_private_directory(&target.join("packs"))?;
        'attempt: for _ in 0..ATTEMPTS {
            // First, since an index may be behind its catalog but never ahead.
            let index = IndexSnapshot::take(catalog);
            let staged = Catalog::stage_copy(&self.directory, target)?;
            backup.damaged_blobs = self.check_what_is_new(target, &present, run)?;
            for (pack, length) in staged.packs()? {
                let start = present.get(&pack).copied().unwrap_or(0);
                if start < length {
                    run.advance(length - start)?;
                    match copy_pack(&self.directory, target, pack, start, length) {
                        Ok(copied) => backup.copied_bytes += copied,
                        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                        // It is lost, which the check has seen.
                        Err(_) if catalog.packs()?.iter().any(|(own, _)| *own == pack) => {}
                        Err(_) => continue 'attempt,
                    }
                    present.insert(pack, length);
                }
            }
            sync_directory(&target.join("packs"))?;
            return Ok((staged, index));
        }
        bail!("the archive's packs keep being rewritten; try again once the erasures are over")
    }

    /// Hashes what is about to be copied, so that damage never replaces a good copy. Returns how many blobs have some.
    fn check_what_is_new(&self, target: &Path, present: &BTreeMap<u32, u64>, run: &Run) -> Result<u64> {
        let rehashed = rehash(&self.directory, run.workers(self), |block| {
            run.advance(0)?;
            Ok(present.get(&block.pack).is_none_or(|length| block.offset >= *length))
        })?;
        let damaged = unreadable(self.catalog()?, rehashed.suspects)?;
        if let Ok(previous) = Catalog::open(target) {
            let known: Vec<_> =
                damaged.iter().copied().filter(|own| matches!(previous.blob(*own), Ok(Some(_)))).collect();
            let can_heal = unreadable(&previous, known.iter().copied())?.len() < known.len();
            ensure!(!can_heal, "the archive has damage that the backup has not; heal it with `mailkeep verify --from`");
        }
        Ok(damaged.len() as u64)
    }

    /// The settings, and the audit entries that are not chained yet. Those of the backup's own readers go.
    fn copy_small_files(&self, target: &Path) -> Result<()> {
        let mut names = vec![PathBuf::from("config.toml")];
        for archive in [&self.directory, target] {
            let spooled = fs::read_dir(archive.join("spool")).into_iter().flatten().flatten();
            names.extend(spooled.map(|entry| Path::new("spool").join(entry.file_name())));
        }
        create_private_directory(&target.join("spool"))?;
        for name in names {
            match File::open(self.directory.join(&name)) {
                Ok(file) => drop(replace_file(&target.join(name), file)?),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                Err(_) if target.join(&name).exists() => fs::remove_file(target.join(name))?,
                Err(_) => {}
            }
        }
        Ok(())
    }
}

impl Marker {
    fn store(&self, target: &Path) -> Result<()> {
        Ok(replace_file(&target.join(MARKER), &serde_json::to_vec(self)?[..]).map(drop)?)
    }
}
